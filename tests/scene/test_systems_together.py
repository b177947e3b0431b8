"""After any edits, a scene is what a new copy of it is, though each system updates only what has changed."""

import numpy as np
import pytest

import pickframe as pf

BOX = pf.box(0.6, 0.6, 0.6)


class Panel(pf.Node):
    def on_bounds_change(self):
        self.data["bounds"] = self.local_bounds


def new_node(rng):
    kind = rng.integers(7)
    if kind < 3:
        return pf.Mesh(BOX, pf.Material(tuple(rng.random(3))), translation=rng.uniform(-1, 1, 3))
    if kind == 3:
        return pf.Pin(scale=40, axes=str(rng.choice(["screen", "world", "target"])))
    return (pf.Billboard, Panel, pf.Node)[kind - 4](translation=rng.uniform(-0.5, 0.5, 3))


def edit(scene, spare, rng):
    nodes = [node for node in scene.walk() if node is not scene.camera]
    node, other = (nodes[rng.integers(len(nodes))] for _ in range(2))
    planes = (*rng.normal(size=3), 0.4) if rng.random() < 0.7 else None
    match rng.integers(12) if node is not scene else 0:
        case 0 | 1 | 2:
            node.add(spare.pop() if spare and rng.random() < 0.4 else new_node(rng))
        case 3:
            node.parent.remove(node)
            spare.append(node)
        case 4 if node not in pf.lineage(other):
            other.add(node)
        case 5:
            node.translation, node.rotation = rng.uniform(-1, 1, 3), pf.axis_angle(rng.normal(size=3), rng.random())
        case 6:
            node.clip_planes = planes
        case 7:
            node.local_clip_planes = (1, 0, 0, 0.1) if planes and rng.random() < 0.5 else planes
        case 8:
            node.outline = None if node.outline else "red"
        case 9:
            node.visible, node.center = rng.random() < 0.8, rng.uniform(-0.2, 0.2, 3)
        case 10:
            pins = [pin for pin in nodes if isinstance(pin, pf.Pin) and pin not in pf.lineage(other)]
            for pin in pins[:1]:
                pin.target = other
        case 11:
            scene.camera.translation = *rng.uniform(-2, 2, 2), 6
            scene.camera.look_at((0, 0, 0))


def numbers(bounds):
    return np.ravel(bounds or ()).tolist()


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(4))
def test_a_scene_that_was_edited_is_drawn_and_measured_as_a_new_copy_is(make_app, seed):
    rng, scene, spare = np.random.default_rng(seed), pf.Scene(), []
    app = make_app(scene, size=(96, 72))
    for _ in range(12):
        for _ in range(12):
            edit(scene, spare, rng)
            if rng.random() < 0.5:
                app.pick(48, 36)
        picture = app.snapshot()
        with pf.App(scene.clone(), headless=True, size=(96, 72)) as fresh:
            assert np.array_equal(picture, fresh.snapshot())
            for node, twin in zip(scene.walk(), fresh.scene.walk(), strict=True):
                assert numbers(node.bounds) == pytest.approx(numbers(twin.bounds))
                assert numbers(node.local_bounds) == pytest.approx(numbers(twin.local_bounds))
                if isinstance(node, Panel):
                    assert node.data["bounds"] == node.local_bounds
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 3
