"""Walking from a node to its root."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

N = TypeVar("N")
N_co = TypeVar("N_co", covariant=True)


class Child(Protocol[N_co]):
    """A node, as far as the way to its root goes."""

    @property
    def parent(self) -> N_co | None: ...


def lineage(node: Child[N]) -> list[N]:
    """A list of the node, its parent, and so on up to the root."""
    nodes: list[Any] = [node]
    while (parent := nodes[-1].parent) is not None:
        nodes.append(parent)
    return nodes


def is_hidden(node: Child[Any]) -> bool:
    """Whether it, or an ancestor, is invisible, and it is not picked all the same."""
    nodes = lineage(node)
    return not all(each.visible for each in nodes) and not any(each.pick_when_hidden for each in nodes)


def descent_test(tops: Iterable[Child[Any]]) -> Callable[[Child[Any]], bool]:
    """A test of whether a node is at or below any of these, which climbs past each ancestor only once."""
    known: dict[Child[Any] | None, bool] = {None: False, **dict.fromkeys(tops, True)}

    def is_below(node: Child[Any] | None) -> bool:
        climbed = []
        while node is not None and node not in known:
            climbed.append(node)
            node = node.parent
        known.update(dict.fromkeys(climbed, known[node]))
        return known[node]

    return is_below
