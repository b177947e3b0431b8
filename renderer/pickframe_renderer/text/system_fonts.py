"""The installed fonts, for characters that a text's own fonts lack. They are listed when the first is needed."""

import functools
import warnings

import uharfbuzz as hb
from find_system_fonts_filename import FindSystemFontsFilenameException, get_system_fonts_filename

from .fonts import Font, has_outlines

_FAMILY_NAME = 1  # its number in a font's table of names


@functools.lru_cache(maxsize=8192)
def system_font_with(characters: str) -> Font | None:
    """The plainest font that has all of them."""
    codes = list(map(ord, characters))
    for path, index in _faces():
        held = _codes(path, index)
        if all(code in held for code in codes):
            return _font(path, index)
    return None


@functools.cache
def _faces() -> list[tuple[str, int]]:
    """Each face's file and its number there, best first."""
    try:
        paths = get_system_fonts_filename()
    except (FindSystemFontsFilenameException, OSError) as error:
        warnings.warn(f"the system's fonts cannot be listed, so some text shows as boxes: {error}", stacklevel=1)
        return []
    ranked = []
    for path in paths:
        for index in range(_face(path, 0).count):
            face = _face(path, index)
            family = (face.get_name(_FAMILY_NAME) or "").lower()
            # macOS's font of last resort claims every character, and draws a box for each.
            if has_outlines(face) and "lastresort" not in family.replace(" ", ""):
                ranked.append((_rank(face, family), path, index))
    return [(path, index) for _, path, index in sorted(ranked)]


def _rank(face: hb.Face, family: str) -> tuple[object, ...]:
    """Lowest for what best suits the default font: upright, regular and sans-serif, and able to join its letters."""
    style = hb.Font(face).get_style_value
    return (
        face.has_color_layers or face.has_color_paint or face.has_color_png or face.has_color_svg,
        bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE)),
        round(abs(style(hb.StyleTag.WEIGHT) - 400) / 200),
        abs(style(hb.StyleTag.WIDTH) - 100),
        {"GSUB", "morx"}.isdisjoint(face.table_tags),
        "mono" in family,
        not any(word in family for word in ("sans", "gothic", "segoe ui", "arial", "helvetica")),
        family,
    )


def _face(path: str, index: int) -> hb.Face:
    """A file that cannot be read gives a face with nothing in it."""
    try:
        return hb.Face(hb.Blob.from_file_path(path), index)
    except (hb.HarfBuzzError, UnicodeError):
        return hb.Face(hb.Blob(b""))


@functools.cache
def _codes(path: str, index: int) -> hb.Set:
    return _face(path, index).unicodes


@functools.cache
def _font(path: str, index: int) -> Font:
    return Font(_face(path, index), path)
