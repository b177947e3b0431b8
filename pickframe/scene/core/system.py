"""The seam on which a kind of node state joins a tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from pickframe_common.fields import Affects, Field
from pickframe_common.types import Array
from pickframe_renderer.columns import grown
from pickframe_renderer.drawables.drawable import Drawable

from .eye import Eye

if TYPE_CHECKING:
    from .tree import Tree
    from .tree_node import TreeNode

N = TypeVar("N", bound="TreeNode")
T = TypeVar("T")

NO_ROWS = np.zeros(0, np.intp)


class Reading(NamedTuple):
    """Rows whose own fields a flush is reading. A row that has just been freed is among them, and has no member."""

    rows: Array
    drawables: list[Drawable | None]
    """What each row will draw. A system may replace an entry."""
    is_absent: Array
    """A system sets an entry to keep that row, and all below it, from being drawn or hit."""


class Changes(NamedTuple):
    """What a flush, or a system's `before_view`, has changed."""

    moved: Array
    """The rows whose world matrices were written. They include `inherited`."""
    inherited: Array = NO_ROWS
    """The rows that were read or freed, and all below them."""
    added: Array = NO_ROWS
    """Those of them whose nodes are new to the tree."""
    resized: Array = NO_ROWS
    """The rows whose own bounds may differ, or that have lost a child or had one move."""


class System(Generic[N]):
    """One kind of state of one tree's nodes. The tree makes it when its first member arrives, and calls its hooks.

    A node is a member if its class lists the system in `_member_of`, or once one of its `SystemField`s has been set.
    A flush calls `begin`, `read`, `inherit` and `finish`, and then lets go of the tree and calls `settle`.
    """

    rank: ClassVar[float] = float("inf")
    """Its place among a tree's systems, which `run_in_order` gives. Those without one come last."""
    limit: ClassVar[tuple[int, str] | None] = None
    """The most members that one tree may have, and what the error calls them."""
    columns: ClassVar[tuple[str, ...]] = ()
    """The names of its array attributes that have an entry for each row. They grow with the tree, filled with zeros."""
    is_settling = False
    """It sets this while `settle` runs users' code, so that a flush in there does not renumber the rows."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.members: dict[int, N] = {}

    def adopt(self, row: int, node: N) -> None:
        """Take a member, which has arrived or is about to have a `SystemField` set."""
        self.members[row] = node

    def release(self, row: int) -> None:
        """Let go of a member that is leaving the tree. The next flush reads its row, which may by then be another's."""
        del self.members[row]

    def reserve(self, capacity: int) -> None:
        for name in self.columns:
            if len(column := getattr(self, name)) < capacity:
                setattr(self, name, grown(column, capacity))

    def members_in(self, rows: Array) -> dict[int, N]:
        return {row: self.members[row] for row in self.members.keys() & rows.tolist()} if self.members else {}

    def begin(self, edited: Array) -> Iterable[int]:
        """Hear which rows have been edited, added or freed, and give any others that the flush must read too."""
        return ()

    def read(self, reading: Reading) -> None:
        """Copy the members' own fields into the columns."""

    def inherit(self, rows: Array, parents: Array) -> None:
        """Work out the state of rows of one depth, whose parents are done. Row 0 is the parent of the root."""

    def finish(self, changes: Changes) -> None:
        """Follow a flush, or what an earlier system has moved for a view."""

    def settle(self) -> None:
        """Run users' code, which may edit the scene and flush it again."""

    def before_view(self, eye_of_view: Callable[[], Eye | None]) -> Array:
        """Write the world matrices that depend on the view, and return their rows. This is no edit."""
        return NO_ROWS


def run_in_order(*kinds: type[System[Any]]) -> None:
    """Have every tree call these systems' hooks in this order."""
    for rank, kind in enumerate(kinds):
        kind.rank = rank


class SystemField(Field[T]):
    """A field of a node that a system reads. Giving it any value but its default makes the node a member."""

    def __init__(
        self, default: T, check: Callable[[str, Any], T], system: type[System[Any]], affects: int = Affects.BOTH
    ) -> None:
        super().__init__(default, check, affects)
        self._system = system

    def __set__(self, node: Any, value: Any) -> None:
        if value is not self.default:
            join(node, self._system)
        super().__set__(node, value)


def join(node: TreeNode, system: type[System[Any]]) -> None:
    """Make a node a member of a system, in this tree and in any other that it or a clone of it enters."""
    node._join_system(system)  # noqa: SLF001


def is_member(node: TreeNode, system: type[System[Any]]) -> bool:
    return system in node._member_of  # noqa: SLF001
