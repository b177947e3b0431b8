"""A twist is not a pinch, and two fingers that pause before either make no long press."""

import cmath
import math
import random

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import pose
from support.stage import A, C, card, collect, flat_scene, group, spot, three_cards, told
from support.timelines import FRAME_TIMES, perform, stroke, twist, way

MIDDLE = 160, 120
at_any_frame_rate = pytest.mark.parametrize("dt", FRAME_TIMES)


def rug_on_a_floor():
    scene = flat_scene(group("floor", card("rug", MIDDLE, size=200)))
    scene.attach(pf.PanZoomControls())
    return scene


def angle_of(node):
    """Clockwise on the screen."""
    return -2 * math.atan2(node.rotation[2], node.rotation[3])


@pytest.fixture
def scene():
    return rug_on_a_floor()


@pytest.fixture
def app(make_app, scene):
    return make_app(scene, draw=False)


@at_any_frame_rate
@pytest.mark.parametrize("spread", [1, 1.2])
@pytest.mark.parametrize("degrees", [15, 30, 45])
def test_a_twist_turns_a_node_that_cannot_scale_and_leaves_the_camera(app, scene, dt, degrees, spread):
    scene.find("rug").attach(pf.Manipulator(scale=False))
    before, clicks = pose(scene.camera), collect(scene.on("click"))
    perform(app, dt, twist(MIDDLE, 35, math.radians(degrees), spread))
    assert math.degrees(angle_of(scene.find("rug"))) == pytest.approx(degrees)
    assert (pose(scene.camera), scene.camera.height, clicks) == (before, 240, [])


@at_any_frame_rate
def test_a_pinch_with_a_little_twist_still_zooms_the_camera(app, scene, dt):
    scene.find("rug").attach(pf.Manipulator(scale=False))
    perform(app, dt, twist(MIDDLE, 35, math.radians(30), 2))
    assert (angle_of(scene.find("rug")), scene.camera.height) == (0, pytest.approx(120))


@at_any_frame_rate
@pytest.mark.parametrize("degrees", [15, 60])
@pytest.mark.parametrize("inner", [lambda: pf.Manipulator(rotate=False), lambda: pf.Drag("x"), pf.Lasso])
def test_a_twist_passes_up_through_what_cannot_turn(app, scene, dt, inner, degrees):
    degrees += 10 * (inner is pf.Lasso)  # a lasso decides when a finger passes the slop
    rug, floor = scene.find("rug"), scene.find("floor")
    rug.attach(inner())
    floor.attach(pf.Manipulator())
    before = pose(rug)
    perform(app, dt, twist(MIDDLE, 35, math.radians(degrees)))
    assert (math.degrees(angle_of(floor)), pose(rug)) == (pytest.approx(degrees), before)


def test_a_twist_passes_up_through_a_billboard_and_a_pinch_stays(make_app):
    board = pf.Billboard(translation=spot(MIDDLE))
    board.add(card("face", (0, 0), size=200))
    floor = group("floor", board)
    for node in (board, floor):
        node.attach(pf.Manipulator())
    perform(make_app(flat_scene(floor)), 1 / 60, twist(MIDDLE, 35, 0.5), twist(MIDDLE, 35, 0.1, 2, start=1))
    assert (angle_of(floor), floor.scale[0], board.scale[0]) == pytest.approx((0.5, 1, 2))


def test_two_taps_that_roll_less_than_a_twist_both_click(app, scene):
    scene.find("rug").attach(pf.Manipulator())
    clicks = collect(scene.on("click"))
    perform(app, 1 / 60, twist(MIDDLE, 35, 11 / 70))
    assert (told(clicks), angle_of(scene.find("rug"))) == ("click rug, click rug", 0)


