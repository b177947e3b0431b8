"""A real glfw window on a private X server, in a process of its own, driven by xdotool."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import ImageGrab

from support import x11
from support.stage import describe, three_cards, trace
from support.waiting import PATIENCE, until


def environment(**variables):
    """The environment of a child process, on Vulkan unless told otherwise."""
    return os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | variables


class Window:
    """A running `support.window_program`."""

    def __init__(self, display, folder, cleanup, *arguments):
        self.display, self.log, self.errors = display, folder / "session.jsonl", folder / "stderr.txt"
        self.records, self.lines = [], queue.Queue()
        self.xdotool("mousemove 1500 1100")
        command = [sys.executable, "-m", "support.window_program", "three-cards", self.log, *arguments]
        stderr = cleanup.enter_context(self.errors.open("w"))
        self.process = cleanup.enter_context(
            subprocess.Popen(command, env=environment(DISPLAY=display), stdout=subprocess.PIPE, stderr=stderr)
        )
        reader = threading.Thread(target=self._read)
        reader.start()
        cleanup.callback(reader.join)
        cleanup.callback(self.process.kill)
        cleanup.callback(self.xdotool, "mouseup 1 keyup shift")
        self.wait_for("running")
        self.id = int(self.xdotool("search --sync --name three-cards"))
        self.xdotool(f"windowfocus --sync {self.id}")

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def xdotool(self, words):
        env = environment(DISPLAY=self.display)
        return subprocess.check_output(["xdotool", *words.split()], env=env, timeout=PATIENCE)

    def at(self, x, y, then=""):
        self.xdotool(f"mousemove --window {self.id} {x} {y} {then}")

    def wait_for(self, kind):
        """The next record of this type."""
        while line := self.lines.get(timeout=PATIENCE):
            self.records.append(json.loads(line))
            if self.records[-1]["type"] == kind:
                return self.records[-1]
        pytest.fail(f"the program ended without a {kind}:\n{self.errors.read_text()}")

    def event(self, kind, *fields):
        """These fields of the next event of this type."""
        event = self.wait_for(kind)["event"]
        return [event[field] for field in fields]

    def finish(self):
        """Wait for a clean end, and give all the events there were."""
        self.wait_for("ended")
        assert self.process.wait(PATIENCE) == 0, self.errors.read_text()
        return [record["event"] for record in self.records if "event" in record]

    def shows(self, picture):
        """Wait for the screen to show this picture in the window, and give True."""
        self.xdotool(f"windowmove --sync {self.id} 0 0")

        def is_shown():
            screen = ImageGrab.grab((0, 0, picture.shape[1], picture.shape[0]), xdisplay=self.display)
            return np.abs(np.asarray(screen, int) - picture[..., :3]).max() <= 1

        return until(is_shown, "the window never showed the picture")


@pytest.fixture
def open_window(xvfb, tmp_path):
    with ExitStack() as cleanup:
        yield lambda *arguments: Window(xvfb, tmp_path, cleanup, *arguments)


@pytest.mark.everyday
def test_a_real_window_delivers_clicks_wheel_and_keys_and_its_recording_replays_headless(open_window, make_app):
    window = open_window()
    window.at(80, 120, "click 1")
    assert window.event("click", "target", "position", "button") == ["a", [80, 120], "left"]
    window.at(160, 120, "keydown shift click 3 keyup shift")
    assert window.event("click", "target", "button", "modifiers") == ["b", "right", ["shift"]]
    window.at(250, 120, "click 2 click 5 click 4")
    assert window.event("click", "target", "button") == ["c", "middle"]
    (target, towards), (away,) = window.event("wheel", "target", "delta"), window.event("wheel", "delta")
    assert (target, towards[0], towards[1]) == ("c", 0, -away[1])
    assert towards[1] > 0
    window.xdotool("key x")
    assert [window.event(kind, "key") for kind in ("key_down", "char", "key_up")] == [["x"]] * 3

    window.xdotool(f"windowsize --sync {window.id} 640 480")
    window.at(160, 240, "click 1")
    click = window.wait_for("click")
    assert (click["event"]["target"], click["size"]) == ("a", [640, 480])
    assert window.shows(make_app(three_cards(), size=(640, 480)).snapshot())
    window.xdotool("mousemove 1500 1100")
    while window.event("pointer_leave", "target") != ["scene"]:
        pass

    x11.press_close_button(window.display, window.id)
    live = window.finish()
    assert window.errors.read_text() == ""
    scene = three_cards()
    replayed = trace(scene)
    make_app(scene).replay(window.log)
    assert list(map(describe, replayed)) == live


def test_lose_focus_mid_drag_gives_one_cancel_and_the_next_press_starts_afresh(open_window):
    window = open_window()
    window.at(80, 120, "mousedown 1")
    window.wait_for("pointer_down")
    window.at(160, 120)
    window.wait_for("pointer_move")
    x11.take_focus_away(window.display)
    window.wait_for("pointer_cancel")
    window.xdotool(f"mouseup 1 windowfocus --sync {window.id}")
    window.at(250, 120, "click 1")
    window.wait_for("click")
    window.at(160, 120, "mousedown 1")
    window.wait_for("pointer_down")
    x11.press_close_button(window.display, window.id)
    presses = [
        f"{event['type'].removeprefix('pointer_')} {event['target']}"
        for event in window.finish()
        if event["type"] in ("pointer_down", "pointer_up", "pointer_cancel", "click")
    ]
    assert presses == ["down a", "cancel a", "down c", "up c", "click c", "down b", "cancel b"]


def test_run_wakes_for_timers_and_threads_logs_a_failing_handler_and_ends_when_one_closes_the_app(
    open_window,
):
    window = open_window()
    window.xdotool("key t")
    draws = window.wait_for("key_up")["draws"]
    window.wait_for("timer")
    window.xdotool("key e key p")
    assert window.event("click", "target", "pointer") == ["c", ["touch", 0]]
    assert window.records[-1]["draws"] == draws
    window.xdotool("key q")
    window.finish()
    assert "ZeroDivisionError" in window.errors.read_text()


def test_on_a_hidpi_desktop_positions_are_logical_and_the_picture_has_every_pixel(open_window, xvfb, make_app):
    with x11.desktop_scale(xvfb, 2):
        window = open_window()
    window.at(161, 240, "click 1")
    click = window.wait_for("click")
    assert (click["event"]["target"], click["event"]["position"]) == ("a", [80.5, 120])
    assert click["size"] == [320, 240]
    assert window.shows(make_app(three_cards(), pixel_ratio=2).snapshot())


def refusal(error, options, **variables):
    """The message of the error that `pf.App` raises in a fresh process, which must then end normally."""
    program = (
        f"import pickframe as pf\ntry: pf.App(pf.Scene(), {options}).step()\nexcept pf.{error} as error: print(error)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", program],
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout


def test_no_display_gives_one_clear_message_with_the_cure():
    message = refusal("DisplayError", "")
    assert "display" in message.lower()
    assert "headless=True" in message


def test_no_adapter_gives_one_clear_message_with_the_cure(tmp_path):
    no_drivers = dict.fromkeys(
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"], str(tmp_path / "none.json")
    )
    assert "mesa-vulkan-drivers" in refusal("GpuError", "headless=True", **no_drivers)


def test_opengl_with_a_glfw_window_gives_one_clear_message_with_the_cure(xvfb):
    message = refusal("GpuError", "window='glfw'", DISPLAY=xvfb, WGPU_BACKEND_TYPE="OpenGL")
    assert "OpenGL" in message
    assert "Vulkan" in message


def test_a_window_that_grows_past_the_devices_textures_is_made_smaller_and_still_shows_what_is_hit(
    open_window, make_app
):
    window = open_window("4096")
    window.xdotool(f"windowsize {window.id} 4880 240")
    window.xdotool("key x")
    window.wait_for("key_up")
    until(lambda: b"3904x240" in window.xdotool(f"getwindowgeometry {window.id}"))
    window.xdotool(f"windowmove --sync {window.id} {160 - 1952} 0")
    picture = make_app(three_cards()).snapshot()[..., :3]
    until(lambda: np.array_equal(ImageGrab.grab((0, 0, 320, 240), xdisplay=window.display), picture))
    window.xdotool("mousemove 80 120 click 1")
    click = window.wait_for("click")
    assert (click["event"]["target"], click["size"]) == ("a", [3904, 240])
    assert "error" not in window.errors.read_text().lower()
