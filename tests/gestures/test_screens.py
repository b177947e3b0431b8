"""People at different screens share a scene, but not a hand."""

import pytest

import pickframe as pf
from pickframe_input import KeyInput, PointerInput
from support.stage import NOWHERE, A, collect

on_one_screen_or_two = pytest.mark.parametrize("other", [1, 2])


def touch(app, phase, place, finger, screen):
    app.input.push(PointerInput(phase, *place, finger, "touch", screen=screen))
    app.step()


@on_one_screen_or_two
def test_only_fingers_of_one_screen_give_up_their_long_presses_for_a_pinch(app, scene, other):
    scene.find("a").attach(pf.Manipulator())
    presses = collect(scene.find("a").on("long_press"))
    touch(app, "down", A, 0, 1)
    touch(app, "down", (85, 130), 1, other)
    app.step(0.7)
    assert len(presses) == (0 if other == 1 else 2)


@on_one_screen_or_two
def test_a_slow_tap_is_lost_only_to_a_gesture_on_its_own_screen(app, scene, other):
    scene.find("a").attach(pf.Manipulator())
    clicks = collect(scene.on("click"))
    touch(app, "down", NOWHERE, 0, 1)
    app.step(1.2)
    touch(app, "down", A, 1, other)
    touch(app, "move", (80, 160), 1, other)
    touch(app, "up", NOWHERE, 0, 1)
    assert len(clicks) == (0 if other == 1 else 1)


@pytest.mark.parametrize("screen", [1, 2])
def test_escape_follows_a_drag_that_is_handed_to_another_screen(app, scene, screen):
    scene.find("a").attach(pf.Manipulator())
    ends = collect(scene.find("a").on("drag_end"))
    touch(app, "down", A, 0, 1)
    touch(app, "move", (80, 150), 0, 1)
    touch(app, "down", (85, 160), 1, 2)
    touch(app, "up", (80, 150), 0, 1)
    app.input.push(KeyInput("down", "Escape", screen=screen))
    app.step()
    assert [end.cancelled for end in ends] == [True] * (screen == 2)
