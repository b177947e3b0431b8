"""A tree of nodes as numpy columns. Edits only mark rows; `flush` works them all out together."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer import Material, limits
from pickframe_renderer.columns import chunks, distinct, room_for
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.finish import finish_of
from pickframe_renderer.resources.texture import texels_in
from pickframe_renderer.resources.tracking import Watched

from .ancestry import lineage
from .eye import Eye
from .frames import scene_eye
from .rows import Rows
from .system import NO_ROWS, Changes, Reading, System
from .transforms import Transforms
from .weak_callbacks import WeakCallbacks

if TYPE_CHECKING:
    from .tree_node import TreeNode

S = TypeVar("S", bound=System[Any])

_PRESENCE, _BOTH = int(Affects.PRESENCE), int(Affects.BOTH)  # an enum's members are slow to look up
_LOOKS, _IN_PART = int(Affects.LOOKS), int(Affects.IN_PART)
_SPARE_ROWS = 10_000  # free rows that are never worth giving back
_PARTS_A_ROW, _TEXELS_A_ROW = 10, 250  # the elements or triangles, and the texels, that take about a row's memory


def tree_of(node: TreeNode) -> Tree:
    """The tree that a node is in, built on first need."""
    return node._tree or Tree(lineage(node)[-1])


def flushed_tree(node: TreeNode) -> Tree:
    """The node's tree, up to date, and placed as the scene's own camera sees it."""
    tree = tree_of(node)
    tree.flush()
    tree.before_view(lambda: scene_eye(tree.root))
    return tree


def reading(node: TreeNode) -> AbstractContextManager[object]:
    """Keep other threads' edits and passes out of the node's tree."""
    return tree.guard.lock if (tree := node._tree) else nullcontext()


@contextmanager
def editing(node: TreeNode | None, named: object = None) -> Iterator[None]:
    """Hold the node's tree for an edit. If this thread may not edit it, the error names `named`, or else the node."""
    if node is None or (tree := node._tree) is None:
        yield
    else:
        with tree.guard.lock:
            tree.guard.check(node if named is None else named)
            yield


