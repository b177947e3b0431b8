"""Pens, and the palms that come with them."""

import json
import math
import random
from types import SimpleNamespace

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import drag, pose, touch
from support.stage import PRESS, A, B, C, card, collect, flat_scene, play, send, told

PHONE, TABLET, TABLE = (390, 844), (1280, 800), (3840, 2160)
PEN = {"device": "pen"}
FINGER = {"device": "touch"}
RIGHT_HANDED = math.radians(30), math.radians(20)


@pytest.fixture(autouse=True)
def real_time(monkeypatch):
    """The real seconds that the engine sees between its steps. None pass, so a stalled test judges palms alike."""
    clock = SimpleNamespace(seconds=0.0, perf_counter=lambda: clock.seconds)
    monkeypatch.setattr("pickframe.app.engine.time", clock)
    return clock


class Screen:
    """A source that a test pushes through."""

    def start(self, push):
        self.push = push

    def stop(self):
        pass


def heard(app, *types):
    return collect(app.events.filter(lambda event: event.type in types))


def of_fingers(app):
    return collect(app.events.filter(lambda event: getattr(event, "device", None) == "touch"))


def taps(app, position, **fields):
    """Whether a finger that taps here makes a click."""
    clicks = heard(app, "click")
    play(app, "down up", position, **FINGER, **fields)
    return bool(clicks)


def test_with_the_pen_down_on_one_part_a_palm_that_bumps_the_next_is_never_seen_or_picked(app):
    fingers, presses = of_fingers(app), heard(app, *PRESS)
    play(app, "down", A, **PEN)
    picks = app.stats.pick_passes
    play(app, "down move up", B, **FINGER)
    assert app.stats.pick_passes == picks
    play(app, "up", A, **PEN)
    assert (fingers, told(presses)) == ([], "down a, up a, click a")


def test_a_palm_that_rolls_beside_a_hovering_pen_does_not_orbit_even_once_the_pen_has_gone(app, scene):
    scene.attach(pf.OrbitControls())
    camera = pose(scene.camera)
    play(app, "move", A, **PEN)
    drag(app, (140, 180), (160, 180), release=False, **FINGER)
    play(app, "leave", A, **PEN)
    app.step(2)
    play(app, "move up", (200, 180), **FINGER)
    assert pose(scene.camera) == camera
    drag(app, (140, 180), (160, 180), **FINGER)
    assert pose(scene.camera) != camera


@pytest.mark.parametrize(("size", "reach"), [(PHONE, 195), (TABLET, 350), (TABLE, 350)])
def test_near_is_350_or_half_the_shorter_side(make_app, size, reach):
    app = make_app(flat_scene(size=size), size=size, draw=False)
    play(app, "down", (100, 100), **PEN)
    assert [taps(app, (100, 100 + distance)) for distance in (reach - 1, reach + 1)] == [False, True]


@pytest.mark.parametrize(
    ("tilt", "left", "right"),
    [(None, False, False), ((0.1, 0.1), False, False), (RIGHT_HANDED, True, False), ((-0.6, 0.2), False, True)],
    ids=["unknown", "nearly upright", "right-handed", "left-handed"],
)
def test_a_finger_taps_on_the_side_that_the_pen_leans_away_from(app, tilt, left, right):
    play(app, "down", B, tilt=tilt, **PEN)
    assert (taps(app, A), taps(app, C)) == (left, right)


@pytest.mark.parametrize("ending", ["move", "down up", "down up leave", "down cancel"])
def test_a_pen_counts_for_half_a_second_after_it_moved(app, ending):
    play(app, ending, A, **PEN)
    app.step(0.4)
    assert not taps(app, B)
    app.step(0.1)
    assert taps(app, B)


