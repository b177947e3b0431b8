"""What is left once apps are closed."""

import gc
import threading
from pathlib import Path

import numpy as np
import pytest
import wgpu
from rendercanvas.offscreen import RenderCanvas

import pickframe as pf
from support.stage import A, B, card, collect, flat_scene, play, three_cards

pytestmark = pytest.mark.gpu


def census():
    objects = {name: row["count"] for name, row in wgpu.diagnostics.object_counts.get_dict().items()}
    return objects, set(threading.enumerate()), len(list(Path("/dev/fd").iterdir()))


def use_and_close(way, device):
    """A closed app that was left mid-press, with its events and whatever else its host would still hold."""
    scene = flat_scene(card("a", A, texture=np.full((4, 4, 4), 255, np.uint8)), card("b", B))
    scene.find("a").attach(pf.Manipulator())
    canvas = RenderCanvas(size=(320, 240)) if way == "canvas" else None
    options = {"canvas": canvas} if canvas else {"headless": True, "device": device if way == "device" else None}
    with pf.App(scene, size=(320, 240), **options) as app:
        events = collect(app.events)
        view = app.add_view(scene, rect=(200, 0, 120, 90))
        app.scheduler.schedule_relative(60, lambda *_: None)
        play(app, "down", A)
        selection = app.select([(0, 0), (320, 240)])
    assert "pointer_cancel" in [event.type for event in events]
    if canvas:
        canvas.close()
    return app, events, view, selection, canvas


@pytest.mark.parametrize(("way", "count"), [("headless", 200), ("canvas", 10), ("device", 5)])
@pytest.mark.slow
def test_closed_apps_hold_no_gpu_objects_threads_or_sockets_even_while_they_are_referenced(make_app, way, count):
    device = make_app(pf.Scene()).device
    use_and_close(way, device)  # compiles the pipelines that the shared device keeps
    gc.collect()
    gc.disable()
    try:
        before = census()
        kept = [use_and_close(way, device) for _ in range(count)]
        assert census() == before
    finally:
        gc.enable()
    assert all(app.closed and app.device is device for app, *_ in kept)


def test_dropping_a_second_device_leaves_the_first_one_picking(make_app):
    app = make_app(three_cards())
    pf.App(three_cards(), headless=True, device=wgpu.gpu.request_adapter_sync().request_device_sync()).close()
    gc.collect()
    assert app.pick(*A).node.name == "a"
