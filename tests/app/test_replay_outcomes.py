"""Logs that hold what input changed, so that a replay fails when the app is broken, and only then."""

import itertools
import math
import stat
import sys
from pathlib import Path

import numpy as np
import pytest
import reactivex

import pickframe as pf
from pickframe.cli import main
from pickframe.testing import Driver, ReplayMismatch
from pickframe_input import Baseline, Input, Log, LogError, Outcome, Target
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, play, spot, three_cards

TESTS = Path(__file__).parents[1]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "use.jsonl"


@pytest.fixture
def record(make_app, log):
    """Records a use of `build(app)`, and gives what replays it on `build(app, **changes)` and returns any mismatch."""

    def built(build, **changes):
        app = make_app(three_cards())
        build(app, **changes)
        return app

    def run(build, use):
        with (app := built(build)).record(log):
            use(Driver(app))

        def replay(**changes):
            try:
                built(build, **changes).replay(log, check=True)
            except ReplayMismatch as mismatch:
                return mismatch

        assert replay() is None
        return replay

    return run


def changes_in(log):
    return [record.changes for record in Log(log) if isinstance(record, Outcome) and record.changes]


def on_click(app, action, name="b"):
    app.scene.find(name).on("click").subscribe(lambda event: action(event.target))


def click_and_wait(driver):
    driver.click(B)
    driver.wait(0.3)


def test_a_replay_without_turning_or_snapping_fails_at_that_gesture(record):
    def build(app, rotate=True, snap=25):
        app.scene.find("a").attach(pf.Manipulator(snap=snap))
        app.scene.find("b").attach(pf.Manipulator(rotate=rotate))

    def use(driver):
        driver.drag(A, by=(0, 40))
        driver.wait(0.2)
        for step, phase in enumerate(("down", "move", "move", "up")):
            x, y = 20 * math.cos(0.4 * min(step, 2)), 20 * math.sin(0.4 * min(step, 2))
            for finger, side in enumerate((1, -1)):
                driver.app.input.push(pf.PointerInput(phase, B[0] + side * x, B[1] + side * y, finger, "touch"))
            driver.app.step(0.2)

    replay = record(build, use)
    unsnapped, unturned = replay(snap=None), replay(rotate=False)
    assert (unsnapped.node, unsnapped.field, unsnapped.gesture) == ("/group/a", "translation", "the drag on '/group/a'")
    assert math.dist(unsnapped.position, (A[0], A[1] + 40)) == pytest.approx(
        math.dist(unsnapped.expected, unsnapped.actual)
    )
    assert (unturned.node, unturned.field, unturned.actual) == ("/group/b", "rotation", [0, 0, 0, 1])
    assert "after the drag on '/group/b': the rotation of '/group/b': expected [0, 0, -0.389" in str(unturned)


@pytest.mark.parametrize(("field", "near", "far"), [("translation", (1, 9, 0), (3, 9, 0)), ("scale", 2.02, 2.2)])
def test_a_pixel_is_no_difference_and_a_few_are(record, field, near, far):
    def build(app, value=(0, 9, 0) if field == "translation" else 2):
        on_click(app, lambda node: setattr(node, field, value))

    replay = record(build, lambda driver: driver.click(B))
    assert replay(value=near) is None
    assert replay(value=far).field == field


EDITS = {
    "material.color": lambda node, n: setattr(node.material, "color", ("red", "blue")[n]),
    "visible": lambda node, n: setattr(node, "visible", bool(n)),
    "outline": lambda node, n: setattr(node, "outline", (None, "red")[n]),
    "clip_planes": lambda node, n: setattr(node, "clip_planes", (1, 0, 0, 10 * n)),
    "face_colors": lambda node, n: node.update(n, face_colors="red"),
    "colors": lambda node, n: node.parent.find("dots").update(7 + n, colors="red"),
    "outlined": lambda node, n: setattr(node.parent.find("dots"), "outlined", [n]),
    "children": lambda node, n: node.parent.remove(node.parent.find(("a", "dots")[n])),
    "translation": lambda node, n: node.add(pf.Node(translation=(0, 10 * n, 0))),
    "height": lambda node, n: setattr(node.parent.parent.camera, "height", 250 + 20 * n),
}


