"""What points and lines have in common: a size in logical pixels."""

import math
from abc import abstractmethod
from typing import Self

from pickframe_common import checks
from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.vectors import Matrix, Ray, transform_point

from .drawable import Surface
from .elements import Elements


class Strokes(Elements):
    """Elements that stroke.wgsl draws as two triangles facing the screen. A ray cannot hit them."""

    triangles = 2
    spans_elements = True

    def resize(self, field: str, size: float) -> None:
        self.screen_size = checks.number(field, size, 0.01, limits.STROKE)
        self._changed()

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        origin, (x, y, z) = ray
        local = self._nearest(world, element, ray)
        point = transform_point(world, local)
        return Surface(point, (-x, -y, -z), local, None, math.dist(point, origin), element, element)

    def _like(self, arrays: dict[str, Array]) -> Self:
        twin = super()._like(arrays)
        twin.resize("size", self.screen_size)
        return twin

    @abstractmethod
    def _nearest(self, world: Matrix, element: int, ray: Ray) -> Vec3:
        """The point of the element, in the row's frame, that is nearest to a world ray."""
