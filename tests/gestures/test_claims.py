import pytest

import pickframe as pf
from support.fingers import DRAGS, drag, pose, touch, wheel
from support.stage import NOWHERE, PRESS, A, B, C, collect, play, told, trace

BELOW_A = (80, 150)


@pytest.fixture
def app(make_app, scene):
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    return make_app(scene)


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_pan_a_parent_starting_on_its_button_and_the_button_is_not_clicked(app, scene, device):
    scene.find("group").attach(pf.Manipulator())
    clicks = collect(scene.find("a").on("click"))
    drag(app, A, BELOW_A, device=device)
    assert scene.find("group").translation == pytest.approx((0, -30, 0))
    assert not clicks
    drag(app, BELOW_A, (82, 150), device=device)
    assert scene.find("group").translation == pytest.approx((0, -30, 0))
    assert len(clicks) == 1


@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize("claimant", ["manipulator", "sensor", "subscriber"])
def test_drag_a_part_while_an_orbit_camera_is_attached_and_the_camera_stays_still(app, scene, claimant, device):
    part, before = scene.find("a"), pose(scene.camera)
    if claimant == "manipulator":
        part.attach(pf.Manipulator())
    elif claimant == "sensor":
        sensor = part.attach(pf.PlaneSensor(offset=part.translation))
        sensor.translation_changed.subscribe(lambda to: setattr(part, "translation", to))
    else:
        part.on("drag").subscribe(lambda e: setattr(part, "translation", (e.center[0], -e.center[1], 0)))
    drag(app, A, BELOW_A, device=device)
    assert part.translation == pytest.approx((80, -150, 0), abs=1e-3)
    assert pose(scene.camera) == before


@pytest.mark.parametrize("start", [C, NOWHERE])
def test_orbiting_selects_nothing(app, scene, start):
    clicks, before = trace(scene, "click"), pose(scene.camera)
    drag(app, start, (start[0] + 8, start[1]))
    assert pose(scene.camera) != pytest.approx(before)
    assert not clicks


def test_the_innermost_claimant_wins_and_the_others_hear_nothing(app, scene):
    group = scene.find("group")
    group.attach(pf.Manipulator())
    outer, inner = collect(scene.on(*DRAGS)), collect(scene.find("a").on("drag_end"))
    drag(app, A, BELOW_A)
    assert (len(inner), outer, group.translation) == (1, [], (0, 0, 0))
    drag(app, B, (160, 150))
    assert (len(inner), outer, group.translation) == (1, [], pytest.approx((0, -30, 0)))


def test_a_sensor_claims_at_the_press_even_from_a_manipulator_inside_it(app, scene):
    moves = collect(scene.find("group").attach(pf.PlaneSensor()).translation_changed)
    scene.find("a").attach(pf.Manipulator())
    drags = collect(scene.find("a").on(*DRAGS))
    drag(app, A, BELOW_A)
    assert moves[-1] == pytest.approx((0, -30, 0), abs=1e-3)
    assert (drags, scene.find("a").translation) == ([], (80, -120, 0))


def test_subscribing_to_events_or_click_claims_nothing_and_pointer_events_flow_whoever_has_the_claim(app, scene):
    scene.find("group").attach(pf.Manipulator())
    everything, presses = collect(scene.find("a").events), trace(scene, *PRESS)
    drag(app, A, BELOW_A)
    assert scene.find("group").translation == pytest.approx((0, -30, 0))
    assert told(presses) == "down a, up a"
    assert sum(e.type == "pointer_move" for e in everything) == 4


def test_a_disabled_mover_and_a_disposed_subscriber_leave_the_claim_to_the_next_one_out(app, scene):
    scene.find("a").attach(pf.Manipulator(enabled=False))
    scene.find("a").on("drag").subscribe().dispose()
    scene.find("group").attach(pf.Manipulator())
    drag(app, A, BELOW_A)
    assert (scene.find("a").translation, scene.find("group").translation) == ((80, -120, 0), pytest.approx((0, -30, 0)))


def test_fingers_on_two_children_pinch_the_parent_that_claims_both(app, scene):
    scene.find("group").attach(pf.Manipulator())
    touch(app, "down", A, B)
    touch(app, "move", (40, 120), (200, 120))
    assert scene.find("group").scale == pytest.approx((2, 2, 2))


def test_a_finger_on_a_drag_sensor_is_no_part_of_its_parents_gesture(app, scene):
    group = scene.find("group")
    group.attach(pf.Manipulator())
    scene.find("a").attach(pf.PlaneSensor())
    touch(app, "down", A, B)
    touch(app, "move", (40, 120), (200, 120))
    assert (group.translation, group.scale) == (pytest.approx((40, 0, 0)), (1, 1, 1))


def test_the_right_button_and_an_unwanted_wheel_pass_a_manipulator_by(app, scene):
    part = scene.find("a")
    mover, before = part.attach(pf.Manipulator()), pose(part)
    drag(app, A, BELOW_A, button="right")
    assert (pose(part), scene.camera.translation) == (before, pytest.approx((160, -90, 100)))
    wheel(app, BELOW_A, dy=-100)
    assert (part.scale[0], scene.camera.height) == (pytest.approx(1.15), 240)
    mover.scale = False
    wheel(app, BELOW_A, dy=-100)
    assert (part.scale[0], scene.camera.height) == pytest.approx((1.15, 240 / 1.15))


def test_a_second_button_during_a_drag_neither_takes_it_over_nor_ends_it_nor_clicks(app, scene):
    scene.find("a").attach(pf.Manipulator())
    before, clicks = pose(scene.camera), trace(scene, "click")
    drag(app, A, BELOW_A, release=False)
    play(app, "down up", BELOW_A, button="right")
    play(app, "move up", (80, 170))
    assert (scene.find("a").translation, pose(scene.camera)) == (pytest.approx((80, -170, 0)), before)
    assert told(clicks) == ""
