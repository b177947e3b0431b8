"""A tap is a tap: whatever other pointers do, wherever the node goes, and however slow the frame."""

import pytest

import pickframe as pf
from support.fingers import DRAGS, pose, touch
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, play, send, spot, told, trace


@pytest.fixture
def app(make_app, scene):
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    return make_app(scene)


def finger(app, number, phases, position, **fields):
    play(app, phases, position, device="touch", pointer=number, **fields)


def test_a_tap_clicks_while_a_finger_rests_on_the_background(app, scene):
    clicks, before = collect(scene.on("click")), pose(scene.camera)
    finger(app, 0, "down", NOWHERE)
    app.step(2)
    finger(app, 1, "down up", A)
    assert (told(clicks), pose(scene.camera)) == ("click a", before)


@pytest.mark.parametrize("draggable", [None, "a", "group"])
def test_two_people_tapping_at_once_both_click_though_their_fingers_roll(app, scene, draggable):
    if draggable:
        scene.find(draggable).attach(pf.Manipulator())
    events = collect(app.events.filter(lambda event: event.type in ("click", *DRAGS)))
    touch(app, "down", A, B)
    touch(app, "move", (71, 120), (169, 120))
    touch(app, "up", (71, 120), (169, 120))
    assert told(events) == "click a, click b"


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_node_that_moves_from_under_the_pointer_gets_the_click_with_the_hit_of_the_press(app, scene, device):
    events = collect(scene.on("pointer_down", "pointer_up", "click"))
    play(app, "down", A, device=device)
    scene.find("a").translation = spot(NOWHERE)
    app.step(0.1)
    play(app, "up", A, device=device)
    down, up, click = events
    assert (up.hit, click.target.name, click.hit) == (None, "a", down.hit)


def test_a_tap_clicks_though_what_it_was_released_over_has_been_removed_since_the_pick(app, scene):
    clicks = collect(scene.on("click"))
    play(app, "down", A)
    cover = scene.add(card("cover", A, z=5))
    send(app, "up", A)
    app.render()
    scene.remove(cover)
    app.update()
    assert told(clicks) == "click a"


@pytest.mark.parametrize("listens", ["click", "double_click", "sensor"])
@pytest.mark.parametrize(("seconds", "clicks", "fingers"), [(0.25, 1, 1), (0.31, 0, 2)])
def test_a_still_finger_on_a_button_joins_a_moving_gesture_only_after_a_while(
    app, scene, listens, seconds, clicks, fingers
):
    scene.find("group").attach(pf.Manipulator())
    if listens == "sensor":
        scene.find("a").attach(pf.TouchSensor())
    else:
        scene.find("a").on(listens).subscribe()
    heard, drags = collect(scene.on("click")), collect(scene.find("group").on("drag"))
    finger(app, 0, "down", B)
    finger(app, 0, "move", (180, 120))
    send(app, "down", (100, 120), device="touch", pointer=1)
    app.step()
    app.step(seconds)
    finger(app, 1, "up", (100, 120))
    assert (len(heard), max(drag.fingers for drag in drags)) == (clicks, fingers)


def test_a_moving_gesture_takes_a_still_thumb_at_once_where_nothing_below_listens(app, scene):
    group = scene.find("group")
    group.attach(pf.Manipulator())
    clicks = collect(group.on("click"))
    touch(app, "down", A, B)
    touch(app, "move", A, (240, 120))
    touch(app, "up", A, (240, 120))
    assert (group.scale[0], clicks) == (pytest.approx(2), [])


def test_a_finger_that_rests_past_its_long_press_can_still_drag(app, scene):
    scene.find("a").attach(pf.Manipulator())
    events = collect(scene.find("a").on("long_press", "click", "drag_end"))
    finger(app, 0, "down", A)
    app.step(0.6)
    finger(app, 0, "move up", (80, 160))
    assert told(events) == "long_press a, drag_end a"


@pytest.mark.parametrize("hidden", ["a", "group"])
@pytest.mark.parametrize("shown_again", [False, True])
def test_a_node_hidden_while_pressed_gets_no_click_or_long_press_but_its_drag_goes_on(app, scene, hidden, shown_again):
    events = collect(scene.find("a").on("click", "long_press", "pointer_up", "drag_end"))
    for end in (A, B):
        scene.find(hidden).visible = True
        play(app, "down", A)
        scene.find(hidden).visible = False
        app.step()
        scene.find(hidden).visible = shown_again
        app.step(1)
        play(app, "move up", end)
    assert told(events) == "up a, up a, drag_end a"


def test_a_handle_that_is_picked_when_hidden_still_clicks_and_so_does_a_node_hidden_by_its_own_up(app, scene):
    clicks, a, b = collect(scene.on("click")), scene.find("a"), scene.find("b")
    a.pick_when_hidden = True
    a.on("pointer_down").subscribe(lambda _: setattr(a, "visible", False))
    b.on("pointer_up").subscribe(lambda _: setattr(b, "visible", False))
    play(app, "down up", A)
    play(app, "down up", B)
    assert told(clicks) == "click a, click b"


