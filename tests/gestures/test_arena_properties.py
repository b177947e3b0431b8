"""Random fingers, a pen and a mouse on nested recognizers, while the scene is edited."""

import math
import os
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import pickframe as pf
from pickframe.gestures.recognizer import contest_of
from support.stage import card, collect, flat_scene, group

SEEDS = int(os.environ.get("PICKFRAME_EXAMPLES", 60))
PLACES = (60, 80), (100, 80), (200, 80), (240, 80), (80, 180), (220, 180), (160, 20)
POINTERS = [("touch", number) for number in range(4)] + [("pen", 0), ("mouse", 0)]
SLOP = {"touch": 12, "pen": 4, "mouse": 4}


class Spy(pf.Recognizer):
    """Writes what it hears of each contact into a shared table, and decides at random."""

    def __init__(self, table, rng, eagerness):
        super().__init__()
        self.table, self.rng, self.eagerness = table, rng, eagerness

    def hear(self, what, contact):
        self.table[contact].append(what)
        if self.rng.random() < self.eagerness:
            self.rng.choice([contact.accept, contact.reject])()

    def pointer_down(self, contact):
        self.hear("down", contact)

    def pointer_move(self, contact):
        self.hear("move", contact)

    def pointer_up(self, contact):
        self.hear("up", contact)

    def won(self, contact):
        self.table[contact].append("won")

    def lost(self, contact):
        self.table[contact].append("lost")


def nested_scene(rng, table, eagerness):
    cards = [card(f"card {number}", at, size=36) for number, at in enumerate(PLACES[:-1])]
    board = group("board", group("left", *cards[:2]), group("right", *cards[2:4]), cards[4])
    scene = flat_scene(board, cards[5])
    makers = [
        lambda: pf.Drag(rng.choice([None, "x", "y"]), fingers=rng.choice([1, 1, 2]), hold=rng.choice([0, 0, 0.1])),
        lambda: pf.Manipulator(scale=rng.random() < 0.5, inertia=rng.random() < 0.3, raise_to_front=True),
        lambda: Spy(table, rng, eagerness),
        pf.TouchSensor,
        pf.PlaneSensor,
    ]
    nodes = list(board.walk()) + cards[5:]
    for node in nodes:
        for make in rng.choices(makers, (3, 3, 3, 2, 1), k=rng.choice([0, 1, 1, 2])):
            node.attach(make())
        if rng.random() < 0.4:
            node.on(rng.choice(["click", "drag"])).subscribe()
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    scene.attach(Spy(table, rng, 0))
    return scene, nodes


def random_input(rng, down):
    """One input that a real device could send. `down` maps each pointer that is down to where it is."""
    device, number = pointer = rng.choice(POINTERS)
    if pointer not in down:
        phase, down[pointer] = "down", np.add(rng.choice(PLACES), (rng.uniform(-9, 9), rng.uniform(-9, 9)))
    else:
        phase = rng.choices(["move", "up", "cancel"], (6, 4, 0.2))[0]
        down[pointer] = down[pointer] + [rng.gauss(0, rng.choice([0.3, 0.3, 0.3, 12])) for _ in range(2)]
    position = down[pointer] if phase in ("down", "move") else down.pop(pointer)
    return pf.PointerInput(phase, *position, number, device)


def random_edit(rng, scene, nodes):
    node = rng.choice(nodes)
    match rng.randrange(4):
        case 0:
            node.visible = not node.visible
        case 1:
            node.parent.remove(node) if node.parent else scene.add(node)
        case 2:
            scene.add(node)
        case 3:
            for recognizer in node._behaviors:
                recognizer.enabled = not recognizer.enabled


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_arena_ends_with_at_most_one_winner_and_every_loser_told(make_app, seed):
    rng, table, down = random.Random(seed), defaultdict(list), {}
    scene, nodes = nested_scene(rng, table, eagerness=0.15)
    app = make_app(scene, draw=False)
    drags = collect(app.events.filter(lambda event: event.type == "drag_start"))
    app.events.filter(lambda _: rng.random() < 0.005).subscribe(lambda _: random_edit(rng, scene, nodes))
    for _ in range(40):
        app.input.push(*(random_input(rng, down) for _ in range(rng.randrange(5))))
        app.step(rng.choice([1 / 60, 1 / 60, 0.2]))
        if rng.random() < 0.1:
            random_edit(rng, scene, nodes)
    app.close()

    assert table
    winners = Counter(contest_of(contact) for contact, heard in table.items() if "won" in heard)
    assert max(winners.values(), default=1) == 1
    for contact, heard in table.items():
        story = [what for what in heard if what != "move"]
        assert (story[0], contact.is_open, contact.recognizer.contacts) == ("down", False, ())
        assert story[1:] in (
            ["lost"],
            ["up", "lost"],
            ["won", "up"],
            ["up", "won"],
            ["won", "lost"],
            ["won", "up", "lost"],
        )
        assert heard[-1] != "move"
        assert ("won" in heard) == contact.has_won
    assert all(event.fingers == 1 for event in drags if event.device != "touch")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_tap_that_joined_no_moving_gesture_clicks_exactly_once(make_app, seed):
    """What joined a gesture is told from the events alone: a drag gained a finger at the tap's place."""
    rng, down = random.Random(seed), {}
    scene, _ = nested_scene(rng, defaultdict(list), eagerness=0)
    app = make_app(scene, draw=False)
    events = collect(app.events)
    for _ in range(120):
        app.input.push(random_input(rng, down))
        app.step(rng.choice([1 / 60, 1 / 60, 0.1]))

    presses, dragging, taps = {}, {}, 0
    for event, following in zip(events, [*events[1:], None], strict=True):
        if isinstance(event, pf.DragEvent):
            before = dragging.get((event.target, event.device), 0)
            dragging[event.target, event.device] = 0 if event.type == "drag_end" else event.fingers
            for (device, _), press in presses.items():
                above = press["node"] in event.target.walk()
                press["excused"] |= device == event.device and above and event.fingers > max(before, 1)
            continue
        key = event.device, event.pointer
        if event.type == "pointer_down":
            presses[key] = {"node": event.target, "at": event.position, "far": 0, "excused": False, "hit": event.hit}
        if key in presses:
            presses[key]["far"] = max(presses[key]["far"], math.dist(presses[key]["at"], event.position))
        if ("pen", 0) in presses and presses["pen", 0]["node"] is not scene:
            pen = presses["pen", 0]
            for (device, _), press in presses.items():
                press["excused"] |= device == "touch" and (
                    press["node"] is pen["node"] or pen["far"] > 0 or _has_sensor(pen)
                )
        if event.type == "pointer_cancel":
            del presses[key]
        elif event.type == "pointer_up":
            press, clicked = presses.pop(key), following is not None and following.type == "click"
            if press["far"] > SLOP[event.device]:
                assert not clicked
            elif not press["excused"] and not (press["far"] > 4 and _has_sensor(press)):
                assert clicked
                assert (following.target, following.hit) == (press["node"], press["hit"])
                taps += 1
    assert taps


def _has_sensor(press):
    """Whether a drag sensor may have had the press. It moves at once, with no slop of its own."""
    node = press["node"]
    while node is not None and not any(isinstance(each, pf.PlaneSensor) for each in node._behaviors):
        node = node.parent
    return node is not None
