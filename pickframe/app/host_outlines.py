"""Asks each `HostLayer` to draw its ids, from which the outlines of its objects are made."""

from functools import partial
from typing import Any

import numpy as np

from pickframe.scene import HostLayer, HostTile, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.nodes.host_layer import ids_of
from pickframe.scene.systems.markers import host_layers
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.passes.outline_pass import ANY_ELEMENT, HostIdTarget, HostPicture
from pickframe_renderer.resources.device import Gpu


class HostOutlines:
    """One view's pictures of its layers' ids. It has none while nothing that a host may draw has an outline."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._targets: list[HostIdTarget] = []

    def draw(self, view: Viewport) -> list[HostPicture]:
        """Have every layer draw its ids if any has an outline, since one layer's objects may hide another's."""
        tree, (left, top, right, bottom) = view.tree, view.visible_box()
        layers = [node for node in host_layers(tree) if isinstance(node, HostLayer)]
        layers = [layer for layer in layers if _is_shown(view, layer, layer)]
        if not any(_may_have_outlines(tree, layer) for layer in layers):
            layers = []
        size = right - left, bottom - top
        self._targets = [target for target in self._targets if target.size == size][: len(layers)]
        self._targets += [HostIdTarget(self._gpu, size) for _ in layers[len(self._targets) :]]
        return list(map(partial(_picture, view), layers, self._targets))


def _picture(view: Viewport, layer: HostLayer, target: HostIdTarget) -> HostPicture:
    def draw(render: Any) -> None:
        layer.draw_ids(render, HostTile(view, view.visible_box(), partial(_is_shown, view, layer)))

    try:
        target.draw(view.viewpoint, view.visible_box(), layer.reversed_depth, draw)
    except Exception as error:
        error.add_note(f"This happened in outlining {layer!r}.")
        raise
    ids, things = _outlined_things(view, layer)  # only now, since the draw may have asked for new ids
    return HostPicture(target.ids, view.visible_box(), layer.reversed_depth, ids, things)


def _outlined_things(view: Viewport, layer: HostLayer) -> tuple[Array, Items]:
    tree, table, keys = view.tree, view.tree.table, []
    for node, number in list(ids_of(layer).numbers.items()):
        if tree.contains(node) and table.outliner.item(row := tree.row_of(node)) and _is_shown(view, layer, node):
            keys += [(number, row, element) for element in (*table.outlined.get(row, ()), ANY_ELEMENT)]
    ids, rows, elements = np.array(sorted(keys), np.int64).reshape(-1, 3).T
    return ids, Items.of(0, rows, elements, 0, 0)


def _is_shown(view: Viewport, layer: HostLayer, node: Node) -> bool:
    tree = view.tree
    if not tree.contains(node) or layer not in lineage(node):
        return False
    row = tree.row_of(node)
    return bool(tree.table.visible.item(row) and (node is layer or tree.table.scope.item(row) & view.viewpoint.scope))


def _may_have_outlines(tree: Tree, layer: HostLayer) -> bool:
    """This looks at the nodes and not at the layer's ids, because a host may ask for ids only as it draws."""
    if tree.table.outliner.item(tree.row_of(layer)):
        return True
    outlined = map(tree.node, tree.table.outlines)
    return any(layer in lineage(node) and not all(map(drawable_of, node.walk())) for node in outlined)
