"""The bounds of a subtree, and calling `on_bounds_change` of the nodes that lay things out."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.system import NO_ROWS, Changes, Reading, System, is_member
from pickframe.scene.core.tree import Tree, flushed_tree, reading, tree_of
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common import checks
from pickframe_common.types import Array, Vec3, Vector
from pickframe_renderer import matrices
from pickframe_renderer.spatial import aabb

from .clipping import Clipping, Planes
from .placement import Placement, is_pinned, pinned_rows

_ROUNDS = 8  # in a row; members that keep changing their own bounds get the rest at the next flush


class Layout(System["Bounded"]):
    """Its members override `on_bounds_change`. It keeps each one's box until something below that has changed."""

    columns = ("_is_member",)

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._is_member = np.zeros(0, bool)
        self._due: set[int] = set()
        self._boxes: dict[int, Array] = {}  # not yet cut by the member's own planes
        self._parts: dict[int, list[tuple[Array, Array]]] = {}  # the rows and boxes that each of those encloses
        self._new_children: dict[int, list[int]] = {}  # that a kept box does not take in yet

    def release(self, row: int) -> None:
        super().release(row)
        self._forget(row)
        self._due.discard(row)

    def read(self, reading: Reading) -> None:
        self._is_member[reading.rows] = False
        self._is_member[list(self.members_in(reading.rows))] = True

    def finish(self, changes: Changes) -> None:
        """A new child can only grow its parent's box, so adding to a long list does not measure the list again."""
        if not (self.members and len(changes.resized) + len(changes.added)):
            return
        parent, is_visited = self.tree.parent, np.zeros(len(self.tree.parent), bool)
        is_visited[changes.added] = True  # new rows have no kept boxes
        self._due.update(self.members_in(changes.added))

        # The top of each new subtree hangs from an old row. If that is a member, its box is only extended.
        tops = changes.added.compress(~is_visited.take(parent.take(changes.added)))
        holders = parent.take(tops)
        extends = self._is_member.take(holders)

        # Any other change makes every member above it measure itself again.
        rows = np.concatenate((changes.resized, holders[~extends], parent.take(holders[extends])))
        while len(rows := rows.compress(~is_visited.take(rows))):
            is_visited[rows] = True
            for row in set(rows.compress(self._is_member.take(rows)).tolist()):
                self._forget(row)
                self._due.add(row)
            rows = parent.take(rows)

        for row, child in zip(holders[extends].tolist(), tops[extends].tolist(), strict=True):
            self._due.add(row)
            if row in self._boxes:
                self._new_children.setdefault(row, []).append(child)

    def settle(self) -> None:
        """Call the members that are due, deepest first, and flush what they edit. They may flush meanwhile too."""
        if not self._due or self.is_settling or self.tree.guard.rival():  # not every thread may edit
            return
        self.is_settling = True
        try:
            for _ in range(_ROUNDS):
                for row in sorted(self._due, key=lambda row: (-self.tree.depth.item(row), row)):
                    if row in self._due:
                        self._due.remove(row)
                        self.members[row].on_bounds_change()
                self.tree.flush()
                if not self._due:
                    return
        finally:
            self.is_settling = False

    def local_box(self, row: int) -> Array:
        """The AABB of a flushed tree's row, and of what is visible below it, in the row's frame."""
        if (box := self._boxes.get(row)) is None:
            own = self.tree.table.own_bounds(np.array([row]), self._is_exact(row))[0]
            box = self._grown(own, row, self.tree.children(np.array([row])))
        elif children := self._new_children.pop(row, None):
            box = self._grown(box, row, np.array(children))
        if row in self.members:
            self._boxes[row] = box
        return _cut(box.copy(), self._local_planes(row))

    def parts_in(self, row: int, low: Vec3, high: Vec3) -> tuple[Array, Array]:
        """The rows below a flushed tree's row whose own boxes meet this one, and those boxes, all in its frame."""
        self.local_box(row)
        parts = self._parts.get(row) or self._parts_below(row, self.tree.children(np.array([row])))
        if len(parts) > 1:
            parts[:] = [(np.concatenate([rows for rows, _ in parts]), np.concatenate([boxes for _, boxes in parts]))]
        rows, boxes = parts[0]
        meets = ((boxes[:, :3] <= high) & (boxes[:, 3:] >= low)).all(axis=1)
        return rows[meets], boxes[meets]

    def _grown(self, box: Array, top: int, children: Array) -> Array:
        """A box in the frame of `top`, grown round some of its children."""
        parts = self._parts_below(top, children)
        if top in self.members:
            self._parts.setdefault(top, []).extend(parts)
        return aabb.enclosing(np.concatenate([box[None], *(boxes for _, boxes in parts)]))

    def _parts_below(self, top: int, children: Array) -> list[tuple[Array, Array]]:
        """The rows at and below some children of `top`, and their boxes in its frame, one depth at a time."""
        tree, table, exact = self.tree, self.tree.table, self._is_exact(top)
        level, frames, parts = np.array([top]), np.eye(3, 4)[None], [(NO_ROWS, np.empty((0, 6)))]
        while len(children := np.sort(self._counted(children))):
            parents = frames.take(level.searchsorted(tree.parent.take(children)), 0)
            frames = matrices.compose(parents, tree.transforms.local.take(children, 0))
            boxes = table.own_bounds(children, exact)
            # Those that keep a box, or cut theirs, answer for all that is below them.
            is_apart = self._is_member.take(children)
            for place in np.flatnonzero(is_apart | (table.clipper.take(children) == children)).tolist():
                if is_apart[place] or self._local_planes(children.item(place)):
                    is_apart[place], boxes[place] = True, self.local_box(children.item(place))
            parts.append((children, aabb.transformed(frames[:, :, :3], frames[:, :, 3], boxes)))
            level, frames = children[~is_apart], frames[~is_apart]
            children = tree.children(level)
        return parts

    def _is_exact(self, row: int) -> bool:
        """Members, and the nodes that they lay out, may be measured in every frame, so they get the cheap boxes."""
        (node,) = self.tree.nodes_at(np.array([row]))
        return not any(is_member(each, Layout) for each in lineage(node))

    def _counted(self, rows: Array) -> Array:
        """Those that are visible, less the pins, which have no size in the frames above them."""
        counts = self.tree.are_themselves_visible(rows)
        if placement := self.tree.find(Placement):
            counts &= ~placement.are_pins(rows)
        return rows.compress(counts)

    def _local_planes(self, row: int) -> Planes:
        return node.local_clip_planes if (node := self.tree.members(Clipping).get(row)) else ()

    def _forget(self, row: int) -> None:
        self._boxes.pop(row, None)
        self._parts.pop(row, None)
        self._new_children.pop(row, None)


