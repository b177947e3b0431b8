"""The turn that a billboard makes towards a camera, for many billboards at once.

Vectors here have shape (3, n), so that each component is one long array and numpy runs at full speed.
"""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe_common.types import Array

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

_TINY = 1e-9  # of a unit vector's length: anything shorter has no direction


class Facing(StrEnum):
    """The modes of a `Billboard`."""

    RIGID_FACE_CAMERA = "rigid_face_camera"
    ALWAYS_FACE_CAMERA = "always_face_camera"
    ROTATE_ABOUT_UP = "rotate_about_up"
    ALWAYS_FACE_CENTER = "always_face_center"
    RIGID_FACE_CENTER = "rigid_face_center"


MODES = (None, *Facing)
"""A column of modes holds places in this tuple."""


def facing_of(node: Node) -> Facing | None:
    """The mode of a billboard, and None for any other node."""
    return node._mode  # noqa: SLF001


class BillboardFrames:
    """Billboards' world transforms before the turn, with all that can be worked out without a camera."""

    def __init__(self, worlds: Array, mode: Facing) -> None:
        self._mode = mode
        columns = np.ascontiguousarray(worlds.transpose(2, 1, 0))
        self._linear, self._origins = columns[:3], columns[3]
        a, b, c = self._linear / np.maximum(np.abs(self._linear).max(axis=(0, 1)), 1e-300)
        # Only directions are needed, so cofactors do for the inverse, and stay finite where it does not exist.
        cofactors = np.array((_cross(b, c), _cross(c, a), _cross(a, b)))
        self._handedness = np.sign((a * cofactors[0]).sum(axis=0))
        self._inverse = cofactors * self._handedness

    def turned(self, eye: Eye) -> Array:
        """The (n, 3, 3) linear parts of the world transforms after the turn."""
        turn = self._turn(eye)
        product: Array = np.einsum("kin,jkn->nij", self._linear, turn)
        return product

    def _turn(self, eye: Eye) -> Array:
        """The three columns of each turn, in the billboard's own frame; no turn wherever it is undefined."""
        if self._mode in (Facing.ALWAYS_FACE_CENTER, Facing.RIGID_FACE_CENTER):
            z, defined = _unit(np.einsum("ijn,jn->in", self._inverse, np.array(eye.position)[:, None] - self._origins))
        else:
            z, defined = self._axis(eye, 2)
        if self._mode is Facing.RIGID_FACE_CAMERA:
            # Under a mirror, X is flipped, so that the mirror stays one and front faces stay in front.
            columns = self._axis(eye, 0)[0] * self._handedness, self._axis(eye, 1)[0], z
        elif self._mode is Facing.RIGID_FACE_CENTER:
            x, defined = _unit(_cross(self._axis(eye, 1)[0], z), _TINY)
            columns = x, _cross(z, x), z
        elif self._mode is Facing.ROTATE_ABOUT_UP:
            z, defined = _unit(z * np.array((1, 0, 1))[:, None], _TINY)
            up = np.broadcast_to(np.array((0.0, 1, 0))[:, None], z.shape)
            columns = _cross(up, z), up, z
        else:
            columns = _arc_from_z(z)
        turn = np.array(columns)
        turn[:, :, ~defined] = np.eye(3)[:, :, None]
        return turn

    def _axis(self, eye: Eye, number: int) -> tuple[Array, Array]:
        return _unit(np.einsum("ijn,j->in", self._inverse, eye.axes[number]))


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
