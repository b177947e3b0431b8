"""An app tells its host which input it has a use for, and a host keeps input from the app."""

import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.stage import NOWHERE, A, C, collect, play

FAR = A[0], A[1] + 80


def wants(app, start=A, end=FAR, **fields):
    """`wants_pointer` after a down, a move of one pixel, a move far past the slop, and the up."""
    answers = []
    for phase, position in (("down", start), ("move", (start[0] + 1, start[1])), ("move", end), ("up", end)):
        play(app, phase, position, **fields)
        answers.append(app.wants_pointer)
    return answers


HELD, WHILE_A_TAP, FREE = [True, True, True, False], [True, True, False, False], [False] * 4


@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("a", "click", WHILE_A_TAP),
        ("group", "double_click", WHILE_A_TAP),
        ("a", "long_press", WHILE_A_TAP),
        ("a", "drag", HELD),
        ("group", "pointer_down", HELD),
        ("a", "pointer_enter", FREE),
        ("b", "drag", FREE),
    ],
)
def test_a_press_is_held_for_as_long_as_a_subscriber_has_a_use_for_it(app, scene, name, kind, expected, device):
    collect(scene.find(name).on(kind))
    assert wants(app, device=device) == expected


def test_what_the_scene_listens_for_holds_no_press_unless_it_is_a_drag(app, scene):
    collect(scene.on("pointer_down", "click", "double_click", "long_press"))
    assert wants(app) == wants(app, NOWHERE) == FREE
    collect(scene.on("drag"))
    assert wants(app) == wants(app, NOWHERE) == HELD


@pytest.mark.parametrize("kind", [pf.Manipulator, pf.TouchSensor, pf.PlaneSensor, pf.Drag])
def test_a_behavior_holds_the_presses_on_its_node_while_it_is_enabled(app, scene, kind):
    behavior = scene.find("a").attach(kind())
    assert wants(app, NOWHERE) == wants(app, C) == FREE
    assert wants(app, A, (A[0] + 25, A[1])) == HELD
    behavior.enabled = False
    assert wants(app) == FREE


def test_a_drag_lets_go_of_a_press_that_sets_off_across_its_axis(app, scene):
    scene.find("a").attach(pf.Drag("x"))
    assert wants(app) == WHILE_A_TAP


def test_one_held_finger_is_enough_and_removing_its_node_lets_it_go(app, scene):
    scene.find("a").attach(pf.Manipulator())
    play(app, "down", NOWHERE, device="touch", pointer=1)
    play(app, "down", A, device="touch", pointer=2)
    assert app.wants_pointer is True
    scene.find("group").remove(scene.find("a"))
    app.step()
    assert app.wants_pointer is False
    with pytest.raises(AttributeError):
        app.wants_pointer = True


def test_only_a_wheel_that_a_control_uses_is_counted(app, scene):
    scene.find("a").attach(pf.Manipulator())
    collect(scene.find("c").on("wheel"))
    driver, counts = Driver(app), []
    for position in (NOWHERE, A, C, A):
        driver.wheel(position)
        counts.append(engine_of(app).gestures.wheels_taken)
    assert counts == [0, 1, 1, 2]
