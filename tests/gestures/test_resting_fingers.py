"""A finger that rests on the glass is not half of a gesture, and nor is another person's."""

import random

import pytest

import pickframe as pf
from support.fingers import pose
from support.stage import NOWHERE, A, B, C, collect, three_cards, told
from support.timelines import FRAME_TIMES, perform, stroke, twist, way

CORNER = 310 + 230j
ROUND_A_AND_B = way((20, 60), (200, 60), (200, 180), (20, 180))
ROUND_C = way((210, 60), (300, 60), (300, 180), (210, 180))
at_any_frame_rate = pytest.mark.parametrize("dt", FRAME_TIMES)


def rest(place=CORNER, seconds=8):
    return stroke(9, 0.01, [place], wait=seconds)


def names(selections):
    return [sorted(node.name for node in selection) for selection in selections]


@pytest.fixture
def app(make_app, scene):
    return make_app(scene, draw=False)


@at_any_frame_rate
@pytest.mark.parametrize("device", ["touch", "pen"])
def test_a_lasso_selects_beside_a_resting_finger_which_then_clicks_nothing(app, scene, dt, device):
    scene.attach(pf.OrbitControls())
    selections, clicks = collect(scene.attach(pf.Lasso()).selected), collect(scene.on("click"))
    before = pose(scene.camera)
    perform(app, dt, rest(), stroke(0, 5, ROUND_A_AND_B, device=device))
    assert (names(selections), clicks, pose(scene.camera)) == ([["a", "b"]], [], before)


@pytest.mark.parametrize(("lands", "fingers"), [(0.9, 2), (1.1, 1)])
@at_any_frame_rate
def test_a_still_finger_is_a_pinchs_thumb_for_a_second_and_then_it_rests(app, scene, dt, lands, fingers):
    scene.attach(pf.OrbitControls(target=(160, -120, 0)))
    starts = collect(scene.on("drag_start"))
    perform(app, dt, rest(), stroke(0, lands, way(NOWHERE, (100, 30))))
    assert [start.fingers for start in starts] == [fingers]
    assert (scene.camera.height == 240) == (scene.camera.rotation != (0, 0, 0, 1)) == (fingers == 1)


@pytest.mark.parametrize("dt", FRAME_TIMES[:2])  # the moves of one frame are judged together
def test_a_resting_finger_joins_once_it_passes_the_slop(app, scene, dt):
    scene.attach(pf.PanZoomControls())
    drags = collect(scene.on("drag"))
    woken = stroke(9, 0.01, way((300, 30), (260, 30)), wait=2.5)
    perform(app, dt, woken, stroke(0, 2, way(NOWHERE, (100, 30)), lift=False))
    assert {(drag.time > 2.5, drag.fingers) for drag in drags[:-1]} == {(False, 1), (True, 2)}


@at_any_frame_rate
def test_a_thumb_that_rests_on_a_draggable_node_is_still_half_of_its_pinch(app, scene, dt):
    scene.find("group").attach(pf.Manipulator())
    perform(app, dt, rest(complex(*A)), stroke(0, 5, way(B, (200, 120))))
    assert scene.find("group").scale[0] == pytest.approx(1.5)


@at_any_frame_rate
def test_the_pinch_of_such_a_thumb_passes_up_to_the_camera(app, scene, dt):
    scene.find("group").attach(pf.Manipulator(scale=False))
    scene.attach(pf.PanZoomControls())
    perform(app, dt, rest(complex(*A)), stroke(0, 5, way(B, (200, 120))))
    assert scene.camera.height == pytest.approx(160)


@at_any_frame_rate
def test_two_fingers_zoom_beside_one_that_rests_under_a_lasso(app, scene, dt):
    scene.attach(pf.PanZoomControls())
    selections = collect(scene.attach(pf.Lasso()).selected)
    perform(app, dt, rest(), twist(NOWHERE, 30, 0, scale=2, start=5))
    assert (scene.camera.height, selections) == (pytest.approx(120), [])


@at_any_frame_rate
@pytest.mark.parametrize("button", ["listener", "sensor"])
def test_a_finger_that_rests_on_a_button_clicks_it_after_anothers_orbit(app, scene, dt, button):
    scene.attach(pf.OrbitControls())
    node = scene.find("c")
    fired = collect(node.on("click") if button == "listener" else node.attach(pf.TouchSensor()).touch_time)
    clicks = collect(scene.on("click"))
    perform(app, dt, rest(complex(*C)), stroke(0, 5, way(NOWHERE, (161, 45))))
    assert (len(fired), told(clicks), scene.camera.height) == (1, "click c", 240)


