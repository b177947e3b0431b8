"""What a GUI on a pygfx program's canvas takes is recorded, and is replayed to that GUI alone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.pygfx_scenes import flat_camera, scene_of, tile
from support.stage import told, trace

KINDS = "pointer_down", "pointer_move", "pointer_up", "wheel", "key_down", "key_up", "char"


@pytest.fixture
def program(make_host):
    """Its GUI listens where ImGui does. It takes the left half of the canvas, and while it is typing, letters."""

    def make(is_typing=False):
        host = make_host(scene_of(beneath := tile("beneath", size=200)), flat_camera())
        host.gui, host.events = [], trace(host.node(beneath), "pointer_down", "click")

        def hear(event):
            what = event.get("key", event.get("data"))
            if what != "":
                host.gui.append((event["event_type"], what or event["x"]))
            event["stop_propagation"] = event["x"] < 100 if what is None else is_typing and what != "!"

        host.canvas.add_event_handler(hear, *KINDS, order=-99)
        host.draw()
        return host

    return make


def test_the_gui_hears_again_what_it_took_and_what_a_node_held(program, tmp_path):
    live, again = program(), program()
    with live.app.record(log := tmp_path / "log.jsonl"):
        live.mouse(("move", 10, 9), ("wheel", 11, 9, 100), ("down", 10, 9), ("up", 150, 9))
        live.drag((110, 9), (130, 9))
    again.app.replay(log, check=True)
    assert list(dict.fromkeys(again.gui)) == live.gui
    assert told(again.events) == told(live.events) == "down beneath"


def test_a_press_whose_up_the_gui_takes_is_cancelled(program, tmp_path):
    live, again = program(), program()
    recorded, replayed = (trace(each.app.scene, "pointer_down", "pointer_cancel") for each in (live, again))
    with live.app.record(log := tmp_path / "log.jsonl"):
        live.mouse(("down", 110, 9), ("up", 90, 9))
        live.draw()
    again.app.replay(log, check=True)
    assert told(recorded) == told(replayed) == "down beneath, cancel beneath"


@pytest.mark.parametrize("by_driver", [False, True])
def test_what_is_typed_into_the_gui_is_masked_though_it_lets_a_key_pass(program, tmp_path, by_driver):
    with (host := program(is_typing=True)).app.record(log := tmp_path / "log.jsonl"):
        if by_driver:
            Driver(host.app).type("q!\n")
        for key in () if by_driver else ("q", "!", "Enter"):
            for kind in "key_down", "key_up":
                host.canvas.submit_event({"event_type": kind, "key": key, "modifiers": ()})
        host.draw()
    lines = map(json.loads, log.read_text().splitlines())
    assert [line["key"] for line in lines if line.get("phase") == "down"] == ["*", "*", "Enter"]


@pytest.mark.parametrize(("x", "logged"), [(10, "*z"), (150, "qz")])
def test_a_key_is_masked_until_the_gui_can_say_what_its_click_began_and_is_not_lost(program, tmp_path, x, logged):
    heard = trace((host := program()).app.scene, "key_down")
    with host.app.record(log := tmp_path / "log.jsonl"):
        host.mouse(("down", x, 9), ("up", x, 9))
        for key in "qz":
            host.canvas.submit_event({"event_type": "key_down", "key": key, "modifiers": ()})
            for _ in range(2):
                host.draw()
    assert "".join(json.loads(line).get("key", "") for line in log.read_text().splitlines()) == logged
    assert [event.key for event in heard] == ["q", "z"]


def test_the_gui_may_be_the_keypad_of_a_secret_field_and_is_then_left_out(program, tmp_path):
    (host := program()).app.scene.attach(pf.StringSensor(secret=True))
    with host.app.record(log := tmp_path / "log.jsonl"):
        host.mouse(("down", 10, 9), ("up", 10, 9))
    assert (len(host.gui), "pointer" in log.read_text()) == (2, False)


@pytest.mark.platform
def test_fastplotlibs_toolbar_menu_and_a_panel_replay(tmp_path):
    """In a process of its own, since ImGui changes the glfw of later windows."""
    command = sys.executable, "-m", "pygfx_bridge.gui_program", tmp_path / "log.jsonl"
    ended = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    assert (ended.returncode, "Error" in ended.stderr) == (0, False), ended.stderr
