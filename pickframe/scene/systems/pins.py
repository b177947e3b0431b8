"""What a pin follows, where it stands, and how large its unit is in one view."""

from __future__ import annotations

from enum import StrEnum

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import world_matrix
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common.fields import Field, one_of
from pickframe_common.types import Array
from pickframe_renderer import matrices

_FLAT = 1e-9  # the volume of three unit axes below which they are no frame


class PinAxes(StrEnum):
    """The values of `Pin.axes`."""

    SCREEN = "screen"
    WORLD = "world"
    TARGET = "target"


class Pinned(TreeNode):
    """The part of a `Pin` that placement reads."""

    axes = Field(PinAxes.SCREEN, one_of(PinAxes))
    _target: TreeNode | None = None

    @property
    def target(self) -> TreeNode | None:
        return self._target


def followed_by(node: TreeNode) -> TreeNode | None:
    """A pin's target, unless that is in another tree or its place depends on the pin's own. None for other nodes."""
    target = node.target if isinstance(node, Pinned) else None
    if not (target and node.parent) or lineage(target)[-1] is not lineage(node)[-1]:
        return None
    return None if node in _pins_that_place(node.parent, target) else target


def _pins_that_place(*nodes: TreeNode) -> set[TreeNode]:
    """The pins on which these nodes' places depend, through parents and targets."""
    found: set[TreeNode] = set()
    waiting = list(nodes)
    while waiting:
        for node in lineage(waiting.pop()):
            if isinstance(node, Pinned) and node not in found:
                found.add(node)
                waiting += [node.target] if node.target else []
    return found


def placing_chain(node: TreeNode) -> list[TreeNode]:
    """The node's lineage, except that from a pin it goes on to the target which that follows."""
    nodes = [node]
    while following := followed_by(nodes[-1]) or nodes[-1].parent:
        nodes.append(following)
    return nodes


def translation_frame(node: TreeNode, eye: Eye | None) -> Array:
    """The 4x4 world matrix of the frame that a node's `translation` is in: its parent's, or a pin's target's."""
    if target := followed_by(node):
        frame = world_matrix(target, eye)
        frame[:, 3] = frame @ (*target.center, 1)
        return frame
    return world_matrix(node.parent, eye) if node.parent else np.eye(4)


def pinned_worlds(bases: Array, centres: Array, local: Array, axes: Array, eye: Eye) -> Array:
    """The (n, 3, 4) world matrices of pins. If the eye has no viewpoint, a pixel is one unit of the world.

    `bases` are the world matrices of their targets, with those `centres`, or of their parents, with zeros.
    """
    places = matrices.apply(bases[:, :, :3], centres + local[:, :, 3]) + bases[:, :, 3]
    frames = np.tile(np.eye(3), (len(places), 1, 1))
    frames[axes == PinAxes.SCREEN] = np.transpose(eye.axes)
    if (follows := axes == PinAxes.TARGET).any():
        frames[follows] = unit_frames(bases[follows, :, :3])
    if viewpoint := eye.viewpoint:
        frames /= np.linalg.norm(np.array(viewpoint.rows) @ frames, axis=1, keepdims=True)  # a host's may be unequal
        frames *= 2 * viewpoint.half_height * viewpoint.pixel_ratio / max(viewpoint.height, 1)
        if viewpoint.perspective:
            frames *= np.maximum(viewpoint.depths(places), viewpoint.near)[:, None, None]
    return matrices.affine(frames @ local[:, :, :3], places)


def unit_frames(linear: Array) -> Array:
    """Each axis at unit length. A frame that is flat gives way to the nearest square one."""
    linear = np.nan_to_num(linear, posinf=0, neginf=0)
    frames: Array = linear / np.maximum(np.linalg.norm(linear, axis=1, keepdims=True), 1e-300)
    if (flat := np.abs(np.linalg.det(frames)) < _FLAT).any():
        left, _, right = np.linalg.svd(frames[flat] + _FLAT * np.eye(3))
        frames[flat] = left @ right
    return frames
