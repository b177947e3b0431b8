"""The scene stays in view, or else the target stays in `bounds`; and Escape undoes a camera's drag."""

import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.controls import scene_bounds
from pickframe.testing import Driver
from support.fingers import drag, pose, wheel
from support.stage import play
from support.work import lines_run

MIDDLE, CORNER, ORIGIN = (160, 120), (30, 30), (0, 0, 0)
EVERYWHERE = (-math.inf,) * 3, (math.inf,) * 3
each_kind = pytest.mark.parametrize("kind", [pf.OrbitControls, pf.PanZoomControls])
each_camera = pytest.mark.parametrize("camera", [pf.PerspectiveCamera, pf.OrthographicCamera])


@pytest.fixture
def framed(make_app):
    """`framed(controls)` shows a white ball of radius 1 on black."""

    def make(controls, camera=pf.PerspectiveCamera, direction=None):
        scene = pf.Scene(camera(), background="black")
        scene.camera.frame(scene.add(pf.Mesh(pf.sphere(1), pf.Material("white", unlit=True), name="ball")), direction)
        scene.attach(controls)
        return make_app(scene, draw=False)

    return make


def pan(app, start, end):
    drag(app, start, end, button="right")


def pixels_across(app):
    """The narrower side of what is drawn."""
    lit = np.argwhere(app.snapshot()[..., 0] > 0)
    return np.ptp(lit, axis=0).min() + 1 if len(lit) else 0


@each_kind
@each_camera
@pytest.mark.parametrize("how", ["pan", "pan on it", "pan to a corner", "fling", "wheel"])
def test_a_model_stays_in_sight_after_a_pan_across_the_window_or_a_wheel_beside_it(framed, kind, camera, how):
    app = framed(kind(inertia=how == "fling"), camera)
    if how == "wheel":
        for _ in range(30):
            wheel(app, CORNER, dy=-100)
    else:
        pan(app, MIDDLE if how == "pan on it" else (5, 120), (900, 900) if how == "pan to a corner" else (600, 120))
        app.update(3)
    assert app.project(ORIGIN)[0] > 260
    assert pixels_across(app) >= 20, "the ball itself shows, and not only an empty corner of its bounds"


@each_kind
@each_camera
def test_at_the_limit_a_pan_slides_along_it_and_the_wheel_still_zooms_out(framed, kind, camera):
    app = framed(kind(), camera, (0, 0, 1))
    pan(app, CORNER, (900, 30))
    x = app.project(ORIGIN)[0]
    pan(app, CORNER, (130, 80))
    assert app.project(ORIGIN) == pytest.approx((x, 170), abs=0.01)
    wheel(app, (318, 120), dy=3000)
    assert 0 < pixels_across(app) < 24
    assert app.project(ORIGIN)[0] < 300


@each_camera
def test_the_corner_of_a_map_can_be_zoomed_in_on_wherever_it_is_in_the_view(make_app, camera):
    scene, point = pf.Scene(camera()), (0.99, 0.99, 0)
    scene.camera.frame(scene.add(pf.Mesh(pf.plane(2, 2))), (0, 0, 1))
    scene.attach(pf.PanZoomControls())
    app = make_app(scene, draw=False)
    pan(app, app.project(point), (40, 200))
    before = math.dist(app.project(point), app.project((1, 0.99, 0)))
    wheel(app, (40, 200), dy=-2000)
    assert app.project(point) == pytest.approx((40, 200), abs=0.01)
    assert math.dist(app.project(point), app.project((1, 0.99, 0))) == pytest.approx(before * 1.15**20)


def test_the_edge_of_a_plot_can_be_panned_past_the_middle_of_the_view_and_zoomed_in_on(make_app):
    scene = pf.Scene(pf.OrthographicCamera(240, translation=(0, 0, 5)))
    scene.add(pf.Points([(-1000, -1000, 0), (1000, 0, 0)]))
    scene.attach(pf.PanZoomControls())
    app = make_app(scene, draw=False)
    pan(app, CORNER, (30, 100))
    assert app.project(ORIGIN) == pytest.approx((160, 190))
    wheel(app, (160, 192), dy=-1000)
    assert scene.camera.height == pytest.approx(240 / 1.15**10)


