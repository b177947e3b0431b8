"""A tree of nodes as numpy columns. Edits only mark rows; `flush` works them all out together."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, cast

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import limits, matrices
from pickframe_renderer.columns import chunks, distinct, grown
from pickframe_renderer.drawables.items import groups
from pickframe_renderer.drawables.surface import Surface
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.lights import Lamp

from .billboard_rig import Posing
from .facing import MODES, Eye
from .hit import Hit
from .transform import local_matrices

if TYPE_CHECKING:
    from .lights import Light
    from .node import Node

_FIELDS = attrgetter("_alpha", "_scope", "_pick_priority", "_depth")
_FEW = 128  # nodes; up to this many, asking them for their children beats scanning a column

# Flags that a node has only if all its ancestors have them too.
_VISIBLE, _PICKABLE, _NOT_WHEN_HIDDEN, _HAS_VOLUME = 1, 2, 4, 8

# Tables with an entry for each combination of those flags.
_ALL = np.arange(16)
_IS_DRAWN = (_ALL & _VISIBLE > 0) & (_ALL & _HAS_VOLUME > 0)
_IS_PICKED = (_ALL & _PICKABLE > 0) & (_ALL & _HAS_VOLUME > 0) & (_IS_DRAWN | (_ALL & _NOT_WHEN_HIDDEN == 0))


def _flags(node: Node) -> int:
    return (
        _VISIBLE * node._visible
        | _PICKABLE * node._pickable
        | _NOT_WHEN_HIDDEN * (not node._pick_when_hidden)
        | _HAS_VOLUME * (0 not in node._scale)
    )


class Tree:
    """Row 0 stands for the world above the root. Every other row is a node's, or free."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.rows = RowTable(self.stir)
        self.nodes: list[Node | None] = [None]
        self.revision = 0  # rises with each flush that had something to do
        self.structure = 0  # rises when a node or an instance leaves, or a node moves in the tree
        self.hover_nodes: set[Node] = set()
        self.behaving: dict[Node, None] = {}  # an ordered set of the nodes that have something attached
        self.billboards: set[int] = set()
        self.stale = False
        self._lights: set[int] = set()
        self._posing: Posing | None = None
        self._eye: Eye | None = None  # what the billboards are turned to, if they are
        self._wakers: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._free: list[int] = []
        self._dirty: set[int] = set()
        self._arrivals: list[int] = []
        self._arrived = 0
        self._parent = np.zeros(1, np.int32)
        self._depth = np.zeros(1, np.int32)
        self._arrival = np.zeros(1, np.int64)  # siblings arrived in their order
        self._local = np.zeros((1, 3, 4))
        self._alpha = np.ones(1, np.float32)
        self._own_flags = np.zeros(1, np.uint8)
        self._flags = np.full(1, 255, np.uint8)
        self.rows.reserve(1)
        self.rows.world[0], self.rows.alpha[0] = np.eye(3, 4), 1
        members = list(root.walk())
        self.require_room(members)
        self.adopt(members)

    def watch(self, wake: Callable[[], None]) -> None:
        """Call a bound method at the first edit after each flush, for as long as its object lives."""
        self.unwatch(wake)
        self._wakers.append(weakref.WeakMethod(wake))

    def unwatch(self, wake: Callable[[], None]) -> None:
        self._wakers = [ref for ref in self._wakers if ref() not in (None, wake)]

    def touch(self, row: int) -> None:
        """Note that a node's own fields have changed."""
        self._dirty.add(row)
        self.stir()

    def require_room(self, members: list[Node]) -> None:
        limits.refuse_past(limits.ROWS, len(self.nodes) - 1 - len(self._free) + len(members), "nodes in one tree")
        lights = len(self._lights) + sum(node._is_light for node in members)
        limits.refuse_past(limits.LIGHTS, lights, "lights in one tree")

    def adopt(self, members: list[Node]) -> None:
        """Take in a subtree, parents first, that is new here or has moved."""
        if members[0]._tree is self:
            self.structure += 1
        for node in members:
            if node._tree is not self:
                if not self._free:
                    self._free.append(len(self.nodes))
                    self.nodes.append(None)
                node._tree, node._row = self, self._free.pop()
                self.nodes[node._row] = node
                if node._mode:
                    self.billboards.add(node._row)
                elif node._is_light:
                    self._lights.add(node._row)
                if node._listeners or node._behaviors:
                    self.enrol(node)
            node._depth = node._parent._depth + 1 if node._parent else 0
            self._arrivals.append(node._row)
        self.stir()

    def release(self, members: list[Node]) -> None:
        for node in members:
            self.nodes[node._row] = node._tree = None
            self._free.append(node._row)
            self._dirty.add(node._row)
            self.hover_nodes.discard(node)
            self.behaving.pop(node, None)
            self.billboards.discard(node._row)
            self._lights.discard(node._row)
        self.structure += 1
        self.stir()

    def enrol(self, node: Node) -> None:
        """Note what a node listens for."""
        if node._behaviors:
            self.behaving[node] = None
        else:
            self.behaving.pop(node, None)
        if node._minds_hover():
            self.hover_nodes.add(node)
        else:
            self.hover_nodes.discard(node)

    def hit(self, surface: Surface) -> Hit:
        return Hit(self.node(surface.row), *surface[1:])

    def node(self, row: int) -> Node:
        node = self.nodes[row]
        assert node is not None
        return node

    def below(self, top: Node) -> Callable[[int], bool]:
        """A test of whether a row is at or below a node, which climbs past each ancestor only once."""
        known = {0: False, top._row: True}

        def is_below(row: int) -> bool:
            climbed = []
            while row not in known:
                climbed.append(row)
                row = self._parent.item(row)
            known.update(dict.fromkeys(climbed, known[row]))
            return known[row]

        return is_below

    def flush(self) -> None:
        """Bring the columns up to date with the nodes."""
        if not self.stale:
            return
        self.stale = False
        self.revision += 1
        arrivals, self._arrivals = self._arrivals, []
        dirty, self._dirty = distinct(np.array([*self._dirty, *arrivals], np.intp)), set()
        self._reserve()
        rows = self.rows
        if arrivals:
            numbers = np.arange(self._arrived, self._arrived + len(arrivals))
            self._arrival[arrivals] = rows.sequence[arrivals] = numbers
            self._arrived += len(arrivals)
            rows.layout += 1
            rows.restack |= not rows.layered.isdisjoint(arrivals)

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
        rows.refresh(refreshed)
        if self._posing and (
            not self.billboards.isdisjoint(arrivals) or self._posing.concerns(refreshed, self._parent)
        ):
            self._posing = None
        if rows.restack:
            self._restack()

    def pose(self, eye: Eye | None) -> None:
        """Turn the billboards of a flushed tree. This is no edit: `revision` stays as it is."""
        if eye is None or (eye == self._eye and self._posing):
            return
        if self._posing is None or self._eye is None or eye.carriers != self._eye.carriers:
            modes = np.zeros(len(self.nodes), np.int8)
            billboards = np.fromiter(self.billboards, np.intp)
            modes[billboards] = [MODES.index(self.node(row)._mode) for row in billboards.tolist()]
            modes[[node._row for node in eye.carriers if node._tree is self]] = 0
            levels = list(self._levels(billboards))
            self._posing = Posing(levels, self.rows.world, self._parent, self._local, modes)
        self._eye = eye
        self._posing.turn(self.rows.world, eye)
        self.rows.place(self._posing.rows)

    def lamps(self) -> list[Lamp] | None:
        """The lights that shine in a flushed tree, or None if it holds no light at all."""
        if not self._lights:
            return None
        shining = [cast("Light", self.node(row)) for row in sorted(self._lights) if self.rows.visible[row]]
        fills = [light for light in shining if light._is_fill]
        return [light._lamp(self.rows.world[light._row]) for light in shining if light not in fills[1:]]

    def stir(self) -> None:
        """Note that a flush is due, and wake whoever watches."""
        if not self.stale:
            self.stale = True
            for ref in self._wakers:
                if wake := ref():
                    wake()

    def _reserve(self) -> None:
        self.rows.reserve(len(self.nodes))
        capacity = len(self.rows.world)
        if len(self._parent) < capacity:
            for name in ("_parent", "_depth", "_arrival", "_local", "_alpha", "_own_flags", "_flags"):
                setattr(self, name, grown(getattr(self, name), capacity))

    def _clear(self, rows: Array) -> Array:
        self._parent[rows] = 0
        self.rows.assign(rows, [None] * len(rows), [None] * len(rows))
        return rows

    def _read(self, rows: Array) -> None:
        """Copy these nodes' own fields into the columns."""
        nodes = [self.node(row) for row in rows.tolist()]
        alpha, scope, priority, depth = np.fromiter(chain.from_iterable(map(_FIELDS, nodes)), float).reshape(-1, 4).T
        self._alpha[rows], self._depth[rows] = alpha, depth
        self.rows.scope[rows], self.rows.priority[rows] = scope.astype(np.int64), priority
        self._own_flags[rows] = list(map(_flags, nodes))
        self._parent[rows] = [node._parent._row if node._parent else 0 for node in nodes]
        self._local[rows] = local_matrices(nodes)
        self.rows.assign(rows, [node._shape for node in nodes], [node._material for node in nodes])

    def _levels(self, rows: Array) -> Iterator[Array]:
        """These rows and all below them, one depth at a time, each row once."""
        waiting = list(groups(self._depth.take(rows)))[::-1]
        depth, level = 0, rows[:0]
        while len(level) or waiting:
            if not len(level):
                depth, places = waiting.pop()
                level = rows.take(places)
            elif waiting and waiting[-1][0] == depth:
                level = np.union1d(level, rows.take(waiting.pop()[1]))
            yield level
            depth, level = depth + 1, self._children(level)

    def _children(self, level: Array) -> Array:
        if len(level) <= _FEW:
            families = [self.node(row)._children for row in level.tolist()]
            if sum(map(len, families)) <= _FEW:
                return np.array([child._row for family in families for child in family], np.intp)
        chosen = np.zeros(len(self.nodes), bool)
        chosen[level] = True
        return np.flatnonzero(chosen.take(self._parent[: len(self.nodes)]))

    def _inherit(self, level: Array) -> None:
        rows, parents = self.rows, self._parent.take(level)
        rows.world[level] = matrices.compose(rows.world.take(parents, 0), self._local.take(level, 0))
        rows.alpha[level] = rows.alpha.take(parents) * self._alpha.take(level)
        self._flags[level] = flags = self._flags.take(parents) & self._own_flags.take(level)
        rows.visible[level], rows.pickable[level] = _IS_DRAWN.take(flags), _IS_PICKED.take(flags)

    def _restack(self) -> None:
        """Number the layered rows in tree order, visiting only them and their ancestors."""
        self.rows.restack = False
        families: dict[int, list[int]] = {0: []}
        for row in self.rows.layered:
            child = None
            while row not in families:
                families[row] = [] if child is None else [child]
                child, row = row, self._parent.item(row)
            if child is not None:
                families[row].append(child)
        order, stack = [], [0]
        while stack:
            if (row := stack.pop()) in self.rows.layered:
                order.append(row)
            if families[row]:
                stack += sorted(families[row], key=self._arrival.item, reverse=True)
        # They trade the numbers they have, so that one which stops being layered ties with no other row.
        self.rows.sequence[order] = np.sort(self.rows.sequence[order])
