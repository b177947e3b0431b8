"""Qt on a real X server, whose input comes through the server's own drivers."""

import json
import os
import runpy
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from PIL import Image, ImageGrab

from support import x11
from support.waiting import PATIENCE, let_pass, until
from support.xorg import pinch_and_drag, xorg

pytestmark = pytest.mark.platform

HERE = Path(__file__).parent


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("QT_")} | variables


@contextmanager
def program(*command, **variables):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *command], env=environment(**variables), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(process, condition=lambda state: True, picture=""):
    def answer():
        print(picture, file=process.stdin, flush=True)
        states[:] = [json.loads(process.stdout.readline() or pytest.fail(process.stderr.read()))]
        return condition(states[0])

    states = []  # the latest, for the message of a failure
    until(answer, states)
    return states[0]


def events(state, kind):
    return [event for event in state["events"] if event["type"] == kind]


def xdotool(desk, *words):
    command = ["xdotool", *map(str, words)]
    return subprocess.check_output(command, env=environment(DISPLAY=desk.display), text=True, timeout=PATIENCE)


def colors_on(desk):
    return {color for _, color in ImageGrab.grab(xdisplay=desk.display).getcolors(1 << 20)}


@pytest.fixture
def desk():
    with xorg() as server:
        yield server


@pytest.fixture
def table(desk):
    """The photo table, at two physical pixels to each logical one."""
    with program(HERE / "photo_window.py", DISPLAY=desk.display, QT_SCALE_FACTOR="2") as process:
        state = ask(process, lambda state: state["exposed"])
        assert (state["platform"], state["ratio"]) == ("xcb", 2)
        yield process


@pytest.mark.gpu
def test_real_touches_pinch_one_photo_while_a_third_finger_drags_another(desk, table, tmp_path):
    before = ask(table)
    (ax, ay), (bx, by) = before["at"]["photo 1"], before["at"]["photo 4"]
    fingers = partial(pinch_and_drag, desk, (ax, ay), (bx, by))
    fingers("down", 0)
    for step in range(1, 11):
        fingers("move", step / 10)
    goal = pytest.approx((bx - 30.25, by - 40), abs=0.1)
    held = ask(table, lambda state: state["at"]["photo 4"] == goal)
    assert held["scale"] == pytest.approx({**before["scale"], "photo 1": 1.5}, abs=0.01)
    assert held["at"]["photo 1"] == pytest.approx((ax, ay), abs=0.1)
    fingers("up", 1)
    after = ask(table, lambda state: len(events(state, "pointer_up")) == 3, tmp_path / "table.png")
    assert [event["device"] for event in events(after, "pointer_down")] == ["touch"] * 3
    with Image.open(tmp_path / "table.png") as picture:
        assert picture.size == (960, 600)
        assert picture.getpixel((480, 598))[:3] == (0x2B, 0x32, 0x45)


@pytest.mark.gpu
def test_a_real_touch_and_the_mouse_copy_the_system_makes_of_it_are_one_click(desk, table):
    for phase in ("down", "up"):
        desk.touch(phase, 1, 160, 150)
    xdotool(desk, "mousemove", 800, 150, "click", 3)  # anything that the touch caused comes before this
    state = ask(table, lambda state: any(event["position"] == [400, 75] for event in events(state, "pointer_up")))
    assert [event["device"] for event in events(state, "pointer_down")] == ["touch", "mouse"]
    assert [event["device"] for event in events(state, "click") if event["position"][0] < 200] == ["touch"]


@pytest.mark.gpu
def test_a_real_pen_gives_its_pressure_and_no_mouse_press(desk, table):
    for phase, pressure in (("near", 0), ("move", 0), ("down", 0.25), ("move", 0.75), ("up", 0), ("away", 0)):
        desk.pen(phase, 160 + 4 * pressure, 150, pressure)
    state = ask(table, lambda state: events(state, "pointer_up"))
    assert [(e["device"], round(e["pressure"], 2)) for e in events(state, "pointer_down")] == [("pen", 0.25)]
    assert max(event["pressure"] for event in events(state, "pointer_move")) == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("first", ["pen", "palm"])
