"""Visibility, selectability, lights and glow."""

import numpy as np
import pytest

import pickframe as pf
from loaders.builder import encoded
from pickframe.cli.view import show

pytestmark = pytest.mark.gpu

GREY = {
    "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0},
    "extensions": {"KHR_materials_ior": {"ior": 1}},  # so that it has no highlight
}
FULLY_LIT, FILL_ONLY = 188, 108  # 0.5 and 0.15 in sRGB bytes
HIDDEN = {"KHR_node_visibility": {"visible": False}}


def selectable(value):
    return {"KHR_node_selectability": {"selectable": value}}


def add_light(model, light, extensions=(), **node):
    lights = model.json.setdefault("extensions", {"KHR_lights_punctual": {"lights": []}})["KHR_lights_punctual"]
    lights["lights"].append(light)
    use = {"KHR_lights_punctual": {"light": len(lights["lights"]) - 1}, **dict(extensions)}
    model.add("nodes", extensions=use, **node)


@pytest.fixture
def app_of(make_app):
    def make(model):
        model.json["extensionsRequired"] = ["KHR_lights_punctual", "KHR_node_visibility", "KHR_node_selectability"]
        scene = pf.Scene(pf.OrthographicCamera(translation=(0, 0, 2)), background="black")
        scene.tone_mapping = False
        scene.add(model.load())
        return make_app(scene, size=(64, 64))

    return make


@pytest.mark.parametrize(
    ("parent", "child", "seen", "hit"),
    [
        ({}, {}, True, True),
        (HIDDEN, {"KHR_node_visibility": {"visible": True}}, False, False),
        (selectable(False), selectable(True), True, False),
        (HIDDEN, selectable(True), False, True),
        ({}, HIDDEN | selectable(True), False, True),
        ({}, HIDDEN | selectable(False), False, False),
    ],
)
def test_visibility_and_selectability_reach_the_picture_and_the_pick(model, app_of, parent, child, seen, hit):
    square = model.square(GREY)
    model.json["nodes"][square]["extensions"] = child
    model.add("nodes", children=[square], extensions=parent)
    app = app_of(model)
    assert (app.snapshot()[32, 32, 0] > 0, app.pick(32, 32) is not None) == (seen, hit)


@pytest.mark.parametrize("marked", ["itself", "parent", None])
@pytest.mark.parametrize("clear", ["factor", "mask", "texture", "vertices"])
def test_a_clear_node_is_hit_only_if_it_is_marked_selectable(model, app_of, clear, marked):
    base = {"baseColorFactor": [1, 1, 1, 0 if clear in ("factor", "mask") else 1]}
    if clear == "texture":
        base["baseColorTexture"] = {"index": model.texture(encoded([[(255, 255, 255, 0)]]))}
    material = {"pbrMetallicRoughness": base, "alphaMode": "MASK" if clear == "mask" else "BLEND"}
    square = model.square(material, COLOR_0=[(1, 1, 1, clear != "vertices")] * 4)
    model.json["nodes"][square] |= {"name": "area", "extensions": selectable(True) if marked == "itself" else {}}
    model.add("nodes", children=[square], extensions=selectable(True) if marked == "parent" else {})
    model.add("nodes", mesh=0, name="unmarked, in front", translation=[0, 0, 1])
    app = app_of(model)
    hit = app.pick(32, 32)
    assert (hit and hit.node.name) == ("area" if marked else None)
    assert not app.snapshot()[32, 32, :3].any()


@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
@pytest.mark.parametrize("intensity", [0.01, 3.14, 54351])
def test_a_light_in_any_units_shows_the_surface_in_its_own_colour(model, app_of, kind, intensity):
    model.square(GREY)
    add_light(model, {"type": kind, "intensity": intensity}, translation=[0, 0, 3])
    assert int(app_of(model).snapshot()[32, 32, 0]) == pytest.approx(FULLY_LIT, abs=3)


@pytest.mark.parametrize("light", [{"type": "spot", "spot": {"outerConeAngle": 0.5}}, {"type": "point", "range": 1.3}])
def test_only_the_fill_reaches_past_a_cone_or_a_range(model, app_of, light):
    model.square(GREY)
    add_light(model, light, translation=[0, 0, 1])
    picture = app_of(model).snapshot().astype(int)
    assert picture[32, 32, 0] == pytest.approx(FULLY_LIT, abs=10)
    assert picture[2, 2, 0] == pytest.approx(FILL_ONLY, abs=1)


def test_lights_keep_their_colours_and_ratios(model):
    model.square(GREY)
    add_light(model, {"type": "directional", "intensity": 600, "color": [1, 0.5, 0]}, name="key")
    add_light(model, {"type": "directional", "intensity": 200}, name="rim")
    key, rim = map(model.load().find, ("key", "rim"))
    assert key.intensity == pytest.approx(3 * rim.intensity)
    assert key.color == pytest.approx((1, 0.7354, 0, 1), abs=1e-3)


def test_a_model_whose_lights_are_hidden_has_only_the_fill(model, app_of):
    model.square(GREY)
    add_light(model, {"type": "directional", "color": [0, 0, 1]}, HIDDEN)
    assert app_of(model).snapshot()[32, 32, :3].tolist() == pytest.approx([FILL_ONLY] * 3, abs=1)


def test_a_file_of_lights_alone_loads(model):
    add_light(model, {"type": "directional", "intensity": 683})
    assert sum(light.intensity for light in model.load().children) == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("light", "count", "cause"),
    [
        ({"type": "area"}, 1, "area"),
        ({"type": "point", "intensity": -1}, 1, "intensity"),
        ({"type": "point", "range": -1}, 1, "range"),
        ({"type": "spot", "spot": {"innerConeAngle": 1}}, 1, "cone"),
        ({"type": "point"}, 1001, "1,001 lights"),
    ],
)
def test_bad_lights_are_refused_by_cause(model, light, count, cause):
    for _ in range(count):
        add_light(model, light)
    with pytest.raises(pf.ModelError, match=cause):
        model.load()


@pytest.mark.parametrize("textured", [False, True])
def test_a_black_surface_that_glows_shows_its_glow_with_the_light_behind_it(model, app_of, textured):
    glow = {"emissiveFactor": [1, 0.5, 0]}
    if textured:
        glow = {"emissiveFactor": [1, 0.5, 1], "emissiveTexture": {"index": model.texture(encoded([[(255, 255, 0)]]))}}
    model.square({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, **glow})
    add_light(model, {"type": "point"}, translation=[0, 0, -1])
    assert app_of(model).snapshot()[32, 32, :3].tolist() == pytest.approx([255, FULLY_LIT, 0], abs=1)


@pytest.mark.parametrize("name", ["Calculator", "Sundial", "WhackAMole"])
def test_the_viewer_shows_a_lit_sample_neither_blown_out_nor_black(name, shared_data, make_app):
    app = make_app(pf.Scene(background="magenta"))
    show(app, pf.load(shared_data / f"gltf/{name}/{name}.glb"))
    for overlay in app.views[1:]:
        app.remove_view(overlay)
    pixels = app.snapshot()[..., :3].reshape(-1, 3)
    brightness = pixels[(pixels != (255, 0, 255)).any(axis=1)].max(axis=1)
    assert np.mean(brightness == 255) < 0.05
    assert np.mean(brightness < 15) < 0.05
