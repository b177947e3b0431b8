"""`fly_to` frames a node smoothly, within the controls' limits, until the user takes over."""

import itertools
import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.fingers import drag, pose, wheel
from support.stage import collect

MIDDLE, CORNER, PLACE = (160, 120), (30, 30), (3, 1, 0)
each_kind = pytest.mark.parametrize("kind", [pf.OrbitControls, pf.PanZoomControls])
each_camera = pytest.mark.parametrize("camera", [pf.PerspectiveCamera, pf.OrthographicCamera])


@pytest.fixture
def stage(make_app):
    """`stage(controls)` frames a large box and a small part, through a camera on a turned rig."""

    def make(controls, camera=pf.PerspectiveCamera, **options):
        scene = pf.Scene()
        scene.camera = scene.add(pf.Node(rotation=pf.axis_angle((1, 2, 3), 1), scale=2)).add(camera())
        scene.add(pf.Mesh(pf.box(4, 4, 1), translation=(-1, 0, 0)))
        part = scene.add(pf.Mesh(pf.box(0.2, 0.2, 0.2), translation=PLACE, name="part"))
        scene.camera.frame(scene)
        scene.attach(controls)
        return make_app(scene, draw=False, **options), part

    return make


def filled(view, node, size=(320, 240)):
    """How far a node's corners reach from the middle of the view, as a share of half its shorter side."""
    corners = np.array([view.project(corner) for corner in itertools.product(*zip(*node.bounds, strict=True))])
    return np.abs(corners - np.divide(size, 2)).max() / (min(size) / 2)


def extent(app):
    camera = app.scene.camera
    return getattr(camera, "height", math.dist(camera.local_to_world((0, 0, 0)), PLACE))


@each_kind
@each_camera
@pytest.mark.parametrize("size", [(320, 240), (120, 320)])
def test_a_flight_frames_a_part_and_then_the_scene_without_turning(stage, kind, camera, size):
    app, part = stage(controls := kind(), camera, size=size)
    rotation = app.scene.camera.rotation
    for node in (part, None):
        landed = collect(controls.fly_to(node, seconds=1).finished)
        app.update(0.9)
        assert not landed
        app.update(0.1)
        assert landed
        assert 0.6 < filled(app, node or app.scene, size) < 1
        if kind is pf.OrbitControls:
            assert controls.target == pytest.approx(np.mean((node or app.scene).bounds, axis=0))
    assert (app.scene.camera.rotation, engine_of(app).time_to_next_frame(0)) == (rotation, None)


@each_camera
def test_a_deep_zoom_is_spread_over_the_flight_and_keeps_its_goal_in_view(stage, camera):
    app, part = stage(controls := pf.OrbitControls(), camera)
    controls.fly_to(part, seconds=1)
    extents = [extent(app)]
    for _ in range(20):
        app.update(0.05)
        extents.append(extent(app))
        assert filled(app, part) < 1
    ratios = np.divide(extents[:-1], extents[1:])
    assert extents[0] > 15 * extents[-1]
    assert 1 < ratios.min() < 1.05
    assert ratios.max() < 1.3


@each_camera
@pytest.mark.parametrize(("limit", "value"), [("min_distance", 3), ("max_distance", 0.3)])
def test_a_flight_keeps_to_the_distance_limits(stage, camera, limit, value):
    app, part = stage(controls := pf.OrbitControls(**{limit: value}), camera)
    controls.fly_to(part)
    app.update(1)
    assert extent(app) == pytest.approx(value)


def test_a_flight_keeps_the_target_in_bounds_and_still_shows_the_node(stage):
    app, part = stage(controls := pf.OrbitControls(bounds=((-1, -1, -1), (1, 1, 1))))
    controls.fly_to(part)
    app.update(1)
    assert controls.target == (1, 1, 0)
    assert filled(app, part) < 1