def test_a_small_tilted_map_follows_an_orthographic_pan_and_is_never_cut(make_app):
    scene = pf.Scene(pf.OrthographicCamera())
    scene.camera.frame(scene.add(pf.Mesh(pf.box(2, 0.1, 2))), (0, 0.7, 1))
    scene.camera.height = 40
    scene.attach(pf.PanZoomControls())
    app = make_app(scene, draw=False)
    drag(app, CORNER, (30, 110), steps=1)
    assert app.project(ORIGIN) == pytest.approx((160, 200))
    assert all(app.pick(*app.project((0, 0.05, z))) for z in (-0.7, 0.7))


def test_a_zoom_does_not_pass_through_a_plot_of_points(make_app):
    scene = pf.Scene()
    scene.add(pf.Points([(-1, -1, 0), (1, 1, 0)]))
    scene.attach(pf.OrbitControls(target=(0, 0, -20)))
    wheel(make_app(scene, draw=False), MIDDLE, dy=-3000)
    assert scene.camera.near < scene.camera.translation[2] < 1


@each_kind
@each_camera
@pytest.mark.parametrize("scene_is", ["empty", "out of view", "behind the camera", "a huge floor", "only a pin"])
def test_the_camera_is_free_where_there_is_nothing_to_lose(framed, kind, camera, scene_is):
    app = framed(kind(), camera, (0, 0, 1))
    ball = app.scene.find("ball")
    if scene_is in ("empty", "only a pin"):
        app.scene.remove(ball)
    if scene_is == "only a pin":
        app.scene.add(pf.Pin()).add(pf.Mesh(pf.plane(20, 20), pickable=False))
    ball.translation = {"out of view": (50, 0, 0), "behind the camera": (0, 0, 50)}.get(scene_is, ORIGIN)
    ball.scale = (1e6, 1e6, 1e-6) if scene_is == "a huge floor" else 1
    pan(app, CORNER, (31, 40))
    step = app.scene.camera.translation
    assert math.hypot(*step[:2]) < 2, "it has not jumped to the scene"
    pan(app, CORNER, (1030, 30))
    assert app.scene.camera.translation[0] == pytest.approx(1001 * step[0], rel=1e-3)


def test_a_pin_does_not_count_as_the_scene(framed):
    app = framed(pf.OrbitControls())
    app.scene.add(pf.Pin()).add(pf.Mesh(pf.plane(20, 20), pf.Material("black", unlit=True)))
    pan(app, CORNER, (900, 30))
    assert pixels_across(app) >= 24


def test_a_scene_that_the_program_left_nearly_out_of_view_does_not_jump_and_is_not_lost(make_app):
    scene = pf.Scene(pf.OrthographicCamera(240, translation=(0, 0, 5)))
    scene.add(pf.Mesh(pf.plane(100, 100), translation=(197, 0, 0)))
    scene.attach(pf.PanZoomControls())
    app = make_app(scene, draw=False)
    pan(app, CORNER, (300, 30))
    assert 307 <= app.project((147, 0, 0))[0] <= 308.01
    pan(app, (300, 30), (200, 30))
    assert app.project((147, 0, 0))[0] == pytest.approx(208, abs=1)


def test_only_the_part_of_a_view_that_is_in_the_window_counts(framed):
    app = framed(pf.PanZoomControls())
    app.views[0].rect = (0, 0, 500, 240)
    pan(app, CORNER, (900, 30))
    assert pixels_across(app) >= 24


def test_the_work_of_a_move_at_the_limit_does_not_grow_with_the_scene(make_app):
    def work(count):
        scene, shape = pf.Scene(), pf.box()
        for _ in range(count):
            scene.add(pf.Mesh(shape))
        scene.attach(pf.OrbitControls())
        app = make_app(scene, draw=False)
        drag(app, CORNER, (900, 30), button="right", release=False)
        return lines_run(lambda: play(app, "move", (950, 30), button="right"))

    assert work(3000) < 1.1 * work(3)


def test_a_move_measures_only_the_nodes_that_have_moved_and_follows_them(make_app, monkeypatch):
    scene, shape, measured = pf.Scene(pf.OrthographicCamera(240, translation=(0, 0, 5))), pf.plane(2, 2), []
    movers = [scene.add(pf.Mesh(shape)) for _ in range(1000)][::200]
    scene.attach(pf.PanZoomControls())
    app, aabbs_of = make_app(scene, draw=False), scene_bounds._aabbs_of
    pan(app, CORNER, (900, 30))
    assert app.project((-0.5, 0, 0))[0] == pytest.approx(296, abs=0.01), "the inner half of its bounds shows"
    monkeypatch.setattr(scene_bounds, "_aabbs_of", lambda *given: measured.extend(given[1]) or aabbs_of(*given))
    for node in movers:
        node.translation = (-10, 0, 0)
    pan(app, CORNER, (900, 30))
    assert len(measured) == len(movers)
    assert app.project((-8, 0, 0))[0] == pytest.approx(296, abs=0.01)


