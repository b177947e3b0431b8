"""Seeded random scenes."""

import numpy as np

import pickframe as pf


def random_rotation(rng):
    return pf.axis_angle(rng.normal(size=3), rng.uniform(0, 2 * np.pi))


def random_transform(rng, reach=1.2):
    """Keywords for every transform field, with uneven scale that is often mirrored."""
    return {
        "translation": rng.uniform(-reach, reach, 3),
        "rotation": random_rotation(rng),
        "scale": rng.uniform(0.6, 1.4, 3) * rng.choice([1, 1, -1], 3),
        "scale_orientation": random_rotation(rng),
        "center": rng.uniform(-0.2, 0.2, 3),
    }


def shapes(rng):
    """The five shapes, and 200 loose triangles in no spatial order."""
    loose = rng.uniform(-0.7, 0.7, (200, 1, 3)) + rng.uniform(-0.2, 0.2, (200, 3, 3))
    return [
        pf.box(0.8, 0.6, 0.7),
        pf.plane(1.2, 0.9),
        pf.sphere(0.4),
        pf.cylinder(0.3, 0.9),
        pf.cone(0.4, 0.9),
        pf.Geometry(loose.reshape(-1, 3), uvs=rng.random((600, 2))),
    ]


def clutter(rng, count=36, orthographic=False, flags=True):
    """Nested, crossing meshes seen from a random side. Mesh i is named "i" and has an unlit red of 5 (i + 1).

    With `flags`, some are hidden or unpickable.
    """
    scene = pf.Scene(name="scene", background="black")
    lens = {"near": 0.5, "far": 60}
    scene.camera = pf.OrthographicCamera(height=5, **lens) if orthographic else pf.PerspectiveCamera(fov=25, **lens)
    side = rng.normal(size=3)
    scene.camera.translation = 12 * side / np.linalg.norm(side)
    scene.camera.look_at((0, 0, 0))
    parents = [scene]
    for _ in range(4):
        parents.append(parents[rng.integers(len(parents))].add(pf.Node(**random_transform(rng, 0.5))))
    geometries = shapes(rng)
    for i in range(count):
        color = (5 * (i + 1) / 255, rng.random(), rng.random())
        material = pf.Material(color=color, unlit=True, double_sided=bool(rng.random() < 0.4))
        mesh = pf.Mesh(geometries[i % len(geometries)], material, name=str(i), **random_transform(rng))
        if flags:
            mesh.visible, mesh.pickable = (rng.random(2) > 0.1).tolist()
        parents[rng.integers(len(parents))].add(mesh)
    return scene


def pixel_centres(rng, count, size=(320, 240)):
    """Random pixel centres in the middle 70% of a window."""
    return (np.floor(rng.uniform(0.15, 0.85, (count, 2)) * size) + 0.5).tolist()
