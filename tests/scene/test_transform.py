import math

import numpy as np
import pytest

import pickframe as pf
from support.clutter import random_transform
from support.raycast import camera_ray, world_matrix
from support.stage import group


def test_the_five_transform_fields_compose_as_in_emma():
    node = pf.Node(
        translation=(1, 2, 3),
        center=(1, 0, 0),
        rotation=pf.axis_angle((0, 0, 1), math.pi / 2),
        scale_orientation=pf.axis_angle((0, 0, 1), math.pi / 4),
        scale=(2, 1, 1),
    )
    assert node.local_to_world((2, 0, 0)) == pytest.approx((1.5, 3.5, 3))


def test_axis_angle_gives_a_unit_quaternion_with_w_last():
    assert pf.axis_angle((0, 3, 0), math.pi / 3) == pytest.approx((0, 0.5, 0, math.sqrt(3) / 2))


@pytest.mark.parametrize("root", [pf.Node, pf.Scene])
def test_world_matrices_follow_random_edits_and_moves_in_the_tree(root):
    rng = np.random.default_rng(1)
    nodes = [root()]
    for _ in range(12):
        nodes.append(nodes[rng.integers(len(nodes))].add(pf.Node(**random_transform(rng))))
    for _ in range(25):
        i = rng.integers(1, len(nodes))
        field, value = list(random_transform(rng).items())[rng.integers(5)]
        setattr(nodes[i], field, value)
        nodes[rng.integers(i)].add(nodes[i])
        for node in nodes:
            assert np.asarray(node.world_matrix) == pytest.approx(world_matrix(node), abs=1e-9)


def test_points_go_to_the_world_and_back_singly_or_as_an_array():
    rng = np.random.default_rng(2)
    node = pf.Node(**random_transform(rng)).add(pf.Node(**random_transform(rng)))
    points = rng.normal(size=(3, 3))
    world = node.local_to_world(points)
    assert world == pytest.approx(points @ world_matrix(node)[:3, :3].T + world_matrix(node)[:3, 3])
    assert node.world_to_local(world) == pytest.approx(points)
    assert isinstance(node.local_to_world(points[1]), tuple)
    assert node.world_to_local(world[1]) == pytest.approx(tuple(points[1]))


def test_a_removed_node_no_longer_has_its_parents_transform():
    child = pf.Node(translation=(1, 0, 0))
    parent = pf.Scene().add(group("parent", child, translation=(0, 5, 0)))
    assert child.local_to_world((0, 0, 0)) == pytest.approx((1, 5, 0))
    parent.remove(child)
    assert child.local_to_world((0, 0, 0)) == pytest.approx((1, 0, 0))


def test_a_tree_thousands_of_levels_deep_has_world_matrices():
    node = scene = pf.Scene()
    for _ in range(2000):
        node = node.add(pf.Node(translation=(1, 0, 0)))
    node.name = "leaf"
    assert scene.find("leaf").local_to_world((0, 0, 0)) == pytest.approx((2000, 0, 0))


@pytest.mark.parametrize("target", [(4, -1, 2), (1, 9, 3), (1, -9, 3), (1, 2, 9)])
@pytest.mark.parametrize("turn", [0, 1.1])
def test_look_at_turns_minus_z_to_a_world_point_even_straight_up(target, turn):
    parent = pf.Node(translation=(1, 2, 3), rotation=pf.axis_angle((1, 2, 3), turn), scale=(2, 2, 2))
    node = parent.add(pf.Node())
    node.look_at(target)
    x, y, z = node.world_to_local(target)
    assert (x, y) == pytest.approx((0, 0), abs=1e-6)
    assert z < 0


def test_look_at_keeps_the_given_direction_up():
    node = pf.Node()
    node.look_at((5, 0, 0), up=(0, 0, 1))
    assert node.local_to_world((0, 1, 0)) == pytest.approx((0, 0, 1), abs=1e-9)


@pytest.mark.parametrize("make", [lambda: pf.PerspectiveCamera(fov=70), lambda: pf.OrthographicCamera(height=3)])
def test_ray_and_project_are_the_cameras_and_undo_each_other(make_app, make):
    scene = pf.Scene()
    scene.camera = scene.add(pf.Node(rotation=pf.axis_angle((1, 1, 0), 0.7))).add(make())
    scene.camera.translation = (1, 2, 8)
    app = make_app(scene, pixel_ratio=2)
    for position in [(0, 0), (160, 120), (301.25, 17.5), (-40, 500)]:
        origin, direction = app.ray(*position)
        expected_origin, expected_direction = camera_ray(scene.camera, (320, 240), *position)
        assert direction == pytest.approx(tuple(expected_direction))
        assert origin == pytest.approx(tuple(expected_origin))
        assert app.project(np.add(origin, np.multiply(direction, 7))) == pytest.approx(position, abs=1e-6)


def test_a_point_behind_the_camera_projects_to_none(make_app):
    assert make_app(pf.Scene()).project((0, 0, 6)) is None
