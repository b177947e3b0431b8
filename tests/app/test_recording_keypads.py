"""A log does not tell which keys of a keypad in the scene typed a secret, and it still replays."""

import json
import random
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from reactivex import Subject
from reactivex import operators as ops

import pickframe as pf
from pickframe.testing import Driver
from support.stage import card, collect, flat_scene, group, play, send

PLACES = {"1": (50, 120), "2": (160, 120), "3": (270, 120)}
FIELD, NAME, SEND = (160, 30), (50, 30), (160, 210)
KEYPADS = {
    "on click": {},
    "on down": {"event": "pointer_down"},
    "focusable keys": {"focusable": True},
    "keys below the field": {"focusable": True, "nested": True},
    "typed by a timer": {"delay": 0.21},
    "typed by a thread": {"threaded": True},
}


class Login:
    """A name, a PIN, three keys that push their digits, and a button that takes the PIN."""

    def __init__(self, make_app, event="click", focusable=False, nested=False, delay=0, handed=False, threaded=False):
        keys = [card(f"key {digit}", place) for digit, place in PLACES.items()]
        name, box, send = card("name", NAME), card("box", FIELD), card("send", SEND)
        self.field = group("pin", box, *keys * nested)
        self.app = make_app(flat_scene(name, self.field, *keys * (not nested), send))
        self.driver, self.sent = Driver(self.app), []
        self.names = collect(name.attach(pf.StringSensor()).entered_text)
        self.pins = collect(self.field.attach(pf.StringSensor(secret=True)).entered_text)
        send.focusable, self.refocuses = focusable, focusable and not nested
        self._is_threaded = threaded
        send.on("click").subscribe(lambda _: self.sent.append(self.pins[-1]))
        for key in keys:
            key.focusable = focusable
            presses = key.on(event).delay(delay, self.app.scheduler) if delay else key.on(event)
            presses = presses.observe_on(self.app.scheduler) if handed else presses
            presses.subscribe(lambda event: self.type(event.target.name[-1]))

    def type(self, digit):
        if self.refocuses:
            self.app.focus = self.field
        if self._is_threaded:
            thread = threading.Thread(target=self.app.input.push, args=(pf.KeyInput("char", digit),))
            thread.start()
            thread.join()
        else:
            self.app.input.push(pf.KeyInput("char", digit))

    def point_at(self, pin, device):
        for digit in pin:
            x, y = PLACES[digit]
            if device != "touch":
                play(self.app, "move", (x - 20, y + 5), device=device)
            play(self.app, "down move up", (x, y), device=device, pressure=int(digit) / 4)
            if device != "touch":
                play(self.app, "move", (x + 5, y + 20), device=device)

    def tab_to(self, name):
        while self.app.focus is None or self.app.focus.name != name:
            self.driver.press("Tab")


def replayed(make_app, log, **options):
    again = Login(make_app, **options)
    again.app.replay(log, check=True)
    return again


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
@pytest.mark.parametrize(
    "options",
    KEYPADS.values(),
    ids=KEYPADS,
)
def test_two_pins_that_are_tapped_give_the_same_log_which_replays(make_app, tmp_path, device, options):
    for pin in "1123", "3212":
        login = Login(make_app, **options)
        with login.app.record(tmp_path / pin):
            login.driver.click(NAME)
            login.driver.type("ada")
            login.driver.wait(1.1)
            login.driver.click(FIELD)
            login.point_at(pin, device)
            login.driver.wait(0.3)
            login.driver.click(SEND)
        assert login.sent == [pin]
    assert (tmp_path / "1123").read_text() == (tmp_path / "3212").read_text()
    again = replayed(make_app, tmp_path / "1123", **options)
    assert (again.names[-1], again.sent) == ("ada", ["****"])


@pytest.mark.parametrize("seed", [*range(12), 148])
def test_random_use_gives_one_log_for_any_pin_and_replays_as_many_stand_ins(make_app, tmp_path, seed):
    options = list(KEYPADS.values())[seed % len(KEYPADS)]
    for name, digits in ("one", "123"), ("other", "231"):
        # Whether a touch just after a pen is a palm depends on the pen's key, so the two runs would differ in fact.
        login, rng = Login(partial(make_app, palm_rejection=False), **options), random.Random(seed)
        with login.app.record(tmp_path / name):
            login.driver.click(FIELD)
            login.driver.type(digits[0])
            for _ in range(12):
                login.refocuses = rng.random() < 0.3  # if a focusable key keeps the focus, no field hears it
                act_at_random(login, rng, digits)
            login.app.step(0.3)
            login.app.step()
    assert (tmp_path / "one").read_text() == (tmp_path / "other").read_text()
    again = replayed(make_app, tmp_path / "one", **options)
    assert (again.pins, again.names) == tuple(["*" * len(text) for text in each] for each in (login.pins, login.names))


