"""The base of the drawables that hold many things in arrays, each picked by its index."""

import weakref
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import wgpu

from pickframe_common import checks
from pickframe_common.fields import Affects
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.columns import distinct
from pickframe_renderer.resources.buffers import MirroredBuffer
from pickframe_renderer.resources.colors import packed, rgba_array
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.gpu_array import GpuArray
from pickframe_renderer.resources.mesh_pool import MeshPool
from pickframe_renderer.resources.tracking import Journal
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.bvh import Bvh

from .drawable import Binding, Drawable
from .gpu_positions import GpuPositions, placeholder
from .items import Items
from .patches import MOST_PATCHES, patches_of

Reader: TypeAlias = Callable[[str, Any], Array]
"""Checks a user's value. It gives one entry an element, or with one axis fewer, a single entry for all."""

ALL = slice(None)
COLORS = rgba_array, np.ones(4, np.float32)
"""The reader and the default entry of the array `colors`, which every subclass has."""

_SMALL = 2048  # elements; this few are quicker to work out again than to patch


def read_vectors(field: str, value: Any, width: int = 3, allow_nan: bool = False) -> Array:
    array = checks.floats(field, value, allow_nan)
    if array.size and (array.ndim not in (1, 2) or array.shape[-1] != width):
        raise ValueError(f"{field} must have shape (n, {width}), not {array.shape}")
    return array if array.size else array.reshape(0, width)


def chosen_of(field: str, indices: Any, count: int) -> Array:
    """Those of `count` things that are at a user's index, sequence of them, slice or boolean mask."""
    if isinstance(indices, slice):
        indices = np.arange(*indices.indices(count))
    elif checks.as_array(field, indices).dtype == bool:
        if np.shape(indices) != (count,):
            raise ValueError(f"{field} is a mask of shape {np.shape(indices)}, but there are {count}")
        indices = np.flatnonzero(indices)
    return checks.indices(field, indices, count).reshape(-1).astype(np.intp)


