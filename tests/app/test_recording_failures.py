"""A recording cannot hurt its app, and only its owner can read it."""

import gc
import inspect
import itertools
import json
import os
import stat
import subprocess
import sys
from contextlib import suppress

import pytest

import pickframe as pf
from pickframe_input import Log, Outcome, Target
from support.stage import A, B, play, send, three_cards, told, trace

FILLING_DISK = """
import json, logging, resource, sys
import pickframe as pf
from support.stage import *

errors = []
logging.getLogger("pickframe").addFilter(lambda record: errors.append(record.getMessage()))

def record(path, limit):
    with pf.App(three_cards(), size=(320, 240), headless=True) as app:
        clicks = trace(app.scene, "click", "char")
        app.step(), app.pick(*A)
        errors.clear()
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
        with app.record(path):
            for _ in range(3):
                app.input.push(pf.KeyInput("char", "é"))
                play(app, "down up", A)
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        print(json.dumps([str(path), len(clicks), errors]))

record("whole", -1)
size = len(open("whole", "rb").read())
for limit in 0, *range(70, size, size // 9), size - 5:
    record(f"cut-{limit}", limit)
"""


@pytest.mark.slow
def test_wherever_the_disk_fills_the_app_loses_nothing_it_is_said_once_and_the_rest_replays(make_app, tmp_path):
    command = [sys.executable, "-c", FILLING_DISK]
    whole, *cut = map(json.loads, subprocess.check_output(command, cwd=tmp_path).splitlines())
    assert whole == ["whole", 6, []]
    for name, events, (error,) in cut:
        assert events == 6
        assert f"the recording has stopped, because {name} cannot be written: File too large" in error
    for name, _, _ in cut[1:]:
        app = make_app(three_cards())
        clicks = trace(app.scene, "click")
        with pytest.warns(UserWarning, match="cut short"):
            app.replay(tmp_path / name, check=True)
        assert len(clicks) >= sum(isinstance(x, Target) and x.event == "click" for x in Log(tmp_path / name))
    assert len(clicks) == 3


def test_a_pipe_whose_reader_leaves_stops_the_recording_and_keeps_its_mode(make_app, tmp_path, caplog):
    os.mkfifo(pipe := tmp_path / "pipe")
    pipe.chmod(0o644)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    app = make_app(three_cards())
    clicks = trace(app.scene, "click")
    with app.record(pipe, overwrite=True), app.record(tmp_path / "other"):
        play(app, "down up", A)
        os.close(reader)
        play(app, "down up", B)
    assert told(clicks) == "click a, click b"
    assert [(x.name, x.levelname, "Broken pipe" in x.message) for x in caplog.records] == [("pickframe", "ERROR", True)]
    assert (stat.S_IMODE(pipe.stat().st_mode), Log(tmp_path / "other").frames) == (0o644, 4)


def test_a_folder_that_is_not_there_is_still_the_callers_mistake(make_app, tmp_path):
    with pytest.raises(FileNotFoundError), make_app(three_cards()).record(tmp_path / "absent" / "log"):
        pass


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_a_log(make_app, tmp_path, exists):
    log = tmp_path / "log"
    if exists:
        log.write_text("old\n" * 1000)
        log.chmod(0o666)
    with make_app(three_cards()).record(log, overwrite=exists):
        assert stat.S_IMODE(log.stat().st_mode) == 0o600
    assert not Log(log).truncated


def fading_card():
    """An interrupted app breaks the event rules that `make_app` holds it to."""
    app = pf.App(three_cards(), size=(320, 240), headless=True, draw=False)
    card = app.scene.find("a")
    card.on("click").subscribe(lambda _: setattr(card, "alpha", 0.5))
    return app


def record_a_click(path, interrupt_at=None):
    """Ctrl-C comes at this call of the frame that has the release. Returns how many calls were made."""
    calls = itertools.count()

    def count(frame, event, _):
        is_plain_call = event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR  # those may be finalised
        if is_plain_call and next(calls) == interrupt_at:
            raise KeyboardInterrupt

    with fading_card() as app, suppress(KeyboardInterrupt), app.record(path):
        play(app, "down", A)
        send(app, "up", A)
        gc.disable()  # a finaliser would swallow the interrupt
        sys.setprofile(count)
        try:
            app.step()
        finally:
            sys.setprofile(None)
            gc.enable()
    return next(calls)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*ends with input that no pick and update follow")
def test_wherever_ctrl_c_stops_a_frame_the_log_passes_its_own_check(tmp_path):
    calls = record_a_click(tmp_path / "whole")
    endings = set()
    for call in range(0, calls, calls // 20):
        record_a_click(path := tmp_path / str(call), interrupt_at=call)
        endings.add(Log(path).ends_mid_update)
        with fading_card() as app:
            app.replay(path, check=True)
    assert endings == {False, True}


def test_ctrl_c_in_a_handler_leaves_out_the_outcome_that_it_would_have_changed(make_app, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    app = make_app(three_cards(), draw=False)
    app.scene.find("a").on("click").subscribe(interrupt)
    with suppress(KeyboardInterrupt), app.record(tmp_path / "log"):
        play(app, "down up", A)
    with fading_card() as app:
        app.replay(tmp_path / "log", check=True)


def test_ctrl_c_between_frames_keeps_the_last_outcome(tmp_path):
    with fading_card() as app, suppress(KeyboardInterrupt), app.record(tmp_path / "log"):
        app.step()
        raise KeyboardInterrupt
    log = Log(tmp_path / "log")
    assert (log.ends_mid_update, any(isinstance(record, Outcome) for record in log)) == (False, True)
