"""The camera of overlays, whose units are the window's own."""

from typing import Any, NoReturn

from pickframe.scene.systems.upright import Upright
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .cameras import Camera

_DEPTH = 1000.0  # either side of z = 0


class ScreenCamera(Camera):
    """Shows the point (x, y, 0) at x logical pixels from the view's left and y from its top, whatever the view's size.

    Y runs down, so a positive turn about Z is clockwise. Z runs towards the viewer, and is seen from -1000 to 1000.
    Labels and the built-in shapes, with their textures, stay upright. All other coordinates run down with y: to
    stand a loaded model up, give it a negative y `scale`. The camera's `translation` scrolls the picture.
    """

    _perspective = False
    _member_of = (Upright,)

    def __init__(self, **fields: Any) -> None:
        super().__init__(0, 2 * _DEPTH, fields)

    def _fit(self, radius: float) -> NoReturn:
        raise TypeError(f"cannot call frame on {self!r}, whose unit is always a pixel")

    def _half_height(self) -> NoReturn:
        raise TypeError(f"{self!r} sees as far as its view is high")

    def _viewpoint(self, width: int, height: int, pixel_ratio: float) -> Viewpoint:
        eye, across, down = self._eye(), width / pixel_ratio / 2, max(height, 1) / pixel_ratio / 2
        right, (x, y, z), back = eye.axes
        a, b, c = (at + r * across + d * down + k * _DEPTH for at, r, d, k in zip(eye.position, *eye.axes, strict=True))
        # A viewpoint whose axes and rows are one object takes itself to be no mirror image.
        axes, rows = (right, (-x, -y, -z), back), (right, (-x, -y, -z), back)
        lens = False, down, self.near, self.far
        return Viewpoint((a, b, c), axes, rows, *lens, width, height, pixel_ratio, self.scope % 2**32)
