"""Sources feeding whole apps: an outside TUIO sender, many threads, floods, and the examples."""

import contextlib
import ctypes
import math
import os
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from pythontuio import Cursor, TuioServer

import pickframe as pf
from pickframe_demos import photos
from pickframe_input.tuio import arrival_time
from support.waiting import PATIENCE, let_pass, until

pytestmark = pytest.mark.gpu

EXAMPLES = Path(__file__).parents[2] / "examples"


class Hand:
    def start(self, push):
        self.push = push

    def stop(self):
        pass


def touch(phase, pointer, x=160):
    return pf.PointerInput(phase, x, 120, pointer, "touch")


def presses(app):
    got = []
    app.scene.on("pointer_down", "pointer_up", "pointer_cancel").subscribe(
        lambda event: got.append((event.type.removeprefix("pointer_"), event.pointer, event.position[0]))
    )
    return got


@pytest.fixture
def tracker():
    """`tracker(port)` gives a function that has python-tuio send fingers, as {id: (x, y)}."""
    with contextlib.ExitStack() as stack:

        def connect(port):
            server = TuioServer("127.0.0.1", port)
            stack.enter_context(server._sock)

            def send(fingers):
                server.cursors = [Cursor(session) for session in fingers]
                for cursor in server.cursors:
                    cursor.position = fingers[cursor.session_id]
                server.send_bundle()

            return send

        yield connect


