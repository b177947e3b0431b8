"""Nodes that draw many things from arrays. Each thing is picked, hovered and clicked by its index."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from numpy.typing import ArrayLike

from pickframe.scene.core.tree import editing
from pickframe_common import checks
from pickframe_common.fields import Affects, Field
from pickframe_renderer import Geometry, GpuArray, Material
from pickframe_renderer.drawables.elements import Elements
from pickframe_renderer.drawables.geometry import mesh_of
from pickframe_renderer.drawables.instances import InstancesDrawable
from pickframe_renderer.drawables.lines import LinesDrawable
from pickframe_renderer.drawables.points import PointsDrawable
from pickframe_renderer.resources.tracking import editing_shared

from .mesh import DrawableNode

E = TypeVar("E", bound=Elements)


class _Column:
    """One of the arrays. It is copied in and comes out read-only. A GpuArray comes out as it is."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, node: "ElementsNode[E]", owner: type) -> Any:
        return self if node is None else node._drawable.lend(self._name)  # noqa: SLF001

    def __set__(self, node: "ElementsNode[Any]", value: Any) -> None:
        with node._edited() as drawable:  # noqa: SLF001
            drawable.assign(**{self._name: value})


class ElementsNode(DrawableNode, Generic[E]):
    """Assign an array to replace it, or one entry to give it to all. `update` rewrites a part.

    The first array sets how many there are. When its length changes, the others are cut to fit, or padded
    with the last single entry they were given, or else their default. An array that you have read never changes.
    The first array may be a `GpuArray`.
    """

    _drawable: E
    colors = _Column()

    @property
    def count(self) -> int:
        return self._drawable.count

    @contextmanager
    def _edited(self) -> Iterator[E]:
        """The drawable, held for an edit."""
        with editing(self), editing_shared(self._drawable, self):
            yield self._drawable

    def _unshare(self) -> None:
        self._drawable = self._drawable.clone()


class Instances(ElementsNode[InstancesDrawable]):
    """Copies of one geometry. `translations` is (n, 3), `rotations` (n, 4), and `scales` (n, 3) or (n,).

    sRGB `colors`, (n, 3 or 4), multiply the material's. A NaN translation is a gap: its instance keeps its index,
    and is not drawn or hit.
    """

    translations = _Column()
    rotations = _Column()
    scales = _Column()

    def __init__(
        self,
        geometry: Geometry,
        material: Material | None = None,
        translations: ArrayLike | GpuArray | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        **fields: Any,
    ) -> None:
        arrays = {"translations": translations, "rotations": rotations, "scales": scales, "colors": colors}
        self._geometry = geometry
        super().__init__(InstancesDrawable(mesh_of("geometry", geometry), **arrays), material, **fields)

    @property
    def geometry(self) -> Geometry:
        return self._geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        with self._edited() as drawable:
            drawable.use(mesh_of("geometry", geometry))
            self._geometry = geometry
            self._changed()  # under a `ScreenCamera`, the new one may have a mirror image where the old had none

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
        with self._edited() as drawable:
            drawable.update(indices, translations=translations, rotations=rotations, scales=scales, colors=colors)


S = TypeVar("S", PointsDrawable, LinesDrawable)


class _ThinPriority(Field[int]):
    """Until it is set, it reads as 1 but is stored as one half: above surfaces, and below any 1 that a user set."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        setattr(owner, self._store, 0.5)

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else math.ceil(getattr(instance, self._store))


class _Strokes(ElementsNode[S]):
    """Unlit, and the same size on the screen at any distance. All else being equal, a finger prefers them.

    Positions without a z lie at z = 0. A NaN position is a gap: its element keeps its index, and is not drawn or hit.
    """

    positions = _Column()
    pick_priority = _ThinPriority(1, checks.integer, Affects.HITS)


class Points(_Strokes[PointsDrawable]):
    """Discs `size` logical pixels across, at (n, 3 or 2) `positions`, with sRGB `colors` (n, 3 or 4).

    `size` is one number, or (n,) for a size each.
    """

    def __init__(
        self,
        positions: ArrayLike | GpuArray,
        size: ArrayLike = 4,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(PointsDrawable(positions=positions, colors=colors), material, **fields)
        self.size = size

    @property
    def size(self) -> Any:
        return self._drawable.size

    @size.setter
    def size(self, size: ArrayLike) -> None:
        with self._edited() as drawable:
            drawable.resize(size)

    def update(
        self,
        indices: ArrayLike | slice,
        *,
        positions: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        size: ArrayLike | None = None,
    ) -> None:
        """Rewrite the points at an index, a sequence of them, a slice or a boolean mask."""
        with self._edited() as drawable:
            drawable.update(indices, positions=positions, colors=colors, size=size)


class Lines(_Strokes[LinesDrawable]):
    """Separate segments `width` logical pixels wide, with round ends and one of the sRGB `colors` each.

    `positions` holds both ends of each, as (n, 2, 3) or (2 * n, 3), and comes out as the former.
    `width` is one number, or (n,) for a width each.
    """

    def __init__(
        self,
        positions: ArrayLike | GpuArray,
        width: ArrayLike = 1,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(LinesDrawable(positions=positions, colors=colors), material, **fields)
        self.width = width

    @property
    def width(self) -> Any:
        return self._drawable.size

    @width.setter
    def width(self, width: ArrayLike) -> None:
        with self._edited() as drawable:
            drawable.resize(width)

    def update(
        self,
        indices: ArrayLike | slice,
        *,
        positions: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        width: ArrayLike | None = None,
    ) -> None:
        """Rewrite the segments at an index, a sequence of them, a slice or a boolean mask."""
        with self._edited() as drawable:
            drawable.update(indices, positions=positions, colors=colors, width=width)
