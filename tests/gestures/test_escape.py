"""Escape cancels every drag."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import drag, pose, touch
from support.stage import NOWHERE, A, B, C, collect, play, spot, told


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
@pytest.mark.parametrize("kind", [pf.Drag, pf.Manipulator])
def test_escape_in_drag_and_drop_drops_nothing_and_clicks_nothing(app, scene, kind, device):
    scene.find("a").attach(kind())
    scene.find("c").attach(pf.DropTarget())
    events = collect(app.events.filter(lambda event: event.type.startswith(("drop", "click", "drag_end"))))
    drag(app, A, C, release=False, device=device)
    Driver(app).press("Escape")
    play(app, "move", A, device=device)
    play(app, "move up", C, device=device)
    end = events[-1]
    assert told(events) == "drop_enter c, drop_leave c, drag_end a"
    assert (end.cancelled, end.dropped_on) == (True, None)


@pytest.mark.parametrize("ending", ["escape", "cancel", "remove", "up"])
def test_a_handler_can_tell_escape_from_any_other_end(app, scene, ending):
    ends = []

    class Noting(pf.DragRecognizer):
        def begin_drag(self, gesture):
            handler = pf.DragHandler(gesture)
            handler.end = lambda _, cancelled: ends.append((cancelled, gesture.escaped))
            return handler

    scene.find("group").attach(Noting())
    touch(app, "down", A, B)
    touch(app, "move", (80, 150), (160, 150))
    if ending == "escape":
        Driver(app).press("Escape")
    elif ending == "remove":
        scene.remove(scene.find("group"))
    touch(app, "cancel" if ending == "cancel" else "up", (80, 150), (160, 150))
    assert ends == [(ending != "up", ending == "escape")]


def test_escape_ends_everyones_drag_and_the_camera_takes_no_finger_over(app, scene):
    scene.attach(pf.PanZoomControls())
    ends, before = [collect(scene.find(name).on("drag_end")) for name in "ac"], pose(scene.camera)
    touch(app, "down", A, C)
    touch(app, "move", (80, 150), (250, 150))
    Driver(app).press("Escape")
    touch(app, "move", (20, 200), (300, 200))
    assert ([end.cancelled for each in ends for end in each], pose(scene.camera)) == ([True, True], before)


@pytest.mark.parametrize("way", [2, 40])
def test_escape_puts_a_slider_back_and_it_neither_fires_nor_clicks(app, scene, way):
    group = scene.find("group")
    slider, button = group.attach(pf.PlaneSensor(offset=spot(A))), group.attach(pf.TouchSensor())
    pf.route(slider.translation_changed, scene.find("a"), "translation")
    active, fired, clicks = collect(slider.is_active), collect(button.touch_time), collect(scene.on("click"))
    drag(app, A, (80 + way, 120), release=False)
    assert scene.find("a").translation == pytest.approx(spot((80 + way, 120)))
    Driver(app).press("Escape")
    play(app, "move up", (81, 120))
    assert (scene.find("a").translation, slider.offset) == (spot(A), spot(A))
    assert (active, fired, clicks) == ([True, False], [], [])


def test_escape_leaves_a_press_that_is_no_drag_and_the_next_drag(app, scene):
    scene.find("a").attach(pf.PlaneSensor())
    scene.attach(pf.Drag())
    events = collect(scene.on("click", "drag_end"))
    drag(app, A, B)
    play(app, "down", NOWHERE)
    Driver(app).press("Escape")
    play(app, "up", NOWHERE)
    drag(app, NOWHERE, C)
    assert (events[-1].cancelled, told(events)) == (False, "click scene, drag_end scene")


def test_after_escape_on_an_overlay_the_wheel_waits_for_the_release_to_zoom_the_view_beneath(app, scene):
    scene.attach(pf.PanZoomControls())
    hud = pf.Scene(pf.ScreenCamera())
    hud.add(pf.Mesh(pf.plane(40, 40), translation=(*A, 0))).attach(pf.Drag())
    app.add_view(hud)
    driver, before = Driver(app), scene.camera.height
    driver.down(A)
    driver.move(C)
    driver.press("Escape")
    driver.wheel(C)
    assert scene.camera.height == before
    driver.up()
    driver.wheel(C)
    assert scene.camera.height > before
