"""The queries that take many points at once."""

import numpy as np
import pytest

import pickframe as pf


@pytest.mark.gpu
@pytest.mark.parametrize("radius", [0, 6])
def test_pick_many_equals_a_loop_of_picks_from_one_pass(make_app, radius):
    rng, scene = np.random.default_rng(0), pf.Scene(pf.PerspectiveCamera(40, translation=(0, 0, 5)))
    for shape in (pf.box(), pf.sphere(0.6, segments=12), pf.cone(0.5, segments=12)) * 3:
        scene.add(pf.Mesh(shape, translation=rng.uniform(-1.5, 1.5, 3), clip_planes=[(1, 1, 0, 1)]))
    scene.add(pf.Points(rng.uniform(-2, 2, (200, 3)), 6))
    app = make_app(scene)
    app.add_view(scene, pf.OrthographicCamera(4, translation=(0, 0, 5)), (200, 0, 120, 100))
    stroke = np.linspace((60, 160), (260, 60), 60)
    points = np.concatenate((rng.uniform(-10, 330, (40, 2)), stroke, stroke[:2]))
    hits = app.pick_many(points, radius)
    assert app.stats.pick_passes == 1
    assert hits == [app.pick(*point, radius) for point in points]
    assert 20 < hits.count(None) < 80


def test_pick_many_takes_no_points_or_more_than_one_pass_holds(app):
    assert app.pick_many([]) == []
    points = np.linspace((0, 120), (319, 121), 600)
    assert app.pick_many(points)[::20] == [app.pick(*point) for point in points[::20]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((1, 2),), r"points must have shape \(n, 2\)"),
        (([(1, np.nan)],), "points must be finite"),
        (([], -1), "radius"),
    ],
)
def test_pick_many_refuses_bad_arguments(app, arguments, message):
    with pytest.raises(ValueError, match=message):
        app.pick_many(*arguments)


def test_project_takes_an_array_and_gives_nan_behind_the_camera(make_app):
    app = make_app(pf.Scene(pf.PerspectiveCamera(40, translation=(0, 0, 5))), pixel_ratio=2)
    points = [(0, 0, 0), (1, 1, 2), (0, 0, 5), (1, 0, 9)]
    for view in (app, app.add_view(app.scene, rect=(30, 40, 100, 80))):
        assert view.project(points)[:2] == pytest.approx(np.array([view.project(point) for point in points[:2]]))
        assert np.isnan(view.project(points)[2:]).all()
    assert (app.project([]).shape, app.project(points[:1]).tolist()) == ((0, 2), [[160, 120]])
    with pytest.raises(ValueError, match=r"point must have shape \(n, 3\)"):
        app.project([(1, 2)])


def test_project_gives_a_gap_for_a_gap(make_app):
    for camera in (pf.PerspectiveCamera(40, translation=(0, 0, 5)), pf.OrthographicCamera(4, translation=(0, 0, 5))):
        app = make_app(pf.Scene(camera))
        positions = app.project([(0, 0, 0), *np.where(np.eye(3), np.nan, 0)])
        assert (positions[0].tolist(), np.isnan(positions[1:]).all()) == ([160, 120], True)
    with pytest.raises(ValueError, match="point must be finite"):
        app.project([(np.inf, 0, 0)])


def test_each_coalesced_move_has_a_position(app, scene):
    moves = []
    scene.on("pointer_move").subscribe(moves.append)
    for x in (10, 20, 30):
        app.input.push(pf.PointerInput("move", x, 5))
    app.step()
    assert [move.position for move in moves[0].coalesced] == [(10, 5), (20, 5), moves[0].position]
