"""A 4x4 matrix as the fields of a node."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pickframe_renderer.quaternions import from_matrix

_SQUARE_ENOUGH = 1e-6
"""The cosine between two axes below which they count as perpendicular: float32 rounding, and no more."""


def decompose(matrix: NDArray[np.float64]) -> dict[str, Any]:
    """Node keywords whose local matrix is this one, mirrored, sheared or flat as it may be.

    `scale_orientation` is given only when the scale is not along the node's own axes.
    """
    if not np.abs(matrix).max() <= np.finfo(np.float32).max:
        raise ValueError("matrix holds a number that is not finite as a float32")
    if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-4:
        raise ValueError("matrix is not affine: its last row must be 0, 0, 0, 1")
    linear = matrix[:3, :3]
    fields: dict[str, Any] = {"translation": matrix[:3, 3]}

    scale = np.linalg.norm(linear, axis=0)
    turn = linear / np.where(scale > 0, scale, 1)
    if np.abs(turn.T @ turn - np.eye(3)).max() < _SQUARE_ENOUGH:
        if np.linalg.det(turn) < 0:
            # Mirroring the axis that points most nearly backwards leaves the smallest rotation.
            axis = np.argmin(turn.diagonal())
            turn[:, axis] *= -1
            scale[axis] *= -1
    else:
        # Polar decomposition: U S V' = (U V') (V S V'), with the signs moved from U and V into S.
        left, scale, right = np.linalg.svd(linear)
        for basis in (left, right.T):
            if np.linalg.det(basis) < 0:
                basis[:, 2] *= -1
                scale[2] *= -1
        turn = left @ right
        fields["scale_orientation"] = from_matrix(right.T)
    return fields | {"rotation": from_matrix(turn), "scale": scale}
