"""Real touches work an unchanged fastplotlib figure, in Qt and in Chromium, and the recording replays headless."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from support.browser import emulate, touch
from support.page import pixel
from support.remote import Remote, xdotool
from support.waiting import PATIENCE, until
from support.xorg import xorg

pytestmark = pytest.mark.platform

COMMAND = sys.executable, "-m", "pygfx_bridge.plots_program"


@contextmanager
def plots(kind, log, **variables):
    variables |= {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "DISPLAY"))}
    variables["RENDERCANVAS_BACKEND"] = "qt"  # as fastplotlib chooses outside the tests
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, kind, log], env=variables, text=True, **pipes) as process:
        try:
            yield Remote(process)
        finally:
            process.kill()


def work(program, send):
    """`send(phase, positions)` gives the fingers to the screen. Returns the program's state at the end."""

    def slide(starts, ends):
        count = program.ask("len(ups)") + len(starts)
        for phase, share in ("down", 0), ("move", 0.5), ("move", 1), ("up", 1):
            send(phase, (starts + (ends - starts) * share).tolist())
        program.wait(f"len(ups) == {count}")

    def at(number, *points):
        return np.array(program.ask(f"[at({number}, point) for point in {points}]"))

    line = at(0, (50, 0.5, 0))
    slide(np.add(line, (8, 0)), np.add(line, (48, 0)))
    assert at(0, (program.ask("float(selector.selection)"), 0.5, 0)) == pytest.approx(np.add(line, (40, 0)), abs=2)
    centre = at(1, (2, 2, 1))
    slide(np.add(centre, (48, 7)), np.add(centre, (18, 7)))  # beside the tip of the gizmo's arrow
    assert at(1, program.ask("moved.local.position.tolist()")) == pytest.approx(np.add(centre, (-30, 0)), abs=2)
    focus = "(figure[3].camera.world.position + figure[3].controller.target).tolist()"
    for number, points in (2, [(30, 0, 0), (55, 0.3, 0)]), (1, [(6, 9, 0), (13, 11, 0)]), (3, [program.ask(focus)] * 2):
        apart = np.array([(-30, 0), (30, 0)]) * (number == 3)
        starts = at(number, *points) + apart
        ends = (starts - starts.mean(0)) * 1.8 + starts.mean(0) + (10, -15)
        slide(starts, ends)
        assert at(number, *points) + apart * 1.8 == pytest.approx(ends, abs=2)
    assert at(0, (30, 0, 0))[0, 0] == pytest.approx(at(2, (30, 0, 0))[0, 0], abs=2), "the linked plot follows"
    spot = at(1, (10, 10, 0))
    slide(spot, np.add(spot, (30, 20)))
    assert at(1, (10, 10, 0)) == pytest.approx(np.add(spot, (30, 20)), abs=2)
    before = program.ask("state()")
    slide(np.array([(480, 330)]), np.array([(520, 350)]))
    state = program.ask("state()")
    assert state != before
    return state


def assert_replays(log, state):
    options = {"env": os.environ | {"RENDERCANVAS_BACKEND": "offscreen"}, "text": True, "timeout": PATIENCE}
    ended = subprocess.run([*COMMAND, "replay", log], capture_output=True, check=False, **options)
    assert ended.returncode == 0, ended.stderr
    assert json.loads(ended.stdout.splitlines()[-1]) == pytest.approx(state, abs=1e-3)


def test_in_qt(tmp_path):
    with xorg() as desk, plots("qt", tmp_path / "log", DISPLAY=desk.display) as program:
        program.wait("figure.canvas.windowHandle().isExposed() and app.time > 0.2")

        def send(phase, positions):
            for finger, position in enumerate(positions, 1):
                desk.touch(phase, finger, *position)

        width = program.ask("figure[1].camera.width")
        xdotool(desk.display, "mousemove", 400, 100, "click", 5)  # Qt counts 120 for this notch of the wheel
        program.wait(f"figure[1].camera.width > {width} and not figure[1].controller._actions")
        state = work(program, send)
        ImageGrab.grab(xdisplay=desk.display).save(tmp_path / "plots.png")
    assert_replays(tmp_path / "log", state)


def test_in_chromium(chrome, tmp_path):
    with plots("web", tmp_path / "log", QT_QPA_PLATFORM="offscreen") as program:
        emulate(chrome, 660, 500)
        chrome.get(program.ask("server.url"))
        program.wait("figure.canvas.get_logical_size() == (660, 500)")
        assert not program.ask("figure.canvas.isVisible()")
        until(lambda: pixel(chrome, (480, 120)) != pixel(chrome, (450, 100)), "the image never showed")

        def send(phase, positions):
            touch(chrome, {"down": "Start", "move": "Move", "up": "End"}[phase], *positions * (phase != "up"))

        state = work(program, send)
        chrome.save_screenshot(tmp_path / "plots.png")
        chrome.get("about:blank")
    assert_replays(tmp_path / "log", state)


def test_a_qt_canvas_without_qtpy_gets_one_message_with_the_cure():
    code = (
        "import sys, PySide6.QtWidgets, pygfx as gfx; sys.modules['qtpy'] = None\n"
        "from rendercanvas.qt import RenderCanvas; from pickframe.pygfx import attach\n"
        "attach(gfx.WgpuRenderer(RenderCanvas()), gfx.Scene(), gfx.OrthographicCamera()).app.step()"
    )
    options = {"env": os.environ | {"QT_QPA_PLATFORM": "offscreen"}, "text": True, "timeout": PATIENCE}
    told = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, **options).stderr
    assert (told.count("gives no touch"), 'pip install ".[qt]"' in told) == (1, True)
