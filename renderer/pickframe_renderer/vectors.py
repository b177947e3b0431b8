"""Arithmetic on single vectors in plain floats, which for three numbers is several times quicker than numpy."""

from typing import TypeAlias

from pickframe_common.types import Vec3

Ray: TypeAlias = tuple[Vec3, Vec3]
"""An origin and a unit direction."""

Matrix: TypeAlias = list[list[float]]
"""The top three rows of a 4x4 matrix."""


def subtract(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def interpolate(corners: list[Vec3], u: float, v: float) -> Vec3:
    """The value at the barycentric coordinates (1 - u - v, u, v) of a triangle."""
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
    return ax + u * (bx - ax) + v * (cx - ax), ay + u * (by - ay) + v * (cy - ay), az + u * (bz - az) + v * (cz - az)


def transform_point(matrix: Matrix, point: Vec3) -> Vec3:
    x, y, z = point
    a, b, c = matrix[0], matrix[1], matrix[2]
    return (
        a[0] * x + a[1] * y + a[2] * z + a[3],
        b[0] * x + b[1] * y + b[2] * z + b[3],
        c[0] * x + c[1] * y + c[2] * z + c[3],
    )


def transform_normal(matrix: Matrix, normal: Vec3) -> Vec3:
    """By the matrix of cofactors, which turns a normal as a triangle's own cross product turns, mirrored or not."""
    (ax, ay, az, _), (bx, by, bz, _), (cx, cy, cz, _) = matrix[:3]
    x, y, z = normal
    return (
        (by * cz - bz * cy) * x + (bz * cx - bx * cz) * y + (bx * cy - by * cx) * z,
        (cy * az - cz * ay) * x + (cz * ax - cx * az) * y + (cx * ay - cy * ax) * z,
        (ay * bz - az * by) * x + (az * bx - ax * bz) * y + (ax * by - ay * bx) * z,
    )
