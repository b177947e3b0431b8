"""Checks of a camera's 4x4 matrices, for column vectors and WebGPU's clip space. Cameras and logs share them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import checks
from .types import Array

_SINGULAR = 1e-14  # of the products that a determinant sums: what is smaller is rounding
_ROUNDING = 1e-5  # what a matrix that was worked out in float32 may be off by
_SMALLEST = 1e-30  # of a row's length, so that its inverse and its products fit a float
_ROWS = "If it is for row vectors, transpose it"


def view_matrix(field: str, value: Any) -> Array:
    """A new read-only matrix that is affine and has an inverse."""
    matrix = _matrix(field, value)
    *rows, last = matrix.tolist()
    if math.dist(last, (0, 0, 0, 1)) > _ROUNDING:
        raise ValueError(f"{field} is not affine: its last row must be 0, 0, 0, 1. {_ROWS}")
    if _is_singular(rows):
        raise ValueError(f"{field} is singular: it flattens the world")
    # The inverse is a node's transform, whose scale may be up to three times its largest entry.
    if not np.abs(np.linalg.inv([*rows, (0, 0, 0, 1)])).max() <= checks.MAGNITUDE / 3:
        raise ValueError(f"{field} is nearly singular: its inverse holds numbers beyond ±{checks.MAGNITUDE / 3:.0g}")
    return matrix


def projection_matrix(field: str, value: Any) -> Array:
    """A new read-only matrix, perspective or parallel, that has an inverse and a near plane."""
    matrix = _matrix(field, value)
    x, y, z, w = matrix.tolist()
    perspective = is_perspective(matrix)
    if _is_singular((x, y, w if perspective else z)):
        raise ValueError(f"{field} is singular: it flattens the world")
    if not perspective:
        if w[3] < _SMALLEST:
            raise ValueError(f"{field} is singular or shows nothing: the w that it gives is never above 0")
        return matrix
    slope, offset = depth_terms(matrix)
    if math.dist(z[:3], [offset * part for part in w[:3]]) > _ROUNDING * (abs(offset) + 0.1) * math.hypot(*w[:3]):
        raise ValueError(f"{field} has an oblique near plane. Give the plain projection, and use clip_planes. {_ROWS}")
    if abs(z[3]) == 1 and abs(w[2]) != 1 and w[0] == w[1] == w[3] == 0:  # it is valid, but no library makes one
        raise ValueError(f"{field} has the 1 of a perspective matrix in its last column, not its last row. {_ROWS}")
    if abs(slope) <= max(_SINGULAR * abs(z[3]), _SMALLEST):
        raise ValueError(f"{field} is singular: it gives every point the same depth")
    if (offset if slope > 0 else 1 - offset) > _ROUNDING:
        raise ValueError(f"{field} must give depths that run from 0 to 1 or from 1 to 0, as in WebGPU's clip space")
    return matrix


def is_perspective(projection: Array) -> bool:
    *slopes, constant = projection[3].tolist()
    return bool(math.hypot(*slopes) > _SINGULAR * abs(constant))


def depth_terms(projection: Array) -> tuple[float, float]:
    """A perspective matrix gives the depth slope / w + offset. So its depth is reversed if the slope is positive."""
    z, w = projection[2:].tolist()
    offset = (z[0] * w[0] + z[1] * w[1] + z[2] * w[2]) / (w[0] * w[0] + w[1] * w[1] + w[2] * w[2])
    return z[3] - offset * w[3], offset


def _matrix(field: str, value: Any) -> Array:
    matrix = checks.floats(field, value)
    if matrix.shape != (4, 4):
        raise ValueError(f"{field} must have shape (4, 4), not {matrix.shape}")
    return checks.read_only(matrix)


def _is_singular(rows: Sequence[Sequence[float]]) -> bool:
    """Of the first three columns. Scaling a row or a column scales every term alike, so unequal axes pass."""
    (a, b, c, _), (d, e, f, _), (g, h, i, _) = rows
    terms = a * e * i, b * f * g, c * d * h, -c * e * g, -b * d * i, -a * f * h
    return abs(sum(terms)) <= _SINGULAR * sum(map(abs, terms)) or min(math.hypot(*row[:3]) for row in rows) < _SMALLEST
