"""Unpacks accessors into numpy arrays, whether they are interleaved, sparse or quantised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.schema import Accessor, item

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def layout(accessor: Accessor) -> tuple[np.dtype[Any], int]:
    """The type of an accessor's components, and how many make an element."""
    if accessor.component_type not in _COMPONENTS:
        raise ValueError(f"{accessor.component_type} is not a component type")
    if accessor.type not in _WIDTHS:
        raise ValueError(f"accessors of type {quoted(accessor.type)} are not read")
    return np.dtype(_COMPONENTS[accessor.component_type]), _WIDTHS[accessor.type]


class Accessors:
    """Unpacks each accessor once. The arrays, one row an element, are shared: do not write to them."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._arrays: dict[int, NDArray[Any]] = {}
        self._floats: dict[int, Floats] = {}

    def floats(self, index: int, *types: str) -> Floats:
        """Finite float32 rows, from an accessor of one of these types."""
        array = self.array(index, *types)
        if index not in self._floats:
            if not np.isfinite(array).all():
                raise ValueError(f"accessor {index}: it holds NaN or infinity")
            self._floats[index] = array.astype(np.float32, copy=False)
        return self._floats[index]

    def integers(self, index: int, *types: str) -> Integers:
        """Unsigned rows, from an accessor of one of these types."""
        array = self.array(index, *types)
        if array.dtype.kind != "u":
            raise ValueError(f"accessor {index} must hold unsigned integers")
        return array

    def array(self, index: int, *types: str) -> NDArray[Any]:
        """The rows of an accessor of one of these types, whatever numbers they hold."""
        accessor = item(self._container.document.accessors, index, "accessor")
        if accessor.type not in types:
            raise ValueError(f"accessor {index} is {quoted(accessor.type)}, not {' or '.join(types)}")
        if index not in self._arrays:
            with located(f"accessor {index}"):
                self._arrays[index] = self._unpack(accessor, self._container.decoded.get(index))
        return self._arrays[index]

    def _unpack(self, accessor: Accessor, array: NDArray[Any] | None) -> NDArray[Any]:
        """Read an accessor's rows. `array` holds them if Draco decoded them, and they are then in the budget."""
        count, (dtype, width) = accessor.count if array is None else len(array), layout(accessor)
        if array is None:
            # A view costs nothing, and fetching it first lets its file's size raise the budget.
            array = (
                np.broadcast_to(dtype.type(0), (count, width))
                if accessor.buffer_view is None
                else self._rows(accessor.buffer_view, accessor.byte_offset, count, width, dtype)
            )
            self._container.budget.spend_numbers(array.size)

        if (sparse := accessor.sparse) is not None:
            if sparse.count > count:
                raise ValueError(f"it has {sparse.count:,} sparse values for {count:,} elements")
            where, values = sparse.indices, sparse.values
            index_type = np.dtype(_COMPONENTS[where.component_type])
            rows = self._rows(where.buffer_view, where.byte_offset, sparse.count, 1, index_type)[:, 0]
            if (rows >= count).any():
                raise ValueError(f"sparse index {rows.max()} is past its {count:,} elements")
            array = array.copy()
            array[rows] = self._rows(values.buffer_view, values.byte_offset, sparse.count, width, dtype)

        if dtype.kind != "f" and accessor.normalized:
            array = np.maximum(array.astype(np.float32) / np.iinfo(dtype).max, -1)
        return array

    def _rows(self, view: int, offset: int, count: int, width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        data = self._container.view(view)
        size = width * dtype.itemsize
        stride = self._container.document.buffer_views[view].byte_stride or size
        if stride < size:
            raise ValueError(f"buffer view {view} has a stride of {stride} for elements of {size} bytes")
        end = offset + (count - 1) * stride + size if count else offset
        if end > len(data):
            raise ValueError(f"its {count:,} elements need {end:,} bytes; buffer view {view} has {len(data):,}")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))
