"""Things that could fight over a pointer, or over the camera."""

import cmath
import math

import pytest

import pickframe as pf
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, play, send, spot, three_cards


def finger(app, phases, position, number):
    play(app, phases, position, device="touch", pointer=number)


@pytest.mark.parametrize("holder", [pf.PlaneSensor, pf.Manipulator])
def test_the_camera_waits_while_something_is_held_and_does_not_jump_after(make_app, holder):
    app = make_app(scene := three_cards())
    scene.attach(pf.OrbitControls())
    scene.find("a").attach(holder())
    before = scene.camera.world_matrix
    finger(app, "down", A, 1)
    finger(app, "down", NOWHERE, 2)
    finger(app, "move", (250, 30), 2)
    app.input.push(pf.WheelInput(*NOWHERE, dy=300))
    finger(app, "up", A, 1)
    assert (scene.camera.world_matrix == before).all()
    finger(app, "move", (251, 30), 2)
    assert 0 < abs(scene.camera.world_matrix - before)[:3, :3].max() < 0.02


def test_the_wheel_of_a_dragging_mouse_goes_to_what_it_drags(make_app):
    dragged, above = card("dragged", A), card("above", C, z=1)
    app = make_app(flat_scene(dragged, above))
    for node in (dragged, above):
        node.attach(pf.Manipulator())
    play(app, "down", A)
    play(app, "move", C)
    app.input.push(pf.WheelInput(*C, dy=-100))
    app.step()
    assert (dragged.scale[0], above.scale[0]) == pytest.approx((1.15, 1))


def test_a_billboard_stays_between_the_fingers_that_twist_it(make_app):
    board = pf.Billboard(translation=spot(B))
    board.add(card("face", (0, 0), size=120))
    board.attach(pf.Manipulator())
    app = make_app(flat_scene(board))
    for phase, places in (("down", [(170, 120), (210, 120)]), ("move", [(190, 100), (190, 140)])):
        for number, place in enumerate(places):
            send(app, phase, place, device="touch", pointer=number)
        app.step()
    assert app.project(board.translation) == pytest.approx(B)


def test_letting_go_of_a_pinch_throws_nothing(make_app):
    app = make_app(scene := three_cards())
    ends = collect(scene.find("b").on("drag_end"))
    finger(app, "down", (140, 120), 1)
    finger(app, "down", B, 2)
    for x in range(170, 260, 10):
        finger(app, "move", (x, 120), 2)
    finger(app, "up", (250, 120), 2)
    finger(app, "up", (140, 120), 1)
    assert [end.velocity for end in ends] == [(0, 0)]


def test_a_twist_merged_into_one_frame_keeps_its_whole_angle(make_app):
    app = make_app(scene := three_cards())
    drags = collect(scene.find("b").on("drag"))
    for step in range(28):
        for number, radius in enumerate((20, -20)):
            place = complex(*B) + cmath.rect(radius, math.radians(10 * step))
            send(app, "move" if step else "down", (place.real, place.imag), device="touch", pointer=number)
    app.step()
    assert drags[-1].rotation == pytest.approx(1.5 * math.pi)


@pytest.mark.parametrize(("distance", "clicks"), [(2, 1), (11, 0)])
def test_a_finger_that_has_moved_a_slider_does_not_click(make_app, distance, clicks):
    app = make_app(scene := three_cards())
    scene.find("b").attach(pf.PlaneSensor())
    heard = collect(scene.on("click"))
    finger(app, "down", B, 1)
    finger(app, "move up", (B[0] + distance, B[1]), 1)
    assert len(heard) == clicks


def test_detaching_a_manipulator_ends_its_drag_though_the_finger_rests(make_app):
    app = make_app(scene := three_cards())
    manipulator = scene.find("b").attach(pf.Manipulator())
    ends = collect(scene.find("b").on("drag_end"))
    finger(app, "down", B, 1)
    finger(app, "move", C, 1)
    scene.find("b").detach(manipulator)
    app.step()
    assert [end.cancelled for end in ends] == [True]


def test_closing_the_app_lets_go_of_held_keys(make_app):
    app = make_app(pf.Scene())
    shift = collect(app.scene.attach(pf.KeySensor()).shift_key)
    app.input.push(pf.KeyInput("down", "Shift"))
    app.step()
    app.close()
    assert shift == [True, False]


def test_the_zoom_limits_hold_for_an_orthographic_camera(make_app):
    app = make_app(scene := three_cards())
    scene.attach(pf.OrbitControls(min_distance=100))
    app.input.push(pf.WheelInput(*B, dy=-5000))
    app.step()
    assert scene.camera.height == 100


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pf.Manipulator(min_scale=3, max_scale=1), "min_scale"),
        (lambda: pf.OrbitControls(min_distance=9, max_distance=2), "min_distance"),
        (lambda: pf.Scene().attach(pf.Manipulator()), "camera"),
    ],
)
def test_a_mover_that_could_not_work_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
