"""Stamped fingers do the same at sixty frames a second as all in one frame."""

import pytest

import pickframe as pf
from support.stage import NOWHERE, card, collect, flat_scene, group, told

pytestmark = pytest.mark.parametrize("dt", [1 / 60, 2])


@pytest.fixture
def scene():
    scene = flat_scene(group("board", card("paper", (160, 120), size=200), card("button", (120, 120), z=1, size=30)))
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    return scene


@pytest.fixture
def act(make_app, scene, dt):
    """Plays (time, phase, finger, x, y) steps, and tells which gestures came of them."""

    def act(*steps):
        app, waiting = make_app(scene, draw=False), list(steps)
        events = collect(app.events.filter(lambda event: event.type in ("click", "long_press", "drag_start")))
        while waiting:
            while waiting and waiting[0][0] <= app.time + dt:
                time, phase, finger, x, y = waiting.pop(0)
                app.input.push(pf.PointerInput(phase, x, y, finger, "touch", time=time))
            app.step(dt)
        return told(events)

    return act


def test_a_thumb_that_has_rested_on_a_button_is_part_of_the_pinch(scene, act):
    scene.find("board").attach(pf.Manipulator())
    scene.find("button").on("click").subscribe()
    moves = [(0.4 + step / 100, "move", 1, 160 + 8 * step, 120) for step in range(1, 6)]
    presses = (0.01, "down", 0, 120, 120), (0.02, "down", 1, 160, 120)
    assert act(*presses, *moves, (0.48, "up", 1, 200, 120), (0.49, "up", 0, 120, 120)) == "drag_start board"
    assert scene.find("board").scale[0] == pytest.approx(2)


def test_a_long_press_comes_before_another_fingers_later_drag(scene, act):
    scene.find("button").on("long_press").subscribe()
    other = (0.7, "down", 1, *NOWHERE), (0.75, "move", 1, 90, 10), (0.8, "up", 1, 90, 10)
    assert act((0.01, "down", 0, 120, 120), *other, (0.9, "up", 0, 120, 120)) == "long_press button, drag_start scene"


def test_fingers_that_spread_and_then_slide_are_a_pinch(scene, act):
    scene.find("board").attach(pf.Manipulator(scale=False))
    steps = [(0.01, "down", 0, 150, 160), (0.01, "down", 1, 190, 160)]
    for step in range(1, 13):
        apart, along = 3 * min(step, 6), 10 * max(step - 6, 0)
        steps += [(step / 50, "move", 0, 150 - apart + along, 160), (step / 50, "move", 1, 190 + apart + along, 160)]
    assert act(*steps) == "drag_start scene"


def test_a_recognizers_timer_that_sets_itself_again_keeps_its_pace(scene, act):
    ticks = []

    class Repeat(pf.Recognizer):
        def pointer_down(self, contact):
            ticks.append(contact.time)
            contact.after(0.1, lambda: self.pointer_down(contact))

    scene.find("button").attach(Repeat())
    act((0.01, "down", 0, 120, 120), (0.45, "up", 0, 120, 120))
    assert ticks == pytest.approx([0.01, 0.11, 0.21, 0.31, 0.41])


def test_a_finger_that_drags_is_not_long_for_anothers_later_tap(scene, act):
    scene.find("button").on("long_press", "drag").subscribe()
    scene.find("paper").on("click").subscribe()
    tap = (0.4, "down", 1, 200, 160), (0.6, "up", 1, 200, 160)
    steps = (0.01, "down", 0, 120, 120), (0.3, "move", 0, 140, 120), *tap, (0.7, "move", 0, 150, 120)
    assert act(*steps) == "drag_start button, click paper"
