"""Parses a PLY file into a table of named columns for each element."""

import codecs
import re
import struct
from typing import NamedTuple

import numpy as np

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.mesh.text import Text, normalize_nans, numbers, statement
from pickframe.loaders.progress import Progress
from pickframe_common.types import Array
from pickframe_renderer.limits import TRIANGLES, VERTICES, refuse_past

_HEADER_BYTES = 2**16
_START = re.compile(rb"(?:^|[\r\n])[ \t]*ply\b", re.IGNORECASE)
_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(?:\r\n|\n|\r|\Z)", re.IGNORECASE)
_ROW = re.compile(r"\s*[-+.\d]")
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = {
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "float": "f",
    "double": "d",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
    "float64": "d",
}


class Table(NamedTuple):
    """Holds an element's properties by name. For a list property, `values` has the items of all rows end to end."""

    values: dict[str, Array]
    lengths: dict[str, Array]

    def columns(self, *names: str) -> Array | None:
        """Return these properties as the columns of one array, or None if any is absent or is a list."""
        if all(name in self.values and name not in self.lengths for name in names):
            return np.column_stack([self.values[name] for name in names])
        return None


class _Element(NamedTuple):
    """An element as the header declares it."""

    rows: int
    properties: dict[str, str]
    """The struct code of each property. A list has two: one for its length, then one for its items."""


class Header:
    """The parsed header: the format, the elements in order, and the name of the texture file."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.format = self.texture_file = ""
        self.elements: dict[str, _Element] = {}
        for line in text.string.split("\n"):
            match line.lower().split():
                case ["format", kind, *_] if kind in _ORDERS:
                    self.format = kind
                case ["element", name, rows] if rows.isdecimal() and len(rows) < 30 and name not in self.elements:
                    properties: dict[str, str] = {}
                    self.elements[name] = _Element(int(rows), properties)
                case ["property", *types, name] if self.elements and name not in properties and _codes(types):
                    properties[name] = _codes(types)
                case ["comment", key, *_] if key == "texturefile":
                    self.texture_file = statement(statement(line)[1])[1]
                case [] | ["comment" | "obj_info", *_]:
                    pass
                # Some exporters sign a file with no "comment". Only what looks like a declaration has to be sound.
                case [key, *words] if key in ("format", "element", "property") or _codes(words[:-1]):
                    raise ValueError(f"its header has a line that is not PLY: {quoted(line)}")
        if not self.format or "vertex" not in self.elements:
            raise ValueError("its header lacks a format or a vertex element")
        if any(element.rows and not element.properties for element in self.elements.values()):
            raise ValueError("its header has an element without properties")


def _codes(types: list[str]) -> str:
    match types:
        case [value] if value in _CODES:
            return _CODES[value]
        case ["list", length, value] if value in _CODES and _CODES.get(length, "f") not in "fd":
            return _CODES[length] + _CODES[value]
    return ""


def read_tables(data: bytes, progress: Progress, faults: list[str]) -> tuple[dict[str, Table], Header]:
    """Return the elements that have rows, and the header."""
    if b"\0" in data[:4]:  # A header in UTF-16 has no binary body, so the whole file is text.
        data = Text(data).string.encode()
    if not _START.search(data.removeprefix(codecs.BOM_UTF8)[:_HEADER_BYTES]):
        raise ValueError("it is not a PLY file")
    if not (end := _END.search(data, 0, _HEADER_BYTES)):
        raise ValueError(f"it has no end_header in its first {_HEADER_BYTES:,} bytes")
    header, body = Header(Text(data[: end.start()])), data[end.end() :]
    order, least = _ORDERS[header.format], 0
    elements = {name: element for name, element in header.elements.items() if element.rows}
    for name, (rows, properties) in elements.items():
        least += rows * sum(_size(order, codes[0]) for codes in properties.values())
        if least > len(body):
            raise ValueError(f"it claims {rows:,} of {quoted(name)} but is cut short, at {len(body):,} bytes")
        refuse_past(VERTICES if name == "vertex" else TRIANGLES, rows, f"of {quoted(name)}")

    lines = [] if order else [line for line in normalize_nans(str(body, "latin-1")).splitlines() if line.strip()]
    tables, at = {}, 0
    for name, element in elements.items():
        with located(quoted(name)):
            source: bytes | Array
            if order:
                source, offsets = body, _binary_rows(element, order, body, at, progress)
                at = int(offsets[-1])
            else:
                if len(own := lines[at : at + element.rows]) < element.rows:
                    raise ValueError(f"it claims {element.rows:,} but is cut short, at {len(own):,}")
                source, offsets = numbers(own), np.cumsum([0, *(len(line.split()) for line in own)])
                at += element.rows
            tables[name] = _table(element, order, source, offsets)
        progress.reach(0.7 * at / len(body if order else lines))
    if surplus := sum(bool(_ROW.match(line)) for line in lines[at:]):
        faults.append(f"it has {surplus:,} more rows than its header declares, which are ignored")
    return tables, header


def _size(order: str, code: str) -> int:
    """Return the size of one value: in bytes for a binary file, and in words for ASCII."""
    return struct.calcsize(order + code) if order else 1


def _binary_rows(element: _Element, order: str, body: bytes, start: int, progress: Progress) -> Array:
    """Return the byte offset at which each row starts, followed by the one at which the last ends."""

    def walk(at: int) -> tuple[int, list[tuple[int, str, int]]]:
        lists = []
        for codes in element.properties.values():
            if len(codes) == 2:
                (length,) = struct.unpack_from(order + codes[0], body, at)
                lists.append((at, order + codes[0], length))
                at += struct.calcsize(f"{order}{length}{codes[1]}")
            at += struct.calcsize(order + codes[0])
        if at > len(body):
            raise struct.error
        return at, lists

    try:
        end, lists = walk(start)
        rows, stride = element.rows, end - start
        # Nearly always every row is laid out like the first, which spares walking them all.
        if start + rows * stride <= len(body) and all(
            (np.ndarray(rows, code, body, at, stride) == length).all() for at, code, length in lists
        ):
            return start + stride * np.arange(rows + 1)
        offsets = [start]
        for _ in range(rows):
            offsets.append(walk(offsets[-1])[0])
            progress.reach(0.7 * offsets[-1] / len(body))
    except struct.error as error:
        raise ValueError("it is cut short, or a list in it has a wrong length") from error
    return np.array(offsets)


def _table(element: _Element, order: str, source: bytes | Array, offsets: Array) -> Table:
    """Read one property of all rows at a time, from bytes or from the numbers of ASCII text."""
    at, ends, table = offsets[:-1].copy(), offsets[1:], Table({}, {})

    def take(code: str, counts: Array | None = None) -> Array:
        size = _size(order, code)
        wanted = 1 if counts is None else counts
        if (short := (wanted < 0) | (wanted > (ends - at) // size)).any():
            raise ValueError(f"row {short.argmax():,} is cut short")
        places = at
        if counts is not None:
            places = (at - size * (counts.cumsum() - counts)).repeat(counts) + size * np.arange(counts.sum())
        # The view of bytes has a value starting at every byte, since rows are not aligned.
        everywhere = np.ndarray(len(source) - size + 1, order + code, source, 0, 1) if order and len(places) else source
        values: Array = np.asarray(everywhere)[places] if len(places) else np.empty(0)
        at[:] += size * wanted
        return values.astype(np.float64 if code in "fd" else np.int64)

    for name, codes in element.properties.items():
        name = name.removeprefix("diffuse_")
        if len(codes) == 2:
            table.lengths[name] = take(codes[0])
        table.values[name] = take(codes[-1], table.lengths.get(name))
    return table
