"""Among translucent things and layers, the hit is what gives the pixel most of its colour."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pickframe as pf
from support.clutter import random_rotation
from support.stage import A, B, card, flat_scene, picked, shown, spot

pytestmark = pytest.mark.gpu

PRIMARIES = "red", "lime", "blue"
CAMERAS = pf.PerspectiveCamera, lambda: pf.OrthographicCamera(4)


def stage(camera=pf.PerspectiveCamera):
    scene = pf.Scene(camera(), background="black")
    scene.camera.translation = (0, 0, 5)
    return scene


def answers(app, x, y):
    """The names of the node that `pick`, `pick_all`, a hover and `select` each give at a pixel."""
    hovered = []
    with app.scene.on("pointer_move").subscribe(lambda event: hovered.append(event.target)):
        app.input.push(pf.PointerInput("move", x + 0.5, y + 0.5))
        app.step()
    first = app.pick_all(x + 0.5, y + 0.5)[0].node
    nodes = app.pick(x + 0.5, y + 0.5).node, first, hovered[-1], *app.select([(x, y), (x + 1, y + 1)])
    return {node.name for node in nodes}


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize(("alpha", "near", "far"), [(0.95, 249, 62), (0.4, 170, 134)])
def test_where_two_panes_cross_the_nearer_is_blended_over_the_other_and_is_hit(make_app, camera, alpha, near, far):
    scene = stage(camera)
    for name, turn in ("red", 0.6), ("blue", -0.6):
        rotation = pf.axis_angle((0, 1, 0), turn)
        scene.add(pf.Mesh(pf.plane(3, 2), pf.Material(name, unlit=True), name=name, alpha=alpha, rotation=rotation))
    app = make_app(scene)
    for x, name, color in (130, "red", (near, 0, far)), (190, "blue", (far, 0, near)):
        assert shown(app, (x, 120)) == pytest.approx(color, abs=2)
        assert answers(app, x, 120) == {name}
        assert scene.pick_ray(*app.ray(x, 120)).node.name == name


@pytest.mark.platform
@pytest.mark.parametrize("camera", CAMERAS)
def test_a_tilted_pane_a_fifth_of_a_pixel_before_another_is_blended_over_it(make_app, camera):
    scene = stage(camera)
    tilted = scene.add(pf.Node(rotation=pf.axis_angle((0, 1, 0), 0.8)))
    for name, place in ("red", (0.5, 0, 0.003)), ("blue", (0, 0, 0)):  # the red one's middle is the farther
        tilted.add(pf.Mesh(pf.plane(3, 2), pf.Material(name, unlit=True), name=name, alpha=0.9, translation=place))
    app = make_app(scene)
    assert (np.argmax(shown(app, B)), picked(app, B)) == (0, "red")


def test_where_two_panes_of_glass_cross_the_glow_of_the_nearer_is_not_tinted_by_the_other(make_app):
    scene = stage()
    for name, turn in ("red", 0.6), ("blue", -0.6):
        glass = pf.Material(name, transmission=1, roughness=0, emissive=name)
        scene.add(pf.Mesh(pf.plane(3, 2), glass, name=name, rotation=pf.axis_angle((0, 1, 0), turn)))
    app = make_app(scene)
    for x in 130, 190:
        assert answers(app, x, 120) == {PRIMARIES[np.argmax(shown(app, (x, 120)))]}


def test_a_mesh_that_overlaps_itself_shows_the_triangle_that_is_hit(make_app):
    corners = [(x, y, z) for z in (1, -1, 0) for x, y in ((-1, -1), (1, -1), (0, 1))]
    scene, geometry = stage(), pf.Geometry(corners, range(9), colors=np.eye(3).repeat(3, axis=0))
    scene.add(pf.Mesh(geometry, pf.Material(unlit=True), alpha=0.9))
    app = make_app(scene)
    assert np.argmax(shown(app, B)) == app.pick(*B).primitive == 0


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("background", [None, "red"])
@pytest.mark.parametrize(("veil", "red"), [(0, 255), (0.2, 231)])
def test_a_later_label_behind_an_earlier_one_is_drawn_and_hit_behind_it(make_app, camera, background, veil, red):
    scene = stage(camera)
    scene.add(pf.Label("I", size=2, color="red", background=background, name="near"))
    scene.add(pf.Label("I", size=4, color="blue", background="blue", name="far", translation=(0, 0, -5)))
    scene.add(pf.Mesh(pf.plane(), pf.Material("black"), alpha=veil, pickable=False, translation=(0, 0, 1)))
    app = make_app(scene)
    assert (shown(app, B), answers(app, *B)) == (pytest.approx((red, 0, 0), abs=1), {"near"})
    assert [hit.node.name for hit in app.pick_all(*B)] == ["near", "far"]


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("lift", [0, 0.01])
def test_a_label_on_a_tilted_card_is_over_it_and_under_the_next_card(make_app, camera, lift):
    scene = stage(camera)
    table = scene.add(pf.Node(rotation=pf.axis_angle((1, 0.3, 0), -0.7)))
    paper = pf.Material("lime", unlit=True, layered=True)
    first = table.add(pf.Mesh(pf.plane(3, 2), paper, name="first"))
    first.add(pf.Label(" ", size=1, width=2.5, background="red", name="label", translation=(0, 0, lift)))
    table.add(pf.Mesh(pf.plane(1.5, 3), paper.copy(color="blue"), name="second", translation=(0.75, 0.3, 0)))
    app = make_app(scene)
    assert np.unique(app.snapshot()[110:130, 120:145, :3].reshape(-1, 3), axis=0).tolist() == [[255, 0, 0]]
    assert np.unique(app.snapshot()[110:130, 175:200, :3].reshape(-1, 3), axis=0).tolist() == [[0, 0, 255]]
    assert (answers(app, 130, 120), answers(app, 190, 120)) == ({"label"}, {"second"})
    assert [hit.node.name for hit in app.pick_all(190, 120)] == ["second", "label", "first"]


def test_a_card_seen_nearly_edge_on_does_not_hide_itself(make_app):
    scene, flat = stage(), pf.Material("red", unlit=True, layered=True)
    scene.add(pf.Mesh(pf.plane(4, 6), flat, rotation=pf.axis_angle((1, 0, 0), -1.45)))
    scene.add(pf.Mesh(pf.plane(9, 9), flat.copy(color="blue"), translation=(0, 0, -4)))
    assert shown(make_app(scene), B) == (255, 0, 0)


def test_a_label_on_a_tilted_translucent_pane_is_over_it(make_app):
    scene, tilt = stage(), pf.axis_angle((0, 1, 0), 0.6)
    pane = scene.add(pf.Mesh(pf.plane(4, 2), pf.Material((0, 0, 1, 0.9), unlit=True), rotation=tilt))
    label = pane.add(pf.Label(" ", size=1, background="red", name="label", translation=(1, 0, 0)))
    app = make_app(scene)
    x, y = map(int, app.project(label.local_to_world((0, 0, 0))))
    assert (shown(app, (x, y)), answers(app, x, y)) == ((255, 0, 0), {"label"})


@pytest.mark.parametrize("shape", [lambda: pf.box(2, 2, 2), lambda: pf.sphere(1)])
@pytest.mark.parametrize("stacking", ["layered", "on_top"])
@pytest.mark.parametrize("turn", [0, np.pi])
def test_a_closed_double_sided_shell_is_seen_and_hit_on_its_near_side(make_app, shape, stacking, turn):
    scene, whole = stage(), shape()
    rotation = pf.axis_angle((0, 1, 0), turn)
    is_near = whole.positions[:, 2] * np.cos(turn) > 0
    geometry = pf.Geometry(whole.positions, whole.indices, colors=np.where(is_near[:, None], (1.0, 0, 0), (0, 0, 1.0)))
    material = pf.Material(unlit=True, double_sided=True, **{stacking: True})
    shell = scene.add(pf.Mesh(geometry, material, name="shell", rotation=rotation))
    app = make_app(scene)
    assert shown(app, (163, 118)) == (255, 0, 0)
    assert app.pick(163, 118).point[2] == pytest.approx(1, abs=0.02)
    core = scene.add(pf.Mesh(pf.sphere(0.4)))
    assert [hit.node for hit in app.pick_all(163, 118)] == [shell, core]
    assert app.pick_all(163, 118)[0] == app.pick(163, 118)


def test_a_lasso_takes_layered_points_in_front_of_a_later_layer(make_app):
    dots = pf.Points([spot(A, 5), spot(A, 5), spot(A, 0.5)], material=pf.Material(layered=True), name="dots")
    app = make_app(flat_scene(dots, card("card", A, layered=True)))
    assert picked(app, A) == "dots"
    assert app.select([(70, 110), (90, 130)])[dots].tolist() == [0, 1]


def test_a_later_layer_behind_an_outlined_one_leaves_its_outline_whole(make_app):
    near = card("near", B, z=5, layered=True)
    near.outline = "red"
    app = make_app(flat_scene(near, card("far", B, size=120, color="blue", layered=True)))
    assert (shown(app, B), shown(app, (B[0] + 30, B[1]))) == ((255, 255, 255), (255, 0, 0))


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize("alpha", [0.04, 0.9])
def test_a_pane_has_the_same_edges_and_tint_over_a_layer_as_over_a_solid_thing(make_app, layered, alpha):
    pane, board = card("pane", B, z=5, layered=layered), card("board", B, size=200, color="black")
    pane.alpha, pane.rotation = alpha, pf.axis_angle((0, 0, 1), 0.1)
    ball = pf.Mesh(pf.sphere(10), alpha=0.5, translation=spot(A, 20))  # it might overlap itself, so the view is peeled
    app = make_app(flat_scene(pane, board, ball))
    over_solid = app.snapshot()
    assert len(np.unique(over_solid[80:160, 120:200, 0])) == 5  # none to all of a pixel's four samples
    board.material.layered = True
    assert np.array_equal(app.snapshot(), over_solid)


def random_thing(rng, color):
    """A translucent or layered thing of one colour."""
    alpha, kind = rng.uniform(0.7, 0.97), rng.integers(6)
    material = pf.Material(color, unlit=True, double_sided=bool(rng.integers(2)), layered=bool(rng.random() < 0.3))
    places = rng.uniform(-1, 1, (6, 3))
    match kind:
        case 0:
            return pf.Mesh(pf.plane(3, 2), material, alpha=alpha)
        case 1:
            return pf.Mesh(pf.sphere(rng.uniform(0.5, 1)), material, alpha=alpha)
        case 2:
            return pf.Instances(pf.box(0.7, 0.7, 0.7), material, places, alpha=alpha)
        case 3:
            return pf.Points(places, 30, material=material, alpha=alpha)
        case 4:
            return pf.Lines(1.5 * places, 14, material=material, alpha=alpha)
    return pf.Label("label", size=1, color=color, background=color, alpha=alpha)


@pytest.mark.parametrize("seed", range(8))
def test_in_random_scenes_the_hit_has_the_colour_that_dominates_its_pixel(make_app, seed):
    rng, scene = np.random.default_rng(seed), stage(CAMERAS[seed % 2])
    for color in PRIMARIES * 4:
        thing = scene.add(random_thing(rng, color))
        thing.name, thing.translation, thing.rotation = color, rng.uniform(-0.7, 0.7, 3), random_rotation(rng)
    app = make_app(scene)
    picture = app.snapshot()[..., :3]
    is_even = np.ptp(sliding_window_view(picture, (3, 3), axis=(0, 1)), axis=(3, 4)).max(axis=2) == 0
    is_mixed = (picture[1:-1, 1:-1] > 0).sum(axis=2) > 1
    for y, x in rng.choice(np.argwhere(is_even & is_mixed) + 1, 40).tolist():
        seen, hit = PRIMARIES[picture[y, x].argmax()], app.pick(x + 0.5, y + 0.5)
        assert (hit.node.name, app.pick_all(x + 0.5, y + 0.5)[0]) == (seen, hit), f"at {x}, {y}"
