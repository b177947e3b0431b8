"""What is typed into a secret field never reaches a log."""

from contextlib import ExitStack

import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_input import Log
from support.stage import NOWHERE, A, B, C, collect, send, three_cards


class Form:
    """Card "a" is a secret field, and card "b" a plain one."""

    def __init__(self, app):
        self.app, self.secret, self.plain = app, app.scene.find("a"), app.scene.find("b")
        self.password = self.secret.attach(pf.StringSensor(secret=True))
        self.plain.attach(pf.StringSensor())
        self.focus(False)

    def focus(self, secret):
        self.app.focus = self.secret if secret else self.plain

    def toggle(self, _=None):
        self.focus(self.app.focus is self.plain)

    def keys(self, words):
        """Push "+a" as a down, "-a" as an up and "=a" as a char. "^" after the sign is Shift held."""
        for word in words.split():
            phase, key = {"+": "down", "-": "up", "=": "char"}[word[0]], word[1:]
            self.app.input.push(pf.KeyInput(phase, key.removeprefix("^"), "shift" if key[0] == "^" else ()))


def spelt(inputs):
    signs = {"down": "+", "up": "-", "char": "="}
    keys = (item for item in inputs if isinstance(item, pf.KeyInput))
    return " ".join(f"{signs[key.phase]}{'^' * bool(key.modifiers)}{key.key}" for key in keys)


@pytest.fixture
def form(make_app):
    return Form(make_app(three_cards()))


@pytest.fixture
def log(tmp_path):
    return tmp_path / "login.jsonl"


@pytest.mark.parametrize("frames", ["one frame", "a frame each"])
@pytest.mark.parametrize(
    ("typed", "logged"),
    [
        ("+a =a -a +Tab -Tab +p =p -p +Tab -Tab +b =b -b", "+a =a -a +Tab -Tab +* =* -* +Tab -Tab +b =b -b"),
        ("+Tab +^Shift +^P =^P -Shift -p", "+Tab +* =* -*"),
        ("+Tab +CapsLock -CapsLock +AltGraph +€ =€ -€ -AltGraph", "+Tab +* =* -*"),
        ("+Tab =пароль", "+Tab =******"),
        ("+Tab +^Shift +^Backspace -Shift +Enter +Escape +Home", "+Tab +Backspace +Enter +Escape +Home"),
        ("+Tab +^Shift +^Tab -^Tab -Shift +b -b", "+Tab +^Tab -^Tab +b -b"),
        ("+Tab +p =p +Tab +b =b -p -b", "+Tab +* =* +Tab +b =b -* -b"),
        ("+Tab +p =p +Tab +p =p -p +p =p -p", "+Tab +* =* +Tab +* =* -* +p =p -p"),
        ("+Tab +^Shift +^! =^! -Shift +Tab -1 +1 -1", "+Tab +* =* +Tab -* +1 -1"),
        ("+a =a +Tab -a", "+a =a +Tab -a"),
        ("+^Shift +^Tab -^Tab +^P =^P -^P +^Q -Shift -q", "+^Shift +^Tab -^Tab -Shift +* =* -* +* -*"),
    ],
    ids=[
        *("in and out", "a capital", "other modifiers", "composed", "editing", "shift and tab", "a late up"),
        *("a late repeat", "renamed by shift", "an up from before", "shift from before"),
    ],
)
def test_secret_keys_are_masked_and_the_others_kept(form, log, typed, logged, frames):
    with form.app.record(log):
        for words in [typed] if frames == "one frame" else typed.split():
            form.keys(words)
            form.app.step()
        assert spelt(Log(log)) == logged, "it is all written by the end of the frame"


def test_clicking_the_field_and_typing_in_one_frame_replays_the_stand_ins_in_order(form, log, make_app):
    live, again = [], Form(make_app(three_cards())).app
    form.app.events.subscribe(live.append)
    with form.app.record(log):
        for place, text in (B, "me"), (A, "Zq"), (B, "ok"):
            send(form.app, "down up", place)
            form.keys(" ".join(f"+{letter} ={letter} -{letter}" for letter in text))
        form.app.step()
    replayed = []
    again.events.subscribe(replayed.append)
    again.replay(log, check=True)
    assert [event.type for event in replayed] == [event.type for event in live]
    assert ["".join(e.key for e in events if e.type == "char") for events in (live, replayed)] == ["meZqok", "me****"]


@pytest.mark.parametrize("secret", [False, True])
def test_a_key_whose_down_moves_the_focus_is_masked_whole(form, log, secret):
    form.focus(secret)
    form.app.scene.on("key_down").subscribe(form.toggle)
    with form.app.record(log):
        form.keys("+p =p -p")
        form.app.step()
    assert spelt(Log(log)) == "+* =* -*"


