import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.cli.view import show
from support.fingers import drag, pose, touch, wheel
from support.stage import play

MIDDLE, ORIGIN = (160, 120), (0, 0, 0)


@pytest.fixture(params=["perspective", "orthographic", "on a rig"])
def app(request, make_app):
    """A cube at the origin, seen from (0, 0, 10)."""
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.box(3, 3, 3)))
    camera = pf.OrthographicCamera(height=8) if request.param == "orthographic" else pf.PerspectiveCamera()
    rig = pf.Node(translation=(1, 2, 3), rotation=pf.axis_angle((1, 2, 3), 1), scale=2)
    parent = scene.add(rig) if request.param == "on a rig" else scene
    scene.camera = parent.add(camera)
    camera.translation = parent.world_to_local((0, 0, 10))
    camera.look_at(ORIGIN)
    return make_app(scene)


@pytest.fixture
def controls(app):
    return app.scene.attach(pf.OrbitControls())


def eye(app):
    return app.scene.camera.local_to_world(ORIGIN)


def size_at(app, point):
    return math.dist(app.project(point), app.project(np.add(point, (0.01, 0, 0))))


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
@pytest.mark.parametrize(("end", "place"), [((280, 120), (-10, 0, 0)), ((160, 180), (0, 50**0.5, 50**0.5))])
def test_a_drag_orbits_so_that_the_near_side_follows_the_pointer(app, controls, device, end, place):
    drag(app, MIDDLE, end, device=device)
    assert eye(app) == pytest.approx(place, abs=1e-6)
    assert app.project(ORIGIN) == pytest.approx(MIDDLE)
    assert app.project((0, 1, 0))[0] == pytest.approx(160)


def test_an_orbit_stops_short_of_the_pole_and_comes_back(app, controls):
    drag(app, (160, 10), (160, 900))
    assert eye(app)[1] == pytest.approx(10 * math.sin(math.radians(89)))
    drag(app, (160, 200), (160, 200 - 240 * 89 / 180))
    assert eye(app) == pytest.approx((0, 0, 10), abs=1e-6)


def test_a_camera_that_starts_on_the_pole_can_leave_it(app, controls):
    controls.up = (0, 0, 1)
    drag(app, MIDDLE, (160, 60))
    assert eye(app) == pytest.approx((0, -(50**0.5), 50**0.5), abs=1e-6)


@pytest.mark.parametrize("how", [{"button": "right"}, {"button": "middle"}, {"modifiers": "shift"}])
@pytest.mark.parametrize(("start", "point"), [(MIDDLE, (0, 0, 1.5)), ((20, 120), ORIGIN)], ids=["cube", "background"])
def test_a_pan_holds_the_surface_or_else_what_is_at_the_targets_depth(app, controls, how, start, point):
    drag(app, start, np.add(start, (40, -20)), **how)
    assert app.project(point) == pytest.approx((200, 100))
    assert app.project(controls.target) == pytest.approx(MIDDLE)


@pytest.mark.parametrize(("position", "z"), [((180, 100), 1.5), ((20, 30), 0)], ids=["cube", "background"])
@pytest.mark.parametrize("dy", [-200, 100])
def test_wheel_up_zooms_in_towards_the_pointer(app, controls, position, z, dy):
    origin, along = np.array(app.ray(*position))
    point = origin + along * (z - origin[2]) / along[2]
    before = size_at(app, point)
    wheel(app, position, dy=dy)
    assert app.project(point) == pytest.approx(position, abs=0.01)
    assert size_at(app, point) / before == pytest.approx(1.15 ** (-dy / 100))
    assert app.project(controls.target) == pytest.approx(MIDDLE)


def test_two_fingers_pan_and_zoom_about_their_centre_without_orbiting(app, controls):
    points, rotation = [(-0.3, 1, 1.5), (1.2, 1, 1.5)], app.scene.camera.rotation
    places = np.array([app.project(point) for point in points])
    touch(app, "down", *places)
    places = places.mean(0) + (places - places.mean(0)) * 2 + (-30, 20)
    touch(app, "move", *places)
    assert np.array([app.project(point) for point in points]) == pytest.approx(places, abs=0.01)
    assert app.scene.camera.rotation == rotation
    before = pose(app.scene.camera)
    touch(app, "up", *places)
    assert pose(app.scene.camera) == before


def test_two_fingers_on_one_pixel_only_pan(app, controls):
    before = size_at(app, ORIGIN)
    touch(app, "down", MIDDLE, MIDDLE)
    touch(app, "move", (180, 120), (180, 120))
    assert (*app.project((0, 0, 1.5)), size_at(app, ORIGIN)) == pytest.approx((180, 120, before))


