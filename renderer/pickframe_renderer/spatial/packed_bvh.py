"""A static BVH, packed as a Hilbert R-tree is: AABBs in curve order, 32 to a leaf, 32 leaves to a block.

A box is a column (low xyz, high xyz, 1), so that one matrix product tests many boxes against many planes.
An empty place holds NaN, which fails every test.
"""

import numpy as np

from pickframe_common.types import Array

from .hilbert import hilbert_order

FAN = 32
# A plane's negative parts meet a box's low corner, its positive parts the high corner, and its offset the 1.
_PARTS = np.array((0, 1, 2, 0, 1, 2, 3))
_LEAST = np.array((-np.inf, -np.inf, -np.inf, 0, 0, 0, -np.inf))
_MOST = np.array((0, 0, 0, np.inf, np.inf, np.inf, np.inf))
_SCAN_AT_ONCE = 2**18  # box tests in one product, which bounds the size of its temporary


class TooLooseError(Exception):
    """So many of a BVH's boxes touch a frustum that it has given the query up."""


def plane_tests(planes: Array) -> Array:
    """For (k, p, 4) planes, the (k, p, 7) rows whose product with an AABB is how far its p-vertex is inside each."""
    tests: Array = np.minimum(np.maximum(planes.take(_PARTS, 2), _LEAST), _MOST)
    return tests


def _passing(tests: Array, boxes: Array) -> tuple[Array, ...]:
    return (np.minimum.reduce(tests @ boxes, 1) >= 0).nonzero()  # type: ignore[no-any-return]


def scan(tests: Array, boxes: Array) -> tuple[Array, ...]:
    """Test (7, n) boxes against every frustum. Returns (frustum, box) for the pairs that may touch."""
    step = max(1, _SCAN_AT_ONCE // max(1, boxes.shape[1]))
    if len(tests) <= step:
        return _passing(tests, boxes)
    parts = {start: _passing(tests[start : start + step], boxes) for start in range(0, len(tests), step)}
    return (
        np.concatenate([frustum + start for start, (frustum, _) in parts.items()]),
        np.concatenate([box for _, box in parts.values()]),
    )


def _grouped(boxes: Array, order: Array) -> tuple[Array, Array]:
    """Some of (7, n) boxes, in order, as (groups, 7, FAN); and the (7, groups) boxes round each group."""
    groups = -(-len(order) // FAN)
    members, parents = np.empty((groups, 7, FAN)), np.empty((7, groups))
    line = np.full(groups * FAN, np.nan)
    for part in range(7):
        line[: len(order)] = boxes[part].take(order)
        members[:, part] = line.reshape(groups, FAN)
        parents[part] = (np.fmin if part < 3 else np.fmax).reduce(line.reshape(groups, FAN), 1)
    return members, parents


class PackedBvh:
    """A BVH that is built once. AABBs can be removed from it, but not added or moved."""

    def __init__(self, ids: Array, boxes: Array) -> None:
        kept = np.flatnonzero(~np.isnan(boxes.sum(axis=0)))
        if len(kept):
            kept = kept[hilbert_order([(boxes[axis] + boxes[axis + 3]).take(kept) for axis in range(3)])]
        self._ids = ids[kept].astype(np.int32)
        self._items, leaves = _grouped(boxes, kept)
        self._leaves, self._blocks = _grouped(leaves, np.arange(leaves.shape[1]))
        self._places = np.full(int(ids.max(initial=-1)) + 1, -1, np.int32)
        self._places[self._ids] = np.arange(len(kept))

    def __len__(self) -> int:
        return len(self._ids)

    def contents(self) -> tuple[Array, Array]:
        """The ids and their (7, n) boxes, NaN where removed."""
        return self._ids, self._items.transpose(1, 0, 2).reshape(7, -1)[:, : len(self._ids)]

    def remove(self, ids: Array) -> None:
        places = self._places[ids[ids < len(self._places)]]
        places = places[places >= 0]
        self._items[places // FAN, 6, places % FAN] = np.nan

    def query(self, tests: Array, most: float) -> tuple[Array, Array]:
        """Raises `TooLooseError` rather than test more than `most` boxes on one level."""
        frustum, node = scan(tests, self._blocks)
        for level in (self._leaves, self._items):
            if len(node) * FAN > most:
                raise TooLooseError
            # With the planes outermost, the minimum runs along rows as long as the whole level.
            own, distances = tests.take(frustum, 0), np.empty((tests.shape[1], len(node), FAN))
            np.matmul(own, level.take(node, 0), out=distances.swapaxes(0, 1))
            pair, child = (np.minimum.reduce(distances) >= 0).nonzero()
            frustum, node = frustum.take(pair), node.take(pair) * FAN + child
        return frustum, self._ids.take(node)
