"""The options that `demo` and `view` share, in real windows."""

import os
import re
import resource
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from support.waiting import PATIENCE, until
from support.x11 import press_close_button

TRIANGLE = "o sail\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def start(xvfb, tmp_path):
    """Run the command on a display, as if the modules named in `without` were not installed."""
    (tmp_path / "sail.obj").write_text(TRIANGLE)

    @contextmanager
    def start(*arguments, without=()):
        program = f"import sys; sys.modules.update(dict.fromkeys({without!r}))"
        command = [sys.executable, "-c", f"{program}; from pickframe.cli import main; sys.exit(main())", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # xdotool cannot read an SDL window's title, so that window is found by its class.
        environment = os.environ | {"DISPLAY": xvfb, "SDL_VIDEO_X11_WMCLASS": "pickframe: sdl"}
        environment |= {"XDG_SESSION_TYPE": "wayland", "QT_QPA_PLATFORM": "xcb"}  # glfw and SDL must still prefer X11
        with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    return start


def xdotool(display, *arguments):
    command, env = ["xdotool", *arguments], os.environ | {"DISPLAY": display}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True, timeout=PATIENCE).stdout


def find_window(display):
    return xdotool(display, "search", "--sync", "--onlyvisible", "--name", "--class", "^pickframe: ").split()[0]


def wait_for(process, log, text):
    def is_logged():
        assert process.poll() is None, process.stderr.read()
        return log.exists() and text in log.read_text()

    until(is_logged, f"{text} never reached the log")


def close(process, display):
    press_close_button(display, int(find_window(display)))
    out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, err
    return out


@pytest.mark.parametrize("window", [("--glfw",), ("--sdl",), ("--qt",)], ids=["glfw", "sdl", "qt"])
def test_a_click_recorded_in_a_demo_replays_the_same(start, xvfb, tmp_path, command, window):
    with start("demo", "--record", "new.jsonl", *window) as process:
        wait_for(process, tmp_path / "new.jsonl", '"update"')
        xdotool(xvfb, "mousemove", "--window", find_window(xvfb), "201", "319", "click", "1")
        wait_for(process, tmp_path / "new.jsonl", '"click"')
        close(process, xvfb)
    assert '"/box and sphere/box stand/box"' in (tmp_path / "new.jsonl").read_text()
    status, out, _ = command("replay", "new.jsonl", "--app", "pickframe_demos.shapes:build")
    assert status == 0
    assert "hit what was recorded" in out


@pytest.mark.parametrize("window", [(), ("--qt",)], ids=["default", "qt"])
def test_a_tuio_tap_on_a_model_is_recorded_and_replays_in_a_window(start, xvfb, tmp_path, window):
    with start("view", "sail.obj", "--tuio", "0", "--record", "tap.jsonl", *window) as process:
        host, port = process.stdout.readline().removeprefix("Listening for TUIO on ").split(":")
        assert host == "127.0.0.1"
        down = [["alive", 1], ["set", 1, 0.5, 0.5, 0.0, 0.0, 0.0], ["fseq", 1]]
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for messages in (down, [["alive"], ["fseq", 2]]):
                bundle = OscBundleBuilder(IMMEDIATELY)
                for message in messages:
                    bundle.add_content(build_msg("/tuio/2Dcur", message))
                sender.sendto(bundle.build().dgram, (host, int(port)))
        wait_for(process, tmp_path / "tap.jsonl", '"click"')
        close(process, xvfb)
    assert '"touch"' in (tmp_path / "tap.jsonl").read_text()
    with start("view", "sail.obj", "--replay", "tap.jsonl", "--record", "again.jsonl", *window) as process:
        wait_for(process, tmp_path / "again.jsonl", '"click"')
        assert "sail" in close(process, xvfb)


@pytest.mark.parametrize(
    ("arguments", "without", "cause"),
    [
        (["--qt"], ("PySide6", "PyQt6"), "[qt]"),
        (["--web"], ("websockets",), "[web]"),
        (["--sdl"], ("sdl2",), 'pip install ".[sdl]"'),
        (["--tuio", "0"], ("pythonosc",), "[tuio]"),
        (["--replay", "sail.obj"], (), "sail.obj, line 1"),
        (["--tuio", "{busy}"], (), "pickframe: cannot listen for TUIO on UDP port {busy}"),
    ],
)
def test_a_failed_start_is_one_line_and_leaves_no_log(start, tmp_path, arguments, without, cause):
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        busy = holder.getsockname()[1]
        with start("demo", "--record", "new.jsonl", *(x.format(busy=busy) for x in arguments), without=without) as run:
            _, err = run.communicate(timeout=PATIENCE)
    assert run.returncode == 1
    assert "Traceback" not in err
    assert cause.format(busy=busy) in err.splitlines()[-1]
    assert not (tmp_path / "new.jsonl").exists()


def test_the_web_option_prints_an_address_that_serves_the_demo(start):
    with start("demo", "--web") as run:
        [address] = re.findall(r"http://127\.0\.0\.1:\S+", run.stdout.readline())
        with build_opener(ProxyHandler({})).open(address, timeout=PATIENCE) as page:
            assert "<title>pickframe: " in page.read().decode()
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=PATIENCE)[1]


def test_recording_never_overwrites_a_file(command, tmp_path):
    (tmp_path / "mine").write_text("mine")
    assert command("demo", "--record", "mine") == (1, "", "pickframe: mine already exists: record to another file\n")
    assert (tmp_path / "mine").read_text() == "mine"


@pytest.mark.parametrize("arguments", [("--record", "new.jsonl"), ("--tuio", "0")])
def test_live_input_needs_a_display(command, tmp_path, arguments):
    status, out, err = command("demo", *arguments)
    assert (status, out, list(tmp_path.iterdir())) == (1, "", [])
    assert "display" in err.lower()


def test_with_no_display_the_sdl_demo_replays_and_saves_a_picture(command, tmp_path):
    status, out, err = command("demo", "--sdl")
    assert (status, err, " click " in out) == (0, "", True)
    assert (tmp_path / "pickframe-shapes.png").exists()


def test_two_kinds_of_window_are_refused(command, capsys):
    with pytest.raises(SystemExit):
        command("demo", "--sdl", "--qt")
    assert "--qt: not allowed with argument --sdl" in capsys.readouterr().err


def test_with_no_display_view_replays_the_log_it_is_given(command, project):
    (project / "sail.obj").write_text(TRIANGLE)
    status, out, _ = command("view", "sail.obj", "--replay", "taps.jsonl")
    assert (status, out.count(" click ")) == (0, 2)
    assert (project / "pickframe-sail.png").exists()


def test_when_the_disk_fills_a_demo_says_so_once_goes_on_and_ends_with_a_failure(start, xvfb, tmp_path):
    with start("demo", "--record", "new.jsonl") as process:
        wait_for(process, tmp_path / "new.jsonl", '"update"')
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
        xdotool(xvfb, "windowfocus", "--sync", find_window(xvfb), "key", "x")
        line = next(line for line in process.stderr if "recording" in line)
        assert line.startswith("pickframe: the recording has stopped, because new.jsonl cannot be written")
        press_close_button(xvfb, int(find_window(xvfb)))
        assert (process.stderr.read(), process.wait(PATIENCE)) == ("", 1)
