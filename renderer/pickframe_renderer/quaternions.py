"""Single rotations, as unit quaternions (x, y, z, w)."""

import math

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Quaternion, Vec3, Vector

from . import matrices

IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)


def axis_angle(axis: Vector, radians: float) -> Quaternion:
    """The rotation about `axis`, counter-clockwise when the axis points at you."""
    x, y, z = checks.direction("axis", axis)
    half = checks.number("radians", radians) / 2
    sine = math.sin(half)
    return x * sine, y * sine, z * sine, math.cos(half)


def arc(start: Vec3 | Array, end: Vec3 | Array) -> Quaternion:
    """The shortest rotation between two directions: none if either is zero, and a fixed half turn if opposed."""
    a, b = (np.divide(vector, math.hypot(*vector) or 1) for vector in (start, end))
    axis, cosine = matrices.cross(a, b), float(a @ b)
    sine = math.hypot(*axis)
    if sine > 1e-9:
        return axis_angle(axis, math.atan2(sine, cosine))
    return axis_angle(frame(a, (0, 1, 0))[:, 1], math.pi) if cosine < 0 else IDENTITY


def product(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation `b`, and then `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def matrix_of(rotation: Quaternion) -> Array:
    matrix: Array = matrices.rotations(np.array([rotation]))[0]
    return matrix


def from_matrix(matrix: Array) -> Quaternion:
    """The quaternion of a 3x3 rotation matrix."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrix.tolist()
    # Each row is the answer times one of its own components. The largest is the most exact.
    multiples = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    return checks.quaternion("rotation", multiples[max(range(4), key=lambda i: multiples[i][i])])


def frame(back: Array | Vec3, up: Array | Vec3) -> Array:
    """The rotation matrix whose Z is along `back` and whose Y is as near `up` as it can be.

    It is defined for any input: where `up` says nothing, the world's Y or -Z stands in.
    """
    a, b, c = map(float, back if any(back) else (0, 0, 1))
    length = math.hypot(a, b, c)
    a, b, c = a / length, b / length, c / length
    for u, v, w in (map(float, up), (0, 1, 0), (0, 0, -b)):
        x, y, z = v * c - w * b, w * a - u * c, u * b - v * a
        if (length := math.hypot(x, y, z)) > 1e-9 * math.hypot(u, v, w):
            break
    x, y, z = x / length, y / length, z / length
    return np.array(((x, b * z - c * y, a), (y, c * x - a * z, b), (z, a * y - b * x, c)))
