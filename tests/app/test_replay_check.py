"""Logs that check themselves."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import pickframe as pf
from pickframe_input import Log, Target
from support.stage import PRESS, A, B, C, card, collect, flat_scene, group, play, send, spot, three_cards, told, trace
from support.waiting import PATIENCE

TESTS = Path(__file__).parents[1]
pytestmark = pytest.mark.filterwarnings("error:.*cut short")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "taps.jsonl"


def record_clicks(app, log, *positions):
    with app.record(log):
        for position in positions:
            play(app, "down up", position)
    return [record.path for record in Log(log) if isinstance(record, Target) and record.event == "click"]


def difference(app, log):
    with pytest.raises(AssertionError) as caught:
        app.replay(log, check=True)
    return str(caught.value).removeprefix(f"{log}, ")


def test_an_unchanged_scene_passes_and_nothing_is_drawn(make_app, log):
    assert record_clicks(make_app(three_cards()), log, A, C, (5, 5)) == ["/group/a", "/c", "/"]
    app = make_app(three_cards())
    app.replay(log, check=True)
    assert (app.stats.pick_passes, app.stats.draws) == (6, 0)


@pytest.mark.parametrize(
    ("field", "value", "actual"), [("translation", (0, 0, 0), "the background"), ("name", "z", "'/group/z'")]
)
def test_a_moved_or_renamed_node_stops_the_replay_there(make_app, log, field, value, actual):
    record_clicks(make_app(three_cards()), log, A, B, C)
    app = make_app(three_cards())
    setattr(app.scene.find("b"), field, value)
    events = trace(app.scene, "click")
    assert difference(app, log) == (
        f"frame 3, at (160, 120): expected pointer_down on '/group/b', but got pointer_down on {actual}"
    )
    assert told(events) == "click a"


@pytest.mark.parametrize("later", [[], [B]], ids=["last", "inner"])
@pytest.mark.parametrize("missing", [True, False], ids=["missing", "extra"])
def test_a_missing_or_extra_click_is_a_difference(make_app, log, missing, later):
    app, again = make_app(three_cards()), make_app(three_cards())
    collect((again if missing else app).scene.on("long_press"))
    with app.record(log):
        play(app, "down", A)
        app.step(1)
        play(app, "up", A)
        for position in later:
            play(app, "down up", position)
    sides = ["click on '/group/a'", "nothing"][:: 1 if missing else -1]
    assert difference(again, log) == "frame 3, at (80, 120): expected {}, but got {}".format(*sides)


def legs(*places):
    return flat_scene(group("机", pf.Instances(pf.plane(60, 60), name="{leg}", translations=list(map(spot, places)))))


def test_another_instance_is_a_difference(make_app, log):
    record_clicks(make_app(legs(A, B)), log, A)
    make_app(legs(A, B)).replay(log, check=True)
    assert difference(make_app(legs(B, A)), log).endswith("instance 0, but got pointer_down on '/机/{leg}', instance 1")


def test_the_background_of_another_view_is_named(make_app, log):
    app = make_app(three_cards())
    app.add_view(flat_scene())
    record_clicks(app, log, (5, 5))
    assert difference(make_app(three_cards()), log).endswith("of view 1, but got pointer_down on the background")


def test_a_node_of_an_overlay_is_not_its_namesake_below(make_app, log):
    def overlaid():
        app = make_app(three_cards())
        app.add_view(flat_scene(card("c", C))).scene.background = None
        return app

    assert record_clicks(overlaid(), log, C, A) == ["view 1/c", "/group/a"]
    overlaid().replay(log, check=True)
    assert difference(make_app(three_cards()), log).endswith("on 'view 1/c', but got pointer_down on '/c'")


@pytest.mark.parametrize(
    "names", [("x", "x", "x[1]"), ("", "Mesh", ""), ("a/b", "a%2Fb", "/"), ('"\n<b>', "\ud800", "\u2028 ")], ids=ascii
)
def test_duplicate_and_odd_names_are_told_apart(make_app, log, names):
    def app_with(*places):
        return make_app(flat_scene(*map(card, names, places)))

    assert len(set(record_clicks(app_with(A, B, C), log, A, B, C))) == 3
    app_with(A, B, C).replay(log, check=True)
    assert difference(app_with(A, C, B), log).startswith("frame 3,")


@pytest.mark.parametrize(
    ("path", "before", "after", "clicks"),
    [([], 0, 0, "click a"), ([B, A], 0, 0, ""), ([], 9, 0, ""), ([], 0.3, 0.3, ""), ([], 0.2, 0.2, "click a")],
    ids=["plain", "strayed and back", "long already", "long in all", "short in all"],
)
def test_a_press_from_before_the_recording_clicks_only_if_it_really_did(make_app, log, path, before, after, clicks):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = trace(app.scene, "click"), trace(again.scene, "click")
    collect(app.scene.on("long_press")), collect(again.scene.on("long_press"))
    play(app, "down", A)
    for position in path:
        play(app, "move", position)
    app.step(before)
    with app.record(log):
        app.step(after)
        play(app, "up", A)
    again.replay(log, check=True)
    assert told(replayed) == told(live) == clicks


@pytest.mark.parametrize("trigger", ["pointer_down", "pointer_up", "click", "timer"])
def test_a_recording_that_handlers_start_and_stop_passes(make_app, log, trigger):
    app = make_app(three_cards())
    with ExitStack() as stack:
        cue = app.scene.on(trigger).take(1).subscribe if trigger != "timer" else app.scheduler.schedule
        cue(lambda *_: stack.enter_context(app.record(log)))
        app.scene.find("c").on("pointer_down").subscribe(lambda _: stack.close())
        for position in A, B, C:
            send(app, "down up", position)
            app.step()
    again = make_app(three_cards())
    events = trace(again.scene, *PRESS)
    again.replay(log, check=True)
    assert told(events) == "down b, up b, click b, down c, up c, click c"


def test_the_format_1_log_still_replays_and_checks(make_app):
    scene = legs((100, 50))
    scene.camera = flat_scene(size=(640, 480)).camera
    app = make_app(scene)
    events = collect(app.events.filter(lambda e: e.type in (*PRESS, "wheel", "char")).map(lambda e: e.type))
    app.replay(TESTS / "input" / "log" / "format-1.jsonl", check=True)
    assert (events, app.size) == (["pointer_down", "wheel", "char", "pointer_cancel"], (320, 240))


def run(program, folder, **environment):
    prelude = "import os, time, pickframe as pf\nfrom support.stage import *\n"
    environment = os.environ | environment
    command = [sys.executable, "-c", prelude + program]
    return subprocess.run(command, env=environment, cwd=folder, stdout=subprocess.PIPE, timeout=PATIENCE, check=False)


def test_a_killed_recording_replays_up_to_the_fatal_frame_and_says_so(make_app, log):
    program = """
