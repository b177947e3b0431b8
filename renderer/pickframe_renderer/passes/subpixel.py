"""How far away a thing that lies between pixels' centres may be and still be seen, judged from a tile of ids."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.spatial.viewpoint import Viewpoint

_ROUNDING = 1 - 2**-20  # of a stored depth


def visible_depths(viewpoint: Viewpoint, pixels: Array, doubts_edges: bool) -> Array:
    """The bits of the farthest depth that shows within each pixel of a tile.

    That is the farthest of the nine pixels round it, and up to a pixel's width more where the surface is uneven,
    for the bottom of a groove. With `doubts_edges`, a wide thing also hides what is behind it for a pixel
    past its edge, so that a hidden thing of the same outline does not show there.
    """
    depths, (slope, offset) = pixels[..., 2].view(np.float32), viewpoint.depth_terms()
    farthest, nearest = _around(np.minimum, depths), _around(np.maximum, depths)
    width = viewpoint.pixel_size(1.0) * (nearest - offset if viewpoint.perspective else -slope)
    visible = farthest * _ROUNDING - np.minimum(nearest - farthest, width)
    if doubts_edges:
        things = pixels[..., :2].view(np.uint64)[..., 0]
        is_inner = _around(np.minimum, things) == _around(np.maximum, things)
        continued = (2 * farthest * _ROUNDING - nearest) * is_inner  # as deep as its slope takes it at its edge
        visible = np.maximum(visible, _around(np.maximum, _around(np.maximum, continued)) * ~is_inner)
    bits: Array = np.maximum(visible, 0, dtype=np.float32).view(np.uint32)
    return bits


def _around(choose: np.ufunc, grid: Array) -> Array:
    """The least or greatest value in the 3 x 3 pixels round each."""
    for _ in range(2):  # down the columns, and then, transposed, along the lines
        chosen = grid.copy(order="K")
        choose(chosen[1:], grid[:-1], out=chosen[1:])
        choose(chosen[:-1], grid[1:], out=chosen[:-1])
        grid = chosen.T
    return grid
