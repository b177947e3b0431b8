"""A small change draws a small part of the frame, and the picture is byte for byte that of a whole fresh one."""

import numpy as np
import pytest

import pickframe as pf
from support.edits import Editor, fresh_picture, sheet
from support.limbs import limb
from support.stage import card, flat_scene, spot

pytestmark = pytest.mark.gpu

SIZE = 640, 480


def share_drawn(app):
    """Draw a frame, check it, and say what share of its pixels that took."""
    before, picture = app.stats.drawn_pixels, app.snapshot()
    assert np.array_equal(picture, fresh_picture(app))
    return (app.stats.drawn_pixels - before) / picture[..., 0].size


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.platform) for seed in (1, 2, 3))])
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
