"""The fields with which a node stays where it is under another parent."""

from typing import Any

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.decompose import transform_fields
from pickframe.scene.core.frames import ORIGIN, between, inverse, world_matrix
from pickframe.scene.core.tree_node import TreeNode
from pickframe.scene.systems.pins import PinAxes, Pinned, unit_frames
from pickframe_common.types import Array
from pickframe_renderer import quaternions


def fields_under(parent: TreeNode, node: TreeNode, old: TreeNode | None) -> dict[str, Any]:
    """Those that put it under `parent` where its present ones put it under `old`. A billboard then turns as before.

    Raises ValueError if `parent` is scaled to zero.
    """
    if old is parent or (isinstance(node, Pinned) and node.target):  # such a pin stands in its target's frame
        return {}
    old_world, new_world = world_matrix(old) if old else np.eye(4), world_matrix(parent)
    is_related = old is not None and lineage(old)[-1] is lineage(parent)[-1]
    frame = between(old, parent) if old and is_related else inverse(new_world, lineage(parent)) @ old_world
    matrix = frame @ node.matrix
    if isinstance(node, Pinned):  # it takes no size from its parent, and axes only if it asks for them
        axes = unit_frames(np.array((new_world, old_world))[:, :3, :3])
        turn: Array = np.linalg.solve(*axes) if node.axes is PinAxes.TARGET else np.eye(3)
        matrix[:3, :3] = turn @ node.matrix[:3, :3]
        return transform_fields(matrix, node.center)
    fields, change = transform_fields(matrix, node.center), transform_fields(frame, ORIGIN)
    if not np.allclose(change["scale"], size := abs(change["scale"][0]), rtol=1e-12, atol=0):
        return fields
    # The matrix cannot tell which axis is mirrored, or how a node of no size is turned, so keep those where possible.
    rotation = quaternions.product(change["rotation"], node.rotation)
    scale = tuple(part * size for part in node.scale)
    return {"translation": fields["translation"], "rotation": rotation, "scale": scale}