@pytest.mark.parametrize("field", EDITS)
def test_each_kind_of_change_is_compared(record, field):
    def build(app, n=0):
        app.scene.find("group").add(pf.Points(np.zeros((12_000 if field == "colors" else 20, 3)) + 500, name="dots"))
        on_click(app, lambda node: EDITS[field](node, n))

    assert record(build, lambda driver: driver.click(B))(n=1).field == field


@pytest.mark.parametrize("way", ["tween", "timer", "frames", "animation"])
def test_what_a_click_sets_off_is_caught(record, way):
    def build(app, height=40):
        def start(node):
            def lift(*_):
                node.translation = (0, height, 0)

            if way == "tween":
                app.tween(node, 0.1, translation=(0, height, 0))
            elif way == "timer":
                app.scheduler.schedule_relative(0.1, lift)
            elif way == "frames":
                app.frames.take(3).subscribe(lift)
            else:
                app.play(pf.Animation([pf.Track(node, "translation", [0, 0.1], [(0, 0, 0), (0, height, 0)])]))

        on_click(app, start)

    mismatch = record(build, click_and_wait)(height=20)
    assert (mismatch.expected, mismatch.actual, mismatch.position) == ([0, 40, 0], [0, 20, 0], pytest.approx((0, -40)))


def test_a_throw_is_caught(record, log):
    def build(app, inertia=True):
        app.scene.find("b").attach(pf.Manipulator(inertia=inertia))

    def use(driver):
        for step, phase in enumerate(("down", "move", "move", "move", "up")):
            play(driver.app, phase, (B[0], B[1] + 8 * step))
        for _ in range(10):
            driver.app.step(0.5)

    assert record(build, use)(inertia=False).field == "translation"


def test_an_endless_spin_that_a_click_starts_is_caught_but_not_its_angle(record):
    turns = itertools.count()

    def build(app, spins=True):
        def spin(node):
            app.frames.subscribe(lambda _: setattr(node, "rotation", pf.axis_angle((0, 0, 1), next(turns))))

        on_click(app, spin if spins else id)

    assert record(build, click_and_wait)(spins=False).expected == "it to be moving"


def test_what_moves_by_itself_is_not_logged_and_hides_no_other_change(record, log):
    turns = itertools.count(1)  # like the wall clock, it differs in each run

    def build(app, color="red"):
        a, b, c = map(app.scene.find, "abc")
        app.frames.subscribe(lambda _: setattr(b, "rotation", pf.axis_angle((0, 0, 1), next(turns))))
        reactivex.interval(0.1, app.scheduler).subscribe(lambda _: setattr(a, "alpha", 1 / next(turns)))

        def wander(_=None):
            app.tween(c, 0.05, translation=(100, next(turns) % 50, 0)).finished.subscribe(wander)

        wander()
        app.step()
        on_click(app, lambda node: app.tween(node.material, 0.1, color=color))

    def use(driver):
        driver.click((B[0] + 15, B[1]))
        driver.wait(0.3)

    assert record(build, use)(color="blue").field == "material.color"
    assert changes_in(log) == [{"/group/b": {"material.color": [1, 0, 0, 1]}}]


def test_a_huge_change_is_summed_up(record, log):
    def build(app, height=10):
        crowd = [app.scene.add(pf.Node()) for _ in range(300)]
        on_click(app, lambda _: [setattr(node, "translation", (0, height, 0)) for node in crowd])

    assert record(build, click_and_wait)(height=20).actual == [0, 20, 0]
    assert [list(changes) for changes in changes_in(log)] == [["crowd 0"]]


def test_a_click_on_one_of_a_crowd_that_spins_by_itself_is_compared(record):
    turns = itertools.count()

    def build(app, color="red"):
        crowd = [app.scene.find("b"), *(app.scene.add(pf.Node()) for _ in range(99))]
        app.frames.subscribe(lambda _: [setattr(x, "rotation", pf.axis_angle((0, 0, 1), next(turns))) for x in crowd])
        on_click(app, lambda node: setattr(node.material, "color", color))

    assert record(build, lambda driver: driver.click(B))(color="blue").field == "material.color"


