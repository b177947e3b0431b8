"""The camera follows the fingers, keeps to its switches and limits, and glides."""

import gc
import math
import weakref

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.fingers import drag, pose, touch, wheel
from support.stage import collect, play, send

MIDDLE, CORNER, ORIGIN = (160, 120), (30, 30), (0, 0, 0)
KINDS = [pf.OrbitControls, pf.PanZoomControls]
CAMERAS = [pf.PerspectiveCamera, pf.OrthographicCamera]


@pytest.fixture
def stage(make_app):
    """`stage(controls)` shows a ball of radius 1 from (0, 0, 5), perhaps before a wall at z = `wall`."""

    def make(controls, wall=None, ball=True, camera=pf.PerspectiveCamera):
        scene = pf.Scene(camera(translation=(0, 0, 5)))
        if camera is pf.OrthographicCamera:
            scene.camera.height = 4
        if ball:
            scene.add(pf.Mesh(pf.sphere(1), name="ball"))
        if wall is not None:
            scene.add(pf.Mesh(pf.plane(400, 400), name="wall", translation=(0, 0, wall)))
        scene.attach(controls)
        return make_app(scene, draw=False)

    return make


def eye(app):
    return app.scene.camera.local_to_world(ORIGIN)


def pinch(app, places, ends, steps=5, rest=True):
    touch(app, "down", *places)
    for each in np.linspace(places, ends, steps + 1)[1:]:
        touch(app, "move", *each)
    if rest:
        app.step(0.2)
    touch(app, "up", *ends)


def polar(app):
    return math.acos(-app.ray(*MIDDLE)[1][1])


# Holding the surface


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("how", ["wheel", "pinch"])
def test_a_wall_a_hundred_units_behind_the_target_is_reached_and_stays_under_the_pointer(stage, kind, how):
    app, at = stage(kind(), wall=-100), (270, 60)
    point, rotation = app.pick(*at).point, app.scene.camera.rotation
    for _ in range(12):
        if how == "wheel":
            wheel(app, at, dy=-500)
        else:
            pinch(app, [(250, 60), (290, 60)], [(230, 60), (310, 60)])
        assert app.project(point) == pytest.approx(at, abs=0.01)
    assert eye(app)[2] == pytest.approx(-99.8, abs=0.05)
    assert (app.pick(*at).node.name, app.scene.camera.rotation) == ("wall", rotation)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_a_far_wall_follows_a_pan(stage, kind, camera):
    app = stage(kind(), wall=-100, camera=camera)
    point = app.pick(*CORNER).point
    drag(app, CORNER, (130, 30), button="right")
    assert app.project(point) == pytest.approx((130, 30))


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize(("at", "notches"), [((270, 60), 25), ((170, 115), 20)], ids=["wall", "ball"])
def test_the_orbit_after_a_zoom_keeps_the_surface_in_sight(stage, camera, at, notches):
    app = stage(pf.OrbitControls(), wall=-100, camera=camera)
    for _ in range(notches):
        wheel(app, at, dy=-100)
    point = app.pick(*MIDDLE).point
    drag(app, MIDDLE, (170, 120))
    assert math.dist(app.project(point), MIDDLE) < 120


def test_a_small_zoom_on_the_backdrop_leaves_the_target_with_the_model(stage):
    app = stage(controls := pf.OrbitControls(), wall=-100)
    for dy in (-5, 100):
        wheel(app, (240, 120), dy=dy)
        assert controls.target[2] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pan", [True, False])
@pytest.mark.parametrize("arm", [20, 62, 70, 100], ids=["on it", "on its rim", "a near miss", "beside it"])
def test_pinches_on_a_framed_ball_stop_outside_it(stage, kind, pan, arm):
    app = stage(kind(pan=pan))
    app.scene.camera.frame(app.scene.find("ball"))
    for _ in range(8):
        pinch(app, [(160 - arm, 120), (160 + arm, 120)], [(160 - 2 * arm, 120), (160 + 2 * arm, 120)])
        assert app.pick(*MIDDLE).node.name == "ball"
    assert 0.99 < math.hypot(*eye(app)) < 1.1