def test_a_host_that_steps_only_for_input_loses_no_tap_where_a_pen_was_but_the_driver_counts_no_real_time(
    app, make_app, real_time
):
    driver = Driver(make_app(flat_scene(card("b", B))))
    driver.hover(A, device="pen")
    play(app, "down up", A, **PEN)
    real_time.seconds += 0.55
    assert (taps(app, B), taps(app, B), taps(driver.app, B)) == (True, True, False)
    play(app, "move", (90, 120), **PEN)
    assert not taps(app, B)


def test_a_pen_that_is_down_counts_however_still_it_is_and_so_does_its_lifting(app):
    play(app, "down", A, **PEN)
    app.step(5)
    assert not taps(app, B)
    play(app, "up", A, **PEN)
    assert not taps(app, B)


@pytest.mark.parametrize("jitter", [0, 0.75])
def test_a_pen_that_lies_on_the_screen_and_goes_on_reporting_stops_no_finger(app, jitter):
    for sign in 1, -1, 1, -1:
        play(app, "move", (A[0] + sign * jitter, A[1]), **PEN)
        app.step(0.2)
    clicks = heard(app, "click")
    play(app, "down", B, **FINGER)
    play(app, "move", A, **PEN)
    play(app, "up", B, **FINGER)
    assert told(clicks) == "click b"


def test_a_pen_that_creeps_has_moved(app):
    for step in range(12):
        play(app, "move", (A[0] + step, A[1]), **PEN)
        app.step(0.1)
    assert not taps(app, B)


@pytest.mark.parametrize("tilt", [None, (0, 0), (0.2, 0.1)])
def test_the_other_hand_goes_on_when_a_pen_that_leant_away_from_it_lifts_upright(app, tilt):
    clicks = heard(app, "click")
    play(app, "down", B, tilt=RIGHT_HANDED, **PEN)
    play(app, "down", A, **FINGER)
    play(app, "up", B, tilt=tilt, **PEN)
    play(app, "up", A, **FINGER)
    assert told(clicks) == "click b, click a"
    assert (taps(app, A), taps(app, C)) == (True, False)
    app.step(1)
    play(app, "down", B, tilt=tilt, **PEN)  # it may be in another hand by now
    assert not taps(app, A)


def test_a_pen_that_leans_without_moving_frees_the_other_side(app):
    play(app, "down", B, tilt=(0, 0), **PEN)
    play(app, "move", B, tilt=RIGHT_HANDED, **PEN)
    assert (taps(app, A), taps(app, C)) == (True, False)


def test_in_one_slow_frame_the_stamps_tell_a_palm_from_a_later_tap(app):
    clicks = heard(app, "click")
    send(app, "move", A, time=0.1, **PEN)
    send(app, "down up", B, time=0.5, **FINGER)
    send(app, "down up", (90, 130), time=0.7, **FINGER)
    app.step(1)
    assert told(clicks) == "click a"


def test_a_touch_more_than_150_across_is_a_palm_from_when_it_is_that_large(app):
    assert (taps(app, A, size=(150, 150)), taps(app, A, size=(40, 151))) == (True, False)
    presses = heard(app, *PRESS)
    for phase, width in ("down", 60), ("move", 200), ("move", 60), ("up", 60):
        play(app, phase, B, size=(width, 60), **FINGER)
    assert told(presses) == "down b, cancel b"
    assert taps(app, B)


def test_a_palm_that_takes_the_number_of_a_finger_whose_release_was_lost_cancels_that_finger(app):
    presses = heard(app, *PRESS)
    play(app, "down", A, **FINGER)
    play(app, "down up", B, size=(200, 200), **FINGER)
    assert told(presses) == "down a, cancel a"


def test_a_pen_stops_only_the_touches_of_its_own_screen(app):
    one, other, clicks = app.input.attach(Screen()), app.input.attach(Screen()), heard(app, "click")
    one.push(pf.PointerInput("down", *B, **PEN))
    for number, (push, place) in enumerate([(one.push, B), (other.push, A), (app.input.push, C)]):
        push(pf.PointerInput("down", *place, number, **FINGER))
        push(pf.PointerInput("up", *place, number, **FINGER))
    app.step()
    assert told(clicks) == "click a, click c"