def test_a_real_pen_drags_one_photo_with_a_palm_beside_it_while_the_other_hand_drags_another(desk, table, first):
    before = ask(table)["at"]
    (x, y), (other_x, other_y) = ((2 * part for part in before[name]) for name in ("photo 1", "photo 4"))
    palm_x, palm_y = (2 * part for part in before["photo 3"])
    if first == "palm":
        desk.touch("down", 1, palm_x, palm_y)
    for phase, pressure in ("near", 0), ("move", 0), ("down", 0.5):
        desk.pen(phase, x, y, pressure)
    if first == "pen":
        desk.touch("down", 1, palm_x, palm_y)
    desk.touch("down", 2, other_x, other_y)
    for way in 30, 60:
        desk.pen("move", x + way, y, 0.5)
        desk.touch("move", 1, palm_x + way, palm_y)
        desk.touch("move", 2, other_x - way, other_y)
    moved = {"photo 1": 30, "photo 4": -30}
    goal = {name: pytest.approx((at[0] + moved.get(name, 0), at[1]), abs=0.5) for name, at in before.items()}
    ask(table, lambda state: state["at"] == goal)
    desk.touch("up", 1, palm_x + 60, palm_y)
    desk.touch("up", 2, other_x - 60, other_y)
    desk.pen("up", x + 60, y)
    state = ask(table, lambda state: len(events(state, "pointer_up")) == 2)
    seen = ["touch"] if first == "palm" else []
    assert [event["device"] for event in events(state, "pointer_down")] == [*seen, "pen", "touch"]
    assert [event["device"] for event in events(state, "pointer_cancel")] == seen


@pytest.mark.parametrize("device", ["touch", "pen"])
def test_real_taps_far_apart_that_arrive_in_one_burst_are_no_double_click(desk, table, device):
    table.send_signal(signal.SIGSTOP)
    for pause in 0.8, 0:
        for phase in ("down", "up") if device == "touch" else ("near", "move", "down", "up", "away"):
            desk.touch(phase, 1, 160, 150) if device == "touch" else desk.pen(phase, 160, 150, phase == "down")
        let_pass(pause)
    table.send_signal(signal.SIGCONT)
    state = ask(table, lambda state: len(events(state, "click")) == 2)
    assert ([event["device"] for event in events(state, "click")], events(state, "double_click")) == ([device] * 2, [])


@pytest.mark.gpu
def test_a_real_trackpad_pinch_scales_the_photo_under_the_mouse(desk, table):
    # Qt puts a pinch where it last saw a mouse move, and X credits a jump to the last device used, such as the pen.
    xdotool(desk, "mousemove", 150, 150, "mousemove_relative", 10, 0)
    for phase, scale in (("begin", 1), ("update", 1.5), ("end", 1.5)):
        desk.pinch(phase, scale)
    state = ask(table, lambda state: events(state, "wheel"))
    assert [event["position"] for event in events(state, "wheel")] == [[80, 75]]
    assert state["scale"]["photo 1"] == pytest.approx(1.5, abs=0.01)


@pytest.mark.gpu
def test_real_keys_and_wheel_arrive_and_losing_focus_cancels_a_press(desk, table):
    xdotool(desk, "windowfocus", "--sync", ask(table)["window"], "mousemove", 160, 150, "click", 5)
    xdotool(desk, "key", "shift+a", "Left", "mousedown", 1)
    state = ask(table, lambda state: events(state, "pointer_down"))
    assert [event["key"] for event in events(state, "key_down")] == ["Shift", "A", "ArrowLeft"]
    assert [event["key"] for event in events(state, "char")] == ["A"]
    assert state["scale"]["photo 1"] == pytest.approx(1 / 1.15)
    x11.take_focus_away(desk.display)
    try:
        assert not events(ask(table, lambda state: events(state, "pointer_cancel")), "click")
    finally:
        xdotool(desk, "mouseup", 1)