def act_at_random(login, rng, digits):
    device = rng.choice(["mouse", "touch", "pen"])
    match rng.choice(["key", "key", "key", "press", "type", "wait"]):
        case "key":
            login.point_at(rng.choice(digits), device)
        case "press":
            play(login.app, "down up", rng.choice([FIELD, NAME, SEND, (5, 235)]), device=device)
        case "type":
            login.driver.type(rng.choice(digits))
        case "wait":
            login.app.step(rng.choice([0.1, 1.2]))


def test_a_key_that_no_field_heard_is_not_typed_in_a_replay(make_app, tmp_path):
    login, log = Login(make_app, focusable=True), tmp_path / "log"
    login.refocuses = False
    with login.app.record(log):
        login.driver.click(FIELD)
        login.driver.type("1")
        login.point_at("2", "touch")
        login.driver.type("3")
    assert (login.pins, replayed(make_app, log, focusable=True).pins) == (["1"], ["*"])


def test_a_press_that_is_held_for_long_does_not_hold_up_the_log_or_tell_its_key(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    with login.app.record(log):
        play(login.app, "move down", PLACES["3"])
        for _ in range(10_010):
            login.app.update(0)
        assert log.read_text().count("update") > 10_000
        play(login.app, "up", PLACES["3"])
        login.app.step()
    assert login.pins == ["3"]
    assert "270" not in log.read_text()


@pytest.mark.parametrize("key", ["Enter", " "])
@pytest.mark.parametrize("nested", [False, True])
def test_two_pins_that_are_chosen_with_tab_give_logs_that_differ_only_in_time(make_app, tmp_path, key, nested):
    logs = []
    for pin in "1123", "3212":
        login = Login(make_app, focusable=True, nested=nested)
        with login.app.record(tmp_path / pin):
            login.driver.click(FIELD)
            for name in *(f"key {digit}" for digit in pin), "send":
                login.tab_to(name)
                login.driver.press(key)
        assert login.sent == [pin]
        lines = map(json.loads, (tmp_path / pin).read_text().splitlines())
        logs.append([line | {"dt": None, "time": None} for line in lines])
    assert logs[0] == logs[1]
    again = replayed(make_app, tmp_path / "3212", focusable=True, nested=nested)
    assert (again.sent, again.app.time) == (["****"], pytest.approx(login.app.time))


@pytest.mark.parametrize("phases", ["move down", "move down up"])
@pytest.mark.parametrize("begins", ["before the press", "during the press"])
def test_a_recording_that_is_cut_off_in_a_press_does_not_tell_the_key(make_app, tmp_path, phases, begins):
    login, log = Login(make_app), tmp_path / "log"
    early = 2 if begins == "during the press" else 0
    play(login.app, " ".join(phases.split()[:early]), PLACES["3"])
    with login.app.record(log):
        play(login.app, " ".join(phases.split()[early:]), PLACES["3"])
        after_a_crash = log.read_text()
    assert "270" not in after_a_crash + log.read_text()
    replayed(make_app, log)


def test_a_handler_that_stops_the_recording_before_the_key_types_does_not_tell_it(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    with ExitStack() as recording:
        recording.enter_context(login.app.record(log))
        login.app.scene.on("pointer_up").subscribe(lambda _: recording.close())
        login.point_at("3", "mouse")
    assert login.pins == ["3"]
    assert '"pointer' not in log.read_text()


def test_the_key_that_has_the_focus_when_the_recording_begins_is_not_named(make_app, tmp_path):
    login, log = Login(make_app, focusable=True), tmp_path / "log"
    login.tab_to("key 2")
    with login.app.record(log):
        login.driver.press("Enter")
    assert "key 2" not in log.read_text()
    assert (login.pins, replayed(make_app, log, focusable=True).pins) == (["2"], ["*"])


def test_a_keypad_that_types_into_a_plain_field_is_logged_and_replayed_whole(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    again = Login(make_app)
    events = [collect(each.app.events) for each in (login, again)]
    with login.app.record(log):
        login.driver.click(NAME)
        login.point_at("31", "mouse")
    again.app.replay(log, check=True)
    assert (login.names, again.names, again.pins) == (["3", "31"], ["3", "31"], [])
    live, replay = ([(e.type, e.position) for e in each if isinstance(e, pf.PointerEvent)] for each in events)
    assert replay == live


def test_a_keypad_may_push_the_same_object_twice_in_a_frame(make_app):
    login, one = Login(make_app), pf.KeyInput("char", "1")
    login.type = lambda _: login.app.input.push(one)
    login.driver.click(NAME)
    send(login.app, "down up down up", PLACES["1"])
    login.driver.wait(0.1)
    assert (login.names, login.pins) == (["1", "11"], [])


def test_a_threads_whole_keys_and_backspace_stay_in_the_plain_field_and_replay(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    keys = [("down", "1"), ("char", "1"), ("up", "1"), ("down", "Backspace"), ("up", "Backspace"), ("char", "2")]
    thread = threading.Thread(target=login.app.input.push, args=[pf.KeyInput(*key) for key in keys])
    with login.app.record(log):
        login.driver.click(NAME)
        login.driver.click((5, 235))
        thread.start()
        thread.join()
        login.app.step()
    assert (login.names, login.pins) == (["1", "", "2"], [])
    assert replayed(make_app, log).names == ["*", "", "2"], "a down that a secret field heard masks its character"


def test_the_format_3_log_still_replays_and_checks(make_app):
    assert replayed(make_app, Path(__file__).parents[1] / "input" / "log" / "format-3.jsonl").sent == ["**"]


def test_a_press_that_types_nothing_is_on_the_disk_a_second_later(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    with login.app.record(log):
        login.driver.click(FIELD)
        login.driver.wait(1.1)
        assert "/pin/box" in log.read_text()


def test_a_long_wait_on_a_key_is_written_without_its_place(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    with login.app.record(log):
        play(login.app, "move", PLACES["3"])
        for _ in range(10_001):
            login.app.update()
        assert log.read_text().count("update") > 10_000
        play(login.app, "down up", PLACES["3"])
    assert "270" not in log.read_text()


def test_a_space_that_a_focusable_key_types_into_a_plain_field_replays(make_app, tmp_path):
    def build():
        bar = card("bar", PLACES["2"])
        field = group("field", bar)
        app, bar.focusable = make_app(flat_scene(field)), True
        bar.on("click").subscribe(lambda _: app.input.push(pf.KeyInput("char", " ")))
        return app, collect(field.attach(pf.StringSensor()).entered_text)

    (app, typed), (again, replayed_text) = build(), build()
    with app.record(tmp_path / "log"):
        play(app, "down up", PLACES["2"])
        app.step()
    again.replay(tmp_path / "log", check=True)
    assert typed == replayed_text == [" "]


@pytest.mark.parametrize(
    ("event", "before", "after"),
    [("pointer_down", "down", "up"), ("pointer_down", "down move", "up"), ("click", "down up", "move")],
)
def test_a_recording_that_begins_just_after_a_key_has_typed_does_not_tell_it(make_app, tmp_path, event, before, after):
    login, log = Login(make_app, event), tmp_path / "log"
    play(login.app, before, PLACES["3"])
    with login.app.record(log):
        play(login.app, after, PLACES["3"])
        login.driver.click(NAME)
    assert login.pins == ["3"]
    assert "270" not in log.read_text()
    assert "/name" in log.read_text()
    replayed(make_app, log, event=event)


def test_the_wheel_the_arrows_and_the_frames_are_kept_through_a_long_wait(make_app, tmp_path):
    login, log = Login(make_app), tmp_path / "log"
    with login.app.record(log):
        login.app.input.push(pf.WheelInput(10, 10, 0, 3))
        login.driver.press("ArrowLeft")
        login.driver.wait(90)
    assert (log.read_text().count('"type": "wheel"'), log.read_text().count("ArrowLeft")) == (1, 2)
    assert log.read_text().count('"type": "update"') > 90 * 60


def test_a_long_wait_with_the_focus_on_a_key_does_not_tell_it(make_app, tmp_path):
    login, log = Login(make_app, focusable=True), tmp_path / "log"
    with login.app.record(log):
        login.tab_to("key 2")
        login.driver.wait(90)
        login.driver.press("Enter")
    assert login.pins == ["2"]
    assert "Tab" not in log.read_text()


def test_work_that_is_handed_over_among_merged_frames_replays_at_its_time(make_app, tmp_path):
    def build():
        login = Login(make_app, focusable=True, nested=True)
        app, work = login.app, Subject()
        thread = threading.Thread(target=work.on_next, args=(None,))
        app.scheduler.schedule_relative(0.2, lambda *_: None)
        app.scheduler.schedule_relative(0.4, lambda *_: thread.start() or thread.join())
        return login, collect(work.pipe(ops.observe_on(app.scheduler), ops.map(lambda _: app.time)))

    (login, live), (again, replay) = build(), build()
    with login.app.record(tmp_path / "log"):
        login.tab_to("key 2")
        login.driver.wait(1)
        login.driver.press("Enter")
    again.app.replay(tmp_path / "log", check=True, timeout=1)
    assert len(live) == 1
    assert replay == pytest.approx(live)


@pytest.mark.filterwarnings("error")
def test_a_replay_does_not_wait_for_the_handovers_of_a_keypad(make_app, tmp_path):
    login, again, log = Login(make_app, handed=True), Login(make_app, handed=True), tmp_path / "log"
    with login.app.record(log):
        login.point_at("31", "touch")
        login.driver.wait(1.1)
        login.driver.click(SEND)
    again.app.replay(log, check=True, timeout=0.1)
    assert (login.sent, again.sent) == (["31"], ["**"])
