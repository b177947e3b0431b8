"""What one frame does, and what it does not."""

import threading
from math import inf, nan

import numpy as np
import pytest
import reactivex

import pickframe as pf
from support.stage import (
    PRESS,
    A,
    B,
    C,
    card,
    collect,
    play,
    send,
    shown,
    spot,
    three_cards,
    told,
    trace,
    work,
)


@pytest.fixture
def scene():
    return three_cards()


@pytest.fixture
def app(make_app, scene):
    """An app that has drawn its first frame."""
    app = make_app(scene)
    app.step(0)
    return app


def test_1000_idle_frames_run_no_id_pass_and_no_draw(app, scene):
    events, frames = trace(scene), collect(app.frames)
    play(app, "move", A)
    events.clear()
    before = work(app)
    for _ in range(1000):
        app.step()
    assert before.tolist() == work(app).tolist() == [1, 1, 1]
    assert (events, len(frames)) == ([], 1001)


@pytest.mark.gpu
def test_1000_moves_from_each_of_ten_fingers_give_one_pass_one_readback_and_ten_move_events(app, scene):
    for finger in range(10):
        send(app, "down", (62 + 4 * finger, 110), device="touch", pointer=finger)
    app.step()
    moves, before = collect(scene.on("pointer_move")), work(app)
    heights = [110 + step / 64 for step in range(1000)]
    for y in heights:
        for finger in range(10):
            send(app, "move", (142 + 4 * finger, y), device="touch", pointer=finger)
    app.step()
    assert (work(app) - before).tolist() == [1, 1, 0]
    assert sorted(e.pointer for e in moves) == list(range(10))
    for e in moves:
        assert (e.position, e.hit.node.name) == ((142 + 4 * e.pointer, heights[-1]), "b")
        assert [(move.pointer, move.y) for move in e.coalesced] == [(e.pointer, y) for y in heights[-256:]]


