"""Walking from a node to its root."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node


def lineage(node: Node) -> list[Node]:
    """The node, then each ancestor up to the root."""
    nodes = [node]
    while (parent := nodes[-1].parent) is not None:
        nodes.append(parent)
    return nodes


def is_hidden(node: Node) -> bool:
    """Whether it, or an ancestor, is invisible, and it is not picked all the same."""
    nodes = lineage(node)
    return not all(each.visible for each in nodes) and not any(each.pick_when_hidden for each in nodes)


def descent_test(tops: Iterable[Node]) -> Callable[[Node], bool]:
    """A test of whether a node is at or below any of these, which climbs past each ancestor only once."""
    known: dict[Node | None, bool] = {None: False, **dict.fromkeys(tops, True)}

    def is_below(node: Node | None) -> bool:
        climbed = []
        while node is not None and node not in known:
            climbed.append(node)
            node = node.parent
        known.update(dict.fromkeys(climbed, known[node]))
        return known[node]

    return is_below