def test_escape_in_the_window_cancels_the_drag_of_a_source_beside_it(app, scene):
    selections, table = collect(scene.attach(pf.Lasso()).selected), app.input.attach(Screen())
    for key in "Escape", "x":
        for phase, corner in ("down", (40, 160)), ("move", (120, 160)), ("move", (120, 80)), ("move", (40, 80)):
            table.push(finger(phase, *corner))
        app.input.push(pf.KeyInput("down", key))
        table.push(finger("up", 40, 80))
        app.step()
        assert len(selections) == (key != "Escape")


def test_a_pen_that_the_gate_keeps_for_the_host_still_has_a_palm(app):
    app.input.gate = lambda item: item.device != "pen"
    play(app, "down", A, **PEN)
    app.step(1)
    assert not taps(app, B)


def test_it_can_be_switched_off(make_app, scene):
    app = make_app(scene, palm_rejection=False)
    play(app, "down", A, **PEN)
    assert taps(app, B, size=(200, 200))
    with pytest.raises(TypeError, match="palm_rejection"):
        make_app(scene, palm_rejection="no")


def finger(phase, x, y, number=0):
    return pf.PointerInput(phase, x, y, number, "touch")


def pen(phase, x, y):
    return pf.PointerInput(phase, x, y, 0, "pen")


SPREAD = [finger("down", 150, 60), finger("down", 170, 60, 1), finger("move", 130, 60), finger("move", 190, 60, 1)]
ARRIVALS = {
    "a resting palm, and a pen's tap": (
        [finger("down", *B), pen("down", *A), finger("up", *B), pen("up", *A)],
        "cancel b, click a",
    ),
    "a resting palm, and a pen that hovers past": (
        [finger("down", *B), pen("move", 20, 20), pen("move", *A), finger("up", *B), pen("move", 20, 20)],
        "cancel b",
    ),
    "a tap that is over before the pen comes": (
        [finger("down", *B), finger("up", *B), pen("move", *A)],
        "click b",
    ),
    "a tap far from the pen": ([finger("down", *C), pen("move", *A), finger("up", *C)], "click c"),
    "a drag of another node": (
        [
            finger("down", *B),
            finger("move", 160, 150),
            pen("move", *A),
            finger("move", 160, 160),
            finger("up", 160, 160),
        ],
        "drag_end b",
    ),
    "a drag that would begin only after the pen came": (
        [
            finger("down", *B),
            finger("move", 160, 122),
            pen("move", *A),
            finger("move", 160, 160),
            finger("up", 160, 160),
        ],
        "cancel b",
    ),
    "a drag of the pen's own node": (
        [finger("down", *B), finger("move", 160, 135), pen("move", 160, 130), finger("up", 160, 135)],
        "cancel b, drag_end b",
    ),
    "a drag of the scene": (
        [finger("down", 160, 60), finger("move", 140, 60), pen("move", *A), finger("up", 140, 60)],
        "cancel scene, drag_end scene",
    ),
    "a pinch of the scene": (
        [*SPREAD, pen("move", *B), finger("up", 130, 60), finger("up", 190, 60, 1)],
        "drag_end scene",
    ),
    "a drag of the scene that comes to the pen": (
        [
            pen("move", *A),
            finger("down", 300, 60),
            finger("move", 100, 60),
            pen("move", 81, 120),
            finger("up", 100, 60),
        ],
        "drag_end scene",
    ),
}


