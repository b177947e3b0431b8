"""Dispatch on its own: hits are written by hand, and there is no App and no GPU."""

from collections import deque

import pytest
from reactivex import never

import pickframe as pf
from pickframe.events.dispatcher import Dispatcher
from pickframe.events.emitter import Emitter
from pickframe.events.listener_index import ListenerIndex
from pickframe.gestures.focus import Focus
from pickframe.gestures.keyboard import Keyboard
from pickframe.gestures.stage import Gestures
from pickframe.picking.pick_stage import Picked
from pickframe.scene.view import Window
from pickframe.scene.viewports import Views
from pickframe_input import QueuedInput
from support.stage import group, told, trace


@pytest.fixture
def scene():
    scene = pf.Scene(name="scene")
    scene.add(group("pair", pf.Node(name="a"), pf.Node(name="b")))
    return scene


@pytest.fixture
def script(scene, monkeypatch):
    """Dispatches steps such as "down a", in which the name says what was hit."""
    monkeypatch.setattr("wgpu.gpu", None)
    views = Views(Window((100, 100), 1))
    view, emitter = views.add(scene), Emitter(views)
    listeners = ListenerIndex(views)
    keyboard = Keyboard(views, emitter, listeners, Focus(views, emitter, lambda: 0.0), lambda: 0.0)
    dispatcher = Dispatcher(views, emitter, Gestures(views, emitter, listeners, never(), pytest.fail), keyboard)

    def picked(phase, name):
        hit = pf.Hit(scene.find(name), (0, 0, 0), (0, 0, 1), (0, 0, 0), None, 5, 0, None)
        return Picked(QueuedInput(pf.PointerInput(phase, 50, 50)), hit, view)

    def run(*steps, now=0.0):
        errors = []
        dispatcher.dispatch(deque(picked(*step.split()) for step in steps), now, errors)
        assert not errors

    return run


def test_a_press_and_release_on_one_node_is_a_click(scene, script):
    events = trace(scene)
    script("down a", "up a")
    assert told(events) == "over a, enter scene, enter pair, enter a, down a, up a, click a"


def test_a_press_captures_the_pointer_while_hover_follows_the_hits(scene, script):
    script("down a")
    events = trace(scene)
    script("move b")
    assert told(events) == "out a, leave a, over b, enter b, move a"


def test_time_and_removal_need_no_input(scene, script):
    events = trace(scene, "long_press", "pointer_cancel")
    script("down a")
    script(now=0.5)
    scene.find("pair").remove(scene.find("a"))
    script(now=0.6)
    assert told(events) == "long_press a, cancel a"
