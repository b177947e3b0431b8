"""A 4x4 matrix as the fields of a node."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pickframe_common import checks
from pickframe_common.types import Vec3
from pickframe_renderer.quaternions import IDENTITY, from_matrix

_SQUARE_ENOUGH = 1e-6
"""The cosine between two axes below which they count as perpendicular: float32 rounding, and no more."""

TRANSFORM_FIELDS = frozenset(("translation", "rotation", "scale", "scale_orientation"))
"""The fields that a matrix stands for. A node's `center` stays as it is."""


def transform_fields(value: Any, center: Vec3) -> dict[str, Any]:
    """Checked values of the `TRANSFORM_FIELDS` that give a node with this `center` a user's matrix."""
    matrix = checks.floats("matrix", value)
    if matrix.shape != (4, 4):
        raise ValueError(f"matrix must have shape (4, 4), not {matrix.shape}")
    fields = {"scale_orientation": IDENTITY} | decompose(matrix)
    translation = matrix[:3, 3] + (matrix[:3, :3] @ center - center)
    return fields | {
        "translation": checks.vec3("matrix's translation", translation),
        "scale": checks.vec3("matrix's scale", fields["scale"]),
    }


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
