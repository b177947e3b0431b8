"""Font files, and their glyphs as pictures."""

import functools
import weakref
from importlib import resources
from pathlib import Path

import numpy as np
import uharfbuzz as hb

from pickframe_renderer.resources.glyphs import EM, Glyph

_OUTLINE_TABLES = frozenset(("glyf", "CFF ", "CFF2"))
_LARGEST_GLYPH = 64  # square ems


class Font:
    """One face of a font file. Any thread may use it."""

    def __init__(self, face: hb.Face, path: str) -> None:
        self.path = path
        self.shaper = hb.Font(face)
        self.unit: float = 1 / face.upem  # ems
        extents = self.shaper.get_font_extents("ltr")
        self.middle: float = (extents.ascender + extents.descender) / 2 * self.unit  # ems above the baseline
        self._in_use: weakref.WeakValueDictionary[int, Glyph] = weakref.WeakValueDictionary()

    def has(self, characters: str) -> bool:
        return all(map(self.shaper.get_nominal_glyph, map(ord, characters)))

    def glyph(self, number: int) -> Glyph | None:
        """The picture of a glyph, which all the text that shows it shares. None if it has no ink."""
        glyph = self._in_use.get(number) or self._rasterize(number)
        return glyph and self._in_use.setdefault(number, glyph)

    def _rasterize(self, number: int) -> Glyph | None:
        box = self.shaper.get_glyph_extents(number)
        if not (box and box.width and box.height):
            return None
        if abs(box.width * box.height) * self.unit**2 > _LARGEST_GLYPH:
            raise ValueError(f"font {self.path!r} has a glyph of more than {_LARGEST_GLYPH} square ems")
        raster = hb.RasterDraw()
        raster.transform = EM * self.unit, 0, 0, -EM * self.unit, 0, 0
        raster.draw_glyph(self.shaper, number)
        image = raster.render()
        if not (image and image.buffer):
            return None
        left, top, width, height, stride = image.extents
        return Glyph(left, top, np.frombuffer(image.buffer, np.uint8).reshape(height, stride)[:, :width])


recent_glyph = functools.lru_cache(maxsize=512)(Font.glyph)
"""As `Font.glyph`. It also keeps the last few that no text shows, for a text that keeps changing."""


def has_outlines(face: hb.Face) -> bool:
    return not _OUTLINE_TABLES.isdisjoint(face.table_tags)


@functools.lru_cache(maxsize=32)
def load_font(path: str) -> Font:
    """The first face of a file. It is read, not mapped, since a user's file may be overwritten while it is shown."""
    try:
        face = hb.Face(hb.Blob(Path(path).read_bytes()))
    except (OSError, ValueError) as error:
        raise ValueError(f"font {path!r} cannot be read: {error}") from error
    if not has_outlines(face):
        raise ValueError(f"font {path!r} cannot be read: it is not a TrueType or OpenType font with outlines")
    return Font(face, path)


@functools.cache
def default_font() -> Font:
    return load_font(str(resources.files("font_source_sans_pro") / "files" / "SourceSansPro-Regular.otf"))
