"""Whether triangles enclose solids, whose back faces cannot be seen from outside."""

import numpy as np

from pickframe_common.types import Array


def is_solid(positions: Array, triangles: Array) -> bool:
    """Whether each connected part is closed and wound outwards. Vertices in one place count as one."""
    order = np.lexsort(positions.T)
    welded = np.empty(len(positions), np.int64)
    welded[order] = np.append(0, np.diff(positions[order], axis=0).any(axis=1).cumsum())
    starts, ends = welded[triangles].ravel(), welded[triangles[:, (1, 2, 0)]].ravel()
    is_edge = starts != ends
    edges, opposites = (np.sort((a << 32 | b)[is_edge]) for a, b in ((starts, ends), (ends, starts)))
    if not np.array_equal(edges, opposites):
        return False
    part = np.arange(len(positions))
    while (part[starts] != part[ends]).any():
        np.minimum.at(part, part[starts], part[ends])
        while (part[part] != part).any():
            part = part[part]
    a, b, c = (positions - positions[0])[triangles.T]
    return bool((np.bincount(part[starts[::3]], (np.cross(a, b) * c).sum(axis=1)) >= 0).all())
