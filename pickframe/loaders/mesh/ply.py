"""PLY, binary and ASCII: surfaces, edges and point clouds."""

import codecs
import re
import struct
from typing import Any, NamedTuple

import numpy as np

from pickframe.loaders.errors import quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.materials import Library, Paint, statement, vertex_colors
from pickframe.loaders.mesh.parsing import parse
from pickframe.loaders.mesh.polygons import fans, mend_concave
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node, Points
from pickframe_renderer import Geometry, Material, Texture, checks
from pickframe_renderer.limits import TRIANGLES, VERTICES, refuse_past

_HEADER_BYTES = 2**16
_END = re.compile(rb"\nend_header[ \t]*\r?\n")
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


class _Element(NamedTuple):
    rows: int
    properties: list[str]
    """For each, the struct code of its value; for a list, of its length and then of its items."""


class _Header:
    def __init__(self, text: str) -> None:
        self.format = self.picture = ""
        self.elements: dict[str, _Element] = {}
        self._lines: list[str] = []
        for line in text.splitlines()[1:]:
            match line.split():
                case ["format", kind, *_] if kind in _ORDERS:
                    self.format = kind
                case ["element", name, rows] if rows.isdecimal() and len(rows) < 30 and name not in self.elements:
                    element = self.elements[name] = _Element(int(rows), [])
                    # trimesh would chain elements called "edge" into paths, which needs more packages.
                    self._lines.append(f"element {'segment' if name == 'edge' else name} {rows}")
                case ["property", *types, name] if self.elements and (codes := _codes(types)):
                    element.properties.append(codes)
                    self._lines.append(f"property {' '.join(types)} {name.removeprefix('diffuse_')}")
                case ["comment", key, *_] if key.lower() == "texturefile":
                    self.picture = statement(statement(line)[1])[1]
                case [] | ["comment" | "obj_info", *_]:
                    pass
                case _:
                    raise ValueError(f"its header has a line that is not PLY: {quoted(line)}")
        if not self.format or "vertex" not in self.elements:
            raise ValueError("its header lacks a format or a vertex element")
        if any(element.rows and not element.properties for element in self.elements.values()):
            raise ValueError("its header has an element without properties")

    def plain(self, kind: str) -> bytes:
        """Without comments, and without the empty elements that trip trimesh."""
        blocks = "\n".join(self._lines).removeprefix("element ").split("\nelement ")
        kept = [f"element {block}" for block, e in zip(blocks, self.elements.values(), strict=True) if e.rows]
        return "\n".join(["ply", f"format {kind} 1.0", *kept, "end_header\n"]).encode()


def _codes(types: list[str]) -> str:
    match types:
        case [value] if value in _CODES:
            return _CODES[value]
        case ["list", length, value] if value in _CODES and _CODES.get(length, "f") not in "fd":
            return _CODES[length] + _CODES[value]
    return ""


def read_ply(folder: ModelFolder, budget: Budget, progress: Progress) -> list[Node]:
    """A mesh of its faces and lines of its edges; with neither, its vertices as points."""
    data = folder.read_model().removeprefix(codecs.BOM_UTF8)
    if data[:3].lower() != b"ply":
        raise ValueError("it is not a PLY file")
    if not (end := _END.search(data, 0, _HEADER_BYTES)):
        raise ValueError(f"it has no end_header in its first {_HEADER_BYTES:,} bytes")
    header = _Header(str(data[: end.start()], "utf-8", "replace"))
    plain = _checked(header, data[end.end() :], progress)
    if not header.elements["vertex"].rows:
        return []
    texture = Library(folder, budget).texture(header.picture) if header.picture else None
    progress.reach(0.3)
    arrays = parse("ply", plain, fix_texture=texture is not None)
    progress.reach(0.8)
    nodes: list[Node] = []
    if arrays.get("faces") is not None:
        nodes.append(_mesh(arrays, texture))
    if "segment" in (raw := arrays["metadata"]["_ply_raw"]):
        if not {"vertex1", "vertex2"} <= raw["segment"]["properties"].keys():
            raise ValueError("its edges lack vertex1 and vertex2")
        positions = np.column_stack([raw["vertex"]["data"][axis] for axis in "xyz"])
        ends = np.column_stack([raw["segment"]["data"][name] for name in ("vertex1", "vertex2")])
        nodes.append(Lines(positions[checks.indices("edges", ends, len(positions))]))
    if nodes:
        return nodes
    # Depth cameras write NaN where they saw nothing.
    seen = ~np.isnan(arrays["vertices"]).any(axis=1)
    colors = vertex_colors(arrays["vertex_colors"])
    return [Points(arrays["vertices"][seen], colors=None if colors is None else colors[seen])]


