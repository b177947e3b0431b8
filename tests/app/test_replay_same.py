"""An unchanged app replays to the same events, whatever its settings, its clock and its threads."""

import math
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
import reactivex as rx
from reactivex.subject import Subject

import pickframe as pf
from pickframe.testing import Driver, ReplayMismatch
from support.stage import A, B, collect, describe, play, send, spot, three_cards, told, trace
from support.waiting import PATIENCE, let_pass

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NEAR_A = 30, 120  # 20 px from its edge


@pytest.fixture
def log(tmp_path):
    return tmp_path / "session.jsonl"


def in_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments)
    thread.start()
    thread.join()


def steps(app, count):
    for _ in range(count):
        app.step()


def test_the_format_2_log_still_replays_and_checks(make_app):
    app, results, thread = make_app(three_cards()), [], Subject()
    events = collect(app.scene.on("long_press", "click", "char").map(lambda e: (e.type, e.time)))
    thread.observe_on(app.scheduler).subscribe(results.append)
    in_thread(thread.on_next, "done")
    so_far = collect(app.frames.map(lambda _: len(results)))
    app.replay(Path(__file__).parents[1] / "input" / "log" / "format-2.jsonl", check=True)
    assert (events, so_far) == ([("char", 1.625), ("click", 2.75)], [0] * 7 + [1, 1])


def test_in_a_format_1_log_a_press_lasts_until_the_update_that_dispatches_its_up(make_app, log):
    frame = (
        '{{"type": "pointer", "phase": "{}", "x": 80, "y": 120}}\n{{"type": "pick"}}\n{{"type": "update", "dt": 1}}\n'
    )
    header = '{"log": "pickframe", "format": 1, "size": [320, 240]}\n'
    log.write_text(header + frame.format("down") + frame.format("up") + '{"type": "end"}\n')
    app = make_app(three_cards())
    events = trace(app.scene, "long_press", "click")
    app.replay(log)
    assert told(events) == "long_press a"


@pytest.mark.parametrize("end", ["up", "cancel"])
def test_a_press_whose_release_waits_unpicked_is_not_long_live_or_replayed(make_app, log, end):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = trace(app.scene, "long_press", "click"), trace(again.scene, "long_press", "click")
    with app.record(log):
        play(app, "down", A)
        send(app, end, A)
        app.update(0.6)
        app.step()
        play(app, "down", B)
        app.update(0.6)
        play(app, "up", B)
    send(again, "up", A)  # live input has no say in a replay
    again.replay(log, check=True)
    assert told(replayed) == told(live) == ("click a, long_press b" if end == "up" else "long_press b")


def test_a_replay_takes_the_logs_touch_radius_as_it_changes_and_gives_the_apps_own_back(make_app, log):
    app, again = make_app(three_cards(), touch_radius=25), make_app(three_cards(), touch_radius=3)
    live, replayed = trace(app.scene, "click"), trace(again.scene, "click")
    with app.record(log):
        for app.touch_radius in 25, 5, 30:
            play(app, "down up", NEAR_A, device="touch")
    again.replay(log, check=True)
    assert told(replayed) == told(live) == "click a, click scene, click a"
    assert again.touch_radius == 3


def moving(make_app):
    """An app in which each card moves with time in a way of its own, and all that can be seen of it."""
    app = make_app(three_cards())
    a, b, c = map(app.scene.find, "abc")
    seen = collect(app.events.map(describe))
    app.frames.subscribe(lambda _: setattr(a, "translation", spot((80, 120 + 60 * math.sin(app.time)))))
    app.frames.subscribe(lambda dt: setattr(b, "scale", b.scale[0] + (1.5 - b.scale[0]) * min(dt, 0.1)))
    rx.interval(0.45, app.scheduler).subscribe(lambda n: setattr(c, "visible", n % 2 == 0))
    return app, seen, lambda: (app.time, a.translation, b.scale, c.visible)


