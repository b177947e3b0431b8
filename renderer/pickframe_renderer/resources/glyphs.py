"""Glyphs, and blocks of text made of them, in the form that text.wgsl reads. Lengths are texels, with y down."""

import hashlib
import itertools
from typing import NamedTuple, TypeAlias

import numpy as np

from pickframe_common.types import Array

EM = 128
"""Texels to the em. Beyond that size the shader steepens the edges, so they stay sharp."""

_LEVELS = 7  # down to two texels an em
_CLEARANCE = EM / 10  # between ink and a side that has grown, which leaves room for antialiasing
_MOST_ADDED = 2 * EM  # to a side of a block, so that a heap of marks cannot cover the scene


class Glyph:
    """A glyph's coverage, whose top left corner is at (`left`, `top`) from the pen. It never changes.

    `words` holds four for each mip level (width, height, first byte and 0), and then the levels at a byte a texel.
    `digest` is a hash of them, so a glyph has the same one when it is made again, or made in another process.
    """

    __slots__ = ("__weakref__", "digest", "height", "left", "top", "width", "words")

    def __init__(self, left: int, top: int, coverage: Array) -> None:
        self.left, self.top = left, top
        self.height, self.width = coverage.shape
        exact: Array = coverage
        levels = [coverage]
        while len(levels) < _LEVELS:
            # Padding, and not stretching, an odd side keeps the amount of ink the same at every level.
            even = np.zeros([side + side % 2 for side in exact.shape], np.float32)
            even[: len(exact), : exact.shape[1]] = exact
            exact = (even[::2, ::2] + even[::2, 1::2] + even[1::2, ::2] + even[1::2, 1::2]) / 4
            levels.append(np.rint(exact).astype(np.uint8))
        *starts, end = itertools.accumulate((level.size for level in levels), initial=16 * _LEVELS)
        header = np.array(
            [(*level.shape[::-1], start, 0) for level, start in zip(levels, starts, strict=True)], np.uint32
        )
        # The shader reads two words at a time, so one more follows the last texel.
        self.words = np.frombuffer(
            b"".join(part.tobytes() for part in (header, *levels)) + bytes(4 + -end % 4), np.uint32
        )
        self.digest = hashlib.blake2b(self.words.data, digest_size=16).digest()


Placed: TypeAlias = tuple[float, float, Glyph]
"""A glyph, after the x and y of its top left corner."""


class TextBlock(NamedTuple):
    """Lines of glyphs in a rectangle. The first line starts `top` below the rectangle's own top."""

    width: float
    height: float
    top: float
    line_height: float
    lines: list[list[Placed]]
    added: tuple[float, float, float, float] = (0, 0, 0, 0)
    """How much of the rectangle's left, top, right and bottom is there only to hold ink."""

    def holding_ink(self, keeps_width: bool) -> "TextBlock":
        """The block, grown on each side where ink sticks out, as the marks of Arabic and Thai may."""
        glyphs = itertools.chain.from_iterable(self.lines)
        beyond = [(-x, -y, x + glyph.width - self.width, y + glyph.height - self.height) for x, y, glyph in glyphs]
        sides = map(max, zip((0, 0, 0, 0), *beyond, strict=True))
        left, top, right, bottom = (min(side + _CLEARANCE, _MOST_ADDED) if side else 0 for side in sides)
        if keeps_width:
            left = right = 0
        if not (left or top or right or bottom):
            return self
        lines = [[(x + left, y + top, glyph) for x, y, glyph in line] for line in self.lines]
        size = left + self.width + right, top + self.height + bottom
        return TextBlock(*size, top + self.top, self.line_height, lines, (left, top, right, bottom))
