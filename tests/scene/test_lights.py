import json
import math
import struct

import numpy as np
import pytest

import pickframe as pf
from support.stage import A, B, C, card, flat_scene, group, shown, spot


def grey(linear):
    """The sRGB bytes of an amount of white light."""
    level = 12.92 * linear if linear < 0.0031308 else 1.055 * linear ** (1 / 2.4) - 0.055
    return pytest.approx((255 * level,) * 3, abs=2)


def lit(*lights):
    return flat_scene(card("a", A, unlit=False), card("b", B, unlit=False), card("c", C), *lights)


def test_ambient_lights_add_up_and_leave_unlit_materials_alone(make_app):
    app = make_app(lit(pf.AmbientLight(intensity=0.1), pf.AmbientLight(intensity=0.2)))
    assert (shown(app, A), shown(app, C)) == (grey(0.3), grey(1))


@pytest.mark.parametrize("degrees", [0, 60, 120])
def test_a_directional_light_follows_the_cosine_and_its_parents_turn(make_app, degrees):
    arm = group("arm", pf.DirectionalLight(), scale=3)
    app = make_app(lit(arm))
    app.step()
    arm.rotation = pf.axis_angle((0, 1, 0), math.radians(degrees))
    assert shown(app, A) == grey(max(0, math.cos(math.radians(degrees))))


def test_a_point_light_falls_with_the_square_of_the_distance_and_ends_at_its_range(make_app):
    light = pf.PointLight(intensity=900, translation=spot(A, 30))
    app = make_app(lit(light))
    assert shown(app, A) == grey(1)
    light.translation = spot(A, 60)
    assert (shown(app, A), shown(app, B)) == (grey(0.25), grey(900 / 100**2 * 0.6))
    light.range = 59
    assert shown(app, A) == grey(0)


def test_a_cone_makes_a_spotlight(make_app):
    app = make_app(lit(pf.PointLight(intensity=3600, translation=spot(A, 60), cone=(0.3, 0.5))))
    assert (shown(app, A), shown(app, B)) == (grey(1), grey(0))


@pytest.mark.parametrize("bit", [1, 1 << 31])
@pytest.mark.parametrize("kind", [pf.AmbientLight, pf.DirectionalLight, pf.PointLight])
def test_a_light_reaches_only_nodes_that_share_a_bit_of_its_scope(make_app, kind, bit):
    scene = lit(kind("red", 1e6, scope=bit, translation=spot(A, 60)))
    scene.find("a").scope, scene.find("b").scope = bit | 2, 2
    app = make_app(scene)
    assert (shown(app, A), shown(app, B)) == ((255, 0, 0), (0, 0, 0))


def test_a_hidden_light_is_off_and_removing_the_last_brings_back_the_headlight(make_app):
    scene = lit()
    app = make_app(scene)
    headlit = shown(app, A)
    lamps = scene.add(group("lamps", pf.AmbientLight("red")))
    blue = lamps.add(group("blue", pf.AmbientLight("blue")))
    assert shown(app, A) == (255, 0, 255)
    blue.visible = False
    assert shown(app, A) == (255, 0, 0)
    scene.remove(lamps)
    assert shown(app, A) == headlit
    assert min(headlit) > 200


@pytest.mark.parametrize(("field", "value"), [("intensity", -1), ("range", 0), ("cone", (1, 0.5)), ("color", "nope")])
def test_a_bad_light_value_is_named(field, value):
    with pytest.raises(ValueError, match=field):
        pf.PointLight(**{field: value})


def lit_model(folder, color):
    """A white triangle about the origin, loaded from a file that has a light of this colour."""
    corners = struct.pack("<9f", -30, -30, 0, 30, -30, 0, 0, 30, 0)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "corners.bin"}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "color": color}]}},
    }
    (folder / "corners.bin").write_bytes(corners)
    (folder / "lit.gltf").write_text(json.dumps(document))
    model = pf.load(folder / "lit.gltf")
    for node in model.walk():
        if isinstance(node, pf.Mesh):
            node.material = pf.Material()
    return model


@pytest.mark.gpu
@pytest.mark.parametrize("has_lamp", [False, True])
def test_a_models_lights_shine_on_that_model_alone(make_app, tmp_path, has_lamp):
    scene = flat_scene(card("plain", (40, 40), unlit=False), card("metal", (120, 40), unlit=False, metalness=1))
    if has_lamp:
        scene.add(pf.AmbientLight(intensity=0.3))
    app = make_app(scene)
    before = app.snapshot()[:80].copy()
    red, blue = lit_model(tmp_path, (1, 0, 0)), lit_model(tmp_path, (0, 0, 1))
    for model, place in (red, A), (blue, B), (red.clone(), C):
        scene.add(model).translation = spot(place)
    assert (app.snapshot()[:80] == before).all()
    fill = pytest.approx(149, abs=1)  # 0.3 of the headlight, or the lamp
    assert [shown(app, place) for place in (A, B, C)] == [(255, fill, fill), (fill, fill, 255), (255, fill, fill)]
    red.find("lamp").visible = False
    assert [shown(app, place) for place in (A, C)] == [(fill, fill, fill), (255, fill, fill)]


@pytest.mark.gpu
def test_a_part_takes_its_lights_along_and_they_shine_on_nothing_else(make_app, tmp_path):
    scene = flat_scene(card("plain", C, unlit=False))
    app, model = make_app(scene), lit_model(tmp_path, (1, 0, 0))
    lamp = model.find("lamp")
    part = next(node for node in model.walk() if isinstance(node, pf.Mesh))
    part.add(lamp)
    white, red = shown(app, C), pytest.approx((255, 149, 149), abs=1)
    for each, place in (part.clone(), A), (part, B):
        scene.add(pf.Node(translation=spot(place))).add(each)
    assert [shown(app, place) for place in (A, B, C)] == [red, red, white]
    scene.add(lamp)
    assert [shown(app, place) for place in (A, B, C)] == [red, (255, 255, 255), white]
    part.add(lamp)
    assert shown(app, B) == red


@pytest.mark.gpu
def test_the_default_lighting_is_whole_on_your_mesh_in_a_model_and_on_a_model_without_its_lights(make_app, tmp_path):
    scene, model = flat_scene(card("plain", C, unlit=False)), lit_model(tmp_path, (1, 0, 0))
    app = make_app(scene)
    before = shown(app, C)
    scene.add(model).translation = spot(A)
    model.add(scene.find("plain")).translation = np.subtract(spot(C), spot(A))
    assert [shown(app, A), shown(app, C)] == [pytest.approx((255, 149, 149), abs=1), before]
    lamp = model.find("lamp")
    lamp.parent.remove(lamp)
    assert shown(app, A) == (255, 255, 255)


@pytest.mark.gpu
def test_a_part_and_a_light_on_your_pivots_stay_in_their_model(make_app, tmp_path):
    scene, model = flat_scene(), lit_model(tmp_path, (1, 0, 0))
    scene.add(model).translation = spot(A)
    app = make_app(scene)
    for node in next(node for node in model.walk() if isinstance(node, pf.Mesh)), model.find("lamp"):
        model.add(pf.Node()).add(node)
        assert shown(app, A) == pytest.approx((255, 149, 149), abs=1)
