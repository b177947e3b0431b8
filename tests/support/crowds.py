"""Seeded scenes of instances, points and lines, and short ways to compare what is picked in them."""

import numpy as np

import pickframe as pf

SMALL = (64, 48)


def who(hit):
    return hit and (hit.node.name, hit.instance)


def listed(selection):
    """A selection as a set of (name, index)."""
    return {(node.name, i) for node, chosen in selection.items() for i in ([None] if chosen is None else chosen)}


def arrays(kind, rng, count):
    """Keywords for `count` random elements within a few units of the origin."""
    places, colors = rng.uniform(-1, 1, (count, 3)) * (2.2, 1.6, 1), rng.integers(60, 256, (count, 3), np.uint8)
    if kind is pf.Points:
        return {"positions": places, "colors": colors}
    if kind is pf.Lines:
        return {"positions": places[:, None] + rng.uniform(-0.7, 0.7, (count, 2, 3)), "colors": colors}
    rotations, scales = rng.normal(size=(count, 4)), rng.uniform(0.4, 1, (count, 3))
    return {"translations": places, "rotations": rotations, "scales": scales, "colors": colors}


def many(kind, values, **fields):
    if kind is pf.Instances:
        return pf.Instances(pf.box(1, 1, 1), **values, **fields)
    return kind(**values, **{"size" if kind is pf.Points else "width": 4}, **fields)


def staged(*nodes, at=(0, 0, 0)):
    """A black scene whose camera looks at the point `at` from six units away."""
    scene = pf.Scene(pf.PerspectiveCamera(fov=40, near=0.5, far=50), name="scene", background="black")
    scene.camera.translation = np.add(at, (0, 0, 6))
    for node in nodes:
        scene.add(node)
    return scene


def medley(rng):
    """Meshes, instances, points and lines among each other."""
    nodes = [many(kind, arrays(kind, rng, 12), name=kind.__name__) for kind in (pf.Instances, pf.Points, pf.Lines)]
    for number, place in enumerate(rng.uniform(-1.5, 1.5, (4, 3))):
        nodes.append(pf.Mesh(pf.sphere(0.6), name=f"ball {number}", translation=place))
    return staged(*nodes)


def rough_floor(rng):
    """Enough triangles under a finger for its search to start narrow."""
    corners = rng.uniform(-1, 1, (30_000, 1, 3)) * (1.6, 1.2, 0) + rng.uniform(-0.02, 0.02, (30_000, 3, 3))
    return pf.Mesh(pf.Geometry(corners.reshape(-1, 3)), name="floor", translation=(0, 0, 1.5))