app = pf.App(three_cards(), size=(320, 240), headless=True)
app.scene.find("b").on("pointer_up").subscribe(lambda _: os.kill(os.getpid(), 9))
with app.record("taps.jsonl"):
    for position in A, B, C:
        play(app, "down up", position)
"""
    assert run(program, log.parent).returncode == -signal.SIGKILL
    app = make_app(three_cards())
    events = trace(app.scene, "click")
    with pytest.warns(UserWarning, match=r"taps\.jsonl was cut short"):
        app.replay(log, check=True)
    assert told(events) == "click a, click b"


def test_a_window_replays_in_real_time_and_draws(make_app, log, xvfb):
    app = make_app(three_cards())
    app.scene.on("click").subscribe(lambda event: setattr(event.target, "visible", False))
    with app.record(log):
        for position in A, B:
            app.step(0.4)
            play(app, "down up", position)
    program = """
with pf.App(three_cards(), size=(320, 240)) as app:
    app.step()
    clicks = collect(app.scene.on("click").map(lambda e: time.perf_counter() - start))
    app.scene.on("click").subscribe(lambda e: setattr(e.target, "visible", False))
    start, draws = time.perf_counter(), app.stats.draws
    app.replay("taps.jsonl", check=True)
    print([*clicks, app.stats.draws - draws])
"""
    first, second, draws = json.loads(run(program, log.parent, DISPLAY=xvfb, WGPU_BACKEND_TYPE="Vulkan").stdout)
    assert (first >= 0.43, second >= 0.86, draws >= 2) == (True, True, True)
