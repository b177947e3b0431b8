"""Clipping planes: checking a node's own, and gathering them down a tree."""

from typing import Any, TypeAlias

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits

Planes: TypeAlias = tuple[tuple[float, ...], ...]


def checked_planes(field: str, value: Any) -> Planes:
    """One plane, any number of them, or None for none."""
    limits.refuse_past(limits.CLIP_PLANES, checks.length(value), f"{field} on one node")
    given = checks.floats(field, () if value is None else value)
    planes = checks.table(field, given[None] if given.shape == (4,) else given, 4)
    if not planes[:, :3].any(axis=1).all():
        raise ValueError(f"{field} must be planes (a, b, c, d) in which a, b and c are not all zero")
    return tuple(map(tuple, planes.tolist()))


def inherited(own: dict[int, Planes], above: dict[int, int]) -> dict[int, Array]:
    """Each clipping row's planes with its ancestors', scaled to unit normals.

    `above` gives the nearest clipping ancestor of each, or 0, and lists parents before their children.
    """
    gathered: dict[int, Array] = {}
    for row, ancestor in above.items():
        planes = np.array(own[row])
        planes /= np.abs(planes[:, :3]).max(axis=1, keepdims=True)
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        planes[:, 3] = planes[:, 3].clip(-1e30, 1e30)
        gathered[row] = np.concatenate((gathered[ancestor], planes)) if ancestor else planes
    return gathered
