"""rendercanvas may rename a private member in any release. These tests then fail, and say which."""

import inspect
import re

import pytest
from rendercanvas.base import BaseRenderCanvas, WrapperRenderCanvas
from rendercanvas.contexts import BaseContext
from rendercanvas.glfw import GlfwRenderCanvas
from rendercanvas.offscreen import OffscreenRenderCanvas

from pickframe_input import rendercanvas_adapter as adapter

OWNERS = {
    "_determine_size": GlfwRenderCanvas,
    "_draw_frame": BaseRenderCanvas,
    "_events": BaseRenderCanvas,
    "_present_info": BaseContext,
    "_process_events": BaseRenderCanvas,
    "_rc_canvas_group": BaseRenderCanvas,
    "_rc_set_size_dict": BaseContext,
    "_size_info": BaseRenderCanvas,
    "_subwidget": WrapperRenderCanvas,
    "_window": GlfwRenderCanvas,
}


@pytest.mark.parametrize("name", OWNERS)
def test_rendercanvas_still_has_the_private_name(name):
    owner = OWNERS[name]
    found = name in vars(owner) or re.search(rf"\bself\.{name}\b", inspect.getsource(owner))
    assert found, f"rendercanvas's {owner.__name__} no longer has {name}: update {adapter.__name__}"


def test_every_private_name_that_the_adapter_uses_is_checked():
    assert set(re.findall(r'[."](_[a-z]\w*)', inspect.getsource(adapter))) == set(OWNERS)


@pytest.mark.parametrize("deliver", [adapter.process_events, adapter.flush_events])
def test_queued_events_reach_their_handlers(deliver):
    canvas, heard = OffscreenRenderCanvas(), []
    canvas.add_event_handler(heard.append, "key_down")
    canvas.submit_event({"event_type": "key_down", "key": "a"})
    deliver(canvas)
    assert [event["key"] for event in heard] == ["a"]


def test_a_canvas_gives_its_draw_function_and_an_offscreen_one_has_no_loop():
    canvas = OffscreenRenderCanvas()
    canvas.request_draw(print)
    assert (adapter.draw_function(canvas), adapter.loop_of(canvas)) == (print, None)
