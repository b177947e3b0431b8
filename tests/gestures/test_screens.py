"""People at different screens share a scene, but not a hand."""

import pytest

import pickframe as pf
from pickframe_input import KeyInput, PointerInput
from support.stage import NOWHERE, A, collect, spot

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


@on_one_screen_or_two
@pytest.mark.parametrize("control", [pf.Manipulator, pf.PanZoomControls])
def test_only_fingers_of_one_screen_make_a_pinch(app, scene, control, other):
    node = scene.find("a")
    (node if control is pf.Manipulator else scene).attach(control())
    for phase, arm in ("down", 20), ("move", 40), ("up", 40):
        touch(app, phase, (80 - arm, 120), 0, 1)
        touch(app, phase, (80 + arm, 120), 1, other)
    assert node.scale[0] * 240 / scene.camera.height == pytest.approx(2 if other == 1 else 1)


@on_one_screen_or_two
def test_only_taps_of_one_screen_make_a_double_click(app, scene, other):
    doubles = collect(scene.on("double_click"))
    for finger, screen in enumerate((1, other)):
        touch(app, "down", A, finger, screen)
        touch(app, "up", A, finger, screen)
    assert len(doubles) == (other == 1)


def test_a_click_on_another_screen_breaks_no_double_click(app, scene):
    doubles = collect(scene.on("double_click"))
    for place, screen in (A, 1), (NOWHERE, 2), (A, 1):
        app.input.push(*(PointerInput(phase, *place, screen, screen=screen) for phase in ("down", "up")))
    app.step()
    assert len(doubles) == 1


@on_one_screen_or_two
def test_a_finger_on_another_screen_takes_no_lasso_away(app, scene, other):
    scene.attach(pf.PanZoomControls())
    selections = collect(scene.attach(pf.Lasso(shape="box")).selected)
    touch(app, "down", NOWHERE, 1, other)
    for phase, place in ("down", (20, 60)), ("move", (120, 180)), ("up", (120, 180)):
        touch(app, phase, place, 0, 1)
    assert len(selections) == (other != 1)


@pytest.mark.parametrize("screen", [1, 2])
def test_a_finger_on_another_screen_waits_its_turn_and_then_has_a_drag_of_its_own(app, scene, screen):
    scene.find("a").attach(pf.Manipulator())
    ends = collect(scene.find("a").on("drag_end"))
    touch(app, "down", A, 0, 1)
    touch(app, "move", (80, 150), 0, 1)
    touch(app, "down", (85, 160), 1, 2)
    touch(app, "move", (105, 160), 1, 2)
    touch(app, "up", (80, 150), 0, 1)
    touch(app, "move", (115, 160), 1, 2)
    app.input.push(KeyInput("down", "Escape", screen=screen))
    app.step()
    assert [end.cancelled for end in ends] == [False] + [True] * (screen == 2)
    assert scene.find("a").translation == pytest.approx(spot((80 if screen == 2 else 90, 150)))
