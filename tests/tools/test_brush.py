"""The brush, by mouse, pen and finger."""

import gc
import itertools
import weakref

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, picked, send, shown, spot

GRID = np.array([(x + 0.5, y + 0.5) for x in range(2, 320, 4) for y in range(2, 240, 4)])
RED, BLACK = (255, 0, 0), (0, 0, 0)
devices = pytest.mark.parametrize("device", ["mouse", "touch", "pen"])


def dotted():
    return flat_scene(pf.Points([spot(place) for place in GRID], size=1, name="dots"))


def attach(node, *args, **fields):
    brush = node.attach(pf.Brush(*args, **fields))
    return brush, collect(brush.selected), collect(brush.finished)


def names(selections):
    return [sorted(node.name for node in selection) for selection in selections]


def dots(selection):
    return {index for indices in selection.values() for index in indices.tolist()}


def near(way, radius):
    """The dots that are within a distance of a polyline."""
    places, found = GRID @ (1, 1j), set()
    for a, b in itertools.pairwise(np.array([way[0], *way]) @ (1, 1j)):
        share = np.clip(((places - a) / (b - a)).real, 0, 1) if a != b else 0
        found |= set(np.flatnonzero(abs(places - a - share * (b - a)) <= radius).tolist())
    return found


def assert_swept(selection, way, radius):
    assert set() < near(way, radius - 1) <= dots(selection) <= near(way, radius + 1.5)


def has_ring(app, centre, radius=20):
    return shown(app, (centre[0] + radius, centre[1])) == RED


@devices
def test_a_stroke_gives_each_frames_sweep_and_then_the_whole_and_the_camera_stays_still(make_app, device):
    app = make_app(dotted())
    app.scene.attach(pf.OrbitControls())
    (_, parts, strokes), before = attach(app.scene, 12), app.scene.camera.translation
    way = [(40, 40), (280, 60), (60, 200), (150, 20)]
    Driver(app).drag(way[0], way[-1], via=way[1:-1], steps=1, device=device)
    for part, leg in zip(parts, itertools.pairwise(way), strict=True):
        assert_swept(part, leg, 12)
    (stroke,) = strokes
    assert stroke[app.scene.find("dots")].tolist() == sorted(set().union(*map(dots, parts)))
    assert (stroke.polygon, stroke.button, stroke.cancelled) == (tuple(way), "left", False)
    assert app.scene.camera.translation == before


@pytest.mark.parametrize("seed", range(6))
def test_the_moves_that_a_slow_frame_merges_leave_no_gap_and_fill_no_loop(make_app, seed):
    app, random = make_app(dotted()), np.random.default_rng(seed)
    radius, steps = random.uniform(3, 25), random.integers(-1, 2, (14, 2)) * random.choice([1, 8, 60], (14, 1))
    way = [(160, 120), (200, 120), *np.add((200, 120), steps.cumsum(axis=0)).tolist()]
    _, parts, _ = attach(app.scene, radius)
    Driver(app).down(way[0])
    for place in way[1:]:
        send(app, "move", place)
    app.step()
    (part,) = parts
    assert_swept(part, way, radius)


def test_what_a_finger_passed_within_the_slop_is_swept_however_long_it_trembled(make_app):
    app = make_app(dotted())
    (_, parts, _), driver = attach(app.scene, 4), Driver(app)
    driver.down((100, 100), device="touch")
    for _ in range(5):
        for place in [(100, 106), (100, 100)] * 100:
            send(app, "move", place, device="touch")
        app.step()
    driver.move((160, 100))
    assert_swept(parts[0], [(100, 106), (100, 100), (160, 100)], 4)


def test_the_finest_brush_still_leaves_no_gap(app):
    _, _, strokes = attach(app.scene, 0.01)
    Driver(app).drag((20, 120), (300, 120), steps=1)
    assert names(strokes) == [["a", "b", "c"]]


@devices
def test_a_tap_is_one_dab_and_still_clicks(make_app, device):
    app = make_app(dotted())
    (_, parts, strokes), clicks = attach(app.scene, 15), collect(app.scene.on("click"))
    Driver(app).click(B, device=device)
    Driver(app).click(B, button="right")
    assert (len(parts), len(strokes), len(clicks)) == (1, 1, 2)
    assert_swept(parts[0], [B], 15)
    assert dots(strokes[0]) == dots(parts[0])


