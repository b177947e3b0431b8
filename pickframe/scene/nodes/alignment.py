"""M3G's alignment: turning a node's Z and Y axes towards other nodes' origins or axes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.frames import descend, scene_eye, world_matrix
from pickframe.scene.core.tree import editing
from pickframe.scene.core.tree_node import TreeNode, as_node
from pickframe_common.fields import one_of, optional
from pickframe_common.types import Array, Quaternion
from pickframe_renderer import quaternions

_Y, _Z = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


class Target(StrEnum):
    """What an axis can be aligned to, in the order of a matrix's columns."""

    X_AXIS = "x_axis"
    Y_AXIS = "y_axis"
    Z_AXIS = "z_axis"
    ORIGIN = "origin"


class Aim(NamedTuple):
    """What one axis is turned towards."""

    reference: TreeNode | None
    target: Target


_Given: TypeAlias = tuple[TreeNode | None, str] | None

Alignment: TypeAlias = tuple[Aim | None, Aim | None]
"""For Z, and for Y."""


class Aligned(TreeNode):
    """A node that `align` can turn."""

    _alignment: Alignment = (None, None)

    @property
    def alignment(self) -> Alignment:
        """What `set_alignment` was given: for Z and for Y, a (reference, target) pair or None."""
        return self._alignment

    def set_alignment(self, z: _Given = None, y: _Given = None) -> None:
        """Say what `align` turns the Z and Y axes towards. An axis that is left out is not aligned.

        Each is a reference node and one of "origin", "x_axis", "y_axis" and "z_axis". A reference of None
        stands for the one given to `align`.
        """
        with editing(self):
            alignment = _aim("z", z), _aim("y", y)
            _require_allowed(self, alignment, lineage(self)[-1], lambda other: set(lineage(other)))
            self._alignment = alignment

    def align(self, reference: TreeNode | None = None) -> None:
        """Overwrite `rotation` of each aligned node here and below, parents first. The default is this node."""
        _align_tree(self, optional(as_node)("reference", reference))


def _align_tree(top: TreeNode, reference: TreeNode | None) -> None:
    """Everything is checked before anything turns."""
    resolved: dict[TreeNode, Alignment] = {}
    root, ancestors_of = lineage(top)[-1], functools.cache(lambda node: set(lineage(node)))
    for node in top.walk():
        if isinstance(node, Aligned) and any(node.alignment):
            z, y = (aim and Aim(aim.reference or reference or top, aim.target) for aim in node.alignment)
            resolved[node] = z, y
            _require_allowed(node, (z, y), root, ancestors_of)

    eye = scene_eye(root)
    worlds = {top.parent: world_matrix(top.parent) if top.parent else np.eye(4)}
    references: dict[TreeNode, Array] = {}

    def direction(node: TreeNode, aim: Aim) -> Any:
        assert aim.reference is not None
        if aim.reference not in references:
            references[aim.reference] = (
                worlds[aim.reference] if aim.reference in worlds else world_matrix(aim.reference)
            )
        return _direction(node, worlds[node.parent], references[aim.reference], aim.target)

    for node in top.walk() if resolved else ():
        if node in resolved:
            node.rotation = _rotation(*(aim and direction(node, aim) for aim in resolved[node]))
            references = {other: world for other, world in references.items() if node not in ancestors_of(other)}
        if node.children:
            worlds[node] = descend(worlds[node.parent], [node], eye)


def _aim(field: str, value: Any) -> Aim | None:
    if value is None:
        return None
    if (
        not isinstance(value, tuple | list)
        or len(value) != 2
        or not (value[0] is None or isinstance(value[0], TreeNode))
    ):
        raise TypeError(f"{field} must be a pair (reference node or None, target), not {value!r}")
    return Aim(value[0], one_of(Target)(f"{field}'s target", value[1]))


def _require_allowed(
    node: TreeNode, alignment: Alignment, root: TreeNode, ancestors_of: Callable[[TreeNode], set[TreeNode]]
) -> None:
    z, y = alignment
    if z is not None and z == y:
        raise ValueError(f"z and y of {node!r} cannot both be aligned to the same reference and target")
    for aim in alignment:
        if aim is not None and aim.reference is not None:
            ancestors = ancestors_of(aim.reference)
            if node in ancestors:
                what = "the node itself" if aim.reference is node else "its descendant"
                raise ValueError(f"{node!r} cannot be aligned to the reference {aim.reference!r}, which is {what}")
            if root not in ancestors:
                raise ValueError(f"{node!r} cannot be aligned to the reference {aim.reference!r} in another tree")


def _direction(node: TreeNode, parent: Array, reference: Array, target: Target) -> Any:
    """The target, in the parent's frame shifted by the node's translation."""
    terms = [reference[:3, list(Target).index(target)]]
    if target is Target.ORIGIN:
        terms += [-parent[:3, 3], -parent[:3, :3] @ node.translation]
    if not np.isfinite([*terms, *parent[:3, :3]]).all():
        return 0.0, 0.0, 0.0
    undo = np.linalg.pinv(parent[:3, :3])
    vector = undo @ np.sum(terms, axis=0)
    # What is left of a cancelled sum is rounding, and must not pick the turn for a degenerate target.
    vector[np.abs(vector) < 1e-13 * np.abs(undo).max() * np.abs(terms).max()] = 0
    return tuple(vector.tolist())


def _rotation(z: Any, y: Any) -> Quaternion:
    if z is None:
        return quaternions.arc(_Y, y)
    turn = quaternions.arc(_Z, z)
    if y is None:
        return turn
    u = quaternions.to_matrix(turn).T @ y
    if math.hypot(u[0], u[1]) <= 1e-9 * abs(u[2]):
        return turn
    return quaternions.product(turn, quaternions.axis_angle(_Z, math.atan2(-u[0], u[1])))
