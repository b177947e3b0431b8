import pytest

from support.stage import NOWHERE, PRESS, A, B, C, collect, play, send, told, trace

CLICKS = ("click", "double_click")


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_a_tap_before_the_first_frame_is_delivered_on_the_right_node(app, scene, device):
    events = trace(scene, *PRESS)
    send(app, "down up", B, device=device)
    app.step()
    assert told(events) == "down b, up b, click b"


def test_tap_a_and_then_b_inside_one_frame_clicks_both_in_order_each_on_its_own_node(app, scene):
    events = trace(scene, *PRESS)
    send(app, "down up", A, device="touch")
    send(app, "down up", B, device="touch")
    app.step()
    assert [e.hit.node.name for e in events] == list("aaabbb")
    assert told(events) == "down a, up a, click a, down b, up b, click b"


@pytest.mark.parametrize("feed", [send, play])
def test_press_move_50_px_come_back_release_gives_no_click(app, scene, feed):
    events = trace(scene, *PRESS)
    feed(app, "down", A)
    feed(app, "move", (130, 120))
    feed(app, "move up", A)
    app.step()
    assert told(events) == "down a, up a"


def test_slop_counts_moves_too_old_to_stay_in_coalesced(app, scene):
    events = trace(scene, *PRESS)
    play(app, "down", A)
    send(app, "move", (100, 120))
    send(app, "move " * 1000 + "up", A)
    app.step()
    assert told(events) == "down a, up a"


@pytest.mark.parametrize("drags", [(), ("drag_start", "drag", "drag_end")])
def test_press_jitter_2_px_release_gives_one_click_and_no_drag(app, scene, drags):
    clicks = trace(scene, *CLICKS, *drags)
    play(app, "down", A)
    for position in [(82, 120), (80, 118), (78, 120), (80, 122)] * 3:
        play(app, "move", position)
    play(app, "up", (82, 120))
    assert told(clicks) == "click a"


@pytest.mark.parametrize("phases", ["move up", "up"])
@pytest.mark.parametrize(
    ("device", "dx", "dy", "clicked"),
    [("mouse", 4, 0, 1), ("mouse", 3, 3, 0), ("touch", 0, 12, 1), ("touch", 9, 9, 0)],
)
def test_the_slop_is_4_px_for_a_mouse_and_12_for_a_touch(app, scene, phases, device, dx, dy, clicked):
    clicks = trace(scene, "click")
    play(app, "down", A, device=device)
    play(app, phases, (80 + dx, 120 + dy), device=device)
    assert len(clicks) == clicked


@pytest.mark.parametrize("neighbour", ["b", "c"])
def test_a_click_goes_to_the_pressed_node_though_it_is_released_over_its_neighbour(app, scene, neighbour):
    scene.find(neighbour).translation = (140, -120, 1)
    events = trace(scene, *PRESS)
    play(app, "down", (109, 120))
    play(app, "up", (111, 120))
    assert [event.hit.node.name for event in events] == ["a", neighbour, "a"]
    assert told(events) == "down a, up a, click a"


def test_tap_the_background_and_the_scene_gets_a_click_with_no_hit(app, scene):
    clicks = trace(scene, "click")
    play(app, "down up", NOWHERE, device="touch")
    assert [(e.target, e.hit) for e in clicks] == [(scene, None)]


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_second_click_nearby_is_also_a_double_click_and_a_third_is_not(app, scene, device):
    clicks = trace(scene, *CLICKS)
    for tap in range(3):
        # Each touch of a screen has a new id.
        play(app, "down up", (80 + tap, 120), device=device, pointer=tap if device == "touch" else 0)
    assert told(clicks) == "click a, click a, double_click a, click a"


def test_left_click_then_right_click_is_no_double_click(app, scene):
    clicks = trace(scene, *CLICKS)
    play(app, "down up", A)
    play(app, "down up", A, button="right")
    assert [(e.type, e.button) for e in clicks] == [("click", "left"), ("click", "right")]


def test_tap_a_then_a_distant_b_100_ms_later_gives_two_clicks_at_once_and_no_double_click(app, scene):
    clicks = trace(scene, *CLICKS)
    for position, expected in [(A, "click a"), (B, "click b")]:
        send(app, "down up", position, device="touch")
        app.step(0.1)
        assert told(clicks) == expected
    app.step(1)
    assert not clicks


@pytest.mark.parametrize(("first", "second"), [((55, 95), (105, 145)), ((109, 120), (111, 120))])
def test_clicks_far_apart_on_one_node_or_close_together_on_two_are_no_double_click(app, scene, first, second):
    clicks = trace(scene, *CLICKS)
    play(app, "down up", first)
    play(app, "down up", second)
    assert [e.type for e in clicks] == ["click", "click"]


@pytest.mark.parametrize(("later", "double"), [(3.0, False), (0.41, False), (0.39, True)])
def test_events_stamped_0_s_and_3_s_are_no_double_click_as_zero_is_a_time_like_any_other(app, scene, later, double):
    clicks = trace(scene, *CLICKS)
    app.step(2.9)
    send(app, "down up", A, time=0.0)
    send(app, "down up", A, time=later)
    app.step()
    expected = [("click", 0.0), ("click", later)] + [("double_click", later)] * double
    assert [(e.type, e.time) for e in clicks] == expected


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_press_held_half_a_second_is_one_long_press_and_no_click(app, scene, device):
    events = collect(scene.on("long_press", "click"))
    play(app, "down", A, device=device)
    app.step(0.45)
    assert not events
    app.step(0.1)
    assert told(events) == "long_press a"
    app.step(1)
    play(app, "up", A, device=device)
    assert not events


def test_a_long_hold_still_clicks_when_nothing_on_its_path_listens_for_long_press(app, scene):
    clicks, elsewhere = collect(scene.on("click")), collect(scene.find("c").on("long_press"))
    for position, expected in [(A, "click a"), (C, "")]:
        play(app, "down", position)
        app.step(1)
        play(app, "up", position)
        assert told(clicks) == expected
    assert told(elsewhere) == "long_press c"


@pytest.mark.parametrize(("phase", "position"), [("move", (90, 120)), ("up", A), ("cancel", A)])
def test_a_press_that_strays_or_ends_is_no_long_press(app, scene, phase, position):
    events = trace(scene, "long_press")
    play(app, "down", A)
    play(app, phase, position)
    app.step(1)
    assert not events


@pytest.mark.parametrize(("released", "expected"), [(0.1, "click a"), (0.9, "long_press a")])
def test_a_slow_frame_does_not_change_what_a_stamped_press_means(app, scene, released, expected):
    events = collect(scene.on("long_press", "click"))
    send(app, "down", A, time=0.0)
    app.step(0.01)
    send(app, "up", A, time=released)
    app.step(1)
    assert told(events) == expected
