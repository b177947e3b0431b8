"""A tree of nodes as numpy columns. Edits only mark rows; `flush` works them all out together."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, starmap
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer import limits, matrices
from pickframe_renderer.columns import chunks, distinct, grown, room_for
from pickframe_renderer.drawables.items import groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.tracking import Watched

from .ancestry import lineage
from .eye import Eye
from .frames import read_transforms, scene_eye
from .live import LiveTransforms
from .moves import Moves
from .stacking import restack
from .system import NO_ROWS, Changes, Reading, System

if TYPE_CHECKING:
    from .tree_node import TreeNode as Node

_NUMBERS = attrgetter("_alpha", "_scope", "_pick_priority", "_depth")
_FLAG_FIELDS = attrgetter("_visible", "_pickable", "_pick_when_hidden")
_SHARED = attrgetter("_drawable", "_material")
_ROW, _PARENT = attrgetter("_row"), attrgetter("_parent")
_PRESENCE, _BOTH = int(Affects.PRESENCE), int(Affects.BOTH)  # an enum's members are slow to look up
_FEW = 128  # nodes; up to this many, asking them for their children beats scanning a column

# Flags that a node has only if all its ancestors have them too.
_VISIBLE, _PICKABLE, _NOT_WHEN_HIDDEN, _HAS_VOLUME = 1, 2, 4, 8

# Tables with an entry for each combination of those flags.
_ALL = np.arange(16)
_IS_DRAWN = (_ALL & _VISIBLE > 0) & (_ALL & _HAS_VOLUME > 0)
_IS_PICKED = (_ALL & _PICKABLE > 0) & (_ALL & _HAS_VOLUME > 0) & (_IS_DRAWN | (_ALL & _NOT_WHEN_HIDDEN == 0))


def _flags(visible: bool, pickable: bool, when_hidden: bool) -> int:
    own = (_VISIBLE if visible else 0) + (_PICKABLE if pickable else 0) + (0 if when_hidden else _NOT_WHEN_HIDDEN)
    return own + _HAS_VOLUME  # which `_read` takes back from the few that are flat


S = TypeVar("S", bound=System[Any])


def tree_of(node: Node) -> Tree:
    """The tree that a node is in, built on first need."""
    return node._tree or Tree(lineage(node)[-1])


def flushed_tree(node: Node) -> Tree:
    """The node's tree, up to date, with its billboards and pins as the scene's camera sees them."""
    tree = tree_of(node)
    tree.flush()
    tree.before_view(lambda: scene_eye(tree.root))
    return tree


def reading(node: Node) -> AbstractContextManager[object]:
    """Keep other threads' edits and passes out of the node's tree."""
    return node._tree.guard.lock if node._tree else nullcontext()


@contextmanager
def editing(node: Node | None, named: object = None) -> Iterator[None]:
    """Hold the node's tree for an edit. If this thread may not edit it, the error names `named`, or else the node."""
    if node is None or (tree := node._tree) is None:
        yield
    else:
        with tree.guard.lock:
            tree.guard.check(node if named is None else named)
            yield


