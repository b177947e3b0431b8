"""The geometry of the plane, sphere and cylinder sensors."""

import math

import numpy as np
import pytest

import pickframe as pf
from support.stage import A, B, C, card, flat_scene, play, send

X, Y, Z = np.eye(3)
ABOVE = {"eye": (0, 10, 0), "up": (0, 0, -1)}
SLIDER = {"min_position": (-50, 0), "max_position": (50, 0)}
DRAG_SENSORS = [pf.PlaneSensor, pf.SphereSensor, pf.CylinderSensor]


def drag(app, start, *through, release=False):
    """Press one world point and aim at the others in turn."""
    play(app, "down", app.project(start))
    for point in through:
        play(app, "move", app.project(point))
    if release:
        play(app, "up", app.project(through[-1]))


def same_turn(got, axis, angle):
    want = np.array(pf.axis_angle(axis, angle))
    return min(np.abs(want - got).max(), np.abs(want + got).max()) < 2e-4


def test_the_worked_plane_example(rig, heard):
    drag(rig(pf.PlaneSensor(offset=(1, 0, 0))), (0.5, 0.5, 1), (3, 2, 0))
    assert heard.last("track_point") == pytest.approx((2.7, 1.8, 1), abs=1e-4)
    assert heard.last("translation") == pytest.approx((3.2, 1.3, 0), abs=1e-4)


def test_the_worked_sphere_example(rig, heard):
    drag(rig(pf.SphereSensor(offset=pf.axis_angle(X, math.pi / 2))), Z, (0.6, 0, 0))
    assert same_turn(heard.last("rotation"), (0.9207, 0.2759, -0.2759), 1.6533)


def test_the_worked_drum_example(rig, heard):
    drag(rig(pf.CylinderSensor()), Z, (0.6, 0.5, 0))
    assert same_turn(heard.last("rotation"), Y, 0.5822)


def test_the_worked_dial_example(rig, heard):
    drag(rig(pf.CylinderSensor(), pf.box(3, 2, 3), **ABOVE), (1, 1, 0), (0, 0, -2))
    assert same_turn(heard.last("rotation"), Y, math.pi / 2)


def test_clamps_apply_to_the_total_on_each_axis_and_never_to_the_track_point(rig, heard):
    drag(rig(pf.PlaneSensor(offset=(1, 0, 0), min_position=(0, 1), max_position=(1.5, 0))), Z, (1, 2, 1))
    assert heard.last("translation") == pytest.approx((1.5, 2, 0), abs=1e-4)
    assert heard.last("track_point") == pytest.approx((1, 2, 1), abs=1e-4)


@pytest.mark.parametrize(("auto_offset", "total", "stored"), [(True, 2, 2), (False, 1, 0)])
def test_only_auto_offset_makes_drags_add_up_and_a_sensor_moves_nothing(rig, heard, auto_offset, total, stored):
    app = rig(sensor := pf.PlaneSensor(auto_offset=auto_offset))
    for _ in range(2):
        drag(app, Z, (1, 0, 1), release=True)
    assert (heard.last("translation")[0], sensor.offset[0]) == pytest.approx((total, stored), abs=1e-4)
    assert len(heard.of("offset")) == stored
    assert sensor.node.translation == (0, 0, 0)


def test_the_frame_is_frozen_so_a_route_to_the_sensors_own_node_does_not_feed_back(rig):
    app = rig(sensor := pf.PlaneSensor())
    pf.route(sensor.translation_changed, sensor.node, "translation")
    drag(app, Z, (1, 0, 1), (2, 1, 1))
    assert sensor.node.translation == pytest.approx((2, 1, 0), abs=1e-4)


def test_axis_rotation_turns_a_slider_and_its_output_is_in_the_sensors_frame(rig, heard):
    drag(rig(pf.PlaneSensor(axis_rotation=pf.axis_angle(Z, math.pi / 2), **SLIDER)), Z, (1, 2, 1))
    assert heard.last("translation") == pytest.approx((0, 2, 0), abs=1e-4)


def test_axis_rotation_turns_a_drum_into_a_dial_about_z(rig, heard):
    drag(rig(pf.CylinderSensor(axis_rotation=pf.axis_angle(X, math.pi / 2))), (0.5, 0, 1), (0, 2, 1))
    assert same_turn(heard.last("rotation"), Z, math.pi / 2)
    assert heard.last("track_point") == pytest.approx((0, 2, 1), abs=1e-4)


def test_a_ray_along_the_plane_or_meeting_it_behind_the_eye_keeps_the_last_values(rig, heard):
    app = rig(sensor := pf.PlaneSensor(axis_rotation=pf.axis_angle(X, -math.pi / 2)), eye=(0, 3, 10))
    drag(app, Y, (1, 1, -2), (0, 3, 0), (0, 4, 0), release=True)
    assert np.array(heard.of("translation")) == pytest.approx(np.array([(0, 0, 0), (1, 0, -2)]), abs=1e-3)
    assert sensor.offset == heard.last("translation")


