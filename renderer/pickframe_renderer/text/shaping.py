"""Splitting a paragraph into runs of one font, script and direction, and shaping them with HarfBuzz."""

import bisect
import functools
import itertools
import unicodedata
from operator import attrgetter
from typing import NamedTuple

import uharfbuzz as hb
from unicode_segmentation_rs import graphemes

from .bidi_adapter import bidi_levels
from .fonts import Font
from .system_fonts import system_font_with


class Run(NamedTuple):
    """Characters of a paragraph that are shaped together."""

    start: int
    end: int
    font: Font
    level: int  # odd for right to left


class Shaped(NamedTuple):
    """One glyph of a line. Lengths are ems, with y up."""

    font: Font
    number: int
    character: int  # the index in the paragraph of the first character that it shows
    advance: float
    x_offset: float
    y_offset: float


def itemize(paragraph: str, fonts: tuple[Font, ...]) -> list[Run]:
    """The runs, in reading order. Each grapheme takes the first of `fonts` that has it, or else a system font."""
    if paragraph.isascii() and fonts[0].has(paragraph):
        return [Run(0, len(paragraph), fonts[0], 0)]
    levels, runs = bidi_levels(paragraph), list[Run]()
    start, script, font = 0, None, fonts[0]
    for grapheme in graphemes(paragraph, True):
        own, end = _script(grapheme[0]), start + len(grapheme)
        font = _font_for(grapheme, fonts, font)
        if runs and (runs[-1].font, runs[-1].level) == (font, levels[start]) and own in (None, script or own):
            runs[-1], script = runs[-1]._replace(end=end), script or own
        else:
            runs.append(Run(start, end, font, levels[start]))
            script = own
        start = end
    return runs


def shape(paragraph: str, runs: list[Run], start: int, end: int) -> list[Shaped]:
    """The glyphs of the line `paragraph[start:end]`, from left to right."""
    codes, glyphs = list(map(ord, paragraph[start:end])), list[Shaped]()
    low, high = (
        bisect.bisect_right(runs, start, key=attrgetter("end")),
        bisect.bisect_left(runs, end, key=attrgetter("start")),
    )
    for run in _in_visual_order(runs[low:high] if start < end else []):
        buffer, first, unit = hb.Buffer(), max(run.start, start), run.font.unit
        buffer.add_codepoints(codes, first - start, min(run.end, end) - first)
        buffer.direction = "rtl" if run.level % 2 else "ltr"
        buffer.guess_segment_properties()
        hb.shape(run.font.shaper, buffer)
        glyphs += [
            Shaped(
                run.font, it.codepoint, start + it.cluster, at.x_advance * unit, at.x_offset * unit, at.y_offset * unit
            )
            for it, at in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        ]
    return glyphs


def _in_visual_order(runs: list[Run]) -> list[Run]:
    """Rule L2 of the bidirectional algorithm: from the highest level down, reverse each stretch that reaches it."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        stretches = itertools.groupby(runs, lambda run: run.level >= level)  # noqa: B023
        runs = [run for reaches, stretch in stretches for run in list(stretch)[:: -1 if reaches else 1]]
    return runs


def _font_for(grapheme: str, fonts: tuple[Font, ...], previous: Font) -> Font:
    """The `previous` grapheme's font comes before other system fonts, so that a word stays in one."""
    seen = "".join(filter(_needs_glyph, grapheme))
    if not seen:
        return previous
    for wanted in seen, seen[0]:  # a letter whose marks no font has is still better than a box
        if font := next((font for font in (*fonts, previous) if font.has(wanted)), None) or system_font_with(wanted):
            return font
    return fonts[0]


def _needs_glyph(character: str) -> bool:
    """Joiners, marks of direction and variation selectors only steer the shaping."""
    is_format = unicodedata.category(character) == "Cf" and unicodedata.bidirectional(character) not in ("AN", "AL")
    return not (is_format or "VARIATION SELECTOR" in unicodedata.name(character, ""))


@functools.lru_cache(maxsize=4096)
def _script(character: str) -> str | None:
    """The script, or None for characters that scripts share, such as digits and spaces."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
