"""A user's own recognizer competes with the built-in ones on equal terms."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import drag, pose, touch
from support.stage import NOWHERE, A, B, collect, play, send, told


class Spy(pf.Recognizer):
    """Notes all that it hears, and accepts at one of "down", "slop" and "up"."""

    def __init__(self, accepts=None):
        super().__init__()
        self.accepts, self.heard = accepts, []

    def note(self, what, contact, moment):
        self.heard.append(what)
        if moment and moment == self.accepts:
            contact.accept()

    def pointer_down(self, contact):
        self.note("down", contact, "down")

    def pointer_move(self, contact):
        self.note("move", contact, contact.strayed and "slop")

    def pointer_up(self, contact):
        self.note("up", contact, "up")

    def won(self, contact):
        self.heard.append("won")

    def lost(self, contact):
        self.heard.append("lost")

    def told(self):
        return " ".join(self.heard)


@pytest.mark.parametrize(
    ("mine", "theirs", "first", "heard"),
    [
        ("a", "group", True, "down move won up"),
        ("group", "a", True, "down lost"),
        ("a", "a", True, "down move won up"),
        ("a", "a", False, "down lost"),
    ],
)
def test_a_tie_with_a_manipulator_goes_to_the_innermost_and_then_the_first_attached(
    app, scene, mine, theirs, first, heard
):
    spy = Spy("slop")
    for name, recognizer in [(mine, spy), (theirs, pf.Manipulator())][:: 1 if first else -1]:
        scene.find(name).attach(recognizer)
    before = pose(scene.find(theirs))
    drag(app, A, (80, 150), steps=1)
    assert (spy.told(), pose(scene.find(theirs)) == before, spy.contacts) == (heard, "won" in heard, ())


@pytest.mark.parametrize(("accepts", "heard", "clicks"), [(None, "down up lost", 1), ("up", "down up won", 0)])
def test_a_tap_clicks_unless_a_recognizer_accepts_it(app, scene, accepts, heard, clicks):
    spy, events = scene.attach(Spy(accepts)), collect(scene.on("click"))
    play(app, "down up", A)
    assert (spy.told(), len(events)) == (heard, clicks)


def test_one_that_accepts_at_the_press_beats_a_sensor_farther_out_and_loses_to_one_farther_in(app, scene):
    inner, outer = scene.find("a").attach(Spy("down")), scene.attach(Spy("down"))
    active = collect(scene.find("group").attach(pf.PlaneSensor()).is_active)
    play(app, "down up", A)
    assert (inner.told(), active) == ("down won up", [])
    play(app, "down up", B)
    assert (outer.told(), active) == ("down lost down lost", [True, False])


def test_the_camera_waits_while_it_holds_a_press(app, scene):
    scene.attach(pf.OrbitControls())
    scene.find("a").attach(Spy("down"))
    before = pose(scene.camera)
    touch(app, "down", A, NOWHERE)
    touch(app, "move", A, (220, 30))
    assert pose(scene.camera) == before


ENDINGS = {
    "cancel": lambda app, spy: send(app, "cancel", A),
    "disable": lambda app, spy: setattr(spy, "enabled", False),
    "detach": lambda app, spy: spy.node.detach(spy),
    "attach elsewhere": lambda app, spy: app.scene.attach(spy),
    "remove": lambda app, spy: app.scene.remove(spy.node),
    "reject": lambda app, spy: spy.contacts[0].reject(),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("accepts", "heard"), [("down", "down won lost"), (None, "down lost")])
def test_one_that_is_cut_short_is_told_once(app, scene, ending, accepts, heard):
    spy = scene.find("group").attach(Spy(accepts))
    play(app, "down", A)
    ENDINGS[ending](app, spy)
    app.step()
    assert (spy.told(), spy.contacts) == (heard, ())
    play(app, "move up", B)
    assert spy.told() == heard


@pytest.mark.parametrize("method", ["wants", "pointer_down", "pointer_move", "pointer_up", "lost"])
def test_an_error_in_a_recognizer_costs_the_others_nothing(app, scene, method):
    setattr(scene.find("a").attach(Spy()), method, lambda contact: 1 / 0)
    clicks = collect(scene.on("click"))
    send(app, "down move up", A)
    with pytest.raises(ZeroDivisionError):
        app.step()
    assert told(clicks) == "click a"


def test_a_contact_tells_of_the_press_and_of_fingers_that_moved_together(app, scene):
    seen = []

    class Pair(pf.Recognizer):
        def pointer_move(self, contact):
            seen.append([each.position for each in self.contacts])

    pair = scene.find("group").attach(Pair())
    touch(app, "down", A, B)
    send(app, "move", (85, 120), device="touch")
    touch(app, "move", (100, 120), (165, 120))
    first, second = pair.contacts
    assert seen == [[(100, 120), (165, 120)]] * 2
    assert (first.node.name, first.target.name, first.hit.node.name, first.start) == ("group", "a", "a", A)
    assert (first.moves, first.strayed, second.strayed) == (((85, 120), (100, 120)), True, False)
    assert first.time - first.start_time == pytest.approx(1 / 60)


@pytest.mark.parametrize(("released", "fired"), [(0.1, []), (0.3, [pytest.approx(0.2)])])
def test_a_timer_counts_in_the_time_of_the_input(app, scene, released, fired):
    times = []

    class Hold(pf.Recognizer):
        def pointer_down(self, contact):
            contact.after(0.2, lambda: times.append(contact.time))

    scene.attach(Hold())
    send(app, "down", A, time=0)
    send(app, "up", A, time=released)
    app.step(1)
    assert times == fired


def test_a_recognizer_takes_the_wheel_or_leaves_it_to_the_camera(app):
    class Dial(pf.Recognizer):
        def wheel(self, event):
            heard.append((event.target.name, event.delta))
            return event.delta[1] > 0

    heard, driver = [], Driver(app)
    app.scene.find("group").attach(Dial())
    app.scene.attach(pf.PanZoomControls())
    driver.wheel("a", 100)
    assert (app.scene.camera.height, app.used_pointer) == (240, True)
    driver.wheel("b", -100)
    assert app.scene.camera.height < 240
    assert heard == [("a", (0, 100)), ("b", (0, -100))]
