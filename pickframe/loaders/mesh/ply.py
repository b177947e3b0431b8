"""Reads binary and ASCII PLY files into a table of named columns for each element, and those as nodes."""

import codecs
import re
import struct
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.formats import UNPACK_SPLATS
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.materials import MtlLibrary, MtlMaterial, vertex_colors
from pickframe.loaders.mesh.polygons import retriangulate_concave, triangle_fans
from pickframe.loaders.mesh.text import Text, normalize_nans, numbers, statement
from pickframe.loaders.nonfinite import finite_normals, finite_unused, point_cloud
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, Texture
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
_UV_NAMES = (("texture_u", "texture_v"), ("u", "v"), ("s", "t"), ("texture_s", "texture_t"))
_COLOR_NAMES = (("red", "green", "blue", "alpha"), ("red", "green", "blue"), "rgba", "rgb")
_HARMONIC_0 = 0.28209479177387814  # the constant spherical harmonic, which a Gaussian splat's f_dc multiplies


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
        if "packed_position" in self.elements["vertex"].properties:
            raise ValueError(f"it is a compressed PLY of Gaussian splats, which is not read; {UNPACK_SPLATS}")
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
    for (name, element), share in progress.shares(elements.items(), 0.05, 0.7):
        with located(quoted(name)):
            source: bytes | Array
            if order:
                source, offsets = body, _binary_rows(element, order, body, at, share.part(0, 0.5))
                at = int(offsets[-1])
            else:
                if len(own := lines[at : at + element.rows]) < element.rows:
                    raise ValueError(f"it claims {element.rows:,} but is cut short, at {len(own):,}")
                source = numbers(share.over(own, 0, 0.5))
                offsets = np.cumsum([0, *(len(line.split()) for line in own)])
                at += element.rows
            tables[name] = _table(element, order, source, offsets, share.part(0 if order else 0.8, 1))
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
        for _ in progress.over(range(rows)):
            offsets.append(walk(offsets[-1])[0])
    except struct.error as error:
        raise ValueError("it is cut short, or a list in it has a wrong length") from error
    return np.array(offsets)


def _table(element: _Element, order: str, source: bytes | Array, offsets: Array, progress: Progress) -> Table:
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

    for name, codes in progress.over(element.properties.items()):
        name = name.removeprefix("diffuse_")
        if len(codes) == 2:
            table.lengths[name] = take(codes[0])
        table.values[name] = take(codes[-1], table.lengths.get(name))
    return table


def read_ply(folder: ModelFolder, budget: Budget, progress: Progress, faults: list[str]) -> list[Node]:
    """Return a mesh of the faces and lines of the edges. A file with neither gives its vertices as points."""
    tables, header = read_tables(folder.read_model(), progress, faults)
    if (vertex := tables.get("vertex")) is None:
        return []
    if (positions := vertex.columns("x", "y", "z")) is None:
        raise ValueError("its vertices lack x, y and z")
    texture = None
    if header.texture_file:
        texture = MtlLibrary(header.text, folder, budget, faults).texture(header.texture_file)
    nodes: list[Node] = []
    if "face" in tables:
        nodes.append(_mesh(positions, vertex, tables["face"], texture, progress))
    if "tristrips" in tables:
        nodes.append(_mesh(positions, vertex, _strip_faces(tables["tristrips"]), texture, progress))
    if "edge" in tables:
        nodes.append(_lines(positions, vertex, tables["edge"]))
    return nodes or [point_cloud(positions, _colors(vertex))]


def _colors(table: Table) -> Array | None:
    colors = _first(table, _COLOR_NAMES)
    if colors is None and (harmonics := table.columns("f_dc_0", "f_dc_1", "f_dc_2")) is not None:
        colors = np.clip(0.5 + _HARMONIC_0 * harmonics, 0, 1)
    return vertex_colors(colors)


def _faces_win(faces: Array, vertices: Array | None) -> bool:
    """MeshLab gives every vertex of a mesh with coloured faces one and the same colour, and the other way round."""
    if vertices is None:
        return True
    return bool((vertices == vertices[0]).all()) and (_is_blank(vertices) or not _is_blank(faces))


def _is_blank(colors: Array) -> bool:
    """Whether all are the same white or grey."""
    return bool((colors[:, :3] == colors[0, 0]).all())


def _first(table: Table, choices: Iterable[Iterable[str]]) -> Array | None:
    """Return the columns of the first choice of names that the table has."""
    return next((found for names in choices if (found := table.columns(*names)) is not None), None)


