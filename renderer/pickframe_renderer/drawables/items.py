"""What a pass draws: a list of items, each some triangles of one row or of one of its elements."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pickframe_common.types import Array

CLUSTER = 32
"""Triangles that the ID pass draws or skips together."""


class Items:
    """A list of draw items, as five integer columns in one array, so that reordering is a single step."""

    __slots__ = ("columns",)

    def __init__(self, columns: Array) -> None:
        self.columns = columns

    @staticmethod
    def of(tile: Array | int, row: Array, element: Array | int, first: Array | int, count: Array | int) -> "Items":
        columns = np.empty((5, len(row)), np.int64)
        columns[0], columns[1], columns[2], columns[3], columns[4] = tile, row, element, first, count
        return Items(columns)

    @staticmethod
    def joined(parts: Sequence["Items"]) -> "Items":
        return parts[0] if len(parts) == 1 else Items(np.concatenate([part.columns for part in parts], axis=1))

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def take(self, places: Array) -> "Items":
        return Items(self.columns.take(places, 1))

    def where(self, keep: Array) -> "Items":
        return Items(self.columns.compress(keep, 1))

    def in_clusters(self, chosen: Array) -> "Items":
        """The same triangles, with the chosen items cut into pieces of at most `CLUSTER`."""
        pieces = np.where(chosen, -(-self.count // CLUSTER), 1)
        place = np.arange(len(self)).repeat(pieces)
        skipped = CLUSTER * (np.arange(len(place)) - (pieces.cumsum() - pieces).take(place))
        cut = self.take(place)
        cut.first[:] += skipped
        np.minimum(cut.count - skipped, CLUSTER, out=cut.count, where=chosen.take(place))
        return cut

    @property
    def tile(self) -> Array:
        """Which of the queried frusta the item may touch."""
        return self.columns[0, :]

    @property
    def row(self) -> Array:
        return self.columns[1, :]

    @property
    def element(self) -> Array:
        """The instance, point or segment; 0 for a plain mesh."""
        return self.columns[2, :]

    @property
    def first(self) -> Array:
        """The first triangle, counted in the geometry's cluster order."""
        return self.columns[3, :]

    @property
    def count(self) -> Array:
        """How many triangles."""
        return self.columns[4, :]


def element_keys(rows: Array, elements: Array) -> Array:
    """One number for each element of a row, which sorts by row."""
    keys: Array = rows.astype(np.int64) << 32 | elements & 0xFFFFFFFF
    return keys


def matches(keys: Array, ordered: Array) -> tuple[Array, Array]:
    """Each pair of places at which `keys` and the sorted `ordered` are equal, in the order of the first."""
    starts = ordered.searchsorted(keys)
    counts = ordered.searchsorted(keys, "right") - starts
    places = np.arange(len(keys)).repeat(counts)
    return places, np.arange(len(places)) + (starts + counts - counts.cumsum()).take(places)


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, with the places that hold it."""
    order = keys.argsort(kind="stable")
    for key, start, end in runs(keys.take(order)):
        yield key, order[start:end]


def runs(keys: Array) -> Iterable[tuple[int, int, int]]:
    """The key, start and end of each stretch of equal keys."""
    if len(keys) < 2:
        return [(key, 0, 1) for key in keys.tolist()]
    starts = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()]
    return zip(keys.take(starts).tolist(), starts, [*starts[1:], len(keys)], strict=True)
