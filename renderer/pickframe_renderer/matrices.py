"""Matrix arithmetic over whole arrays. Column vectors; quaternions are (x, y, z, w).

A transform is the top three rows of its 4x4 matrix.
"""

import numpy as np

from pickframe_common.types import Array


def _rotation_terms() -> Array:
    """The (16, 9) table that turns the products of a unit quaternion's components into its matrix."""
    terms = np.zeros((4, 4, 3, 3))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        terms[3, 3, i, i] = terms[i, i, i, i] = 1
        terms[j, j, i, i] = terms[k, k, i, i] = -1
        terms[i, j, i, j] = terms[i, j, j, i] = terms[k, 3, j, i] = 2
        terms[k, 3, i, j] = -2
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def rotations(quaternions: Array) -> Array:
    """(n, 3, 3) matrices of (n, 4) unit quaternions."""
    products = quaternions[:, :, None] * quaternions[:, None, :]
    matrices: Array = products.reshape(-1, 16) @ _ROTATION_TERMS
    return matrices.reshape(-1, 3, 3)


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


def moved_boxes(linear: Array, translations: Array, boxes: Array) -> Array:
    """Axis-aligned boxes, (n, 6) as low corner then high, that hold `boxes` after a transform."""
    low, high = boxes[..., :3], boxes[..., 3:]
    centres = apply(linear, (low + high) / 2) + translations
    reach = apply(np.abs(linear), (high - low) / 2)
    return np.concatenate((centres - reach, centres + reach), axis=1)


def split(values: Array) -> tuple[Array, Array]:
    """Float64 values as a float32 and the remainder, which together keep about 14 digits on the GPU."""
    high = values.astype(np.float32)
    return high, values - high
