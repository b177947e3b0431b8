"""Parses the numbers and statements of text formats."""

import itertools
import re

import numpy as np

from pickframe_common.types import Array

_WINDOWS_NAN = re.compile(r"1\.#(?:IND|INF|[QS]NAN|QO|IO|[RJ])\d*(?:e[-+]\d+)?|nan\(\w*\)", re.IGNORECASE)


def normalize_nans(text: str) -> str:
    """Replace the Windows spellings of NaN and infinity, such as 1.#IND00, with "nan"."""
    return _WINDOWS_NAN.sub("nan", text) if ".#" in text or "n(" in text else text


def numbers(lines: list[str]) -> Array:
    """Parse every word of the lines into one flat array of floats."""
    try:
        return np.fromiter(map(float, itertools.chain.from_iterable(map(str.split, lines))), np.float64)
    except ValueError as error:
        word = str(error).partition(": ")[2][:40]  # Python has quoted and escaped it.
        hint = "; a decimal mark must be a point" if "," in word else ""
        raise ValueError(f"it has text where a number should be: {word}{hint}") from error


def statement(line: str) -> tuple[str, str]:
    """Split a line into its keyword and the rest. A part that is absent is empty."""
    words = [*line.split(None, 1), "", ""]
    return words[0], words[1].rstrip()
