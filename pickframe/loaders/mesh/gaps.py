"""NaN and infinity, which scanners write where they saw nothing and exporters for a face without area."""

import numpy as np

from pickframe.scene import Points
from pickframe_common.types import Array


def cloud(positions: Array, colors: Array | None) -> Points:
    """A point for every row, so that a point's index is its row. One without a place is clear."""
    seen = np.asarray(np.isfinite(positions).all(axis=1))
    if seen.all():
        return Points(positions, colors=colors)
    rgba = np.ones((len(positions), 4))
    if colors is not None:
        rgba[:, : colors.shape[-1]] = colors
    rgba[~seen, 3] = 0
    # On a real point, it leaves the bounds as they are.
    stand_in = positions[seen.argmax()] if seen.any() else 0
    return Points(np.where(seen[:, None], positions, stand_in), colors=rgba)


def usable_normals(normals: Array | None) -> Array | None:
    """With zero for each broken one, which leaves the shading there to its neighbours or the face."""
    return None if normals is None else np.where(np.isfinite(normals).all(axis=1, keepdims=True), normals, 0)
