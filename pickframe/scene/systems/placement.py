"""Placing all of a tree's pins, and what hangs from them, for each view."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import ORIGIN, followed_by, pins_before
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .billboards import BillboardFrames, Facing, facing_of
from .pins import Pinned, pinned_worlds

if TYPE_CHECKING:
    from pickframe.scene.core.tree import Tree
    from pickframe.scene.nodes.node import Node
    from pickframe.scene.nodes.pin import Pin


class _Level(NamedTuple):
    """The rows at one depth below some pins."""

    rows: Array
    parents: Array
    billboards: dict[Facing, list[int]]  # their places in `rows`


class _Wave(NamedTuple):
    """Pins that can be placed together, since none depends on another, and the levels below them."""

    rows: Array
    bases: Array
    centres: Array
    axes: Array
    levels: list[_Level]


class PinRig:
    """A tree's pins. A move costs no Python work for each; only an edit of what they involve lays them out anew."""

    def __init__(self, tree: Tree) -> None:
        self.rows = np.zeros(0, np.intp)
        """Of the pins and all below them."""
        self.lost: set[int] = set()
        """The rows of the pins that cannot follow their targets, and so show nothing."""
        self._tree = tree
        self._pins: dict[Pin, None] = {}
        self._waves: list[_Wave] = []
        self._watched: set[Node | None] = set()  # the pins, all below them, and their targets
        self._watched_rows: set[int] = set()
        self._members: set[Node] = set()
        self._placed: object = None

    def add(self, pin: Node) -> None:
        self._pins[cast("Pin", pin)] = None
        self._watched.add(pin)

    def own_rows(self) -> list[int]:
        """Of the pins alone, as of the last flush."""
        return [row for wave in self._waves for row in wave.rows.tolist()]

    def holds(self, node: Node) -> bool:
        """Whether a node is a pin or is below one, as of the last flush."""
        return node in self._members

    def review(self, edited: Iterable[int]) -> list[int]:
        """At the start of a flush, follow the rows that were edited, came or left. Returns more that it must read."""
        self._placed = None
        if not self._pins or not any(map(self._concerns, edited)):
            return []
        was_lost = self.lost
        self._lay_out()
        return list(was_lost ^ self.lost)

    def place(self, eye: Eye | None, viewpoint: Viewpoint | None) -> bool:
        """Place the pins of a flushed tree, after its billboards. Says whether anything had to move."""
        table, local = self._tree.table, self._tree.moves.local
        if eye is None or not self._waves or self._placed == (eye, viewpoint, table.moved.serial):
            return False
        world = table.world
        for wave in self._waves:
            own = local[wave.rows]
            world[wave.rows] = pinned_worlds(world[wave.bases], wave.centres, own, wave.axes, eye, viewpoint)
            for rows, parents, billboards in wave.levels:
                moved = matrices.compose(world[parents], local[rows])
                for mode, places in billboards.items():
                    moved[places, :, :3] = BillboardFrames(moved[places], mode).turned(eye)
                world[rows] = moved
        table.mark_moved(self.rows)
        # A pin may be mirrored where its parent is not, and the GPU must then leave back faces to the shader.
        culled = self.rows[table.sort_key[self.rows] >> PHASE_SHIFT == RenderPhase.OPAQUE]
        if len(mirrored := culled[matrices.is_mirrored(world[culled])]):
            table.refresh(mirrored)
        self._placed = eye, viewpoint, table.moved.serial
        return True

    def _concerns(self, row: int) -> bool:
        node = self._tree.nodes[row]
        return row in self._watched_rows or bool(node and (node in self._watched or node.parent in self._members))

    def _lay_out(self) -> None:
        tree = self._tree
        self._pins = dict.fromkeys(filter(tree.contains, self._pins))
        waves: dict[int, list[Pin]] = {}
        for pin in self._pins:  # a pin has more before it than any of those have
            waves.setdefault(len(pins_before(pin)), []).append(pin)
        self._members, self.lost = set(), set()
        self._waves = [self._wave(waves[number]) for number in sorted(waves)]
        self.rows = np.sort(self._rows_of(self._members))
        self._watched = {*self._members, *(pin.target for pin in self._pins)}
        self._watched_rows = {tree.row_of(node) for node in self._watched if node and tree.contains(node)}

    def _wave(self, pins: list[Pin]) -> _Wave:
        targets, levels = list(map(followed_by, pins)), []
        pairs = list(zip(pins, targets, strict=True))
        self.lost.update(self._tree.row_of(pin) for pin, target in pairs if pin.target and not target)
        self._members.update(pins)
        nodes: list[Node] = list(pins)
        while nodes := [child for node in nodes for child in node.children if not isinstance(child, Pinned)]:
            self._members.update(nodes)
            billboards: dict[Facing, list[int]] = {}
            for place, node in enumerate(nodes):
                if mode := facing_of(node):
                    billboards.setdefault(mode, []).append(place)
            levels.append(_Level(self._rows_of(nodes), self._rows_of(node.parent for node in nodes), billboards))
        bases = self._rows_of(target or pin.parent for pin, target in pairs)
        centres = np.array([target.center if target else ORIGIN for target in targets])
        return _Wave(self._rows_of(pins), bases, centres, np.array([str(pin.axes) for pin in pins]), levels)

    def _rows_of(self, nodes: Iterable[Node | None]) -> Array:
        return np.array([self._tree.row_of(node) if node else 0 for node in nodes], np.intp)


def is_pinned(node: Node) -> bool:
    """Whether a node of a flushed tree is a pin or hangs from one, and so has no size in the world."""
    return bool(node._tree and node._tree.is_pinned(node))  # noqa: SLF001


def pinned_rows(tree: Tree) -> Array:
    """The rows of a flushed tree's pins, and of all that hangs from them."""
    return tree.pins.rows if tree.pins else np.zeros(0, np.intp)
