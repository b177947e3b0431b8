"""Text on a quad."""

import copy
import functools
import math
import os
import unicodedata
from importlib import resources
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pickframe_common import checks
from pickframe_common.fields import Field, instance_of, optional
from pickframe_common.types import Vec2
from pickframe_renderer import limits, plane
from pickframe_renderer.resources.colors import WHITE, Color, Rgba, rgba
from pickframe_renderer.resources.material import WholeQuadMaterial

from .mesh import Mesh
from .tree import editing

_PIXELS = 192  # to the em: sharp up to that size on the screen, and mip levels take care of the rest
_SHORT = 5  # square ems. Longer text is seldom shown huge, and gets half the pixels and a quarter of the memory.
_FEWEST_PIXELS = 16
_LINE = 1.25  # ems from one baseline to the next
_PADDING = 0.3  # ems left and right; half as much above and below
_LONGEST = 10_000  # characters

Font = str | os.PathLike[str]


def _text(field: str, value: Any) -> str:
    text = instance_of(str)(field, value)
    limits.refuse_past(_LONGEST, len(text), "characters in a label's text")
    return text


def _font(field: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{field} must be the path of a font file, not {type(value).__name__}")
    return str(os.fspath(value))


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
    (1, 1), that lies at the node's origin; its x also sets how several lines line up. `font` is a font file;
    the default, Source Sans Pro, has accented Latin, Greek and Cyrillic.

    Labels stack in tree order, like the cards they are written on. For signs that may pass in front of one
    another, give `layered=False`, and the nearer is on top.
    """

    text: Field[str] = _TextField("", _text)
    font: Field[str | None] = _TextField(None, optional(_font))
    size: Field[float] = _TextField(0.25, checks.positive)
    color: Field[Rgba] = _TextField(WHITE, rgba)
    background: Field[Rgba | None] = _TextField(None, optional(rgba))
    anchor: Field[Vec2] = _TextField((0.5, 0.5), checks.vec2)
    _ready = False

    def __init__(
        self,
        text: str,
        font: Font | None = None,
        *,
        size: float = 0.25,
        color: Color = WHITE,
        background: Color | None = None,
        layered: bool = True,
        **fields: Any,
    ) -> None:
        material = WholeQuadMaterial(unlit=True, layered=layered)
        super().__init__(
            plane(), material, text=text, font=font, size=size, color=color, background=background, **fields
        )
        self._ready = True
        self._redraw()

    def _unshare(self) -> None:
        self.material = self.material.copy(texture=copy.copy(self.material.texture))

    def _redraw(self) -> None:
        if not self._ready:  # the constructor is still setting fields
            return
        lines = unicodedata.normalize("NFC", self.text).expandtabs(4).splitlines() or [""]
        width = max(map(_load(self.font, _PIXELS).getlength, lines)) / _PIXELS + 2 * _PADDING
        height = len(lines) * _LINE + _PADDING
        em = _PIXELS if width * height <= _SHORT else _PIXELS // 2
        em = min(em, int(0.95 * limits.TEXTURE_SIDE / max(width, height)), int(4096 / math.sqrt(width * height)))
        if em < _FEWEST_PIXELS:
            raise ValueError(f"text of {width:.0f} by {height:.0f} ems is too large for one label: break it up")

        font = _load(self.font, em)
        ink = Image.new("L", (math.ceil(width * em), math.ceil(height * em)))
        draw, lean = ImageDraw.Draw(ink), min(max(self.anchor[0], 0), 1)
        for number, line in enumerate(lines):
            x = _PADDING * em + lean * (ink.width - 2 * _PADDING * em - font.getlength(line))
            draw.text((x, (_PADDING / 2 + (number + 0.5) * _LINE) * em), line, 255, font, anchor="lm")
        letters = Image.new("RGBA", ink.size, _bytes(self.color))
        letters.putalpha(ink.point(lambda coverage: round(coverage * self.color[3])))
        if self.background:
            letters = Image.alpha_composite(Image.new("RGBA", ink.size, _bytes(self.background)), letters)

        width, height = ink.width / em * self.size, ink.height / em * self.size
        quad = plane(width, height)
        quad.positions = np.add(quad.positions, ((0.5 - self.anchor[0]) * width, (self.anchor[1] - 0.5) * height, 0))
        self.geometry, self.material.texture = quad, letters


def _bytes(color: Rgba) -> tuple[int, ...]:
    return tuple(round(part * 255) for part in color)


@functools.lru_cache(maxsize=8)
def _load(font: str | None, pixels: int) -> ImageFont.FreeTypeFont:
    default = resources.files("font_source_sans_pro") / "files" / "SourceSansPro-Regular.otf"
    try:
        return ImageFont.truetype(font or str(default), pixels)
    except OSError as error:
        raise ValueError(f"font {font!r} cannot be read: {error}") from error
