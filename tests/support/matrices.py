"""Hosts' camera matrices, written out plainly, and the kinds of camera that a `MatrixCamera` has to take."""

from typing import NamedTuple

import numpy as np

import pickframe as pf

SIZE = 160, 120


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def scaled(x, y, z):
    return np.diag((x, y, z, 1.0))


def frustum(left, right, bottom, top, near, far):
    """The sides are those one unit away. Depth is 0 at `near`."""
    stretch = -1 if far == np.inf else far / (near - far)
    x, y = right - left, top - bottom
    rows = (2 / x, 0, (right + left) / x, 0), (0, 2 / y, (top + bottom) / y, 0), (0, 0, stretch, near * stretch)
    return np.array((*rows, (0, 0, -1, 0)))


def slab(left, right, bottom, top, near, far):
    centre = moved(-(left + right) / 2, -(bottom + top) / 2, near)
    return scaled(2 / (right - left), 2 / (top - bottom), 1 / (near - far)) @ centre


class Kind(NamedTuple):
    """`content` takes things of about one unit round the origin to where this camera shows them well."""

    view: np.ndarray
    projection: np.ndarray
    reversed_depth: bool = False
    content: np.ndarray = np.eye(4)

    def camera(self):
        return pf.MatrixCamera(self.view, self.projection, self.reversed_depth)

    def clip(self, point):
        return self.projection.astype(float) @ self.view.astype(float) @ (*point, 1)

    def pixel(self, point):
        x, y, _, w = self.clip(point)
        return (1 + x / w) * SIZE[0] / 2, (1 - y / w) * SIZE[1] / 2


REVERSE = moved(0, 0, 1) @ scaled(1, 1, -1)
BACK = moved(0, 0, -6)
TURNED = BACK @ pf.Node(rotation=pf.axis_angle((1, 2, 0.5), 0.5)).matrix
WIDE, FLAT = frustum(-0.6, 0.6, -0.45, 0.45, 0.5, 50), slab(-3.2, 3.2, -2.4, 2.4, 1, 20)
ENDLESS = frustum(-0.6, 0.6, -0.45, 0.45, 0.5, np.inf)
OBLIQUE = np.array(((1, 0, 0.5, 3), (0, 1, 0.4, 2.4), (0, 0, 1, 0), (0, 0, 0, 1)))
SHEAR = np.array(((1, 0.4, 0, 0), (0, 1, 0.2, 0), (0.1, 0, 1, 0), (0, 0, 0, 1)))
FAR_OFF = moved(3e6, -2e6, 1e6)

KINDS = {
    "perspective": Kind(TURNED, WIDE),
    "orthographic": Kind(TURNED, FLAT),
    "off-centre perspective": Kind(moved(1, -0.6, 0) @ TURNED, frustum(-0.4, 0.8, -0.6, 0.3, 0.5, 50)),
    "off-centre orthographic": Kind(moved(2, 1, 0) @ TURNED, slab(-1, 5, -1, 3, 1, 20)),
    "long plot": Kind(BACK @ scaled(1e-6, 1, 1), FLAT, content=scaled(1e6, 1, 1)),
    "tall flipped plot": Kind(BACK @ scaled(1, -1e-6, 1), FLAT, content=scaled(1, 1e6, 1)),
    "low plot": Kind(BACK @ scaled(1, 1e6, 1), FLAT, content=scaled(1, 1e-6, 1)),
    "unequal perspective": Kind(TURNED @ scaled(1e-7, 1, 1), WIDE, content=scaled(1e7, 1, 1)),
    "flipped projection": Kind(TURNED, scaled(1, -1, 1) @ WIDE),
    "left-handed": Kind(scaled(-1, 1, -1) @ TURNED, WIDE @ scaled(1, 1, -1)),
    "sheared": Kind(TURNED @ SHEAR, WIDE),
    "oblique": Kind(BACK, FLAT @ OBLIQUE),
    "negative near": Kind(moved(0, 0, 8) @ TURNED, slab(-3.2, 3.2, -2.4, 2.4, -500, 500)),
    "reversed perspective": Kind(TURNED, REVERSE @ WIDE, True),
    "reversed orthographic": Kind(TURNED, REVERSE @ FLAT, True),
    "infinite": Kind(TURNED, ENDLESS),
    "reversed and infinite": Kind(TURNED, REVERSE @ ENDLESS, True),
    "float32": Kind(TURNED.astype("f4"), WIDE.astype("f4")),
    "whole in float32": Kind(np.eye(4), WIDE.astype("f4") @ TURNED.astype("f4")),
    "whole and far off": Kind(np.eye(4), FLAT @ TURNED @ np.linalg.inv(FAR_OFF), content=FAR_OFF),
}
