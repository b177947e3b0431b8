"""An app tells its host which input it has a use for, and a host keeps input from the app."""

import random

import pytest

import pickframe as pf
from pickframe.testing import Driver, RuleChecker
from support.stage import NOWHERE, A, B, C, collect, play, three_cards, told, trace

FAR = A[0], A[1] + 80


def wants(app, start=A, end=FAR, **fields):
    """`wants_pointer` after a down, a move of one pixel, a move far past the slop, and the up."""
    answers = []
    for phase, position in (("down", start), ("move", (start[0] + 1, start[1])), ("move", end), ("up", end)):
        play(app, phase, position, **fields)
        answers.append(app.wants_pointer)
    return answers


HELD, WHILE_A_TAP, FREE = [True, True, True, False], [True, True, False, False], [False] * 4


@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("a", "click", WHILE_A_TAP),
        ("group", "double_click", WHILE_A_TAP),
        ("a", "long_press", WHILE_A_TAP),
        ("a", "drag", HELD),
        ("group", "pointer_down", HELD),
        ("a", "pointer_enter", FREE),
        ("b", "drag", FREE),
    ],
)
def test_a_press_is_held_for_as_long_as_a_subscriber_has_a_use_for_it(app, scene, name, kind, expected, device):
    collect(scene.find(name).on(kind))
    assert wants(app, device=device) == expected


def test_what_the_scene_listens_for_holds_no_press_unless_it_is_a_drag(app, scene):
    collect(scene.on("pointer_down", "click", "double_click", "long_press"))
    assert wants(app) == wants(app, NOWHERE) == FREE
    collect(scene.on("drag"))
    assert wants(app) == wants(app, NOWHERE) == HELD


@pytest.mark.parametrize("kind", [pf.Manipulator, pf.TouchSensor, pf.PlaneSensor, pf.Drag])
def test_a_behavior_holds_the_presses_on_its_node_while_it_is_enabled(app, scene, kind):
    behavior = scene.find("a").attach(kind())
    assert wants(app, NOWHERE) == wants(app, C) == FREE
    assert wants(app, A, (A[0] + 25, A[1])) == HELD
    behavior.enabled = False
    assert wants(app) == FREE


def test_a_drag_lets_go_of_a_press_that_sets_off_across_its_axis(app, scene):
    scene.find("a").attach(pf.Drag("x"))
    assert wants(app) == WHILE_A_TAP


def test_one_held_finger_is_enough_and_removing_its_node_lets_it_go(app, scene):
    scene.find("a").attach(pf.Manipulator())
    play(app, "down", NOWHERE, device="touch", pointer=1)
    play(app, "down", A, device="touch", pointer=2)
    assert app.wants_pointer is True
    scene.find("group").remove(scene.find("a"))
    app.step()
    assert app.wants_pointer is False
    with pytest.raises(AttributeError):
        app.wants_pointer = True


def test_only_a_wheel_that_a_control_takes_is_used(app, scene):
    scene.find("a").attach(pf.Manipulator())
    collect(scene.find("c").on("wheel"))
    used = []
    for position in (NOWHERE, A, C, A):
        app.input.push(pf.WheelInput(*position, dy=100))
        app.step()
        used.append(app.used_pointer)
    assert used == [False, True, False, True]


@pytest.mark.parametrize(("start", "expected"), [(A, True), (C, False), (NOWHERE, False)])
def test_a_whole_drag_in_one_frame_is_used_though_nothing_is_held_after_it(app, scene, start, expected):
    scene.find("a").attach(pf.Manipulator())
    collect(scene.find("c").on("click"))
    end = start[0] + 30, start[1]
    app.input.push(pf.PointerInput("down", *start), pf.PointerInput("move", *end), pf.PointerInput("up", *end))
    app.step()
    assert (app.used_pointer, app.wants_pointer) == (expected, False)
    app.step()
    assert not app.used_pointer