class Tree:
    """Mirrors a root and all below it into a `RowTable`. Row 0 is the world; each other is a node's, or free."""

    def __init__(self, root: Node) -> None:

        self.root = root
        self.guard = ThreadGuard()
        self.table = RowTable(self.invalidate, self._guards)
        self.nodes: list[Node | None] = [None]
        self.looks_version = 0  # rises with a flush that may have changed the picture
        self.hits_version = 0  # rises with a flush that may have changed what can be hit
        self.structure_version = 0  # rises when a node or an instance leaves, or on a change of `Affects.PRESENCE`
        self.moves = Moves()
        self._added: list[int] = []
        self.is_moving = False
        self._systems: dict[type[System[Any]], System[Any]] = {}
        self._pending = 0  # what the edits since the last flush affect
        self._live: LiveTransforms | None = None  # these three are made when first needed
        self._wakers: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._observers: list[weakref.WeakMethod[Callable[[list[Node]], None]]] = []
        self._free: list[int] = []
        self._dirty: set[int] = set()
        self._arrivals: list[int] = []
        self._arrived = 0
        self.parent = np.zeros(1, np.int32)
        self.depth = np.zeros(1, np.int32)
        self._arrival = np.zeros(1, np.int64)  # siblings arrived in their order
        self._alpha = np.ones(1, np.float32)
        self._own_flags = np.zeros(1, np.uint8)
        self._flags = np.full(1, 255, np.uint8)
        self.table.reserve(1)
        self.table.world[0], self.table.alpha[0] = np.eye(3, 4), 1
        members = list(root.walk())
        self.require_room(members)
        self.adopt(members)

    def watch(self, wake: Callable[[], None]) -> None:
        """Call a bound method at the first edit after each flush, for as long as its object lives."""
        self.unwatch(wake)
        self._wakers.append(weakref.WeakMethod(wake))

    def unwatch(self, wake: Callable[[], None]) -> None:
        self._wakers = [ref for ref in self._wakers if ref() not in (None, wake)]

    def observe(self, observer: Callable[[list[Node]], None]) -> None:
        """Call a bound method with the nodes that arrive, leave or are announced, for as long as its object lives."""
        others = (ref for ref in self._observers if ref() not in (None, observer))
        self._observers = [*others, weakref.WeakMethod(observer)]

    def announce(self, nodes: list[Node]) -> None:
        for ref in self._observers:
            if observer := ref():
                observer(nodes)

    def system(self, kind: type[S]) -> S:
        if kind not in self._systems:
            (new := kind(self)).reserve(len(self.parent))
            ranked = sorted([*self._systems.values(), new], key=attrgetter("rank"))
            self._systems = {type(system): system for system in ranked}
        return cast("S", self._systems[kind])

    def find(self, kind: type[S]) -> S | None:
        return cast("S | None", self._systems.get(kind))

    def members(self, kind: type[System[Any]]) -> Mapping[int, Any]:
        return system.members if (system := self._systems.get(kind)) else {}

    def contains(self, node: Node) -> bool:
        return node._tree is self

    def row_of(self, node: Node) -> int:
        return node._row

    def mark_dirty(self, row: int, affects: int) -> None:
        """Note that a node's own fields have changed."""
        self._dirty.add(row)
        if affects & (_PRESENCE | ~self._pending):
            self.invalidate(affects)

    def note_move(self) -> None:
        """Note that `moves` has been edited. While `is_moving` holds, there is no need to."""
        self.is_moving = True
        self.invalidate(_BOTH)

    def live_transforms(self) -> LiveTransforms:
        self._live = self._live or LiveTransforms(self)
        return self._live

    def gathered_moves(self) -> Moves:
        """`moves`, with room for every row and with the edits so far."""
        if len(self.moves.local) < len(self.nodes):
            self.moves.reserve(room_for(len(self.nodes)))
        self.moves.gather()
        return self.moves

    def require_room(self, members: list[Node]) -> None:
        limits.refuse_past(limits.ROWS, len(self.nodes) - 1 - len(self._free) + len(members), "nodes in one tree")
        for kind, count in Counter(kind for node in members for kind in node._systems if kind.limit).items():
            limits.refuse_past(kind.limit[0], len(self.system(kind).members) + count, kind.limit[1])

    def adopt(self, members: list[Node]) -> None:
        """Take in a subtree, parents first, that is new here or has moved."""
        if members[0]._tree is self:
            self.structure_version += 1
        for node in members:
            state = node.__dict__  # several times quicker than the node's own check of the name
            if node._tree is not self:
                if not self._free:
                    self._free.append(len(self.nodes))
                    self.nodes.append(None)
                state["_row"] = row = self._free.pop()
                state["_tree"] = self
                self.nodes[row] = node
                self._added.append(row)
                for kind in node._systems:
                    self.system(kind).adopt(row, node)
            state["_depth"] = parent._depth + 1 if (parent := node._parent) else 0
        self._arrivals += map(_ROW, members)
        self.announce(members)
        if _BOTH & ~self._pending:
            self.invalidate(_BOTH)

    def release(self, members: list[Node]) -> None:
        for node in members:
            row = node._row
            self.nodes[row] = node.__dict__["_tree"] = None
            self._free.append(row)
            self._dirty.add(row)
            for kind in node._systems:
                self._systems[kind].release(row)
        self.structure_version += 1
        self.announce(members)
        if _BOTH & ~self._pending:
            self.invalidate(_BOTH)

    def node(self, row: int) -> Node:
        node = self.nodes[row]
        assert node is not None
        return node

    def nodes_at(self, rows: Array) -> list[Node]:
        return cast("list[Node]", list(map(self.nodes.__getitem__, rows.tolist())))

    def flush(self) -> None:
        """Bring the columns up to date with the nodes."""
        if self._pending:
            with self.guard.lock:
                self._flush()
        for system in self._systems.values():
            system.settle()

    def _flush(self) -> None:
        pending, self._pending, self.is_moving = self._pending, 0, False
        self.looks_version += bool(pending & Affects.LOOKS)
        self.hits_version += bool(pending & Affects.HITS)
        arrivals, self._arrivals = self._arrivals, []
        self._reserve()
        dirty, self._dirty = distinct(np.array([*self._dirty, *arrivals], np.intp)), set()
        for system in self._systems.values():
            if more := list(system.begin(dirty)):
                dirty = distinct(np.concatenate((dirty, more)))
        moved, reshaped = self.moves.flush(dirty, self.nodes_at)
        if len(reshaped):
            dirty = distinct(np.concatenate((dirty, reshaped)))
        table = self.table
        old_parents = self.parent.take(dirty)
        if arrivals:
            numbers = np.arange(self._arrived, self._arrived + len(arrivals))
            self._arrival[arrivals] = table.sequence[arrivals] = numbers
            self._arrived += len(arrivals)
            table.draw_list_version += 1
            table.needs_restack |= not table.layered.isdisjoint(arrivals)

        alive = np.array([self.nodes[row] is not None for row in dirty.tolist()], bool)
        edited = dirty[alive]
        changed = [self._clear(dirty[~alive])] if len(edited) < len(dirty) else []
        if len(edited):
            for chunk in chunks(edited):
                self._read(chunk)
            for level in self._levels(edited):
                for chunk in chunks(level):
                    self._inherit(chunk)
                changed.append(level)
        refreshed = changed[0] if len(changed) == 1 else np.concatenate([np.zeros(0, np.intp), *changed])
        resized = table.refresh(refreshed)
        added, self._added = distinct(np.array(self._added, np.intp)), []
        resized = np.concatenate((resized[~np.isin(resized, added)], old_parents, self.parent.take(moved)))
        placed = np.concatenate((refreshed, self._propagate(moved))) if len(moved) else refreshed
        for system in self._systems.values():
            system.finish(Changes(placed, refreshed, added, resized))

    def before_view(self, eye_of_view: Callable[[], Eye | None]) -> None:
        """Ready a flushed tree for one view's pass. This is no edit: the versions stay as they are."""
        if self.table.needs_restack:
            restack(self.table, self.parent, self._arrival)
        systems = list(self._systems.values())
        for rank, system in enumerate(systems):
            if len(moved := system.before_view(eye_of_view)):
                for later in systems[rank + 1 :]:
                    later.finish(Changes(moved))

    def invalidate(self, affects: int) -> None:
        """Note that a flush is due, and wake whoever watches."""
        self.structure_version += bool(affects & _PRESENCE)
        was_due, self._pending = self._pending, self._pending | affects
        if not was_due:
            for ref in self._wakers:
                if wake := ref():
                    wake()

    def _guards(self, shared: Watched) -> list[ThreadGuard]:
        """What an edit of a drawable, material or shader in the table must hold.

        The table keeps one until the flush after its last node has left, but a worker may have that node at once.
        """
        if self.guard.rival() is None:
            return [self.guard]
        used = (each for node in self.nodes if node for each in _SHARED(node))
        return [self.guard] if any(shared in (each, getattr(each, "shader", None)) for each in used) else []

    def _reserve(self) -> None:
        self.table.reserve(len(self.nodes))
        capacity = len(self.table.world)
        if len(self.parent) < capacity:
            for name in ("parent", "depth", "_arrival", "_alpha", "_own_flags", "_flags"):
                setattr(self, name, grown(getattr(self, name), capacity))
        self.moves.reserve(capacity)
        for system in self._systems.values():
            system.reserve(capacity)

    def _clear(self, rows: Array) -> Array:
        self.parent[rows] = 0
        for system in self._systems.values():
            system.read(Reading(rows, [None] * len(rows), np.zeros(len(rows), bool)))
            system.inherit(rows, self.parent.take(rows))
        self.table.assign(rows, [None] * len(rows), [None] * len(rows))
        return rows

    def _read(self, rows: Array) -> None:
        """Copy these nodes' own fields into the columns."""
        nodes = self.nodes_at(rows)
        alpha, scope, priority, depth = np.fromiter(chain.from_iterable(map(_NUMBERS, nodes)), float).reshape(-1, 4).T
        self._alpha[rows], self.depth[rows] = alpha, depth
        self.table.scope[rows], self.table.priority[rows] = scope.astype(np.int64), priority
        self.parent[rows] = [_ROW(parent) if parent else 0 for parent in map(_PARENT, nodes)]
        self._own_flags[rows] = list(starmap(_flags, map(_FLAG_FIELDS, nodes)))
        if len(flat := rows[self.moves.read(rows, read_transforms(nodes))]):
            self._own_flags[flat] ^= _HAS_VOLUME
        drawables = [node._drawable for node in nodes]
        reading = Reading(rows, drawables, np.zeros(len(rows), bool))
        for system in self._systems.values():
            system.read(reading)
        self._own_flags[rows[reading.is_absent]] &= 0xFF ^ _HAS_VOLUME
        self.table.assign(rows, drawables, [node._material for node in nodes])

    def _levels(self, rows: Array) -> Iterator[Array]:
        """These rows and all below them, one depth at a time, each row once."""
        waiting = list(groups(self.depth.take(rows)))[::-1]
        depth, level = 0, rows[:0]
        while len(level) or waiting:
            if not len(level):
                depth, places = waiting.pop()
                level = rows.take(places)
            elif waiting and waiting[-1][0] == depth:
                level = distinct(np.concatenate((level, rows.take(waiting.pop()[1]))))
            yield level
            depth, level = depth + 1, self.children(level)

    def children(self, level: Array) -> Array:
        if len(level) <= _FEW:
            families = [self.node(row)._children for row in level.tolist()]
            if sum(map(len, families)) <= _FEW:
                return np.array([self.row_of(child) for family in families for child in family], np.intp)
        chosen = np.zeros(len(self.nodes), bool)
        chosen[level] = True
        return np.flatnonzero(chosen.take(self.parent[: len(self.nodes)]))

    def are_themselves_visible(self, rows: Array) -> Array:
        """Whether each row's own `visible` holds, whatever its ancestors' do."""
        found: Array = self._own_flags.take(rows) & _VISIBLE > 0
        return found

    def _inherit(self, level: Array) -> None:
        table, parents = self.table, self.parent.take(level)
        self._compose(level, parents)
        table.alpha[level] = table.alpha.take(parents) * self._alpha.take(level)
        self._flags[level] = flags = self._flags.take(parents) & self._own_flags.take(level)
        table.visible[level], table.pickable[level] = _IS_DRAWN.take(flags), _IS_PICKED.take(flags)
        for system in self._systems.values():
            system.inherit(level, parents)

    def _compose(self, level: Array, parents: Array) -> None:
        world, local = self.table.world, self.moves.local.take(level, 0)
        if len(level) > _FEW and (parents == parents[0]).all() and (world[parents[0]] == world[0]).all():
            world[level] = local  # a crowd usually hangs from the scene, or from a group that only gathers it
        else:
            world[level] = matrices.compose(world.take(parents, 0), local)

    def _propagate(self, rows: Array) -> Array:
        """Follow new local matrices that neither mirror nor flatten their rows anew. Returns all the rows that move."""
        levels = list(self._levels(rows))
        for level in levels:
            for chunk in chunks(level):
                self._compose(chunk, self.parent.take(chunk))
        moved = np.concatenate(levels)
        if len(drawn := moved.compress(self.table.drawable.take(moved))):  # most joints draw nothing themselves
            self.table.mark_moved(drawn)
        return moved

