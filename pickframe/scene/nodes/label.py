"""Text on a quad."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from pickframe.scene.core.tree import editing
from pickframe_common import checks
from pickframe_common.fields import Field, instance_of, optional
from pickframe_common.types import Vec2
from pickframe_renderer import Geometry, Material, limits, plane
from pickframe_renderer.drawables.geometry import geometry_showing, mesh_of
from pickframe_renderer.drawables.text import TextDrawable
from pickframe_renderer.resources.colors import WHITE, Color, Rgba, rgba
from pickframe_renderer.resources.glyphs import EM, TextBlock
from pickframe_renderer.resources.mesh_pool import MeshData

from .mesh import Mesh

_LONGEST = 10_000  # characters
_BLANK = plane()
_QUAD = mesh_of("geometry", _BLANK).data

Font = str | os.PathLike[str]


def _text(field: str, value: Any) -> str:
    text = instance_of(str)(field, value)
    limits.refuse_past(_LONGEST, len(text), "characters in a label's text")
    return text


def _path(field: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{field} must be the path of a font file, or a sequence of them, not {type(value).__name__}")
    return str(os.fspath(value))


def _font(field: str, value: Any) -> str | tuple[str, ...]:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return tuple(_path(field, each) for each in value)
    return _path(field, value)


class _TextField(Field[Any]):
    """A field that the picture depends on. A value that cannot be drawn is refused, and changes nothing."""

    def __set__(self, instance: Any, value: Any) -> None:
        with editing(instance):
            old = getattr(instance, self._store)
            super().__set__(instance, value)
            if getattr(instance, self._store) != old:
                try:
                    instance._redraw()  # noqa: SLF001
                except ValueError:
                    setattr(instance, self._store, old)
                    raise


class Label(Mesh):
    """Text that faces +Z, unlit. All of its quad can be hit, not only the ink.

    `size` is the font's em in world units. `anchor` is the place in the quad, from (0, 0) at top left to
    (1, 1), that lies at the node's origin; its x also sets how several lines line up. With a `width`, in the same
    units as `size`, the quad is exactly that wide and the text wraps inside it.

    `font` is a TrueType or OpenType file, or a sequence of them. Each character comes from the first that has it,
    then from the default, Source Sans Pro, and then from the system's fonts.

    A label's material is `layered`, so it stacks in tree order with the cards and labels that it lies on, and otherwise
    the nearer is on top.
    """

    text: Field[str] = _TextField("", _text)
    font: Field[str | tuple[str, ...] | None] = _TextField(None, optional(_font))
    size: Field[float] = _TextField(0.25, checks.positive)
    width: Field[float | None] = _TextField(None, optional(checks.positive))
    color: Field[Rgba] = _TextField(WHITE, rgba)
    background: Field[Rgba | None] = _TextField(None, optional(rgba))
    anchor: Field[Vec2] = _TextField((0.5, 0.5), checks.vec2)
    _ready = False
    _extent: Vec2

    def __init__(
        self,
        text: str,
        font: Font | Sequence[Font] | None = None,
        *,
        size: float = 0.25,
        width: float | None = None,
        color: Color = WHITE,
        background: Color | None = None,
        layered: bool = True,
        **fields: Any,
    ) -> None:
        given = {"text": text, "font": font, "size": size, "width": width, "color": color, "background": background}
        fields |= {name: value for name, value in given.items() if value is not getattr(Label, name).default}
        super().__init__(_BLANK, Material(unlit=True, layered=layered), **fields)
        self._ready = True
        self._redraw()

    @property
    def extent(self) -> Vec2:
        """The quad's width and height in the label's own units, with its margin round the text.

        Where ink would stick out, as tall marks may, the quad grows to hold it. This and `anchor` leave that part out.
        """
        return self._extent

    @property
    def geometry(self) -> Geometry:
        """The quad. One that you assign is copied, and shows the text at its uvs until the text next changes."""
        return self._geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        if (mesh := mesh_of("geometry", geometry)).is_on_gpu_only:
            raise ValueError("geometry cannot be a label's, because its positions are in a GpuArray")
        with editing(self):
            self._show(mesh.data, self._lay_out())

    def _unshare(self) -> None:
        super()._unshare()
        self.material = self.material.copy()

    def _lay_out(self) -> TextBlock:
        from pickframe_renderer.text.layout import lay_out  # here, so that only a program with text loads HarfBuzz

        paths = (self.font,) if isinstance(self.font, str) else self.font or ()
        width = None if self.width is None else self.width / self.size
        return lay_out(self.text, paths, width, min(max(self.anchor[0], 0), 1))

    def _redraw(self) -> None:
        if not self._ready:  # the constructor is still setting fields
            return
        block, (across, down) = self._lay_out(), self.anchor
        before, above, after, below = (side / EM * self.size for side in block.added)
        width = self.width or block.width / EM * self.size - before - after
        height = block.height / EM * self.size - above - below
        left, right = -across * width - before, (1 - across) * width + after
        top, bottom = down * height + above, (down - 1) * height - below
        if max(-left, right, top, -bottom) > limits.MAGNITUDE:
            raise ValueError(f"size and anchor put the label's corners past the limit of {limits.MAGNITUDE:g}")
        corners = np.array([(left, bottom, 0), (right, bottom, 0), (right, top, 0), (left, top, 0)], float)
        self._show(MeshData(corners, _QUAD.indices, _QUAD.normals, _QUAD.uvs), block)
        self._extent = width, height

    def _show(self, data: MeshData, block: TextBlock) -> None:
        drawable = TextDrawable(data, block, self.color, self.background)
        self._drawable, self._geometry = drawable, geometry_showing(drawable)
        self._changed()