@pytest.mark.parametrize("app", ["perspective", "on a rig"], indirect=True)
def test_the_distance_keeps_to_its_limits(app, controls):
    controls.min_distance, controls.max_distance = 4, 20
    for dy, distance in [(-1e9, 4), (1e9, 20)]:
        wheel(app, (20, 30), dy=dy)
        assert math.dist(eye(app), controls.target) == pytest.approx(distance)


def test_endless_zoom_never_passes_the_surface_and_can_be_undone(app, controls):
    for _ in range(8):
        wheel(app, MIDDLE, dy=-5000)
    assert eye(app)[2] > 1.5
    near = size_at(app, ORIGIN)
    wheel(app, MIDDLE, dy=500)
    assert 0 < size_at(app, ORIGIN) < near


def test_controls_disabled_mid_drag_let_go_and_work_again_later(app, controls):
    drag(app, MIDDLE, (220, 120), release=False)
    controls.enabled, before = False, eye(app)
    play(app, "move up", (260, 120))
    wheel(app, MIDDLE, dy=100)
    assert eye(app) == before
    controls.enabled = True
    drag(app, (220, 120), MIDDLE)
    assert eye(app) == pytest.approx((0, 0, 10), abs=1e-6)


def test_only_the_camera_of_the_pressed_view_moves(app, controls):
    inset = app.add_view(app.scene, pf.PerspectiveCamera(translation=(0, 0, 5)), rect=(0, 0, 100, 100))
    before = eye(app)
    drag(app, (60, 50), (110, 50))
    assert (inset.camera.translation, eye(app)) == (pytest.approx((-5, 0, 0), abs=1e-6), before)


@pytest.mark.parametrize("size", [1e-3, 1, 1e4])
@pytest.mark.parametrize("start", [MIDDLE, (20, 120), (140, 20)], ids=["model", "background", "hint"])
@pytest.mark.slow
def test_the_viewer_orbits_pans_and_zooms_from_anywhere_in_its_window(make_app, size, start):
    app, centre = make_app(pf.Scene()), (50 * size, 0, 0)
    show(app, pf.Mesh(pf.box(), translation=centre, scale=size))
    before, end = eye(app), (start[0] + 40, start[1])
    drag(app, start, end)
    assert math.dist(eye(app), before) > size / 2
    assert math.dist(eye(app), centre) == pytest.approx(math.dist(before, centre))
    assert app.project(centre) == pytest.approx(MIDDLE, abs=0.01)
    held = app.pick(*start).point if start == MIDDLE else centre
    drag(app, start, end, button="right")
    assert app.project(held) == pytest.approx((200, 120), abs=0.01)
    before = eye(app)
    wheel(app, start, dy=-100)
    assert np.subtract(eye(app), before) / math.dist(eye(app), before) == pytest.approx(app.ray(*start)[1], abs=1e-4)
    before = math.dist(eye(app), centre)
    touch(app, "down", (180, 120), (220, 120))
    touch(app, "move", (160, 120), (240, 120))
    assert math.dist(eye(app), centre) < 0.75 * before


@pytest.mark.parametrize("inertia", [False, True])
def test_an_orbit_about_the_pointer_leaves_the_pressed_point_where_it_is(app, controls, inertia):
    controls.pivot, controls.inertia, at = "pointer", inertia, (190, 95)
    point, way = app.pick(*at).point, app.ray(*MIDDLE)[1]
    drag(app, at, (230, 115))
    app.update(2)
    assert math.dist(app.ray(*MIDDLE)[1], way) > 0.5
    assert (*app.project(point), *app.project(controls.target)) == pytest.approx((*at, *MIDDLE), abs=0.01)


def test_an_orbit_about_the_pointer_turns_about_the_target_if_nothing_is_pressed(app, controls):
    controls.pivot = "pointer"
    drag(app, MIDDLE, (170, 120))
    target, distance = controls.target, math.dist(eye(app), controls.target)
    drag(app, (20, 20), (80, 40))
    assert (*controls.target, math.dist(eye(app), target)) == pytest.approx((*target, distance))


def test_an_orbit_about_the_pointer_keeps_the_target_in_bounds(app, controls):
    controls.pivot, controls.bounds = "pointer", ((-0.2, 0, -0.2), (0.2, 0, 0.2))
    drag(app, (190, 95), (290, 135))
    assert (np.abs(controls.target).max(), controls.target[1]) == pytest.approx((0.2, 0))
    assert app.project(controls.target) == pytest.approx(MIDDLE)


def test_an_unknown_pivot_is_refused():
    with pytest.raises(ValueError, match=r"pivot.*pointer"):
        pf.OrbitControls(pivot="cursor")