@pytest.mark.parametrize("slow", [False, True], ids=["quick frames", "one frame"])
@pytest.mark.parametrize(("inputs", "expected"), ARRIVALS.values(), ids=ARRIVALS)
def test_a_pen_that_arrives_ends_a_touch_unless_it_pinches_or_drags_another_node(
    make_app, tmp_path, inputs, expected, slow
):
    def table(**options):
        scene = flat_scene(card("a", A), card("b", B), card("c", C))
        for node in scene, scene.find("b"):
            node.attach(pf.Drag())
        app = make_app(scene, draw=False, **options)
        return app, heard(app, "pointer_cancel", "click", "drag_end")

    app, events = table()
    with app.record(tmp_path / "log"):
        for batch in [inputs] if slow else [[item] for item in inputs]:
            app.input.push(*batch)
            app.step()
    assert told(events) == expected
    again, replayed = table(palm_rejection=False)
    again.replay(tmp_path / "log", check=True)
    assert told(replayed) == expected


CANCELS = {
    "a pen": pen("move", 160, 130),
    "its size": pf.PointerInput("move", 160, 140, 0, "touch", size=(200, 90)),
    "the platform": pf.PointerInput("cancel", 160, 140, 0, "touch", palm=True),
}


@pytest.mark.parametrize("cancel", CANCELS.values(), ids=CANCELS)
@pytest.mark.parametrize("control", [pf.Manipulator, pf.OrbitControls, pf.PanZoomControls])
def test_what_a_palm_has_dragged_goes_back(app, scene, control, cancel):
    node = scene.find("b")
    (node if control is pf.Manipulator else scene).attach(control())
    before = pose(node), pose(scene.camera)
    drag(app, B, (160, 140), release=False, **FINGER)
    assert (pose(node), pose(scene.camera)) != before
    app.input.push(cancel)
    app.step()
    assert (pose(node), pose(scene.camera)) == before


@pytest.mark.parametrize("ending", ["cancel", "detach", "close", "a palm takes its number"])
@pytest.mark.parametrize("control", [pf.Manipulator, pf.OrbitControls])
def test_a_fingers_drag_that_is_only_interrupted_is_kept(app, scene, control, ending):
    node = scene.find("b")
    (node if control is pf.Manipulator else scene).attach(control())
    source = app.input.attach(Screen())
    before = pose(node), pose(scene.camera)
    source.push(finger("down", *B))
    source.push(finger("move", 160, 140))
    app.step()
    dragged, cancels = (pose(node), pose(scene.camera)), heard(app, "pointer_cancel")
    if ending == "detach":
        app.input.detach(source)
    elif ending != "close":
        size = None if ending == "cancel" else (200, 90)
        source.push(pf.PointerInput("cancel" if ending == "cancel" else "down", 160, 140, 0, "touch", size=size))
    app.close() if ending == "close" else app.step()
    assert (len(cancels), pose(node), pose(scene.camera)) == (1, *dragged)
    assert dragged != before


def test_a_long_pan_is_kept_when_the_pen_comes_to_write_beside_its_finger(app, scene):
    scene.attach(pf.PanZoomControls())
    before, cancels = pose(scene.camera), heard(app, "pointer_cancel")
    drag(app, (40, 200), (200, 200), release=False, **FINGER)
    panned = pose(scene.camera)
    play(app, "move", (220, 180), **PEN)
    assert (len(cancels), pose(scene.camera)) == (1, panned)
    assert panned != before


@pytest.mark.parametrize("ends", ["up cancel", "cancel up"])
def test_a_palm_that_joins_a_fingers_drag_does_not_take_it_back(app, scene, ends):
    scene.find("b").attach(pf.Manipulator())
    drag(app, B, (160, 160), release=False, **FINGER)
    play(app, "down", (175, 175), pointer=1, **FINGER)
    for phase in ends.split():
        palm = pf.PointerInput("cancel", 175, 175, 1, "touch", palm=True)
        app.input.push(finger("up", 160, 160) if phase == "up" else palm)
        app.step()
    assert scene.find("b").translation == pytest.approx((160, -160, 0))


