"""Drags inside drags: lists in pagers, buttons on boards, and pens among palms."""

import math

import pytest

import pickframe as pf
from support.fingers import DRAGS, drag, pose, touch
from support.stage import NOWHERE, card, collect, flat_scene, group, play, send, told

MIDDLE, BUTTON, BESIDE = (160, 120), (120, 120), (200, 120)


@pytest.fixture
def scene():
    """A button on a sheet, in a group."""
    sheet = group("sheet", card("paper", MIDDLE, size=160), card("button", BUTTON, z=1, size=30))
    return flat_scene(group("outer", sheet))


@pytest.fixture
def sheet(scene):
    return scene.find("sheet")


@pytest.fixture
def outer(scene):
    return scene.find("outer")


@pytest.fixture
def starts(app):
    return collect(app.events.filter(lambda event: event.type == "drag_start"))


def spread(app, first, second, factor, steps=8, still=False):
    """Two fingers land together and part by a factor, about their middle or about the first."""
    a, b = complex(*first), complex(*second)
    fixed = a if still else (a + b) / 2
    for step in range(steps + 1):
        places = [fixed + (at - fixed) * (1 + (factor - 1) * step / steps) for at in (a, b)]
        touch(app, "move" if step else "down", *((at.real, at.imag) for at in places))
    touch(app, "up", *((at.real, at.imag) for at in places))


@pytest.mark.parametrize("steps", [1, 20])
@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize(("way", "winner"), [((60, 20), "outer"), ((-20, 60), "sheet"), ((-60, 0), "outer")])
def test_a_list_in_a_pager_takes_only_swipes_mainly_along_it(app, sheet, outer, starts, way, winner, device, steps):
    sheet.attach(pf.Drag(axis="y"))
    outer.attach(pf.Drag("x"))
    drag(app, MIDDLE, (160 + way[0], 120 + way[1]), steps=steps, device=device)
    assert told(starts) == f"drag_start {winner}"


@pytest.mark.parametrize("seat", [0, 1, 2, 3, 0.6])
@pytest.mark.parametrize(("way", "winner"), [(50 + 20j, "outer"), (-20 + 50j, "sheet")])
def test_a_local_axis_turns_with_its_node(app, sheet, outer, starts, seat, way, winner):
    outer.center, outer.rotation = (160, -120, 0), pf.axis_angle((0, 0, -1), seat * math.pi / 2)
    sheet.center, sheet.scale = (160, -120, 0), (4, 1, 1)
    sheet.attach(pf.Drag("y", space="local"))
    outer.attach(pf.Drag("x", space="local"))
    end = complex(*MIDDLE) + way * 1j**seat
    drag(app, MIDDLE, (end.real, end.imag), device="touch")
    assert told(starts) == f"drag_start {winner}"


def test_the_way_that_a_finger_set_off_decides_though_one_frame_merges_its_turn(app, sheet, outer, starts):
    sheet.attach(pf.Drag("y"))
    outer.attach(pf.Drag("x"))
    for phase, position in [("down", MIDDLE), ("move", (160, 135)), ("move", (260, 135))]:
        send(app, phase, position, device="touch")
    app.step()
    assert told(starts) == "drag_start sheet"


def test_subscribers_do_not_widen_a_drag_and_a_disabled_one_leaves_the_press_to_the_next_out(app, sheet, outer, starts):
    own, heard = sheet.attach(pf.Drag("y", buttons=["left", "middle"])), collect(sheet.on("drag_end"))
    outer.on("drag").subscribe()
    drag(app, MIDDLE, (200, 120))
    drag(app, MIDDLE, (160, 160), button="right")
    drag(app, MIDDLE, (160, 160), button="middle")
    own.enabled = False
    drag(app, MIDDLE, (160, 160))
    assert ([start.target.name for start in starts], len(heard)) == (["outer", "outer", "sheet", "outer"], 1)


def test_on_one_node_the_first_attached_wins_a_tie(app, sheet):
    sheet.attach(pf.Drag("x"))
    sheet.attach(pf.Manipulator())
    drag(app, MIDDLE, (200, 120))
    drag(app, MIDDLE, (160, 150))
    assert sheet.translation == pytest.approx((0, -30, 0))