@pytest.fixture
def python(xvfb):
    """Starts Python with a display. It is killed when the test ends, or if it hangs."""
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            env = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan"}
            process = subprocess.Popen([sys.executable, *arguments], env=env, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            watchdog = threading.Timer(PATIENCE, process.kill)
            watchdog.start()
            stack.callback(watchdog.cancel)
            return process

        yield start


def test_python_tuio_pinches_one_photo_and_drags_another_and_the_log_replays_the_same(make_app, tracker, tmp_path):
    live, again = (make_app(pf.Scene(), size=(480, 300)) for _ in range(2))
    for app in live, again:
        photos.build(app)
    pinched, dragged = live.scene.find("photo 1"), live.scene.find("photo 4")
    (px, py), (dx, dy) = live.project(pinched.translation), live.project(dragged.translation)
    send, events, before = tracker(live.input.attach(pf.TuioSource(port=0)).port), presses(live), live.snapshot()

    def frame(*fingers):
        send({session: (x / 480, y / 300) for session, (x, y) in enumerate(fingers)})
        until(lambda: len(live.input) >= 3)
        live.step()

    with live.record(tmp_path / "table.jsonl"):
        for n in range(11):
            frame((px - 20 - 2 * n, py), (px + 20 + 2 * n, py), (dx - 6 * n, dy))
        assert pinched.scale[0] == pytest.approx(2, abs=0.01)
        assert live.project(dragged.translation) == pytest.approx((dx - 60, dy), abs=0.01)
        frame()
        for _ in range(10):
            live.step()
    assert live.project(dragged.translation)[0] < dx - 70, "it was thrown"
    assert [phase for phase, _, _ in events] == ["down"] * 3 + ["up"] * 3

    replayed = presses(again)
    again.replay(tmp_path / "table.jsonl")
    assert replayed == events
    for ours, theirs in zip(live.scene.children, again.scene.children, strict=True):
        assert ours.name == theirs.name
        assert np.array_equal(ours.world_matrix, theirs.world_matrix)
    assert np.array_equal(live.snapshot(), again.snapshot())
    assert not np.array_equal(live.snapshot(), before)


def kernel_notes_arrivals():
    """Linux begins a moment after a socket asks for that. Until then it gives the time at which a datagram is read."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        arrival_time.ask_for_times(probe)
        probe.sendto(b"?", probe.getsockname())
        sent = time.perf_counter()
        let_pass(0.002)
        return arrival_time.receive(probe)[2] < sent + 0.001


@pytest.mark.parametrize("holds_lock", [False, True], ids=["sleeping", "holding Python's lock"])
def test_tuio_taps_during_a_stalled_frame_keep_their_times(make_app, tracker, holds_lock):
    if holds_lock and sys.platform != "linux":
        pytest.skip("only on Linux does the kernel say when a packet came")
    app, times = make_app(pf.Scene()), []
    app.scene.on("click", "double_click").subscribe(lambda event: times.append(event.time))
    port = app.input.attach(pf.TuioSource(port=0)).port
    with socket.socket(type=socket.SOCK_DGRAM) as catcher, socket.socket(type=socket.SOCK_DGRAM) as out:
        catcher.bind(("127.0.0.1", 0))
        send = tracker(catcher.getsockname()[1])
        send({1: (0.5, 0.5)}), send({})
        tap = catcher.recv(9999), catcher.recv(9999)
        out.connect(("127.0.0.1", port))
        until(lambda: sys.platform != "linux" or kernel_notes_arrivals())
        libc, interval = (ctypes.PyDLL if holds_lock else ctypes.CDLL)(None), sys.getswitchinterval()
        sys.setswitchinterval(PATIENCE)
        try:
            for _ in range(2):
                for packet in tap:
                    libc.send(out.fileno(), packet, len(packet), 0)
                libc.usleep(600_000)
        finally:
            sys.setswitchinterval(interval)
    until(lambda: len(app.input) >= 4)
    app.step()
    first, second = times
    assert first + 0.5 < second <= app.time


def test_a_source_reads_the_apps_size_and_time_as_they_change(make_app):
    app = make_app(pf.Scene())
    push = app.input.attach(Hand()).push
    assert (push.size, push.time) == ((320, 240), 0)
    app.size, app.pixel_ratio = (200, 100), 2
    app.step(0.25)
    assert (push.size, push.time) == ((200, 100), 0.25)


@pytest.mark.slow
def test_four_threads_pushing_100000_inputs_lose_and_reorder_no_down_or_up(make_app):
    app = make_app(pf.Scene())
    got, stroke = presses(app), ("down", "move", "move", "move", "up")
    sent = [[touch(phase, thread, n % 317) for n in range(5000) for phase in stroke] for thread in range(4)]
    assert sum(map(len, sent)) == 100_000
    pushes = [app.input.push, app.input.push, app.input.attach(Hand()).push, app.input.attach(Hand()).push]
    threads = [threading.Thread(target=list, args=[map(*pair)]) for pair in zip(pushes, sent, strict=True)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads) or len(app.input):
        app.step()
    for thread, own in enumerate(sent):
        assert [one for one in got if one[1] == thread] == [(x.phase, thread, x.x) for x in own if x.phase != "move"]


@pytest.mark.parametrize("renders", [False, True])
def test_a_source_flooding_a_stalled_app_stops_growing_it_and_no_accepted_press_is_lost(make_app, monkeypatch, renders):
    monkeypatch.setattr("pickframe_input.queue.MAX_QUEUED", 1000)
    app = make_app(pf.Scene())
    push, got, accepted = app.input.attach(Hand()).push, presses(app), []

    def flood(fingers):
        for finger in fingers:
            with contextlib.suppress(pf.InputOverflowError):
                push(touch("down", finger))
                accepted.append(finger)
            for item in touch("move", finger), touch("up", finger), pf.PointerInput("move", finger % 300, 1):
                with contextlib.suppress(pf.InputOverflowError):
                    push(item)
            if renders and finger % 50 == 0:
                app.render()

    push(touch("down", 0))
    flood(range(1, 1000))
    tracemalloc.start()
    try:
        flood(range(1000, 5000))
        assert tracemalloc.get_traced_memory()[0] < 200_000  # Kept, these inputs would be over 2 MB.
    finally:
        tracemalloc.stop()
    push(touch("up", 0))
    app.step()
    assert 240 < len(accepted) <= math.ceil(1000 / 3)
    taps = [(phase, finger, 160) for finger in accepted for phase in ("down", "up")]
    assert got == [("down", 0, 160), *taps, ("up", 0, 160)]
    flood([9001])
    assert accepted[-1] == 9001


SLEEPER = """
import threading
import glfw
import pickframe as pf

app, clicked = pf.App(pf.Scene(), size=(64, 64), window="glfw"), threading.Semaphore(0)
asleep, wait = threading.Event(), glfw.wait_events_timeout
app.scene.on("click").subscribe(lambda event: (print(event.pointer), asleep.clear(), clicked.release()))

def sleep_until_woken(seconds):
    if seconds == pf.app.pacer.LONGEST_SLEEP:
        seconds = 3600  # Otherwise the window would soon find the input by itself.
        asleep.set()
    wait(seconds)

glfw.wait_events_timeout = sleep_until_woken

def tap():
    for finger in range(5):
        asleep.wait()
        app.input.push(*(pf.PointerInput(phase, 9, 9, finger, "touch") for phase in ("down", "up")))
        clicked.acquire()
    app.close()

threading.Thread(target=tap, daemon=True).start()
app.run()
"""


def test_input_from_another_thread_wakes_a_sleeping_window(python):
    process = python("-c", SLEEPER)
    assert (process.stdout.read().split(), process.wait()) == (list("01234"), 0)


def test_the_own_source_example_taps_its_three_balls_and_ends(python):
    process = python(EXAMPLES / "own_source.py")
    assert (process.stdout.read(), process.wait()) == ("tapped tomato\ntapped gold\ntapped teal\n", 0)


def test_the_tuio_example_hears_a_tap_in_its_window(python, tracker):
    process = python(EXAMPLES / "tuio_table.py", "0")
    send = tracker(int(process.stdout.readline().split()[-1]))
    send({0: (0.8, 0.5)})
    send({})
    assert process.stdout.readline() == "tapped teal\n"


@pytest.mark.parametrize("window", ["size=(300, 200), window='glfw'", "canvas=RenderCanvas(size=(300, 200))"])
def test_a_new_window_has_its_size_before_its_first_frame_so_that_early_fingers_land_right(python, window):
    imports = "import pickframe as pf; from rendercanvas.glfw import RenderCanvas"
    process = python("-c", f"{imports}; print(*pf.App(pf.Scene(), {window}).size)")
    assert process.stdout.read() == "300.0 200.0\n"
