"""Many things in one row: instances, points and line segments, each with an index of its own."""

import weakref
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits, matrices
from pickframe_renderer.columns import distinct, grown
from pickframe_renderer.resources.colors import packed, rgba_array
from pickframe_renderer.resources.tracking import Journal, Watched
from pickframe_renderer.spatial.bvh import BoxIndex

from .drawable import Kind, Shape, hull, origin_for
from .geometry import Geometry

Chosen: TypeAlias = Array | slice
Reader: TypeAlias = Callable[[str, Any], Array]
"""Checks a user's value. Gives one entry an element, or with one axis fewer, a single entry for all."""

ALL = slice(None)
_SMALL = 2048  # elements; this few are quicker to work out again than to patch
_WHITE = np.ones(4, np.float32)


def _vectors(field: str, value: Any, width: int = 3) -> Array:
    array = checks.floats(field, value)
    if array.size and (array.ndim not in (1, 2) or array.shape[-1] != width):
        raise ValueError(f"{field} must have shape (n, {width}), not {array.shape}")
    return array if array.size else array.reshape(0, width)


def _quaternions(field: str, value: Any) -> Array:
    array = _vectors(field, value, 4)
    lengths = np.sqrt(matrices.dot(array, array))
    if not lengths.all():
        raise ValueError(f"{field} must be unit quaternions (x, y, z, w), but one is zero")
    array /= lengths[..., None]
    return array


def _scales(field: str, value: Any) -> Array:
    array = checks.floats(field, value)
    # Three numbers are one scale for each axis. `Elements._check_lengths` catches the case of three instances.
    if array.ndim == 1 and len(array) != 3:
        array = array[:, None]
    uniform = array.ndim == 0 or array.shape[1:] == (1,)
    return _vectors(field, array * np.ones(3) if uniform else array)


def _segments(field: str, value: Any) -> Array:
    array = checks.floats(field, value)
    paired = array.ndim == 2 and array.shape[1] == 3 and len(array) % 2 == 0
    if array.size and not paired and array.shape[1:] != (2, 3):
        raise ValueError(f"{field} must be pairs of ends, (n, 2, 3) or (2 * n, 3), not {array.shape}")
    return array.reshape(-1, 2, 3)