def test_two_taps_on_a_boards_buttons_click_though_they_roll_as_a_twist_does(make_app):
    app = make_app(scene := three_cards())
    scene.find("group").attach(pf.Manipulator())
    clicks = [collect(scene.find(name).on("click")) for name in "ab"]
    perform(app, 1 / 60, twist((120, 120), 40, 0.25, steps=5))
    assert (list(map(len, clicks)), angle_of(scene.find("group"))) == ([1, 1], 0)


def settled_thumb(start, end):
    """A finger that rolls a little as it lands, and then stays for four seconds."""
    return [*stroke(9, 0.01, way(start, end), lift=False), pf.PointerInput("up", *end, 9, "touch", time=4)]


@at_any_frame_rate
@pytest.mark.parametrize("steps", [3, 20])
@pytest.mark.parametrize("is_button", [True, False])
def test_a_thumbs_roll_before_a_tap_lands_is_no_part_of_a_twist(make_app, dt, steps, is_button):
    app = make_app(scene := three_cards())
    scene.find("group").attach(pf.Manipulator())
    clicks = collect((scene.find("b") if is_button else scene).on("click").filter(lambda e: e.target.name == "b"))
    perform(app, dt, settled_thumb(A, (80, 130)), stroke(0, 2, way(MIDDLE, (160, 116), steps=steps)))
    assert (told(clicks), angle_of(scene.find("group"))) == ("click b", 0)


@at_any_frame_rate
@pytest.mark.parametrize(("settles", "ends", "zooms"), [((100, 130), (220, 115), True), ((90, 120), (180, 170), False)])
def test_nor_does_that_roll_decide_between_a_pinch_and_a_twist(app, scene, dt, settles, ends, zooms):
    scene.find("rug").attach(pf.Manipulator(scale=False))
    perform(app, dt, settled_thumb((100, 120), settles), stroke(0, 2, way((160, settles[1]), ends, steps=30)))
    assert (scene.camera.height < 240, angle_of(scene.find("rug")) == 0) == (zooms, zooms)


def test_two_peoples_rolling_taps_are_no_twist_of_a_scene(make_app):
    app = make_app(scene := three_cards())
    events = collect(scene.on("click", "drag_start"))
    perform(app, 1 / 60, stroke(0, 0.01, way(A, (80, 127))), stroke(1, 0.02, way(C, (250, 113))))
    assert told(events) == "click a, click c"


@at_any_frame_rate
@pytest.mark.parametrize("lag", [0.06, 0.12])
@pytest.mark.parametrize("inner", [lambda: pf.Manipulator(rotate=False), lambda: pf.Drag("y")])
def test_two_fingers_that_set_off_one_after_the_other_are_no_twist(app, scene, dt, inner, lag):
    scene.find("rug").attach(inner())
    scene.find("floor").attach(pf.Manipulator())
    starts = collect(app.events.filter(lambda event: event.type == "drag_start"))
    ways = (way((x, 160), (x, 60), steps=20) for x in (120, 200))
    perform(app, dt, *(stroke(n, 0.01, places, wait=0.3 + n * lag) for n, places in enumerate(ways)))
    assert told(starts) == "drag_start rug"


@at_any_frame_rate
@pytest.mark.parametrize("steps", [4, 30])
def test_a_twist_about_a_still_finger_passes_up_however_brief(app, scene, dt, steps):
    scene.find("rug").attach(pf.Drag("y"))
    scene.find("floor").attach(pf.Manipulator())
    perform(app, dt, twist(MIDDLE, 35, 0.6, steps=steps, still=True))
    assert angle_of(scene.find("floor")) == pytest.approx(0.6)


@pytest.mark.parametrize(("scale", "degrees"), [(1, 3), (1.02, -5), (1.2, 15), (1, 30)])
def test_the_drivers_slightest_twist_is_one_too(app, scene, scale, degrees):
    scene.find("rug").attach(pf.Manipulator(rotate=False, scale=False))
    scene.find("floor").attach(pf.Manipulator(scale=False))
    Driver(app).pinch("rug", scale, math.radians(degrees))
    assert (math.degrees(angle_of(scene.find("floor"))), scene.camera.height) == (pytest.approx(degrees), 240)


