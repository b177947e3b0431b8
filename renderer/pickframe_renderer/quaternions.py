"""Rotations as unit quaternions (x, y, z, w): one at a time in plain floats, or many in an array."""

import math

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Quaternion, Vec3, Vector

from . import matrices

IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)


def _rotation_terms() -> Array:
    """The (16, 9) table that turns the products of a unit quaternion's components into its matrix."""
    terms = np.zeros((4, 4, 3, 3))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        terms[3, 3, i, i] = terms[i, i, i, i] = 1
        terms[j, j, i, i] = terms[k, k, i, i] = -1
        terms[i, j, i, j] = terms[i, j, j, i] = terms[k, 3, j, i] = 2
        terms[k, 3, i, j] = -2
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()
_AT_ONCE = 1024  # BLAS would share a larger product among threads, which takes longer than the work


def to_matrices(rotations: Array) -> Array:
    """The (n, 3, 3) matrices of (n, 4) unit quaternions."""
    if len(rotations) > _AT_ONCE:
        return np.concatenate([to_matrices(rotations[at : at + _AT_ONCE]) for at in range(0, len(rotations), _AT_ONCE)])
    parts = rotations.T.copy()
    flat: Array = (parts[:, None] * parts).reshape(16, -1).T @ _ROTATION_TERMS
    return flat.reshape(-1, 3, 3)


def normalise(field: str, rotations: Array) -> Array:
    """Scale an array of quaternions to unit length, in place. A zero one is refused, naming the field."""
    lengths = np.sqrt(matrices.dot(rotations, rotations))
    if not lengths.all():
        raise ValueError(f"{field} must be unit quaternions (x, y, z, w), but one is zero")
    rotations /= lengths[..., None]
    return rotations


def trs_matrix(translation: Vec3, rotation: Quaternion, scale: Vec3) -> list[list[float]]:
    """The top three rows of T · R · S, in plain floats, which for one transform is ten times quicker than numpy."""
    (x, y, z, w), (a, b, c) = rotation, scale
    return [
        [a * (1 - 2 * (y * y + z * z)), b * 2 * (x * y - z * w), c * 2 * (x * z + y * w), translation[0]],
        [a * 2 * (x * y + z * w), b * (1 - 2 * (x * x + z * z)), c * 2 * (y * z - x * w), translation[1]],
        [a * 2 * (x * z - y * w), b * 2 * (y * z + x * w), c * (1 - 2 * (x * x + y * y)), translation[2]],
    ]


def axis_angle(axis: Vector, radians: float) -> Quaternion:
    """The rotation about `axis`, counter-clockwise when the axis points at you."""
    x, y, z = checks.direction("axis", axis)
    half = checks.number("radians", radians) / 2
    sine = math.sin(half)
    return x * sine, y * sine, z * sine, math.cos(half)


def quat_mul(a: Vector, b: Vector) -> Quaternion:
    """The product of two rotations: `b`, and then `a`, as with matrices."""
    return product(checks.quaternion("a", a), checks.quaternion("b", b))


def quat_inv(rotation: Vector) -> Quaternion:
    """The rotation that undoes this one."""
    x, y, z, w = checks.quaternion("rotation", rotation)
    return 0.0 - x, 0.0 - y, 0.0 - z, w  # a plain minus would give -0.0


def arc(start: Vec3 | Array, end: Vec3 | Array) -> Quaternion:
    """The shortest rotation between two directions: none if either is zero, and a fixed half turn if opposed."""
    a, b = (np.divide(vector, math.hypot(*vector) or 1) for vector in (start, end))
    axis, cosine = matrices.cross(a, b), float(a @ b)
    sine = math.hypot(*axis)
    if sine > 1e-9:
        return axis_angle(axis, math.atan2(sine, cosine))
    return axis_angle(look_basis(a, (0, 1, 0))[:, 1], math.pi) if cosine < 0 else IDENTITY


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


def to_matrix(rotation: Quaternion) -> Array:
    matrix: Array = to_matrices(np.array([rotation]))[0]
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


def look_basis(back: Array | Vec3, up: Array | Vec3) -> Array:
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


def slerp(start: Array, end: Array, share: Array) -> Array:
    """Spherical interpolation of (..., 4) unit quaternions, the short way round. `share` has the shape (..., 1)."""
    cosine = matrices.dot(start, end)[..., None]
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-8)
    return matrices.unit(start * np.sin((1 - share) * angle) + end * (np.sin(share * angle) * np.copysign(1, cosine)))
