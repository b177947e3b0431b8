"""A dynamic bounding volume hierarchy: which AABBs may touch a frustum, at a cost that barely follows their number."""

import math
import threading
from concurrent.futures import Future

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import grown, room_for
from pickframe_renderer.limits import MAGNITUDE

from .packed_bvh import PackedBvh, plane_tests, scan

SCAN_UP_TO = 2048  # boxes; scanning this many costs about as much as walking a tree
_SLOW_SCAN = 2**17  # boxes; this many cost more than the rest of a pick, so waiting long is worse than packing in vain
_SETTLE_QUERIES = 16  # a box left alone for this many queries is taken to have stopped moving
_NONE = np.zeros(0, np.intp)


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
