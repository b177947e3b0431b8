"""`add(child, keep_world=True)` moves nothing."""

import numpy as np
import pytest

import pickframe as pf

KINDS = {
    "node": pf.Node,
    "billboard": pf.Billboard,
    "upright billboard": lambda **fields: pf.Billboard("rotate_about_up", **fields),
    "pin": pf.Pin,
    "pin with its parent's axes": lambda **fields: pf.Pin(axes="target", **fields),
}


def random_fields(rng):
    rotation, orientation = (pf.axis_angle(rng.normal(size=3), rng.uniform(0, 6)) for _ in range(2))
    scale = rng.uniform(0.5, 2, 3) * rng.choice((1, 1, -1), 3)
    translation, center = rng.uniform(-0.3, 0.3, (2, 3))
    return {
        "translation": translation,
        "center": center,
        "rotation": rotation,
        "scale": scale,
        "scale_orientation": orientation,
    }


@pytest.mark.parametrize("child_kind", KINDS)
def test_the_world_matrix_stays_between_any_kinds_of_parent(make_app, child_kind):
    rng, scene = np.random.default_rng(0), pf.Scene(pf.PerspectiveCamera(translation=(1, 2, 9)))
    make_app(scene).step()
    parents = [scene.add(kind(**random_fields(rng))) for kind in KINDS.values()]
    parents += [scene.add(pf.Node(rotation=pf.axis_angle((1, 2, 3), 1), scale=scale)) for scale in (3, -2)]
    child = scene.add(KINDS[child_kind](**random_fields(rng)))
    before = child.world_matrix
    for parent in (*parents, scene):
        assert parent.add(child, keep_world=True) is child
        assert (child.parent, child.world_matrix) == (parent, pytest.approx(before, abs=1e-6))


def test_a_pin_with_a_target_keeps_its_fields():
    scene = pf.Scene()
    pin = scene.add(pf.Pin(scene.add(pf.Node(scale=3)), translation=(1, 0, 0)))
    scene.add(pf.Node(translation=(5, 5, 5))).add(pin, keep_world=True)
    assert pin.local_to_world((0, 0, 0)) == (3, 0, 0)


def test_a_node_of_no_size_keeps_its_turn_and_a_mirrored_one_its_axis():
    turn = pf.axis_angle((0, 0, 1), 3)
    for scale in ((0, 0, 0), (1, -1, 1)):
        node = pf.Node(translation=(4, 0, 0), scale=2).add(pf.Node(rotation=turn, scale=scale), keep_world=True)
        assert (node.translation, node.rotation) == ((-2, 0, 0), pytest.approx(turn))
        assert node.scale == pytest.approx(np.divide(scale, 2))


def test_a_refusal_names_its_cause_and_changes_nothing():
    scene = pf.Scene()
    node = scene.add(pf.Node(translation=(1, 2, 3)))
    flat, below = scene.add(pf.Node(name="flat", scale=(1, 0, 1))), node.add(pf.Node(scale=2))
    for parent, keep_world, error, cause in (
        (flat, True, ValueError, "'flat'> is scaled to zero"),
        (below, True, ValueError, "cycle"),
        (flat, "yes", TypeError, "keep_world"),
    ):
        with pytest.raises(error, match=cause):
            parent.add(node, keep_world=keep_world)
        assert (node.parent, node.translation, node.scale) == (scene, (1, 2, 3), (1, 1, 1))