def _indices(what: str, values: Array, count: int) -> Array:
    if (values != values.astype(np.int64)).any():
        raise ValueError(f"its {what} have a vertex number that is not whole")
    return checks.indices(what, values.astype(np.int64), count)


def _lines(positions: Array, vertex: Table, edge: Table) -> Lines:
    if (ends := edge.columns("vertex1", "vertex2")) is None:
        raise ValueError("its edges lack vertex1 and vertex2")
    ends = _indices("edges", ends, len(positions))
    if (colors := _colors(edge)) is None and (at_ends := _colors(vertex)) is not None:
        colors = at_ends[ends].mean(axis=1)
    return Lines(positions[ends], colors=colors)


def _index_list(table: Table) -> str:
    """Return the name of the list that holds the vertices of each face or strip."""
    names = [name for name in table.lengths if name in ("vertex_index", "vertex_indices")] or list(table.lengths)
    if not names:
        raise ValueError("its faces lack vertex_indices")
    return names[0]


def _rows(table: Table, rows: Array) -> Table:
    """Return the rows that a mask selects."""
    values = {
        name: column[rows.repeat(table.lengths[name]) if name in table.lengths else rows]
        for name, column in table.values.items()
    }
    return Table(values, {name: lengths[rows] for name, lengths in table.lengths.items()})


def _strip_faces(strips: Table) -> Table:
    """Unroll triangle strips into faces. A strip ends at -1, or at the end of its row."""
    name = _index_list(strips)
    indices = np.insert(strips.values[name], strips.lengths[name].cumsum(), -1)
    places = np.arange(len(indices))
    place_in_strip = places - np.maximum.accumulate(np.where(indices == -1, places, -1)) - 1
    last = places[place_in_strip >= 2]
    refuse_past(TRIANGLES, len(last), "triangles")
    odd = place_in_strip[last] % 2  # Every second triangle of a strip is wound the other way.
    a, b, c = indices[last - 2 + odd], indices[last - 1 - odd], indices[last]
    # Strips are stitched together by repeating a vertex.
    triangles = np.column_stack([a, b, c])[(a != b) & (b != c) & (a != c)]
    return Table({name: triangles.ravel()}, {name: np.full(len(triangles), 3)})


def _mesh(positions: Array, vertex: Table, face: Table, texture: Texture | None, progress: Progress) -> Mesh:
    name = _index_list(face)
    if not (has_area := face.lengths[name] >= 3).any():
        raise ValueError("no face has three vertices")
    if not has_area.all():
        face = _rows(face, has_area)
    corners, counts = _indices("faces", face.values[name], len(positions)), face.lengths[name] - 2
    positions = finite_unused(positions, corners)
    refuse_past(TRIANGLES, int(counts.sum()), "triangles")
    progress.reach(0.75)
    # Corners are numbered in the file's order here, since each may have a uv or a colour of its own.
    triangles = retriangulate_concave(positions[corners], triangle_fans(np.arange(len(corners)), counts), counts)
    progress.reach(0.85)

    uvs = _first(vertex, _UV_NAMES)
    columns = {
        "positions": positions,
        "normals": vertex.columns("nx", "ny", "nz"),
        "uvs": uvs,
        "colors": _colors(vertex),
    }
    own: dict[str, Array] = {}
    if "texcoord" in face.lengths and (mapped := face.lengths["texcoord"] == 2 * (counts + 2)).any():
        own["uvs"] = np.zeros((len(corners), 2))
        given = face.values["texcoord"][mapped.repeat(face.lengths["texcoord"])]
        own["uvs"][mapped.repeat(counts + 2)] = given.reshape(-1, 2)
    if texture is not None and (own or uvs is not None):
        columns["colors"] = None  # scanners store the same colours both ways, and the product would be too dark
    elif (colors := _colors(face)) is not None and _faces_win(colors, columns["colors"]):
        own["colors"] = colors.repeat(counts + 2, axis=0)
    if own:  # a vertex is split where its corners differ
        rows = np.column_stack([corners, *own.values()])
        keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        columns = {name: None if column is None else column[corners[first]] for name, column in columns.items()}
        columns |= {name: column[first] for name, column in own.items()}
        corners = numbers
    geometry = Geometry(
        np.asarray(columns["positions"]),
        corners[triangles],
        normals=None if columns["normals"] is None else finite_normals(columns["normals"]),
        uvs=None if columns["uvs"] is None else MtlMaterial().uvs(columns["uvs"]),
        colors=columns["colors"],
    )
    return Mesh(geometry, Material(texture=texture, double_sided=True))
