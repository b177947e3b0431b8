"""What has clear parts is drawn and hit by the same depths."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pickframe as pf
from support.clutter import clutter, random_rotation
from support.limbs import limb

pytestmark = pytest.mark.gpu

RED, BLUE = [255, 0, 0], [0, 0, 255]


def disc(color, side=64):
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.dstack([np.full((side, side, 3), color), 255 * (np.hypot(x, y) < 0.9)]).astype(np.uint8)


def drawn_and_hit(app, point):
    x, y = app.project(point)
    hit = app.pick(x, y)
    assert [each.node for each in app.pick_all(x, y)[:1]] == [hit.node]
    return app.snapshot()[int(y), int(x), :3].tolist(), hit


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("clear_part", ["texel", "vertex"])
def test_a_nose_is_drawn_before_its_head_though_the_mesh_has_a_clear_part(make_app, clear_part, double_sided):
    nose, head = [(-0.3, -0.3, 1), (0.3, -0.3, 1), (0, 0.3, 1)], [(-2, -1, 0), (2, -1, 0), (0, 2, 0)]
    texture, colors = np.full((8, 8, 4), 255, np.uint8), np.array([(1, 0, 0, 1.0)] * 3 + [(0, 0, 1, 1)] * 4)
    (texture[7, 7] if clear_part == "texel" else colors[6])[3] = 0
    geometry = pf.Geometry([*nose, *head, (0, 0, 0)], range(6), uvs=np.full((7, 2), 0.2), colors=colors)
    scene = pf.Scene()
    scene.add(pf.Mesh(geometry, pf.Material(texture=texture, unlit=True, double_sided=double_sided)))
    color, hit = drawn_and_hit(make_app(scene), (0, 0, 1))
    assert (color, hit.primitive) == (RED, 0)


def test_a_sprite_stands_on_a_rug_behind_the_rugs_centre(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(0, 4, 4)))
    scene.camera.look_at((0, 0, 0))
    flat = pf.axis_angle((1, 0, 0), -np.pi / 2)
    rug = scene.add(pf.Mesh(pf.plane(8, 8), pf.Material(texture=disc(BLUE), unlit=True), rotation=flat))
    sprite = scene.add(pf.Mesh(pf.plane(), pf.Material(texture=disc(RED), unlit=True), translation=(0, 0.5, -1)))
    app = make_app(scene)
    for point, color, node in ((0, 0.5, -1), RED, sprite), ((0.45, 0.95, -1), BLUE, rug):
        shown, hit = drawn_and_hit(app, point)
        assert (shown, hit.node) == (color, node)


def test_glass_tints_a_cut_out_behind_it_even_where_that_ones_centre_is_nearer(make_app):
    scene = pf.Scene()
    turned = pf.axis_angle((0, 1, 0), -1)
    scene.add(pf.Mesh(pf.plane(4, 2), pf.Material(texture=disc(RED), unlit=True), rotation=turned))
    scene.add(pf.Mesh(pf.plane(), pf.Material((0, 0, 1, 0.5), unlit=True), translation=(-0.7, 0, -0.1)))
    assert drawn_and_hit(make_app(scene), (-0.7, 0, -0.1))[0] == pytest.approx([188, 0, 188], abs=1)


@pytest.mark.parametrize("camera", [pf.PerspectiveCamera, lambda: pf.OrthographicCamera(4)])
@pytest.mark.parametrize(("depth", "through"), [(-1, "button"), (0, "label"), (1, "label")])
def test_a_labels_clear_part_leaves_the_hit_to_a_nearer_layer_and_to_no_other(make_app, camera, depth, through):
    scene = pf.Scene(camera())
    scene.camera.translation = (0, 0, 5)
    turned = scene.add(pf.Node(rotation=pf.axis_angle((1, 0, 0), 0.1)))
    turned.add(pf.Mesh(pf.plane(1.4, 1.4), pf.Material("blue", unlit=True, layered=True), name="button"))
    label = turned.add(pf.Label("      I", size=2, color="red", name="label", translation=(0, 0, depth)))
    app = make_app(scene)
    color, hit = drawn_and_hit(app, (-0.3, 0, 0))
    assert (color, hit.node.name) == (BLUE, through)
    assert drawn_and_hit(app, label.local_to_world((-1.5, 0, 0)))[1].node is label
    label.text = "I"
    color, hit = drawn_and_hit(app, label.local_to_world((0, 0, 0)))
    assert (color, hit.node.name) == (RED if through == "label" else BLUE, through)


def test_a_far_label_changes_nothing_about_a_near_card_and_its_caption(make_app):
    scene = pf.Scene()
    card = scene.add(pf.Mesh(pf.plane(1, 3), pf.Material(layered=True)))
    caption = scene.add(pf.Label("      I", size=1))
    far = scene.add(pf.Label("      I", size=2, translation=(0, 0, -1)))
    app = make_app(scene)
    for x, nodes in (-0.3, [caption, card, far]), (-0.8, [caption, far]):
        assert [hit.node for hit in app.pick_all(*app.project((x, 0, 0)))] == nodes
        assert app.pick(*app.project((x, 0, 0))).node is caption


@pytest.mark.parametrize("first_is_solid", [False, True])
def test_of_soft_sprites_in_one_plane_the_later_is_on_top(make_app, first_is_solid):
    scene = pf.Scene()
    for color, is_solid in (RED, first_is_solid), (BLUE, not first_is_solid):
        texture = np.array([[[*color, 255 if is_solid else 128]] * 3 + [[0, 0, 0, 0]]], np.uint8)
        last = scene.add(pf.Mesh(pf.plane(4, 2), pf.Material(texture=texture, unlit=True)))
    color, hit = drawn_and_hit(make_app(scene), (-1, 0, 0))
    assert (color, hit.node) == (pytest.approx([188, 0, 188] if first_is_solid else BLUE, abs=1), last)


def test_glass_tints_a_globe_with_the_same_centre(make_app):
    scene, texture = pf.Scene(), np.full((8, 8, 4), (*BLUE, 255), np.uint8)
    texture[0, 0, 3] = 0
    scene.add(pf.Mesh(pf.sphere(1.2), pf.Material((1, 0, 0, 0.5), unlit=True)))
    scene.add(pf.Mesh(pf.sphere(0.8), pf.Material(texture=texture, unlit=True)))
    assert drawn_and_hit(make_app(scene), (0.2, 0, 0))[0] == pytest.approx([188, 0, 188], abs=1)


def test_a_lasso_leaves_out_the_points_under_a_layer_in_their_plane(make_app):
    scene = pf.Scene(pf.OrthographicCamera(4, translation=(0, 0, 5)))
    points = scene.add(pf.Points([(0, 0, 0), (1.5, 0, 0), (0.5, 0, 0.1)]))
    scene.add(pf.Mesh(pf.plane(2, 2), pf.Material(layered=True)))
    assert make_app(scene).select([(0, 0), (320, 240)])[points].tolist() == [1, 2]


WOBBLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position += 0.25 * sin(3.0 * v.position.yzx + u.phase);
    return out;
}
"""
STRIPES = "fn paint(s: Surface) -> vec4f { return vec4f(s.color.rgb, s.color.a * step(0.0, sin(5.0 * s.position.y))); }"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_picks_agree_with_the_picture_among_poses_shaders_planes_and_cut_outs(make_app, seed):
    rng = np.random.default_rng(seed)
    scene = clutter(rng, orthographic=seed == 1, flags=False)
    for number in range(36, 42):
        model = scene.add(limb((5 * (number + 1) / 255, 1, 1)))
        skin = model.find("skin")
        skin.name, skin.morph_weights = str(number), [rng.uniform(0, 2)]
        model.translation, model.rotation = rng.uniform(-1.5, 1.5, 3), random_rotation(rng)
        model.animations[number % 2].seek(rng.random())
    shaders = [None, pf.Shader(WOBBLE, {"phase": seed}, 0.44), pf.Shader(WOBBLE + STRIPES, {"phase": 1})]
    cut_out = pf.Texture(disc(255, 256), smooth=False)
    for node in scene.walk():
        if node is not scene and rng.random() < 0.3:
            node.clip_planes = np.column_stack((rng.normal(size=(2, 3)), rng.uniform(0.5, 2, 2)))
        if isinstance(node, pf.Mesh):
            node.material.shader, node.material.texture = rng.choice(shaders), rng.choice([None, cut_out])
    app = make_app(scene)
    red = app.snapshot()[..., 0]
    interior = np.argwhere(np.ptp(sliding_window_view(red, (3, 3)), axis=(2, 3)) == 0) + 1
    seen, slivers = set(), 0
    values = red[tuple(interior.T)]
    for line, column in np.vstack([rng.choice(interior[values == value], 12) for value in np.unique(values)]):
        drawn = round(red[line, column] / 5) - 1
        hit = app.pick(column + 0.5, line + 0.5)
        if (hit and hit.node.name) != (str(drawn) if drawn >= 0 else None):
            # A sheet seen edge-on can cover a pixel's centre and none of the picture's samples.
            assert abs(np.dot(hit.normal, app.ray(column, line)[1])) < 0.1, f"at {column}, {line}"
            slivers += 1
        seen.add(drawn)
    assert slivers <= 1
    assert len(seen) > 10
    assert max(seen) >= 36