@pytest.mark.parametrize(("version", "palm"), [(1, False), (2, False), (3, False), (3, True)])
def test_in_a_log_only_a_palms_cancel_puts_the_node_back(app, scene, tmp_path, version, palm):
    scene.find("b").attach(pf.Manipulator())
    lines = [{"log": "pickframe", "format": version, "size": [320, 240]}]
    for phase, at in ("down", 120), ("move", 160), ("cancel", 160):
        touched = {"type": "pointer", "phase": phase, "x": 160, "y": at, "device": "touch"}
        touched |= {"palm": True} if palm and phase == "cancel" else {}
        lines += [touched, {"type": "pick"}, {"type": "update", "dt": 0.1}]
    (tmp_path / "log").write_text("".join(f"{json.dumps(line)}\n" for line in [*lines, {"type": "end"}]))
    app.replay(tmp_path / "log")
    assert scene.find("b").translation == pytest.approx((160, -120 if palm else -160, 0))


def test_a_pen_that_cannot_hover_gets_the_lasso_from_a_palm_that_landed_first(app, scene):
    selections = collect(scene.attach(pf.Lasso()).selected)
    drag(app, (100, 200), (120, 200), release=False, **FINGER)
    play(app, "down", (40, 160), **PEN)
    for corner in (120, 160), (120, 80), (40, 80):
        play(app, "move", corner, **PEN)
    play(app, "up", (40, 80), **PEN)
    play(app, "up", (120, 200), **FINGER)
    assert [[node.name for node in selection] for selection in selections] == [["a"]]


def test_a_palm_that_only_rests_on_a_sensor_is_not_dragging_it(app, scene):
    scene.find("b").attach(pf.PlaneSensor())
    presses = heard(app, *PRESS)
    play(app, "down", B, **FINGER)
    play(app, "move", A, **PEN)
    assert told(presses) == "down b, cancel b"


def test_at_a_table_other_people_tap_and_pinch_while_one_writes(make_app):
    photo = card("photo", (3000, 500), size=400)
    photo.attach(pf.Manipulator())
    app = make_app(flat_scene(photo, size=TABLE), size=TABLE, draw=False)
    drag(app, (900, 1700), (1000, 1700), release=False, tilt=RIGHT_HANDED, **PEN)
    assert [taps(app, place) for place in [(1150, 1850), (800, 1650), (1500, 1700)]] == [False, True, True]
    for phase, arm in ("down", 50), ("move", 100), ("up", 100):
        touch(app, phase, (3000 - arm, 500), (3000 + arm, 500))
    assert photo.scale[0] == pytest.approx(2)


@pytest.mark.parametrize(("arrival", "expected"), [(1700, "up photo"), (1420, "cancel photo")])
def test_only_the_pen_that_arrives_can_claim_the_node_that_a_finger_drags(make_app, arrival, expected):
    photo = card("photo", (1000, 500), size=900)
    photo.attach(pf.Drag())
    app = make_app(flat_scene(photo, size=TABLE), size=TABLE, draw=False)
    ends = heard(app, "pointer_up", "pointer_cancel")
    play(app, "move", (700, 500), pointer=1, **PEN)
    drag(app, (1350, 500), (1400, 500), release=False, **FINGER)
    play(app, "move", (arrival, 500), pointer=2, **PEN)
    play(app, "up", (1400, 500), **FINGER)
    assert told(ends) == expected


def test_a_log_holds_no_palm_and_a_replay_lets_in_all_that_its_log_holds(make_app, scene, tmp_path):
    for rejects, expected in (True, "click a"), (False, "click b, click a"):
        app, again = (make_app(scene, palm_rejection=each) for each in (rejects, not rejects))
        with app.record(tmp_path / "log", overwrite=True):
            play(app, "down", A, **PEN)
            play(app, "down move cancel down up", B, **FINGER)
            play(app, "up", A, **PEN)
        lines = map(json.loads, (tmp_path / "log").read_text().splitlines())
        assert any(line.get("device") == "touch" for line in lines) != rejects
        clicks = heard(again, "click")
        again.replay(tmp_path / "log", check=True)
        assert told(clicks) == expected