@pytest.mark.parametrize("device", ["touch", "pen"])
def test_a_button_in_a_list_lets_the_list_scroll_and_does_not_fire_but_a_tap_does(app, scene, sheet, starts, device):
    sheet.attach(pf.Drag("y"))
    sensor, clicks = scene.find("button").attach(pf.TouchSensor()), collect(scene.on("click"))
    active, fired = collect(sensor.is_active), collect(sensor.touch_time)
    drag(app, BUTTON, (120, 200), release=False, device=device)
    assert active == [True, False]
    play(app, "move up", BUTTON, device=device)
    assert (told(starts), fired, clicks) == ("drag_start sheet", [], [])
    play(app, "down up", BUTTON, device=device)
    assert (len(fired), told(clicks), starts) == (1, "click button", [])


@pytest.mark.parametrize(
    ("sensor", "device", "rival"),
    [
        (pf.TouchSensor, "mouse", "sheet"),
        (pf.PlaneSensor, "touch", "sheet"),
        (pf.TouchSensor, "touch", "scene"),
        (pf.TouchSensor, "touch", "button"),
    ],
)
def test_other_sensors_keep_their_pointer(app, scene, starts, sensor, device, rival):
    scene.find(rival).attach(pf.OrbitControls() if rival == "scene" else pf.Manipulator())
    active = collect(scene.find("button").attach(sensor()).is_active)
    drag(app, BUTTON, (120, 200), release=False, device=device)
    assert (active, starts) == ([True], [])


@pytest.mark.parametrize("still", [False, True], ids=["both move", "a still thumb"])
@pytest.mark.parametrize("steps", [1, 30])
@pytest.mark.parametrize("inner", [lambda: pf.Manipulator(rotate=False, scale=False), lambda: pf.Drag("x")])
def test_a_pinch_on_a_node_that_cannot_scale_zooms_the_camera(app, scene, sheet, outer, inner, steps, still):
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    outer.attach(pf.Manipulator(scale=False))
    sheet.attach(inner())
    sheet.on("click").subscribe()
    rotation = scene.camera.rotation
    spread(app, (150, 120), (190, 120), 2, steps, still)
    assert (scene.camera.height, scene.camera.rotation) == (pytest.approx(120), rotation)
    assert sheet.translation == outer.translation == (0, 0, 0)


def test_the_pinch_goes_to_the_nearest_ancestor_that_scales(app, scene, sheet, outer):
    scene.attach(pf.OrbitControls())
    outer.attach(pf.Manipulator())
    sheet.attach(pf.Manipulator(scale=False))
    spread(app, (150, 120), (190, 120), 2)
    assert (outer.scale[0], scene.camera.height) == (pytest.approx(2), 240)


def test_two_fingers_that_move_together_or_twist_stay_with_a_node_that_cannot_scale(app, scene, sheet):
    scene.attach(pf.OrbitControls())
    sheet.attach(pf.Manipulator(scale=False))
    for step in range(31):  # their centre passes the slop first, and only then do they part
        touch(
            app,
            "move" if step else "down",
            (150 - max(step - 15, 0), 100 + step),
            (190 + max(step - 15, 0), 100 + step),
        )
    touch(app, "up", (135, 130), (205, 130))
    assert sheet.translation == pytest.approx((0, -30, 0))
    for step in range(31):
        x, y = 30 * math.cos(step / 20), 30 * math.sin(step / 20)
        touch(app, "move" if step else "down", (170 - x, 150 - y), (170 + x, 150 + y))
    assert (sheet.rotation, scene.camera.height) == (pytest.approx(pf.axis_angle((0, 0, -1), 1.5)), 240)


