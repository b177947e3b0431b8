"""Prints what the bridge makes of a press in a glfw window that loses the focus, and of a click after that."""

import logging
import subprocess
import sys

import glfw
import pygfx as gfx
from rendercanvas.glfw import RenderCanvas

import pickframe.pygfx
from pickframe_input import rendercanvas_adapter as adapter
from support.pygfx_scenes import SIZE, flat_camera, scene_of, tile
from support.waiting import PATIENCE, until

logging.getLogger("pickframe").addHandler(logging.StreamHandler(sys.stdout))
other, canvas = RenderCanvas(size=SIZE), RenderCanvas(size=SIZE)
away, window = (glfw.get_x11_window(adapter.glfw_handle(each)) for each in (other, canvas))
app = pickframe.pygfx.attach(gfx.WgpuRenderer(canvas, ppaa="none"), scene_of(tile("tile")), flat_camera()).app
heard = []
app.scene.on("pointer_down", "pointer_cancel", "click").subscribe(lambda event: heard.append(event.type.value))
steps = (
    (f"windowfocus --sync {window} mousemove --sync --window {window} 100 75 mousedown 1", 1),
    (f"windowfocus --sync {away}", 2),
    (f"mouseup 1 windowfocus --sync {window} click 1", 4),
)
for words, count in steps:
    subprocess.run(["xdotool", *words.split()], check=True, timeout=PATIENCE)
    until(lambda count=count: len(heard) >= count, heard, lambda: (adapter.process_events(canvas), app.step(0)))
app.close()
print(*heard)