@devices
def test_buttons_and_things_that_can_be_dragged_keep_their_presses(app, device):
    app.scene.find("a").attach(pf.TouchSensor())
    app.scene.find("b").on("click").subscribe(lambda event: event.stop_propagation())
    app.scene.find("c").attach(pf.Manipulator())
    (_, parts, strokes), driver = attach(app.scene), Driver(app)
    driver.click(B, device=device)
    driver.click(A, device=device)
    driver.drag(C, by=(0, 50), device=device)
    assert parts == strokes == []


def test_a_click_that_switches_the_brush_off_makes_no_dab(app):
    brush, parts, _ = attach(app.scene)
    app.scene.find("a").on("click").subscribe(lambda _: setattr(brush, "enabled", False))
    Driver(app).click(A)
    assert (brush.enabled, parts) == (False, [])


def test_two_taps_in_one_frame_are_two_dabs(app):
    (_, _, strokes), driver = attach(app.scene, 5), Driver(app)
    with driver.together():
        for number, place in enumerate((A, C)):
            driver.down(place, device="touch", pointer=number)
        for number in range(2):
            driver.up(pointer=number)
    assert names(strokes) == [["a"], ["c"]]


def test_a_finger_that_rests_beside_a_stroke_makes_no_dab(app):
    app.scene.attach(pf.PanZoomControls())
    (_, _, strokes), driver = attach(app.scene, 5), Driver(app)
    driver.down(C, device="touch", pointer=5)
    driver.wait(1.1)
    driver.drag(A, B, device="touch")
    driver.up(pointer=5)
    assert names(strokes) == [["a", "b"]]


@pytest.mark.parametrize(("through", "expected"), [(False, [1]), (True, [0, 1])])
def test_it_takes_instances_below_its_node_and_covered_ones_only_through(make_app, through, expected):
    tiles = pf.Instances(pf.plane(20, 20), translations=[spot(A), spot(B), spot(NOWHERE)])
    app = make_app(flat_scene(card("cover", A, z=5), tiles))
    _, _, strokes = attach(tiles, 5, through=through)
    Driver(app).drag(B, A)
    assert [{node: each.tolist() for node, each in stroke.items()} for stroke in strokes] == [{tiles: expected}]


def test_pressure_sets_the_radius_of_the_same_move_and_the_eraser_is_told_from_the_tip(make_app):
    app = make_app(dotted())
    (brush, parts, strokes), driver = attach(app.scene, color="red"), Driver(app)
    pf.route(app.scene.on("pointer_down", "pointer_move").map(lambda event: 4 + 40 * event.pressure), brush, "radius")
    driver.down((40, 120), device="pen", pressure=0.1)
    driver.move((140, 120), pressure=0.1)
    driver.move((240, 120), pressure=0.9)
    assert has_ring(app, (240, 120), 40)
    driver.move((240, 120), pressure=1)
    driver.up()
    assert_swept(parts[0], [(40, 120), (140, 120)], 8)
    assert near([(240, 120)], 39) | near([(190, 120)], 21) <= dots(parts[1])
    assert dots(parts[1]).isdisjoint(near([(140, 150)], 10))
    assert_swept(parts[2], [(240, 120)], 44)
    driver.drag(A, B, device="pen", button="eraser", steps=1)
    driver.click(A, device="pen", button="eraser")
    assert [each.button for each in parts[2:]] == [each.button for each in strokes] == ["left", "eraser", "eraser"]


@pytest.mark.parametrize("ending", ["escape", "cancel", "palm", "disable", "detach", "close"])
def test_a_stroke_that_is_given_up_finishes_as_cancelled_with_all_that_it_took(app, ending):
    (brush, parts, strokes), driver = attach(app.scene, 5), Driver(app)
    driver.down(A, device="touch")
    driver.move(B)
    assert len(app.views) == 2
    {
        "escape": lambda: driver.press("Escape"),
        "cancel": lambda: send(app, "cancel", B, device="touch"),
        "palm": lambda: driver.move(B, size=(200, 200)),
        "disable": lambda: setattr(brush, "enabled", False),
        "detach": lambda: app.scene.detach(brush),
        "close": app.close,
    }[ending]()
    if not app.closed:
        send(app, "move up", C, device="touch")
        app.step()
    assert names(parts) == names(strokes) == [["a", "b"]]
    assert (strokes[0].cancelled, len(app.views)) == (True, 1)


