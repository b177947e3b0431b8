"""A host's gate keeps input from the queue, and presses stay whole."""

import threading

import numpy as np
import pytest

from pickframe_input import Button, InputQueue, KeyInput, PointerInput, WheelInput
from pickframe_input.mouse import Mouse
from support.waiting import PATIENCE

PANEL, SCENE = 10, 200


class Panel:
    """A gate that withholds what is left of x = 100, and notes what it is asked."""

    def __init__(self):
        self.asked = []

    def __call__(self, item):
        self.asked.append(item)
        return item.x >= 100


class Window:
    """A source with a mouse."""

    def start(self, push):
        self.push, self.mouse = push, Mouse(push)

    def stop(self):
        pass


def at(x, phases, **fields):
    return [PointerInput(phase, x, 0, **fields) for phase in phases.split()]


def taken(queue):
    return [sample for entry in queue.take() for sample in entry.samples]


@pytest.fixture
def wakes():
    return []


@pytest.fixture
def queue(wakes):
    queue = InputQueue(lambda: wakes.append(True))
    queue.gate = Panel()
    return queue


@pytest.fixture(params=["together", "singly"])
def push(request, queue):
    if request.param == "together":
        return queue.push
    return lambda *inputs: [queue.push(item) for item in inputs]


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_a_press_is_judged_once_at_its_down(queue, push, device):
    outwards = at(PANEL, "down", device=device) + at(SCENE, "move up", device=device)
    inwards = at(SCENE, "down", device=device) + at(PANEL, "move up", device=device)
    push(*outwards, *inwards)
    assert taken(queue) == inwards
    assert queue.gate.asked == [outwards[0], inwards[0]]


@pytest.mark.parametrize("later", [None, lambda _: True, lambda _: False])
def test_changing_the_gate_changes_no_press_under_way(queue, later):
    queue.push(*at(PANEL, "down", device="touch"), *at(SCENE, "down"))
    queue.gate = later
    queue.push(*at(SCENE, "move up", device="touch"), *at(PANEL, "move up"))
    assert taken(queue) == at(SCENE, "down") + at(PANEL, "move up")


def test_each_button_is_a_press_of_its_own(queue, push):
    push(*at(SCENE, "down"), *at(PANEL, "down", button="right"), *at(PANEL, "move up move"))
    push(*at(SCENE, "up", button="right"), *at(SCENE, "move"))
    assert taken(queue) == at(SCENE, "down") + at(PANEL, "move up leave") + at(SCENE, "move")


def test_a_withheld_down_cancels_the_press_whose_release_was_lost(queue, push):
    push(*at(SCENE, "down"), *at(PANEL, "down move up"))
    assert taken(queue) == at(SCENE, "down") + at(PANEL, "cancel")


def test_withheld_moves_give_one_leave_each_time_that_the_pointer_was_in(queue, push):
    push(*at(PANEL, "move"), *(at(SCENE, "move") + at(PANEL, "move move move")) * 2)
    push(WheelInput(SCENE, 0), *at(PANEL, "move move"), *at(SCENE, "move leave"), *at(PANEL, "move"))
    visit = at(SCENE, "move") + at(PANEL, "leave")
    assert taken(queue) == [*visit, *visit, WheelInput(SCENE, 0), *at(PANEL, "leave"), *at(SCENE, "move leave")]


def test_a_new_gate_ends_a_hover_that_began_before_it():
    queue = InputQueue()
    queue.push(*at(SCENE, "move"))
    queue.gate = lambda _: False
    queue.push(*at(SCENE, "move move"))
    assert taken(queue) == at(SCENE, "move leave")


def test_cancels_and_leaves_are_never_withheld(queue, push):
    push(*at(PANEL, "leave cancel down leave cancel"), *at(SCENE, "move"))
    assert taken(queue) == at(PANEL, "leave cancel leave cancel") + at(SCENE, "move")
    assert queue.gate.asked == at(PANEL, "down") + at(SCENE, "move")


def test_a_keys_up_follows_its_down(queue):
    queue.gate = lambda item: item.key == "a"
    queue.push(KeyInput("down", "a"), KeyInput("down", "b"), KeyInput("char", "b"))
    queue.gate = lambda item: item.key != "a"
    queue.push(KeyInput("down", "a"), KeyInput("up", "a"), KeyInput("up", "B"))
    assert taken(queue) == [KeyInput("down", "a"), KeyInput("up", "a")]


def test_withheld_input_neither_wakes_the_app_nor_overflows_the_queue(queue, wakes, monkeypatch):
    monkeypatch.setattr("pickframe_input.queue.MAX_QUEUED", 3)
    queue.push(*[WheelInput(SCENE, 0)] * 3)
    queue.push(*at(PANEL, "move move"))
    assert len(wakes) == 2  # the second is for the leave
    queue.push(WheelInput(PANEL, 0), *at(PANEL, "move down move up"), *at(PANEL, "down move up", device="touch"))
    assert len(wakes) == 2
    assert taken(queue) == [WheelInput(SCENE, 0)] * 3 + at(PANEL, "leave")


def test_a_windows_mouse_holds_a_withheld_press_until_its_release(queue):
    mouse = queue.attach(Window()).mouse
    mouse.position = PANEL, 0
    mouse.press(Button.LEFT)
    assert mouse.held == {Button.LEFT}
    mouse.position = SCENE, 0
    mouse.move()
    mouse.release(Button.LEFT)
    mouse.move()
    assert taken(queue) == at(SCENE, "move")


def test_a_source_that_goes_during_a_withheld_press_leaves_the_pointer_free(queue):
    window = queue.attach(Window())
    window.push(*at(PANEL, "down"))
    queue.detach(window)
    window.push(*at(SCENE, "down"))
    queue.push(*at(SCENE, "move"))
    assert taken(queue) == at(SCENE, "move")
    assert queue.gate.asked == at(PANEL, "down") + at(SCENE, "move")


def test_the_gate_runs_on_the_pushing_thread_and_may_use_the_queue(queue):
    seen = []
    queue.gate = lambda _: seen.append((threading.current_thread(), len(queue)))
    thread = threading.Thread(target=queue.push, args=at(SCENE, "move"), daemon=True)
    thread.start()
    thread.join(PATIENCE)
    assert seen == [(thread, 0)]


@pytest.mark.parametrize(
    ("answer", "count"), [(False, 0), (np.float32(1) > 2, 0), (True, 1), (np.True_, 1), (None, 1), (0, 1), ([], 1)]
)
def test_only_false_withholds(queue, answer, count):
    queue.gate = lambda _: answer
    queue.push(WheelInput(0, 0))
    assert len(queue) == count


def test_a_gate_that_raises_is_logged_and_the_input_is_let_in(queue, caplog):
    queue.push(KeyInput("char", "hunter2"), WheelInput(PANEL, 0))  # a key has no x
    assert taken(queue) == [KeyInput("char", "hunter2")]
    assert [(record.name, record.exc_info[0]) for record in caplog.records] == [("pickframe", AttributeError)]
    assert "hunter2" not in caplog.text


def test_a_bad_gate_or_a_misspelt_name_is_refused_and_changes_nothing(queue):
    gate = queue.gate
    with pytest.raises(TypeError, match="gate must be a function of one input, or None, not False"):
        queue.gate = False
    with pytest.raises(AttributeError, match="no field 'gates': did you mean 'gate'"):
        queue.gates = None
    assert queue.gate is gate