@pytest.mark.gpu
def test_ctrl_c_ends_run(table):
    table.send_signal(signal.SIGINT)
    assert table.wait(PATIENCE) == -signal.SIGINT
    assert table.stderr.read().rstrip().endswith("KeyboardInterrupt")


@pytest.mark.gpu
def test_the_example_shows_two_scenes_and_ends_cleanly(desk):
    with program(HERE.parents[1] / "examples" / "qt_widget.py", DISPLAY=desk.display) as example:
        window = int(xdotool(desk, "search", "--sync", "--onlyvisible", "--name", "Two scenes"))
        xdotool(desk, "mousemove", "--window", window, 190, 190, "click", 1)
        until(lambda: (255, 165, 0) in colors_on(desk), "the orange card never showed")
        x11.press_close_button(desk.display, window)
        assert example.wait(PATIENCE) == 0
        assert "Traceback" not in example.stderr.read()


@pytest.mark.parametrize(
    ("code", "variables", "error"),
    [
        ("qt.open_window(pf.Scene())", {}, "DisplayError: there is no display"),
        ("qt.open_window(pf.Scene())", {"DISPLAY": "not a display"}, "DisplayError: there is no display"),
        ("qt.open_window(pf.Scene())", {"QT_QPA_PLATFORM": "nonsense"}, "DisplayError: there is no display"),
        ("qt.SceneWidget(pf.Scene())", {}, "RuntimeError: make a QApplication"),
    ],
)
def test_what_would_make_qt_abort_is_an_error(code, variables, error):
    command = [sys.executable, "-c", f"import pickframe as pf; from pickframe import qt; {code}"]
    done = subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert error in done.stderr


def last_line(code, **variables):
    done = subprocess.run([sys.executable, "-c", code], env=environment(**variables), capture_output=True, text=True)
    return (done.stdout + done.stderr).splitlines()[-1]


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ("m['PySide6'] = m['PyQt6'] = None; import pickframe.qt", "PySide6"),
        ("m['qtpy'] = None", "qtpy"),
        ("m['PyQt5'] = m['sys']", "Qt 6"),
    ],
)
def test_importing_without_a_binding_for_qt_6_names_the_cure(before, cause):
    last = last_line(f"from sys import modules as m; {before}; import pickframe_input.qt_binding")
    assert last.startswith("ImportError")
    assert cause in last
    assert 'pip install ".[qt]"' in last


@pytest.mark.parametrize(("before", "binding"), [("", "PySide6"), ("m['PySide6'] = None", "PyQt6")])
def test_the_binding_is_pyside6_if_that_is_installed(before, binding):
    code = f"from sys import modules as m\n{before}\nimport pickframe_input.qt_binding; print(m['qtpy'].API_NAME)"
    assert last_line(code) == binding


def slide(desk, paths, steps=8):
    """Put a finger down at the start of each path, move them all to the ends, and lift them."""
    for phase, part in [("down", 0), *(("move", step / steps) for step in range(1, steps + 1)), ("up", 1)]:
        for finger, ((x, y), (dx, dy)) in enumerate(paths, 1):
            desk.touch(phase, finger, x + dx * part, y + dy * part)


PINCH_AND_DRAG = [((70, 150), (-15, 0)), ((130, 150), (15, 0)), ((300, 150), (20, -60))]


def lifted(count):
    return lambda state: len(events(state, "pointer_up")) == count