def random_pen(rng):
    """Frames of a pen's input, each with its `dt`."""
    x, y, held = *B, None
    for _ in range(40):
        inputs = []
        for _ in range(rng.randint(1, 4)):
            x, y = min(max(x + rng.gauss(0, 12), 0), 319), min(max(y + rng.gauss(0, 8), 0), 239)
            phase = rng.choices(["move", "up" if held else "down"], [3, 1])[0]
            button = held or rng.choice(["left", "left", "eraser", "right"])
            held = {"down": button, "up": None}.get(phase, held)
            tilt = rng.choice([None, RIGHT_HANDED])
            inputs.append(pf.PointerInput(phase, x + rng.random(), y, 0, "pen", button, pressure=0.5, tilt=tilt))
        yield inputs, rng.choice([1 / 60, 1 / 60, 0.2, 0.6])


def with_palms(rng, inputs, palms):
    """After any input, a palm may land beside the pen; and those that are down roll anywhere, lift or are cancelled."""
    for item in inputs:
        yield item
        number = rng.randrange(4)
        if number not in palms:
            palms.add(number)
            yield finger("down", item.x + rng.uniform(1, 80), item.y + rng.uniform(1, 80), number)
            continue
        phase = rng.choice(["move", "move", "up", "cancel"])
        if phase != "move":
            palms.remove(number)
        yield finger(phase, rng.uniform(0, 320), rng.uniform(0, 240), number)


@pytest.mark.parametrize("seed", range(6))
def test_palms_that_land_while_the_pen_is_near_change_none_of_its_outcomes(make_app, seed):
    def outcome(has_palms, **options):
        scene = flat_scene(card("a", A), card("b", B), card("c", C))
        scene.attach(pf.PanZoomControls())
        scene.find("a").attach(pf.Manipulator(inertia=True))
        scene.find("b").attach(pf.Drag())
        scene.find("c").attach(pf.PlaneSensor())
        app = make_app(scene, draw=False, **options)
        events, rng, palms = collect(app.events), random.Random(seed), set()
        for inputs, dt in random_pen(random.Random(seed)):
            app.input.push(*(with_palms(rng, inputs, palms) if has_palms else inputs))
            app.step(dt)
        said = [(e.type, e.target.name, e.time, getattr(e, "position", None), getattr(e, "tilt", None)) for e in events]
        return said, [pose(node) for node in (scene.camera, *scene.children)]

    assert outcome(True) == outcome(False) != outcome(True, palm_rejection=False)


def test_size_and_tilt_reach_events_their_merged_moves_and_a_replay(make_app, scene, tmp_path):
    app, again = make_app(scene), make_app(scene)
    events, replayed = (heard(each, "pointer_down", "pointer_move", "click") for each in (app, again))
    with app.record(tmp_path / "log"):
        play(app, "down up", C, size=(30, 40), **FINGER)
        send(app, "move", A, tilt=(0.1, 0.2), **PEN)
        play(app, "move down up", A, tilt=(-0.5, 0.25), button="eraser", **PEN)
    again.replay(tmp_path / "log", check=True)
    for each in events, replayed:
        assert [(event.type, event.button, event.size, event.tilt) for event in each] == [
            ("pointer_down", "left", (30, 40), None),
            ("click", "left", (30, 40), None),
            ("pointer_move", None, None, (-0.5, 0.25)),
            ("pointer_down", "eraser", None, (-0.5, 0.25)),
            ("click", "eraser", None, (-0.5, 0.25)),
        ]
        assert [move.tilt for move in each[2].coalesced] == [(0.1, 0.2), (-0.5, 0.25)]


