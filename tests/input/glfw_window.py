"""Runs in a process of its own: opens a real window, drives it with xdotool and logs what it heard.

Usage: glfw_window.py FOLDER STEPS, where STEPS is a JSON object of names and lists of commands. A command is
"detach", "repeat" to wait for a held key to repeat, or one for xdotool.
"""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import glfw
from rendercanvas.glfw import GlfwRenderCanvas

from pickframe_input import InputQueue, LogWriter, Pick
from pickframe_input.glfw_source import GlfwSource
from support.waiting import let_pass, until


def start_glfw(dpi):
    """Start glfw on a screen of this density, which it reads once, and leave the server as it was."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
    resource_manager, string = ctypes.c_ulong(23), ctypes.c_ulong(31)  # Predefined atoms.
    setting = f"Xft.dpi: {dpi}\n".encode()
    x11.XChangeProperty(display, root, resource_manager, string, 8, 0, setting, len(setting))
    x11.XSync(display, False)
    glfw.init_hint(glfw.PLATFORM, glfw.PLATFORM_X11)
    glfw.init()
    x11.XDeleteProperty(display, root, resource_manager)
    x11.XCloseDisplay(display)


def main(folder, steps):
    start_glfw(os.environ.get("WINDOW_DPI", "96"))
    other, canvas = GlfwRenderCanvas(size=(50, 50)), GlfwRenderCanvas(size=(200, 150))
    glfw.set_window_pos(other._window, 1000, 900)
    glfw.set_window_pos(canvas._window, 100, 100)
    ids = {"WINDOW": glfw.get_x11_window(canvas._window), "OTHER": glfw.get_x11_window(other._window)}

    def xdotool(command):
        subprocess.run(["xdotool", *(str(ids.get(word, word)) for word in command.split())], check=True)
        glfw.get_cursor_pos(canvas._window)  # A round trip: every earlier event has now arrived.
        glfw.poll_events()

    xdotool("mousemove 900 800 windowfocus --sync WINDOW")
    buttons = []
    glfw.set_mouse_button_callback(canvas._window, lambda window, button, *_: buttons.append(button))
    queue = InputQueue()
    source = queue.attach(GlfwSource(canvas))
    for name, commands in steps.items():
        for command in commands:
            if command == "detach":
                queue.detach(source)
            elif command == "repeat":
                until(lambda: len(queue) > 2, "the key's down and its text never came again", glfw.poll_events)
            else:
                xdotool(command)
                let_pass(0.025)  # glfw takes a release and a press within 20 ms for auto-repeat.
        with LogWriter(folder / name, canvas.get_logical_size(), canvas.get_pixel_ratio(), 0) as writer:
            writer.write(*(item for entry in queue.take() for item in entry.samples), Pick())
    (folder / "buttons").write_text(json.dumps(buttons))
    queue.attach(GlfwSource(canvas))  # Stopping it must not touch the destroyed window.
    canvas.close()
    queue.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