@pytest.mark.parametrize("already", [0, 40])
def test_a_recording_that_began_late_replays_from_the_same_moment(make_app, log, already):
    (app, live, state), (again, replayed, replayed_state) = moving(make_app), moving(make_app)
    dts = [1 / 60] * 60 + [0.01, 0.3, 0, 0.19]
    for dt in dts:
        app.step(dt)
    with app.record(log):
        for position in (80, 180), B, (250, 120):
            play(app, "down up", position)
    steps(again, already)
    again.replay(log, check=True)
    assert (replayed, replayed_state()) == (live, state())
    assert [event["target"] for event in live if event["type"] == "click"] == ["a", "b", "c"]


@pytest.mark.parametrize(("dt", "frames"), [(0.2, 0), (1 / 60, 3), (0.1, 8)])
@pytest.mark.parametrize("strays", [False, True])
def test_a_recording_that_begins_in_a_press_on_a_moving_thing_passes_its_check(make_app, log, dt, frames, strays):
    def build():
        app = make_app(three_cards(), draw=False)
        a = app.scene.find("a")
        app.frames.subscribe(lambda _: setattr(a, "translation", spot((80, 40 + 200 * app.time))))
        return app, collect(a.on("pointer_down", "click", "long_press", "drag_start", "pointer_up"))

    (app, live), (again, replayed) = build(), build()
    app.step(0.1)
    send(app, "down", (80, 32))  # at its trailing edge
    app.step(dt)
    play(app, "move", (80 + 20 * strays, 32))
    for _ in range(frames):
        app.step(dt)
    with app.record(log):
        play(app, "up", (80 + 20 * strays, 32))
    again.replay(log, check=True)
    assert (told(replayed), again.time) == (told(live), pytest.approx(app.time))