class Bounded(TreeNode):
    """A node's bounds, and the hook by which it hears that they have changed."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.on_bounds_change is not Bounded.on_bounds_change and Layout not in cls._member_of:
            cls._member_of += (Layout,)

    @property
    def bounds(self) -> tuple[Vec3, Vec3] | None:
        """The low and high corners of a world box round all that is visible here and below, or None.

        The first read after a new pose visits every vertex, and one after an `update` may visit every element.
        """
        with reading(self):
            tree = flushed_tree(self)
            rows = np.array(list(map(tree.row_of, self.walk())))
            if not is_pinned(self):
                rows = rows[~np.isin(rows, pinned_rows(tree))]
            box = aabb.enclosing(tree.table.aabbs(rows[tree.table.visible[rows]], exact=True)).tolist()
        return _corners(box)

    @property
    def local_bounds(self) -> tuple[Vec3, Vec3] | None:
        """As `bounds`, but in this node's frame, and whether or not it is itself visible. Billboards count unturned.

        It leaves out what is beyond those `local_clip_planes`, here and below, that are square to their node's axes.
        """
        with reading(self):
            tree = tree_of(self)
            tree.flush()
            return _corners(tree.system(Layout).local_box(self._row).tolist())

    def find_in_box(self, low: Vector, high: Vector) -> dict[Any, tuple[Vec3, Vec3]]:
        """The visible nodes below this one that draw something in a box, each with the corners of what it draws.

        All corners are in this node's frame. Things count as in `local_bounds`, and a node that has `local_clip_planes`
        or overrides `on_bounds_change` stands for all that is below it. This is cheap on a node that overrides that.
        """
        corners = checks.vec3("low", low), checks.vec3("high", high)
        with reading(self):
            tree = tree_of(self)
            tree.flush()
            rows, boxes = tree.system(Layout).parts_in(self._row, *corners)
            found = zip(tree.nodes_at(rows), map(_corners, boxes.tolist()), strict=True)
            return {node: box for node, box in found if box}

    def on_bounds_change(self) -> None:
        """Override this to lay things out. It is called before the next pick or picture, and may edit the scene.

        That happens when the node has joined a tree, and when `local_bounds` or `is_y_down` may have changed.
        Such a node also keeps its `local_bounds` meanwhile, so reading them is cheap. Inner nodes are called first.
        At and below it, `local_bounds` may have room to spare round a pose or edited elements, and so stay cheap.
        """


def _corners(box: list[float]) -> tuple[Vec3, Vec3] | None:
    return None if math.isnan(box[0]) else ((box[0], box[1], box[2]), (box[3], box[4], box[5]))


def _cut(box: Array, planes: Planes) -> Array:
    """What is left of a box by those planes that are square to an axis."""
    for *normal, distance in planes:
        if len(axes := np.flatnonzero(normal)) == 1:
            axis = axes.item()
            side, tighter = (axis, np.maximum) if normal[axis] > 0 else (axis + 3, np.minimum)
            box[side] = tighter(box[side], -distance / normal[axis])
    return box if (box[:3] <= box[3:]).all() else np.full(6, np.nan)
