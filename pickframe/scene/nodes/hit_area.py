"""The node that is hit in the gaps between its descendants."""

from typing import Any

from pickframe.scene.core.tree import editing
from pickframe.scene.systems.markers import HitAreas
from pickframe_common import checks
from pickframe_common.fields import Affects
from pickframe_common.types import Vec3, Vector
from pickframe_renderer import Geometry, Material
from pickframe_renderer.drawables.geometry import mesh_of

from .node import Node

# It is too faint to be drawn, but not quite clear, so that fading the node out stops its hits as it does a mesh's.
_FAINT, _HIT_ABOVE = 9e-5, 1.5e-5


class HitArea(Node):
    """An unseen rectangle that takes the pointers which miss its descendants, as the back of a panel would.

    It faces +Z, and stacks with the rest of the scene as a `layered` mesh does. Its descendants come before it at any
    depth, and within a finger's radius too. It counts in `bounds`, but `select` and `pick_ray` see through it.
    """

    _member_of = (HitAreas,)
    _corners: tuple[Vec3, Vec3] | None = None

    def __init__(self, **fields: Any) -> None:
        self._material = Material((1, 1, 1, _FAINT), unlit=True, layered=True, pick_alpha=_HIT_ABOVE)
        super().__init__(**fields)

    def set_area(self, corner: Vector, opposite: Vector, z: float = 0.0) -> None:
        """Give the x and y of two opposite corners, in this node's frame. Until then it has no area."""
        xs, ys = zip(checks.vec2("corner", corner), checks.vec2("opposite", opposite), strict=True)
        (left, right), (low, high), z = sorted(xs), sorted(ys), checks.number("z", z)
        if (corners := ((left, low, z), (right, high, z))) != self._corners:
            quad = Geometry([corners[0], (right, low, z), corners[1], (left, high, z)], [(0, 1, 2), (0, 2, 3)])
            with editing(self):
                self._corners, self._drawable = corners, mesh_of("area", quad)
                self._changed(Affects.BOTH)