def test_a_recording_that_begins_in_a_pinch_has_both_fingers_and_no_long_press(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    for each in app, again:
        each.scene.find("a").attach(pf.Manipulator())
    presses = collect(again.scene.on("long_press"))
    play(app, "down", (60, 120), device="touch")
    play(app, "down", (100, 120), device="touch", pointer=1)
    play(app, "move", (140, 120), device="touch", pointer=1)
    app.step(3)
    with app.record(log):
        play(app, "up", (140, 120), device="touch", pointer=1)
    again.replay(log, check=True)
    assert (again.scene.find("a").scale[0], presses) == (pytest.approx(2), [])


def test_a_recording_that_begins_in_a_drag_that_needed_a_hold_has_that_drag(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    for each in app, again:
        each.scene.find("a").attach(pf.Drag(hold=0.3))
    events = collect(again.scene.find("a").on("long_press", "drag_end"))
    play(app, "down", A)
    app.step(0.4)
    play(app, "move", B)
    app.step(1)
    with app.record(log):
        play(app, "up", B)
    again.replay(log, check=True)
    assert told(events) == "drag_end a"


def test_hours_before_a_recording_take_few_lines_and_few_updates_and_every_timer_runs(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = (collect(rx.interval(60, each.scheduler)) for each in (app, again))
    frames = collect(again.frames)
    for _ in range(12_000):
        app.update(1.1)
    with app.record(log):
        play(app, "down up", A)
    again.replay(log, check=True)
    assert (again.time, replayed) == (app.time, live)
    assert (len(frames) < 6000, len(log.read_text().splitlines()) < 20) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize("is_even", [True, False])
def test_a_subscriber_of_frames_hears_as_many_in_a_long_lead_in(make_app, log, is_even):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = collect(app.frames), collect(again.frames)
    for number in range(5200):
        app.update(0.01 if is_even else 0.01 + number % 7 / 1000)
    with app.record(log):
        app.update(0.01)
    again.replay(log)
    assert (len(replayed), again.time, sum(replayed)) == (len(live), app.time, pytest.approx(sum(live)))
    assert replayed == live or not is_even


def test_an_app_that_is_past_the_start_plays_from_where_it_is_and_a_mismatch_says_so(make_app, log):
    (app, _, _), (again, _, _) = moving(make_app), moving(make_app)
    app.step(1.5)
    with app.record(log):
        play(app, "down up", (80, 180))
    again.step(4.5)
    with pytest.raises(AssertionError, match=r"began at 1\.5 s on the app's clock and this replay at 4\.5 s"):
        again.replay(log, check=True)


def test_a_recording_that_a_timer_starts_in_a_long_update_keeps_its_times(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = collect(app.events.map(describe)), collect(again.events.map(describe))
    recording = app.record(log)
    app.scheduler.schedule_relative(0.25, lambda *_: recording.__enter__())
    app.step(2)
    play(app, "down up", A, time=2.0)
    recording.__exit__(None, None, None)
    again.replay(log, check=True)
    assert replayed == live


class Loader:
    """An app to which two threads hand results. Each of the first's moves card "a" between A and the top."""

    def __init__(self, make_app):
        self.app = app = make_app(three_cards())
        self.places, self.words, self.seen = Subject(), Subject(), collect(app.events.map(describe))
        self.places.observe_on(app.scheduler).map(spot).subscribe(self.move)
        self.words.observe_on(app.scheduler).filter(self.is_word).subscribe(self.seen.append)
        app.frames.subscribe(self.seen.append)

    def move(self, place):
        self.app.scene.find("a").translation = place
        self.seen.append((self.app.time, place))

    def is_word(self, word):
        return word.isalpha()


@pytest.mark.parametrize("lead_in", [False, True], ids=["recorded", "one before the recording"])
@pytest.mark.parametrize("pace", [None, 0.1], ids=["quicker", "slower"])
def test_threads_results_run_in_the_updates_that_they_ran_in(make_app, log, pace, lead_in):
    live, again, places = Loader(make_app), Loader(make_app), [(80, 30), A, (80, 30), A]

    def first():
        steps(live.app, 3)
        in_thread(live.places.on_next, places[0])
        steps(live.app, 2)

    if lead_in:
        first()
    with live.app.record(log):
        if not lead_in:
            first()
        play(live.app, "down up", A)
        in_thread(live.places.on_next, places[1])
        play(live.app, "down up", A)
        in_thread(live.words.on_next, "late")
        steps(live.app, 2)
        in_thread(lambda: [live.places.on_next(place) for place in places[2:]])
        play(live.app, "down up", A)

    def work():
        again.words.on_next("late")
        for place in [*places, (9, 9)]:  # the last came after the recording had ended
            let_pass(pace or 0)
            again.places.on_next(place)

    thread = threading.Thread(target=work)
    thread.start()
    if pace is None:
        thread.join()
    again.app.replay(log, check=True, timeout=PATIENCE)
    assert again.seen == live.seen
    thread.join()
    again.app.step()
    assert again.app.scene.find("a").translation == spot((9, 9))


@pytest.mark.parametrize("lead_in", [0, 10])
@pytest.mark.parametrize("done_at_once", ["recorded", "replayed"])
def test_a_future_that_is_done_before_it_is_asked_replays_as_one_that_was_not(make_app, log, done_at_once, lead_in):
    def build(done):
        app, future = make_app(three_cards()), Future()
        if done:
            future.set_result(1)
        return app, future, collect(rx.from_future(future).observe_on(app.scheduler).map(lambda _: app.time))

    app, future, live = build(done_at_once == "recorded")
    steps(app, lead_in)
    with app.record(log):
        steps(app, 5)
        if not future.done():
            in_thread(future.set_result, 1)
        steps(app, 5)
    again, future, replayed = build(done_at_once == "replayed")
    if not future.done():
        threading.Timer(0.1, future.set_result, [1]).start()
    again.replay(log, timeout=PATIENCE)
    assert replayed == pytest.approx(live)
    assert len(live) == 1


def test_work_that_a_click_gives_a_thread_keeps_its_place_among_timers_and_events(make_app, log):
    def build(start):
        app, seen = make_app(three_cards()), []

        def on_click(_):
            app.scheduler.schedule(lambda *_: seen.append("before"))
            start(lambda: app.scheduler.schedule(lambda *_: seen.append(("thread", app.time))))
            app.scheduler.schedule(lambda *_: seen.append("after"))

        app.scene.on("click").subscribe(on_click)
        app.scene.on("click").observe_on(app.scheduler).subscribe(lambda _: seen.append("deferred"))
        return app, seen

    (app, live), (again, replayed) = build(in_thread), build(lambda work: threading.Timer(0.05, work).start())
    with app.record(log):
        play(app, "down up down up", A)
    again.replay(log, timeout=PATIENCE)
    assert replayed == live
    assert len(live) == 8


def test_more_work_before_a_recording_than_its_log_lists_is_not_left_over(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    live, replayed = (collect(each.frames.observe_on(each.scheduler)) for each in (app, again))
    for _ in range(1100):
        app.update()
    with app.record(log):
        steps(app, 3)
    again.replay(log)
    assert replayed == live


def test_work_that_never_comes_is_waited_for_once_and_named(make_app, log):
    live = Loader(make_app)
    with live.app.record(log):
        for place in A, (80, 30):
            in_thread(live.places.on_next, place)
            play(live.app, "down up", A)
    told_of = r"ran spot, which another thread.*No such work came in 0\.05 s.*longer timeout"
    with pytest.warns(UserWarning, match=told_of) as warned, pytest.raises(ReplayMismatch, match=told_of):
        Loader(make_app).app.replay(log, check=True, timeout=0.05)
    assert [warning.filename for warning in warned] == [__file__]


def test_work_whose_function_was_renamed_runs_in_its_place_after_a_warning(make_app, log):
    app, again, times = make_app(three_cards()), make_app(three_cards()), []

    def old(*_):
        times.append(app.time)

    def new(*_):
        times.append(again.time)

    with app.record(log):
        steps(app, 3)
        in_thread(app.scheduler.schedule, old)
        steps(app, 3)
    in_thread(again.scheduler.schedule, new)
    with pytest.warns(UserWarning, match=r"\.old, which another thread"):
        again.replay(log, timeout=0)
    assert times == [0.05, 0.05]


def test_a_replay_begins_with_the_focus_that_the_recording_did(make_app, log):
    app, again = make_app(three_cards()), make_app(three_cards())
    app.scene.find("b").focusable = again.scene.find("b").focusable = True
    replayed = trace(again.scene, "click")
    play(app, "down up", B)
    with app.record(log):
        Driver(app).press("Enter")
    again.replay(log, check=True)
    assert told(replayed) == "click b"


def test_two_lambdas_work_runs_in_the_logged_order_whichever_comes_first(make_app, log):
    def run(order, act):
        app, done, loaded, painted = make_app(three_cards()), [], Subject(), Subject()
        loaded.observe_on(app.scheduler).subscribe(lambda word: done.append(word))
        painted.observe_on(app.scheduler).subscribe(lambda word: done.extend([word]))
        for word in order:
            in_thread({"loaded": loaded, "painted": painted}[word].on_next, word)
        act(app)
        return done

    def record(app):
        with app.record(log):
            app.step()

    assert run(["loaded", "painted"], record) == run(["painted", "loaded"], lambda app: app.replay(log))


def test_a_touch_radius_that_a_handler_sets_outlasts_the_replay(make_app, log):
    app, again = make_app(three_cards(), touch_radius=25), make_app(three_cards())
    for each in (app, again):
        each.scene.on("click").subscribe(lambda _, each=each: setattr(each, "touch_radius", 30))
    with app.record(log):
        play(app, "down up down up", A)
    again.replay(log, check=True)
    assert again.touch_radius == 30