@pytest.mark.parametrize("height", [0, 0.01, 1])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_slider_seen_edge_on_follows_the_pointer(rig, heard, height, orthographic):
    sensor = pf.PlaneSensor(axis_rotation=pf.axis_angle(X, math.pi / 2), **SLIDER)
    app = rig(sensor, eye=(0, height, 10), camera=pf.OrthographicCamera(height=8) if orthographic else None)
    drag(app, Z, (2, 0.3, 1))
    assert heard.last("translation") == pytest.approx((2, 0, 0), abs=0.02)


def test_off_the_sphere_the_track_point_is_its_point_nearest_the_ray(rig, heard):
    drag(rig(pf.SphereSensor()), Z, (3, 0, 0))
    assert heard.last("track_point") == pytest.approx(np.array((10, 0, 3)) / math.hypot(10, 3), abs=1e-4)


def test_a_drum_goes_on_smoothly_past_its_edge(rig, heard):
    drag(rig(pf.CylinderSensor()), Z, *((x, 0, 0) for x in np.linspace(0.9, 2, 56)))
    steps = np.diff([2 * math.atan2(y, w) for _, y, _, w in heard.of("rotation")[1:]])
    assert len(steps) == 55
    assert 0 < steps.min() < steps.max() < 0.2


@pytest.mark.parametrize(("limits", "angle"), [({}, 7.5), ({"min_angle": -1, "max_angle": 4}, 4)])
@pytest.mark.parametrize("feed", [play, send], ids=["a move a frame", "all in one frame"])
def test_a_dial_adds_up_each_move_past_a_full_turn_then_clamps(rig, limits, angle, feed):
    app = rig(sensor := pf.CylinderSensor(offset=0.5, **limits), **ABOVE)
    for phase, turn in [("down", 0), *(("move", turn) for turn in range(1, 8)), ("up", 7)]:
        feed(app, phase, app.project((0.8 * math.sin(turn), 1, 0.8 * math.cos(turn))))
    app.step()
    assert sensor.offset == pytest.approx(angle, abs=1e-3)


@pytest.mark.parametrize("kind", DRAG_SENSORS)
@pytest.mark.parametrize("turn", [0, math.pi / 2])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_press_on_the_origin_or_along_an_axis_gives_finite_values_and_ends(rig, heard, kind, turn, orthographic):
    sensor = kind() if kind is pf.SphereSensor else kind(axis_rotation=pf.axis_angle(X, turn))
    app = rig(sensor, pf.plane(2, 2), camera=pf.OrthographicCamera(height=8) if orthographic else None)
    drag(app, (0, 0, 0), X, (0, 0, 0), -X, Y, (900, -900, 0), release=True)
    assert all(np.isfinite(value).all() for _, value in heard)
    assert heard.of("is_active") == [True, False]


@pytest.mark.parametrize("kind", DRAG_SENSORS)
def test_a_finger_that_lands_beside_a_thing_does_not_make_it_jump(rig, heard, kind):
    app = rig(kind())
    x, y = app.project((1, 0.3, 1))
    assert app.pick(x + 6, y) is None
    for phase, aside in [("down", 6), ("move", -9), ("move", 6)]:
        play(app, phase, (x + aside, y), device="touch")
    start, away, back = heard.of("translation") + heard.of("rotation")
    assert away != pytest.approx(start, abs=0.01)
    assert back == pytest.approx(start, abs=1e-4)


def test_two_fingers_work_two_sliders_at_once_and_one_keeps_its_offset_from_the_knob(make_app):
    knobs = card("a", A), card("c", C)
    app = make_app(flat_scene(*knobs))
    for knob in knobs:
        sensor = knob.attach(pf.PlaneSensor(offset=knob.translation, min_position=(0, -120), max_position=(320, -120)))
        pf.route(sensor.translation_changed, knob, "translation")
    for phase, first, second in [("down", A, (286, 120)), ("move", B, (266, 10)), ("up", (100, 0), (256, 10))]:
        send(app, phase, first, device="touch", pointer=1)
        send(app, phase, second, device="touch", pointer=2)
        app.step()
        assert knobs[0].translation == pytest.approx((first[0], -120, 0), abs=1e-3)
        assert knobs[1].translation == pytest.approx((second[0] - 36, -120, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (pf.PlaneSensor, {"offset": (0, math.nan, 0)}),
        (pf.PlaneSensor, {"min_position": (0, 0, 0)}),
        (pf.SphereSensor, {"offset": (0, 0, 0, 0)}),
        (pf.CylinderSensor, {"disk_angle": -1}),
        (pf.TouchSensor, {"description": 3}),
        (pf.TouchSensor, {"offset": 1}),
    ],
)
def test_a_bad_field_is_refused_by_name(kind, fields):
    with pytest.raises((TypeError, ValueError), match=next(iter(fields))):
        kind(**fields)