@pytest.mark.parametrize(("other", "expected"), [("tap", "click a, click scene"), ("slide", "")])
def test_a_resting_finger_clicks_after_a_tap_but_not_after_a_sliders_drag(app, scene, other, expected):
    scene.find("a").attach(pf.PlaneSensor())
    clicks = collect(scene.on("click"))
    perform(app, 1 / 60, rest(), stroke(0, 5, way(A, A if other == "tap" else B)))
    assert told(clicks) == expected


@at_any_frame_rate
@pytest.mark.parametrize(("camera", "late"), [(False, 0), (False, 0.2), (True, 0.2)])
def test_fingers_that_nothing_else_can_use_each_draw_a_lasso(app, scene, dt, camera, late):
    scene.attach(pf.PanZoomControls(enabled=camera))
    selections = collect(scene.attach(pf.Lasso()).selected)
    perform(app, dt, stroke(0, 0.01, ROUND_A_AND_B), stroke(1, 0.01 + late, ROUND_C))
    assert (names(selections), len(app.views)) == ([["a", "b"], ["c"]], 1)


def test_a_finger_that_holds_a_draggable_node_does_not_stop_anothers_lasso(app, scene):
    scene.attach(pf.PanZoomControls())
    scene.find("c").attach(pf.Manipulator())
    selections = collect(scene.attach(pf.Lasso()).selected)
    perform(app, 1 / 60, rest(complex(*C)), stroke(0, 0.1, ROUND_A_AND_B))
    assert names(selections) == [["a", "b"]]


def test_a_lasso_on_a_group_leaves_the_camera_two_fingers_and_a_third(app, scene):
    scene.attach(pf.PanZoomControls())
    selections, drags = collect(scene.find("group").attach(pf.Lasso()).selected), collect(scene.on("drag"))
    pan = [stroke(n, 0.01, way((x, 100), (x, 160), steps=20)) for n, x in enumerate((80, 160))]
    perform(app, 1 / 60, *pan, stroke(2, 0.2, [150 + 140j], wait=1))
    assert (selections, max(drag.fingers for drag in drags)) == ([], 3)


def test_a_drag_for_each_finger_cannot_need_two():
    with pytest.raises(ValueError, match="per_finger"):
        pf.DragOptions(per_finger=True, fingers=2)


ON_SCENE = [
    pf.OrbitControls,
    pf.PanZoomControls,
    pf.Lasso,
    pf.Drag,
    lambda: pf.Drag("x"),
    lambda: pf.Drag(fingers=2),
    lambda: pf.Drag(hold=0.2),
    lambda: pf.OrbitControls(rotate=False),
]
ON_CARDS = [pf.Manipulator, lambda: pf.Manipulator(scale=False), lambda: pf.Drag("y"), pf.TouchSensor, pf.PlaneSensor]


@pytest.mark.parametrize("seed", range(60))
def test_a_finger_that_rests_on_the_background_changes_no_gesture_of_one_finger(make_app, seed):
    def outcome(is_resting):
        chance, scene, selections = random.Random(seed), three_cards(), []
        for make in chance.sample(ON_SCENE, chance.randint(1, 3)):
            if isinstance(behavior := scene.attach(make()), pf.Lasso):
                selections = collect(behavior.selected)
        for name in chance.sample(["group", "a", "b", "c"], 2):
            scene.find(name).attach(chance.choice(ON_CARDS)())
        scene.on("long_press").subscribe()
        strokes = []
        for start in (2, 4, 6):
            corners = [(chance.uniform(0, 320), chance.uniform(0, 240)) for _ in range(chance.choice([0, 1, 1, 3]))]
            first = chance.choice([A, B, C, NOWHERE, NOWHERE])
            strokes += stroke(0, start, way(first, *corners, steps=3), wait=chance.choice([0, 0.3, 0.7]))
        wobble = [CORNER + complex(chance.uniform(-4, 4), chance.uniform(-4, 4)) for _ in range(10)]
        app, dt = make_app(scene, draw=False), chance.choice(FRAME_TIMES[:2])
        events = collect(app.events.filter(lambda e: not e.type.startswith("pointer") and e.time > 1))
        perform(app, 1.9, stroke(9, 0.01, wobble, lift=False) if is_resting else [])
        app.step(1.95 - app.time)
        perform(app, dt, strokes)
        told = [(e.type, e.target.name, getattr(e, "fingers", None)) for e in events]
        return told, names(selections), [pose(node) for node in (scene.camera, *scene.walk())]

    assert outcome(is_resting=True) == outcome(is_resting=False)
