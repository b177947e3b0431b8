"""Instances, against the same scene made of meshes."""

import numpy as np
import pytest

import pickframe as pf
from support.clutter import pixel_centres
from support.crowds import arrays, staged

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize(
    "case", ["plain", "mirrored", "zero-scaled", "translucent", "half clear", "large", "far", "far node"]
)
def test_instances_look_and_pick_like_meshes(make_app, case):
    rng = np.random.default_rng(3)
    values = arrays(pf.Instances, rng, 30)
    geometry = pf.sphere(0.6, segments=64) if case == "large" else pf.box(1, 1, 1)
    values["colors"] = np.c_[values["colors"] / 255, np.ones(30)]
    frame, at = {"rotation": pf.axis_angle((0, 0, 1), 0.2), "scale": (1.1, 0.9, 1)}, np.zeros(3)
    if case == "mirrored":
        values["scales"] *= rng.choice([-1, 1], (30, 3))
        frame["scale"] = (-1.1, 0.9, 1)
    elif case == "zero-scaled":
        values["scales"][::3] *= np.array([(0, 0, 0), (1, 0, 1)] * 5)
    elif case == "translucent":
        values["colors"][:, 3] = 0.6
    elif case == "half clear":
        values["colors"][:, 3] = rng.choice([0, 0.6, 1], 30)
    elif case == "far":
        frame, at = {}, at + 1e6
        values["translations"] += at
    elif case == "far node":
        at = frame["translation"] = at + 1e6
    meshes = pf.Node(**frame)
    for i, (translation, rotation, scale, color) in enumerate(zip(*values.values(), strict=True)):
        pose = {"translation": translation, "rotation": rotation, "scale": scale}
        meshes.add(pf.Mesh(geometry, pf.Material(color), name=str(i), **pose))
    one, other = (make_app(staged(node, at=at)) for node in (pf.Instances(geometry, **values, **frame), meshes))

    differs = np.abs(one.snapshot().astype(int) - other.snapshot()).max(axis=2) > 2
    assert differs.mean() < 0.002
    pairs = []
    for x, y in pixel_centres(rng, 60):
        pairs += [[app.pick(x, y) for app in (one, other)], [a.scene.pick_ray(*a.ray(x, y)) for a in (one, other)]]
    for hit, twin in pairs:
        assert (hit and (hit.instance, hit.primitive)) == (twin and (int(twin.node.name), twin.primitive))
        if hit:
            assert (*hit.point, *hit.normal, *hit.uv) == pytest.approx((*twin.point, *twin.normal, *twin.uv), abs=1e-4)
    assert sum(hit is not None for hit, _ in pairs) > 20
