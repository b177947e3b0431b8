"""The kinds of node that a pick must find without walking the scene. Their systems only list them."""

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.system import System, is_member
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import TreeNode


class HostLayers(System[TreeNode]):
    """The nodes whose things a host draws."""


class HitAreas(System[TreeNode]):
    """The unseen rectangles, which selections and rays pass through."""


def host_layers(tree: Tree) -> list[TreeNode]:
    """In the order of their rows."""
    layers = tree.members(HostLayers)
    return [layers[row] for row in sorted(layers)]


def is_in_host_layer(node: TreeNode) -> bool:
    return any(is_member(each, HostLayers) for each in lineage(node))


def hit_area_rows(tree: Tree) -> list[int]:
    return list(tree.members(HitAreas))
