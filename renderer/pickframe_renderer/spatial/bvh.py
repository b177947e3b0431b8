"""Bounding volume hierarchies: which AABBs may touch a frustum, at a cost that barely follows their number.

`PackedBvh` is static, and packed as a Hilbert R-tree is: AABBs in curve order, 32 to a leaf, 32 leaves to a block.
`Bvh` adds the boxes that move. A box is a column (low xyz, high xyz, 1), so that one matrix product tests many boxes
against many planes. An empty place holds NaN, which fails every test.
"""

import math
import threading
from concurrent.futures import Future

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import grown, room_for
from pickframe_renderer.limits import MAGNITUDE

from .hilbert import hilbert_order

SCAN_UP_TO = 2048  # boxes; scanning this many costs about as much as walking a tree
_SLOW_SCAN = 2**17  # boxes; this many cost more than the rest of a pick, so waiting long is worse than packing in vain
_SETTLE_QUERIES = 16  # a box left alone for this many queries is taken to have stopped moving
_NONE = np.zeros(0, np.intp)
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


class Bvh:
    """A BVH of AABBs by id, kept as a packed tree of those at rest and a loose list of those that move.

    Refitting a tree round moving boxes ruins it. So an edited box is removed from the tree and goes to the
    loose list, which every query scans. Once enough loose boxes have come to rest, a thread packs a new
    tree and a later query swaps it in. Answers are the same before and after, and no frame waits for it.
    """

    # The loose list: its length, then for each entry the id, the box and the query at which it was last edited.
    _count: int
    _ids: Array
    _boxes: Array
    _edited: Array
    _places: Array  # of each id in that list, or -1

    def __init__(self, starts_at_rest: bool = True) -> None:
        """Boxes that start at rest are packed at once. Otherwise that waits until they are left alone."""
        self._queries = 0
        self._packs_at_once = starts_at_rest
        self._tree: PackedBvh | None = None
        self._packing: Future[PackedBvh] | None = None
        self._packing_since = 0  # loose boxes last edited before this query are in the coming tree
        self._hold_loose(np.zeros(0, np.intp), np.zeros((7, 0)), np.zeros(0, np.int64))

    def replace(self, boxes: Array) -> None:
        """Hold exactly these (n, 6) boxes, with ids from 0."""
        self._tree = self._packing = None
        columns = np.ones((7, len(boxes)))
        np.clip(boxes.T, -MAGNITUDE, MAGNITUDE, out=columns[:6])
        self._hold_loose(np.arange(len(boxes)), columns, np.full(len(boxes), self._queries))

    def set(self, ids: Array, boxes: Array) -> None:
        """Add or move the (n, 6) boxes of distinct `ids`. A box of NaN takes its id out."""
        if (needed := int(ids.max(initial=-1)) + 1) > len(self._places):
            self._places = grown(self._places, room_for(needed), fill=-1)
        new = ids[self._places[ids] < 0]
        if len(new):
            self._loosen(new)
        places = self._places[ids]
        # An infinite side would turn the boxes above it, and so its neighbours, into NaN.
        self._boxes[:6, places] = np.minimum(np.maximum(boxes.T, -MAGNITUDE), MAGNITUDE)
        self._edited[places] = self._queries

    def reserve(self, count: int) -> None:
        """Make room to set this many boxes, a few at a time, without growing again and again."""
        if self._count + count > len(self._ids):
            capacity = room_for(self._count + count)
            self._ids, self._edited = grown(self._ids, capacity), grown(self._edited, capacity)
            old, self._boxes = self._boxes, np.ones((7, capacity))
            self._boxes[:, : self._count] = old[:, : self._count]

    def prepare(self) -> None:
        """Pack the first tree now rather than in the first query."""
        if self._packs_at_once and self._count > SCAN_UP_TO:
            self._packs_at_once = False
            self._queries += 1
            self._packing_since = self._queries
            self._adopt(PackedBvh(self._ids[: self._count], self._boxes[:, : self._count]))

    def query(self, planes: Array, most: float = math.inf) -> tuple[Array, Array]:
        """Test k frusta, each the inside (n·x + d >= 0) of its planes, given with shape (k, p, 4).

        Returns (frustum, id) for every AABB that touches a frustum, and perhaps for a few that are only near.
        Raises `TooLooseError` if the tree would have to test more than `most` of them.
        """
        self._queries += 1
        if self._count > SCAN_UP_TO:
            self._maintain()
        elif self._tree is None and not self._count:
            return _NONE, _NONE
        tests = plane_tests(planes)
        if self._tree is not None and self._count == 0:
            return self._tree.query(tests, most)
        frusta, places = scan(tests, self._boxes[:, : self._count])
        ids = self._ids.take(places)
        if self._tree is None:
            return frusta, ids
        more_frusta, more_ids = self._tree.query(tests, most)
        return np.concatenate((frusta, more_frusta)), np.concatenate((ids, more_ids))

    def _hold_loose(self, ids: Array, boxes: Array, edited: Array) -> None:
        self._ids, self._boxes, self._edited, self._count = ids, boxes, edited, len(ids)
        self._places = np.full(int(ids.max(initial=-1)) + 1, -1, np.int32)
        self._places[ids] = np.arange(len(ids))

    def _loosen(self, ids: Array) -> None:
        if self._tree is not None:
            self._tree.remove(ids)
        start, end = self._count, self._count + len(ids)
        self.reserve(len(ids))
        self._ids[start:end] = ids
        self._places[ids] = np.arange(start, end)
        self._count = end

    def _maintain(self) -> None:
        self.prepare()
        if self._packing is not None:
            if self._packing.done():
                packing, self._packing = self._packing, None
                self._adopt(packing.result())
            return
        patience = _SETTLE_QUERIES if self._count < _SLOW_SCAN else 2
        if self._queries % patience == 0:
            since = self._queries - patience
            settled = np.flatnonzero(self._edited[: self._count] < since)
            if len(settled) > max(SCAN_UP_TO, len(self._tree or ()) // 64):
                self._packing, self._packing_since = Future(), since
                job = (self._packing, self._tree, self._ids, self._boxes, settled)
                threading.Thread(target=_pack, args=job, name="pickframe-index", daemon=True).start()

    def _adopt(self, tree: PackedBvh) -> None:
        moving = np.flatnonzero(self._edited[: self._count] >= self._packing_since)
        tree.remove(self._ids[moving])
        self._tree = tree
        self._hold_loose(self._ids[moving], self._boxes.take(moving, 1), self._edited[moving])


def _pack(result: Future[PackedBvh], old: PackedBvh | None, ids: Array, boxes: Array, settled: Array) -> None:
    """Pack off the main thread. It may read a box in mid-edit, but `_adopt` removes every edited box."""
    try:
        ids, boxes = ids[settled], boxes.take(settled, 1)
        if old is not None:
            old_ids, old_boxes = old.contents()
            ids, boxes = np.concatenate((ids, old_ids)), np.concatenate((boxes, old_boxes), axis=1)
        result.set_result(PackedBvh(ids, boxes))
    except Exception as error:
        result.set_exception(error)
