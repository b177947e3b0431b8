"""The turn that a billboard makes towards a camera, for many billboards at once.

Vectors here have shape (3, n), so that each component is one long array and numpy runs at full speed.
"""

from enum import StrEnum

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common.fields import Field, one_of
from pickframe_common.types import Array

_TINY = 1e-9  # of a unit vector's length: anything shorter has no direction


class Facing(StrEnum):
    """The modes of a `Billboard`."""

    RIGID_FACE_CAMERA = "rigid_face_camera"
    ALWAYS_FACE_CAMERA = "always_face_camera"
    ROTATE_ABOUT_UP = "rotate_about_up"
    ALWAYS_FACE_CENTER = "always_face_center"
    RIGID_FACE_CENTER = "rigid_face_center"


class Turning(TreeNode):
    """The part of a `Billboard` that placement reads."""

    mode = Field(Facing.RIGID_FACE_CAMERA, one_of(Facing))


def facing_of(node: TreeNode) -> Facing | None:
    """The mode of a billboard, and None for any other node."""
    return node.mode if isinstance(node, Turning) else None


def turned(worlds: Array, mode: Facing, eye: Eye) -> Array:
    """The (n, 3, 3) linear parts of billboards' world transforms after the turn, given the (n, 3, 4) ones before it."""
    columns = np.ascontiguousarray(worlds.transpose(2, 1, 0))
    product: Array = np.einsum("kin,jkn->nij", columns[:3], _turn(columns[:3], columns[3], mode, eye))
    return product


def _turn(linear: Array, origins: Array, mode: Facing, eye: Eye) -> Array:
    """The three columns of each turn, in the billboard's own frame; no turn wherever it is undefined."""
    a, b, c = linear / np.maximum(np.abs(linear).max(axis=(0, 1)), 1e-300)
    # Only directions are needed, so cofactors do for the inverse, and stay finite where it does not exist.
    cofactors = np.array((_cross(b, c), _cross(c, a), _cross(a, b)))
    handedness = np.sign((a * cofactors[0]).sum(axis=0))
    inverse = cofactors * handedness

    def camera_axis(number: int) -> tuple[Array, Array]:
        return _unit(np.einsum("ijn,j->in", inverse, eye.axes[number]))

    if mode in (Facing.ALWAYS_FACE_CENTER, Facing.RIGID_FACE_CENTER):
        z, defined = _unit(np.einsum("ijn,jn->in", inverse, np.array(eye.position)[:, None] - origins))
    else:
        z, defined = camera_axis(2)
    if mode is Facing.RIGID_FACE_CAMERA:
        # Under a mirror, X is flipped, so that the mirror stays one and front faces stay in front.
        columns = camera_axis(0)[0] * handedness, camera_axis(1)[0], z
    elif mode is Facing.RIGID_FACE_CENTER:
        x, defined = _unit(_cross(camera_axis(1)[0], z), _TINY)
        columns = x, _cross(z, x), z
    elif mode is Facing.ROTATE_ABOUT_UP:
        z, defined = _unit(z * np.array((1, 0, 1))[:, None], _TINY)
        up = np.broadcast_to(np.array((0.0, 1, 0))[:, None], z.shape)
        columns = _cross(up, z), up, z
    else:
        columns = _arc_from_z(z)
    turn = np.array(columns)
    turn[:, :, ~defined] = np.eye(3)[:, :, None]
    return turn


def _arc_from_z(target: Array) -> tuple[Array, Array, Array]:
    """The columns of the shortest rotation from Z to unit vectors. Straight behind, a half turn about Y."""
    x, y, z = target
    sideways = np.hypot(x, y)
    behind = sideways < _TINY
    u, v = np.where(behind, 1, x / np.maximum(sideways, _TINY)), np.where(behind, 0, y / np.maximum(sideways, _TINY))
    shear = (z - 1) * u * v
    return np.array((1 + (z - 1) * u * u, shear, -x)), np.array((shear, 1 + (z - 1) * v * v, -y)), target


def _unit(vectors: Array, least: float = 0) -> tuple[Array, Array]:
    lengths = np.sqrt(np.einsum("in,in->n", vectors, vectors))
    defined = lengths > least
    return vectors / np.where(defined, lengths, 1), defined


def _cross(a: Array, b: Array) -> Array:
    return np.array((a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]))
