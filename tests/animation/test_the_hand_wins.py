"""Tweens give way to presses, drags and the camera controls."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import card, collect, flat_scene, group, play, send, spot


class Grabber(pf.Recognizer):
    """A program's own, which moves nothing itself."""

    drags_node = True

    def pointer_move(self, contact):
        contact.accept()


class Table:
    """A coin that a tween has brought a quarter of its way home, to x = 100."""

    def __init__(self, make_app, recognizer=None):
        self.coin = card("coin", (50, 120))
        if recognizer:
            self.coin.attach(recognizer)
        self.app = make_app(flat_scene(group("tray", self.coin)))
        self.driver = Driver(self.app)
        self.tween = self.app.tween(self.coin, 1, easing="linear", translation=spot((250, 120)))
        self.finished = collect(self.tween.finished)
        self.app.step(0.25)

    @property
    def x(self):
        return pytest.approx(self.coin.translation[0])


def test_a_coin_on_its_way_home_stays_under_the_finger(make_app):
    table = Table(make_app, pf.Manipulator())
    table.driver.down((100, 120), device="touch")
    table.app.step(2)
    assert (table.x, table.tween.running) == (100, True)
    table.driver.move(by=(-40, 0))
    table.driver.wait(0.2)
    table.driver.up()
    table.app.step(2)
    assert (table.x, table.tween.running, table.finished) == (60, False, [])


def test_after_a_tap_it_goes_on_from_where_it_waited(make_app):
    table = Table(make_app, pf.Manipulator())
    table.driver.down((100, 120), device="touch")
    send(table.app, "up", (100, 120), device="touch")
    table.app.step(5)  # the window has slept through the press
    table.app.step(0.25)
    assert table.x == 150
    table.app.step(0.5)
    assert (table.x, table.finished) == (250, [table.tween])


@pytest.mark.parametrize("kind", [pf.Drag, pf.DragRecognizer, Grabber])
def test_any_recognizer_that_drags_its_node_stops_it_even_within_one_frame(make_app, kind):
    table = Table(make_app, kind())
    send(table.app, "down", (100, 120))
    send(table.app, "move up", (120, 120))
    table.app.step(0.5)
    assert (table.x, table.tween.running) == (100, False)


def test_a_gizmo_stops_the_tweens_of_its_target(make_app):
    table = Table(make_app)
    table.app.scene.add(pf.Gizmo(table.coin))
    table.driver.down((160, 120), device="touch")
    table.driver.move(by=(10, 0))
    table.app.step(1)
    assert (table.x, table.tween.running) == (110, False)


@pytest.mark.parametrize("kind", [pf.TouchSensor, pf.Lasso, pf.PanZoomControls])
def test_what_does_not_drag_the_coin_leaves_it_alone(make_app, kind):
    table = Table(make_app, kind())
    table.driver.down((100, 120))
    table.app.step(1)
    assert table.x == 250


def test_it_goes_on_when_a_child_is_dragged_instead(make_app):
    table = Table(make_app, pf.Manipulator())
    table.coin.add(card("hole", (0, 0), z=1, size=20)).attach(pf.Manipulator())
    table.driver.down((100, 120))
    table.driver.move(by=(0, 20))
    table.driver.up()
    table.app.step(1)
    assert table.x == 250


def test_a_tween_that_answers_the_press_runs(make_app):
    table = Table(make_app, pf.Manipulator())
    table.coin.on("pointer_down").subscribe(lambda _: table.app.tween(table.coin, 0.2, scale=1.5))
    play(table.app, "down", (100, 120))
    table.app.step(0.3)
    assert (table.x, table.coin.scale[0]) == (100, 1.5)


@pytest.mark.parametrize("kind", [pf.OrbitControls, pf.PanZoomControls])
@pytest.mark.parametrize(("action", "stops"), [("drag", True), ("wheel", True), ("click", False)])
def test_a_move_by_a_camera_control_stops_the_whole_of_each_tween_of_the_camera(make_app, kind, action, stops):
    scene = pf.Scene(pf.PerspectiveCamera(40, translation=(0, 0, 5)))
    box = scene.add(pf.Mesh(pf.box()))
    scene.attach(kind())
    app = make_app(scene)
    flight = app.tween(scene.camera, 9, translation=(1, 0, 5), rotation=pf.axis_angle((0, 1, 0), 0.2))
    zoom, spin = app.tween(scene.camera, 9, fov=20), app.tween(box, 9, rotation=pf.axis_angle((0, 1, 0), 1))
    getattr(Driver(app), action)(box, **({"by": (30, 0)} if action == "drag" else {}))
    assert (flight.running, zoom.running, spin.running) == (not stops, not stops, True)


def test_a_drag_stops_all_of_the_transform_and_leaves_no_fade_half_done(make_app):
    table = Table(make_app, pf.Manipulator())
    tween = table.app.tween(table.coin, 1, scale=2, alpha=0.8)
    table.driver.down((100, 120), device="touch")
    table.driver.move(by=(-40, 0))
    table.app.step(1)
    assert (table.x, table.coin.scale[0], table.coin.alpha, tween.running) == (60, 1, 0.8, False)


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_drawer_waits_while_a_piece_in_it_is_held_and_then_opens_fully(make_app, is_pinned):
    table = Table(make_app)
    holder = table.app.scene.add(pf.Pin(table.coin, translation=(0, 0, 1))) if is_pinned else table.coin
    holder.add(card("piece", (0, 0), z=1, size=20)).attach(pf.Manipulator())
    table.driver.down((100, 120), device="touch")
    table.app.step(1)
    table.driver.move(by=(0, 20))
    table.app.step(1)
    assert (table.x, table.app.pick(100, 140).node.name) == (100, "piece")
    table.driver.up()
    table.app.step(1)
    assert (table.x, table.finished) == (250, [table.tween])


def test_the_camera_flies_on_while_a_knob_that_it_carries_is_held(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(40))
    knob = scene.camera.add(pf.Mesh(pf.box(), translation=(0, 0, -5)))
    knob.attach(pf.Manipulator())
    app = make_app(scene)
    app.tween(scene.camera, 1, translation=(1, 0, 0))
    Driver(app).down(knob)
    app.step(1)
    assert scene.camera.translation == (1, 0, 0)
