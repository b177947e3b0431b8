"""Nodes' transform fields as matrices."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from pickframe_common.types import Array, Vec3
from pickframe_renderer import matrices, quaternions
from pickframe_renderer.quaternions import IDENTITY

from .ancestry import lineage
from .eye import Eye
from .transforms import composed

if TYPE_CHECKING:
    from .tree_node import TreeNode

ORIGIN: Vec3 = (0.0, 0.0, 0.0)

_PARTS = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13), slice(13, 17)  # of `TreeNode._transform_numbers`
_PLAIN = np.array((*ORIGIN, *IDENTITY))  # the centre and the scale orientation of nearly every node


def scene_eye(root: TreeNode) -> Eye | None:
    """What the billboards below a root turn to when no view says otherwise."""
    return root._scene_eye()  # noqa: SLF001


def world_matrix(node: TreeNode, eye: Eye | None = None, turned: bool = True) -> Array:
    """The 4x4 matrix, worked out from the nodes, so that it is right at once after an edit and costs no flush.

    Billboards are `turned` to `eye`, which by default is the scene's camera.
    """
    nodes = lineage(node)[::-1]
    if eye is None and turned and any(map(depends_on_view, nodes)):
        eye = scene_eye(nodes[0])
    return descend(np.eye(4), nodes, eye)


def local_matrices(nodes: Sequence[TreeNode]) -> Array:
    """T · C · R · SR · S · SR⁻¹ · C⁻¹ of each node, with shape (n, 3, 4)."""
    fields = np.array([node._transform_numbers() for node in nodes]).reshape(-1, 17)  # noqa: SLF001
    translations, rotations, scales, centres, orientations = (fields[:, part] for part in _PARTS)
    local = composed(translations, rotations, scales)
    if len(rare := np.flatnonzero((fields[:, 10:] != _PLAIN).any(axis=1))):
        turns, axes = quaternions.to_matrices(rotations[rare]), quaternions.to_matrices(orientations[rare])
        local[rare, :, :3] = linear = turns @ (axes * scales[rare, None]) @ axes.transpose(0, 2, 1)
        local[rare, :, 3] += centres[rare] - matrices.apply(linear, centres[rare])
    return local


def descend(start: Array, nodes: Sequence[TreeNode], eye: Eye | None) -> Array:
    """The 4x4 matrix reached from `start` down a chain of nodes. Billboards and pins follow `eye`, if any."""
    matrix = start.copy()
    for node, local in zip(nodes, local_matrices(nodes), strict=True):
        if eye and depends_on_view(node):
            matrix[:3] = node._world_in_view(matrix[:3], local, eye)  # noqa: SLF001
        else:
            matrix[:3] = matrices.compose(matrix[:3], local)
    return matrix


def depends_on_view(node: TreeNode) -> bool:
    """Whether its own fields and its parent do not give its world matrix, as with a billboard or a pin."""
    return node._depends_on_view  # noqa: SLF001


def inverse(matrix: Array, nodes: Sequence[TreeNode]) -> Array:
    """Undo the matrix of a chain of nodes."""
    flat = next((node for node in nodes if 0 in node.scale), None)
    if flat is None and np.isfinite(matrix).all():
        with suppress(np.linalg.LinAlgError):
            return np.linalg.inv(matrix)
    cause = f"{flat!r} is scaled to zero" if flat else "its scales multiply to more or less than a float can hold"
    raise ValueError(f"nothing can be mapped into that frame: {cause}")


def between(source: TreeNode, target: TreeNode) -> Array:
    """From one node's frame to another's, by way of their nearest common ancestor, which loses the fewest digits."""
    up, down = lineage(source), lineage(target)
    if up[-1] is not down[-1]:
        raise ValueError(f"there is no transform from {source!r} to {target!r}: they are in different trees")
    common = set(up) & set(down)
    eye = None
    if any(map(depends_on_view, {*up, *down} - common)):  # a billboard's turn depends on all that is above it
        common, eye = set(), scene_eye(up[-1])
    up, down = ([node for node in reversed(nodes) if node not in common] for nodes in (up, down))
    result: Array = inverse(descend(np.eye(4), down, eye), down) @ descend(np.eye(4), up, eye)
    return result
