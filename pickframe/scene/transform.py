"""Nodes' transform fields as matrices."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from pickframe_renderer import matrices
from pickframe_renderer.checks import Array, Vec3

from .rotations import IDENTITY

if TYPE_CHECKING:
    from .node import Node

ORIGIN: Vec3 = (0.0, 0.0, 0.0)

_USUAL = attrgetter("_translation", "_rotation", "_scale")
_RARE = attrgetter("_center", "_scale_orientation")


def local_matrices(nodes: Sequence[Node]) -> Array:
    """T · C · R · SR · S · SR⁻¹ · C⁻¹ of each node, with shape (n, 3, 4)."""
    fields = np.fromiter(chain.from_iterable(chain.from_iterable(map(_USUAL, nodes))), float).reshape(-1, 10)
    translations, scales = fields[:, :3], fields[:, None, 7:]
    rotations = matrices.rotations(fields[:, 3:7])
    linear = rotations * scales
    rare = [place for place, pair in enumerate(map(_RARE, nodes)) if pair != (ORIGIN, IDENTITY)]
    if rare:
        extras = np.array([sum(_RARE(nodes[place]), ()) for place in rare])
        centres, orientations = extras[:, :3], matrices.rotations(extras[:, 3:])
        linear[rare] = rotations[rare] @ (orientations * scales[rare]) @ orientations.transpose(0, 2, 1)
        translations[rare] += centres - matrices.apply(linear[rare], centres)
    return matrices.affine(linear, translations)


def inverse(matrix: Array, node: Node) -> Array:
    """Undo a node's world matrix."""
    if any(0 in ancestor.scale for ancestor in node._lineage()):
        raise ValueError(f"{node!r} is scaled to zero, so nothing can be mapped into its frame")
    return np.linalg.inv(matrix)
