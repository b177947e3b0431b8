"""Where an edit has changed the looks of a drawable, so that the rest of it need not be drawn again."""

import numpy as np

from pickframe_common.types import Array

PATCH = np.dtype([("owner", "i8"), ("element", "i8"), ("box", "6f8")])
"""An AABB in the frame of each row that has it. The owner is a drawable's slot, or minus the one row that it is for."""

WHOLE, FACES = -1, -2
"""In place of an element: the patch stands for all of its owner, or holds some of its triangles."""

MOST_PATCHES = 2**15
"""In one edit. A larger edit counts as one of the whole."""


def patches_of(elements: Array | int = WHOLE, boxes: Array | None = None) -> Array:
    """Records of `PATCH` that have no owner yet. By default, the one that stands for the whole."""
    patches = np.zeros(1 if boxes is None else len(boxes), PATCH)
    patches["element"], patches["box"] = elements, np.nan if boxes is None else boxes
    return patches


def owned(patches: Array, owner: Array | int) -> Array:
    copy = patches.copy()
    copy["owner"] = owner
    return copy