def test_64_presses_in_a_frame_share_one_pass_and_one_readback(app, scene):
    downs, before = collect(scene.on("pointer_down")), work(app)
    for pointer in range(64):
        send(app, "down", (52 + 7 * (pointer % 8), 92 + 7 * (pointer // 8)), pointer=pointer)
    app.step()
    assert (work(app) - before).tolist() == [1, 1, 0]
    assert [e.target.name for e in downs] == ["a"] * 64


def test_only_consecutive_moves_merge_and_each_down_and_up_is_picked_at_its_own_position(app, scene):
    events = collect(scene.on("pointer_move", "pointer_down", "pointer_up"))
    for phase, position in [("move", C), ("move", A), ("down", B), ("move", A), ("move", C), ("up", A)]:
        send(app, phase, position)
    app.step()
    assert [(e.type.removeprefix("pointer_"), e.hit.node.name) for e in events] == [
        ("move", "a"),
        ("down", "b"),
        ("move", "c"),
        ("up", "a"),
    ]


def test_a_frame_of_keys_alone_has_no_id_pass(app, scene):
    keys, before = collect(scene.on("key_down")), work(app)
    app.input.push(pf.KeyInput("down", "a"))
    app.step()
    assert (len(keys), (work(app) - before).tolist()) == (1, [0, 0, 0])


CHANGES = {
    "transform": lambda app, scene: setattr(scene.find("group"), "scale", (2, 1, 1)),
    "visible": lambda app, scene: setattr(scene.find("a"), "visible", False),
    "material": lambda app, scene: setattr(scene.find("a").material, "color", "red"),
    "add": lambda app, scene: scene.add(card("new", A, 1)),
    "remove": lambda app, scene: scene.remove(scene.find("c")),
    "background": lambda app, scene: setattr(scene, "background", "navy"),
    "lens": lambda app, scene: setattr(scene.camera, "height", 100),
    "camera pose": lambda app, scene: scene.camera.look_at((0, 0, 0)),
    "camera": lambda app, scene: setattr(scene, "camera", pf.PerspectiveCamera()),
    "size": lambda app, scene: setattr(app, "size", (100, 80)),
    "pixel ratio": lambda app, scene: setattr(app, "pixel_ratio", 1.5),
}


def test_each_kind_of_change_is_drawn_once_even_if_a_pick_saw_it_first(app, scene):
    for name, change in CHANGES.items():
        before = app.stats.draws
        change(app, scene)
        app.pick(*A)
        app.step()
        assert app.stats.draws == before + 1, name
        app.step()
        assert app.stats.draws == before + 1, name


def test_a_tap_is_judged_against_the_picture_seen_and_its_effect_is_drawn_in_the_same_frame(app, scene):
    clicks = collect(scene.on("click"))
    app.frames.subscribe(lambda dt: setattr(scene.find("a"), "translation", spot((80, 40))))
    scene.on("click").subscribe(lambda event: setattr(event.target.material, "color", "red"))
    send(app, "down up", A)
    app.step()
    assert (told(clicks), app.stats.draws) == ("click a", 2)
    assert shown(app, (80, 40)) == (255, 0, 0)


def test_handlers_run_only_inside_update_and_before_the_frame_subscribers(app, scene):
    heard = collect(reactivex.merge(app.frames, scene.on("click").map(lambda event: event.target.name)))
    send(app, "down up", A)
    app.render()
    app.pick(*B)
    app.snapshot()
    assert heard == []
    app.update(0.5)
    assert (heard, app.time) == (["a", 0.5], 0.5)


def test_a_pick_sees_the_scene_as_it_stands_and_its_hit_waits_unchanged(app, scene):
    downs = collect(scene.on("pointer_down"))
    scene.find("c").translation = spot(A, 1)
    send(app, "down", A)
    app.render()
    scene.find("c").translation = spot(C)
    app.render()
    app.update(0)
    assert downs[0].hit.point == pytest.approx(spot(A, 1))
    assert downs[0].hit.local_point == pytest.approx((0, 0, 0))
    assert told(downs) == "down c"


@pytest.mark.parametrize(("renders", "updates"), [(1, 1), (5, 1), (1, 5), (2, 3)])
def test_no_event_is_lost_or_repeated_at_any_ratio_of_render_to_update(app, scene, renders, updates):
    events = trace(scene, *PRESS)
    for turn, position in enumerate([A, B, C] * 10, 1):
        send(app, "down up", position)
        if turn % updates == 0:
            app.render()
        if turn % renders == 0:
            app.update(0.01)
    assert told(events) == ", ".join(f"down {name}, up {name}, click {name}" for name in "abc" * 10)


def test_input_from_other_threads_all_arrives_and_is_handled_on_the_updating_thread(app, scene):
    clicks = collect(scene.on("click").map(lambda e: (e.target.name, threading.current_thread())))

    def tap(finger, position):
        for _ in range(100):
            send(app, "down move up", position, device="touch", pointer=finger)

    threads = [threading.Thread(target=tap, args=args) for args in enumerate([A, B, C])]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        app.step()
    app.step()
    assert sorted(clicks) == [(name, threading.current_thread()) for name in "abc" for _ in range(100)]


def test_unstamped_input_takes_the_time_of_its_update_and_a_stamp_never_delays_dispatch(app, scene):
    events = collect(scene.on("pointer_down", "pointer_up"))
    send(app, "down", A)
    app.update(1)
    app.render()
    app.update(2)
    send(app, "up", A, time=1000)
    app.step()
    assert [e.time for e in events] == [3, 1000]
    assert app.time == pytest.approx(3 + 1 / 60)


def test_debounce_runs_in_the_update_loop_on_the_apps_clock(app, scene):
    settled = scene.on("pointer_move").debounce(0.3, app.scheduler)
    heard = collect(settled.map(lambda e: (e.target.name, threading.current_thread())))
    for position in (A, B, C):
        send(app, "move", position)
        app.step(0.2)
    app.step(0.29)
    assert not heard
    app.step(0.02)
    assert heard == [("c", threading.current_thread())]


def test_a_periodic_timer_keeps_its_beat_through_long_frames_until_disposed(app):
    ticks = []
    subscription = reactivex.interval(0.25, app.scheduler).subscribe(ticks.append)
    for dt in (0.125, 0.75, 0.25):
        app.update(dt)
    subscription.dispose()
    app.update(5)
    assert ticks == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("size", [(-1, 5), (nan, 5), (1, 2, 3), 300, (100_000, 100)]),
        ("pixel_ratio", [0, -1, nan, inf, "2x", 1000]),
    ],
)
def test_a_bad_app_setting_names_its_field_and_changes_nothing(app, make_app, field, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=field):
            setattr(app, field, value)
        with pytest.raises((ValueError, TypeError), match=field):
            make_app(pf.Scene(), **{field: value})
    assert (app.size, app.pixel_ratio, app.snapshot().shape) == ((320, 240), 1, (240, 320, 4))


@pytest.mark.parametrize("dt", [-1, nan, inf])
def test_a_bad_dt_is_refused_and_loses_no_input(app, scene, dt):
    clicks = collect(scene.on("click"))
    send(app, "down up", A)
    for advance in (app.step, app.update):
        with pytest.raises(ValueError, match="dt"):
            advance(dt)
    app.step(1)
    assert (app.time, told(clicks)) == (1, "click a")


def test_a_position_that_is_not_a_number_is_refused(app):
    for query in (app.pick, app.ray):
        with pytest.raises(ValueError, match=r"\bx\b|position"):
            query(nan, 5)


def test_a_closed_app_says_so(scene):
    with pf.App(scene, headless=True) as app:
        app.step()
    for call in (app.step, app.snapshot, lambda: app.pick(*A)):
        with pytest.raises(RuntimeError, match="closed"):
            call()


def test_a_handler_may_pick_and_may_close_the_app(app, scene):
    found, events = [], trace(scene, *PRESS)
    scene.on("pointer_down").subscribe(lambda _: found.append(app.pick(*C).node.name))
    scene.on("pointer_down").subscribe(lambda _: app.close())
    play(app, "down", A)
    assert (found, told(events)) == (["c"], "down a, cancel a")


def test_a_snapshot_is_not_changed_by_later_frames(app, scene):
    picture = app.snapshot()
    kept = np.array(picture)
    scene.background = "red"
    assert (app.snapshot() != kept).any()
    assert (picture == kept).all()
