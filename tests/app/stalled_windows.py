"""Real clicks in three kinds of window, which share one process and so its stalls. Prints what each heard, as JSON."""

import json
import subprocess
import time
from functools import partial

import glfw
import pygfx as gfx
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from rendercanvas import glfw as glfw_backend
from rendercanvas import qt as qt_backend

import pickframe as pf
import pickframe.pygfx
from app.platform_program import open_app
from pickframe.constants import DOUBLE_CLICK_TIME
from pickframe_input import rendercanvas_adapter as adapter
from support.pygfx_scenes import SIZE, flat_camera, scene_of, tile
from support.stage import three_cards
from support.waiting import PATIENCE, let_pass, until

CLICK, KEY_AND_WHEEL = "mousedown 1 mouseup 1", "keydown --delay 0 x keyup --delay 0 x mousedown 4 mouseup 4"

own, own_window = open_app()
shared, qt = glfw_backend.RenderCanvas(size=SIZE), qt_backend.RenderCanvas(size=SIZE)
apps = {
    "glfw": own,
    "pygfx on glfw": pickframe.pygfx.attach(gfx.WgpuRenderer(shared), scene_of(tile("tile")), flat_camera()).app,
    "qt canvas": pf.App(three_cards(), canvas=qt, draw=False),
}
glfw.set_window_pos(own_window, 0, 0)
glfw.set_window_pos(adapter.glfw_handle(shared), 300, 0)
qt.move(600, 0)
PLACES = {name: 300 * place + 100 for place, name in enumerate(apps)}
heard = {name: [] for name in apps}
for name, app in apps.items():
    kinds = "pointer_down", "pointer_move", "pointer_up", "click", "double_click", "long_press"
    app.scene.on(*kinds).subscribe(lambda event, name=name: heard[name].append(event.type.value))
started = time.perf_counter()


def turn():
    own.step(time.perf_counter() - started - own.time)
    adapter.process_events(shared)
    QApplication.processEvents()
    for name in "pygfx on glfw", "qt canvas":
        apps[name].step()


def in_each(words, y):
    return " ".join(f"mousemove {x} {y} {words}" for x in PLACES.values())


def xdotool(words):
    subprocess.run(["xdotool", *words.split()], check=True, timeout=PATIENCE)


def take(name):
    told = [kind for kind in heard[name] if not kind.startswith("pointer")]
    heard[name].clear()
    return told


def outcome(presses):
    until(lambda: all(each.count("pointer_up") == presses for each in heard.values()), heard, turn)
    return {name: take(name) for name in apps}


def slow_clicks_in_a_stall(y):
    xdotool(f"{in_each(f'{CLICK} {KEY_AND_WHEEL}', y)} sleep 0.45 {in_each(CLICK, y)}")
    return outcome(2)


def double_click_round_a_stall(y):
    """None if a busy machine sent the clicks too far apart."""
    start = time.perf_counter()
    xdotool(in_each(CLICK, y))
    until(lambda: all("click" in each for each in heard.values()), heard, turn)
    xdotool(in_each(f"{KEY_AND_WHEEL} {CLICK}", y))
    was_quick = time.perf_counter() - start < DOUBLE_CLICK_TIME
    let_pass(0.55)  # which also makes the second press as old as a long one
    told = outcome(2)
    return told if was_quick else None


def drag_out_and_back(y):
    for name, x in PLACES.items():
        xdotool(f"mousemove {x} {y}")
        until(lambda name=name: "pointer_move" in heard[name], heard, turn)
        xdotool("mousedown 1 mousemove_relative 30 0 mousemove_relative -- -30 0 mouseup 1")
    return outcome(1)


def presses_in_a_host_that_draws_slowly(name):
    """A short press whose release comes during the host's draw, and then one that is held."""
    start = time.perf_counter()
    xdotool(f"mousemove {PLACES[name]} 130 mousedown 1")
    until(lambda: "pointer_down" in heard[name], heard, turn)
    xdotool("mouseup 1")
    was_quick = time.perf_counter() - start < DOUBLE_CLICK_TIME
    let_pass(0.55)
    apps[name].step()
    xdotool("mousedown 1")
    until(lambda: heard[name].count("pointer_down") == 2 and "long_press" in heard[name][-2:], heard, turn)
    xdotool("mouseup 1")
    until(lambda: heard[name].count("pointer_up") == 2, heard, turn)
    told = take(name)
    return told if was_quick else None


until(qt.windowHandle().isExposed, "Qt's window never showed", turn)
glfw.focus_window(own_window)
heights = {slow_clicks_in_a_stall: 20, double_click_round_a_stall: 60, drag_out_and_back: 100}
results = {scenario.__name__: until(partial(scenario, y)) for scenario, y in heights.items()}
print(json.dumps(results | {"slow host": until(partial(presses_in_a_host_that_draws_slowly, "pygfx on glfw"))}))
for app in apps.values():
    app.close()
assert QApplication.testAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents)
