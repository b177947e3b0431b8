"""Keeping labels and the built-in shapes upright where a `ScreenCamera` has y run down."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from pickframe.scene.core.system import Reading, System
from pickframe.scene.core.tree import tree_of
from pickframe.scene.core.tree_node import TreeNode, drawable_of
from pickframe_common.types import Array
from pickframe_renderer.drawables.drawable import Drawable


class Upright(System[TreeNode]):
    """Its members are the screen cameras. What they can see draws a mirror image of whatever was built with y up."""

    scope = 0
    """All of theirs together, as of the last flush."""

    def begin(self, edited: Array) -> Iterable[int]:
        before, self.scope = self.scope, reduce(or_, (camera.scope % 2**32 for camera in self.members.values()), 0)
        return () if self.scope == before else [row for row, node in enumerate(self.tree.nodes) if node]

    def read(self, reading: Reading) -> None:
        if self.scope:
            scopes = (self.tree.table.scope.take(reading.rows) & self.scope).tolist()
            pairs = zip(reading.drawables, scopes, strict=True)
            reading.drawables[:] = [each.with_y_down() if each and is_seen else each for each, is_seen in pairs]


def is_y_down(node: TreeNode) -> bool:
    """Whether a screen camera could see the node at its tree's last flush."""
    upright = tree_of(node).find(Upright)
    return bool(upright and node.scope & upright.scope)


def shown_drawable(node: TreeNode) -> Drawable | None:
    """What the node was last drawn with, which under a `ScreenCamera` may be a mirror image of its own drawable."""
    drawable = drawable_of(node)
    return drawable.with_y_down() if drawable and is_y_down(node) else drawable