def test_nothing_of_a_key_is_on_the_disk_until_it_is_dispatched_and_a_stop_before_that_masks_it(form, log):
    on_disk = []
    with ExitStack() as recording:
        recording.enter_context(form.app.record(log))
        form.app.scene.on("pointer_down").subscribe(lambda _: on_disk.append(spelt(Log(log))))
        form.app.scene.on("click").subscribe(lambda _: recording.close())
        send(form.app, "down up", A)
        form.keys("+p =p -p")
        form.app.render()
        on_disk.append(spelt(Log(log)))
        form.app.update()
    assert (on_disk, spelt(Log(log)), Log(log).frames) == (["", ""], "+* =* -*", 1)


def test_the_mouse_does_not_show_when_shift_was_held_until_it_is_pressed(form, log):
    form.focus(True)
    with form.app.record(log):
        form.keys("+^Shift +^P")
        for phase in "move", "down", "move", "up":
            send(form.app, phase, A, modifiers="shift")
            form.app.step()
    assert [bool(x.modifiers) for x in Log(log) if isinstance(x, pf.PointerInput)] == [False, True, True, True]


def test_a_pen_that_comes_near_a_palm_does_not_show_when_shift_was_held(form, log):
    with form.app.record(log):
        send(form.app, "down", A, device="touch")
        form.app.step()
        form.keys("+^Shift +^P")
        for place in B, C:
            send(form.app, "move", place, device="pen", modifiers="shift")
            form.app.step()
        send(form.app, "up", A, device="touch")
        form.app.step()
    logged = [(x.phase, x.modifiers) for x in Log(log) if isinstance(x, pf.PointerInput)]
    assert logged == [(phase, set()) for phase in ("down", "move", "palm", "move", "up")]


def test_a_password_is_masked_while_nothing_has_the_focus_and_a_replay_types_stand_ins(form, log, make_app):
    again = Form(make_app(three_cards()))
    entered = [collect(each.password.final_text) for each in (form, again)]
    form.app.focus = again.app.focus = None
    with form.app.record(log):
        Driver(form.app).type("Sesame!\n")
    again.app.replay(log, check=True)
    assert entered == [["Sesame!"], ["*******"]]
    assert {item.key for item in Log(log) if isinstance(item, pf.KeyInput)} == {"*", "Enter"}


def test_a_key_is_masked_even_if_its_first_subscriber_moves_the_focus_away(form, log):
    form.focus(True)
    form.app.events.filter(lambda event: event.type == "char").subscribe(lambda _: form.focus(False))
    with form.app.record(log):
        form.keys("=p")
        form.app.step()
    assert spelt(Log(log)) == "=*"


def test_a_hidden_secret_field_hears_and_masks_nothing(form, log):
    heard = collect(form.password.entered_text)
    form.app.focus, form.secret.visible = None, False
    with form.app.record(log):
        form.keys("+p =p -p")
        form.app.step()
    assert (spelt(Log(log)), heard) == ("+p =p -p", [])


def test_a_secret_field_that_a_keys_handler_enables_does_not_get_that_unmasked_key(form, log):
    heard = collect(form.password.entered_text)
    form.app.focus, form.password.enabled = None, False
    form.app.events.filter(lambda event: event.type == "char").subscribe(
        lambda _: setattr(form.password, "enabled", True)
    )
    with form.app.record(log):
        form.keys("=p =q")
        form.app.step()
    assert (spelt(Log(log)), heard) == ("=p =*", ["q"])


@pytest.mark.parametrize("stray", [B, C, NOWHERE], ids=["a plain field", "a button", "the background"])
@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_the_rest_of_a_password_is_masked_after_a_stray_tap(form, log, stray, device):
    form.app.scene.find("c").focusable = True
    form.app.scene.on("key_down").subscribe(lambda _: None)
    driver = Driver(form.app)
    with form.app.record(log):
        driver.click(A)
        driver.type("se")
        driver.click(stray, device=device)
        driver.type("Same\n")
        driver.click(B)
        driver.press("Escape")
        driver.type("ok")
    assert "".join(key.key for key in Log(log) if isinstance(key, pf.KeyInput) and key.phase == "char") == "******ok"


@pytest.mark.parametrize("listener", ["key_down", "char", "sensor"])
@pytest.mark.parametrize("had_focus", [False, True])
def test_a_hotkey_beside_a_secret_field_without_the_focus_replays(make_app, log, listener, had_focus):
    def build():
        form = Form(make_app(three_cards()))
        scene = form.app.scene
        keys = (
            scene.attach(pf.KeySensor()).key_press if listener == "sensor" else scene.on(listener).map(lambda e: e.key)
        )
        keys.filter(lambda key: key == "h").subscribe(lambda _: setattr(scene.find("c"), "visible", False))
        return form

    form, again = build(), build()
    heard, driver = collect(form.password.entered_text), Driver(form.app)
    with form.app.record(log):
        for place in (A, NOWHERE) if had_focus else (NOWHERE,):
            driver.click(place)
        driver.press("h")
        driver.click(C)
    again.app.replay(log, check=True)
    assert (heard, again.app.scene.find("c").visible) == ([], False)


