"""Which text field hears a key, and what it keeps."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import NOWHERE, collect


@pytest.fixture
def driver(app):
    return Driver(app)


@pytest.mark.parametrize("frames", [0, 1])
@pytest.mark.parametrize("name", ["a", "group"])
@pytest.mark.parametrize("how", ["hidden", "removed"])
def test_a_secret_is_dropped_when_its_field_goes_however_briefly(app, scene, driver, how, name, frames):
    field, node = scene.find("a").attach(pf.StringSensor(secret=True)), scene.find(name)
    shown, sent, parent = collect(field.entered_text), collect(field.final_text), node.parent
    driver.click("a")
    driver.type("pw")
    if how == "hidden":
        node.visible = False
    else:
        parent.remove(node)
    for _ in range(frames):
        app.step()
    node.visible = True
    parent.add(node)
    driver.click("a")
    driver.press("Enter")
    assert (shown, sent) == (["p", "pw", ""], [""])


def test_a_secret_outlasts_the_hiding_of_another_node_and_plain_text_that_of_its_own(app, scene, driver):
    secret = collect(scene.find("a").attach(pf.StringSensor(secret=True)).final_text)
    plain = collect(scene.find("b").attach(pf.StringSensor()).final_text)
    for name in "ab":
        driver.click(name)
        driver.type(name)
    for visible in False, True:
        scene.find("b").visible = visible
        app.step()
    for name in "ab":
        driver.click(name)
        driver.press("Enter")
    assert (secret, plain) == (["a"], ["b"])


@pytest.mark.parametrize("secret", [False, True])
@pytest.mark.parametrize(("last", "heard"), [(None, [[], ["x"], []]), ("c", [[], [], ["x"]]), ("a", [[], ["x"], []])])
def test_without_the_focus_one_field_that_shows_gets_the_text(scene, driver, secret, last, heard):
    texts = [collect(scene.find(name).attach(pf.StringSensor(secret=secret)).entered_text) for name in "abc"]
    if last:
        driver.click(last)
        driver.click(NOWHERE)
    scene.find("a").visible = False
    driver.type("x")
    assert texts == heard


def test_of_nested_fields_only_the_innermost_gets_the_text(scene, driver):
    texts = [collect(scene.find(name).attach(pf.StringSensor()).entered_text) for name in ("group", "a")]
    driver.click("a")
    driver.type("x")
    assert texts == [[], ["x"]]


@pytest.mark.parametrize(
    "character",
    ["\U0001f469\u200d\U0001f469\u200d\U0001f467", "\U0001f44d\U0001f3fd", "\U0001f1ef\U0001f1f5", "e\u0301", "\ud83d"],
    ids=["a family", "a skin tone", "a flag", "an accent", "half a surrogate pair"],
)
def test_backspace_removes_what_shows_as_one_character(app, scene, driver, character):
    texts = collect(scene.find("a").attach(pf.StringSensor()).entered_text)
    app.input.push(*(pf.KeyInput("char", point) for point in "a" + character * 2))
    driver.press("Backspace")
    driver.press("Backspace")
    assert texts[-2:] == ["a" + character, "a"]