class Elements(Shape):
    """Named arrays of one length. The first sets the length; the others are cut or padded to follow it."""

    _READERS: ClassVar[Mapping[str, tuple[Reader, Array]]]  # by name: the reader and the default entry
    _LIMIT: ClassVar[int]
    _WORDS: ClassVar[int]  # 32-bit words an element takes on the GPU

    def __init__(self, **values: Any) -> None:
        self.index = BoxIndex()
        self.journal = Journal()
        self._padding = {name: default for name, (_, default) in self._READERS.items()}
        self.arrays = {name: entry[None][:0] for name, entry in self._padding.items()}
        self._origin = np.zeros(3)
        self._loans: dict[str, list[weakref.ref[Array]]] = {}
        self._drift = 0  # elements moved since the bounds were exact
        self._count = -1  # so that the first assignment works everything out
        self.assign(**{name: value for name, value in values.items() if value is not None})

    def __len__(self) -> int:
        return self._count

    def lend(self, name: str) -> Array:
        """An array, read-only and not copied. If it is still held at the next `update`, that makes the copy."""
        # By way of a memoryview, so that slices of the loan keep the loan itself alive.
        loan = np.asarray(self.arrays[name].data.toreadonly())
        self._loans[name] = [*(old for old in self._loans.get(name, ()) if old() is not None), weakref.ref(loan)]
        return loan

    def assign(self, **values: Any) -> None:
        """Replace whole arrays."""
        leader = next(iter(self.arrays))
        if values.get(leader, ()) is None:
            raise TypeError(f"{leader} must be an array, which may be empty, not None")
        if leader in values:  # before any copy is made; a line's two ends may be rows of their own
            flat = self._kind is Kind.LINES and checks.length(values[leader], 1) == 3
            count = checks.length(values[leader]) // (2 if flat else 1)
            limits.refuse_past(self._LIMIT, count, f"{self._kind.name.lower()} in one node")
        given = self._read(values)
        if leader in given and given[leader].ndim == self._padding[leader].ndim:
            given[leader] = given[leader][None]
        count = len(given.get(leader, self.arrays[leader]))
        self._check_lengths(given, count, values)
        kept, edited = min(count, self._count), np.ones(count, bool)
        edited[: max(kept, 0)] = False
        for name, old in self.arrays.items():
            new = given.get(name, old[:count])
            if new.ndim < old.ndim:
                self._padding[name], new = new, old[:0]
            if len(new) < count:
                padding = np.broadcast_to(self._padding[name], (count - len(new), *old.shape[1:]))
                new = np.concatenate((new, padding))
            if name in given and kept > 0:  # growing by a few, or editing a copy, then costs the index only those
                for part in (new[:kept] != old[:kept]).reshape(kept, -1).T:
                    edited[:kept] |= part
            self.arrays[name] = new
        gone, resized = np.arange(count, self._count), count != self._count
        self._count = count
        if 0 < len(gone) <= count:
            self.index.set(gone, np.full((len(gone), 6), np.nan))
            self._drift += len(gone)
        if resized or edited.any():
            self._refresh(ALL if len(gone) > count else edited.nonzero()[0], set(self.arrays if resized else given))

    def update(self, indices: Any, **values: Any) -> None:
        """Rewrite some elements: those at an index, a sequence of them, a slice or a boolean mask."""
        if isinstance(indices, slice):
            indices = np.arange(*indices.indices(self._count))
        elif checks.as_array("indices", indices).dtype == bool:
            if np.shape(indices) != (self._count,):
                raise ValueError(f"indices is a mask of shape {np.shape(indices)}, but there are {self._count}")
            indices = np.flatnonzero(indices)
        chosen = checks.indices("indices", indices, self._count).reshape(-1).astype(np.intp)
        given = self._read({name: value for name, value in values.items() if value is not None})
        self._check_lengths(given, len(chosen), values)
        for name, array in given.items():
            if any(loan() is not None for loan in self._loans.pop(name, ())):
                self.arrays[name] = self.arrays[name].copy()
            self.arrays[name][chosen] = array
        if len(chosen):
            self._refresh(distinct(chosen), set(given))

    def centres(self, chosen: Chosen) -> Array:
        """Where each element is, in the row's frame."""
        return next(iter(self.arrays.values()))[chosen]

    def anchors(self, chosen: Chosen) -> Array:
        """A point that is really on each element, in the row's frame."""
        return self.centres(chosen)

    def records(self, span: slice) -> Array:
        """Some elements as the shader reads them: a position, the colour, and then what the kind needs."""
        colors = packed(self.arrays["colors"][span])
        records = np.zeros((len(colors), self._WORDS), np.float32)
        self._fill(records, span)
        records.view(np.uint32)[:, 3] = colors
        return records

    def _read(self, values: dict[str, Any]) -> dict[str, Array]:
        """None stands for the default."""
        readers = self._READERS
        return {name: readers[name][1] if v is None else readers[name][0](name, v) for name, v in values.items()}

    def _check_lengths(self, given: dict[str, Array], count: int, values: dict[str, Any]) -> None:
        if count == 3 and "scales" in given and np.shape(values["scales"]) == (3,) and np.ptp(given["scales"]):
            raise ValueError("scales of shape (3,) is ambiguous for three instances: give (3, 1) or (3, 3)")
        for name, array in given.items():
            if array.ndim == self.arrays[name].ndim and len(array) != count:
                raise ValueError(f"{name} has {len(array)} entries, but {count} are needed")

    def _refresh(self, chosen: Chosen, changed: set[str]) -> None:
        if not isinstance(chosen, slice) and (self._count <= _SMALL or 2 * len(chosen) > self._count):
            chosen = ALL
        if "colors" in changed:
            colors = self.arrays["colors"][chosen]
            kept = self._has_alpha and not isinstance(chosen, slice)
            self._has_alpha = kept or bool((colors[:, 3] < 1).any())
            self._tints += self._has_alpha
        rebased = bool(changed - {"colors"}) and self._move(chosen, self._boxes(chosen, changed))
        if rebased or isinstance(chosen, slice):
            self.journal.record_all()
        else:
            self.journal.record(chosen)
        self._changed()

    def _move(self, chosen: Chosen, boxes: Array) -> bool:
        """Take these elements' new boxes. Says whether the origin moved, which changes every record."""
        if isinstance(chosen, slice):
            self.index.replace(boxes)
        else:
            self.index.set(chosen, boxes)
            self._drift += len(chosen)
            if 16 * self._drift < self._count:  # until then, the bounds only grow
                self._bounds = hull(np.vstack((boxes, self._bounds)))
                return False
            boxes = self._boxes(ALL, set())
        self._drift, self._bounds, before = 0, hull(boxes), self._origin
        self._origin = origin_for(self._bounds)
        return not np.array_equal(before, self._origin)

    def _boxes(self, chosen: Chosen, changed: set[str]) -> Array:
        positions = self.arrays["positions"][chosen]
        return np.concatenate((positions, positions), axis=1)

    def _fill(self, records: Array, span: slice) -> None:
        records[:, :3] = self.arrays["positions"][span] - self._origin


class Strokes(Elements):
    """Elements whose size is in logical pixels. Each is drawn as two triangles that face the screen."""

    _triangles = 2

    def resize(self, field: str, size: float) -> None:
        self._size = checks.number(field, size, 0.01, limits.STROKE)
        self._changed()


class PointSet(Strokes):
    _kind = Kind.POINTS
    _READERS: ClassVar = {"positions": (_vectors, np.zeros(3)), "colors": (rgba_array, _WHITE)}
    _LIMIT = limits.POINTS
    _WORDS = 4


