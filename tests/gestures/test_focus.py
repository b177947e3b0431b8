"""Who gets the keys."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import NOWHERE, A, card, collect, flat_scene, play, told


@pytest.fixture
def driver(app):
    return Driver(app)


@pytest.fixture
def changes(app):
    return collect(app.events.filter(lambda event: event.type in ("focus", "blur")))


def focusable(scene, *names):
    for name in names:
        scene.find(name).focusable = True
    return map(scene.find, names)


def test_of_two_string_sensors_the_one_that_was_clicked_gets_the_text_and_each_keeps_its_own(scene, driver):
    first, second = (collect(scene.find(name).attach(pf.StringSensor()).entered_text) for name in "ab")
    for name, text in [("a", "x"), ("b", "y z"), ("a", "w")]:
        driver.click(name)
        driver.type(text)
    assert (first, second) == (["x", "xw"], ["y", "y ", "y z"])


def test_a_press_focuses_the_innermost_node_that_takes_it_before_its_down_or_else_clears_it(
    app, scene, driver, changes
):
    focusable(scene, "scene", "group", "a")
    at_down = collect(scene.on("pointer_down").map(lambda _: app.focus and app.focus.name))
    for target in ("a", "a", "b", "c", "b", NOWHERE):
        driver.tap(target)
    assert at_down == ["a", "a", "group", None, "group", None]
    assert told(changes) == "focus a, blur a, focus group, blur group, focus group, blur group"


def test_keys_go_to_the_focus_and_bubble_and_with_none_to_the_scene(app, scene, driver):
    (a,) = focusable(scene, "a")
    heard = {name: collect(scene.find(name).on("char")) for name in ("a", "b", "group", "scene")}
    driver.type("1")
    app.focus = a
    driver.type("2")
    assert {name: told(events) for name, events in heard.items()} == {
        "a": "char a",
        "b": "",
        "group": "char a",
        "scene": "char scene, char a",
    }


def test_only_the_sensors_of_the_focus_and_its_ancestors_hear_and_with_no_focus_all_do(app, scene, driver):
    heard = {name: collect(scene.find(name).attach(pf.KeySensor()).key_press) for name in ("a", "c", "group", "scene")}
    driver.type("1")
    driver.click("a")
    driver.type("2")
    assert heard == {"a": ["1", "2"], "c": ["1"], "group": ["1", "2"], "scene": ["1", "2"]}


def test_a_key_held_while_the_focus_leaves_still_comes_up_on_its_sensor(app, scene, driver):
    sensor, _ = scene.find("a").attach(pf.KeySensor()), focusable(scene, "b")
    released, active = collect(sensor.key_release), collect(sensor.is_active)
    driver.click("a")
    app.input.push(pf.KeyInput("down", "w"))
    driver.click("b")
    driver.press("x")
    app.input.push(pf.KeyInput("up", "w"))
    app.step()
    assert (released, active) == (["w"], [True, False])


def test_tab_goes_round_in_tree_order_through_every_view_and_skips_what_is_hidden(app, scene, driver):
    focusable(scene, "a", "b", "group")
    scene.find("c").attach(pf.StringSensor())
    scene.find("b").visible = False
    app.add_view(flat_scene(card("hud", A)), rect=(0, 0, 50, 50)).scene.find("hud").focusable = True
    order = []
    for keys in ["Tab"] * 5 + ["Shift+Tab"] * 2 + ["Control+Tab"]:
        driver.press(keys)
        order.append(app.focus.name)
    assert order == ["group", "a", "c", "hud", "group", "hud", "c", "c"]


@pytest.mark.parametrize("key", ["Enter", " "])
def test_enter_and_space_click_a_focusable_node_that_takes_no_text(app, scene, driver, key):
    a, b = focusable(scene, "a", "b")
    b.attach(pf.StringSensor())
    scene.find("c").attach(pf.KeySensor())
    clicks = collect(scene.on("click"))
    for app.focus in (b, scene.find("c"), None, a):
        driver.press(key)
    driver.press(f"Control+{key}")
    assert [(e.target, e.device, e.hit, e.position) for e in clicks] == [(a, "keyboard", None, pytest.approx(A))]
    app.input.push(*[pf.KeyInput("down", key)] * 3)
    app.step()
    assert len(clicks) == 2, "a key that repeats clicks once"


@pytest.mark.parametrize("how", ["remove", "hide", "focusable", "close"])
def test_a_node_that_can_no_longer_have_the_focus_loses_it(app, scene, changes, how):
    (app.focus,) = (a,) = tuple(focusable(scene, "a"))
    {
        "remove": lambda: scene.remove(a.parent),
        "hide": lambda: setattr(a.parent, "visible", False),
        "focusable": lambda: setattr(a, "focusable", False),
        "close": app.close,
    }[how]()
    assert app.focus is None
    if not app.closed:
        app.step()
    assert told(changes) == "focus a, blur a"


def test_a_field_whose_sensor_is_disabled_is_blurred_at_the_next_update(app, scene, changes):
    sensor = scene.find("a").attach(pf.StringSensor())
    app.focus = sensor.node
    app.step()
    sensor.enabled = False
    app.step()
    assert told(changes) == "focus a, blur a"


def test_handlers_may_move_the_focus_and_every_focus_still_has_its_blur(app, scene, changes):
    a, b, c = focusable(scene, "a", "b", "c")
    a.on("focus").subscribe(lambda _: setattr(app, "focus", b))
    b.on("blur").subscribe(lambda _: setattr(app, "focus", c))
    play(app, "down up", A)
    play(app, "down up", NOWHERE)
    assert (told(changes), app.focus) == ("focus a, blur a, focus b, blur b, focus c", c)


def test_a_focus_that_cannot_be_is_refused_and_changes_nothing(app, scene):
    a, b = focusable(scene, "a", "b")
    app.focus, b.visible = a, False
    for node, cause in [
        (b, "hidden"),
        (scene.find("c"), "focusable=True"),
        (scene, "None"),
        (pf.Node(), "not in a scene"),
    ]:
        with pytest.raises(ValueError, match=cause):
            app.focus = node
    with pytest.raises(TypeError, match="focus must be a Node"):
        app.focus = "a"
    assert app.focus is a


def test_the_space_that_clicks_a_button_is_not_typed_into_the_field_that_it_focuses(app, scene, driver):
    (button,), field = focusable(scene, "a"), scene.find("b")
    typed = collect(field.attach(pf.StringSensor()).entered_text)
    button.on("click").subscribe(lambda _: setattr(app, "focus", field))
    app.focus = button
    driver.type(" x ")
    assert typed == ["x", "x "]


def test_a_stray_tap_does_not_send_the_rest_of_a_password_to_a_plain_field(scene, driver):
    name = collect(scene.find("a").attach(pf.StringSensor()).entered_text)
    password = collect(scene.find("b").attach(pf.StringSensor(secret=True)).entered_text)
    driver.tap("b")
    driver.type("se")
    driver.tap(NOWHERE)
    driver.type("same")
    assert (name, password[-1]) == ([], "sesame")


def test_a_focused_field_hears_below_a_secret_one(scene, driver):
    scene.find("group").attach(pf.StringSensor(secret=True))
    typed = collect(scene.find("a").attach(pf.StringSensor()).entered_text)
    driver.click("a")
    driver.type("hi")
    assert typed == ["h", "hi"]
