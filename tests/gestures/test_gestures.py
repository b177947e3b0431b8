import math

import numpy as np
import pytest

import pickframe as pf
from support.fingers import DRAGS, drag, pose, touch, wheel
from support.stage import NOWHERE, A, B, card, collect, flat_scene, play, send, three_cards, told, trace

MIDDLE = (160, 120)


@pytest.fixture
def photo():
    return card("photo", MIDDLE, size=200)


@pytest.fixture
def app(make_app, photo):
    return make_app(flat_scene(photo))


@pytest.fixture
def drags(photo):
    return collect(photo.on(*DRAGS))


def amounts(event):
    return (*event.translation, event.scale, event.rotation)


def test_two_fingers_drag_two_nodes_both_moving_every_frame_and_each_node_gets_all_of_its_own_moves(make_app):
    app = make_app(three_cards())
    a, b = (collect(app.scene.find(name).on("drag")) for name in "ab")
    touch(app, "down", A, B)
    steps = range(15, 65, 5)
    for step in steps:
        touch(app, "move", (A[0] + step, A[1]), (B[0], B[1] - step))
    assert [(*amounts(e), e.fingers) for e in a] == [(step, 0, 1, 0, 1) for step in steps]
    assert [(*amounts(e), e.fingers) for e in b] == [(0, -step, 1, 0, 1) for step in steps]


def test_two_fingers_go_from_40_to_80_px_apart_in_one_frame_and_the_scale_is_2(app, drags):
    touch(app, "down", (140, 120), (180, 120))
    touch(app, "move", (120, 120), (200, 120))
    assert [(e.type, *amounts(e), e.center, e.fingers) for e in drags] == [
        ("drag_start", 0, 0, 1, 0, MIDDLE, 2),
        ("drag", 0, 0, pytest.approx(2), 0, MIDDLE, 2),
    ]


def test_go_1_2_3_2_1_fingers_without_moving_and_cancel_one_of_two_with_no_jump(app, photo, drags):
    photo.attach(pf.Manipulator())
    drag(app, (100, 100), (130, 110), release=False, device="touch")
    before = pose(photo)
    drags.clear()
    for phase, number in [("down", 1), ("down", 2), ("up", 2), ("up", 1), ("down", 1), ("cancel", 1)]:
        touch(app, phase, (150 + 30 * number, 150), first=number)
        assert pose(photo) == pytest.approx(before)
    assert [e.fingers for e in drags] == [2, 3, 2, 1, 2, 1]
    assert {amounts(e) for e in drags} == {(30, 10, 1, 0)}
    touch(app, "move", (131, 110))
    assert amounts(drags[-1]) == (31, 10, 1, 0)
    assert pose(photo) == pytest.approx((before[0] + 1, *before[1:]))


def test_rotation_is_clockwise_on_the_screen_and_counts_past_a_full_turn(app, drags):
    for phase, angle in [("down", 0), *(("move", angle) for angle in range(1, 9))]:
        arm = 40 * np.array((math.cos(angle), math.sin(angle)))
        touch(app, phase, MIDDLE + arm, MIDDLE - arm)
    assert amounts(drags[-1]) == pytest.approx((0, 0, 1, 8), abs=1e-9)


@pytest.mark.parametrize(("device", "slop"), [("mouse", 4), ("touch", 12)])
def test_a_drag_starts_past_the_slop_and_counts_from_the_press(app, photo, drags, device, slop):
    clicks = collect(photo.on("click"))
    drag(app, MIDDLE, (160 + slop, 120), device=device)
    assert (len(clicks), drags) == (1, [])
    drag(app, MIDDLE, (161 + slop, 120), steps=1, device=device)
    assert [(e.type, e.translation, e.cancelled) for e in drags] == [(kind, (slop + 1, 0), False) for kind in DRAGS]
    assert len(clicks) == 1


@pytest.mark.parametrize(
    ("rest", "end", "velocity"), [(0, "up", (600, -300)), (0.2, "up", (0, 0)), (0, "cancel", (0, 0))]
)
def test_the_end_has_the_velocity_unless_it_rested_or_was_cancelled(app, drags, rest, end, velocity):
    drag(app, (100, 150), (200, 100), steps=10, release=False)
    app.step(rest)
    play(app, end, (200, 100))
    assert (drags[-1].type, drags[-1].velocity, drags[-1].cancelled) == (
        "drag_end",
        pytest.approx(velocity),
        end == "cancel",
    )


def test_moves_that_share_a_frames_time_do_not_inflate_the_velocity(app, drags):
    send(app, "down", (100, 120))
    for x in (110, 120, 130):
        play(app, "move", (x, 120))
    play(app, "up", (130, 120))
    assert drags[-1].velocity == pytest.approx((600, 0))


def test_velocity_follows_the_sources_stamps(app, drags):
    for number, phase in enumerate(["down", "move", "move", "move", "up"]):
        play(app, phase, (100 + 10 * number, 120), time=number * 0.01)
    assert drags[-1].velocity == pytest.approx((1000, 0))


