"""What `pickframe view` does during a long load, in real windows and over a real socket."""

import os
import pty
import re
import signal
import subprocess
import sys
import termios
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import ImageGrab

from support.tab import Tab, socket_of, tap
from support.waiting import PATIENCE, until
from support.x11 import press_close_button

GOLD, SLATE = (255, 194, 61), (57, 67, 92)
TRIANGLE = "o sail\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"
PROGRAM = """
import os, sys
import pickframe as pf
from pickframe.cli import main, view

def slow_load(file, root, progress):
    progress(0.25)
    os.read(0, 1)
    return pf.load(file, root=root)

view.load = slow_load
sys.exit(main())
"""


@pytest.fixture
def start(tmp_path):
    """Run the command with a load that stands at a quarter until its input is closed, as `communicate` does."""
    (tmp_path / "sail.obj").write_text(TRIANGLE)
    with ExitStack() as stack:

        def start(*arguments, stderr=subprocess.PIPE, **variables):
            command = [sys.executable, "-c", PROGRAM, "view", *arguments]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr, "text": True}
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables, **pipes))
            stack.callback(process.kill)
            return process

        yield start


def window_on(display):
    command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "--class", "^pickframe: "]
    return int(subprocess.check_output(command, env=os.environ | {"DISPLAY": display}, timeout=PATIENCE).split()[0])


@pytest.mark.slow
def test_the_page_and_the_terminal_show_the_progress_and_the_log_holds_only_what_follows(start, tmp_path, command):
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 80))
    run = start("sail.obj", "--web", "--record", "use.jsonl", stderr=its_end)
    os.close(its_end)
    with (
        os.fdopen(terminal, "rb", buffering=0) as screen,
        socket_of(re.search(r"http\S+", run.stdout.readline())[0]) as link,
    ):
        tab = Tab(link).watch(400, 400)

        def pixels_of(color):
            frames = tab.read()
            return (np.abs(np.array(frames[-1], int)[200] - color).max(axis=1) < 20).sum() if frames else 0

        until(lambda: pixels_of(GOLD) and pixels_of(SLATE), "the page never showed a bar")
        assert pixels_of(GOLD) / (pixels_of(GOLD) + pixels_of(SLATE)) == pytest.approx(0.25, abs=0.04)
        assert any(b"Loading  25%" in text for text in iter(lambda: screen.read(1000), b""))

        tab.say(*tap((20, 200)))
        tab.watch(400, 402)  # the answer to this shows that the tap has arrived
        until(lambda: tab.read()[-1].height == 402, "the bar never followed the page's size")

        run.stdin.close()
        until(lambda: not pixels_of(GOLD), "the bar stayed")
        tab.say(*tap((200, 220)))
        assert run.stdout.readline() == "sail\n"
        until(lambda: '"outcome"' in (tmp_path / "use.jsonl").read_text(), "the tap never reached the log")
        run.send_signal(signal.SIGINT)
        run.wait(PATIENCE)

    assert (tmp_path / "use.jsonl").read_text().count('"click"') == 1
    (tmp_path / "quick.py").write_text(
        "import pickframe as pf\nfrom pickframe_demos.viewer import view\n"
        "def build(app): view(app, pf.load('sail.obj'))"
    )
    status, out, _ = command("replay", "use.jsonl", "--app", "quick.py:build")
    assert (status, "hit what was recorded" in out) == (0, True)


@pytest.mark.parametrize("window", ["--glfw", "--sdl", "--qt"])
def test_the_window_shows_the_progress_and_closing_it_ends_the_command(start, xvfb, window):
    run = start("sail.obj", window, DISPLAY=xvfb, SDL_VIDEO_X11_WMCLASS="pickframe: sdl")
    until(lambda: (np.array(ImageGrab.grab(xdisplay=xvfb))[..., :3] == GOLD).all(axis=2).any(), "no bar was shown")
    press_close_button(xvfb, window_on(xvfb))
    assert run.wait(PATIENCE) == 0, run.stderr.read()


def test_a_file_that_proves_bad_once_the_window_is_open_is_one_line(start, xvfb):
    run = start("absent.obj", "--glfw", DISPLAY=xvfb)
    window_on(xvfb)
    lines = [
        line for line in run.communicate(timeout=PATIENCE)[1].splitlines() if "absent.obj" in line or "Trace" in line
    ]
    assert (run.returncode, len(lines), lines[0].startswith("pickframe: ")) == (1, 1, True)


@pytest.mark.parametrize(("file", "said"), [("sail.obj", "no display"), ("absent.obj", "absent.obj")])
def test_with_no_display_a_long_load_ends_in_its_own_error_first(command, tmp_path, monkeypatch, file, said):
    (tmp_path / "sail.obj").write_text(TRIANGLE)
    monkeypatch.setattr("pickframe.cli.view._BAR_DELAY", 0)
    status, _, err = command("view", file)
    assert (status, said in err) == (1, True)