class Tree(Rows):
    """Mirrors a root and all below it into a `RowTable`, and runs the systems that its nodes have brought.

    When most of its nodes have left, a flush replaces the table and renumbers the rest. So a row is good only for as
    long as `structure_version` or `table` stays the same.
    """

    def __init__(self, root: TreeNode) -> None:
        self.root = root
        self.guard = ThreadGuard()
        self.looks_version = 0  # rises with a flush that may have changed the picture
        self.hits_version = 0  # rises with a flush that may have changed what can be hit
        self.structure_version = 0  # rises when a node or an instance leaves, or on a change of `Affects.PRESENCE`
        self.paths_version = 0  # rises when a node is renamed, moved or removed
        self._pending = 0  # what the edits since the last flush affect
        self._weighed_at = -1  # the `structure_version` at which a shrink was last considered
        self.wakers = WeakCallbacks[[]]()
        """Are called at the first edit after each flush."""
        self.observers = WeakCallbacks[[list[Any]]]()
        """Are called with the nodes that arrive or leave, or whose listeners or behaviors change."""
        self.presence_watchers = WeakCallbacks[[]]()
        """Are called at each change of `Affects.PRESENCE`."""
        self.edit_watchers = WeakCallbacks[[Array, Array, Array]]()
        """Are called in a flush with the rows that have only moved, those edited in any other way, and the new ones."""
        self._start_empty()
        members = list(root.walk())
        self.require_room(members)
        self.adopt(members)

    def _start_empty(self) -> None:
        transforms = Transforms(self.guard, lambda: self.invalidate(_BOTH))
        super().__init__(RowTable(self.invalidate, self._guards), transforms)
        self._systems: dict[type[System[Any]], System[Any]] = {}  # in their order
        self._free: list[int] = []
        self._dirty: set[int] = set()
        self._dirty_in_part: set[int] = set()  # edited in ways that need not repaint them, or anything below them
        self._arrivals: list[int] = []  # the rows that have got a parent since the last flush
        self._added: list[int] = []  # those of them that are new to the tree

    def system(self, kind: type[S]) -> S:
        """This tree's system of that class, which is made on first use."""
        if kind not in self._systems:
            new: System[Any] = kind(self)
            new.reserve(len(self.parent))
            ranked = sorted([*self._systems.values(), new], key=lambda system: system.rank)
            self._systems = {type(system): system for system in ranked}
        return cast("S", self._systems[kind])

    def find(self, kind: type[S]) -> S | None:
        """As `system`, but None if no node has needed it."""
        return cast("S | None", self._systems.get(kind))

    def members(self, kind: type[System[Any]]) -> Mapping[int, Any]:
        """The nodes of a system, by row."""
        return system.members if (system := self._systems.get(kind)) else {}

    def contains(self, node: TreeNode) -> bool:
        return node._tree is self

    def row_of(self, node: TreeNode) -> int:
        return node._row

    def require_room(self, nodes: Sequence[TreeNode]) -> None:
        limits.refuse_past(limits.ROWS, len(self.nodes) - 1 - len(self._free) + len(nodes), "nodes in one tree")
        kinds = [kind for node in nodes for kind in node._member_of]
        for kind in set(kinds):
            if kind.limit:
                limits.refuse_past(kind.limit[0], len(self.members(kind)) + kinds.count(kind), kind.limit[1])

    def adopt(self, nodes: list[TreeNode]) -> None:
        """Take in a subtree, parents first, that is new here or has moved."""
        if self.contains(nodes[0]):
            self.structure_version += 1
            self.paths_version += 1
        else:
            self._give_rows(nodes)
        for node in nodes:
            node._note_depth()
        self._arrivals += map(self.row_of, nodes)
        self.observers.call(nodes)
        self.invalidate(_BOTH)

    def release(self, nodes: list[TreeNode]) -> None:
        for node in nodes:
            self.nodes[row := self.row_of(node)] = None
            for system in self._systems.values():
                if row in system.members:
                    system.release(row)
            node._leave_tree()
            self._free.append(row)
            self._dirty.add(row)
        self.structure_version += 1
        self.paths_version += 1
        self.observers.call(nodes)
        self.invalidate(_BOTH)

    def mark_dirty(self, row: int, affects: int) -> None:
        """Note that a node's own fields have changed."""
        (self._dirty if affects & (_LOOKS | _IN_PART) == _LOOKS else self._dirty_in_part).add(row)
        if affects & (_PRESENCE | ~self._pending):
            self.invalidate(affects)

    def invalidate(self, affects: int) -> None:
        """Note that a flush is due, and wake whoever watches."""
        if affects & _PRESENCE:
            self.structure_version += 1
            self.presence_watchers.call()
        was_due, self._pending = self._pending, self._pending | affects
        if not was_due:
            self.wakers.call()

    def flush(self) -> None:
        """Bring the columns up to date with the nodes, and let the systems answer."""
        self.flush_columns()
        for system in self._systems.values():
            system.settle()

    def flush_columns(self) -> None:
        """The part of a flush that runs none of the users' code."""
        if self._pending:
            with self.guard.lock:
                self._flush()
                if len(self._free) > max(_SPARE_ROWS, len(self.nodes) * 3 // 4) and self._should_shrink():
                    self._shrink()

    def before_view(self, eye_of_view: Callable[[], Eye | None]) -> None:
        """Ready a flushed tree for one view's pass. This is no edit: the versions stay as they are."""
        if self.table.needs_restack:
            self._restack()
        systems = list(self._systems.values())
        for rank, system in enumerate(systems):
            if len(moved := system.before_view(eye_of_view)):
                for later in systems[rank + 1 :]:
                    later.finish(Changes(moved))

    def _give_rows(self, nodes: list[TreeNode]) -> None:
        if (count := len(self.nodes) + max(len(nodes) - len(self._free), 0)) > len(self.transforms.local):
            self.transforms.reserve(room_for(count))
        for node in nodes:
            if self._free:
                self.nodes[row := self._free.pop()] = node
            else:
                row = len(self.nodes)
                self.nodes.append(node)
            self._added.append(row)
            node._enter_tree(self, row)

    def _flush(self) -> None:
        pending, self._pending = self._pending, 0
        self.looks_version += bool(pending & Affects.LOOKS)
        self.hits_version += bool(pending & Affects.HITS)
        self._reserve()
        dirty, added = distinct(np.array([*self._dirty, *self._arrivals], np.intp)), self._added
        in_part = np.array(list(self._dirty_in_part), np.intp)
        if arrivals := self._arrivals:
            self._number(arrivals)
        self._dirty, self._dirty_in_part, self._arrivals, self._added = set(), set(), [], []
        systems = self._systems.values()
        for system in systems:
            system.reserve(len(self.parent))
            if more := list(system.begin(dirty)):
                dirty = distinct(np.concatenate((dirty, more)))
        moved, reshaped = self.transforms.flush(dirty)
        if len(reshaped):
            dirty = distinct(np.concatenate((dirty, reshaped)))
        repainted, dirty = dirty, np.union1d(in_part, dirty) if len(in_part) else dirty
        old_parents = self.parent.take(dirty)
        inherited = self._read_and_inherit(dirty) if len(dirty) else NO_ROWS
        if len(repainted):
            self.table.repainted.record(self._with_descendants(repainted) if len(in_part) else inherited)
        if self.edit_watchers:
            parents = old_parents[old_parents != self.parent.take(dirty)], self.parent[arrivals]
            edited = np.concatenate((dirty, *parents, self.table.users_of_edits()))
            self.edit_watchers.call(moved, edited, np.array(added, np.intp))
        serial, refreshed = self.table.repainted.serial, self.table.refresh(inherited)
        self.looks_version += self.table.repainted.serial != serial  # what is hit bears on the order of blending
        followed = self._propagate(moved) if len(moved) else NO_ROWS
        if systems:
            resized = np.concatenate((refreshed, old_parents, self.parent.take(moved)))
            changes = Changes(np.concatenate((inherited, followed)), inherited, np.array(added, np.intp), resized)
            for system in systems:
                system.finish(changes)

    def _with_descendants(self, rows: Array) -> Array:
        in_use = rows.compress([node is not None for node in self.nodes_at(rows)])
        return np.concatenate((rows, *self._levels(in_use)))

    def _should_shrink(self) -> bool:
        """Whether the free rows outweigh what every app would have to upload again, and nobody is using a row."""
        is_in_use = not self.guard.is_unshared() or any(system.is_settling for system in self._systems.values())
        if is_in_use or self._weighed_at == self.structure_version:
            return False
        self._weighed_at = self.structure_version
        drawables = list(filter(None, self.table.drawables.objects))
        if any(each.is_on_gpu_only for each in drawables):  # only the apps have the positions that were last shown
            return False
        parts = sum(each.count + each.triangles for each in drawables)
        texels = sum(math.prod(texels_in(each).shape[:2]) for each in filter(None, self.table.textures.objects))
        return len(self._free) > parts / _PARTS_A_ROW + texels / _TEXELS_A_ROW

    def _shrink(self) -> None:
        """Start again with a new table, new systems and new rows, so that nothing keeps the size that it once had."""
        nodes = [node for node in self.nodes_at(np.argsort(self._arrival[: len(self.nodes)])) if node is not None]
        self._start_empty()
        self._give_rows(nodes)
        for node in nodes:
            node._repack_children()
        self._arrivals = list(map(self.row_of, nodes))
        self.structure_version += 1
        self._pending = _BOTH
        self._flush()

    def _read_and_inherit(self, dirty: Array) -> Array:
        """Returns these rows, and all below them. Systems see a freed row as a child of row 0, which clears it."""
        is_free = np.array([self.nodes[row] is None for row in dirty.tolist()])
        free, edited, levels = dirty[is_free], dirty[~is_free], []
        if len(free):
            self.parent[free] = 0
            self._read_systems(free, [(None, None)] * len(free))
            levels.append(free)
        for chunk in chunks(edited):
            self._read_nodes(chunk, nodes := self.nodes_at(chunk))
            self._read_systems(chunk, [node._drawn_parts() for node in nodes])
        levels += self._levels(edited) if len(edited) else ()
        for level in levels:
            for chunk in chunks(level):
                parents = self.parent.take(chunk)
                if level is not free:
                    self._inherit(chunk, parents)
                for system in self._systems.values():
                    system.inherit(chunk, parents)
        return levels[0] if len(levels) == 1 else np.concatenate(levels)

    def _read_systems(self, rows: Array, drawn: Sequence[tuple[Drawable | None, Material | None]]) -> None:
        reading = Reading(rows, [drawable for drawable, _ in drawn], np.zeros(len(rows), bool))
        for system in self._systems.values():
            system.read(reading)
        if reading.is_absent.any():
            self._make_absent(rows[reading.is_absent])
        self.table.assign(rows, reading.drawables, [material for _, material in drawn])

    def _guards(self, shared: Watched) -> list[ThreadGuard]:
        """What an edit of a drawable, a material or a part of one in the table must hold.

        The table keeps one until the flush after its last node has left, but a worker may have that node at once.
        """
        if self.guard.rival() is None:
            return [self.guard]
        used = {each for node in self.nodes if node for each in node._drawn_parts()}
        parts = ((each.shader, each.texture, finish_of(each)) for each in used if isinstance(each, Material))
        return [self.guard] if shared in used or any(shared in each for each in parts) else []
