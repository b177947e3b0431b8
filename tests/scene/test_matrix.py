"""A node's local matrix, and the arithmetic of rotations."""

from math import nan, pi

import numpy as np
import pytest

import pickframe as pf

FIELDS = "translation", "rotation", "scale", "scale_orientation", "center"


class Own(pf.Node):
    pass


def test_the_matrix_is_the_local_one_and_read_only():
    node = pf.Node(translation=(9, 9, 9)).add(
        pf.Node(translation=(1, 2, 3), rotation=pf.axis_angle((0, 0, 1), pi / 2), scale=(2, 3, 4))
    )
    assert node.matrix == pytest.approx(np.array([(0, -3, 0, 1), (2, 0, 0, 2), (0, 0, 4, 3), (0, 0, 0, 1)]))
    with pytest.raises(ValueError, match="read-only"):
        node.matrix[0, 3] = 5


@pytest.mark.parametrize("kind", [pf.Node, Own])
def test_setting_it_sets_the_fields(kind):
    node = kind(scale_orientation=pf.axis_angle((1, 1, 0), 1))
    node.matrix = [(0, -3, 0, 1), (2, 0, 0, 2), (0, 0, 4, 3), (0, 0, 0, 1)]
    assert (node.translation, node.scale, node.scale_orientation) == ((1, 2, 3), (2, 3, 4), (0, 0, 0, 1))
    assert node.rotation == pytest.approx(pf.axis_angle((0, 0, 1), pi / 2))


def test_any_affine_matrix_comes_back_whatever_the_center():
    random = np.random.default_rng(12)
    for case in range(300):
        matrix = np.vstack((random.normal(size=(3, 4)) * 10.0 ** random.integers(-3, 4), (0, 0, 0, 1)))
        if case % 3 == 1:  # no shear, and mirrored or not
            matrix = pf.Node(rotation=random.normal(size=4), scale=random.normal(size=3)).matrix
        elif case % 6 == 2:  # flat
            matrix[:3, random.integers(3)] = 0
        center = tuple(random.normal(size=3) * (case % 5))
        node = pf.Node(center=center, rotation=random.normal(size=4), scale_orientation=random.normal(size=4))
        node.matrix = matrix
        for each in (node, pf.Node(matrix=matrix, center=center)):
            assert each.matrix == pytest.approx(matrix, abs=1e-10 * np.abs(matrix).max())
            assert each.center == center


@pytest.mark.parametrize(
    "bad",
    [
        np.eye(3),
        np.full((4, 4), nan),
        np.ones((4, 4)),
        pf.Node(translation=(1, 2, 3)).matrix.T,
        [(9e29, 0, 0, 1), (9e29, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)],
        "identity",
        None,
    ],
)
def test_a_bad_matrix_is_named_and_changes_nothing(bad):
    node = pf.Node(translation=(4, 5, 6), scale=2)
    before = [getattr(node, name) for name in FIELDS]
    with pytest.raises(ValueError, match="matrix"):
        node.matrix = bad
    assert [getattr(node, name) for name in FIELDS] == before
    with pytest.raises(ValueError, match="matrix"):
        Own(matrix=bad)


def test_a_matrix_and_a_field_that_it_sets_cannot_both_be_keywords():
    with pytest.raises(TypeError, match="matrix sets scale"):
        pf.Node(matrix=np.eye(4), scale=2)


def test_a_sheared_node_is_hit_where_its_matrix_puts_it():
    scene = pf.Scene()
    card = scene.add(pf.Mesh(pf.plane(2, 2)))
    assert scene.pick_ray((3.5, 0.9, 5), (0, 0, -1)) is None
    card.matrix = [(1, 3, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    assert scene.pick_ray((3.5, 0.9, 5), (0, 0, -1)).local_point == pytest.approx((0.8, 0.9, 0))


def test_rotations_multiply_and_invert_as_their_matrices_do():
    for a, b in np.random.default_rng(3).normal(size=(20, 2, 4)):
        first, second = pf.Node(rotation=a).matrix, pf.Node(rotation=b).matrix
        assert pf.Node(rotation=pf.quat_mul(a, b)).matrix == pytest.approx(first @ second)
        assert pf.quat_mul(a, pf.quat_inv(a)) == pytest.approx((0, 0, 0, 1))


@pytest.mark.parametrize("bad", [(0, 0, 0, 0), (0, 0, 1), (nan, 0, 0, 1), "up"])
def test_a_bad_rotation_is_named(bad):
    with pytest.raises(ValueError, match=r"^b must"):
        pf.quat_mul((0, 0, 0, 1), bad)
    with pytest.raises(ValueError, match=r"^rotation must"):
        pf.quat_inv(bad)