@pytest.mark.parametrize("seed", range(60))
def test_any_twist_past_the_slop_turns_a_node_that_can_turn_by_the_whole_angle(make_app, seed):
    chance, scene = random.Random(seed), rug_on_a_floor()
    turner = scene.find(chance.choice(["rug", "floor"]))
    turner.attach(pf.Manipulator(scale=chance.random() < 0.5))
    if turner.name == "floor" and chance.random() < 0.7:
        scene.find("rug").attach(chance.choice([pf.Manipulator(rotate=False), pf.Drag("x"), pf.Drag("y")]))
    arm = cmath.rect(chance.uniform(20, 80), chance.uniform(0, math.tau))
    angle = chance.choice([-1, 1]) * min(chance.uniform(1.2, chance.choice([2, 12])) * 12 / (2 * abs(arm)), 3)
    scale = 1 + chance.uniform(-0.1, 0.3) * abs(angle)
    fingers = twist(MIDDLE, arm, angle, scale, steps=chance.randint(8, 20), still=chance.random() < 0.3)
    perform(make_app(scene, draw=False), chance.choice(FRAME_TIMES), fingers)
    assert (angle_of(turner), scene.camera.height) == (pytest.approx(angle), 240)


@at_any_frame_rate
@pytest.mark.parametrize("under", ["a manipulator", "the camera"])
def test_two_fingers_that_pause_and_then_twist_make_no_long_press(app, scene, dt, under):
    scene.find("rug").attach(pf.Manipulator(enabled=under == "a manipulator"))
    events = collect(scene.find("rug").on("long_press", "click"))
    perform(app, dt, twist(MIDDLE, 35, 0.6, wait=0.6))
    assert (events, angle_of(scene.find("rug"))) == ([], pytest.approx(0.6 * (under == "a manipulator")))


@at_any_frame_rate
@pytest.mark.parametrize(
    ("first_lifts", "lands", "lifts", "count"), [(2, 0.4, 2, 0), (0.7, 0.4, 2, 0), (2, 0.6, 2, 2), (2, 0.2, 0.3, 1)]
)
def test_only_a_finger_that_lands_in_time_and_stays_stops_a_long_press(
    app, scene, dt, first_lifts, lands, lifts, count
):
    presses = collect(scene.on("long_press"))
    perform(
        app, dt, stroke(0, 0.01, [120 + 120j], wait=first_lifts), stroke(1, lands, [200 + 120j], wait=lifts - lands)
    )
    assert len(presses) == count


@pytest.mark.parametrize("things", ["draggable", "listening", "instances", "without a pinch"])
def test_two_people_can_long_press_different_things_at_once(make_app, things):
    scene = three_cards()
    scene.attach(pf.PanZoomControls(enabled=things != "without a pinch"))
    if things == "instances":
        scene.add(pf.Instances(pf.plane(40, 40), translations=[spot(A, 1), spot(C, 1)])).attach(pf.Drag())
    for node in map(scene.find, "ac"):
        if things == "draggable":
            node.attach(pf.Manipulator())
        elif things == "listening":
            node.on("long_press").subscribe()
    presses = collect(scene.on("long_press"))
    perform(make_app(scene), 1 / 60, *(stroke(n, 0.01, way(at), wait=1) for n, at in enumerate((A, C))))
    assert [press.position for press in presses] == [A, C]


def test_a_pen_and_a_finger_on_one_scene_each_make_a_long_press(make_app):
    app = make_app(scene := three_cards())
    scene.attach(pf.PanZoomControls())
    presses = collect(scene.on("long_press"))
    perform(app, 1 / 60, stroke(0, 0.01, way((10, 10)), wait=1, device="pen"), stroke(1, 0.02, way(C), wait=1))
    assert told(presses) == "long_press scene, long_press c"