def test_fingers_on_different_draggable_nodes_stay_independent(app, scene, sheet):
    sheet.attach(pf.Manipulator())
    for name in ("paper", "button"):
        scene.find(name).attach(pf.Manipulator(scale=False))
    touch(app, "down", BUTTON, BESIDE)
    touch(app, "move", BUTTON, (240, 120))
    app.step(1)
    touch(app, "move", (80, 120), (240, 120))
    assert [scene.find(name).translation[0] for name in ("button", "paper")] == pytest.approx([80, 200])
    assert (sheet.translation, sheet.scale) == ((0, 0, 0), (1, 1, 1))


@pytest.mark.parametrize("button", ["sensor", "subscriber"])
def test_a_board_scales_with_one_finger_on_its_button(app, scene, sheet, button):
    sheet.attach(pf.Manipulator())
    node = scene.find("button")
    fired = collect(node.attach(pf.TouchSensor()).touch_time if button == "sensor" else node.on("click"))
    spread(app, BUTTON, BESIDE, 2)
    assert (sheet.scale[0], fired) == (pytest.approx(2), [])


def test_a_drag_of_two_fingers_leaves_one_to_the_next_out_and_ends_when_one_is_left(app, scene, sheet, outer, starts):
    sheet.attach(pf.Drag(fingers=2))
    outer.attach(pf.Drag())
    events = collect(sheet.on("drag_start", "drag_end"))
    drag(app, MIDDLE, BESIDE, device="touch")
    drag(app, MIDDLE, BESIDE)
    touch(app, "down", MIDDLE, BESIDE)
    touch(app, "move", (160, 150), (200, 150))
    touch(app, "up", (200, 150), first=1)
    touch(app, "move", (160, 170))
    touch(app, "down", (200, 170), first=1)
    assert [start.target.name for start in starts] == ["outer", "outer", "sheet"]
    touch(app, "move", (160, 180), (200, 180))
    touch(app, "up", (160, 180), (200, 180))
    assert [(e.translation, e.cancelled) for e in events[1::2]] == [((0, 30), False), ((0, 10), False)]


def test_a_drag_of_two_fingers_waits_for_the_one_on_a_button(app, scene, sheet, outer, starts):
    sheet.attach(pf.Drag(fingers=2))
    outer.attach(pf.Drag())
    scene.find("button").on("click").subscribe()
    touch(app, "down", BUTTON, BESIDE)
    touch(app, "move", (120, 130), (200, 134))
    touch(app, "move", (120, 140), (200, 144))
    assert [(start.target.name, start.fingers) for start in starts] == [("sheet", 2)]


@pytest.mark.parametrize(("rest", "end", "expected"), [(0.2, 160, "outer"), (0.4, 160, "sheet"), (0.4, 120, "click")])
def test_a_drag_with_a_hold_needs_the_finger_to_rest_first(app, sheet, outer, rest, end, expected):
    sheet.attach(pf.Drag(hold=0.3))
    outer.attach(pf.Drag())
    events = collect(app.events.filter(lambda event: event.type in ("drag_start", "click")))
    play(app, "down", MIDDLE, device="touch")
    app.step(rest)
    play(app, "move up", (160, end), device="touch")
    assert ["click" if event.type == "click" else event.target.name for event in events] == [expected]


@pytest.mark.parametrize("palm", ["after", "before", "before and moving", "elsewhere on the sheet"])
def test_a_palm_on_the_sheet_that_a_pen_drags_does_nothing(app, scene, sheet, palm):
    scene.attach(pf.OrbitControls())
    sheet.attach(pf.Manipulator())
    clicks, camera = collect(scene.on("click")), pose(scene.camera)
    place = BUTTON if palm == "elsewhere on the sheet" else (200, 160)
    start = sheet.translation
    if palm != "after":
        touch(app, "down", place)
    if palm == "before and moving":
        touch(app, "move", (200, 180))
    play(app, "down", MIDDLE, device="pen")
    play(app, "move", (170, 120), device="pen")
    touch(app, "down", (210, 100), first=1)
    touch(app, "up", (210, 100), first=1)
    if palm == "after":
        touch(app, "down", place)
    touch(app, "move", (230, 190))
    play(app, "move up", (180, 120), device="pen")
    touch(app, "move", (100, 100))
    touch(app, "up", (100, 100))
    assert pose(sheet) == pytest.approx((start[0] + 20, *start[1:], 0, 0, 0, 1, 1, 1, 1))
    assert (clicks, pose(scene.camera)) == ([], camera)


