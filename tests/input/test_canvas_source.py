import pytest
from rendercanvas.offscreen import OffscreenRenderCanvas

from pickframe_input import InputQueue, KeyInput, PointerInput, WheelInput
from pickframe_input.canvas_source import CanvasSource


class Rig:
    def __init__(self):
        self.canvas = OffscreenRenderCanvas()
        self.queue = InputQueue()
        self.source = self.queue.attach(CanvasSource(self.canvas))

    def send(self, kind, **fields):
        self.canvas.submit_event({"event_type": kind, **fields})
        self.canvas._events.flush()  # An offscreen canvas has no loop to do it.
        return [entry.input for entry in self.queue.take()]


@pytest.fixture
def rig():
    rig = Rig()
    yield rig
    rig.canvas.close()


def test_canvas_events_become_input(rig):
    down = rig.send("pointer_down", x=1, y=2, button=2, modifiers=("Shift",))
    assert down == [PointerInput("down", 1, 2, button="right", modifiers="shift")]
    assert rig.send("pointer_move", x=3, y=4, button=0, modifiers=()) == [PointerInput("move", 3, 4)]
    assert rig.send("wheel", x=3, y=4, dx=0, dy=100) == [WheelInput(3, 4, dy=100)]
    assert rig.send("key_down", key="Enter") == [KeyInput("down", "Enter")]
    assert rig.send("char", data="é", modifiers=None) == [KeyInput("char", "é")]


def test_a_leave_during_a_drag_comes_once_after_the_release(rig):
    rig.send("pointer_down", x=1, y=2, button=1)
    assert rig.send("pointer_leave") == []
    up = rig.send("pointer_up", x=-5, y=2, button=1)
    assert up == [PointerInput("up", -5, 2), PointerInput("leave", -5, 2)]
    assert rig.send("pointer_leave") == []


def test_a_press_whose_release_was_lost_is_cancelled_by_the_next(rig):
    rig.send("pointer_down", x=1, y=2, button=1)
    assert [item.phase for item in rig.send("pointer_down", x=1, y=2, button=1)] == ["cancel", "down"]


@pytest.mark.parametrize("end", [lambda rig: rig.canvas.close(), lambda rig: rig.queue.detach(rig.source)])
def test_closing_the_canvas_or_detaching_cancels_the_press_and_ends_the_input(rig, end):
    rig.send("pointer_down", x=1, y=2, button=1)
    end(rig)
    assert rig.send("pointer_up", x=1, y=2, button=1) == [PointerInput("cancel", 1, 2)]
