"""Real events, altered to break one rule at a time."""

from dataclasses import replace

import pytest

from pickframe.testing import Driver, RuleChecker
from support.stage import A, card, play, three_cards

pytestmark = pytest.mark.gpu


@pytest.fixture
def judge(make_app):
    """`judge("down up:b")` feeds a new checker events of these types, for a finger on "a" or the node named."""
    driver = Driver(make_app(three_cards()))
    scene = driver.app.scene
    scene.find("a").on("drag").subscribe(lambda _: None)
    driver.double_click("a", device="touch")
    driver.long_press("a")
    driver.drag("a", by=(0, 20), device="touch")
    play(driver.app, "down cancel", A, device="touch")
    real = {str(event.type).removeprefix("pointer_"): event for event in driver.events}
    real["buttonless"] = replace(real["down"], buttons=frozenset())

    def feed(words):
        checker = RuleChecker(driver.app)
        for kind, _, name in (word.partition(":") for word in words.split()):
            event = replace(real[kind], target=scene.find(name or "a") or card(name, A))
            checker.check(event)
        checker.assert_at_rest()

    return feed


def test_sound_events_pass(judge):
    judge("over enter down up click down up click double_click down drag_start drag cancel drag_end out leave")


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("down down", "down already"),
        ("up", "not down"),
        ("down up up", "not down"),
        ("down cancel up", "not down"),
        ("down up cancel", "not down"),
        ("long_press", "not down"),
        ("down move:b", "captured"),
        ("down up:b", "captured"),
        ("buttonless", "not those held"),
        ("enter enter", "entered already"),
        ("leave", "not entered"),
        ("over over:b", "no out"),
        ("over out:b", "last over"),
        ("down cancel click", "does not follow an up"),
        ("down up click click", "does not follow an up"),
        ("down up double_click", "does not follow a click"),
        ("drag", "start and end once"),
        ("drag_start drag_start", "start and end once"),
        ("drag_start drag_end drag_end", "start and end once"),
        ("down:gone", "was removed"),
        ("down", "still holds"),
        ("enter", "never left"),
        ("drag_start", "never ended"),
    ],
)
def test_a_broken_rule_is_caught(judge, words, why):
    with pytest.raises(AssertionError, match=why):
        judge(words)


def test_a_broken_rule_fails_the_drivers_action(make_app):
    app = make_app(three_cards())
    driver = Driver(app)
    driver.click("a")
    down = next(event for event in driver.events if event.type == "pointer_down")
    driver.rules.check(down)  # a press of which the dispatcher knows nothing
    with pytest.raises(AssertionError, match="breaks an event rule"):
        driver.click("a")


def test_a_checker_may_start_in_the_middle_of_a_press(make_app):
    app = make_app(three_cards())
    play(app, "down", A, device="touch")
    checker = RuleChecker(app)
    with pytest.raises(AssertionError, match="still holds"):
        checker.assert_at_rest()
    play(app, "up", A, device="touch")
    checker.assert_at_rest()
