"""`devices=` on recognizers, controls and tools."""

import copy

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import DRAGS, drag, pose, wheel
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, play, spot
from support.timelines import perform, stroke, twist, way


class Grabbing(pf.Recognizer):
    def pointer_down(self, contact):
        contact.accept()


KINDS = [pf.Drag, pf.Manipulator, pf.OrbitControls, pf.PanZoomControls, pf.Lasso, pf.TouchSensor, pf.PlaneSensor]


@pytest.mark.parametrize("kind", [*KINDS, Grabbing])
def test_a_recognizer_competes_only_for_its_devices_presses(app, scene, kind):
    recognizer = scene.find("a").attach(kind(devices="pen"))

    def taken():
        for device in ("mouse", "touch", "pen"):
            play(app, "down", A, device=device)
            yield from (contact.device for contact in recognizer.contacts)
            play(app, "up", A, device=device)

    assert (list(taken()), copy.copy(recognizer).devices) == (["pen"], ("pen",))
    app.step(1)  # or the touch, where the pen has just lifted, would be a palm
    recognizer.devices = ["touch", "mouse"]
    assert list(taken()) == ["mouse", "touch"] == list(recognizer.devices)
    assert kind().devices == ("mouse", "touch", "pen")


@pytest.mark.parametrize("devices", ["finger", "keyboard", [], None, 3, ["pen", "stylus"]])
@pytest.mark.parametrize("make", [pf.Manipulator, pf.Gizmo, lambda **fields: pf.ScrollView((1, 1), **fields)])
def test_bad_devices_are_refused_and_change_nothing(make, devices):
    with pytest.raises(ValueError, match=r"devices must .* mouse, touch, pen"):
        make(devices=devices)
    thing = make(devices="pen")
    with pytest.raises(ValueError, match="devices"):
        thing.devices = devices
    assert thing.devices == ("pen",)


def test_the_wheel_passes_what_does_not_take_the_mouse(app, scene):
    scene.find("a").attach(pf.Manipulator(devices="touch"))
    scene.attach(pf.PanZoomControls())
    wheel(app, A, dy=-100)
    assert (scene.find("a").scale[0], scene.camera.height) == pytest.approx((1, 240 / 1.15))


def test_a_sensor_leaves_other_devices_hover_to_the_next_out(app, scene):
    inner, outer = scene.find("a").attach(pf.TouchSensor(devices="pen")), scene.find("group").attach(pf.TouchSensor())
    over = collect(inner.is_over), collect(outer.is_over)
    play(app, "move", A)
    assert over == ([], [True])
    inner.devices = "mouse"
    app.step()
    assert over == ([True], [True, False])


def test_a_change_of_devices_leaves_a_drag_to_finish(app, scene):
    manipulator = scene.find("a").attach(pf.Manipulator())
    drag(app, A, (100, 120), release=False)
    manipulator.devices = "pen"
    play(app, "move up", (110, 120))
    assert scene.find("a").translation == pytest.approx(spot((110, 120)))


def test_a_list_and_its_clone_scroll_only_for_their_devices(make_app):
    original = pf.ScrollView((100, 100), devices="touch", translation=spot((100, 50)))
    original.content.add(card("rows", (50, 150), size=300))
    app = make_app(flat_scene(view := copy.copy(original)))
    drag(app, (150, 140), (150, 100))
    wheel(app, (150, 140), dy=100)
    assert view.offset == 0
    drag(app, (150, 140), (150, 100), device="touch")
    assert view.offset == pytest.approx(40)


def test_a_gizmo_lights_up_and_moves_only_for_its_devices(app, scene):
    gizmo, driver = scene.add(pf.Gizmo(scene.find("b"), devices="pen")), Driver(app)
    before = app.snapshot()
    driver.drag(gizmo.find("x"), by=(20, 0))
    driver.hover(gizmo.find("x"))
    assert (app.snapshot() == before).all()
    driver.drag(gizmo.find("x"), by=(20, 0), device="pen")
    assert scene.find("b").translation == pytest.approx(spot((180, 120)))


@pytest.mark.parametrize("pen_first", [True, False])
@pytest.mark.parametrize("canvas", ["scene", "model"])
@pytest.mark.parametrize("turned", ["camera", "model", "stand"])
def test_a_pen_draws_while_the_other_hand_works_the_model(make_app, turned, canvas, pen_first):
    scene = flat_scene(size=(1600, 400))
    model = scene.add(pf.Node(name="stand")).add(card("model", (800, 200), size=1400))
    surface = scene if canvas == "scene" else model
    surface.attach(pf.Drag(devices="pen"))
    if turned == "camera":
        scene.attach(pf.PanZoomControls(devices="touch"))
    else:
        scene.find(turned).attach(pf.Manipulator(devices="touch"))
    app = make_app(scene, size=(1600, 400), draw=False)
    ink = collect(surface.on(*DRAGS).filter(lambda event: event.device == "pen"))
    pen = stroke(5, 0.01 if pen_first else 0.2, way((1300, 100), (1300, 300), steps=30), device="pen")
    perform(app, 1 / 60, pen, twist((300, 200), 40, 0, scale=2, start=0.1))
    zoom = 400 / scene.camera.height if turned == "camera" else scene.find(turned).scale[0]
    assert (zoom, ink[-1].translation, ink[-1].cancelled) == (pytest.approx(2), pytest.approx((0, 200)), False)


@pytest.mark.parametrize(("devices", "waits"), [("touch", False), (["touch", "mouse"], True)])
def test_the_camera_waits_only_for_the_devices_that_it_takes(app, scene, devices, waits):
    scene.attach(pf.PanZoomControls(devices=devices))
    scene.find("c").attach(pf.Manipulator())
    before = pose(scene.camera)
    drag(app, C, B, release=False)
    drag(app, NOWHERE, (200, 30), device="touch")
    assert (pose(scene.camera) == before) == waits
