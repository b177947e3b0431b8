"""Joining each node's own value to those of its ancestors, for the few nodes that have one."""

from collections.abc import Callable
from typing import TypeVar

from pickframe.scene.core.tree import Tree
from pickframe_common.types import Array

V = TypeVar("V")


def rejoined(
    tree: Tree, owner: Array, old: dict[int, V], rows: Array, join: Callable[[int, V | None], V]
) -> dict[int, V]:
    """The joined values by row, with those of `rows` worked out again. It is `old` itself if they had and have none.

    `owner` gives, for each row, the nearest at or above it that has a value of its own, or 0. `join` is called with
    each such row, outermost first, and with the joined value of the next one above it.
    """
    owners = rows.compress(owner.take(rows) == rows).tolist()
    former = (old.keys() & rows.tolist()).difference(owners) if old else ()
    if not (owners or former):
        return old
    new = dict(old)
    for row in former:
        del new[row]
    for row in sorted(owners, key=tree.depth.item):
        new[row] = join(row, new.get(owner.item(tree.parent.item(row))))
    return new