@each_camera
@pytest.mark.parametrize("z", [-1e5, 1e3])
def test_a_flight_reaches_a_node_beyond_the_near_or_far_plane(stage, camera, z):
    app, part = stage(controls := pf.OrbitControls(), camera)
    part.translation = (0, 0, z)
    controls.fly_to(part, seconds=0)
    app.step()
    assert app.pick(*MIDDLE).node is part


@each_camera
@pytest.mark.parametrize("empty", ["node", "scene"])
def test_a_flight_to_what_draws_nothing_does_not_zoom(make_app, camera, empty):
    scene = pf.Scene(camera(translation=(0, 0, 5)))
    node, app = scene.add(pf.Node(translation=(2, 0, 0))), make_app(scene)
    scene.attach(pf.OrbitControls()).fly_to(node if empty == "node" else None)
    app.update(1)
    assert scene.camera.translation == pytest.approx((2 if empty == "node" else 0, 0, 5))
    assert getattr(scene.camera, "height", 2) == 2


@each_kind
@each_camera
@pytest.mark.parametrize("how", ["left", "right", "wheel", "stop"])
def test_the_users_next_move_stops_all_of_a_flight(stage, kind, camera, how):
    app, part = stage(controls := kind(), camera)
    flight = controls.fly_to(part, seconds=2)
    app.update(0.5)
    if how == "wheel":
        wheel(app, MIDDLE, dy=100)
    elif how == "stop":
        flight.stop()
    else:
        drag(app, CORNER, (50, 30), button=how)
    left = pose(app.scene.camera), extent(app), getattr(controls, "target", None)
    app.update(2)
    assert not flight.running
    assert (pose(app.scene.camera), extent(app), getattr(controls, "target", None)) == left


def test_a_flight_takes_over_from_a_glide_and_from_an_earlier_flight(stage):
    app, part = stage(controls := pf.OrbitControls(inertia=True))
    drag(app, CORNER, (60, 30))
    first = controls.fly_to()
    app.update(0)
    app.update(0.1)
    assert first.running
    controls.fly_to(part)
    app.update(1)
    assert (first.running, controls.target, app.project(PLACE)) == (False, pytest.approx(PLACE), pytest.approx(MIDDLE))


def test_a_flight_can_be_in_another_view(stage):
    app, part = stage(controls := pf.PanZoomControls())
    inset = app.add_view(app.scene, pf.PerspectiveCamera(translation=(0, 0, 5)), rect=(0, 0, 100, 100))
    before = pose(app.scene.camera)
    controls.fly_to(part, view=inset)
    app.update(1)
    assert (inset.project(PLACE), pose(app.scene.camera)) == (pytest.approx((50, 50)), before)


def test_a_flight_from_a_double_tap_replays(stage, tmp_path):
    def watched():
        app, part = stage(controls := pf.OrbitControls())
        part.on("double_click").subscribe(lambda event: controls.fly_to(event.target))
        return app, collect(app.frames.map(lambda _: pose(app.scene.camera)))

    (app, live), (again, replayed) = watched(), watched()
    with app.record(tmp_path / "log.jsonl"):
        Driver(app).double_click(app.project(PLACE))
        for dt in (0.01, 0.07, 0.2):
            app.step(dt)
        drag(app, CORNER, (50, 30))
    again.replay(tmp_path / "log.jsonl", check=True)
    assert replayed == live
    assert len(set(live)) > 5


def test_a_flight_that_cannot_be_made_is_refused_and_changes_nothing(stage):
    with pytest.raises(RuntimeError, match=r"camera\.frame"):
        pf.Scene().attach(pf.OrbitControls()).fly_to()
    app, _ = stage(controls := pf.OrbitControls())
    before, other = pose(app.scene.camera), app.add_view(pf.Scene())
    for bad in ({"node": pf.Node()}, {"node": "part"}, {"seconds": -1}, {"view": other}, {"view": 0}):
        with pytest.raises((TypeError, ValueError), match=f"(?i){next(iter(bad))}"):
            controls.fly_to(**bad)
    app.update(1)
    assert pose(app.scene.camera) == before
