"""The KeySensor and the StringSensor."""

import pytest

import pickframe as pf


def keys(app, words):
    """The word +a presses a key, -a releases it and =a types it."""
    phases = {"+": "down", "-": "up", "=": "char"}
    app.input.push(*(pf.KeyInput(phases[word[0]], word[1:]) for word in words.split()))
    app.step()


def test_a_key_gives_its_character_once_each_way(rig, heard):
    keys(rig(pf.KeySensor()), "+é =é -é")
    assert heard == [("is_active", True), ("key_press", "é"), ("key_release", "é"), ("is_active", False)]


def test_action_keys_are_numbered_from_1_to_20(rig, heard):
    names = [f"F{n}" for n in range(1, 13)] + ["Home", "End", "PageUp", "PageDown"]
    names += ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]
    keys(rig(pf.KeySensor()), " ".join(f"+{name} -{name}" for name in names))
    assert heard.of("action_key_press") == heard.of("action_key_release") == list(range(1, 21))
    assert heard.of("key_press") == []


@pytest.mark.parametrize("key", ["Shift", "Control", "Alt"])
def test_a_modifier_switches_once_however_it_repeats(rig, heard, key):
    keys(rig(pf.KeySensor()), f"+{key} +{key} -{key}")
    assert heard.told() == f"is_active True, {key.lower()}_key True, {key.lower()}_key False, is_active False"


@pytest.mark.parametrize("words", ["+Shift +A -Shift -a", "+Shift +! -Shift -1", "+1 +Shift -! -Shift", "+a +b -a -b"])
def test_is_active_ends_with_the_last_key_even_if_shift_renames_it_while_it_is_held(rig, heard, words):
    app = rig(pf.KeySensor())
    held, _, last = words.rpartition(" ")
    keys(app, held)
    assert heard.of("is_active") == [True]
    keys(app, last)
    assert heard.of("is_active") == [True, False]


def test_a_disabled_key_sensor_lets_go_and_hears_nothing(rig, heard):
    app = rig(sensor := pf.KeySensor())
    keys(app, "+Shift")
    sensor.enabled = False
    keys(app, "+a -a -Shift")
    assert heard.told() == "is_active True, shift_key True, shift_key False, is_active False"


def test_a_key_sensor_whose_node_is_removed_lets_go(rig, heard):
    app = rig(sensor := pf.KeySensor())
    keys(app, "+Shift")
    app.scene.remove(sensor.node)
    keys(app, "-Shift")
    assert heard.of("shift_key") == heard.of("is_active") == [True, False]


@pytest.mark.parametrize("kind", [pf.KeySensor, pf.StringSensor])
def test_a_keyboard_sensor_disabled_as_it_wakes_says_no_more(rig, heard, kind):
    sensor = kind()
    sensor.is_active.subscribe(lambda _: setattr(sensor, "enabled", False))
    keys(rig(sensor), "+a =a -a")
    assert heard.told() == "is_active True, is_active False"


def test_a_string_is_sent_whole_and_enter_finishes_and_clears_it_silently(rig, heard):
    keys(rig(pf.StringSensor()), "+Backspace +h =h -h =é +Backspace =i +Enter =x")
    assert heard.of("entered_text") == ["h", "hé", "h", "hi", "x"]
    assert heard[-4:] == [("final_text", "hi"), ("is_active", False), ("is_active", True), ("entered_text", "x")]


def test_escape_ends_a_string_without_final_text(rig, heard):
    keys(rig(pf.StringSensor()), "=a +Escape =b")
    assert heard.of("entered_text") == ["a", "b"]
    assert heard.told() == "is_active True, entered_text, is_active False, is_active True, entered_text"


def test_backspace_needs_deletion_allowed(rig, heard):
    keys(rig(pf.StringSensor(deletion_allowed=False)), "=a +Backspace =b")
    assert heard.of("entered_text") == ["a", "ab"]


def test_the_user_edits_on_from_a_text_that_the_program_sets(rig, heard):
    sensor = pf.StringSensor()
    app = rig(sensor)
    sensor.text = "cat"
    keys(app, "+Backspace =r +Enter")
    assert (heard.of("entered_text"), heard.of("final_text"), sensor.text) == (["ca", "car"], ["car"], "")
    with pytest.raises(TypeError, match="text"):
        sensor.text = 5
