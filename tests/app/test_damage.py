"""A small change draws a small part of the frame, and the picture is byte for byte that of a whole fresh one."""

from itertools import product
from unittest.mock import patch

import numpy as np
import pytest

import pickframe as pf
from support.edits import RIPPLE, Editor, fresh_picture, sheet
from support.limbs import limb
from support.stage import card, flat_scene, group, spot

pytestmark = pytest.mark.gpu

SIZE = 640, 480


def share_drawn(app):
    """Draw a frame, check it, and say what share of its pixels that took."""
    before, picture = app.stats.drawn_pixels, app.snapshot()
    assert np.array_equal(picture, fresh_picture(app))
    return (app.stats.drawn_pixels - before) / picture[..., 0].size


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_random_edits_of_every_kind_of_node_in_several_views(make_app, seed):
    editor = Editor(seed)
    app = editor.show(lambda scene: make_app(scene, size=(360, 270), pixel_ratio=1.5 if seed == 3 else 1))
    app.step()
    shares = []
    for _ in range(30 if seed else 12):
        for _ in range(editor.any([1, 1, 3])):
            editor.edit()
        app.pick(*editor.rng.uniform(0, 270, 2))  # which reorders a mesh's triangles for the ID pass
        shares.append(share_drawn(app))
    assert 0 < np.median(shares) < 0.3


def small_things():
    rng = np.random.default_rng(0)
    floor = pf.Mesh(sheet(60, rng), pf.Material(double_sided=True), name="floor", scale=(230, 230, 1))
    floor.translation, floor.face_colors = spot((320, 240), -9), "white"
    canvas = card("canvas", (320, 240), -5, size=400, texture=rng.random((1024, 1024, 3)))
    points = pf.Points(rng.uniform((0, -480, 0), (640, 0, 0), (3000, 3)), size=4, name="points")
    label = pf.Label("one", size=14, name="label", translation=spot((100, 400), 9))
    arm = limb(name="arm", translation=spot((500, 100), 9), scale=20)
    return flat_scene(floor, canvas, points, label, arm, card("card", (300, 200), 9, size=20), size=SIZE)


def outline_one_point(scene):
    scene.find("points").outlined, scene.find("points").outline = [7], "gold"


SMALL_EDITS = {
    "colour": lambda scene: setattr(scene.find("card").material, "color", "red"),
    "outline": lambda scene: setattr(scene.find("card"), "outline", "red"),
    "move": lambda scene: setattr(scene.find("card"), "translation", spot((600, 40), 9)),
    "add": lambda scene: scene.add(card("new", (30, 30), 9, size=20, color=(1, 0, 0, 0.5))),
    "remove": lambda scene: scene.remove(scene.find("card")),
    "element": lambda scene: scene.find("points").update(5, positions=spot((9, 9)), colors="red"),
    "one more": lambda scene: setattr(p := scene.find("points"), "positions", [*p.positions, spot((9, 9))]),
    "outlined element": outline_one_point,
    "faces": lambda scene: scene.find("floor").update(edge_faces(scene.find("floor")), face_colors="red"),
    "texture": lambda scene: scene.find("canvas").material.texture.update(np.zeros((40, 40)), at=(300, 500)),
    "text": lambda scene: setattr(scene.find("label"), "text", "three"),
    "pose": lambda scene: setattr(scene.find("lower"), "rotation", pf.axis_angle((0, 0, 1), 1)),
}


def edge_faces(floor):
    return floor.geometry.positions[floor.geometry.indices][:, :, 0].sum(axis=1).argsort()[:2]


def test_each_small_edit_draws_a_small_part(make_app):
    app = make_app(small_things(), size=SIZE)
    for name, edit in SMALL_EDITS.items():
        before = app.snapshot()
        edit(app.scene)
        assert 0 < share_drawn(app) < 0.1, name
        assert not np.array_equal(app.snapshot(), before), name


def test_a_camera_a_light_or_a_background_draws_it_all(make_app):
    app = make_app(flat_scene(card("card", (100, 100), unlit=False)))
    app.step()
    app.scene.camera.translation = (161, -120, 100)
    assert share_drawn(app) == 1
    app.scene.add(pf.PointLight(translation=(100, -100, 5)))
    assert share_drawn(app) == 1
    app.scene.background = "navy"
    assert share_drawn(app) == 1


@pytest.mark.parametrize("wrap", ["clamp", "repeat"])
def test_a_patch_of_a_texture_is_shown_at_any_slant_and_distance(make_app, wrap):
    rng = np.random.default_rng(0)
    texture = pf.Texture(np.zeros((500, 700)), wrap=wrap)
    canvas = pf.Mesh(pf.plane(7, 5), pf.Material(texture=texture, double_sided=True))
    scene = pf.Scene(pf.PerspectiveCamera(translation=(0, 0, 8)))
    scene.add(canvas)
    app = make_app(scene, size=(400, 300))
    for _ in range(12):
        canvas.rotation, canvas.scale = pf.axis_angle(rng.normal(size=3), rng.uniform(0, 1.6)), rng.uniform(0.3, 1.5)
        app.step()
        texture.update(rng.random((64, 64, 3)), at=(rng.choice([0, 256, 636]), rng.choice([0, 192, 436])))
        share_drawn(app)


