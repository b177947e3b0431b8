"""Matrix arithmetic over whole arrays. Vectors are columns.

A transform is the top three rows of its 4x4 matrix.
"""

import numpy as np

from pickframe_common.types import Array

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def affine(linear: Array, translations: Array) -> Array:
    """(n, 3, 4) transforms of (n, 3, 3) linear parts and (n, 3) translations."""
    return np.concatenate((linear, translations[:, :, None]), axis=2)


def compose(outer: Array, inner: Array) -> Array:
    """The product of (..., 3, 4) transforms.

    Planes are rows of the same form, so with (..., p, 4) planes as `outer`, this takes them into `inner`'s frame.
    """
    product: Array = outer[..., :3] @ inner
    product[..., 3] += outer[..., 3]
    return product


def cross(a: Array, b: Array) -> Array:
    """Cross products along the last axis, several times quicker than numpy's own on short arrays."""
    product: Array = a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)
    return product


def dot(a: Array, b: Array) -> Array:
    product: Array = np.einsum("...i,...i->...", a, b)
    return product


def apply(linear: Array, vectors: Array) -> Array:
    """Each of (n, 3, 3) matrices times its own vector."""
    product: Array = np.einsum("...ij,...j->...i", linear, vectors)
    return product


def is_mirrored(matrices: Array) -> Array:
    return dot(matrices[:, 0, :3], cross(matrices[:, 1, :3], matrices[:, 2, :3])) < 0


def split(values: Array) -> tuple[Array, Array]:
    """Float64 values as a float32 and the remainder, which together keep about 14 digits on the GPU."""
    high = values.astype(np.float32)
    return high, values - high


def cofactors(linear: Array) -> Array:
    """Of (n, 3, 3) matrices: the inverse transpose times the determinant, which a singular matrix has too."""
    return cross(linear.take(_NEXT, 1), linear.take(_LAST, 1))


def unit(vectors: Array) -> Array:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-300)[..., None]
