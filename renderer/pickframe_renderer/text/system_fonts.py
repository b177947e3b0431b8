"""The installed fonts, for characters that a text's own fonts lack. They are listed when the first is needed."""

import functools
import os
import warnings
from pathlib import Path

import uharfbuzz as hb
from find_system_fonts_filename import FindSystemFontsFilenameException, get_system_fonts_filename

from .fonts import Font, has_outlines

_FAMILY_NAME = 1  # its number in a font's table of names
_SUFFIXES = ".ttf", ".ttc", ".otf", ".otc"


@functools.lru_cache(maxsize=8192)
def system_font_with(characters: str) -> Font | None:
    """The installed font that has all these characters and best matches the default font, if there is one."""
    codes = list(map(ord, characters))
    for path, index in _faces():
        held = _codes(path, index)
        if all(code in held for code in codes):
            return _font(path, index)
    return None


@functools.lru_cache(maxsize=256)
def font_file(given: str) -> str:
    """The path of the installed font with this file name, whose suffix is optional. Any other path is unchanged."""
    if os.path.exists(given) or os.path.dirname(given):  # noqa: PTH110, PTH120
        return given
    name = given.lower()
    return next((path for path in _paths() if name in (Path(path).name.lower(), Path(path).stem.lower())), given)


@functools.cache
def _paths() -> list[str]:
    try:
        return sorted(get_system_fonts_filename())
    except (FindSystemFontsFilenameException, OSError, ValueError):  # no fontconfig, or a name that is not UTF-8
        home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111
        shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        files = (path for folder in (home, *shared.split(":")) for path in Path(folder, "fonts").rglob("*"))
        return sorted(str(path) for path in files if path.suffix.lower() in _SUFFIXES)


@functools.cache
def _faces() -> list[tuple[str, int]]:
    """Each face's file and its number there, best first."""
    if not _paths():
        warnings.warn("no fonts are installed, so some text shows as boxes: install one, or give `font`", stacklevel=1)
    ranked = []
    for path in _paths():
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
