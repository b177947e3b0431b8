import numpy as np
import pytest

import pickframe as pf
from support import raycast
from support.clutter import random_transform


@pytest.mark.parametrize("seed", range(10))
def test_a_transform_equals_emmas_seven_nested_ones(seed):
    given = random_transform(np.random.default_rng(seed))
    *axis, w = given["scale_orientation"]
    inner = pf.Node(translation=given["translation"])
    for field, value in (
        ("translation", given["center"]),
        ("rotation", given["rotation"]),
        ("rotation", (*axis, w)),
        ("scale", given["scale"]),
        ("rotation", (*axis, -w)),
        ("translation", -given["center"]),
    ):
        inner = inner.add(pf.Node(**{field: value}))
    assert pf.Node(**given).world_matrix == pytest.approx(inner.world_matrix)


@pytest.mark.parametrize("kind", [pf.Node, pf.Billboard])
def test_world_to_local_undoes_local_to_world_down_random_chains(kind):
    rng = np.random.default_rng(0)
    node, points = pf.Scene(), rng.normal(size=(5, 3))
    for _ in range(12):
        node = node.add(kind(**random_transform(rng))).add(pf.Node(**random_transform(rng)))
        assert node.world_to_local(node.local_to_world(points)) == pytest.approx(points)


def test_transform_to_maps_between_any_two_nodes_of_a_tree():
    rng = np.random.default_rng(0)
    nodes = [pf.Node(**random_transform(rng))]
    for _ in range(6):
        nodes.append(rng.choice(nodes).add(pf.Node(**random_transform(rng))))
    for a in nodes:
        for b in nodes:
            assert raycast.world_matrix(b) @ a.transform_to(b) == pytest.approx(raycast.world_matrix(a))


def test_there_is_no_transform_between_two_trees():
    with pytest.raises(ValueError, match="different trees"):
        pf.Node().add(pf.Node()).transform_to(pf.Node())


def test_a_chain_10000_deep_is_drawn_picked_aligned_and_taken_apart(make_app):
    scene = pf.Scene(background="black")
    top = node = scene.add(pf.Billboard())
    for _ in range(10_000):
        node = node.add(pf.Node(translation=(1e-4, 0, 0)))
    leaf = node.add(pf.Mesh(pf.plane(0.5, 0.5), pf.Material(unlit=True), name="leaf"))
    leaf.set_alignment(z=(scene, "z_axis"))
    scene.align()
    assert leaf.transform_to(scene)[:3, 3] == pytest.approx((1, 0, 0))
    assert top.pick_ray((1, 0, 5), (0, 0, -1)).node is scene.find("leaf")
    app, presses = make_app(scene), []
    x, y = app.project((1, 0, 0))
    top.click_time.subscribe(presses.append)
    app.input.push(pf.PointerInput("down", x, y))
    app.step()
    assert len(presses) == 1
    assert app.snapshot()[int(y), int(x), 0] == 255
    with pytest.raises(ValueError, match="cycle"):
        leaf.add(top)
    scene.remove(top)
    assert app.pick(x, y) is None