def test_three_pinches_leave_the_target_at_the_centre_of_the_ball(stage):
    app = stage(controls := pf.OrbitControls())
    app.scene.camera.frame(app.scene.find("ball"))
    for _ in range(3):
        Driver(app).pinch(MIDDLE, 2)
    assert controls.target == pytest.approx(ORIGIN, abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_two_fingers_at_different_depths_each_keep_their_point(stage, kind):
    app, places, ends = stage(kind(), wall=-2), [(150, 120), (260, 120)], [(130, 120), (300, 120)]
    points = [app.pick(*place).point for place in places]
    pinch(app, places, ends)
    assert np.array([app.project(point) for point in points]) == pytest.approx(np.array(ends), abs=0.01)


def test_a_finger_on_a_backdrop_does_not_turn_a_pan_into_a_zoom(stage):
    app = stage(pf.OrbitControls(), wall=-100)
    point = app.pick(150, 120).point
    pinch(app, [(150, 120), (260, 120)], [(190, 130), (300, 130)])
    assert (*app.project(point), eye(app)[2]) == pytest.approx((190, 130, 5))


def test_a_twist_neither_zooms_nor_turns(stage):
    app = stage(pf.PanZoomControls(), wall=0, ball=False)
    before = pose(app.scene.camera)
    pinch(app, [(120, 120), (200, 120)], [(160, 80), (160, 160)], steps=1)
    assert pose(app.scene.camera) == pytest.approx(before)


def test_a_finger_that_narrowly_misses_holds_the_depth_of_what_it_missed(stage):
    app = stage(pf.PanZoomControls(), ball=False)
    app.scene.add(pf.Mesh(pf.plane(), translation=(0, 0, 2)))
    app.scene.add(pf.Mesh(pf.plane(), translation=(5, 0, -20)))
    x, y = app.project((-0.5, 0, 2))
    drag(app, (x - 6, y), (x + 44, y), device="touch")
    assert app.project((-0.5, 0, 2)) == pytest.approx((x + 50, y))


def test_a_pinch_after_an_orbit_holds_what_is_under_the_first_finger_by_then(stage):
    app = stage(pf.OrbitControls())
    drag(app, (130, 120), (155, 120), device="touch", release=False)
    points = [app.pick(x, 120).point for x in (155, 200)]
    touch(app, "down", (200, 120), first=1)
    touch(app, "move", (135, 120), (230, 120))
    assert [app.project(point)[0] for point in points] == pytest.approx([135, 230], abs=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_wheel_notches_in_one_frame_never_pass_a_surface(stage, kind):
    app = stage(kind())
    app.input.push(*(pf.WheelInput(*at, dy=-1500) for at in [(200, 120), (120, 100), (300, 20), (160, 120)] * 3))
    app.step()
    assert math.hypot(*eye(app)) > 1


def test_what_the_camera_carries_is_neither_held_nor_in_the_way(stage):
    app = stage(pf.OrbitControls())
    app.scene.camera.add(pf.Mesh(pf.plane(), translation=(0, 0, -0.5)))
    wheel(app, MIDDLE, dy=-500)
    assert eye(app)[2] == pytest.approx(1 + 4 / 1.15**5, abs=0.01)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("how", [{}, {"device": "touch"}, {"device": "pen"}, {"button": "middle"}])
def test_a_plot_of_points_far_from_the_origin_pans_and_zooms_with_no_target(make_app, camera, how):
    scene, point = pf.Scene(camera()), (1000.5, 2000.25, -30)
    plot = scene.add(pf.Points([(999, 1999, -30), (1001, 2001, -30)], size=4))
    scene.camera.frame(plot, (0, 0, 1))
    scene.attach(pf.PanZoomControls())
    app, rotation = make_app(scene), scene.camera.rotation
    start = app.project(point)
    drag(app, start, (60, 200), **how)
    wheel(app, (60, 200), dy=-2000)
    assert (app.project(point), scene.camera.rotation) == (pytest.approx((60, 200), abs=0.01), rotation)


def test_a_pan_or_a_zoom_works_out_no_node_but_the_camera_again(stage):
    app = stage(pf.OrbitControls(), wall=-3)
    app.pick(*MIDDLE)
    moved = app.views[0].tree.table.moved
    serial = moved.serial
    drag(app, MIDDLE, (200, 120), button="right")
    wheel(app, CORNER, dy=-100)
    assert len(moved.since(serial)) == 0, "the camera draws nothing, so the GPU hears of no move"
    assert eye(app) != pytest.approx((0, 0, 5))


# The target


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("at", [(270, 60), (170, 115)], ids=["wall", "ball"])
@pytest.mark.parametrize("notches", [1, 3, 20, -3])
def test_a_zoom_there_and_back_restores_the_target(stage, camera, at, notches):
    app = stage(controls := pf.OrbitControls(), wall=-100, camera=camera)
    for dy in np.repeat([-100, 100], abs(notches)) * np.sign(notches):
        wheel(app, at, dy=dy)
    assert (*controls.target, *eye(app)) == pytest.approx((0, 0, 0, 0, 0, 5), abs=0.01)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("arms", [(20, 40, 20), (40, 20, 40)])
def test_a_pinch_there_and_back_restores_a_target_in_mid_air(stage, camera, arms):
    app = stage(controls := pf.OrbitControls(), wall=-100, ball=False, camera=camera)
    for start, end in (arms[:2], arms[1:]):
        pinch(app, [(250 - start, 60), (250 + start, 60)], [(250 - end, 60), (250 + end, 60)])
    assert controls.target == pytest.approx(ORIGIN, abs=1e-6)


def test_a_zoom_out_that_ends_a_little_short_returns_the_target_to_its_depth(stage):
    app = stage(controls := pf.OrbitControls(), wall=-100)
    for dy in (-100, 95):
        wheel(app, (270, 60), dy=dy)
    assert controls.target[2] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("how", ["program", "orbit"])
def test_a_zoom_out_leaves_a_target_that_has_been_set_or_orbited_since(stage, how):
    app = stage(controls := pf.OrbitControls(), wall=-100)
    wheel(app, CORNER, dy=-300)
    if how == "program":
        controls.target = (*controls.target[:2], -80)
    else:
        drag(app, MIDDLE, (180, 120))
    target = controls.target
    wheel(app, MIDDLE, dy=500)
    assert controls.target == pytest.approx(target)


# Tilted ground

LOW, HIGH = (160, 200), (120, 40)


@pytest.fixture
def ground(make_app):
    """`ground(controls)` shows a map at y = 0 from 10 units above it."""

    def make(controls, camera=pf.PerspectiveCamera, back=15):
        scene = pf.Scene(camera(translation=(0, 10, back)))
        if camera is pf.OrthographicCamera:
            scene.camera.height = 10
        scene.camera.look_at(ORIGIN)
        scene.add(pf.Mesh(pf.box(1000, 0.1, 1000), name="map", translation=(0, -0.05, 0)))
        scene.attach(controls)
        return make_app(scene, draw=False)

    return make


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("fingers", [1, 2])
@pytest.mark.parametrize("has_sky", [False, True])
def test_a_tilted_map_pans_along_the_ground(ground, camera, fingers, has_sky):
    app = ground(pf.PanZoomControls(plane=(0, 1, 0) if has_sky else None), camera)
    if has_sky:
        app.scene.add(pf.Mesh(pf.sphere(900)))
    for start, end in [(LOW, HIGH)] * 4 + [(HIGH, LOW)]:
        point = app.pick(*start).point
        if fingers == 1:
            drag(app, start, end)
        else:
            pinch(app, *(np.add(at, [(-20, -10), (20, 10)]) for at in (start, end)))
        assert (*app.project(point), eye(app)[1]) == pytest.approx((*end, 10), abs=0.01)


def test_a_pinch_on_a_tilted_map_zooms_about_the_point_between_the_fingers(ground):
    app = ground(pf.PanZoomControls())
    point = app.pick(*LOW).point
    pinch(app, np.add(LOW, [(-20, 0), (20, 0)]), np.add(HIGH, [(-40, 0), (40, 0)]))
    assert (*app.project(point), eye(app)[1]) == pytest.approx((*HIGH, 5), abs=0.01)


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_tilted_map_keeps_its_height_past_the_horizon_in_a_glide_and_at_its_limit(ground, camera):
    app = ground(pf.PanZoomControls(inertia=True), camera, back=40)
    drag(app, LOW, (160, 180))
    released = eye(app)
    app.update(2)
    assert eye(app)[2] > released[2] + 1
    for end in [(160, -300), (1e7, 1e7)]:
        drag(app, LOW, end)
        app.update(2)
        assert eye(app)[1] == pytest.approx(10)


def test_a_plot_that_faces_a_turned_camera_pans_in_its_own_plane(stage):
    app = stage(pf.PanZoomControls(), wall=0, ball=False)
    app.scene.rotation = pf.axis_angle((1, 0.5, 0), 0.2)
    drag(app, LOW, HIGH)
    assert app.scene.camera.translation[2] == pytest.approx(5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("way", [(LOW, HIGH), (HIGH, LOW)])
@pytest.mark.parametrize("tilted", ["camera", "map"])
def test_an_orthographic_pan_or_zoom_does_not_clip_a_tilted_map(ground, kind, way, tilted):
    app = ground(kind(), pf.OrthographicCamera)
    app.scene.camera.far = 40
    if tilted == "map":
        app.scene.camera.translation, app.scene.camera.rotation = (0, 0, 18), (0, 0, 0, 1)
        app.scene.find("map").rotation = pf.axis_angle((1, 0, 0), 0.6)
    for _ in range(4):
        drag(app, *way, button="right")
    wheel(app, CORNER, dy=1000)
    assert all(app.pick(160, y) for y in (2, 120, 238))


@pytest.mark.parametrize("kind", KINDS)
def test_an_orthographic_pan_keeps_a_section_cut(stage, kind):
    app = stage(kind(), wall=-3, camera=pf.OrthographicCamera)
    app.scene.camera.near = 5
    drag(app, MIDDLE, (300, 120), button="right")
    assert (app.scene.camera.near, app.scene.camera.far) == (5, 1000)


# Switches


def test_without_rotate_one_pointer_is_left_to_others_and_two_fingers_still_pinch(stage):
    app = stage(pf.OrbitControls(rotate=False))
    app.scene.attach(pf.Drag())
    ends, before = collect(app.scene.on("drag_end")), pose(app.scene.camera)
    for device in ("mouse", "touch"):
        drag(app, MIDDLE, (220, 120), device=device)
    assert (len(ends), pose(app.scene.camera)) == (2, before)
    Driver(app).pinch(MIDDLE, 2)
    assert eye(app)[2] < 3.5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_without_pan_the_view_zooms_about_its_middle_and_a_pan_is_left_to_others(stage, kind, camera):
    app = stage(kind(pan=False), camera=camera)
    app.scene.attach(pf.Drag())
    ends, before = collect(app.scene.on("drag_end")), app.project((1, 0, 0))[0]
    drag(app, MIDDLE, (220, 120), button="right")
    assert len(ends) == 1
    wheel(app, CORNER, dy=-100)
    pinch(app, [(20, 30), (60, 30)], [(40, 60), (110, 60)])
    assert app.project(ORIGIN) == pytest.approx(MIDDLE)
    assert app.project((1, 0, 0))[0] > before + 20


@pytest.mark.parametrize("kind", KINDS)
def test_without_zoom_a_pinch_only_pans_and_the_wheel_goes_farther_out(stage, kind):
    app = stage(kind(zoom=False), wall=0, ball=False)
    pinch(app, [(140, 120), (180, 120)], [(140, 120), (240, 120)])
    wheel(app, MIDDLE, dy=-100)
    assert (*app.project(ORIGIN), eye(app)[2]) == pytest.approx((190, 120, 5))
    app.scene.attach(pf.PanZoomControls())
    wheel(app, MIDDLE, dy=-100)
    assert eye(app)[2] == pytest.approx(5 / 1.15)


@pytest.mark.parametrize("zoom", [True, False])
def test_only_a_camera_that_zooms_takes_a_pinch_from_a_node_that_cannot_scale(stage, zoom):
    app = stage(pf.OrbitControls(zoom=zoom))
    (ball := app.scene.find("ball")).attach(pf.Manipulator(scale=False))
    pinch(app, [(140, 120), (180, 120)], [(120, 120), (240, 120)])
    assert (eye(app) != (0, 0, 5), ball.translation == ORIGIN) == (zoom, zoom)


# Limits


def test_an_orbit_keeps_to_its_polar_limits(stage):
    app = stage(pf.OrbitControls(min_polar=1, max_polar=2))
    for y, angle in [(900, 1), (-900, 2)]:
        drag(app, MIDDLE, (160, y))
        assert polar(app) == pytest.approx(angle)


def test_a_camera_outside_its_limits_does_not_jump_and_can_only_come_closer(stage):
    app = stage(pf.OrbitControls(max_polar=0.5, max_distance=3))
    drag(app, MIDDLE, (160, 100))
    wheel(app, CORNER, dy=100)
    assert eye(app) == pytest.approx((0, 0, 5))
    drag(app, MIDDLE, (160, 144))
    assert polar(app) == pytest.approx(0.4 * math.pi)


@pytest.mark.parametrize(
    "fields", [{"min_polar": -0.1}, {"max_polar": 90}, {"min_polar": 2, "max_polar": 1}, {"inertia": "yes"}]
)
def test_a_bad_field_is_named(fields):
    with pytest.raises((ValueError, TypeError), match=next(iter(fields))):
        pf.OrbitControls(**fields)


def test_a_surface_beyond_max_distance_does_not_draw_the_target_away(stage):
    app = stage(controls := pf.OrbitControls(min_distance=2, max_distance=20), wall=-100)
    for dy, distance in [(-5000, 2), (5000, 20)]:
        wheel(app, CORNER, dy=dy)
        assert (math.dist(eye(app), controls.target), controls.target[2]) == pytest.approx((distance, 0))


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_limits_of_a_map_are_distances_from_it_or_heights(stage, camera):
    app = stage(pf.PanZoomControls(min_distance=2, max_distance=20), wall=1, ball=False, camera=camera)
    for dy, extent in [(-5000, 2), (5000, 20)]:
        wheel(app, CORNER, dy=dy)
        assert getattr(app.scene.camera, "height", eye(app)[2] - 1) == pytest.approx(extent)


def test_max_distance_can_be_beyond_the_default(stage):
    app = stage(controls := pf.OrbitControls(max_distance=2000))
    wheel(app, CORNER, dy=5000)
    assert math.dist(eye(app), controls.target) == pytest.approx(2000)
    assert app.project(ORIGIN) != pytest.approx(MIDDLE, abs=50)


def test_the_default_limit_follows_the_scene_as_it_grows_and_shrinks(stage):
    app = stage(pf.OrbitControls())
    for _ in range(600):
        app.scene.add(pf.Node())
    distances, far = [], pf.Mesh(pf.box(), translation=(100, 0, 0))
    for edit in (lambda: None, lambda: app.scene.add(far), lambda: setattr(far, "visible", False)):
        edit()
        app.scene.camera.translation = (0, 0, 5)
        wheel(app, MIDDLE, dy=5000)
        distances.append(eye(app)[2])
    assert distances[1] > 20 * distances[0]
    assert distances[2] == pytest.approx(distances[0])


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_view_of_a_tiny_scene_can_be_got_back_after_zooming_in(stage, camera):
    app = stage(pf.OrbitControls(bounds=((-math.inf,) * 3, (math.inf,) * 3)), camera=camera)
    app.scene.find("ball").scale = 0.01
    before = app.project((1, 0, 0))
    for dy in (-1000, 1000):
        wheel(app, CORNER, dy=dy)
    assert app.project((1, 0, 0)) == pytest.approx(before)


def test_an_orthographic_orbit_after_a_pan_clips_nothing(stage):
    app = stage(pf.OrbitControls(), camera=pf.OrthographicCamera)
    app.scene.camera.frame(app.scene.find("ball"), (0, 0, 1))
    drag(app, MIDDLE, (700, 120), button="right")
    drag(app, MIDDLE, (40, 120))
    assert app.pick(*MIDDLE).node.name == "ball"


# Inertia


@pytest.mark.parametrize(("kind", "button"), [(KINDS[0], "left"), (KINDS[0], "right"), (KINDS[1], "left")])
def test_a_glide_ends_in_the_same_place_at_any_frame_rate_and_lets_the_window_sleep(stage, kind, button):
    ends = []
    for dt in (1 / 240, 1 / 24, 2):
        app = stage(kind(inertia=True))
        drag(app, MIDDLE, (180, 130), button=button)
        released = pose(app.scene.camera)
        for _ in range(round(2 / dt)):
            app.update(dt)
        ends.append(pose(app.scene.camera))
        assert ends[-1] != pytest.approx(released, abs=0.1)
        assert ends[-1] == pytest.approx(ends[0], abs=1e-9)
        assert engine_of(app).time_to_next_frame(0) is None


def test_a_thrown_map_glides_a_quarter_of_a_seconds_way(stage):
    app = stage(pf.PanZoomControls(inertia=True), wall=-100, ball=False)
    drag(app, MIDDLE, (180, 120))  # 300 px a second
    app.update(2)
    assert app.project((0, 0, -100)) == pytest.approx((180 + 75, 120), abs=3)


def test_a_two_finger_throw_pans_and_does_not_orbit(stage):
    app = stage(pf.OrbitControls(inertia=True))
    pinch(app, [(140, 120), (180, 120)], [(170, 120), (210, 120)], rest=False)
    released = eye(app)
    app.update(2)
    assert eye(app)[0] < released[0] - 0.5
    assert app.scene.camera.rotation == (0, 0, 0, 1)


@pytest.mark.parametrize("how", ["press", "sensor", "wheel", "disable", "detach", "switch", "program"])
def test_a_glide_is_stopped(stage, how):
    app = stage(controls := pf.OrbitControls(inertia=True, zoom=False))
    (ball := app.scene.find("ball")).attach(pf.TouchSensor())
    ball.on("pointer_down").subscribe(lambda event: event.stop_propagation())
    drag(app, CORNER, (60, 30))
    {
        "press": lambda: send(app, "down up", CORNER, device="touch"),
        "sensor": lambda: send(app, "down up", MIDDLE),
        "wheel": lambda: app.input.push(pf.WheelInput(*CORNER, dy=100)),
        "disable": lambda: setattr(controls, "enabled", False),
        "detach": lambda: app.scene.detach(controls),
        "switch": lambda: setattr(controls, "inertia", False),
        "program": lambda: app.scene.camera.frame(ball),
    }[how]()
    before = pose(app.scene.camera)
    app.step()
    assert pose(app.scene.camera) == before
    assert not engine_of(app).frames.observers


def test_a_press_in_another_view_does_not_stop_a_glide(stage):
    app = stage(pf.OrbitControls(inertia=True))
    app.add_view(app.scene, pf.PerspectiveCamera(translation=(0, 0, 5)), rect=(0, 0, 100, 100))
    drag(app, MIDDLE, (180, 120))
    play(app, "down up", CORNER)
    before = eye(app)
    app.step()
    assert eye(app) != before


@pytest.mark.parametrize("kind", KINDS)
def test_glides_replay_exactly(stage, kind, tmp_path):
    def watched():
        app = stage(kind(inertia=True), wall=-3)
        return app, collect(app.frames.map(lambda _: pose(app.scene.camera)))

    (app, live), (again, replayed) = watched(), watched()
    with app.record(tmp_path / "log.jsonl"):
        for button in ("left", "right"):
            drag(app, MIDDLE, (180, 130), button=button)
            for dt in (0.01, 0.07, 0.2):
                app.step(dt)
            wheel(app, CORNER, dy=-100)
    again.replay(tmp_path / "log.jsonl", check=True)
    assert replayed == live


@pytest.mark.parametrize("start", [MIDDLE, CORNER], ids=["manipulator", "camera"])
def test_a_scene_does_not_keep_the_view_of_an_app_that_closed_during_a_glide(start):
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.box())).attach(pf.Manipulator(inertia=True, raise_to_front=True))
    scene.attach(pf.OrbitControls(inertia=True))
    with pf.App(scene, headless=True, size=(320, 240)) as app:
        drag(app, start, np.add(start, 30))
        view = weakref.ref(app.views[0])
    del app
    gc.collect()
    assert view() is None
