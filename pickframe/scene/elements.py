"""Nodes that draw many things from arrays. Each thing is picked, hovered and clicked by its index."""

from typing import Any, Generic, TypeVar

from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material
from pickframe_renderer.drawables.elements import Elements, InstanceSet, LineSet, PointSet

from .mesh import Drawn, as_geometry

E = TypeVar("E", bound=Elements)


class _Column:
    """One of the arrays. It is copied in and comes out read-only."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, node: "Many[E]", owner: type) -> Array:
        return self if node is None else node._shape.lend(self._name)

    def __set__(self, node: "Many[Any]", value: Any) -> None:
        before = len(node._shape)
        node._shape.assign(**{self._name: value})
        if node._tree and len(node._shape) < before:
            node._tree.structure += 1  # a pointer may be on one that has gone


class Many(Drawn, Generic[E]):
    """Assign an array to replace it, or one entry to give it to all. `update` rewrites a part.

    The first array sets how many there are. When its length changes, the others are cut to fit, or padded
    with the last single entry they were given, or else their default. An array that you have read never changes.
    """

    _shape: E
    colors = _Column()

    @property
    def count(self) -> int:
        return len(self._shape)


class Instances(Many[InstanceSet]):
    """Copies of one geometry. `translations` is (n, 3), `rotations` (n, 4), and `scales` (n, 3) or (n,).

    sRGB `colors`, (n, 3 or 4), multiply the material's.
    """

    translations = _Column()
    rotations = _Column()
    scales = _Column()

    def __init__(
        self,
        geometry: Geometry,
        material: Material | None = None,
        translations: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        **fields: Any,
    ) -> None:
        arrays = {"translations": translations, "rotations": rotations, "scales": scales, "colors": colors}
        self._shape = InstanceSet(as_geometry("geometry", geometry), **arrays)
        super().__init__(material, fields)

    @property
    def geometry(self) -> Geometry:
        return self._shape.geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        self._shape.use(as_geometry("geometry", geometry))

    def update(
        self,
        indices: ArrayLike | slice,
        *,
        translations: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """Rewrite the instances at an index, a sequence of them, a slice or a boolean mask."""
        self._shape.update(indices, translations=translations, rotations=rotations, scales=scales, colors=colors)


S = TypeVar("S", PointSet, LineSet)


class _Strokes(Many[S]):
    """Unlit, and the same size on the screen at any distance. A finger prefers them to surfaces."""

    positions = _Column()
    pick_priority = Field(1, checks.integer)

    def update(
        self, indices: ArrayLike | slice, *, positions: ArrayLike | None = None, colors: ArrayLike | None = None
    ) -> None:
        """Rewrite the elements at an index, a sequence of them, a slice or a boolean mask."""
        self._shape.update(indices, positions=positions, colors=colors)


class Points(_Strokes[PointSet]):
    """Discs `size` logical pixels across, at (n, 3) `positions`, with sRGB `colors` (n, 3 or 4)."""

    def __init__(
        self,
        positions: ArrayLike,
        size: float = 4,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        **fields: Any,
    ) -> None:
        self._shape = PointSet(positions=positions, colors=colors)
        self.size = size
        super().__init__(material, fields)

    @property
    def size(self) -> float:
        return self._shape._size

    @size.setter
    def size(self, size: float) -> None:
        self._shape.resize("size", size)


class Lines(_Strokes[LineSet]):
    """Separate segments `width` logical pixels wide, with round ends and one of the sRGB `colors` each.

    `positions` holds both ends of each, as (n, 2, 3) or (2 * n, 3), and comes out as the former.
    """

    def __init__(
        self,
        positions: ArrayLike,
        width: float = 1,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        **fields: Any,
    ) -> None:
        self._shape = LineSet(positions=positions, colors=colors)
        self.width = width
        super().__init__(material, fields)

    @property
    def width(self) -> float:
        return self._shape._size

    @width.setter
    def width(self, width: float) -> None:
        self._shape.resize("width", width)
