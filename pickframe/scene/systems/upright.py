"""Keeping labels and the built-in shapes upright where a `ScreenCamera` has y run down."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from pickframe_renderer.drawables.drawable import Drawable

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node


class Upright:
    """A tree's screen cameras. The nodes that they can see draw a mirror image of whatever was built with y up."""

    def __init__(self) -> None:
        self.cameras: set[int] = set()
        """Their rows."""
        self.scope = 0
        """All of theirs together, as of the last flush."""

    def follow(self, nodes: list[Node | None]) -> bool:
        """Take the cameras' scopes from the tree's nodes by row, and say whether that changes what any may draw."""
        cameras = filter(None, map(nodes.__getitem__, self.cameras))
        before, self.scope = self.scope, reduce(or_, (camera.scope % 2**32 for camera in cameras), 0)
        return self.scope != before

    def shown(self, node: Node, drawable: Drawable | None) -> Drawable | None:
        """What a node with this drawable draws."""
        return drawable.with_y_down() if drawable and node.scope & self.scope else drawable
