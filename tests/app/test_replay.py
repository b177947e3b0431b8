import numpy as np
import pytest

import pickframe as pf
from support.stage import NOWHERE, PRESS, A, B, C, collect, describe, play, send, three_cards, told, trace


@pytest.fixture
def log(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture
def watched(make_app):
    """Makes an app on a fresh scene, and the list of its events."""

    def make(**options):
        scene = three_cards()
        return make_app(scene, **options), scene, trace(scene)

    return make


def test_record_a_shift_click_save_load_replay_gives_identical_events(watched, log):
    app, _, live = watched()
    with app.record(log):
        play(app, "move down up", (80.125, 1000 / 9), modifiers={"shift"})
    again, _, replayed = watched(size=(64, 48), pixel_ratio=2)
    again.replay(log)
    assert list(map(describe, replayed)) == list(map(describe, live))
    assert (replayed[-1].type, replayed[-1].target.name, replayed[-1].modifiers) == ("click", "a", {"shift"})


def animate(app, scene):
    """Make what is hit depend on the clock and on earlier events. Gives the frames and timers that follow."""
    scene.on("click").subscribe(lambda e: e.target is scene or setattr(e.target, "scale", (1.5, 2, 1)))
    app.frames.subscribe(lambda dt: setattr(scene.find("group"), "translation", (60 * np.sin(app.time), 0, 0)))
    settled = scene.on("pointer_move").debounce(0.1, app.scheduler).map(lambda e: (e.position, app.time))
    return collect(app.frames), collect(settled)


def push_at_random(rng, app):
    position = np.add([A, B, C, NOWHERE][rng.integers(4)], rng.uniform(-2, 2, 2)) * app.size[1] / 240
    stamp = {"time": app.time + rng.uniform(0, 0.01)} if rng.random() < 0.3 else {}
    match rng.integers(8):
        case 0:
            app.input.push(pf.WheelInput(*position, dy=rng.normal(), **stamp))
        case 1:
            app.input.push(pf.KeyInput(["down", "up", "char"][rng.integers(3)], "é", **stamp))
        case _:
            phases = ["down", "up", "down up", "down up down up", "move", "move move move", "cancel", "leave"]
            pointer = [{}, {}, {"button": "right"}, {"device": "touch", "pointer": 3, "pressure": 0.7}]
            send(app, phases[rng.integers(8)], position, **pointer[rng.integers(4)], **stamp)


@pytest.mark.parametrize(("renders", "updates"), [(1, 1), (4, 1), (1, 4), (0, 0)])
def test_a_session_with_resizes_replays_exactly_at_any_ratio_of_render_to_update(watched, log, renders, updates):
    rng = np.random.default_rng(renders + 10 * updates)
    app, scene, live = watched()
    live_clock = animate(app, scene)

    def resize():
        app.size, app.pixel_ratio = [((320, 240), 1), ((200, 120), 2), ((400, 300), 1.25)][rng.integers(3)]

    actions = [lambda: push_at_random(rng, app)] * 6 + [resize, lambda: app.step(rng.uniform(0, 0.2))]
    actions += [app.render] * renders + [lambda: app.update(rng.uniform(0, 0.2))] * updates
    with app.record(log):
        for _ in range(200):
            rng.choice(actions)()
        app.step()
    again, scene, replayed = watched()
    replayed_clock = animate(again, scene)
    again.replay(log)
    assert list(map(describe, replayed)) == list(map(describe, live))
    assert (replayed_clock, again.time, again.size) == (live_clock, app.time, app.size)
    assert {"click", "wheel", "pointer_enter", "pointer_move"} <= {e.type for e in live}


def test_times_in_a_log_count_from_its_start(watched, log):
    app, _, _ = watched()
    app.step(100)
    with app.record(log):
        send(app, "down", A, time=100.125)
        send(app, "up", A)
        app.step(0.25)
    again, scene, _ = watched()
    events = collect(scene.on("pointer_down", "pointer_up"))
    again.step(107)
    again.replay(log)
    assert [e.time for e in events] == pytest.approx([107.125, 107.25])


@pytest.mark.parametrize("picked_already", [False, True])
def test_input_that_was_waiting_when_recording_began_is_in_the_log(watched, log, picked_already):
    app, _, live = watched()
    send(app, "down up", A)
    if picked_already:
        app.render()
    with app.record(log):
        app.step()
    again, _, replayed = watched()
    again.replay(log)
    assert told(replayed) == told(live) != ""


def test_input_pushed_by_a_handler_is_not_doubled_in_the_replay(watched, log):
    def forwarding():
        app, scene, _ = watched()
        scene.find("a").on("click").subscribe(lambda _: send(app, "down up", C))
        return app, collect(scene.on("click"))

    (app, live), (again, replayed) = forwarding(), forwarding()
    with app.record(log):
        play(app, "down up move", A)
    again.replay(log)
    assert told(replayed) == told(live) == "click a, click c"


def test_the_re_pick_of_a_resting_mouse_is_not_logged(watched, log):
    app, scene, live = watched()
    with app.record(log):
        play(app, "move", A)
        scene.find("a").visible = False
        app.step()
    assert "leave a" in told(live)
    again, scene, replayed = watched()
    again.replay(log)
    assert (told(replayed), again.stats.pick_passes) == (
        "over a, enter scene, enter group, enter a, move a",
        1,
    )


def test_a_recording_that_ends_in_an_error_keeps_the_frame_that_failed(watched, log):
    app, scene, _ = watched()
    scene.on("click").subscribe(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError), app.record(log):
        play(app, "down up", A)
    again, _, replayed = watched()
    again.replay(log)
    assert told(replayed).endswith("click a")


def test_recording_replaces_a_file_only_when_told_to(watched, log):
    app, _, _ = watched()
    log.write_text("precious")
    with pytest.raises(FileExistsError, match=r"session\.jsonl"), app.record(log):
        app.step()
    assert log.read_text() == "precious"
    with app.record(log, overwrite=True):
        app.step(0.5)
    app.step(3)
    again, _, _ = watched()
    again.replay(log)
    assert again.time == 0.5


def test_a_broken_log_is_named_and_none_of_it_is_played(watched, log):
    app, _, _ = watched()
    with app.record(log):
        play(app, "down up", A)
    lines = log.read_text().splitlines()
    log.write_text("\n".join([*lines[:-1], "not a record", lines[-1], ""]))
    again, _, replayed = watched()
    with pytest.raises(ValueError, match=r"session\.jsonl"):
        again.replay(log)
    assert (replayed, again.time) == ([], 0)


def test_a_replay_goes_on_past_a_handlers_error_and_raises_it_at_the_end(make_app, tmp_path):
    app = make_app(three_cards())
    with app.record(tmp_path / "log"):
        play(app, "down up", A)
        play(app, "down up", B)
    again = make_app(three_cards())
    clicks = trace(again.scene, "click")
    again.scene.find("a").on("click").subscribe(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        again.replay(tmp_path / "log")
    assert told(clicks) == "click a, click b"


def test_presses_that_cross_the_edges_of_a_recording_are_whole_in_its_replay(make_app, tmp_path):
    app = make_app(three_cards())
    play(app, "down", A)
    with app.record(tmp_path / "log"):
        play(app, "up", A)
        play(app, "down", B)
    again = make_app(three_cards())
    events = trace(again.scene, *PRESS)
    again.replay(tmp_path / "log")
    assert told(events) == "down a, up a, click a, down b"
    again.step()
    assert told(events) == "cancel b"


def test_a_checked_replay_fails_if_the_app_closes_before_its_targets_are_all_hit(make_app, tmp_path):
    app = make_app(three_cards())
    with app.record(tmp_path / "log"):
        play(app, "down up", A)
        play(app, "down up", B)
    again = make_app(three_cards())
    again.scene.on("click").subscribe(lambda _: again.close())
    with pytest.raises(AssertionError, match="expected pointer_down on '/group/b', but got nothing"):
        again.replay(tmp_path / "log", check=True)


def test_input_that_a_handler_pushes_is_replayed_once(make_app, tmp_path):
    def on_screen_keyboard():
        app = make_app(three_cards())
        app.scene.on("click").subscribe(lambda _: app.input.push(pf.KeyInput("char", "q")))
        return app, trace(app.scene, "char")

    app, live = on_screen_keyboard()
    with app.record(tmp_path / "log"):
        play(app, "down up move", A)
    again, replayed = on_screen_keyboard()
    again.replay(tmp_path / "log")
    again.step()
    assert len(replayed) == len(live) == 1
