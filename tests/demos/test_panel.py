"""The control panel, worked by the driver. Its recorded log is in test_every_demo.py."""

import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe_demos import panel
from support.users import User


@pytest.fixture
def user(make_app):
    panel.build(app := make_app(pf.Scene(), size=(390, 844), draw=False))
    return User(app, "touch")


def field_shows(user):
    """Its text, whether it has a caret, and the keyboard that a page or a window is told to ask for."""
    return user.find("name").text, user.find("caret").visible, engine_of(user.app).wanted_text


@pytest.mark.gpu
@pytest.mark.parametrize(("device", "arrive", "leave"), [("mouse", "move", "leave"), ("touch", "down", "up")])
def test_the_panel_describes_a_control_until_the_pointer_has_gone(device, arrive, leave, user):
    position = user.locate("dial")
    for phase, text in ((arrive, "Turn the moons"), (leave, "")):
        user.app.input.push(pf.PointerInput(phase, *position, device=device))
        user.app.step()
        assert user.find("status").text == text


def test_when_one_of_two_fingers_lifts_the_control_under_the_other_is_described(user):
    user.down("button", "dial")
    user.driver.up(pointer=1, device="touch")
    assert user.find("status").text == "Hold to fire the engine"


@pytest.mark.parametrize(("ending", "name"), [("Enter", "Kestre 2"), ("a tap", "Kestre 2"), ("Escape", "Kestrel")])
def test_a_tap_on_the_name_asks_for_a_keyboard_and_edits_that_name(user, ending, name):
    user.type("x")
    assert field_shows(user) == ("Kestrel", False, "none")
    user.driver.tap("field")
    assert field_shows(user) == ("Kestrel", True, "text")

    caret = user.find("caret")
    end = caret.translation[0]
    user.press("Backspace")
    assert caret.translation[0] < end
    user.type(" 2")
    assert caret.translation[0] > end

    if ending == "a tap":
        user.driver.tap((12, 200))
    else:
        user.press(ending)
    assert field_shows(user) == (name, False, "none")


def test_backspace_removes_what_shows_as_one_character(user):
    user.driver.tap("field")
    user.type("e\N{COMBINING ACUTE ACCENT}")
    assert len(user.find("name").text) == len("Kestrel") + 2
    user.press("Backspace")
    assert user.find("name").text == "Kestrel"


def test_a_name_stays_on_one_line_inside_its_field_and_is_never_left_empty(user):
    user.driver.tap("field")
    user.app.input.push(pf.KeyInput("char", "\n" + "W" * 12_000))
    user.app.step()
    name, field = user.find("name"), user.find("field")
    assert name.text.startswith("KestrelWWW")
    assert name.bounds[1][0] < field.translation[0] + field.geometry.positions[:, 0].max()

    for _ in range(len(name.text) + 1):
        user.press("Backspace")
    assert name.text == ""
    user.press("Enter")
    assert name.text == "Kestrel"


def test_a_finger_and_the_arrow_keys_each_fly_on_from_the_other_and_stop_at_the_same_edge(user):
    craft = user.find("craft")
    user.press("ArrowLeft")
    assert craft.translation == pytest.approx((-0.2, 0, 0))
    user.driver.drag("hull", by=(0, -300), device="touch", steps=2)
    x, top, _ = craft.translation
    assert (x, top) == pytest.approx((-0.2, 0.4))
    user.press("ArrowUp")
    user.press("ArrowRight")
    assert craft.translation == pytest.approx((0, top, 0), abs=1e-6)

    user.driver.tap("field")
    user.press("ArrowRight")
    assert craft.translation == pytest.approx((0, top, 0), abs=1e-6), "the keys are the field's while it is edited"