def test_a_resting_pen_keeps_its_tilt_when_a_node_comes_under_it(app, scene):
    entered = collect(scene.find("c").on("pointer_enter"))
    play(app, "move", (160, 30), tilt=RIGHT_HANDED, **PEN)
    scene.find("c").translation = 160, -30, 0
    app.step()
    assert [event.tilt for event in entered] == [RIGHT_HANDED]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tilt": (30, 0)}, "tilt in radians must be from -1.5708 to 1.5708"),
        ({"tilt": 0.5}, "tilt in radians must be two numbers"),
        ({"size": (-1, 5)}, "size must be from 0"),
        ({"size": (math.nan, 5)}, "size must be finite"),
        ({"screen": "1"}, "screen must be"),
    ],
)
def test_a_bad_size_tilt_or_screen_is_refused(fields, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        pf.PointerInput("down", 0, 0, **fields)


def test_the_eraser_makes_drag_events_but_works_no_control_or_sensor(app, scene):
    scene.attach(pf.OrbitControls())
    scene.find("a").attach(pf.Manipulator())
    touches = collect(scene.find("c").attach(pf.TouchSensor()).touch_time)
    ends, driver = collect(scene.find("b").on("drag_end")), Driver(app)
    before = pose(scene.camera), pose(scene.find("a"))
    for target in "a", "b", (160, 30):
        driver.drag(target, by=(0, 20), device="pen", button="eraser", steps=2)
    driver.click("c", device="pen", button="eraser")
    assert (pose(scene.camera), pose(scene.find("a"))) == before
    assert ([event.button for event in ends], touches) == (["eraser"], [])


def test_the_driver_hovers_a_pen_and_gives_pressure_tilt_and_size(app):
    driver, events = Driver(app), heard(app, "pointer_down", "pointer_move", "pointer_up")
    driver.down(C, device="touch", size=(20, 30))
    driver.up()
    driver.hover(A, device="pen", tilt=(0.1, 0))
    driver.down(A, device="pen", pressure=0.25, tilt=(0.2, 0))
    driver.move(by=(5, 0), pressure=1)
    driver.up()
    driver.drag(A, by=(9, 0), device="pen", pressure=0.75, steps=1)
    assert [(event.pressure, event.tilt or event.size) for event in events] == [
        *[(0.5, (20, 30)), (0, (20, 30))],
        *[(0, (0.1, 0)), (0, (0.2, 0)), (0.25, (0.2, 0)), (1, (0.2, 0)), (0, (0.2, 0))],
        *[(0, None), (0.75, None), (0.75, None), (0, None)],
    ]
    with pytest.raises(ValueError, match="cannot hover"):
        driver.hover(A, device="touch")


def test_the_drivers_whole_actions_make_no_palm(app, scene):
    scene.find("b").attach(pf.Manipulator())
    driver, clicks = Driver(app), heard(app, "click")
    driver.click("a", device="pen")
    driver.tap("b")
    driver.down("a", device="pen")
    driver.pinch("b", 1.5)
    driver.up()
    driver.wait(1)
    driver.down("b", device="touch")
    driver.click("a", device="pen")
    driver.up()
    assert told(clicks) == "click a, click b, click a, click a, click b"
    assert scene.find("b").scale[0] == pytest.approx(1.5)


def test_a_finger_that_the_driver_puts_down_after_a_pens_whole_action_is_no_palm(app):
    driver, clicks = Driver(app), heard(app, "click")
    driver.click("a", device="pen")
    driver.down("b", device="touch")
    driver.up()
    assert told(clicks) == "click a, click b"


@pytest.mark.parametrize("first", ["pen", "palm", "size"])
def test_the_drivers_down_move_and_up_make_a_palm(app, first):
    driver, clicks = Driver(app), heard(app, "click")
    if first == "pen":
        driver.hover("a", device="pen")
    driver.down("b", device="touch", size=(200, 90) if first == "size" else None)
    if first == "palm":
        driver.down("a", device="pen")
    driver.move(by=(2, 0), device="touch")
    driver.up(device="touch")
    assert clicks == []