def test_two_fingers_on_one_pixel_give_no_scale_or_angle_until_they_part(app, photo, drags):
    photo.attach(pf.Manipulator())
    touch(app, "down", MIDDLE, MIDDLE)
    touch(app, "move", (180, 120), (180, 120))
    touch(app, "move", (170, 120), (170, 120))
    assert amounts(drags[-1]) == (10, 0, 1, 0)
    assert pose(photo) == pytest.approx((170, -120, 0, 0, 0, 0, 1, 1, 1, 1))
    for gap in (10, 20, 0, 20):
        touch(app, "move", (170 - gap, 120), (170 + gap, 120))
    assert pose(photo) == pytest.approx((170, -120, 0, 0, 0, 0, 1, 2, 2, 2))
    touch(app, "up", (150, 120), (190, 120))
    assert drags[-1].type == "drag_end"
    assert np.isfinite([amounts(e) + e.velocity for e in drags]).all()


@pytest.mark.parametrize("fingers", [1, 2, 3])
@pytest.mark.parametrize("when", ["between frames", "drag_start", "drag"])
@pytest.mark.parametrize("how", ["remove", "disable", "detach"])
def test_a_gesture_cut_short_ends_once_as_cancelled_and_the_next_one_works(app, photo, how, when, fingers):
    drags = collect(photo.events.filter(lambda e: e.type in DRAGS))  # which, unlike `on`, claims nothing
    mover, clicks = photo.attach(pf.Manipulator(inertia=True)), collect(app.scene.on("click"))
    cut = {
        "remove": lambda: app.scene.remove(photo),
        "disable": lambda: setattr(mover, "enabled", False),
        "detach": lambda: photo.detach(mover),
    }[how]
    places = np.array([(120, 100), (180, 100), (150, 150)][:fingers])
    if when != "between frames":
        photo.on(when).take(1).subscribe(lambda _: cut())
    touch(app, "down", *places)
    touch(app, "move", *places + 15)
    if when == "between frames":
        cut()
    before = pose(photo)
    touch(app, "move", *places + 30)
    touch(app, "up", *places + 30)
    app.step()
    assert pose(photo) == before
    assert not clicks
    assert sum(e.type == "drag_start" for e in drags) == sum(e.type == "drag_end" for e in drags)
    assert all(e.cancelled for e in drags if e.type == "drag_end")
    assert drags[-1].type == "drag_end"

    app.scene.add(photo).attach(mover).enabled = True
    drag(app, MIDDLE, (180, 120), release=False, device="touch")
    assert photo.translation == pytest.approx((before[0] + 20, *before[1:3]))


def test_a_gesture_that_lost_its_mover_ends_before_the_next_starts_on_that_node(app, photo, drags):
    mover = photo.attach(pf.Manipulator())
    touch(app, "down", A, B)
    touch(app, "move", (100, 120), (180, 120))
    mover.enabled = False
    drag(app, (200, 150), (230, 150), device="touch", pointer=2)
    ends = [(e.type, e.cancelled) for e in drags if e.type != "drag"]
    assert ends == [("drag_start", False), ("drag_end", True), ("drag_start", False), ("drag_end", False)]


def test_closing_the_app_cancels_a_gesture(app, drags):
    touch(app, "down", A, B)
    touch(app, "move", (100, 120), (180, 120))
    app.close()
    assert (drags[-1].type, drags[-1].cancelled) == ("drag_end", True)


def test_a_second_finger_starts_nothing_and_both_click(app, photo):
    events = trace(photo, "click", "drag_start", "drag_end")
    touch(app, "down", A, B)
    app.step(1)
    touch(app, "up", A, B)
    assert told(events) == "click photo, click photo"


@pytest.mark.parametrize("seed", range(3))
def test_gestures_inertia_and_the_camera_replay_exactly_from_a_log(make_app, tmp_path, seed):
    def watched():
        app, history = make_app(three_cards()), []
        nodes = [app.scene.camera, *map(app.scene.find, "abc")]
        for node in nodes[1:]:
            node.attach(pf.Manipulator(inertia=True, raise_to_front=True))
        app.scene.attach(pf.OrbitControls(target=(160, -120, 0)))
        app.events.filter(lambda e: e.type in DRAGS).subscribe(
            lambda e: history.append((e.type, e.target.name, e.time, amounts(e), e.center, e.velocity, e.cancelled))
        )
        app.frames.subscribe(lambda _: history.append([pose(node) for node in nodes]))
        return app, history

    rng, (app, live) = np.random.default_rng(seed), watched()
    with app.record(tmp_path / "log.jsonl"):
        drag(app, A, (100, 130))
        drag(app, NOWHERE, (170, 35))
        wheel(app, B, dy=-100)
        for _ in range(60):
            for number in range(3):
                phase = rng.choice(["down", "move", "up", "cancel"], p=(0.2, 0.65, 0.1, 0.05))
                send(app, str(phase), rng.normal(B, 25), device="touch", pointer=number)
            app.step(rng.uniform(0, 0.05))
    again, replayed = watched()
    again.replay(tmp_path / "log.jsonl")
    assert replayed == live
    assert {entry[1] for entry in live if entry[0] == "drag_end"} >= {"a", "scene"}
