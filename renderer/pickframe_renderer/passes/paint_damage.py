"""Where on a mesh the new pixels of its base colour texture may show."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.patches import FACES, patches_of
from pickframe_renderer.resources.texture import Texture, Wrap, texels_in

from .view_resources import ViewResources

_MOST_TRIANGLES = 4096  # a finer mesh is usually curved, and round its rim the smallest mip levels show
_FOOTPRINT = 8  # pixels' worth of texels. The coarser of two mip levels blends two texels, each made from three.


def painted_patches(view: ViewResources, row: int, texture: Texture, serial: int) -> Array:
    """Records of `PATCH` that hold all the pixels of a row that its texture's updates after `serial` may change."""
    table, texels = view.table, texels_in(texture)
    mapped = table.drawables[table.drawable.item(row)].mapped_triangles(_MOST_TRIANGLES)
    if mapped is None or not texels.serial or not (regions := texels.regions_since(serial)):
        return patches_of()
    corners, uvs = mapped
    size = np.array(texels.shape[1::-1])
    at = uvs * size
    x, y, depth = view.viewpoint.project(corners.reshape(-1, 3), table.world[row]).reshape(3, -1, 3)
    if uvs.min() < 0 or uvs.max() > 1 or (view.viewpoint.perspective and depth.min() <= 0):
        return patches_of()
    with np.errstate(all="ignore"):  # a triangle with no area, on the screen or in the texture, gives NaN
        steps = np.abs(_linear_map(np.dstack((x, y)), at)).sum(axis=(1, 2))  # texels to a pixel, at most
        nearness = (depth.max(axis=1) / depth.min(axis=1)) ** 2 if view.viewpoint.perspective else 1
        margin = _FOOTPRINT * np.nan_to_num(steps * nearness, nan=size.max())[:, None].clip(1, size.max())
        tops, bottoms, lefts, rights = zip(*regions, strict=True)
        low, high = (min(lefts), min(tops)) - margin, (max(rights), max(bottoms)) + margin
        repeats = np.equal(texture.wrap, Wrap.REPEAT) & ((low < 0) | (high > size))
        low, high = np.where(repeats, 0, low), np.where(repeats, size, high)
        to_mesh = _linear_map(at, corners)
        middle = corners[:, 0] + (((low + high) / 2 - at[:, 0])[:, None] @ to_mesh)[:, 0]
        reach = ((high - low)[:, None] / 2 @ np.abs(to_mesh))[:, 0]
        boxes = np.hstack((np.fmax(middle - reach, corners.min(axis=1)), np.fmin(middle + reach, corners.max(axis=1))))
    return patches_of(FACES, boxes[((at.min(axis=1) <= high) & (at.max(axis=1) >= low)).all(axis=1)])


def _linear_map(flat: Array, other: Array) -> Array:
    """For each triangle, the matrix that takes a step among its (n, 3, 2) `flat` corners to one among its `other`."""
    (a, b), (c, d) = (flat[:, 1:] - flat[:, :1]).transpose(1, 2, 0)
    inverse = np.array(((d, -b), (-c, a))) / (a * d - b * c)
    steps: Array = inverse.transpose(2, 0, 1) @ (other[:, 1:] - other[:, :1])
    return steps
