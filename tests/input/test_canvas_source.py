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


def test_a_press_refused_on_overflow_ends_with_its_release_and_the_mouse_then_moves_again(rig, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("pickframe_input.queue.MAX_QUEUED", 0)
        assert rig.send("pointer_down", x=1, y=2, button=1) == []
    assert "refused 1 of 1" in caplog.text
    assert rig.send("pointer_move", x=3, y=4) == rig.send("pointer_up", x=3, y=4, button=1) == []
    assert rig.send("pointer_move", x=5, y=6) == [PointerInput("move", 5, 6)]


@pytest.mark.parametrize("other", ["another source", "push"])
def test_a_mouse_neither_ends_nor_waits_for_a_press_that_came_from_elsewhere(rig, other):
    canvas = OffscreenRenderCanvas()
    rig.queue.attach(CanvasSource(canvas))
    if other == "push":
        rig.queue.push(PointerInput("down", 9, 9))
    else:
        canvas.submit_event({"event_type": "pointer_down", "x": 9, "y": 9, "button": 1})
        canvas._events.flush()
    rig.queue.take()
    assert rig.send("pointer_up", x=1, y=2, button=1) == []
    assert [item.phase for item in rig.send("pointer_down", x=1, y=2, button=2)] == ["down"]
    assert [item.phase for item in rig.send("pointer_up", x=1, y=2, button=2)] == ["up"]
    assert [item.phase for item in rig.send("pointer_leave")] == ["leave"]
    rig.queue.detach(rig.source)
    assert len(rig.queue) == 0
    canvas.close()


def test_a_drag_that_other_input_cancelled_still_leaves_on_its_release(rig):
    rig.send("pointer_down", x=1, y=2, button=1)
    rig.send("pointer_leave")
    rig.queue.push(PointerInput("cancel", 1, 2))
    assert [item.phase for item in rig.send("pointer_up", x=-5, y=2, button=1)] == ["cancel", "leave"]


def submit_moves(rig, *places, **fields):
    for x in places:
        rig.canvas.submit_event({"event_type": "pointer_move", "x": x, "y": 0, **fields})


def samples(rig):
    rig.canvas._events.flush()
    return [item for entry in rig.queue.take() for item in entry.samples]


def test_moves_that_the_canvas_merges_all_arrive_unless_an_earlier_handler_stops_their_event(rig):
    rig.canvas.add_event_handler(lambda event: event.update(stop_propagation=event["x"] == 2), "pointer_move", order=-1)
    submit_moves(rig, 1, 2)
    submit_moves(rig, 3, 40, 5, modifiers=("Shift",))
    assert [item.x for item in samples(rig)] == [3, 40, 5]


def test_a_source_hears_merged_moves_after_an_earlier_one_is_detached(rig):
    rig.queue.attach(CanvasSource(rig.canvas))
    rig.queue.detach(rig.source)
    submit_moves(rig, 1, 2)
    assert [item.x for item in samples(rig)] == [1, 2]


def test_a_browsers_events_keep_their_intervals(rig):
    submit_moves(rig, 1, time_stamp=500.0)
    submit_moves(rig, 2, time_stamp=501.25)
    first, second = samples(rig)
    assert second.time - first.time == pytest.approx(1.25)
