"""What a user's recognizer can declare, and the parts that drags are built from."""

import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import DRAGS, drag, touch
from support.stage import NOWHERE, A, B, C, collect, play, send, told

approx = pytest.approx


class Button(pf.Recognizer):
    is_tap = True

    def __init__(self):
        super().__init__()
        self.taps = 0

    def pointer_move(self, contact):
        if contact.strayed:
            contact.reject()

    def pointer_up(self, contact):
        self.taps += 1
        contact.accept()


class Noting(pf.DragRecognizer):
    """Notes each call of its handlers."""

    def __init__(self, **options):
        super().__init__()
        self.options, self.calls = pf.DragOptions(**options), []

    def drag_options(self, contact):
        return self.options

    def begin_drag(self, gesture):
        handler = pf.DragHandler(gesture)
        handler.anchor = lambda: self.calls.append(f"anchor {len(gesture.fingers)}")
        handler.move = lambda: self.calls.append("move")
        handler.end = lambda velocity, cancelled: self.calls.append("cancel" if cancelled else "end")
        return handler


@pytest.mark.parametrize("button", [Button, pf.TouchSensor])
def test_a_thumb_that_rests_on_a_button_is_half_of_a_pinch_on_its_card(app, scene, button):
    scene.find("a").attach(button())
    scene.find("group").attach(pf.Manipulator())
    touch(app, "down", A)
    app.step(0.4)
    touch(app, "down", B, first=1)
    for x in range(170, 241, 10):
        touch(app, "move", (x, 120), first=1)
    assert scene.find("group").scale == approx((2, 2, 2))


def test_a_quick_tap_on_a_users_button_counts_while_its_card_is_dragged(app, scene):
    button = scene.find("a").attach(Button())
    scene.find("group").attach(pf.Manipulator())
    drag(app, B, (160, 140), release=False, device="touch")
    play(app, "down up", (80, 140), device="touch", pointer=1)
    assert (button.taps, scene.find("group").translation) == (1, approx((0, -20, 0)))


@pytest.mark.parametrize(("end", "taps"), [(A, 1), ((88, 120), 0)])
def test_a_users_tap_shares_a_press_with_a_sensor_until_that_drags(app, scene, end, taps):
    scene.find("a").attach(pf.PlaneSensor())
    button = scene.find("a").attach(Button())
    drag(app, A, end, device="touch")
    assert button.taps == taps


def test_a_plain_recognizer_that_may_scale_is_given_the_pinch_of_a_drag_that_cannot(app, scene):
    class Zoom(pf.Recognizer):
        may_scale = True

        def pointer_move(self, contact):
            if contact.strayed and not any(rival.recognizer.may_drag for rival in contact.rivals):
                contact.accept()

    drags, zoom = collect(scene.find("group").on("drag")), scene.attach(Zoom())
    scene.find("group").attach(pf.Drag("x"))
    touch(app, "down", A, B)
    touch(app, "move", (60, 120), (180, 120))
    assert ([contact.has_won for contact in zoom.contacts], drags) == ([True, True], [])


def test_a_users_camera_control_waits_for_what_is_held_and_takes_no_finger_from_a_sensor(app, scene):
    control = scene.attach(Noting())
    control.moves_camera = True
    scene.find("a").attach(pf.TouchSensor())
    scene.find("c").attach(pf.Manipulator())
    drag(app, A, (80, 140), device="touch")
    assert control.calls == []
    play(app, "down", C, device="touch", pointer=1)
    drag(app, NOWHERE, (200, 30), steps=1, release=False, device="touch")
    play(app, "up", C, device="touch", pointer=1)
    play(app, "move up", (220, 30), device="touch")
    assert control.calls == ["anchor 1", "anchor 1", "move", "end"]


def test_a_handler_hears_of_each_finger_that_joins_or_leaves(app, scene):
    noting = scene.find("group").attach(Noting())
    drag(app, A, (80, 140), steps=1, release=False, device="touch")
    play(app, "down move up", B, device="touch", pointer=1)
    play(app, "up", (80, 140), device="touch")
    assert noting.calls == ["anchor 1", "move", "anchor 2", "anchor 1", "end"]


def test_a_drag_can_start_at_the_press_and_end_at_escape(app, scene):
    noting, driver = scene.find("a").attach(Noting(at_press=True)), Driver(app)
    events = collect(scene.find("a").on("click", *DRAGS))
    driver.down(A)
    driver.move(by=(1, 0))
    driver.press("Escape")
    driver.up()
    assert (noting.calls, told(events)) == (["anchor 1", "move", "cancel"], "drag_start a, drag a, drag_end a")


@pytest.mark.parametrize("method", ["anchor", "move", "end"])
def test_an_error_in_a_handler_leaves_the_drag_events_whole(app, scene, method):
    class Faulty(pf.DragRecognizer):
        def begin_drag(self, gesture):
            setattr(handler := pf.DragHandler(gesture), method, lambda *_: 1 / 0)
            return handler

    scene.find("a").attach(Faulty())
    events = collect(scene.find("a").on(*DRAGS))
    send(app, "down", A)
    send(app, "move up", B)
    with pytest.raises(ZeroDivisionError):
        app.step()
    assert told(events) == "drag_start a, drag a, drag_end a"


