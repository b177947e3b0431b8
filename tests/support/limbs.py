"""A small skinned and morphed model, made to order."""

import numpy as np

import pickframe as pf


def limb(color="white", segments=12, **fields):
    """A strip from x = 0 to 2 on the joints "upper" and "lower", which meet at 1. Its morph target triples its width.

    Its animations take one second: "bend" turns the lower joint a quarter turn up, and "droop" as far down.
    """
    model = pf.Node(**fields)
    upper = pf.Node(name="upper")
    lower = upper.add(pf.Node(name="lower", translation=(1, 0, 0)))
    x, y = np.linspace(0, 2, segments + 1).repeat(2), np.tile((-0.1, 0.1), segments + 1)
    positions = np.column_stack((x, y, 0 * x))
    indices = np.add(2 * np.arange(segments)[:, None], (0, 2, 3, 0, 3, 1)).ravel()
    share = np.clip((x - 0.8) / 0.4, 0, 1)
    skin = pf.Skin([upper, lower], np.tile((0, 1), (len(x), 1)), np.column_stack((1 - share, share)))
    geometry = pf.Geometry(positions, indices, np.tile((0, 0, 1), (len(x), 1)), positions[:, :2])
    material = pf.Material(color, unlit=True, double_sided=True)
    model.add(pf.DeformedMesh(geometry, material, skin, [positions * (0, 2, 0)], name="skin"))
    model.add(upper)
    model.animations = [
        pf.Animation([pf.Track(lower, "rotation", (0, 1), [turn(0), turn(degrees)])], name)
        for name, degrees in (("bend", 90), ("droop", -90))
    ]
    return model


def turn(degrees):
    return pf.axis_angle((0, 0, 1), np.radians(degrees))


def angle(model):
    """The lower joint's, in degrees."""
    _, _, z, w = model.find("lower").rotation
    return np.degrees(2 * np.arctan(z / w))
