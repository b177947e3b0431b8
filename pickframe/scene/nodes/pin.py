"""The node whose children keep their size on the screen."""

from typing import Any

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.systems.clipping import Clipping
from pickframe.scene.systems.pins import Pinned
from pickframe.scene.systems.placement import ViewPlaced
from pickframe_common.fields import Affects, instance_of, optional

from .node import Node


class Pin(Pinned, ViewPlaced, Node):
    """Stands at a place in the world, and gives its children logical pixels as their unit, in each view.

    With a `target`, it stands at that node's `center`, however that moves, and its own `translation` is an offset in
    the target's frame. It shows nothing while the target is not in its scene, and its ancestors' `clip_planes` do not
    cut it. Without a target, it stands where any node would. Its `axes` are the "screen"'s (X right, Y up), the
    "world"'s, or the "target"'s, which without a target are its parent's. Its own `rotation` and `scale` apply
    within those.

    What hangs from it has no size in the world, so `select`, `pick_ray`, the camera controls and the `bounds` of the
    nodes above leave it out. Its `world_matrix` is that in the first view through the scene's camera.
    """

    _target: Node | None = None
    _member_of = (Clipping,)

    def __init__(self, target: Node | None = None, axes: str = "screen", **fields: Any) -> None:
        super().__init__(axes=axes, **fields)
        self.target = target

    @property
    def target(self) -> Node | None:
        return self._target

    @target.setter
    def target(self, target: Node | None) -> None:
        target = optional(instance_of(Node))("target", target)
        if target and self in lineage(target):
            raise ValueError(f"{self!r} cannot follow {target!r}, which moves with it")
        self._set_field("_target", target, Affects.BOTH)