@pytest.mark.parametrize("act", ["disable", "remove the view", "raise"])
def test_a_subscriber_may_do_anything_in_mid_stroke(app, act):
    view = app.add_view(app.scene)
    (brush, _, strokes), driver = attach(app.scene, 5), Driver(app)
    acts = {"disable": lambda: setattr(brush, "enabled", False), "remove the view": lambda: app.remove_view(view)}
    brush.selected.take(1).subscribe(lambda _: acts[act]())
    if act == "raise":
        with pytest.raises(KeyError):
            driver.drag(A, B, device="touch")
    else:
        driver.drag(A, B, device="touch")
    assert [stroke.cancelled for stroke in strokes] == [act == "disable"]
    assert set(app.views) <= {app.views[0], view}


def test_two_fingers_work_the_camera_and_paint_nothing(app):
    app.scene.attach(pf.PanZoomControls())
    _, parts, strokes = attach(app.scene)
    Driver(app).pinch(B, scale=2)
    assert parts == strokes == []
    assert app.scene.camera.height == pytest.approx(120, rel=0.01)


def test_each_finger_has_its_own_ring_and_stroke(app):
    (_, _, strokes), driver = attach(app.scene, color="red"), Driver(app)
    for number, place in enumerate((A, C)):
        driver.down(place, device="touch", pointer=number)
    assert len(app.views) == 1
    with driver.together():
        for number in range(2):
            driver.move(by=(0, 80), pointer=number)
    assert [has_ring(app, (x, 200)) for x in (80, 250)] == [True, True]
    driver.up(pointer=1)
    assert [has_ring(app, (x, 200)) for x in (80, 250)] == [True, False]
    driver.up(pointer=0)
    assert (names(strokes), len(app.views)) == ([["c"], ["a"]], 1)


@pytest.mark.parametrize("device", ["mouse", "pen"])
def test_the_ring_follows_a_hover_is_in_no_pick_and_does_not_draw_the_scene_again(app, device):
    (brush, _, _), driver, before = attach(app.scene, color="red"), Driver(app), app.snapshot()
    for place in NOWHERE, A:
        driver.hover(place, device=device)
        app.snapshot()
    drawn = app.stats.view_draws
    driver.hover(B, device=device)
    assert (has_ring(app, B), has_ring(app, A), app.stats.view_draws) == (True, False, drawn + 1)
    assert (picked(app, (180, 120)), names([app.select([(0, 0), (320, 240)])])) == ("b", [["a", "b", "c"]])
    brush.radius = 10
    assert (has_ring(app, B, 10), has_ring(app, B), app.stats.view_draws) == (True, False, drawn + 2)
    send(app, "leave", B, device=device)
    app.step()
    assert len(app.views) == 1
    assert np.array_equal(app.snapshot(), before)


def test_the_ring_follows_over_a_child_that_stops_its_events(app):
    app.scene.find("a").on("pointer_move", "pointer_down").subscribe(lambda event: event.stop_propagation())
    attach(app.scene, color="red")
    driver, beside = Driver(app), (70, 110)
    for place in NOWHERE, A, beside:
        driver.hover(place)
    assert [has_ring(app, place) for place in (NOWHERE, A, beside)] == [False, False, True]


def test_the_ring_adds_no_pass_to_a_selection(app):
    def passes():
        before = app.stats.pick_passes
        app.select([(0, 0), (320, 240)])
        return app.stats.pick_passes - before

    plain = passes()
    attach(app.scene)
    Driver(app).hover(B)
    assert (len(app.views), passes()) == (2, plain)


def test_a_tap_whose_click_was_stopped_makes_no_dab_when_a_key_clicks_a_button(app):
    button, (_, parts, _), driver = app.scene.find("a"), attach(app.scene), Driver(app)
    button.focusable, clicks = True, collect(button.on("click"))
    app.scene.find("b").on("click").subscribe(lambda event: event.stop_propagation())
    driver.click(B)
    app.focus = button
    driver.press("Enter")
    assert (len(clicks), parts) == (1, [])


