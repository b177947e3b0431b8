"""Placing billboards and pins, and all that hangs from them, for each view."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import ORIGIN, world_matrix
from pickframe.scene.core.system import NO_ROWS, Changes, Reading, System
from pickframe.scene.core.tree import Tree, tree_of
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase

from .billboards import Facing, facing_of, turned
from .pins import Pinned, followed_by, pinned_worlds

# A row is in the highest group of itself and its ancestors, or in none. A pin may follow a billboard, but
# not the other way round, so the turned group is placed first, and stays placed when a pin's target moves.
_TURNED, _PINNED = 1, 2


class _Level:
    """Nodes that can be placed together, since none depends on another."""

    def __init__(self, members: Mapping[int, TreeNode], targets: Mapping[TreeNode, TreeNode | None]) -> None:
        """`members` are the billboards and pins among them, by place. `targets` says what each pin follows."""
        pins = {place: node for place, node in members.items() if isinstance(node, Pinned)}
        self._pins = np.array(list(pins), np.intp)
        self._centres = np.array([target.center if (target := targets[pin]) else ORIGIN for pin in pins.values()])
        self._axes = np.array([str(pin.axes) for pin in pins.values()])
        self._billboards: dict[object, int] = {node: place for place, node in members.items() if place not in pins}
        modes: dict[Facing, list[int]] = {}
        for place, node in members.items():
            if place not in pins and (mode := facing_of(node)):
                modes.setdefault(mode, []).append(place)
        self._modes = {mode: np.array(places) for mode, places in modes.items()}

    def worlds(self, bases: Array, local: Array, eye: Eye) -> Array:
        """Their (n, 3, 4) world matrices, given those of their parents, or of the targets that they follow."""
        worlds = matrices.compose(bases, local)
        if len(pins := self._pins):
            worlds[pins] = pinned_worlds(bases[pins], self._centres, local[pins], self._axes, eye)
        carriers = [self._billboards[node] for node in eye.carriers if node in self._billboards]
        unturned = worlds[carriers]
        for mode, places in self._modes.items():
            worlds[places, :, :3] = turned(worlds.take(places, 0), mode, eye)
        worlds[carriers] = unturned
        return worlds


class _Group:
    """The rows of one group, in levels. It is good until one of them is edited, though not when one only moves."""

    def __init__(self, placement: Placement, rows: Array) -> None:
        self.rows, self._tree = rows, (tree := placement.tree)
        self.eye: Eye | None = None
        """What the rows are placed for, if they are."""
        self._levels: list[tuple[Array, Array, _Level]] = []
        bases, is_waiting = tree.parent.take(rows), np.zeros(len(tree.parent), bool)
        is_waiting[rows] = True
        for pin, target in placement.targets.items():
            if target and is_waiting[row := tree.row_of(pin)]:
                bases[rows.searchsorted(row)] = tree.row_of(target)
        while len(rows):
            is_ready = ~is_waiting.take(bases)
            ready = rows[is_ready]
            members = {place: node for place, row in enumerate(ready.tolist()) if (node := placement.members.get(row))}
            self._levels.append((ready, bases[is_ready], _Level(members, placement.targets)))
            rows, bases, is_waiting[ready] = rows[~is_ready], bases[~is_ready], False

    def place(self, eye: Eye) -> Array:
        """Returns the rows that had to move."""
        if eye == self.eye or not len(self.rows):
            return NO_ROWS
        table, local = self._tree.table, self._tree.transforms.local
        for rows, bases, level in self._levels:
            table.world[rows] = level.worlds(table.world.take(bases, 0), local.take(rows, 0), eye)
        table.mark_moved(self.rows)
        self.eye = eye
        return self.rows


class Placement(System[TreeNode]):
    """Its members are the billboards and the pins. A move costs no Python work for each of them."""

    columns = "_own_group", "_group"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.targets: dict[TreeNode, TreeNode | None] = {}
        """What each pin follows, as of the last flush."""
        self._own_group, self._group = np.zeros(0, np.int8), np.zeros(0, np.int8)
        self._groups: dict[int, _Group] = {}
        self._lost: set[int] = set()  # the rows of the pins that cannot follow their targets, and so show nothing
        self._involved: set[TreeNode | None] = set()  # the pins and their targets
        self._involved_rows: set[int] = set()

    def adopt(self, row: int, node: TreeNode) -> None:
        super().adopt(row, node)
        if isinstance(node, Pinned):
            self._involved.add(node)

    def begin(self, edited: Array) -> Iterable[int]:
        """If a pin or a target is among the edited, find again what each pin follows."""
        tree, rows = self.tree, edited.tolist() if self._involved else []
        if not any(row in self._involved_rows or tree.nodes[row] in self._involved for row in rows):
            return ()
        pins = {row: node for row, node in self.members.items() if isinstance(node, Pinned)}
        self.targets = {pin: followed_by(pin) for pin in pins.values()}
        self._involved = {node for pin in pins.values() for node in (pin, pin.target) if node}
        self._involved_rows = {tree.row_of(node) for node in self._involved if node and tree.contains(node)}
        self._groups.pop(_PINNED, None)
        was_lost, self._lost = self._lost, {row for row, pin in pins.items() if pin.target and not self.targets[pin]}
        return was_lost ^ self._lost

    def read(self, reading: Reading) -> None:
        self._own_group[reading.rows] = 0
        for row, node in self.members_in(reading.rows).items():
            self._own_group[row] = _PINNED if isinstance(node, Pinned) else _TURNED
        if self._lost:
            reading.is_absent[np.isin(reading.rows, list(self._lost))] = True

    def inherit(self, rows: Array, parents: Array) -> None:
        old, new = self._group.take(rows), np.maximum(self._group.take(parents), self._own_group.take(rows))
        self._group[rows] = new
        self._groups = {number: each for number, each in self._groups.items() if not (number in old or number in new)}

    def finish(self, changes: Changes) -> None:
        for number, group in self._groups.items():
            if number == _PINNED or number in self._group.take(changes.moved):  # a pin's target may be any row
                group.eye = None

    def before_view(self, eye_of_view: Callable[[], Eye | None]) -> Array:
        if not self.members or (eye := eye_of_view()) is None:
            return NO_ROWS
        turned_rows = self._group_of(_TURNED).place(replace(eye, viewpoint=None))
        if not len(pinned := self._group_of(_PINNED).place(eye)):
            return turned_rows
        # A pin may be mirrored where its parent is not, and the GPU must then leave back faces to the shader.
        table = self.tree.table
        culled = pinned[table.sort_key[pinned] >> PHASE_SHIFT == RenderPhase.OPAQUE]
        if len(mirrored := culled[matrices.is_mirrored(table.world[culled])]):
            table.refresh(mirrored)
        return np.concatenate((turned_rows, pinned))

    def pinned_rows(self) -> Array:
        return self._group_of(_PINNED).rows

    def is_pinned(self, row: int) -> bool:
        return bool(row < len(self._group) and self._group[row] == _PINNED)

    def are_pins(self, rows: Array) -> Array:
        found: Array = self._own_group.take(rows) == _PINNED
        return found

    def _group_of(self, number: int) -> _Group:
        if number not in self._groups:
            self._groups[number] = _Group(self, np.flatnonzero(self._group == number))
        return self._groups[number]


class ViewPlaced(TreeNode):
    """A billboard or a pin, whose world matrix depends on the view."""

    _member_of: tuple[type[System[Any]], ...] = (Placement,)
    _depends_on_view = True

    def _world_in_view(self, parent_world: Array, local: Array, eye: Eye) -> Array:
        target = followed_by(self)
        base = world_matrix(target, eye)[:3] if target else parent_world
        world: Array = _Level({0: self}, {self: target}).worlds(base[None], local[None], eye)[0]
        return world


def is_pinned(node: TreeNode) -> bool:
    """Whether a node of a flushed tree is a pin or hangs from one, and so has no size in the world."""
    placement = (tree := tree_of(node)).find(Placement)
    return bool(placement and placement.is_pinned(tree.row_of(node)))


def pinned_rows(tree: Tree) -> Array:
    """The rows of a flushed tree's pins, and of all that hangs from them."""
    return placement.pinned_rows() if (placement := tree.find(Placement)) else NO_ROWS
