"""Outlines: a node's `outline` and `outlined`, and which line each row is inside."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np

from pickframe.scene.core.system import Changes, Reading, System, SystemField
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import TreeNode, drawable_of
from pickframe_common import checks
from pickframe_common.fields import Affects
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.elements import Elements
from pickframe_renderer.resources.colors import Rgba, rgba

from .markers import is_in_host_layer
from .nesting import rejoined

_HOST_ELEMENTS = 0xFFFFFFFF  # that a host can number; this value itself means no element
_LINE_ONLY = Affects.LOOKS | Affects.IN_PART


class Outlines(System["Outlined"]):
    """Keeps the table's `outliner`, `outlines` and `outlined`."""

    columns = ("_has_outline",)

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._has_outline = np.zeros(0, bool)

    def read(self, reading: Reading) -> None:
        outlined = self.tree.table.outlined
        self._has_outline[reading.rows] = False
        for row in outlined.keys() & reading.rows.tolist() if outlined else ():
            del outlined[row]
        for row, node in self.members_in(reading.rows).items():
            self._has_outline[row] = node.outline is not None
            if (indices := node.outlined) is not None:
                outlined[row] = indices

    def inherit(self, rows: Array, parents: Array) -> None:
        outliner = self.tree.table.outliner
        outliner[rows] = np.where(self._has_outline.take(rows), rows, outliner.take(parents))

    def finish(self, changes: Changes) -> None:
        table = self.tree.table
        table.outlines = rejoined(self.tree, table.outliner, table.outlines, changes.inherited, self._nested_colors)

    def _nested_colors(self, row: int, outer: tuple[Rgba, ...] | None) -> tuple[Rgba, ...]:
        color = self.members[row].outline
        assert color is not None
        return *(outer or ()), color


def _outline_color(field: str, value: Any) -> Rgba | None:
    """People try True or a width first, for which a colour's own error would talk only of numbers."""
    if isinstance(value, Real | np.bool_):
        raise TypeError(f'{field} must be a colour, such as "orange", or None for no line, not {value!r}')
    return None if value is None else rgba(field, value)


class _IndicesField(SystemField[Any]):
    """Indices of elements, or None for all. They are stored as bytes, which compare as one value and never change."""

    def __init__(self) -> None:
        super().__init__(None, lambda _, stored: stored, Outlines, _LINE_ONLY)

    def __get__(self, node: Any, owner: type) -> Any:
        stored = super().__get__(node, owner)
        return np.frombuffer(stored, np.intp) if isinstance(stored, bytes) else stored

    def __set__(self, node: Any, value: Any) -> None:
        super().__set__(node, None if value is None else distinct(_checked_indices(node, value)).tobytes())


def _checked_indices(node: TreeNode, value: Any) -> Array:
    if isinstance(drawable := drawable_of(node), Elements):
        return drawable.chosen("outlined", value)
    if drawable or not is_in_host_layer(node):
        raise TypeError(f"outlined must be None for {node!r}, which has no instances, points or segments")
    if isinstance(value, slice):
        raise TypeError(f"outlined cannot be a slice for {node!r}: only its host knows how many elements it has")
    array = checks.as_array("outlined", value)
    indices = np.flatnonzero(array) if array.dtype == bool and array.ndim == 1 else array
    return checks.indices("outlined", indices, _HOST_ELEMENTS).reshape(-1).astype(np.intp)


class Outlined(TreeNode):
    """`outline` is a colour, or None: a line round what is seen of this node and all below it. Of `Instances`,
    `Points`, `Lines` and a host's elements it takes in only the indices in `outlined`, unless that is None.
    """

    outline = SystemField(None, _outline_color, Outlines, _LINE_ONLY)
    outlined = _IndicesField()
