"""Rx's timed operators run on the app's clock, with no scheduler given."""

import gc
import threading
import weakref

import pytest
import reactivex as rx
from reactivex import operators as ops
from reactivex.scheduler import HistoricalScheduler

import pickframe as pf
from pickframe.testing import Driver

CHAINS = {
    "debounce": lambda s, **k: s.debounce(0.3, **k),
    "throttle_first": lambda s, **k: s.throttle_first(0.3, **k),
    "delay": lambda s, **k: s.delay(0.3, **k),
    "sample": lambda s, **k: s.sample(0.3, **k),
    "buffer": lambda s, **k: s.buffer_with_time(0.3, **k),
    "timeout": lambda s, **k: s.pipe(ops.timeout(0.45, rx.never().start_with("late"), **k)).take_while(bool),
    "timestamp": lambda s, **k: s.timestamp(**k),
    "time_interval": lambda s, **k: s.time_interval(**k),
    "take_with_time": lambda s, **k: s.take_with_time(0.3, **k),
    "skip_with_time": lambda s, **k: s.skip_with_time(0.3, **k),
    "pipe": lambda s, **k: s.pipe(ops.map(str), ops.debounce(0.3, **k)),
    "merge": lambda s, **k: s.merge(rx.never()).debounce(0.3, **k),
    "plus": lambda s, **k: (s + rx.never()).debounce(0.3, **k),
    "share": lambda s, **k: s.delay(0.1, **k).share().debounce(0.3, **k),
    "publish": lambda s, **k: s.delay(0.1, **k).publish().ref_count().debounce(0.3, **k),
    "auto_connect": lambda s, **k: s.delay(0.1, **k).publish().auto_connect(0).debounce(0.3, **k),
    "partition": lambda s, **k: s.partition(bool)[0].debounce(0.3, **k),
    "switch_map": lambda s, **k: s.switch_map(lambda _: rx.timer(0.3, **k)),
    "timer_of_zero": lambda s, **k: s.flat_map(lambda _: rx.timer(0, **k)),
    "expand": lambda s, **k: s.debounce(0.3, **k).pipe(ops.expand(lambda _: rx.empty())),
    "groups": lambda s, **k: s.group_by(bool).flat_map(lambda group: group.debounce(0.3, **k)),
    "inside_a_foreign_chain": lambda s, **k: rx.merge(s.debounce(0.3, **k), rx.never()),
}


def type_at(app, *gaps):
    for gap in gaps:
        app.input.push(pf.KeyInput("char", "a"))
        app.step(0)
        app.step(gap)


def heard(observable):
    values = []
    observable.subscribe(values.append)
    return values


@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_made_before_the_app_behaves_as_if_given_its_scheduler(make_app, name):
    scene, implicit, explicit = pf.Scene(), [], []
    keys = scene.on("char").map(lambda event: event.key)
    CHAINS[name](keys).subscribe(lambda x: implicit.append((x, round(app.time, 4), threading.get_ident())))
    app = make_app(scene)
    CHAINS[name](keys, scheduler=app.scheduler).subscribe(
        lambda x: explicit.append((x, round(app.time, 4), threading.get_ident()))
    )
    type_at(app, 0.125, 0.375, 1)
    assert implicit == explicit != []


@pytest.mark.parametrize(
    "chain",
    [
        lambda s: s.start_with(1, 2),
        lambda s: s.flat_map(lambda x: rx.of(x, x).merge(rx.range(3))),
        lambda s: s.flat_map(lambda x: rx.merge(rx.of(x, x), rx.throw(KeyError())).catch(rx.of("caught"))),
        lambda s: s.flat_map(lambda x: rx.merge(rx.of(x, x), rx.empty().default_if_empty("none"))),
        lambda s: s.flat_map(lambda x: rx.just(x).repeat(2000)),
        lambda s: s.pipe(ops.expand(lambda x: rx.of(2 * x, 2 * x + 1) if x < 8 else rx.empty())),
        lambda s: s.pipe(ops.expand(lambda x: rx.range(3 * x, 3 * x + 3) if x < 9 else rx.empty())),
        lambda s: s.replay(buffer_size=1).ref_count(),
    ],
)
def test_operators_that_are_not_timed_behave_as_on_any_observable(chain):
    ours, theirs = pf.Stream(), rx.Subject()
    got, expected = heard(chain(ours)), heard(chain(theirs))
    assert got == expected
    ours.emit(1)
    theirs.on_next(1)
    assert got == expected != []


def test_a_scheduler_that_is_given_wins(app):
    other, got = HistoricalScheduler(), []
    app.scene.on("char").debounce(0.3, other).subscribe(got.append)
    app.scene.on("char").debounce(0.3).subscribe(got.append, scheduler=other)
    type_at(app, 1)
    assert not got
    other.advance_by(1.0)
    assert len(got) == 2