@pytest.mark.parametrize("binding", ["PySide6", "PyQt6"])
def test_real_touches_in_a_hosts_widget_pinch_and_drag_and_replay_headless(desk, binding, tmp_path, make_app):
    log = tmp_path / "touches.jsonl"
    with program(HERE / "host_window.py", binding, "widget", log, DISPLAY=desk.display) as host:
        assert ask(host, lambda state: state["exposed"])["binding"] == binding
        slide(desk, PINCH_AND_DRAG)
        state = ask(host, lifted(3))
        assert state["scale"] == pytest.approx([1.5, 1], abs=0.01)
        assert state["at"] == [pytest.approx((100, 150), abs=0.5), pytest.approx((320, 90), abs=0.5)]
        assert state["host"] == []
        slide(desk, [((200, 270), (40, 0))])
        state = ask(host, lifted(4), tmp_path / "host.png")
        assert [state["host"][0], state["host"][-1]] == [["press", 200], ["release", 240]]
        assert [event["device"] for event in events(state, "pointer_down")] == ["touch"] * 4
        for phase, pressure in (("near", 0), ("move", 0), ("down", 0.25), ("move", 0.75), ("up", 0), ("away", 0)):
            desk.pen(phase, 100 + 4 * pressure, 150, pressure)
        slide(desk, [((200, 270), (0, 0))], steps=1)  # anything that the pen caused comes before this
        state = ask(host, lifted(6))
        assert [event["device"] for event in events(state, "pointer_down")[4:]] == ["pen", "touch"]
        host.stdin.close()
        assert (host.wait(PATIENCE), "Traceback" in host.stderr.read()) == (0, False)
    with Image.open(tmp_path / "host.png") as picture:
        assert picture.getpixel((320, 60))[:3] == picture.getpixel((40, 150))[:3] == (255, 0, 0)
    cards = runpy.run_path(HERE / "host_window.py")
    app, replayed = make_app(cards["two_cards"]()), []
    app.events.subscribe(lambda event: replayed.append(cards["describe"](event)))
    app.replay(log, check=True)
    assert json.loads(json.dumps(replayed)) == state["events"]


def test_real_touches_pinch_a_pygfx_object_and_only_a_free_finger_moves_its_camera(desk, tmp_path):
    variables = {"DISPLAY": desk.display, "WGPU_BACKEND_TYPE": "Vulkan"}
    with program(HERE / "host_window.py", "PyQt6", "pygfx", tmp_path / "log", **variables) as host:
        before = ask(host, lambda state: state["exposed"] and state["frames"])
        slide(desk, PINCH_AND_DRAG)
        state = ask(host, lifted(3))
        state = ask(host, lambda now: now["frames"] > state["frames"] + 1, tmp_path / "pygfx.png")
        assert state["scale"] == pytest.approx([1.5, 1], abs=0.01)
        assert state["host"] == before["host"]
        slide(desk, [((200, 270), (60, 0))])
        state = ask(host, lambda state: lifted(4)(state) and state["host"] != before["host"])
        assert [event["device"] for event in events(state, "pointer_down")] == ["touch"] * 4


def test_the_attach_example_paints_a_card_where_a_finger_drags_it(desk):
    def wait_for_card(x, y):
        missing = f"the card never showed at {x}, {y}"
        until(lambda: ImageGrab.grab(xdisplay=desk.display).getpixel((x, y)) == (255, 165, 0), missing)

    with program(HERE.parents[1] / "examples" / "qt_attach.py", DISPLAY=desk.display) as example:
        window = int(xdotool(desk, "search", "--sync", "--onlyvisible", "--name", "A widget of your own"))
        wait_for_card(200, 200)
        slide(desk, [((200, 200), (0, 130))])
        wait_for_card(200, 330)
        x11.press_close_button(desk.display, window)
        assert example.wait(PATIENCE) == 0
        assert "Traceback" not in example.stderr.read()


def test_under_pyqt6_no_ending_and_no_error_aborts_the_process():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "test_attach.py", "-k", "ending"]
    done = subprocess.run(command, env=environment(QT_API="pyqt6"), capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("ratio", ["1.0", "1.25", "1.5"])
def test_an_edit_repaints_only_a_part_and_leaves_the_exact_picture(xvfb, ratio):
    with program(HERE / "edited_window.py", DISPLAY=xvfb, QT_SCALE_FACTOR=ratio) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    assert output == f"{ratio}\n", errors
