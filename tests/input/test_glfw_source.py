import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pickframe_input import KeyInput, Log, PointerInput, WheelInput
from support import x11
from support.waiting import PATIENCE

pytestmark = pytest.mark.platform

# The window's top left is at (100, 100) on the screen.
STEPS = {
    "click": ["mousemove 120 130 mousemove 140 160 click 1"],
    "buttons and wheel": ["click 3 click 2 click 8 click 9 click 5 click 4 click 7"],
    "keys": ["keydown Shift_L keydown a click 1 keyup Shift_L keyup a key Left"],
    "symbols": ["key shift+1 ctrl+shift+2"],
    "alt graph": ["keydown 108 key 24 keyup 108"],
    "repeat": ["keydown b", "repeat", "keyup b"],
    "drag out": ["mousedown 1 mousemove 50 160", "mouseup 1", "mousemove 40 160"],
    "focus": [
        "mousemove 140 160 mousedown 1 mousedown 3 keydown Control_L",
        "windowfocus --sync OTHER",
        "mouseup 1 mouseup 3 keyup Control_L windowfocus --sync WINDOW",
        "click 1",
    ],
    "leave": ["mousemove 50 50"],
    "detach": ["mousemove 140 160 mousedown 2", "detach", "mouseup 2 click 3"],
}


def drive(display, folder, steps, **environment):
    script = Path(__file__).with_name("glfw_window.py")
    environment = {**os.environ, "DISPLAY": display, **environment}
    command = [sys.executable, "-W", "error", script, folder, json.dumps(steps)]
    subprocess.run(command, env=environment, check=True, timeout=PATIENCE)
    return {name: [replace(item, time=None) for item in list(Log(folder / name))[:-1]] for name in steps}


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glfw")
    with x11.xvfb() as xvfb:
        x11.add_alt_graph(xvfb)
        logs = drive(xvfb, folder, STEPS)
    return logs | {"earlier callback": json.loads((folder / "buttons").read_text())}


def mouse(phase, x=40, y=60, **fields):
    return PointerInput(phase, x, y, **fields)


def test_every_move_and_the_click_arrive(heard):
    assert heard["click"] == [mouse("move", 20, 30), mouse("move"), mouse("down"), mouse("up")]


def test_each_button_has_its_name_and_a_wheel_notch_is_100_down_or_right(heard):
    names = "right", "middle", "back", "forward"
    clicks = [mouse(phase, button=name) for name in names for phase in ("down", "up")]
    notches = [WheelInput(40, 60, dy=100), WheelInput(40, 60, dy=-100), WheelInput(40, 60, dx=100)]
    assert heard["buttons and wheel"] == clicks + notches


def test_keys_have_dom_names_and_an_up_is_named_like_its_down(heard):
    assert heard["keys"] == [
        KeyInput("down", "Shift", "shift"),
        KeyInput("down", "A", "shift"),
        KeyInput("char", "A", "shift"),
        mouse("down", modifiers="shift"),
        mouse("up", modifiers="shift"),
        KeyInput("up", "Shift"),
        KeyInput("up", "A"),
        KeyInput("down", "ArrowLeft"),
        KeyInput("up", "ArrowLeft"),
    ]


def test_a_held_key_repeats_its_down_and_has_one_up(heard):
    assert heard["repeat"].count(KeyInput("down", "b")) > 1
    assert heard["repeat"].index(KeyInput("up", "b")) == len(heard["repeat"]) - 1


def test_a_drag_goes_on_outside_and_leaves_after_the_release(heard):
    assert heard["drag out"] == [mouse("down"), mouse("move", -50), mouse("up", -50), mouse("leave", -50)]


def test_losing_focus_gives_one_cancel_and_no_up_and_the_next_click_works(heard):
    assert heard["focus"] == [
        mouse("move"),
        mouse("down"),
        mouse("down", button="right"),
        KeyInput("down", "Control", "control"),
        mouse("cancel", modifiers="control"),
        KeyInput("up", "Control"),
        mouse("down"),
        mouse("up"),
    ]


def test_leaving_the_window_gives_one_leave(heard):
    assert heard["leave"] == [mouse("leave")]


def test_detaching_cancels_and_the_earlier_callback_hears_clicks_before_and_after(heard):
    assert heard["detach"][-2:] == [mouse("down", button="middle"), mouse("cancel")]
    assert heard["earlier callback"][:2] == [0, 0]
    assert heard["earlier callback"][-4:] == [2, 2, 1, 1]


def test_positions_are_logical_pixels_on_a_hidpi_screen(xvfb, tmp_path):
    steps = {"click": ["mousemove 401 300 click 1"]}
    clicks = drive(xvfb, tmp_path, steps, WINDOW_DPI="192")["click"]
    assert (Log(tmp_path / "click").size, Log(tmp_path / "click").pixel_ratio) == ((200, 150), 2)
    assert clicks == [mouse(phase, 150.5, 100) for phase in ("move", "down", "up")]


def test_a_shifted_symbol_is_named_by_what_it_types(heard):
    keys = [(item.phase, item.key) for item in heard["symbols"] if item.key not in ("Shift", "Control")]
    assert keys == [("down", "!"), ("char", "!"), ("up", "!"), ("down", "2"), ("up", "2")]


def test_a_key_under_alt_graph_is_named_by_what_it_types(heard):
    assert heard["alt graph"][1:-1] == [KeyInput(phase, "ä") for phase in ("down", "char", "up")]
