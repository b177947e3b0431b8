import numpy as np
import pytest

import pickframe as pf
from support.clutter import random_rotation, random_transform

X, Y, Z = np.eye(3)


def axes(node):
    return node.world_matrix[:3, :3].T


def near(value, within=1e-6):
    return pytest.approx(np.asarray(value), abs=within)


def unit(vector):
    return vector / np.linalg.norm(vector)


def pair(position):
    """A root, a turned node at its origin, and a target."""
    root = pf.Node()
    return root, root.add(pf.Node(rotation=pf.axis_angle(X, 1))), root.add(pf.Node(translation=position))


def test_the_worked_example_overwrites_the_rotation():
    root, node, target = pair((1, 1, 1))
    node.set_alignment(z=(target, "origin"), y=(root, "y_axis"))
    assert node.rotation == near(pf.axis_angle(X, 1))
    root.align()
    assert axes(node) == near([(0.7071, 0, -0.7071), (-0.4082, 0.8165, -0.4082), (0.5774, 0.5774, 0.5774)], 1e-4)


@pytest.mark.parametrize(("name", "axis"), [("z", Z), ("y", Y)])
def test_one_axis_takes_the_shortest_turn(name, axis):
    root, node, target = pair((1, 2, 3))
    node.set_alignment(**{name: (target, "origin")})
    root.align()
    pivot = np.cross(axis, (1, 2, 3))
    assert node.local_to_world([axis, pivot]) == near([unit(np.array((1, 2, 3))), pivot])


@pytest.mark.parametrize(("target", "column"), [("x_axis", 0), ("y_axis", 1), ("z_axis", 2), ("origin", 3)])
def test_z_meets_its_target_under_mirrored_and_uneven_parents(target, column):
    rng = np.random.default_rng(column)
    for _ in range(20):
        root = pf.Node()
        reference, parent = (root.add(pf.Node(**random_transform(rng))) for _ in range(2))
        node = parent.add(pf.Node(translation=rng.normal(size=3), rotation=random_rotation(rng)))
        node.set_alignment(z=(reference, target), y=(root, "y_axis"))
        root.align()
        wanted = reference.world_matrix[:3, column] - (target == "origin") * node.world_matrix[:3, 3]
        assert unit(axes(node)[2]) == near(unit(wanted))
        x, y, _ = root.transform_to(node)[:3, 1]
        assert x == near(0)
        assert y > 0


def test_parents_align_first_and_none_stands_for_the_argument():
    root, node, target = pair((4, 0, 0))
    child = node.add(pf.Node(translation=(0, 3, 4)))
    for each in (child, node):
        each.set_alignment(z=(None, "origin"))
    root.align(target)
    assert (axes(node)[2], axes(child)[2]) == (near(X), near(-Y))


def test_an_alignment_can_be_read_back_and_turned_off():
    root, node, target = pair((1, 0, 0))
    node.set_alignment(y=(target, "x_axis"))
    assert node.alignment == (None, (target, "x_axis"))
    node.set_alignment()
    root.align()
    assert node.alignment == (None, None)
    assert node.rotation == near(pf.axis_angle(X, 1))


@pytest.mark.parametrize(("position", "z"), [((0, 0, 0), Z), ((0, 0, 2), Z), ((0, 0, -2), -Z), ((0, 2, 0), Y)])
@pytest.mark.parametrize("upright", [False, True])
def test_a_degenerate_alignment_is_finite_and_repeatable(position, z, upright):
    root, node, target = pair(position)
    node.set_alignment(z=(target, "origin"), y=(root, "y_axis") if upright else None)
    root.align()
    first = node.rotation
    node.rotation = pf.axis_angle((1, 2, 3), 2)
    root.align()
    assert node.rotation == first
    assert axes(node)[2] == near(z)


@pytest.mark.parametrize("fault", ["itself", "descendant", "another tree", "same reference and target", "target"])
def test_a_forbidden_alignment_is_refused_and_the_old_one_kept(fault):
    _, node, target = pair((1, 0, 0))
    node.set_alignment(z=(target, "origin"))
    references = {"itself": node, "descendant": node.add(pf.Node()).add(pf.Node()), "another tree": pf.Node()}
    with pytest.raises(ValueError, match=fault):
        node.set_alignment(
            z=(target, "y_axis"), y=(references.get(fault, target), "w_axis" if fault == "target" else "y_axis")
        )
    assert node.alignment == ((target, "origin"), None)


def test_a_reference_that_has_left_the_tree_stops_align_before_anything_turns():
    root, node, target = pair((1, 0, 0))
    node.set_alignment(z=(root, "x_axis"))
    root.add(pf.Node()).set_alignment(z=(target, "origin"))
    root.remove(target)
    with pytest.raises(ValueError, match="another tree"):
        root.align()
    assert node.rotation == near(pf.axis_angle(X, 1))