def _checked(header: _Header, body: bytes, progress: Progress) -> bytes:
    """The file as trimesh can read it, once it is known to hold all that it claims."""
    order, elements = _ORDERS[header.format], header.elements
    least = 0
    for name, (rows, properties) in elements.items():
        least += rows * sum(struct.calcsize(order + codes[0]) if order else 1 for codes in properties)
        if least > len(body):
            raise ValueError(f"it claims {rows:,} of {quoted(name)} but is cut short, at {len(body):,} bytes")
        refuse_past(VERTICES if name == "vertex" else TRIANGLES, rows, f"of {quoted(name)}")
    if order:
        try:
            if (size := _uniform_size(header, body)) is not None:
                return header.plain(header.format) + body[:size]
            lines = _as_text(header, body, progress)
        except struct.error as error:
            raise ValueError("it is cut short, or a list in it has a wrong length") from error
    else:
        lines = [line for line in body.splitlines() if line.strip()]
        _check_rows(header, lines)
    return header.plain("ascii") + b"\n".join(lines)


def _check_rows(header: _Header, lines: list[bytes]) -> None:
    start = 0
    for name, (rows, properties) in header.elements.items():
        if start + rows > len(lines):
            raise ValueError(f"it claims {rows:,} of {quoted(name)} but is cut short, at {len(lines) - start:,}")
        listed = bool(properties) and len(properties[0]) == 2
        for number, line in enumerate(lines[start : start + rows]):
            words = line.split()
            if len(words) < len(properties) + (int(words[0]) if listed and words[0].isdigit() else 0):
                raise ValueError(f"{quoted(name)} {number:,} is cut short")
        start += rows


def _uniform_size(header: _Header, body: bytes) -> int | None:
    """The bytes its elements take, if every list is as long as the first of its kind; trimesh needs that."""
    order, at = _ORDERS[header.format], 0
    for rows, properties in header.elements.values():
        start, lengths = at, []
        for codes in properties if rows else ():
            if len(codes) == 2:
                (length,) = struct.unpack_from(order + codes[0], body, at)
                lengths.append((at, order + codes[0], length))
                at += struct.calcsize(f"{order}{length}{codes[1]}")
            at += struct.calcsize(order + codes[0])
        stride = at - start
        at = start + rows * stride
        if at > len(body):
            return None
        if any((np.ndarray(rows, code, body, offset, stride) != length).any() for offset, code, length in lengths):
            return None
    return at


def _as_text(header: _Header, body: bytes, progress: Progress) -> list[bytes]:
    order, at, lines = _ORDERS[header.format], 0, []
    for rows, properties in header.elements.values():
        for _ in range(rows):
            values: list[float] = []
            for codes in properties:
                values += struct.unpack_from(layout := order + codes[0], body, at)
                at += struct.calcsize(layout)
                if len(codes) == 2:
                    values += struct.unpack_from(layout := f"{order}{values[-1]}{codes[1]}", body, at)
                    at += struct.calcsize(layout)
            lines.append(" ".join(map(str, values)).encode())
            progress.reach(0.3 * at / len(body))
    return lines


def _mesh(arrays: dict[str, Any], texture: Texture | None) -> Mesh:
    positions, polygons = arrays["vertices"], arrays["faces"]
    face = arrays["metadata"]["_ply_raw"]["face"]
    mixed = isinstance(face["data"], dict) and any(
        face["data"][name].dtype == object for name in ("vertex_index", "vertex_indices") if name in face["data"]
    )
    if not mixed and len(polygons) == face["length"]:
        corners, counts = polygons.ravel(), np.full(len(polygons), polygons.shape[1] - 2)
    else:  # of mixed sizes, which trimesh has cut up and reordered
        polygons = face["data"]["vertex_index" if "vertex_index" in face["properties"] else "vertex_indices"]
        polygons = polygons if face["length"] > 1 else [polygons.ravel()]
        corners, counts = np.concatenate(list(polygons)), np.array([len(polygon) - 2 for polygon in polygons])
    if counts.min() < 1:
        raise ValueError("a face has fewer than three vertices")
    faces = mend_concave(positions, fans(checks.indices("faces", corners, len(positions)), counts), counts)
    uvs = getattr(arrays.get("visual"), "uv", None)
    columns = {
        "positions": positions,
        "normals": arrays.get("vertex_normals"),
        "uvs": None if uvs is None else Paint().uvs(uvs),
        "colors": vertex_colors(arrays["vertex_colors"]),
    }
    if texture is not None and uvs is not None:  # its vertices were split at the seams, and these were not
        columns["normals"] = columns["colors"] = None
    elif columns["colors"] is None and arrays.get("face_colors") is not None:
        channels = [face["data"][name] for name in ("red", "green", "blue", "alpha") if name in face["properties"]]
        columns = {name: None if column is None else column[faces.ravel()] for name, column in columns.items()}
        columns["colors"], faces = (
            vertex_colors(np.column_stack(channels).repeat(3 * counts, axis=0)),
            np.arange(faces.size),
        )
    return Mesh(Geometry(indices=faces, **columns), Material(texture=texture, double_sided=True))
