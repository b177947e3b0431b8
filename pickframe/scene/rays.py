"""Ray casts on the CPU, against a node and all below it."""

from __future__ import annotations

import math
from typing import Any

from pickframe_common import checks
from pickframe_common.types import Vec3
from pickframe_renderer.drawables.drawable import Surface
from pickframe_renderer.passes.raycast import cast, unseen

from .core.ancestry import descent_test, lineage
from .core.tree import Tree, flushed_tree, reading
from .core.tree_node import TreeNode
from .systems.markers import HitAreas, host_layers
from .systems.placement import is_pinned, pinned_rows


def cast_ray(
    top: TreeNode, start: Vec3, along: Vec3, scope: int, ignores_unseen: bool = False
) -> tuple[Any, Surface] | None:
    """The first node and surface on a ray in `top`'s frame. What only the GPU can place raises, unless ignored."""
    with reading(top):
        tree = flushed_tree(top)
        world = tree.table.world[tree.row_of(top)]
        heading = world[:, :3] @ along
        if not heading.any():
            return None
        ray = checks.vec3("origin", world[:, :3] @ start + world[:, 3]), checks.direction("direction", heading)
        is_below, areas = descent_test([top]), tree.members(HitAreas)
        if not ignores_unseen and (layer := _unseen_layer(tree, top, scope)):
            raise ValueError(
                f"the ray may meet the things of {layer!r}, which only the host can draw. Use app.pick, or leave "
                "them out by their scope or with pickable=False"
            )

        def counts(row: int) -> bool:
            return is_below(node := tree.node(row)) and not is_pinned(node) and row not in areas

        accept = counts if top.parent or len(pinned_rows(tree)) or areas else None
        found = cast(tree.table, ray, scope, accept)
        length = found[1].distance if found else math.inf
        if not ignores_unseen and (row := unseen(tree.table, ray, length, scope, accept)):
            raise ValueError(
                f"the ray may meet {tree.node(row)!r}, which only the GPU can place, by a Shader or a GpuArray. Use "
                "app.pick, or leave that node out by its scope. A Shader without a reach may be anywhere"
            )
        return found and (tree.node(found[0]), found[1])


def _unseen_layer(tree: Tree, top: TreeNode, scope: int) -> TreeNode | None:
    """A host's layer that may draw something which counts, at or below a node."""
    table = tree.table
    for layer in host_layers(tree):
        nodes = top.walk() if layer in lineage(top) else layer.walk() if top in lineage(layer) else ()
        rows = map(tree.row_of, nodes)
        if any(table.pickable[row] and table.scope.item(row) & scope and not table.drawable[row] for row in rows):
            return layer
    return None
