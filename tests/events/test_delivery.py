"""Who hears an event, what it says, and what happens when a handler fails."""

import pytest

import pickframe as pf
from support.stage import NOWHERE, PRESS, A, B, C, collect, play, send, told, trace


def fail(error):
    def handler(_):
        raise error

    return handler


def test_events_bubble_from_the_target_to_the_scene_and_subscribers_run_in_the_order_they_subscribed(app, scene):
    calls = []
    for node in (scene, scene.find("b"), scene.find("a"), scene.find("group")):
        for number, stream in enumerate([node.on("click"), node.events, node.on("click", "wheel")]):
            label = f"{node.name} {number}"
            stream.subscribe(lambda e, label=label: e.type == "click" and calls.append(label))
    play(app, "down up", A)
    assert calls == [f"{name} {number}" for name in ("a", "group", "scene") for number in range(3)]


def test_stop_propagation_spares_the_ancestors_that_one_event(app, scene):
    scene.find("group").on("pointer_down").subscribe(lambda event: event.stop_propagation())
    heard = [collect(node.on(*PRESS)) for node in (scene.find("group"), scene)]
    play(app, "down up", A)
    assert [told(events) for events in heard] == ["down a, up a, click a", "up a, click a"]


def test_an_event_carries_what_its_input_said(app, scene):
    downs = trace(scene, "pointer_down")
    send(app, "down", (80.5, 99.25), pointer=7, device="pen", modifiers={"shift", "alt"}, pressure=0.25, time=9)
    app.step()
    (e,) = downs
    assert (e.position, e.pointer, e.device, e.pressure, e.time) == ((80.5, 99.25), 7, "pen", 0.25, 9)
    assert (e.button, e.buttons, e.modifiers, e.instance) == ("left", {"left"}, {"shift", "alt"}, None)
    assert isinstance(e.buttons, frozenset)
    assert isinstance(e.modifiers, frozenset)
    assert e.hit.point == pytest.approx((80.5, -99.25, 0))


def test_the_wheel_is_picked_like_a_move_and_no_notch_is_lost(app, scene):
    wheels = collect(scene.on("wheel"))
    app.input.push(pf.WheelInput(*A, dy=1), pf.WheelInput(*A, dy=2), pf.WheelInput(*C, dx=-3))
    app.input.push(pf.WheelInput(*NOWHERE, dx=4, dy=5))
    app.step()
    assert [e.delta for e in wheels] == [(0, 1), (0, 2), (-3, 0), (4, 5)]
    assert [e.hit and e.hit.node.name for e in wheels] == ["a", "a", "c", None]
    assert told(wheels) == "wheel a, wheel a, wheel c, wheel scene"


def test_keys_go_to_the_scene_in_order_with_pointer_events(app, scene):
    keys = ("key_down", "char", "key_up")
    events, below = collect(scene.on(*keys, *PRESS)), collect(scene.find("a").on(*keys))
    app.input.push(
        pf.KeyInput("down", "e", modifiers={"alt"}),
        pf.PointerInput("down", *A),
        pf.KeyInput("char", "é"),
        pf.PointerInput("up", *A),
        pf.KeyInput("up", "e"),
    )
    app.step(0.25)
    assert [e.type for e in events] == ["key_down", "pointer_down", "char", "pointer_up", "click", "key_up"]
    assert (events[0].key, events[0].modifiers, events[0].time, events[2].key) == ("e", {"alt"}, 0.25, "é")
    assert not below


def test_a_disposed_subscriber_hears_no_more_even_of_the_event_in_hand(app, scene):
    clicks, late = scene.on("click"), []
    first = collect(clicks.take(1))
    clicks.subscribe(lambda _: subscription.dispose())
    subscription = clicks.subscribe(late.append)
    last = collect(clicks)
    play(app, "down up", A)
    play(app, "down up", B)
    assert (told(first), late, told(last)) == ("click a", [], "click a, click b")


def test_input_pushed_by_a_handler_comes_after_the_batch_in_hand(app, scene):
    scene.find("a").on("click").subscribe(lambda _: send(app, "down up", C))
    clicks = collect(scene.on("click"))
    send(app, "down up", A)
    send(app, "down up", B)
    app.step()
    app.step()
    assert told(clicks) == "click a, click b, click c"


def test_an_assertion_fails_inside_a_handler_so_the_test_fails_and_other_subscribers_still_got_the_event(app, scene):
    failure = AssertionError("wrong node")
    scene.find("a").on("click").subscribe(fail(failure))
    beside, above, frames = map(collect, (scene.find("a").on("click"), scene.on("click"), app.frames))
    for tries in (1, 2):
        send(app, "down up", A)
        send(app, "down up", B)
        with pytest.raises(AssertionError) as raised:
            app.step()
        assert raised.value is failure
        assert (told(beside), told(above), len(frames)) == ("click a", "click a, click b", tries)
    app.step()
    assert not above


def test_several_failures_raise_the_first_with_notes_of_the_rest(app, scene):
    scene.on("pointer_down").subscribe(fail(KeyError("first")))
    scene.on("click").subscribe(fail(OSError("second")))
    app.frames.subscribe(fail(OSError("third")))
    send(app, "down up", A)
    with pytest.raises(KeyError, match="first") as raised:
        app.step()
    notes = "\n".join(raised.value.__notes__)
    assert "second" in notes
    assert "third" in notes


def test_a_failure_inside_an_operator_is_raised_too_and_costs_the_others_nothing(app, scene):
    scene.on("click").map(fail(KeyError("in map"))).subscribe(lambda _: None)
    clicks = collect(scene.on("click"))
    send(app, "down up", A)
    with pytest.raises(KeyError, match="in map"):
        app.step()
    assert told(clicks) == "click a"


def test_a_failing_frame_subscriber_or_timer_costs_the_others_nothing(app):
    fired = []
    app.scheduler.schedule_relative(0.1, lambda *_: fail(KeyError("timer"))(None))
    app.scheduler.schedule_relative(0.2, lambda *_: fired.append("later"))
    app.frames.subscribe(fail(OSError("frame")))
    frames = collect(app.frames)
    with pytest.raises(KeyError, match="timer"):
        app.step(0.5)
    assert (fired, frames) == (["later"], [0.5])
