"""TUIO over real loopback sockets, into a queue whose window is 400 by 200."""

import errno
import random
import socket
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from pythonosc.osc_message_builder import build_msg

from pickframe_input import InputQueue, TuioSource, WheelInput
from pickframe_input.tuio.arrival_time import receive
from support.waiting import until


def bundle(*elements):
    return b"#bundle\0" + bytes(8) + b"".join(struct.pack(">i", len(element)) + element for element in elements)


def cursor(*arguments):
    return build_msg("/tuio/2Dcur", list(arguments)).dgram


def frame(number, moved=None, still=(), source=None):
    """`moved` maps session ids to x; y is always the middle."""
    moved = moved or {}
    sets = [cursor("set", session, float(x), 0.5, 0.0, 0.0, 0.0) for session, x in moved.items()]
    name = [cursor("source", source)] if source else []
    return bundle(*name, cursor("alive", *moved, *still), *sets, cursor("fseq", number))


class Table:
    def __init__(self, cleanup):
        self.cleanup, self.size = cleanup, (400, 200)
        self.queue = InputQueue(size=lambda: self.size)
        cleanup.callback(self.queue.close)
        self.source = self.queue.attach(TuioSource(port=0))
        self.send, self.mark, self.fingers = self.sender(), self.sender(), {}

    def sender(self):
        out = self.cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        return lambda *datagrams: [out.sendto(datagram, ("127.0.0.1", self.source.port)) for datagram in datagrams]

    def wait_for(self, wanted):
        def take():
            got.extend(item for entry in self.queue.take() for item in entry.samples if hasattr(item, "phase"))

        got = []
        until(lambda: any(map(wanted, got)), ("only these came", got), take)
        return got

    def heard(self):
        """(phase, finger, x) for all that was sent. A tap at one odd height, sent last, shows that it has come."""
        self.mark(bundle(cursor("alive", 0), cursor("set", 0, 0.0, 37 / 1024), cursor("fseq", -1)), frame(-1))
        y = 37 / 1024 * self.size[1]
        got = [item for item in self.wait_for(lambda item: (item.phase, item.y) == ("up", y)) if item.y != y]
        return [(item.phase, self.fingers.setdefault(item.id, len(self.fingers)), item.x) for item in got]


@pytest.fixture
def table():
    with ExitStack() as cleanup:
        yield Table(cleanup)


def test_a_finger_goes_down_moves_and_lifts_in_the_window_as_it_is_at_the_time(table):
    table.send(frame(0, {0: 0.25}), frame(1, still=[0]))
    assert table.heard() == [("down", 0, 100)]
    table.size = 800, 200
    table.send(frame(2, {0: 0.5}), frame(3, {0: 1e30}), frame(4))
    assert table.heard() == [("move", 0, 400), ("move", 0, 799.5), ("up", 0, 799.5)]


def test_after_a_lost_down_or_up_the_next_frame_puts_things_right(table):
    table.send(frame(2, still=[1]), frame(3, {1: 0.25}), frame(9, {2: 0.5}))
    assert table.heard() == [("down", 0, 100), ("up", 0, 100), ("down", 1, 200)]


def test_a_frame_may_come_as_several_bundles_and_bundles_may_nest(table):
    table.send(frame(1, {1: 0.25}, still=[2]), bundle(frame(1, {2: 0.5}, still=[1])))
    assert table.heard() == [("down", 0, 100), ("down", 1, 200)]


def test_a_sender_that_restarts_has_its_old_fingers_cancelled_and_is_heard_at_once(table):
    table.send(frame(5000, {0: 0.25}), frame(0, {0: 0.5}))
    assert table.heard() == [("down", 0, 100), ("cancel", 0, 100), ("down", 1, 200)]


def test_senders_with_the_same_ids_have_their_own_fingers_and_frame_numbers(table):
    table.send(frame(50, {0: 0.25}), frame(2, {0: 0.75}, source="wall"))
    table.sender()(frame(1, {0: 0.5}), frame(2))
    assert table.heard() == [("down", 0, 100), ("down", 1, 300), ("down", 2, 200), ("up", 2, 200)]
    table.source = table.queue.attach(TuioSource(port=0))
    table.send(frame(50, {0: 0.25}))
    assert table.heard() == [("down", 3, 100)]


