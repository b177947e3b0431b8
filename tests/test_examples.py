"""Each example runs as a user would run it; those with a window get a real one, and a real mouse."""

import os
import queue
import runpy
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image, ImageGrab

import pickframe as pf
from pickframe.testing import Driver
from support import x11

EXAMPLES = Path(__file__).parents[1] / "examples"
PATIENCE = 30  # seconds; only a failing test waits this long


def environment(**variables):
    return os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | variables


def is_red(color):
    return color[0] > 100 and color[0] > 2 * color[1]


def is_gold(color):
    return color[1] > 100 and color[1] > 0.7 * color[0] > 2 * color[2]


class Example:
    """An example whose window has its name, moved to the screen's top left."""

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
        self.id = int(self.xdotool(f"search --sync --onlyvisible --name ^{name}"))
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
        """Whether this pixel comes to have the right colour."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self.process.poll() is None:
            screen = ImageGrab.grab((0, 0, 800, 400), xdisplay=self.display)
            if is_right(screen.getpixel(position)):
                screen.save(self.errors.with_name("screen.png"))
                return True
            time.sleep(0.05)
        return False

    def close(self):
        """Its exit status and complaints, once the window's close button has been pressed."""
        x11.press_close_button(self.display, self.id)
        return self.process.wait(PATIENCE), self.errors.read_text()


@pytest.fixture
def start(xvfb, tmp_path):
    with ExitStack() as cleanup:
        yield lambda name: Example(name, xvfb, tmp_path, cleanup)


def test_host_canvas_shows_what_an_asyncio_task_does_after_a_click(start):
    example = start("host_canvas")
    assert example.shows((320, 200), is_red)
    assert example.answers("mousemove 320 200 click 1") == "the cube is gold"
    assert example.shows((320, 200), is_gold)
    assert example.close() == (0, "")


def test_host_texture_draws_the_clicked_ball_over_the_hosts_chequerboard(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "host_texture.py"], cwd=tmp_path, timeout=PATIENCE, check=True)
    with Image.open(tmp_path / "host_texture.png") as picture:
        assert is_gold(picture.getpixel((320, 200)))
        assert [picture.getpixel((x, 20)) for x in (20, 60)] == [(40, 60, 90, 255), (70, 100, 140, 255)]


def test_own_renderer_drags_what_its_own_shader_draws_and_zooms_its_own_camera(start):
    example = start("own_renderer")
    assert example.shows((170, 200), is_red)
    drag = "mousemove 170 200 mousedown 1 mousemove 150 150 mousemove 100 80 mouseup 1"
    assert example.answers(drag) == "let go of red; colour passes: 0"
    assert example.shows((100, 80), is_red)
    assert example.shows((170, 200), lambda color: max(color) < 100)
    assert (
        example.answers("mousemove 600 380 click --repeat 5 --delay 20 5 click 1")
        == "let go of nothing; colour passes: 0"
    )
    assert example.shows((184, 126), is_red)
    assert example.answers("mousemove 184 126 click 1") == "let go of red; colour passes: 0"
    status, complaints = example.close()  # drivers chatter when a program opens a device of its own
    assert (status, "Traceback" in complaints) == (0, False)


def test_own_renderer_replays_headless_though_it_moved_its_own_camera(make_app, tmp_path):
    example, log = runpy.run_path(str(EXAMPLES / "own_renderer.py")), tmp_path / "session.jsonl"

    def begin():
        device = make_app(pf.Scene()).device
        renderer = example["Renderer"](device, "rgba8unorm-srgb")
        return renderer, make_app(renderer.scene, size=(640, 400), device=device, draw=False)

    renderer, app = begin()
    with app.record(log):
        for distance, name in (5, "red"), (12, "teal"):
            renderer.look(distance, 640 / 400)
            Driver(app).drag(name, by=(20, -60))
    again, app = begin()
    app.replay(log, check=True)
    assert [node.translation for node in again.things] == [node.translation for node in renderer.things]
    assert [node.translation[1] > 0.3 for node in again.things] == [True, False, True]


def test_views_tells_which_view_each_click_was_in(start):
    example = start("views")
    assert example.shows((400, 370), is_gold)
    assert example.answers("mousemove 120 200 click 1") == "cube in the front view"
    assert example.answers("mousemove 680 200 click 1") == "ball in the top view"
    assert example.answers("mousemove 400 370 click 1") == "button in the overlay view"
    assert example.answers("mousemove 700 370 click 1") == "nothing in the top view"
    assert example.close() == (0, "")