class Elements(Drawable):
    """Named arrays of one length, with a BVH over the elements and a record of each on the GPU.

    The first array sets the length; the others are cut or padded to follow it. If it is given as a GpuArray,
    `arrays` holds NaN in its place, and `gpu_positions` does the work of the BVH.
    """

    has_elements = True
    gpu_positions: GpuPositions | None = None
    _outermost: Array | slice = ALL  # a few elements that reach as far as all do, if such are known
    _READERS: ClassVar[Mapping[str, tuple[Reader, Array]]]  # by name: the reader and the default entry
    _NOUN: ClassVar[str]
    _LIMIT: ClassVar[int]
    _WORDS: ClassVar[int]  # 32-bit words in a record, of which the fourth is the colour
    _CULL_WGSL: ClassVar[str]  # the code that gpu_array_cull.wgsl asks for

    def __init__(self, **values: Any) -> None:
        self._bvh = Bvh()
        self.journal = Journal()
        self.defaults = {name: default for name, (_, default) in self._READERS.items()}
        # A field of single numbers has no array until the elements differ in it.
        self.arrays = {name: entry[None][:0] for name, entry in self.defaults.items() if entry.ndim}
        self._loans: dict[str, list[weakref.ref[Array]]] = {}
        self._drift = 0  # elements moved since the bounds were exact
        self.count = -1  # so that the first assignment works everything out
        self.assign(**{name: value for name, value in values.items() if value is not None})

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        records = previous.records if previous and previous.records else MirroredBuffer(gpu)
        records.sync(self.journal, self.count, 4 * self._WORDS, self._records)
        if self.gpu_positions:
            self._copy_positions(self.gpu_positions, gpu, records.buffer)
        self._bvh.prepare()
        return Binding((records.buffer,), records=records)

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        pair, element = self._candidates(frusta)
        return Items.of(tile.take(pair), row.take(pair), element, 0, self.triangles)

    def element_centres(self, elements: Array) -> Array:
        return np.nan_to_num(self._centres(elements), copy=False)  # NaN would upset the order of the rest

    @property
    def has_loose_bounds(self) -> bool:  # type: ignore[override]
        return self._drift > 0 and not self.gpu_positions

    def exact_bounds(self) -> Array:
        boxes = self._aabbs(self._outermost, set())
        farthest = np.fmax(boxes * (-1, -1, -1, 1, 1, 1), -np.inf).argmax(axis=0)
        self._outermost = farthest if isinstance(self._outermost, slice) else self._outermost[farthest]
        return aabb.enclosing(boxes[farthest])

    def element_bounds(self, elements: Array) -> Array:
        return self._aabbs(elements, set())

    def element_alphas(self, elements: Array) -> Array:
        alphas: Array = self.arrays["colors"][elements, 3]
        return alphas

    def anchors(self, items: Items) -> Array | None:
        return None if self.gpu_positions else self._centres(items.element)

    def clone(self) -> Self:
        """One with the same elements, in arrays of its own."""
        shared = {self._leader: self.gpu_positions.array} if self.gpu_positions else {}
        twin = self._like({**self.arrays, **shared})
        for name in self.arrays.keys() - shared.keys():
            twin.arrays[name][...] = self.arrays[name]  # reading them in may have changed a last digit
        twin.defaults = dict(self.defaults)
        return twin

    def lend(self, name: str) -> Array | GpuArray:
        """A read-only view of an array, copied on write: `update` copies the array if the view is still held."""
        if self.gpu_positions and name == self._leader:
            return self.gpu_positions.array
        # By way of a memoryview, so that slices of the loan keep the loan itself alive.
        loan = np.asarray(self.arrays[name].data.toreadonly())
        self._loans[name] = [*(old for old in self._loans.get(name, ()) if old() is not None), weakref.ref(loan)]
        return loan

    def assign(self, **values: Any) -> None:
        """Replace whole arrays."""
        leader = self._leader
        if values.get(leader, ()) is None:
            raise TypeError(f"{leader} must be an array, which may be empty, not None")
        on_gpu = values.pop(leader) if isinstance(values.get(leader), GpuArray) else None
        if leader in values:  # before any copy is made
            limits.refuse_past(self._LIMIT, self._count_of(values[leader]), f"{self._NOUN} in one node")
        given = self._read(values)
        if on_gpu:
            given[leader] = self._placeholder(on_gpu)
        if leader in given and given[leader].ndim == self.defaults[leader].ndim:
            given[leader] = given[leader][None]
        count = len(given.get(leader, self.arrays[leader]))
        self._check_lengths(given, count, values)
        was_on_gpu = self.is_on_gpu_only
        if leader in given:
            self.gpu_positions = on_gpu and GpuPositions(on_gpu, self, self._changed)
            self.is_on_gpu_only = on_gpu is not None
        if on_gpu and was_on_gpu and count == self.count and not values:  # two buffers may take turns in every frame
            self._changed()
            return
        kept, edited = min(count, self.count), np.ones(count, bool)
        edited[: max(kept, 0)] = False
        arrays = {}
        for name, old in self.arrays.items():
            new = given.get(name, old[:count])
            if new.ndim < old.ndim:
                self.defaults[name], new = new, old[:0]
            if len(new) < count:
                padding = np.broadcast_to(self.defaults[name], (count - len(new), *old.shape[1:]))
                new = np.concatenate((new, padding))
            if name in given and kept > 0:  # growing by a few, or editing a copy, then costs the BVH only those
                for part in (new[:kept] != old[:kept]).reshape(kept, -1).T:
                    edited[:kept] |= part
            arrays[name] = new
        gone, resized = np.arange(count, self.count), count != self.count
        before = patches_of() if was_on_gpu or kept < 1 else self._patches(np.append(edited[:kept].nonzero(), gone))
        self.arrays.update(arrays)
        self.count = count
        if 0 < len(gone) <= count:
            self._bvh.set(gone, np.full((len(gone), 6), np.nan))
            self._drift += len(gone)
        if was_on_gpu != self.is_on_gpu_only:
            self._refresh(ALL, set(self.arrays))
        elif resized or edited.any():
            chosen = ALL if len(gone) > count else edited.nonzero()[0]
            self._refresh(chosen, set(self.arrays if resized else given), before)

    def chosen(self, field: str, indices: Any) -> Array:
        """The elements at a user's index, sequence of them, slice or boolean mask."""
        return chosen_of(field, indices, self.count)

    def update(self, indices: Any, **values: Any) -> None:
        """Rewrite some elements: those at an index, a sequence of them, a slice or a boolean mask."""
        if self.gpu_positions and values.get(self._leader) is not None:
            raise TypeError(f"{self._leader} is a GpuArray: write to its buffer, and call its changed()")
        chosen = self.chosen("indices", indices)
        given = self._read({name: value for name, value in values.items() if value is not None})
        self._check_lengths(given, len(chosen), values)
        before = self._patches(edited := distinct(chosen))
        for name, array in given.items():
            if name not in self.arrays:
                self.arrays[name] = np.full(self.count, self.defaults[name])
            if any(loan() is not None for loan in self._loans.pop(name, ())):
                self.arrays[name] = self.arrays[name].copy()
            self.arrays[name][chosen] = array
        if len(chosen):
            self._refresh(edited, set(given), before)

    @abstractmethod
    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        """The (n, 6) AABBs of some elements, of which the arrays named have `changed`."""

    @abstractmethod
    def _fill(self, records: Array, span: slice) -> None:
        """Write all but the colour into these elements' records, with positions relative to `origin`."""

    @staticmethod
    def _without_gaps(low: Array, high: Array) -> Array:
        """AABBs from their corners. One with NaN along any axis becomes empty."""
        boxes = np.concatenate((low, high), axis=1)
        if np.isnan(low.sum()):
            boxes[np.isnan(low).any(axis=1)] = np.nan
        return boxes

    @property
    def _leader(self) -> str:
        return next(iter(self.arrays))

    def _centres(self, elements: Array) -> Array:
        return self.arrays[self._leader].take(elements, 0)

    def _candidates(self, frusta: Array) -> tuple[Array, Array]:
        """The (frustum, element) pairs that may touch."""
        if self.gpu_positions:
            return self.gpu_positions.cull(frusta, self.count, self._CULL_WGSL)
        return self._bvh.query(frusta)

    def _copy_positions(self, positions: GpuPositions, gpu: Gpu, records: wgpu.GPUBuffer) -> None:
        """Fill in the records' positions, each of which starts four words."""
        positions.copy_into(gpu, [records], 0, 4)

    def _placeholder(self, array: GpuArray) -> Array:
        """What stands in `arrays` for positions that are on the GPU."""
        entry = self.defaults[self._leader]
        count, odd = divmod(array.count, entry.size // 3)
        if odd:
            raise ValueError(f"{self._leader} must be pairs of ends, but the GpuArray holds {array.count:,}")
        limits.refuse_past(self._LIMIT, count, f"{self._NOUN} in one node")
        return placeholder(count, *entry.shape)

    def _like(self, arrays: dict[str, Any]) -> Self:
        """A new one with these arrays and this one's settings."""
        return type(self)(**arrays)

    def _count_of(self, value: Any) -> int:
        """How many elements a user's value for the first array holds."""
        return checks.length(value)

    def _records(self, span: slice) -> Array:
        colors = packed(self.arrays["colors"][span])
        records = np.zeros((len(colors), self._WORDS), np.float32)
        self._fill(records, span)
        records.view(np.uint32)[:, 3] = colors
        return records

    def _read(self, values: dict[str, Any]) -> dict[str, Array]:
        """Check a user's values, and turn them into arrays. None stands for the default entry."""
        readers = self._READERS
        return {name: readers[name][1] if v is None else readers[name][0](name, v) for name, v in values.items()}

    def _check_lengths(self, given: dict[str, Array], count: int, values: dict[str, Any]) -> None:
        for name, array in given.items():
            if array.ndim > self.defaults[name].ndim and len(array) != count:
                raise ValueError(f"{name} has {len(array)} entries, but {count} are needed")

    def _patches(self, chosen: Array | slice) -> Array:
        if isinstance(chosen, slice) or len(chosen) > MOST_PATCHES or self.gpu_positions:
            return patches_of()
        return patches_of(chosen, self.element_bounds(chosen))

    def _refresh(self, chosen: Array | slice, changed: set[str], before: Array = Drawable.patches) -> None:
        """`before` has the patches where the chosen elements were."""
        edited = chosen
        if not isinstance(chosen, slice) and (self.count <= _SMALL or 2 * len(chosen) > self.count):
            chosen = ALL
        had_alpha, moved = self.has_element_alpha, bool(changed - {"colors"})
        if "colors" in changed:
            kept = had_alpha and not isinstance(chosen, slice)
            self.has_element_alpha = kept or bool((self.arrays["colors"][chosen, 3] < 1).any())
            self.element_alpha_version += self.has_element_alpha
        rebased = moved and self._move(chosen, changed)
        if rebased or isinstance(chosen, slice):
            self.journal.record_all()
        else:
            self.journal.record(chosen)
        self.patches = np.append(before, self._patches(ALL if rebased else edited)) if moved else before
        self._changed(Affects.BOTH if moved or had_alpha or self.has_element_alpha else Affects.LOOKS)
        del self.patches

    def _move(self, chosen: Array | slice, changed: set[str]) -> bool:
        """Take these elements' new AABBs. Says whether the origin moved, which changes every record."""
        boxes = self._aabbs(chosen, changed)
        known, self._outermost = self._outermost, ALL
        if self.gpu_positions:
            self.gpu_positions.invalidate()
            self._bvh, self.bounds, self.origin = Bvh(), None, np.zeros(3)
            return False
        if isinstance(chosen, slice):
            self._bvh.replace(boxes)
        else:
            self._bvh.set(chosen, boxes)
            self._drift += len(chosen)
            if 16 * self._drift < self.count and self.bounds is not None:  # until then, the bounds only grow
                self.bounds = aabb.enclosing(np.vstack((boxes, self.bounds)))
                if not isinstance(known, slice) and known.max() < self.count and not np.isin(known, chosen).any():
                    self._outermost = np.concatenate((known, chosen))
                return False
            boxes = self._aabbs(ALL, set())
        self._drift, self.bounds, before = 0, aabb.enclosing(boxes), self.origin
        self.origin = aabb.storage_origin(self.bounds)
        return not np.array_equal(before, self.origin)
