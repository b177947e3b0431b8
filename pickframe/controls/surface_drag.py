"""From fingers to motions of a node that a manipulator slides over surfaces."""

import cmath
import math

from reactivex import Observable

from pickframe.constants import EDGE_MARGIN
from pickframe.gestures.gesture import Gesture
from pickframe.gestures.recognizer import contest_of
from pickframe_common.types import Vec2

from .drag_plane import Motion
from .inertia import Flings
from .manipulator_drag import ManipulatorDrag
from .node_mover import NodeMover
from .surface_slide import SurfaceSlide


class SurfaceDrag(ManipulatorDrag):
    """The gesture's centre slides the node, and two fingers turn and scale it where it stands.

    Over nothing it moves in the manipulator's plane. A mouse with keys turns and scales it as in any other drag.
    """

    def __init__(self, mover: NodeMover, flings: Flings, gesture: Gesture) -> None:
        super().__init__(mover, flings, gesture)
        self._slide = SurfaceSlide(mover, contest_of(gesture.fingers[0].contact).context)
        self._position: Vec2 = (0.0, 0.0)
        self._scale, self._rotation = 1.0, 0.0
        self._left_at: object = None

    def reanchor(self) -> None:
        gesture = self._gesture
        self._scale, self._rotation = gesture.scale, gesture.rotation
        # A finger that joins or leaves does not move the gesture's centre, so the old grip holds.
        if self._mover.plane() and self._left_at != self._pose():
            self._position = self._limited(gesture.center)
            self._slide.grab(self._position)
            self._left_at = self._pose()
        super().reanchor()

    def follow(self) -> None:
        mover, gesture = self._mover, self._gesture
        if self._keys() or not mover.manipulator.translate:
            super().follow()
            self._left_at = None
            return
        if (plane := mover.plane()) is None:
            return
        size = mover.allowed(gesture.scale / self._scale) if mover.manipulator.scale else 1.0
        angle = (gesture.rotation - self._rotation) * plane.clockwise(gesture.center) if mover.may_turn else 0.0
        self._scale, self._rotation = gesture.scale, gesture.rotation
        if (factor := cmath.rect(size, angle)) != 1:
            mover.move(plane, Motion(plane.of_node(mover.node.center), 0j, factor), may_shift=False)
        self._move_to(self._limited(gesture.center))

    def fling(self, velocity: Vec2, frames: Observable[float]) -> None:
        mover, parent = self._mover, self._mover.node.parent

        def advance(seconds: float) -> bool:
            if mover.node.parent is not parent or not mover.view.tree.contains(mover.node) or not mover.plane():
                return False
            x, y = self._position
            self._move_to(self._limited((x + velocity[0] * seconds, y + velocity[1] * seconds)))
            return True

        if self._may_glide():
            self._flings.stop()
            self._flings.start(math.hypot(*velocity), advance, frames)

    def _move_to(self, position: Vec2) -> None:
        mover, (before, self._position) = self._mover, (self._position, position)
        if not self._slide.slide(position):
            with mover.snapping():
                if plane := mover.plane():
                    centre = plane.of_node(mover.node.center)
                    start, end = (plane.ray(each).at(centre[1]) for each in (before, position))
                    if start is not None and end is not None:
                        mover.move(plane, Motion(centre, end - start), may_shift=True)
        self._left_at = self._pose()

    def _limited(self, position: Vec2) -> Vec2:
        """The touched point stays where it can be grabbed again."""
        place = self._mover.kept_in_view(complex(*position), EDGE_MARGIN)
        return place.real, place.imag

    def _pose(self) -> object:
        node = self._mover.node
        return node.parent, node.translation, node.rotation, node.scale