def test_the_removal_of_a_crowd_is_counted(record):
    def build(app, count=100):
        crowd = [app.scene.add(pf.Node()) for _ in range(200)]
        on_click(app, lambda _: list(map(app.scene.remove, crowd[:count])))

    assert record(build, lambda driver: driver.click(B))(count=200).field == "count"


def test_a_path_follows_the_renaming_of_a_sibling_during_a_press(record, log):
    def build(app):
        a, b = map(app.scene.find, "ab")
        b.on("pointer_down").subscribe(lambda _: setattr(a, "name", "b"))

    record(build, lambda driver: driver.click(B))
    assert [line.path for line in Log(log) if isinstance(line, Target)] == ["/group/b", "/group/b[1]", "/group/b[1]"]


def test_a_slider_is_replayed_and_without_it_a_press_across_the_model_fails(make_app, record, log):
    def build(app, listens=True):
        model = app.scene.add(pf.Mesh(pf.box(40, 40, 40), pf.Material(double_sided=True), name="model"))
        model.translation = spot((160, 40))
        if listens:
            app.signals("section").subscribe(lambda depth: setattr(model, "clip_planes", (0, 0, -1, depth)))

    def use(driver):
        driver.app.signal("section", 0)
        driver.click((160, 40))

    assert record(build, use)(listens=False).field == "hit point"
    log.write_text("".join(line for line in log.read_text().splitlines(True) if '"signal"' not in line))
    build(app := make_app(three_cards()))
    with pytest.raises(ReplayMismatch) as caught:
        app.replay(log, check=True)
    assert (caught.value.node, caught.value.expected[2], caught.value.actual[2]) == ("/model", -20, 20)


def test_signals_come_once_in_a_replay_as_they_did_and_live_ones_wait(make_app, log):
    def built():
        app = make_app(three_cards())
        on_click(app, lambda _: app.signal("s", {"count": 1.0, "at": (1, 2)}))
        return app, collect(app.signals("s").map(lambda value: (repr(value), app.time)))

    app, heard = built()
    with app.record(log):
        app.signal("other", 1)
        click_and_wait(Driver(app))
    again, replayed = built()
    again.signal("s", "live")
    again.replay(log, check=True)
    assert replayed == heard == [("{'count': 1.0, 'at': [1, 2]}", heard[0][1])]
    again.step()
    assert replayed[1][0] == "'live'"


@pytest.mark.parametrize("value", [object(), math.nan, np.zeros(2), "x" * 20_000], ids=type)
def test_a_value_that_is_not_json_is_refused_where_it_is_given(app, value):
    with pytest.raises((TypeError, ValueError), match=r"value .*JSON"):
        app.signal("s", value)
    with pytest.raises((TypeError, ValueError), match=r"the watch 'w' .*JSON"):
        app.watch("w", lambda: value)


@pytest.mark.parametrize(("recorded", "replayed"), [(1, 2), (0, 1), (1, 0)])
def test_a_watch_is_compared(record, recorded, replayed):
    def build(app, price=recorded):
        cart = []
        app.watch("total", lambda: sum(cart))
        on_click(app, lambda _: cart.append(price))

    mismatch = record(build, lambda driver: driver.click(B))(price=replayed)
    assert (mismatch.field, mismatch.expected, mismatch.actual) == ("watch 'total'", recorded, replayed)


def test_a_recording_that_began_after_a_drag_says_so(make_app, log):
    def built():
        app = make_app(three_cards())
        app.scene.find("b").attach(pf.Manipulator())
        return app

    Driver(app := built()).drag("b", by=(0, 80))
    with app.record(log):
        Driver(app).click("b")
    with pytest.raises(ReplayMismatch, match="The scene was not as it was at the start"):
        built().replay(log, check=True)
    with (app := built()).record(log, overwrite=True):
        Driver(app).drag("b", by=(0, 80))
    with pytest.raises(ReplayMismatch) as caught:
        make_app(three_cards()).replay(log, check=True)
    assert not hasattr(caught.value, "__notes__")


