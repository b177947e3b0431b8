"""Something to mark: a model of a knot, and a scan of a yard with a shelter in it."""

import math

import numpy as np
from numpy.typing import NDArray

import pickframe as pf

SPACING = 0.04  # between the scan's points


def knot(rings: int = 240, sides: int = 16) -> pf.Geometry:
    """A tube along a trefoil knot."""
    turn = np.linspace(0, math.tau, rings, endpoint=False)
    reach = 0.8 + 0.35 * np.cos(3 * turn)
    spine = np.column_stack((reach * np.sin(2 * turn), reach * np.cos(2 * turn), 0.35 * np.sin(3 * turn)))

    ahead = np.roll(spine, -1, axis=0) - np.roll(spine, 1, axis=0)
    aside = np.cross(ahead, (0, 0, 1))
    above = np.cross(ahead, aside)
    aside /= np.linalg.norm(aside, axis=1, keepdims=True)
    above /= np.linalg.norm(above, axis=1, keepdims=True)

    around = np.linspace(0, math.tau, sides, endpoint=False)[:, None]
    normals = np.cos(around) * aside[:, None] + np.sin(around) * above[:, None]
    positions = spine[:, None] + 0.24 * normals

    corner = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(corner, -1, axis=1)
    onward = np.roll(corner, -1, axis=0)
    opposite = np.roll(beside, -1, axis=0)
    triangles = np.stack((corner, beside, opposite, corner, opposite, onward), axis=-1)
    return pf.Geometry(positions.reshape(-1, 3), triangles.reshape(-1, 3), normals.reshape(-1, 3))


def scan() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The positions and colours of points on the ground, on four posts, and on the roof that they carry."""
    x, z = grid(2.4, 2.4)
    ground = np.column_stack((x, 0.06 * np.sin(2 * x) * np.cos(1.5 * z), z))

    x, z = grid(1.3, 1.1)
    roof = np.column_stack((x, 1.9 - 0.5 * np.abs(z), z))

    heights = np.arange(0, 1.4, SPACING / 4)
    posts = np.array([(x, y, z) for x in (-1.2, 1.2) for z in (-1, 1) for y in heights])

    positions = np.concatenate((ground, roof, posts))
    colors = np.repeat([(0.3, 0.5, 0.42), (0.75, 0.4, 0.36), (0.7, 0.65, 0.6)], [len(ground), len(roof), len(posts)], 0)

    rng = np.random.default_rng(7)
    noise = rng.normal(0, SPACING / 10, positions.shape)
    brightness = rng.uniform(0.8, 1, (len(colors), 1))
    return positions + noise, colors * brightness


def grid(half_width: float, half_depth: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x and z of points that fill a rectangle round the origin."""
    x, z = np.meshgrid(np.arange(-half_width, half_width, SPACING), np.arange(-half_depth, half_depth, SPACING))
    return x.ravel(), z.ravel()