# bounds


@each_kind
@each_camera
def test_bounds_hold_the_target_and_may_be_beyond_the_scene(framed, kind, camera):
    app = framed(kind(bounds=((-20, -1, 0), (0.5, 1, 0))), camera, (0, 0, 1))
    depth = app.scene.camera.translation[2]
    for end, place in [((-900, 30), (0.5, 0)), ((9000, 9000), (-20, 1))]:
        pan(app, CORNER, end)
        assert app.scene.camera.translation == pytest.approx((*place, depth))
    for dy in (-300, 500):
        wheel(app, CORNER if dy < 0 else (300, 200), dy=dy)
        assert app.scene.camera.translation[:2] == pytest.approx((-20, 1))


@each_camera
def test_the_middle_of_a_tilted_map_keeps_to_flat_bounds_through_pans_and_zooms(make_app, camera):
    scene = pf.Scene(camera())
    scene.camera.frame(scene.add(pf.Mesh(pf.box(20, 0.2, 20), translation=(0, -0.1, 0))), (0.3, 1, 1))
    scene.attach(pf.PanZoomControls(bounds=((-2, 0, -2), (2, 0, 2))))
    app, rng, reach = make_app(scene, draw=False), np.random.default_rng(0), []
    for _ in range(10):
        pan(app, *rng.uniform((0, 0), (320, 240), (2, 2)))
        wheel(app, rng.uniform((0, 0), (320, 240)), dy=rng.choice([-300, 300]))
        reach.append(np.abs(app.pick(*MIDDLE).point).max())
    assert max(reach) == pytest.approx(2, abs=0.25)


def test_a_zoom_on_a_surface_beyond_the_bounds_leaves_the_target_in_them_and_ahead(framed):
    app = framed(controls := pf.OrbitControls(bounds=((-1, -1, 3), (1, 1, 4)), target=(0, 0, 3)), direction=(0, 0, 1))
    for _ in range(5):
        wheel(app, MIDDLE, dy=-1000)
    assert controls.target == pytest.approx((0, 0, 3))
    assert 3 < app.scene.camera.translation[2] < 3.1


def test_a_target_outside_its_bounds_does_not_jump_and_can_only_come_closer(framed):
    app = framed(controls := pf.OrbitControls(bounds=((5, 0, 0), (6, 0, 0))), direction=(0, 0, 1))
    pan(app, CORNER, (130, 30))
    assert controls.target == pytest.approx(ORIGIN)
    pan(app, (130, 30), CORNER)
    assert 1 < controls.target[0] < 2


@each_kind
def test_infinite_bounds_lift_the_limit(framed, kind):
    app = framed(kind(bounds=EVERYWHERE), pf.OrthographicCamera)
    pan(app, CORNER, (50_030, 30))
    assert app.project(ORIGIN) == pytest.approx((50_160, 120))


@pytest.mark.parametrize(
    "bounds", [(0, 1), ((1, 1, 1), ORIGIN), (ORIGIN, (1, math.nan, 1)), (EVERYWHERE[1],) * 2, "all", (ORIGIN, (1, 1))]
)
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(ValueError, match="bounds must be"):
        pf.PanZoomControls(bounds=bounds)


# Escape


@each_kind
@each_camera
@pytest.mark.parametrize("button", ["left", "right"])
def test_escape_puts_the_camera_back_where_the_drag_began(framed, kind, camera, button):
    app = framed(controls := kind(inertia=True), camera)

    def state():
        return pose(app.scene.camera), app.scene.camera.near, app.scene.camera.far, getattr(controls, "target", None)

    before = state()
    drag(app, CORNER, (90, 60), button=button, release=False)
    assert state() != before
    Driver(app).press("Escape")
    play(app, "move up", (120, 60), button=button)
    app.update(1)
    assert state() == before


@pytest.mark.parametrize("moves_on", [False, True])
def test_escape_does_not_undo_the_programs_own_move_of_the_camera(framed, moves_on):
    app = framed(pf.OrbitControls())
    drag(app, CORNER, (90, 60), release=False)
    app.scene.camera.frame(app.scene.find("ball"), (1, 0, 0))
    placed = pose(app.scene.camera)
    if moves_on:
        play(app, "move", (120, 60))
    Driver(app).press("Escape")
    assert pose(app.scene.camera) == placed