def login(app):
    field = app.scene.add(card("field", (160, 30)))
    field.focusable, sensor, kept = True, field.attach(pf.StringSensor(secret=True)), [""]
    label = app.scene.add(pf.Label("", name="echo", pickable=False))
    pf.route(sensor.entered_text, label, "text")
    sensor.entered_text.subscribe(lambda text: app.signal("typed", text))
    sensor.final_text.subscribe(lambda text: (kept.append(text), setattr(field, "visible", False)))
    app.watch("password", lambda: kept[-1])
    on_click(app, lambda node: (setattr(label, "text", f"It was {kept[-1]}"), setattr(node, "alpha", 0.5)), "c")


def test_a_secret_stays_out_of_labels_watches_and_signals(record, log):
    def use(driver):
        driver.click("field")
        driver.type("hunter2")
        driver.press("Enter")
        driver.app.step(2)
        driver.click(C)

    record(login, use)
    assert not any(part in log.read_text() for part in ("hu", "ter2", '"signal"'))
    assert changes_in(log)[-1]["/c"] == {"alpha": 0.5}


def test_the_look_of_a_keypads_last_key_stays_out(record, log):
    def build(app):
        login(app)
        for key, text in zip(map(app.scene.find, "ab"), "12", strict=True):
            key.on("click").subscribe(lambda _, text=text: app.input.push(pf.KeyInput("char", text)))
            key.on("pointer_leave").subscribe(lambda event: setattr(event.target, "outline", "red"))

    def use(driver):
        driver.click(A)
        driver.click(B)
        driver.press("Enter")
        driver.app.step(2)
        driver.click(C)

    record(build, use)
    assert "/group" not in log.read_text()


def test_an_app_that_always_shows_a_secret_field_is_checked_in_full(record, caplog):
    def build(app, depth=1, hides=False):
        login(app)
        app.signals("s").subscribe(lambda value: setattr(app.scene.find("a"), "scale", value * depth))
        on_click(app, lambda node: setattr(node, "visible", not hides))

    replay = record(build, lambda driver: (driver.app.signal("s", 2), driver.click(B)))
    assert (replay(depth=2).field, replay(hides=True).field, caplog.text) == ("scale", "visible", "")


def test_a_secret_that_is_shown_much_later_stays_out_and_the_replay_says_what_it_left(record, log, caplog):
    def build(app, price=1):
        kept, shown, cart = [""], [""], []
        app.scene.attach(pf.StringSensor(secret=True)).final_text.subscribe(kept.append)
        app.watch("password", lambda: {"was": shown[-1].upper()})
        app.watch("total", lambda: sum(cart))
        on_click(app, lambda _: (shown.append(kept[-1]), cart.append(price), app.signal("s", [f"<{kept[-1]}>"])))

    def use(driver):
        driver.type("hunter2")
        driver.press("Enter")
        driver.app.step(2)
        click_and_wait(driver)

    replay = record(build, use)
    assert ("ter2" in log.read_text().lower(), '["<*******>"]' in log.read_text()) == (False, True)
    assert "not everything was checked. The log lacks what changed while a secret was typed" in caplog.text
    assert replay(price=2).field == "watch 'total'"


def test_what_a_keypads_first_key_changes_before_it_types_stays_out(record, log):
    def build(app):
        login(app)
        key = app.scene.find("a")
        key.on("pointer_enter").subscribe(lambda _: (setattr(key, "outline", "red"), app.signal("over", "/group/a")))
        key.on("click").subscribe(lambda _: app.input.push(pf.KeyInput("char", "1")))

    record(build, lambda driver: (driver.click(NOWHERE), driver.hover(A), driver.wait(0.2), driver.click(A)))
    assert "/group" not in log.read_text()


@pytest.mark.parametrize("selects", [True, False])
def test_a_count_may_differ_a_little_only_after_a_selection(record, selects):
    def build(app, count=1200):
        label, total = app.scene.add(pf.Label("", pickable=False)), []
        app.watch("count", lambda: sum(total))
        on_click(app, lambda _: selects and app.select([(0, 0), (99, 0), (0, 99)]))
        on_click(app, lambda _: (setattr(label, "text", f"{count:,} points"), total.append(count)))

    replay = record(build, lambda driver: driver.click(B))
    assert (replay(count=1207) is None, replay(count=1300).field) == (selects, "text")