def test_a_drag_that_is_cancelled_as_it_begins_ends_its_handler_and_sends_no_events(app, scene):
    class Shy(Noting):
        def begin_drag(self, gesture):
            gesture.cancel()
            return super().begin_drag(gesture)

    shy, events = scene.find("a").attach(Shy()), collect(scene.find("a").on(*DRAGS))
    drag(app, A, B)
    assert (shy.calls, events) == (["cancel"], [])


@pytest.mark.parametrize("method", ["drag_options", "begin_drag"])
def test_an_override_that_returns_nothing_is_named(app, scene, method):
    setattr(scene.find("a").attach(pf.DragRecognizer()), method, lambda _: None)
    with pytest.raises(TypeError, match=method):
        drag(app, A, B)


@pytest.mark.parametrize(
    ("name", "value"), [("axis", "z"), ("plane", (0, 1, 0)), ("fingers", 0), ("hold", -1), ("at_press", "yes")]
)
def test_a_bad_option_is_refused_by_name(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        pf.DragOptions(**{name: value})


def test_a_contact_has_the_velocity_of_its_last_moves_and_none_after_a_rest(app, scene):
    seen, recognizer = [], scene.attach(pf.Recognizer())
    recognizer.pointer_up = lambda contact: seen.append(contact.velocity)
    for rest in (0, 0.2):
        drag(app, A, (120, 100), release=False)
        app.step(rest)
        play(app, "up", (120, 100))
    assert seen == [approx((600, -300)), (0, 0)]


def test_a_fling_goes_its_way_at_any_frame_rate_and_refuses_bad_values(app, scene):
    recognizer = scene.attach(pf.Recognizer())
    play(app, "down", A)
    [contact] = recognizer.contacts
    for dt in (1 / 120, 1):
        steps = []
        fling = contact.fling(steps.append, 1000, friction=5, least_speed=100)
        for _ in range(round(1 / dt)):
            app.update(dt)
        assert (1000 * sum(steps), fling.running) == (approx(900 / 5), False)
    assert not contact.fling(steps.append, 0).running
    for name, value in (("step", None), ("speed", -1), ("friction", 0), ("least_speed", 0)):
        with pytest.raises((TypeError, ValueError), match=name):
            contact.fling(**{"step": steps.append, "speed": 100, name: value})


@pytest.mark.parametrize("camera", [pf.PerspectiveCamera, pf.OrthographicCamera])
def test_a_plane_gives_the_point_and_the_vector_that_are_seen_at_a_position(make_app, camera):
    scene = pf.Scene(camera(translation=(1, 2, 6)))
    scene.camera.look_at((0, 0, 0))
    node = scene.add(pf.Node(scale=(2, -0.5, 3), rotation=pf.axis_angle((1, 2, 0), 0.6), translation=(0.3, 0, 0)))
    app = make_app(scene, pixel_ratio=2)
    view = app.add_view(scene, rect=(40, 20, 200, 160))
    plane = pf.PointerPlane(view, view.world_matrix(node), point=(0, 0, 0.1))
    point, step = np.array((0.2, 0.4, 0.1)), np.array((3e-6, -2e-6, 0))
    at, beside, right = (
        np.array(view.project(node.local_to_world(each)))
        for each in (point, point + step, point + np.array((1e-6, 0, 0)))
    )
    assert plane.point_under(at) == approx(point)
    assert plane.to_frame(node.local_to_world(point)) == approx(point)
    assert plane.vector_at(at, (beside - at) * 1e6) == approx(step * 1e6, abs=1e-4)
    assert plane.pixels_per_unit(at)[0] == approx(math.dist(at, right) * 1e6, rel=1e-4)


def test_a_plane_has_no_point_beyond_the_horizon_and_refuses_bad_values(make_app):
    view = make_app(pf.Scene(pf.PerspectiveCamera(translation=(0, 1, 0)))).views[0]
    ground = pf.PointerPlane(view, normal=(0, 1, 0))
    assert [ground.point_under((160, y)) is None for y in (100, 120, 140)] == [True, True, False]
    assert (ground.vector_at((160, 100), (1, 0)), ground.pixels_per_unit((160, 100))) == (None, (0, 0))
    assert pf.PointerPlane(view, point=(0, 0, -5), normal=None).point_under((160, 120)) == approx((0, 1, -5))
    with pytest.raises(ValueError, match="height"):
        ground.point_under((160, 140), math.nan)
    for name, value in (("view", None), ("frame", np.eye(3)), ("point", (1, 2)), ("normal", (0, 0, 0))):
        with pytest.raises((TypeError, ValueError), match=name):
            pf.PointerPlane(**{"view": view, name: value})


@pytest.mark.parametrize("condition", [{"axis": "x"}, {"hold": 0.3}])
def test_a_drag_that_starts_at_the_press_refuses_what_is_known_only_later(condition):
    with pytest.raises(ValueError, match="at_press"):
        pf.DragOptions(at_press=True, **condition)


def test_a_users_recognizer_may_keep_flings_of_its_own(scene):
    class Thrower(pf.Recognizer):
        def __init__(self):
            super().__init__()
            self._flings = [(300.0, 0.0)]

    thrower = scene.attach(Thrower())
    thrower.enabled = False
    assert not thrower.enabled