def test_a_finger_taps_another_node_while_a_pen_is_down(make_app, scene):
    app = make_app(scene, palm_rejection=False)  # so near a pen, it would be a palm
    clicks = collect(scene.on("click"))
    for pen in (NOWHERE, BESIDE):
        play(app, "down", pen, device="pen")
        play(app, "down up", BUTTON, device="touch")
        play(app, "cancel", pen, device="pen")
    assert told(clicks) == "click button, click button"


def test_a_mouse_and_a_finger_on_one_node_take_turns_and_never_pinch(app, sheet):
    sheet.attach(pf.Manipulator())
    drags = collect(sheet.on(*DRAGS))
    drag(app, MIDDLE, (180, 120), release=False)
    drag(app, BESIDE, (240, 120), release=False, device="touch")
    assert pose(sheet) == pytest.approx((20, 0, 0, 0, 0, 0, 1, 1, 1, 1))
    play(app, "up", (180, 120))
    play(app, "move up", (240, 130), device="touch")
    assert sheet.translation == pytest.approx((20, -10, 0))
    assert {(drag.device, drag.fingers) for drag in drags} == {("mouse", 1), ("touch", 1)}


def test_the_centre_does_not_jump_as_fingers_join_and_leave_and_the_pivot_is_between_them(app, sheet):
    drags = collect(sheet.on("drag"))
    touch(app, "down", (100, 100), (220, 100))
    touch(app, "move", (100, 120), (220, 120))
    touch(app, "up", (220, 120), first=1)
    touch(app, "move", (110, 120))
    touch(app, "down", (130, 120), first=1)
    assert [drag.center for drag in drags] == [(160, 120), (160, 120), (170, 120), (170, 120)]
    assert [drag.pivot for drag in drags] == [(160, 120), (100, 120), (110, 120), (120, 120)]


def test_at_drag_start_nothing_has_moved_yet(app, sheet):
    sheet.attach(pf.Manipulator())
    before = collect(sheet.on("drag_start").map(lambda _: pose(sheet)))
    drag(app, MIDDLE, BESIDE, steps=1)
    assert (before, sheet.translation) == ([(0, 0, 0, 0, 0, 0, 1, 1, 1, 1)], pytest.approx((40, 0, 0)))


@pytest.mark.parametrize(
    "fields", [{"axis": "z"}, {"space": "world"}, {"buttons": "thumb"}, {"buttons": []}, {"fingers": 0}, {"hold": -1}]
)
def test_a_bad_condition_is_named(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        pf.Drag(**fields)


@pytest.mark.parametrize(("lifts", "outcome"), [(False, "drag_start outer"), (True, "click button, drag_start sheet")])
def test_a_finger_that_drifts_on_a_lists_button_is_half_of_a_pinch_unless_it_lifts(app, sheet, outer, lifts, outcome):
    sheet.attach(pf.Drag("x"))
    outer.attach(pf.Manipulator())
    sheet.find("button").on("click").subscribe()
    events = collect(app.events.filter(lambda event: event.type in ("click", "drag_start")))
    touch(app, "down", BUTTON, BESIDE)
    for step in range(1, 9):
        if lifts and step == 5:
            touch(app, "up", (112, 120))
        touch(app, "move", (120 - 2 * step, 120), (200 + 4 * step, 120))
    assert told(events) == outcome


@pytest.mark.parametrize("wobble", [(0, 4), (-4, 0)])
def test_a_finger_that_wobbles_on_a_lists_button_does_not_stop_another_from_scrolling(
    app, sheet, outer, starts, wobble
):
    sheet.attach(pf.Drag("x"))
    outer.attach(pf.Manipulator())
    sheet.find("button").on("click").subscribe()
    touch(app, "down", BUTTON, BESIDE)
    for step in range(1, 9):
        touch(app, "move", (120 + wobble[0], 120 + wobble[1]), (200 + 4 * step, 120))
    assert told(starts) == "drag_start sheet"