def test_paths_follow_siblings_that_come_go_and_move(make_app, log):
    app = make_app(flat_scene(first := pf.Node(name="x"), second := pf.Node(name="x"), card("x", A)))
    with app.record(log):
        Driver(app).click(A)
        for edit in (lambda: app.scene.remove(first), lambda: app.scene.add(second)):
            edit()
            Driver(app).click(A)
        app.scene.add(card("x", B))
        Driver(app).click(B)
    clicks = [line.path for line in Log(log) if isinstance(line, Target) and line.event == "click"]
    assert clicks == ["/x[2]", "/x[1]", "/x", "/x[2]"]


def movable(app):
    app.scene.add(card("b", B)).attach(pf.Manipulator())
    app.scene.camera = flat_scene().camera.clone()


def snapping(app):
    movable(app)
    app.scene.find("b").attached(pf.Manipulator)[0].snap = 25


def broken(app):
    movable(app)
    app.scene.on("pointer_up").subscribe(lambda _: 1 / 0)


def replayed(log, build, *options):
    return main(["replay", str(log), "--app", f"{__name__}:{build.__name__}", *options])


def inputs_of(log):
    return [record for record in Log(log) if not isinstance(record, Target | Outcome | Baseline)]


def test_update_accepts_new_outcomes_and_keeps_the_input(make_app, log, capsys):
    movable(app := make_app(pf.Scene()))
    with app.record(log):
        Driver(app).drag("b", by=(0, 40))
        app.signal("s", 1)
        Driver(app).type("hi")
    written, inputs = log.read_bytes(), inputs_of(log)
    assert (replayed(log, movable, "--update"), log.read_bytes()) == (0, written)
    assert (replayed(log, broken, "--update"), log.read_bytes()) == (1, written)
    assert replayed(log, snapping) == 1
    log.chmod(0o644)
    assert (replayed(log, snapping, "--update"), replayed(log, snapping), replayed(log, movable)) == (0, 0, 1)
    assert (inputs_of(log), list(log.parent.iterdir())) == (inputs, [log])
    assert sys.platform == "win32" or stat.S_IMODE(log.stat().st_mode) == 0o600


def login_app():
    login(app := pf.App(three_cards(), (320, 240), headless=True))
    return app


def test_update_leaves_masked_keys_masked(log, capsys):
    with login_app() as app, app.record(log):
        Driver(app).click("field")
        Driver(app).type("hunter2")
    written = log.read_text()
    assert (replayed(log, login_app, "--update"), log.read_text(), written.count('"*"')) == (0, written, 21)


@pytest.mark.parametrize("old", ["app/hold-and-throw.jsonl", "input/log/format-1.jsonl", "input/log/format-2.jsonl"])
@pytest.mark.filterwarnings("ignore")
def test_update_upgrades_an_earlier_format(log, old, capsys):
    log.write_bytes((TESTS / old).read_bytes())
    count = sum(isinstance(record, Input) for record in Log(log))
    assert replayed(log, movable, "--update", "--timeout", "0") == replayed(log, movable, "--timeout", "0") == 0
    assert (Log(log).format, sum(isinstance(record, Input) for record in Log(log))) == (3, count)
    assert any(isinstance(record, Outcome) for record in Log(log))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type": "outcome", "changes": {"/a": 3}}', "changes must be an object"),
        ('{"type": "outcome", "changes": {"/a": {"moving": 3}}}', "moving must be a list"),
        ('{"type": "signal", "name": "s", "value": NaN}', "value must be JSON"),
        ('{"type": "baseline", "scenes": [], "watches": [1]}', "watches must be a list"),
    ],
)
def test_a_bad_line_is_refused(log, line, cause):
    log.write_text(f'{{"log": "pickframe", "format": 3, "size": [9, 9]}}\n{line}\n')
    with pytest.raises(LogError, match=f"line 2: {cause}"):
        Log(log)
