"""Decodes the text of OBJ, MTL, STL and PLY files, none of which declares its encoding, and parses its lines."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from pickframe_common.types import Array

# A model is nearly all digits, so there is little to guess from. Offering only the common encodings makes the guess
# right twice as often, and several times quicker. Latin-1 can decode any bytes.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1252", "cp1251", "cp932", "gb18030", "cp949", "cp950", "latin_1"]
_WINDOWS_NAN = re.compile(r"1\.#(?:IND|INF|[QS]NAN|QO|IO|[RJ])\d*(?:e[-+]\d+)?|nan\(\w*\)", re.IGNORECASE)


class Text:
    """The text of a file. In `string`, every line ends in a line feed alone."""

    def __init__(self, data: bytes) -> None:
        from charset_normalizer import from_bytes

        # Rows of numbers and slashes look like noise to the library, so it may reject no encoding for that.
        matches = from_bytes(data, cp_isolation=_UNICODE + _CODE_PAGES, threshold=float("inf"))
        # It ranks by likeness to prose, which a name such as "m²" lacks. Valid UTF-8 is seldom so by chance.
        match = next((each for each in matches if each.encoding == "utf_8" and each.multi_byte_usage), matches.best())
        if match is None:
            raise ValueError("it is not text")
        self._encoding = match.encoding
        # Files that were joined have byte order marks inside, and old programs pad the end.
        string = str(match).replace("\ufeff", "").rstrip("\0\x1a")
        self.string = string.replace("\r\n", "\n").replace("\r", "\n")

    def spellings(self, name: str) -> tuple[bytes, bytes]:
        """Return a name from this text in UTF-8, and as the file's own bytes, which a wrong guess cannot spoil."""
        return name.encode(), name.encode(self._encoding, "replace")

    def readings(self, name: str) -> list[str]:
        """Return all that a name's bytes could stand for, to be matched with the names that exist."""
        own = self.spellings(name)[1]
        if name.isascii() or self._encoding.startswith("utf"):
            return [name]
        return [name, own.decode("utf-8", "surrogateescape"), *(own.decode(page, "replace") for page in _CODE_PAGES)]


def normalize_nans(text: str) -> str:
    """Replace the Windows spellings of NaN and infinity, such as 1.#IND00, with "nan"."""
    return _WINDOWS_NAN.sub("nan", text) if ".#" in text or "n(" in text else text


def numbers(lines: Iterable[str]) -> Array:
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