@pytest.fixture
def beside_hotkeys(make_app):
    """Makes a form without the focus, and gives it with its hotkeys' and its password's values."""

    def build():
        form = Form(make_app(three_cards()))
        form.app.focus = None
        return form, collect(form.app.scene.attach(pf.KeySensor()).key_press), collect(form.password.final_text)

    return build


@pytest.mark.parametrize("gap", [0, 4])
@pytest.mark.parametrize("password", ["Sesame", "x"])
def test_a_password_without_the_focus_is_heard_and_masked_beside_hotkeys(beside_hotkeys, log, password, gap):
    (form, _, sent), (again, _, replayed) = beside_hotkeys(), beside_hotkeys()
    with form.app.record(log):
        for character in password + "\n":
            Driver(form.app).type(character)
            form.app.step(gap)
    again.app.replay(log, check=True)
    assert (sent, replayed) == ([password], ["*" * len(password)])
    assert spelt(Log(log)) == "+* =* -* " * len(password) + "+Enter -Enter"


def test_hotkeys_that_a_press_or_a_pause_sets_apart_replay_and_stay_out_of_the_password(beside_hotkeys, log):
    (form, _, sent), (again, hotkeys, replayed) = beside_hotkeys(), beside_hotkeys()
    driver = Driver(form.app)
    with form.app.record(log):
        driver.type("r")
        driver.click(NOWHERE)
        driver.type("g")
        form.app.step(5.1)
        driver.type("b")
        driver.click(A)
        driver.type("pw\n")
        driver.click(NOWHERE)
        driver.type("q")
    again.app.replay(log, check=True)
    assert (sent, replayed, "".join(hotkeys)) == (["pw"], ["**"], "rgb**\nq")


@pytest.mark.parametrize("between", ["Escape", "ArrowLeft", "F1"])
def test_hotkeys_that_a_named_key_sets_apart_replay(beside_hotkeys, log, between):
    (form, live, sent), (again, replayed, _) = beside_hotkeys(), beside_hotkeys()
    with form.app.record(log):
        form.keys(f"+h =h -h +{between} -{between} +p =p -p +w =w -w +Enter")
        form.app.step()
    again.app.replay(log, check=True)
    assert (live[0], replayed[0], replayed[-3:], sent) == ("h", "h", ["*", "*", "\n"], ["pw"])


def test_a_shortcut_just_before_a_password_is_kept(beside_hotkeys, log):
    form, _, sent = beside_hotkeys()
    with form.app.record(log):
        form.app.input.push(*(pf.KeyInput(phase, "z", "control") for phase in ("down", "up")))
        form.keys("+^Shift +^P =^P -^P -Shift +w =w -w +Enter")
        form.app.step()
    assert (spelt(Log(log)), sent) == ("+^z -^z +* =* -* +* =* -* +Enter", ["Pw"])


def test_a_first_character_whose_handler_focuses_the_secret_field_is_heard_and_masked(beside_hotkeys, log):
    (form, _, sent), (again, _, replayed) = beside_hotkeys(), beside_hotkeys()
    for each in form, again:
        each.app.scene.on("char").subscribe(lambda _, each=each: each.focus(True))
    with form.app.record(log):
        Driver(form.app).type("pw\n")
    again.app.replay(log, check=True)
    assert (sent, replayed, spelt(Log(log))) == (["pw"], ["**"], "+* =* -* +* =* -* +Enter -Enter")


def test_any_number_of_shortcuts_replay_beside_a_secret_field(beside_hotkeys, log):
    (form, _, _), (again, hotkeys, _) = beside_hotkeys(), beside_hotkeys()
    with form.app.record(log):
        form.app.input.push(*(pf.KeyInput(phase, key, "control") for key in "zzy" for phase in ("down", "up")))
        form.app.step()
    again.app.replay(log, check=True)
    assert hotkeys == ["z", "z", "y"]


def test_an_older_log_types_into_a_secret_field_without_the_focus_beside_hotkeys(form, log):
    texts, form.app.focus = collect(form.password.entered_text), None
    form.app.scene.attach(pf.KeySensor())
    log.write_text(
        '{"log": "pickframe", "format": 2, "size": [320, 240]}\n'
        '{"type": "key", "phase": "char", "key": "*"}\n{"type": "pick"}\n{"type": "update", "dt": 0}\n{"type": "end"}\n'
    )
    form.app.replay(log, check=True)
    assert texts == ["*"]


def test_a_secret_field_on_the_scene_hears_and_masks_keys_beside_hotkeys(app, log):
    app.scene.attach(pf.KeySensor())
    sent = collect(app.scene.attach(pf.StringSensor(secret=True)).final_text)
    with app.record(log):
        Driver(app).type("pw\n")
    assert (sent, spelt(Log(log))) == (["pw"], "+* =* -* +* =* -* +Enter -Enter")