def test_a_debounced_handler_edits_the_scene_and_replays_at_the_same_time(make_app, tmp_path):
    def build():
        scene, times = pf.Scene(), []
        box = scene.add(pf.Mesh(pf.box()))
        box.on("click").map(lambda event: event.target).debounce(0.3).subscribe(
            lambda node: (scene.remove(node), times.append(app.time))
        )
        app = make_app(scene)
        return app, box, times

    app, box, live = build()
    with app.record(tmp_path / "log.jsonl"):
        Driver(app).click(box)
        app.step(1)
    again, twin, replayed = build()
    again.replay(tmp_path / "log.jsonl", check=True)
    assert box.parent is twin.parent is None
    assert replayed == live


@pytest.mark.parametrize(
    "stream_of",
    [
        lambda node: node.events,
        lambda node: node.attach(pf.TouchSensor()).is_active,
        lambda node: pf.Stream(owner=node),
    ],
)
def test_a_timer_waits_until_an_app_shows_its_node(make_app, stream_of):
    app, unrelated, node = make_app(pf.Scene()), make_app(pf.Scene()), pf.Node()
    stream = stream_of(node)
    got = heard(stream.buffer_with_time(1.0))
    app.step(5)
    app.scene.add(node)
    unrelated.step(5)
    app.step(0.9)
    assert got == []
    app.step(0.2)
    assert got == [[]]


def test_a_later_app_finishes_the_timers_of_one_that_closed(make_app):
    scene = pf.Scene()
    got = heard(scene.on("char").delay(1.0))
    first = make_app(scene)
    first.step(100)
    type_at(first, 0.75)
    first.close()
    second = make_app(scene)
    second.step(0.2)
    assert not got
    second.step(0.1)
    assert len(got) == 1


def test_timers_follow_the_app_that_has_the_input(make_app):
    scene = pf.Scene()
    settled, firsts = heard(scene.on("char").debounce(0.3)), heard(scene.on("char").throttle_first(0.3))
    one, two = make_app(scene), make_app(scene)
    one.step(100)
    type_at(one, 0.5)
    type_at(two, 0.1, 0.5)
    type_at(one, 0.5)
    assert len(settled) == len(firsts) == 3


def test_a_sample_leaves_an_app_that_is_no_longer_stepped(make_app):
    scene = pf.Scene()
    got = heard(scene.on("char").sample(0.3))
    make_app(scene).step(0.1)
    type_at(make_app(scene), 0.25)
    assert len(got) == 1


def test_a_scene_with_a_paused_timer_does_not_keep_a_closed_app():
    scene = pf.Scene()
    heard(scene.events.sample(1.0))
    with pf.App(scene, headless=True, size=(32, 32)) as app:
        app.step(0.5)
        clock = weakref.ref(app.scheduler)
    del app
    gc.collect()
    assert clock() is None


def test_the_streams_of_an_app_and_of_a_tween_use_its_clock(make_app):
    app = make_app(pf.Scene())
    other, tween = make_app(pf.Scene()), app.tween(app.scene.add(pf.Node()), 0.1, translation=(1, 0, 0))
    got = [heard(each.delay(0.5)) for each in (app.frames, app.events, tween.finished)]
    type_at(app, 0.2)
    other.step(5)
    assert not any(got)
    app.step(0.6)
    assert all(got)


def test_a_clone_has_timers_of_its_own(app):
    template = pf.Node()
    of_template = heard(template.events.buffer_with_time(1.0))
    of_clone = heard(app.scene.add(template.clone()).events.buffer_with_time(1.0))
    app.step(1.5)
    assert (of_template, of_clone) == ([], [[]])


def test_a_subclass_may_keep_a_scheduler_of_its_own(make_app):
    class Level(pf.Scene):
        """A scene that keeps a scheduler."""

        def __init__(self):
            super().__init__()
            self._scheduler = HistoricalScheduler()

    scene = Level()
    got = heard(scene.on("char").debounce(0.3))
    type_at(make_app(scene), 0.5)
    assert len(got) == 1


def test_a_scene_with_a_running_timer_does_not_keep_a_dropped_app(make_app):
    scene = pf.Scene()
    got = heard(scene.on("char").sample(1.0))
    app = pf.App(scene, headless=True, size=(32, 32))
    app.step(0.5)
    clock = weakref.ref(app.scheduler)
    del app
    gc.collect()
    assert clock() is None
    type_at(make_app(scene), 1.5)
    assert len(got) == 1


def test_an_owner_that_no_app_can_show_is_refused(app):
    with pytest.raises(TypeError, match="owner must be a node or what is attached to one, not App"):
        pf.Stream(owner=app)