@pytest.fixture
def at(table, monkeypatch):
    """`at(seconds, *datagrams)` sets the listener's clock, sends, and gives what was heard."""
    clock = [0.0]
    monkeypatch.setattr("pickframe_input.tuio.source.time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr("pickframe_input.tuio.source.receive", lambda udp: (*receive(udp)[:2], clock[0]))

    def at(seconds, *datagrams, wake=True):
        clock[0] = seconds
        table.send(*datagrams)
        return table.heard() + table.heard() if wake else None  # the second follows the look for silent senders

    return at


def test_late_and_repeated_frames_neither_move_a_finger_back_nor_tap_again(at):
    down, half, far, up = frame(1, {7: 0.25}), frame(2, {7: 0.5}), frame(3, {7: 0.75}), frame(4)
    assert at(0, down, down, far, half, far, up, down) == [("down", 0, 100), ("move", 0, 300), ("up", 0, 300)]
    assert at(0.2, far, up) == []


def test_a_very_late_frame_does_not_cancel_a_finger_that_rests(at):
    down, half, far = frame(1, {7: 0.25}), frame(2, {7: 0.5}), frame(3, {7: 0.75})
    assert at(0, down, far) == [("down", 0, 100), ("move", 0, 300)]
    assert at(2, half, down, frame(4)) == [("up", 0, 300)]


def test_a_late_copy_is_no_restart_although_the_sender_gave_its_number_to_two_frames(at):
    down, half, far = frame(1, {7: 0.25}), frame(1, {7: 0.5}), frame(2, {7: 0.75})
    assert at(0, down, half, far, down) == [("down", 0, 100), ("move", 0, 200), ("move", 0, 300)]


def test_a_sender_that_restarts_early_with_a_finger_down_is_heard_at_once(at):
    at(0, frame(1, {0: 0.25}), frame(2, {0: 0.75}))
    assert at(0, frame(1, {0: 0.5})) == [("cancel", 0, 300), ("down", 1, 200)]


def test_a_late_bundle_of_a_crowded_frame_is_no_restart(at):
    first, second = frame(1, {1: 0.25}, still=[2]), frame(1, {2: 0.5}, still=[1])
    assert at(0, first, frame(2, still=[1, 2]), second) == [("down", 0, 100)]


@pytest.mark.parametrize(("seconds", "finger", "x"), [(0, 0, 0.5), (0, 1, 0.25), (0.3, 0, 0.25)])
def test_a_sender_that_restarts_within_its_first_frames_loses_no_tap(at, seconds, finger, x):
    at(0, frame(1), frame(2, {0: 0.25}), frame(3), frame(4))
    assert at(seconds, frame(1), frame(2, {finger: x}), frame(3)) == [("down", 1, 400 * x), ("up", 1, 400 * x)]


def test_a_sender_that_repeats_itself_keeps_its_fingers_until_three_seconds_of_silence(table, at):
    assert at(0, frame(1, {0: 0.25})) == [("down", 0, 100)]
    for second in range(1, 6):
        assert at(second, frame(-1, {0: 0.25})) == []
    assert at(7.9) == []
    at(8.1, wake=False)  # No packet comes now: the listener has to wake by itself.
    assert [(item.phase, item.x) for item in table.wait_for(bool)] == [("cancel", 100)]


def test_a_finger_rests_on_a_sender_that_only_sends_changes_and_duplicates_are_not_repeats(at):
    down = frame(1, {0: 0.25})
    assert at(0, frame(-1), down, down, down) == [("down", 0, 100)]
    assert at(1, frame(2, {0: 0.5})) == [("move", 0, 200)]
    assert at(2, frame(3, {0: 0.5})) == []  # it says that the finger's speed is now 0
    assert at(61) == []
    assert at(61.5, frame(4, {0: 0.75}), frame(5)) == [("move", 0, 300), ("up", 0, 300)]


@pytest.mark.parametrize(("options", "seconds"), [({}, 60), ({"timeout": 600}, 600)])
def test_any_silent_sender_times_out_and_its_cancelled_finger_is_not_pressed_again(table, at, options, seconds):
    table.source = table.queue.attach(TuioSource(port=0, **options))
    assert at(0, frame(1, {0: 0.25})) == [("down", 0, 100)]
    assert at(seconds - 1) == []
    assert at(seconds) == [("cancel", 0, 100)]
    assert at(seconds + 1, frame(2, {0: 0.5, 1: 0.75}), frame(3)) == [("down", 1, 300), ("up", 1, 300)]
    assert at(seconds + 2, frame(4, {0: 0.5})) == [("down", 2, 200)]  # it has lifted, so this is a new finger


def test_malformed_packets_change_nothing_and_are_reported_once(table, caplog):
    good, deep = frame(9, {5: 0.5}), b"x"
    for _ in range(2000):
        deep = bundle(deep)
    table.send(frame(1, {0: 0.25}))
    table.send(b"", b"hello", bundle() + struct.pack(">i", -4), deep, *(good[:n] for n in range(0, len(good), 3)))
    for bad in ("set", 0, float("nan"), 0.5), ("set", 0, "x", "y"), ("set", 0), ("alive", "a"), ("fseq", 1.5):
        table.send(bundle(cursor("alive", 0), cursor(*bad), cursor("fseq", 50)))
    table.send(bundle(b"/tuio/2Dcur\0,s\0\0\xff\xfe\0\0"), bundle(build_msg("/tuio/2Dobj", "alive").dgram))
    table.send(frame(2))
    assert table.heard() == [("down", 0, 100), ("up", 0, 100)]
    assert ["malformed TUIO packet" in record.message for record in caplog.records] == [True]


def test_under_randomly_damaged_packets_every_down_has_one_end(table):
    rng, got = random.Random(1), []
    for _ in range(40):
        for _ in range(50):
            packet = bytearray(frame(-1, {rng.randrange(3): rng.uniform(0.1, 0.9)}))
            packet[rng.randrange(len(packet))] = rng.randrange(256)
            table.send(packet)
        table.send(frame(-1))
        got += table.heard()
    for finger in table.fingers.values():
        phases = [phase for phase, which, _ in got if which == finger and phase != "move"]
        assert phases in (["down", "up"], ["down", "cancel"])
    assert len(table.fingers) > 100


def test_a_crowd_of_senders_or_fingers_is_cut_off_and_takes_no_finger_from_those_who_came_first(table):
    table.send(frame(1, dict.fromkeys(range(300), 0.25)))
    assert len(table.heard()) == 256
    table.send(*(frame(1, source=f"idle {n}") for n in range(100)))
    assert table.heard() == []
    table.send(*(frame(1, {0: 0.5}, source=f"busy {n}") for n in range(100)), frame(2))
    assert [phase for phase, _, _ in table.heard()] == ["down"] * 63 + ["up"] * 256


def test_a_full_queue_refuses_new_fingers_and_the_listener_lives_on(table, monkeypatch, caplog):
    monkeypatch.setattr("pickframe_input.queue.MAX_QUEUED", 10)
    table.queue.push(*[WheelInput(0, 0)] * 9)
    table.send(frame(1, {0: 0.25, 1: 0.5}), frame(2))
    until(lambda: len(table.queue) >= 11)
    assert [(entry.input.phase, entry.input.x) for entry in table.queue.take()[9:]] == [("down", 100), ("up", 100)]
    assert table.heard() == []
    assert "refused" in caplog.text


def test_detaching_cancels_the_fingers_and_leaves_no_thread_or_socket(table):
    table.queue.detach(table.source)
    before = set(threading.enumerate()), len(list(Path("/dev/fd").iterdir()))
    for finger in range(20):
        table.queue.attach(table.source)
        table.send(frame(1, {0: 0.25}))
        assert table.heard() == [("down", finger, 100)]
        table.queue.detach(table.source)
        assert [entry.input.phase for entry in table.queue.take()] == ["cancel"]
    assert set(threading.enumerate()) <= before[0]
    assert len(list(Path("/dev/fd").iterdir())) <= before[1]


def test_a_busy_port_is_refused_by_name_and_can_be_had_once_it_is_free(table):
    second = TuioSource(port=table.source.port)
    with pytest.raises(OSError, match=f"TUIO on UDP port {second.port} of 127.0.0.1") as caught:
        table.queue.attach(second)
    assert caught.value.errno == errno.EADDRINUSE
    with pytest.raises(RuntimeError, match="another app"):
        InputQueue().attach(table.source)
    table.queue.detach(table.source)
    table.queue.attach(second)
    table.send(frame(1, {0: 0.25}))
    assert table.heard() == [("down", 0, 100)]


@pytest.mark.parametrize("fields", [{"port": -1}, {"port": 65536}, {"port": "80"}, {"host": None}, {"timeout": 0}])
def test_a_bad_port_host_or_timeout_is_refused_by_name(fields):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(fields))} must be"):
        TuioSource(**fields)


def test_without_python_osc_pickframe_imports_and_the_source_names_the_cure():
    program = "import sys; sys.modules['pythonosc'] = None; import pickframe; print('in'); pickframe.TuioSource(0)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "in\n"
    assert result.stderr.strip().endswith('pip install ".[tuio]"')
