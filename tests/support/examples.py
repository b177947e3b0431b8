"""Running an example as a user would, in a real window and with a real mouse."""

import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

from PIL import ImageGrab

from support import x11
from support.waiting import PATIENCE, until

EXAMPLES = Path(__file__).parents[2] / "examples"


def environment(**variables):
    return os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | variables


def is_red(color):
    return color[0] > 100 and color[0] > 2 * color[1]


def is_gold(color):
    return color[1] > 100 and color[1] > 0.7 * color[0] > 2 * color[2]


class Example:
    """An example and its window, moved to the screen's top left."""

    def __init__(self, name, display, folder, cleanup):
        self.display, self.errors, self.lines = display, folder / "stderr.txt", queue.Queue()
        self.xdotool("mousemove 1500 1100")
        command, stderr = [sys.executable, EXAMPLES / f"{name}.py"], cleanup.enter_context(self.errors.open("w"))
        env = environment(DISPLAY=display)
        self.process = cleanup.enter_context(
            subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True)
        )
        reader = threading.Thread(target=self._read)
        reader.start()
        cleanup.callback(reader.join)
        cleanup.callback(self.process.kill)
        self.id = int(self.xdotool(f"search --sync --onlyvisible --pid {self.process.pid}"))
        self.xdotool(f"windowmove --sync {self.id} 9 9")  # SDL takes a first move to (0, 0) for none at all
        self.xdotool(f"windowmove --sync {self.id} 0 0 windowfocus --sync {self.id}")

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line.strip())
        self.lines.put("(ended)")

    def xdotool(self, words):
        env = environment(DISPLAY=self.display)
        return subprocess.check_output(["xdotool", *words.split()], env=env, timeout=PATIENCE)

    def answers(self, words):
        self.xdotool(words)
        return self.lines.get(timeout=PATIENCE)

    def shows(self, position, is_right):
        """Wait for this pixel to have the right colour, and give True."""

        def is_shown():
            assert self.process.poll() is None, self.errors.read_text()
            screen = ImageGrab.grab((0, 0, 800, 400), xdisplay=self.display)
            return is_right(screen.getpixel(position)) and screen

        until(is_shown, f"the pixel at {position} never had the right colour").save(self.errors.with_name("screen.png"))
        return True

    def close(self):
        """Its exit status and complaints, once the window's close button has been pressed."""
        x11.press_close_button(self.display, self.id)
        return self.process.wait(PATIENCE), self.errors.read_text()
