"""Clipping planes cut the picture and every query alike."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pickframe as pf
from support.stage import collect, send

pytestmark = pytest.mark.gpu

RIGHT_HALF, TOP_HALF = (1, 0, 0, 0), (0, 2, 0, 0)
QUARTERS = (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)


def shown_quarters(app, away=0):
    """Which quarters of a card are there, which the picture and each query must agree on."""
    picture, answers = app.snapshot(), []
    for x, y in QUARTERS:
        column, line = app.project((away + x, y, 0))
        box = [(column - 9, line - 9), (column + 9, line + 9)]
        ray = app.scene.pick_ray(*app.ray(column, line))
        found = picture[int(line), int(column), 0] > 100, app.pick(column, line, 8), app.pick_all(column, line), ray
        (answer,) = {bool(each) for each in (*found, app.select(box), app.select(box, through=True))}
        answers.append(answer)
    return [number for number, answer in enumerate(answers) if answer]


@pytest.mark.parametrize("layered", [False, True])
def test_planes_are_inherited_and_follow_edits_and_moves(make_app, layered):
    scene = pf.Scene()
    outer = scene.add(pf.Node())
    card = outer.add(pf.Node()).add(pf.Mesh(pf.plane(2, 2), pf.Material(layered=layered)))
    app = make_app(scene)
    assert shown_quarters(app) == [0, 1, 2, 3]
    outer.clip_planes = RIGHT_HALF
    assert shown_quarters(app) == [0, 3]
    card.clip_planes = [TOP_HALF]
    assert shown_quarters(app) == [0]
    outer.clip_planes = [(-1, 0, 0, 0), (0, 0, 1, 9)]
    assert shown_quarters(app) == [1]
    scene.add(card.parent)
    scene.remove(outer)
    assert shown_quarters(app) == [0, 1]
    card.rotation = pf.axis_angle((0, 0, 1), np.pi)  # the planes are the world's
    assert shown_quarters(app) == [0, 1]
    card.clip_planes = None
    assert shown_quarters(app) == [0, 1, 2, 3]


def test_a_cut_is_sharp_far_from_the_origin(make_app):
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.plane(2, 2), translation=(1e8, 0, 0), clip_planes=(1, 0, 0, -1e8)))
    scene.camera.translation = (1e8, 0, 5)
    assert shown_quarters(make_app(scene), 1e8) == [0, 3]


def test_a_cut_shows_the_inside_and_a_sibling_is_left_whole(make_app):
    scene = pf.Scene()
    ball = scene.add(pf.Mesh(pf.sphere(1), pf.Material(double_sided=True)))
    core = scene.add(pf.Mesh(pf.box(0.4, 0.4, 0.4)))
    app, entered = make_app(scene), collect(core.on("pointer_enter"))
    send(app, "move", (160, 120))
    app.step()
    ball.clip_planes = (0, 0, -1, 0)
    app.step()
    assert [(hit.node, round(hit.point[2], 1)) for hit in app.pick_all(160, 120)] == [(core, 0.2), (ball, -1)]
    assert (len(entered), ball.pick_ray((0, 0, 5), (0, 0, -1)).point[2]) == (1, pytest.approx(-1, abs=0.02))


@pytest.mark.parametrize("through", [False, True])
def test_points_and_instances_are_kept_by_index(make_app, through):
    places = [(x, 0, 0) for x in (-1, -0.01, 0.3, 1)]
    scene = pf.Scene(clip_planes=RIGHT_HALF)
    points = scene.add(pf.Points(places, size=10))
    cubes = scene.add(pf.Instances(pf.box(0.2, 0.2, 0.2), translations=places, translation=(0, 1, 0)))
    app = make_app(scene)
    chosen = app.select([(0, 0), (320, 240)], through=through)
    assert (chosen[points].tolist(), chosen[cubes].tolist()) == ([2, 3], [1, 2, 3])
    assert app.pick(161, 120) is None


def test_a_line_ends_at_the_cut(make_app):
    scene = pf.Scene(background="black", clip_planes=(1, 0, 0, -0.5))
    scene.add(pf.Lines([(-2, 0, -6), (1.5, 0, 1)], width=4))
    app = make_app(scene)
    cut, _ = app.project((0.5, 0, -1))
    for x, there in (cut - 5, False), (cut + 3, True):
        assert (app.pick(x, 120) is not None, app.snapshot()[120, int(x), 0] > 0) == (there, there)


@pytest.mark.parametrize(
    ("planes", "complaint"),
    [((0, 0, 0, 1), "not all zero"), ((1, 0, 0), "shape"), ([(1, 0, 0, np.nan)], "finite"), ([RIGHT_HALF] * 65, "64")],
)
def test_a_bad_plane_is_refused_and_changes_nothing(planes, complaint):
    node = pf.Node(clip_planes=RIGHT_HALF)
    with pytest.raises(ValueError, match=complaint):
        node.clip_planes = planes
    assert node.clone().clip_planes == (RIGHT_HALF,)


def test_a_face_that_lies_in_the_plane_is_kept_whole(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(2, 1, 4)))
    scene.camera.look_at((0, 0, 0))
    box = scene.add(pf.Mesh(pf.box(2, 2, 0.7)))
    app = make_app(scene)
    whole = app.snapshot()
    box.clip_planes = (0, 0, -1, 0.35)
    cut = app.snapshot()
    for x in np.linspace(-0.9, 0.9, 20):
        at = app.project((x, x, 0.35))
        assert (cut[int(at[1]), int(at[0])] == whole[int(at[1]), int(at[0])]).all()
        assert app.pick(*at).point == pytest.approx((x, x, 0.35))
        assert scene.pick_ray(*app.ray(*at)).point == pytest.approx((x, x, 0.35))


def test_a_finger_beyond_a_cut_hits_the_part_that_is_kept(make_app):
    scene = pf.Scene(clip_planes=RIGHT_HALF)
    scene.add(pf.Lines([(-2, 0, 0), (2, 0, 0)], width=2))
    assert make_app(scene).pick(152, 120, 10).point == pytest.approx((0, 0, 0), abs=0.011)


def test_a_cut_is_sharp_however_far_the_view_zooms_in(make_app):
    scene = pf.Scene(pf.OrthographicCamera(0.001, translation=(0, 0, 100)))
    card = scene.add(pf.Mesh(pf.plane(0.01, 0.01), clip_planes=RIGHT_HALF))
    app = make_app(scene)
    assert (app.pick(158, 120), app.pick(162, 120).node) == (None, card)


def test_no_speck_of_a_balls_rim_is_left_beyond_a_cut(make_app):
    """A sliver there can cover a sample and miss the pixel's centre, where its plane is on the side that is kept."""
    scene = pf.Scene(background="black")
    scene.camera = pf.PerspectiveCamera(translation=(0, 0, 5))
    ball = scene.add(pf.Mesh(pf.sphere(0.8, segments=16), pf.Material(unlit=True), clip_planes=[(0, -1, 0, 1)]))
    app = make_app(scene, size=(240, 160))
    for x in np.linspace(-0.7, 0.7, 5):
        ball.translation = x, 0.7, 0
        squares = sliding_window_view(app.snapshot()[..., 0] > 0, (3, 3))
        assert squares[squares[..., 1, 1]].sum(axis=(1, 2)).min() > 1, x