def test_the_ring_shows_only_while_a_press_would_paint(app):
    (brush, _, _), driver = attach(app.scene, color="red"), Driver(app)
    driver.hover(NOWHERE)
    for name, off in ("enabled", False), ("devices", "pen"), ("modifier", "control"):
        on = getattr(brush, name)
        setattr(brush, name, off)
        assert len(app.views) == 1
        setattr(brush, name, on)
        assert has_ring(app, NOWHERE)
    brush.modifier = "control"
    for phase, modifiers in ("down", ["control"]), ("up", []):
        app.input.push(pf.KeyInput(phase, "Control", modifiers=modifiers))
        app.step()
        assert has_ring(app, NOWHERE) == bool(modifiers)
    brush.modifier = None
    app.scene.detach(brush)
    driver.hover(A)
    assert len(app.views) == 1


def test_on_a_node_the_ring_shows_over_that_node_and_all_through_a_stroke(app):
    attach(app.scene.find("a"), color="red")
    driver = Driver(app)
    driver.hover(NOWHERE)
    assert len(app.views) == 1
    driver.down(A)
    assert has_ring(app, A)
    driver.move(NOWHERE)
    assert (has_ring(app, NOWHERE), has_ring(app, A)) == (True, False)
    driver.up()
    assert len(app.views) == 1
    driver.hover(A)
    app.scene.find("group").remove(app.scene.find("a"))
    app.step()
    assert len(app.views) == 1


def test_the_ring_keeps_to_the_view_that_it_is_in_and_off_a_button_above(app):
    app.add_view(app.scene, pf.OrthographicCamera(translation=(999, 0, 9)), rect=(100, 20, 100, 60))
    app.add_view(pf.Scene(pf.ScreenCamera())).scene.add(pf.Label("Undo", size=20, translation=(280, 20, 0)))
    attach(app.scene, color="red")
    driver = Driver(app)
    driver.hover((90, 50))
    driver.hover((110, 50))
    assert [shown(app, (x, 50)) for x in (70, 90, 130)] == [BLACK, BLACK, RED]
    driver.hover((280, 20))
    assert len(app.views) == 3


def test_a_recording_replays_to_the_same_selections(make_app, tmp_path):
    def build():
        app = make_app(dotted())
        brush, parts, strokes = attach(app.scene)
        pen = app.scene.on("pointer_move").filter(lambda event: event.device == "pen")
        pf.route(pen.map(lambda event: 4 + 20 * event.pressure), brush, "radius")
        return app, parts, strokes

    def told(selections):
        return [(dots(each), each.button, each.cancelled) for each in selections]

    app, parts, strokes = build()
    driver = Driver(app)
    driver.hover(NOWHERE)
    with app.record(tmp_path / "log.jsonl"):
        driver.tap(C)
        driver.drag(A, C, device="pen", button="eraser", pressure=0.9, steps=3)
        driver.down(A)
        driver.move(NOWHERE)
        driver.press("Escape")
        driver.up()
    app, *replayed = build()
    app.replay(tmp_path / "log.jsonl", check=True)
    assert len(strokes) == 3
    assert [told(each) for each in replayed] == [told(parts), told(strokes)]


def test_a_clone_has_a_brush_of_its_own(app, make_app):
    _, _, strokes = attach(app.scene, 7)
    twin = make_app(app.scene.clone())
    (brush,) = twin.scene.attached(pf.Brush)
    own = collect(brush.finished)
    Driver(twin).click(A)
    assert (brush.radius, names(own), strokes) == (7, [["a"]], [])


def test_it_does_not_keep_a_closed_app_alive():
    app = pf.App(scene := flat_scene(card("a", A)), (320, 240), headless=True)
    scene.attach(pf.Brush())
    scene.find("a").on("click").subscribe(lambda event: event.stop_propagation())
    Driver(app).click(A)
    view = weakref.ref(app.views[0])
    app.close()
    del app
    gc.collect()
    assert view() is None


@pytest.mark.parametrize("radius", [0, -1, float("nan"), "wide"])
def test_a_bad_radius_is_refused_and_changes_nothing(radius):
    brush = pf.Brush(8)
    with pytest.raises((TypeError, ValueError), match="radius"):
        brush.radius = radius
    assert brush.radius == 8