def is_right_of_a(item):
    return item.x > 120


def test_moving_onto_a_hosts_panel_ends_the_hover_for_good(app, scene):
    events = trace(scene.find("group"), "pointer_over", "pointer_out", "click")
    app.input.gate, driver = is_right_of_a, Driver(app)
    driver.hover(B)
    driver.click(A)
    scene.find("a").translation = scene.find("b").translation  # a resting pointer would be picked again
    scene.find("group").translation = (0, 0, 1)
    driver.wait(0.1)
    assert told(events) == "over b, out b"


def test_a_log_holds_only_what_was_let_in_and_its_replay_passes_any_gate(make_app, app, tmp_path):
    app.input.gate, driver = is_right_of_a, Driver(app)
    with app.record(tmp_path / "log.jsonl"):
        for position in (A, B, A, C):
            driver.click(position)
    for gate in (None, lambda _: False):
        other = make_app(three_cards())
        other.input.gate, clicks = gate, trace(other.scene, "click")
        other.replay(tmp_path / "log.jsonl", check=True)
        assert told(clicks) == "click b, click c"


def random_gate(rng):
    edge, kind = rng.uniform(0, 320), rng.choice([pf.PointerInput, pf.WheelInput, pf.KeyInput])
    gates = [
        None,
        lambda _: False,
        lambda _: rng.random() < 0.5,
        lambda item: item.x > edge,  # which raises for a key
        lambda item: not isinstance(item, kind),
    ]
    return rng.choice(gates)


def random_input(rng):
    position = [side + rng.uniform(-9, 9) for side in rng.choice([A, B, C, NOWHERE])]
    if rng.random() < 0.15:
        return pf.KeyInput(rng.choice(["down", "up", "char"]), rng.choice("xy"))
    if rng.random() < 0.05:
        return pf.WheelInput(*position, dy=rng.choice([-100, 100]))
    phase = rng.choices(["down", "move", "up", "cancel", "leave"], [6, 12, 8, 1, 1])[0]
    return pf.PointerInput(phase, *position, *rng.choice(PRESSES))


PRESSES = [(0, "mouse", "left"), (0, "mouse", "right"), (0, "pen", "left"), (0, "touch", "left"), (1, "touch", "left")]


@pytest.mark.parametrize("seed", range(8))
def test_random_gates_break_no_event_rule_and_leave_nothing_stuck(app, scene, seed):
    rng, rules = random.Random(seed), RuleChecker(app)
    scene.find("a").attach(pf.Manipulator())
    scene.find("b").attach(pf.TouchSensor())
    collect(scene.find("c").on("drag", "click", "pointer_enter"))
    collect(scene.on("key_down", "key_up"))
    events = collect(app.events)
    for _ in range(10):
        for _ in range(15):
            if rng.random() < 0.3:
                app.input.gate = random_gate(rng)
            app.input.push(*(random_input(rng) for _ in range(rng.randint(1, 5))))
            if rng.random() < 0.4:
                app.step()
        # Releases and a move, with no cancel or leave, must end everything under a gate that is shut.
        app.input.gate = lambda _: False
        app.input.push(*(pf.PointerInput(phase, *B, *press) for phase in ("up", "move") for press in PRESSES))
        app.input.push(pf.KeyInput("up", "x"), pf.KeyInput("up", "y"))
        app.step()
        rules.assert_at_rest()
        assert not app.wants_pointer
        kinds = [event.type for event in events]
        assert kinds.count("pointer_enter") == kinds.count("pointer_leave")
        assert "key_down" not in {event.key: event.type for event in events if hasattr(event, "key")}.values()

        app.input.gate = None
        for press in PRESSES:
            app.input.push(pf.PointerInput("move", *NOWHERE, *press))
        app.step()
        assert [event.type for event in events[len(kinds) :]].count("pointer_move") == 2  # the mouse and the pen
    assert {"pointer_down", "pointer_up", "key_up"} <= set(kinds)
