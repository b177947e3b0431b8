"""Breaking text into lines, and placing their glyphs on a padded page."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from unicode_segmentation_rs import graphemes, line_break_units

from pickframe_renderer import limits
from pickframe_renderer.resources.glyphs import EM, Placed, TextBlock

from .fonts import default_font, load_font, recent_glyph
from .shaping import Run, Shaped, itemize, shape
from .system_fonts import font_file

_LINE = 1.25  # ems from one baseline to the next
_PADDING = 0.3  # ems left and right; half as much above and below
_ROUNDING = 1e-6  # ems. Text still fits a width that was read from it.
_HANGING = " \u3000\u200b"  # spaces that take no room at the end of a wrapped line
_SOFT_HYPHEN = "\xad"
_SURROGATES = re.compile("[\ud800-\udfff]")  # as in the name of a file that is not UTF-8


def lay_out(text: str, font_paths: tuple[str, ...], width: float | None, lean: float) -> TextBlock:
    """Set text in a block `width` ems wide, or as wide as it needs. Lines `lean` from 0, left, to 1, right."""
    fonts = *(load_font(font_file(path)) for path in font_paths if path), default_font()
    text = unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text)).expandtabs(4)
    lines: list[list[Shaped]] = []
    for paragraph in text.splitlines() or [""]:
        runs = itemize(paragraph, fonts)
        whole = shape(paragraph, runs, 0, len(paragraph))
        if width is None or _length(whole) <= width - 2 * _PADDING + _ROUNDING:
            lines.append(whole)
        else:
            lines += _wrapped(paragraph, runs, whole, width - 2 * _PADDING + _ROUNDING)
    lengths, height = list(map(_length, lines)), len(lines) * _LINE + _PADDING
    keeps_width = width is not None
    if width is None:
        width = max(0, *lengths) + 2 * _PADDING
    if max(width, height) > limits.TEXT_SIDE:
        raise ValueError(
            f"text of {width:,.0f} by {height:,.0f} ems is too large for one label, whose width and height are "
            f"at most {limits.TEXT_SIDE:,} times its size"
        )
    placed = []
    for number, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        left = _PADDING + lean * (width - 2 * _PADDING - length)
        placed.append(list(_placed(line, left, _PADDING / 2 + (number + 0.5) * _LINE + fonts[0].middle)))
    return TextBlock(width * EM, height * EM, _PADDING / 2 * EM, _LINE * EM, placed).holding_ink(keeps_width)


def _length(line: list[Shaped]) -> float:
    return sum([glyph.advance for glyph in line])


def _placed(line: list[Shaped], pen: float, baseline: float) -> Iterator[Placed]:
    for font, number, _, advance, x_offset, y_offset in line:
        if glyph := recent_glyph(font, number):
            yield (pen + x_offset) * EM + glyph.left, (baseline - y_offset) * EM + glyph.top, glyph
        pen += advance


def _wrapped(paragraph: str, runs: list[Run], whole: list[Shaped], room: float) -> Iterator[list[Shaped]]:
    """Fill each line in turn. It is then shaped again, since letters neither join nor kern across a break."""
    advances = [0.0] * len(paragraph)
    for glyph in whole:
        advances[glyph.character] += glyph.advance
    before = [0.0, *itertools.accumulate(advances)]
    start = inked = 0  # of the line: its first character, and the end of its last that is not a space
    for word in _words(paragraph):
        pieces = [word]
        if before[word[1]] - before[word[0]] > room:  # it starts a line, and then breaks between any two graphemes
            ends = itertools.accumulate(map(len, graphemes(paragraph[slice(*word)], True)), initial=word[0])
            pieces = list(itertools.pairwise(ends))
        for first, last in pieces:
            needed = word[1] if first == word[0] else last
            if inked > start and before[needed] - before[start] > room:
                yield shape(paragraph, runs, start, inked)
                start = first
            inked = last
    yield shape(paragraph, runs, start, inked)


def _words(paragraph: str) -> Iterator[tuple[int, int]]:
    """The stretches between the places where Unicode lets a line break, less their trailing spaces."""
    start = end = 0
    for unit in line_break_units(paragraph):
        end += len(unit)
        if unit.endswith(_SOFT_HYPHEN) and end < len(paragraph):  # no hyphen would be drawn there
            continue
        if word := paragraph[start:end].rstrip(_HANGING):
            yield start, start + len(word)
        start = end
