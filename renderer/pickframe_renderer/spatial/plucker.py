"""Exact tests against narrow frusta, in Plücker coordinates. They prune long slanted things, which AABBs fit badly.

The product of a line with a ray is the distance between them times the sine of their angle, and its sign says on
which side the ray passes. A frustum is represented by its four corner rays: every ray inside it is a blend of those.
Frusta here list their four sides first, in order round the view.
"""

from collections.abc import Callable

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices

ROUNDING = 2e-6
"""How far float32 may put a thing from where it is, here or on the GPU, as a share of its distance from its origin."""

_SAMPLE = 64  # boxes that stand for a crowd of them

# The moment and then the direction of the line where two planes meet are the 2x2 minors of their coefficients.
_SIDES, _FIRST, _SECOND = np.arange(4)[:, None], np.array((3, 3, 3, 1, 2, 0)), np.array((0, 1, 2, 2, 0, 1))
_MINORS = np.array([4 * sides + part for sides in (_SIDES, (_SIDES + 1) % 4) for part in (_FIRST, _SECOND)])


def corner_rays(frusta: Array, origins: Array | None = None) -> Array:
    """The (k, 4, 6) edges of (k, p, 4) frusta, each as its moment about an origin and its unit direction."""
    if origins is not None and origins.any():
        frusta = frusta.copy()
        frusta[..., 3] += matrices.apply(frusta[..., :3], origins)
    a, b, c, d = frusta.reshape(len(frusta), -1).take(_MINORS, 1).swapaxes(0, 1)
    rays: Array = a * d - b * c
    rays /= np.maximum(np.hypot.reduce(rays[..., 3:], 2, keepdims=True), 1e-300)
    return rays


def lines_through(start: Array, end: Array, tolerance: Array | float) -> Array:
    """The float32 directions and moments, (6, ...), of the lines through points given as (3, ...).

    They are scaled so that a product with a corner ray is within ±1 if the two pass within `tolerance`.
    """
    (x, y, z), along = start, end - start
    along /= np.maximum(np.sqrt((along * along).sum(axis=0)) * np.maximum(tolerance, 1e-30), 1e-300)
    u, v, w = along
    return np.array((u, v, w, y * w - z * v, z * u - x * w, x * v - y * u), np.float32)


def lines_may_cross(products: Array) -> Array:
    """From (4, n) products of one frustum's corner rays, which lines do not have all four on one side."""
    crossing: Array = (np.maximum.reduce(products) >= -1) & (np.minimum.reduce(products) <= 1)
    return crossing


def triangles_may_touch(products: Array) -> Array:
    """From (m, 4, 3, n) products of corner rays with the three edges of triangles, the (m, n) that may be met.

    A ray that meets a triangle passes all its edges on the left, or from behind, all on the right.
    """
    by_corner = np.ascontiguousarray(products.transpose(1, 2, 0, 3))  # long rows reduce several times faster
    from_front = np.minimum.reduce(np.maximum.reduce(by_corner)) >= -1
    touching: Array = from_front | (np.maximum.reduce(np.minimum.reduce(by_corner)) <= 1)
    return touching


def is_worth_orienting(boxes: int, frusta: int, may_touch: Callable[[slice], Array]) -> bool:
    """Whether the oriented-box test, `boxes_may_touch`, would reject enough candidates to be worth its cost.

    `may_touch` runs it on a sample. Under a lasso there are many candidates, and nearly all of them pass.
    """
    if not 48 * frusta < boxes <= 8192 * frusta:
        return False
    return boxes <= 8 * _SAMPLE or bool(may_touch(slice(0, boxes, boxes // _SAMPLE)).mean() < 0.75)


def boxes_may_touch(frusta: Array, boxes: Array) -> Array:
    """Whether each of (k, 6) boxes may touch its own frustum, by the axes that a test against planes leaves out.

    Those are the cross products of the rays with the box's edges. A box of NaN may touch.
    """
    rays = corner_rays(frusta)
    low, high = boxes[:, None, :3], boxes[:, None, 3:]
    half = (high - low) / 2
    half += ROUNDING * half.sum(axis=2, keepdims=True)
    offsets = rays[..., :3] - matrices.cross((low + high) / 2, rays[..., 3:])
    along = np.abs(rays[..., 3:])
    radii = along[..., (1, 2, 0)] * half[..., (2, 0, 1)] + along[..., (2, 0, 1)] * half[..., (1, 2, 0)]
    apart = ((offsets - radii).min(axis=1) > 0) | ((offsets + radii).max(axis=1) < 0)
    touching: Array = ~apart.any(axis=1)
    return touching