@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize("hidden", ["a", "group"])
def test_a_slider_hidden_while_held_stops_as_on_a_cancel(app, scene, hidden, device):
    slider = scene.find("group").attach(pf.PlaneSensor())
    values, active = collect(slider.translation_changed), collect(slider.is_active)
    play(app, "down", A, device=device)
    play(app, "move", (90, 120), device=device)
    scene.find(hidden).visible, before = False, pose(scene.camera)
    for x in range(100, 200, 10):
        play(app, "move", (x, 120), device=device)
    play(app, "up", (190, 120), device=device)
    assert [round(value[0]) for value in values] == [0, 10, 0]
    assert (active, slider.offset, pose(scene.camera)) == ([True, False], (0, 0, 0), before)


@pytest.mark.parametrize(
    ("kind", "x", "expected"),
    [
        ("point", 108, "point"),  # the panel is a near miss of lower priority
        ("card", 108, "card"),  # the panel is farther away
        ("point", 98, "panel"),  # an exact hit in the upper view hides all beneath
        ("far card", 103, "panel"),
    ],
)
def test_a_near_miss_in_an_overlay_competes_with_the_view_beneath(make_app, kind, x, expected):
    beneath = {
        "point": pf.Points([spot((x, 120))], name="point"),
        "card": card("card", (130, 120)),
        "far card": card("far card", (140, 120)),
    }[kind]
    overlay = flat_scene(card("panel", (70, 120)))
    overlay.background = None
    app = make_app(flat_scene(beneath))
    app.add_view(overlay)
    clicks = collect(app.events.filter(lambda event: event.type == "click"))
    finger(app, 0, "down up", (x, 120))
    assert told(clicks) == f"click {expected}"


# Time


@pytest.mark.parametrize("stamps", [(None, None), (0.0, 0.06)], ids=["unstamped", "stamped"])
@pytest.mark.parametrize("jitter", [False, True])
def test_a_short_click_whose_down_handler_is_slow_is_no_long_press(app, scene, stamps, jitter):
    events = collect(scene.on("long_press", "click"))
    play(app, "down", A, time=stamps[0])
    send(app, "move " * jitter + "up", (81, 120), time=stamps[1])
    app.step(0.6)
    assert told(events) == "click a"


def test_a_press_whose_release_waits_to_be_picked_is_not_long(app, scene):
    events = collect(scene.on("long_press", "click"))
    play(app, "down", A)
    send(app, "up", A)
    app.update(0.6)
    app.step()
    assert told(events) == "click a"


def test_a_press_that_was_long_by_its_stamps_is_so_though_all_of_it_comes_in_one_frame(app, scene):
    events = collect(scene.on("long_press", "click"))
    app.step(5)
    send(app, "down", A, time=4.0)
    send(app, "up", A, time=4.55)
    app.step()
    assert [(event.type, event.time) for event in events] == [("long_press", 4.5)]


@pytest.mark.parametrize(("second", "dt", "doubles"), [(0.15, 0.45, 1), (1.5, 0, 0)], ids=["slow handler", "stall"])
def test_stamps_decide_a_double_click_whatever_the_frames_do(app, scene, second, dt, doubles):
    events = collect(scene.on("double_click"))
    app.step(2 - dt * 4)
    send(app, "down up", A, time=0.0)
    if dt:
        app.step(0)
    send(app, "down up", A, time=second)
    app.step(dt)
    assert len(events) == doubles


def test_a_slow_frame_does_not_make_a_quick_swipe_a_held_one(app, scene):
    scene.find("c").attach(pf.Drag(hold=0.4))
    starts = trace(scene, "drag_start")
    finger(app, 0, "down", C)
    send(app, "move", (250, 160), device="touch")
    app.step(0.6)
    assert told(starts) == "drag_start scene"


def test_two_fingers_that_tap_side_by_side_are_no_double_click(app, scene):
    events = trace(scene, "click", "double_click")
    touch(app, "down", (70, 120), (90, 120))
    touch(app, "up", (70, 120), (90, 120))
    assert told(events) == "click a, click a"


def test_a_button_that_hides_itself_at_the_up_still_clicks_and_fires(app, scene):
    button = scene.find("a")
    fired, clicks = collect(button.attach(pf.TouchSensor()).touch_time), trace(scene, "click")
    button.on("pointer_up").subscribe(lambda _: setattr(button, "visible", False))
    play(app, "down up", A)
    assert (len(fired), told(clicks)) == (1, "click a")


def test_a_long_press_on_a_node_that_has_moved_away_has_the_presss_hit(app, scene):
    presses = collect(scene.on("long_press"))
    play(app, "down", A)
    scene.find("a").translation = spot((80, 200))
    play(app, "move", (81, 120))
    app.step(0.6)
    assert [event.hit.node.name for event in presses] == ["a"]


def test_the_camera_leaves_a_still_finger_to_a_users_recognizer(app, scene):
    mine = scene.find("a").attach(pf.Recognizer())
    finger(app, 0, "down", NOWHERE)
    finger(app, 0, "move", (60, 10))
    finger(app, 1, "down", app.project(spot(A)))
    app.step(0.4)
    finger(app, 0, "move", (70, 10))
    assert len(mine.contacts) == 1
