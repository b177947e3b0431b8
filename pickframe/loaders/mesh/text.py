"""Decodes the text of OBJ, MTL, STL and PLY files, none of which declares its encoding."""

# A model is nearly all digits, so there is little to guess from. Offering only the common encodings makes the guess
# right twice as often, and several times quicker. Latin-1 can decode any bytes.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1252", "cp1251", "cp932", "gb18030", "cp949", "cp950", "latin_1"]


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