def test_a_move_that_reorders_what_has_not_changed_is_shown(make_app):
    """Layers are sorted among panes by the depth of the layers that come after them."""
    rng = np.random.default_rng(0)
    things = [
        card("", rng.uniform(40, 200, 2), rng.uniform(-9, 9), color=(*rng.random(3), 0.6), layered=bool(number % 2))
        for number in range(14)
    ]
    app = make_app(flat_scene(*things))
    for thing in things * 2:
        app.step()
        thing.translation = spot(rng.uniform(40, 200, 2), rng.choice([rng.uniform(-9, 9), things[1].translation[2]]))
        share_drawn(app)


def test_what_a_new_scope_reveals_can_then_move(make_app):
    app = make_app(flat_scene(thing := card("card", (100, 100), size=20)))
    thing.scope, app.scene.camera.scope = 2, 1
    app.snapshot()
    app.scene.camera.scope = 2
    app.snapshot()
    thing.translation = spot((200, 100))
    assert 0 < share_drawn(app) < 0.2


def test_a_faint_background_is_drawn_again(make_app):
    app = make_app(flat_scene())
    overlay = app.add_view(flat_scene())
    for scene, color in product((overlay.scene, app.scene), [(1, 0, 0, 0.3), (0, 1, 0, 0.3), None]):
        scene.background = color
        assert share_drawn(app) == 1


def test_glass_that_no_longer_shares_a_draw_is_drawn_again(make_app):
    places = [spot((50 + 4 * n, 50), n - 9) for n in range(3)] + [spot((250, 200))] * 256
    panes = pf.Instances(pf.plane(20, 20), pf.Material("orange", transmission=0.8), translations=places)
    app = make_app(flat_scene(panes))
    app.snapshot()
    panes.translations = places[:-3]
    assert share_drawn(app) > 0


def test_what_moves_back_and_forth_across_a_section_plane_is_shown(make_app):
    things = card("card", (50, 50), size=20), pf.Instances(pf.plane(20, 20), translations=[spot((50, 150))])
    app = make_app(flat_scene(group("cut", *things, clip_planes=[(1, 0, 0, -100)])))
    app.snapshot()
    for x in (110, 50, 110):
        things[0].translation, things[1].translations = spot((x, 50)), [spot((x, 150))]
        assert 0 < share_drawn(app) < 0.3
        assert app.snapshot()[(50, 150), 110, :3].any(axis=1).tolist() == [x == 110] * 2


def test_an_edit_of_hits_alone_repaints_nothing_below_it(make_app):
    app = make_app(
        flat_scene(group("all", card("floor", (160, 120), size=200), group("small", card("", (9, 9), 1, 9))))
    )
    app.snapshot()
    app.scene.find("all").pickable, app.scene.find("small").alpha = False, 0.5
    assert 0 < share_drawn(app) < 0.1


def test_a_mesh_that_cannot_be_culled_is_not_drawn_once_for_each_box(make_app):
    material = pf.Material(shader=pf.Shader(RIPPLE, {"time": 0.0}))
    floor = pf.Mesh(sheet(90, np.random.default_rng(0)), material, scale=(99, 99, 1), translation=spot((320, 240), -5))
    dots = pf.Points([spot(corner) for corner in product((9, 630), (9, 470))])
    app = make_app(flat_scene(floor, dots, size=SIZE), size=SIZE)
    app.snapshot()
    dots.update(0, colors="red")
    assert share_drawn(app) < 0.1
    dots.update([0, 1, 2, 3], colors="blue")
    assert share_drawn(app) > 0.9


def test_the_frame_after_an_interrupted_one_is_right(make_app):
    panes = [card("", (99, 99), z, color=color) for z, color in enumerate([(1, 0, 0, 0.5), (0, 1, 0, 0.5)])]
    app = make_app(flat_scene(*panes))
    app.snapshot()
    app.scene.add(card("", (99, 99), 5, color=(0, 0, 1, 0.5)))
    with (
        patch("pickframe_renderer.passes.draw_list.interleaved", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        app.snapshot()
    assert share_drawn(app) == 1


def test_an_outline_follows_what_passes_in_front_of_it(make_app):
    outlined, passing = card("outlined", (60, 60), size=40), card("passing", (200, 60), 5, size=20, color="blue")
    outlined.outline = "gold"
    app = make_app(flat_scene(outlined, passing))
    app.snapshot()
    for x in (150, 93, 85, 60, 150, 200):
        passing.translation = spot((x, 60), 5)
        assert 0 < share_drawn(app) < 0.3
