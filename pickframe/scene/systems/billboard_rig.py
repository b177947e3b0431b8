"""Turning all of a tree's billboards, and moving what hangs from them, each time the camera changes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.items import groups

from .billboards import MODES, BillboardFrames


@dataclass(slots=True)
class _Level:
    """The rows of one depth: the billboards that have no other above them, and the rows below a billboard."""

    outermost: list[tuple[Array, BillboardFrames]]
    below: Array
    parents: Array
    local: Array
    nested: list[tuple[int, Array]]  # a mode, and its places in `below`


class BillboardRig:
    """A tree's billboards and all below them, by depth. It is good until one of those is edited or moved."""

    def __init__(self, levels: Iterable[Array], world: Array, parent: Array, local: Array, mode: Array) -> None:
        self.members = np.zeros(len(world), bool)
        self._levels = []
        for rows in levels:
            hanging = self.members[parent[rows]]
            self.members[rows] = True
            tops, below = rows[~hanging], rows[hanging]
            unturned = matrices.compose(world[parent[tops]], local[tops])
            world[tops] = unturned
            outermost = [(tops[at], _frames(unturned[at], number)) for number, at in groups(mode[tops]) if number]
            nested = [(number, places) for number, places in groups(mode[below]) if number]
            self._levels.append(_Level(outermost, below, parent[below], local[below], nested))
        self.rows = np.flatnonzero(self.members)

    def concerns(self, rows: Array, parent: Array) -> bool:
        """Whether an edit of these rows, which include all below each, puts this out of date."""
        return len(parent) != len(self.members) or bool(self.members[rows].any() or self.members[parent[rows]].any())

    def turn(self, world: Array, eye: Eye) -> None:
        for level in self._levels:
            for rows, frames in level.outermost:
                world[rows, :, :3] = frames.turned(eye)
            if len(level.below):
                moved = matrices.compose(world.take(level.parents, 0), level.local)
                for number, places in level.nested:
                    moved[places, :, :3] = _frames(moved[places], number).turned(eye)
                world[level.below] = moved


def _frames(worlds: Array, number: int) -> BillboardFrames:
    mode = MODES[number]
    assert mode is not None
    return BillboardFrames(worlds, mode)