class LineSet(Strokes):
    _kind = Kind.LINES
    _READERS: ClassVar = {"positions": (_segments, np.zeros((2, 3))), "colors": (rgba_array, _WHITE)}
    _LIMIT = limits.SEGMENTS
    _WORDS = 8

    def centres(self, chosen: Chosen) -> Array:
        middles: Array = self.arrays["positions"][chosen].mean(axis=1)
        return middles

    def _boxes(self, chosen: Chosen, changed: set[str]) -> Array:
        start, end = self.arrays["positions"][chosen].transpose(1, 0, 2)
        return np.concatenate((np.minimum(start, end), np.maximum(start, end)), axis=1)

    def _fill(self, records: Array, span: slice) -> None:
        records.reshape(-1, 2, 4)[:, :, :3] = self.arrays["positions"][span] - self._origin


class InstanceSet(Elements):
    _kind = Kind.INSTANCES
    _READERS: ClassVar = {
        "translations": (_vectors, np.zeros(3)),
        "rotations": (_quaternions, np.array((0, 0, 0, 1.0))),
        "scales": (_scales, np.ones(3)),
        "colors": (rgba_array, _WHITE),
    }
    _LIMIT = limits.INSTANCES
    _WORDS = 12
    _reach: Array
    _fitted: Array  # the geometry's bounds that `_reach` was made from

    def __init__(self, geometry: Geometry, **values: Any) -> None:
        self.geometry = geometry
        self._triangles = geometry._triangles
        super().__init__(**values)
        geometry._watch(self)

    def use(self, geometry: Geometry) -> None:
        self.geometry._unwatch(self)
        self.geometry = geometry
        geometry._watch(self)
        self.notice(geometry)

    def notice(self, changed: Watched) -> None:
        self._triangles = self.geometry._triangles
        if np.array_equal(self._fitted, self.geometry._bounds):
            self._changed()
        else:
            self._refresh(ALL, set(self.arrays))

    def transforms(self, chosen: Chosen) -> Array:
        """(n, 3, 4) transforms from the geometry's frame to the row's."""
        return matrices.affine(self._linear(chosen), self.arrays["translations"][chosen])

    def transform(self, element: int) -> list[list[float]]:
        """One instance's transform, in plain floats, which for one is ten times quicker than `transforms`."""
        x, y, z, w = self.arrays["rotations"][element].tolist()
        a, b, c = self.arrays["scales"][element].tolist()
        tx, ty, tz = self.arrays["translations"][element].tolist()
        return [
            [a * (1 - 2 * (y * y + z * z)), b * 2 * (x * y - z * w), c * 2 * (x * z + y * w), tx],
            [a * 2 * (x * y + z * w), b * (1 - 2 * (x * x + z * z)), c * 2 * (y * z - x * w), ty],
            [a * 2 * (x * z - y * w), b * 2 * (y * z + x * w), c * (1 - 2 * (x * x + y * y)), tz],
        ]

    def centres(self, chosen: Chosen) -> Array:
        reach = self._reach[chosen]
        middles: Array = self.arrays["translations"][chosen] + (reach[:, :3] + reach[:, 3:]) / 2
        return middles

    def anchors(self, chosen: Chosen) -> Array:
        corner = self.geometry._positions[self.geometry._indices[0, 0]]
        moved: Array = self._linear(chosen) @ corner + self.arrays["translations"][chosen]
        return moved

    def _linear(self, chosen: Chosen) -> Array:
        linear: Array = matrices.rotations(self.arrays["rotations"][chosen]) * self.arrays["scales"][chosen, None]
        return linear

    def _boxes(self, chosen: Chosen, changed: set[str]) -> Array:
        # Most updates only move instances, so the box round each one's translation is kept.
        if changed & {"rotations", "scales"}:
            volume = np.sign(self.arrays["scales"][chosen]).prod(axis=1)
            reach = matrices.moved_boxes(self._linear(chosen), np.zeros(3), self.geometry._bounds)
            reach[volume == 0] = np.nan
            if isinstance(chosen, slice):
                self._reach, self._has_mirrored, self._fitted = reach, False, self.geometry._bounds
            elif len(self._reach) != self._count:
                self._reach = grown(self._reach[: self._count], self._count)
            self._reach[chosen] = reach
            self._has_mirrored |= bool((volume < 0).any())
        boxes: Array = self._reach[chosen] + np.tile(self.arrays["translations"][chosen], 2)
        return boxes

    def _fill(self, records: Array, span: slice) -> None:
        translations = self.arrays["translations"][span] - self._origin
        if self.geometry._origin.any():
            translations += self._linear(span) @ self.geometry._origin
        records[:, :3], records[:, 4:8] = translations, self.arrays["rotations"][span]
        records[:, 8:11] = self.arrays["scales"][span]
        records[np.isnan(self._reach[span, 0]), 8:11] = 0  # flat along one axis, and so not drawn at all
