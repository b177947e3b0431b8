"""A camera's own coordinates, in which pans, zooms and a node's size on the screen are simple."""

from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2, Vec3
from pickframe_renderer.vectors import dot, subtract


class ViewSpace:
    """A view's camera at one moment. A point is a complex offset (right + up·i) and a depth, in view space."""

    def __init__(self, view: Viewport) -> None:
        self.view = view
        self.viewpoint = viewpoint = view.current_viewpoint()
        left, top, right, bottom = (side / viewpoint.pixel_ratio for side in view.box)
        self.height = max(bottom - top, 1.0)
        """In logical pixels."""
        self.middle = (left + right) / 2, (top + bottom) / 2
        self._middle = complex(*self.middle)
        self._pixel = 2 * viewpoint.half_height / self.height

    def of_world(self, point: Vec3) -> tuple[complex, float]:
        (right, up, back), way = self.viewpoint.rows, subtract(point, self.viewpoint.eye)
        return complex(dot(way, right), dot(way, up)), -dot(way, back)

    def in_world(self, offset: complex, depth: float) -> Vec3:
        return self._combine(self.viewpoint.eye, offset, depth)

    def vector_in_world(self, offset: complex, depth: float) -> Vec3:
        return self._combine((0.0, 0.0, 0.0), offset, depth)

    def pixel(self, depth: float) -> float:
        """How long a logical pixel is at a depth."""
        return self._pixel * depth if self.viewpoint.perspective else self._pixel

    def offset_at(self, position: Vec2, depth: float = 1.0) -> complex:
        """The offset of the point at a depth that is seen at a position in the window."""
        return (complex(*position) - self._middle).conjugate() * self.pixel(depth)

    def position_of(self, offset: complex, depth: float) -> Vec2 | None:
        """Where a point is in the window, or None if it is not between the near and far planes."""
        if not self.viewpoint.near <= depth <= self.viewpoint.far:
            return None
        position = self._middle + offset.conjugate() / self.pixel(depth)
        return position.real, position.imag

    def _combine(self, start: Vec3, offset: complex, depth: float) -> Vec3:
        parts = zip(start, *self.viewpoint.axes, strict=True)
        x, y, z = (at + right * offset.real + up * offset.imag - back * depth for at, right, up, back in parts)
        return x, y, z
