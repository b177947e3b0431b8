"""The SDL window on real X and Wayland servers. Windows start slowly, so each test checks many things."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PIL import ImageGrab

import pickframe as pf
from pickframe_demos import photos
from support import x11
from support.remote import await_picture, find_window, remote, xdotool
from support.stage import collect, describe
from support.waiting import PATIENCE, let_pass, until
from support.weston import weston
from support.xorg import pinch_and_drag, xorg

HERE = Path(__file__).parent


def photo_table(display, log):
    return remote(display, HERE / "program.py", log)


@pytest.mark.gpu
@pytest.mark.platform
def test_two_real_fingers_pinch_while_a_third_drags_and_the_recording_replays_the_same(tmp_path, make_app):
    log = tmp_path / "touches.jsonl"
    with xorg() as desk, x11.desktop_scale(desk.display, 2), photo_table(desk.display, log) as table:
        window = find_window(desk.display, table)
        assert table.ask("app.size, app.pixel_ratio") == [[480, 300], 2]
        before = table.ask("state()")
        (ax, ay), (bx, by) = before["at"]["photo 1"], before["at"]["photo 4"]
        fingers = partial(pinch_and_drag, desk, (ax, ay), (bx, by))
        fingers("down", 0)
        for step in range(1, 11):
            fingers("move", step / 10)
        goal = pytest.approx((bx - 30.25, by - 40), abs=0.1)
        until(lambda: table.ask("state()")["at"]["photo 4"] == goal, "the third finger's photo never arrived")
        held = table.ask("state()")
        assert held["scale"] == pytest.approx({**before["scale"], "photo 1": 1.5}, abs=0.01)
        assert held["at"]["photo 1"] == pytest.approx((ax, ay), abs=0.1)
        await_picture(desk.display, table, tmp_path)
        fingers("up", 1)
        table.events("pointer_up", 3)

        desk.touch("down", 1, 2 * ax, 2 * ay)
        downs = table.events("pointer_down", 4)
        assert [down["pointer"] for down in downs] == [["touch", number] for number in (0, 1, 2, 0)]
        assert (downs[0]["position"], downs[0]["pressure"]) == (pytest.approx([ax - 28, ay], abs=0.05), 1)
        x11.take_focus_away(desk.display)
        table.events("pointer_cancel", 1)
        desk.touch("up", 1, 2 * ax, 2 * ay)
        xdotool(desk.display, "mousemove", 900, 20, "click", 3)  # all that the touches caused comes before this
        assert [up["pointer"][0] for up in table.events("pointer_up", 4)] == ["touch"] * 3 + ["mouse"]
        assert table.events("pointer_up")[-1]["position"] == [450, 10]
        assert not [click for click in table.events("click") if click["pointer"][0] == "touch"]

        live = table.ask("events")
        x11.press_close_button(desk.display, window)
        assert (table.process.wait(PATIENCE), table.process.stderr.read()) == (0, "")
    app = make_app(pf.Scene(), size=(480, 300))
    photos.build(app)
    replayed = collect(app.events.filter(lambda event: hasattr(event, "position")).map(describe))
    with pytest.warns(UserWarning, match="No such work came"):  # the log also has this test's questions
        app.replay(log, check=True, timeout=0)
    assert json.loads(json.dumps(replayed[: len(live)])) == live


@pytest.mark.gpu
def test_mouse_wheel_keys_text_cursor_resize_hiding_sleep_and_ctrl_c(xvfb, tmp_path):
    x11.add_alt_graph(xvfb)
    with photo_table(xvfb, tmp_path / "log.jsonl") as table:
        window = find_window(xvfb, table)
        xdotool(xvfb, "mousemove", 80, 75, "click", 5, "click", 7, "keydown", "ctrl", "click", 3, "keyup", "ctrl")
        (down,) = table.events("pointer_down", 1)
        assert (down["position"], down["button"], down["modifiers"]) == ([80, 75], "right", ["control"])
        wheels = [(wheel["position"], wheel["delta"]) for wheel in table.events("wheel")]
        assert wheels == [([80, 75], [0, 100]), ([80, 75], [100, 0])]

        table.ask("nodes['photo 1'].attach(pf.TouchSensor())")
        xdotool(xvfb, "mousemove", 81, 75)
        table.wait("has_hand()")
        xdotool(xvfb, "mousemove", 2, 2)
        table.wait("not has_hand()")

        xdotool(xvfb, "key", "shift+a", "shift+2", "Left", "ctrl+1", "space", "Return", "F5")
        xdotool(xvfb, "keydown", 108, "key", 24, "keyup", 108)
        names = ["Control", "Shift", "A", "Shift", "@", "ArrowLeft", "Control", "1", " ", "Enter", "F5", "Alt", "ä"]
        assert sorted(up["key"] for up in table.events("key_up", len(names))) == sorted(names)
        assert [key["key"] for key in table.events("key_down")] == names
        assert [char["key"] for char in table.events("char")] == ["A", "@", " ", "ä"]

        table.ask("events.clear()")
        try:
            xdotool(xvfb, "keydown", "b", "mousemove", 80, 75, "mousedown", 1, "mousemove", 700, 75)
            table.wait("[700, 75] in [event.get('position') for event in events]")  # a drag goes on outside
            assert {key["key"] for key in table.events("key_down", 2) + table.events("char", 2)} == {"b"}
            assert not table.events("key_up")
            x11.take_focus_away(xvfb)
            assert len(table.events("pointer_cancel", 1)) == len(table.events("key_up", 1)) == 1
        finally:
            xdotool(xvfb, "keyup", "b", "mouseup", 1)

        xdotool(xvfb, "windowsize", window, 400, 320)
        table.wait("app.size == (400, 320)")
        assert not table.events("pointer_up")

        xdotool(xvfb, "windowunmap", "--sync", window)
        table.wait("sdl2.SDL_GetWindowFlags(sdl2.SDL_GetWindowFromID(1)) & 0x48")  # hidden or minimised
        draws = table.ask("setattr(app.scene, 'background', 'teal') or app.stats.draws")
        assert table.ask("app.stats.draws") == draws
        xdotool(xvfb, "windowmap", "--sync", window, "windowmove", window, 0, 0)
        until(lambda: ImageGrab.grab(xdisplay=xvfb).getpixel((1, 318)) == (0, 128, 128), "it stayed blank")
        await_picture(xvfb, table, tmp_path)
        table.ask("[setattr(nodes[name], 'scale', 0.5) for name in ('photo 1', 'photo 4')]")
        await_picture(xvfb, table, tmp_path)
        xdotool(xvfb, "windowunmap", "--sync", window, "windowmap", "--sync", window, "windowmove", window, 0, 0)
        await_picture(xvfb, table, tmp_path)  # the window has lost its picture, though the frame is the same

        def is_asleep():  # each update is a line of the log
            size = (tmp_path / "log.jsonl").stat().st_size
            let_pass(0.3)
            return (tmp_path / "log.jsonl").stat().st_size == size

        until(is_asleep, "the window never slept")
        table.process.send_signal(signal.SIGINT)
        assert table.process.wait(PATIENCE) == -signal.SIGINT
        assert table.process.stderr.read().rstrip().endswith("KeyboardInterrupt")


@pytest.mark.platform
def test_a_stall_changes_no_interval_between_clicks_or_taps(tmp_path):
    with xorg() as desk, photo_table(desk.display, tmp_path / "log.jsonl") as table:
        find_window(desk.display, table)
        table.process.send_signal(signal.SIGSTOP)
        for _ in range(2):
            desk.touch("down", 1, 20, 20)
            desk.touch("up", 1, 20, 20)
            xdotool(desk.display, "mousemove", 460, 20, "click", 1)
            let_pass(0.5)
        table.process.send_signal(signal.SIGCONT)
        assert (len(table.events("click", 4)), table.events("double_click")) == (4, [])

        table.ask("stall_at_the_next_click()")
        xdotool(desk.display, "mousemove", 460, 280, "click", "--repeat", 2, "--delay", 80, 1)
        assert (len(table.events("click", 6)), len(table.events("double_click"))) == (6, 1)


def run_scenario(name, environment, folder):
    command = [sys.executable, HERE / "scenarios.py", name]
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout, done.stderr) == (0, "done\n", ""), done.stderr


def test_several_windows_full_screen_replay_and_what_other_platforms_do(xvfb, tmp_path):
    run_scenario("on_x11", os.environ | {"DISPLAY": xvfb}, tmp_path)


def test_a_drag_that_is_released_outside_ends_and_the_next_press_is_heard(xvfb, tmp_path):
    scenario = "a_drag_that_is_released_outside_ends_and_the_next_press_is_heard"
    run_scenario(scenario, os.environ | {"DISPLAY": xvfb}, tmp_path)


@pytest.mark.gpu
@pytest.mark.platform
def test_on_wayland_a_minimised_window_goes_on_and_closes(tmp_path):
    with weston() as environment:
        run_scenario("on_wayland", environment, tmp_path)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"window": "gtk"}, "window must be one of glfw, sdl, not 'gtk'"),
        ({"window": "glfw", "headless": True}, "window= .* this one is headless"),
        ({"window": "sdl", "canvas": object()}, "window= .* this one has a canvas"),
        ({"fullscreen": True, "headless": True}, "fullscreen= .* this one is headless"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, error):
    with pytest.raises(ValueError, match=error):
        pf.App(pf.Scene(), **options)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "neither DISPLAY nor WAYLAND_DISPLAY"),
        ({"DISPLAY": "not a display"}, "SDL says"),
        ({"DISPLAY": "not a display", "SDL_VIDEODRIVER": "dummy"}, "driver is dummy"),
    ],
)
def test_without_a_display_there_is_no_silent_fallback(monkeypatch, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(pf.DisplayError, match=f"{cause}.*xvfb-run"):
        pf.App(pf.Scene(), window="sdl")
