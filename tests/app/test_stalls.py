"""A slow frame never turns a click into something else, in real windows."""

import json
import math
import os
import subprocess
import sys
import threading
import time

import pytest

from pickframe.constants import DOUBLE_CLICK_TIME, LONG_PRESS_TIME
from support import x11
from support.waiting import PATIENCE


@pytest.fixture
def perform(xvfb, tmp_path):
    """Send `before`, and `during` once the window has stalled. Gives the clicks and long presses that follow.

    A busy machine can stretch a short click into a long press. So if sending `before` takes `within` seconds or more,
    that window is closed, whatever it has heard, and a new one is opened.
    """
    tmp_path.chmod(0o700)
    env = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan", "QT_QPA_PLATFORM": "xcb"}
    env["XDG_RUNTIME_DIR"] = str(tmp_path)

    def xdotool(words):
        return subprocess.check_output(["xdotool", *words.split()], env=env, text=True, timeout=PATIENCE)

    def attempt(window, when, seconds, before, during, within):
        command = [sys.executable, "-m", "support.stalling_program", window, when, str(seconds)]
        xdotool("mousemove 1500 1100")
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            watchdog = threading.Timer(PATIENCE, process.kill)
            watchdog.start()
            heard = []

            def wait_for(kind):
                while not heard or heard[-1]["type"] != kind:
                    heard.append(json.loads(process.stdout.readline() or pytest.fail(f"no {kind} after {heard}")))

            try:
                wait_for("ready")
                window_id = xdotool("search --sync --onlyvisible --name stalling").split()[0]
                xdotool(f"windowfocus --sync {window_id} mousemove --window {window_id} 80 120")
                start = time.monotonic()
                xdotool(before)  # it ends only after the X server has stamped every event
                if time.monotonic() - start >= within:
                    return None
                wait_for("stalling")
                xdotool(f"{during} key x")
                print(file=process.stdin, flush=True)
                wait_for("key_up")
            finally:
                watchdog.cancel()
                process.kill()
                xdotool("mouseup 1 keyup shift")
        events = [event for event in heard if "ahead" in event]
        assert all(event["ahead"] <= 0 for event in events)
        return [event["type"] for event in events[:-1]]

    def perform(window, when, seconds, before, during="", within=math.inf):
        deadline = time.monotonic() + PATIENCE
        while (events := attempt(window, when, seconds, before, during, within)) is None:
            assert time.monotonic() < deadline, f"xdotool never sent {before!r} within {within} s"
        return events

    return perform


@pytest.mark.parametrize("window", ["glfw", "qt", "glfw canvas", "qt canvas"])
def test_a_short_click_whose_down_handler_is_slow_is_a_click(perform, window):
    assert perform(window, "pointer_down", 0.6, "mousedown 1 sleep 0.06 mouseup 1", within=LONG_PRESS_TIME) == ["click"]


@pytest.mark.parametrize("window", ["qt", "qt canvas"])
def test_a_short_click_during_which_the_qt_host_stalls_is_a_click(perform, window):
    assert perform(window, "host", 0.6, "mousedown 1 sleep 0.2 mouseup 1", within=LONG_PRESS_TIME) == ["click"]


def test_in_qt_a_double_click_whose_first_handler_is_slow_is_a_double_click(perform):
    twice = "mousedown 1 mouseup 1 sleep 0.12 mousedown 1 mouseup 1"
    assert perform("qt", "click", 0.45, twice, within=DOUBLE_CLICK_TIME) == ["click", "click", "double_click"]


def test_in_qt_two_clicks_far_apart_during_a_stall_are_no_double_click(perform):
    assert perform("qt", "key_down", 0, "keydown shift", "click 1 sleep 1.5 click 1") == ["click", "click"]


def test_in_qt_a_press_that_is_held_during_a_stall_is_long(perform):
    assert perform("qt", "key_down", 0, "keydown shift", "mousedown 1 sleep 0.7 mouseup 1") == ["long_press"]


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    with x11.xvfb() as display:
        env = os.environ | {"DISPLAY": display, "WGPU_BACKEND_TYPE": "Vulkan", "QT_QPA_PLATFORM": "xcb"}
        env["XDG_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("runtime"))
        command = [sys.executable, "-m", "app.stalled_windows"]
        return json.loads(subprocess.check_output(command, env=env, timeout=PATIENCE))


@pytest.mark.platform
@pytest.mark.parametrize("window", ["glfw", "pygfx on glfw", "qt canvas"])
@pytest.mark.parametrize(
    ("scenario", "events"),
    [
        ("slow_clicks_in_a_stall", ["click", "click"]),
        ("double_click_round_a_stall", ["click", "click", "double_click"]),
        ("drag_out_and_back", []),
    ],
)
def test_a_stall_neither_makes_nor_loses_a_click_or_a_double_click(stalled, window, scenario, events):
    assert stalled[scenario][window] == events


@pytest.mark.platform
def test_in_a_host_that_draws_slowly_only_a_held_press_is_long(stalled):
    assert stalled["slow host"] == ["click", "long_press"]
