"""Cameras that keep a thing in view."""

import itertools

import numpy as np
import pytest

import pickframe as pf

pytestmark = pytest.mark.gpu
CAMERAS = [pf.PerspectiveCamera, pf.OrthographicCamera]


@pytest.mark.parametrize("kind", CAMERAS)
@pytest.mark.parametrize("size", [1e-3, 1, 1e6])
@pytest.mark.parametrize("direction", [(1, 2, 3), (0, 5, 0)])
def test_a_framed_node_fills_the_view_whatever_its_size_and_the_camera_s_parent(kind, size, direction, make_app):
    scene = pf.Scene()
    scene.camera = scene.add(pf.Node(translation=(3, 0, 1), rotation=pf.axis_angle((1, 1, 0), 1))).add(kind())
    cube = scene.add(pf.Mesh(pf.box(size, size, size), translation=(5 * size, 0, 0)))
    centre = scene.camera.frame(cube, direction)
    app = make_app(scene, size=(200, 200))
    assert centre == pytest.approx(cube.translation)
    assert app.ray(100, 100)[1] == pytest.approx(-np.array(direction) / np.linalg.norm(direction), abs=1e-6)
    corners = np.array([app.project(corner) for corner in itertools.product(*zip(*cube.bounds, strict=True))])
    assert 50 < np.abs(corners - 100).max() < 100
    assert app.pick(100, 100).node is cube


@pytest.mark.parametrize("kind", CAMERAS)
def test_min_aspect_keeps_the_sides_in_a_narrow_view_and_changes_nothing_in_a_wide_one(kind, make_app):
    scene = pf.Scene(kind(translation=(0, 0, 2.5)))
    ball = scene.add(pf.Mesh(pf.sphere(0.1), translation=(1.7, 0, 0)))
    wide, narrow = make_app(scene, size=(400, 200)), make_app(scene, size=(200, 200))
    x, y = wide.project(ball.translation)
    assert narrow.pick(x / 2, y) is None
    scene.camera.min_aspect = 2
    assert wide.project(ball.translation) == pytest.approx((x, y))
    assert narrow.project(ball.translation) == pytest.approx((x / 2, y))
    assert narrow.pick(x / 2, y).node is ball


@pytest.mark.parametrize("kind", CAMERAS)
@pytest.mark.parametrize("given_to", ["controls before", "controls after", "controls later", "frame", "look_at"])
def test_a_framed_model_stands_upright_along_the_up_that_was_given(kind, given_to, make_app):
    scene, up = pf.Scene(kind(translation=(0, 0, 5))), (0, 0, 1)
    tower, camera = scene.add(pf.Mesh(pf.box(1, 1, 4))), scene.camera
    {
        "controls before": lambda: (scene.attach(pf.OrbitControls(up=up)), camera.frame(tower)),
        "controls after": lambda: scene.attach(pf.OrbitControls(target=camera.frame(tower), up=up)),
        "controls later": lambda: setattr(scene.attach(pf.OrbitControls(target=camera.frame(tower))), "up", up),
        "frame": lambda: camera.frame(tower, up=up),
        "look_at": lambda: (camera.look_at((1, 0, 0), up), camera.frame(tower)),
    }[given_to]()
    app = make_app(scene, size=(200, 200))
    for _ in range(2):
        x, y = app.project(up)
        assert x == pytest.approx(100)
        assert y < 90
        camera.frame(tower)
    assert app.ray(100, 100)[1][2] == pytest.approx(-0.31, abs=0.01), "it looks from a little above, as with Y up"


@pytest.mark.parametrize(
    ("place", "up", "kept"), [((0, 9, 0), (0, 0, -1), (0, 1, 0)), ((0, -9, 0), (0, 0, 1), (0, 0, 1))]
)
def test_the_up_of_a_plan_view_is_not_kept_but_that_of_a_front_view_is(place, up, kept):
    camera, fresh, model = pf.PerspectiveCamera(translation=place), pf.PerspectiveCamera(), pf.Mesh(pf.box())
    camera.look_at((0, 0, 0), up)
    camera.frame(model)
    fresh.frame(model, up=kept)
    assert camera.rotation == pytest.approx(fresh.rotation)


def test_a_bad_up_is_refused_before_the_camera_moves():
    scene = pf.Scene()
    with pytest.raises(ValueError, match="up"):
        scene.camera.frame(scene.add(pf.Mesh(pf.box())), up=(0, 0, 0))
    assert (scene.camera.translation, scene.camera.near) == ((0, 0, 5), 0.1)
