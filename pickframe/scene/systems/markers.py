"""The kinds of node that a pick must be able to find without walking the scene."""

from pickframe.scene.core.tree import Tree
from pickframe.scene.nodes.node import Node


def host_layers(tree: Tree) -> list[Node]:
    """The nodes whose things a host draws, in the order of their rows."""
    return list(map(tree.node, sorted(tree.layers)))


def hit_area_rows(tree: Tree) -> list[int]:
    return list(tree.hit_areas)
