"""Reads Wavefront OBJ files, with their MTL files.

One pass over the lines sorts the statements into vertex tables and parts. numpy then parses each in bulk.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pickframe.loaders.errors import quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_CORNERS, MAX_NODES, Budget
from pickframe.loaders.mesh.materials import MtlLibrary, vertex_colors
from pickframe.loaders.mesh.polygons import retriangulate_concave, triangle_fans
from pickframe.loaders.mesh.text import Text, normalize_nans, numbers, statement
from pickframe.loaders.nonfinite import finite_normals, point_cloud
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material
from pickframe_renderer.limits import TRIANGLES, VERTICES, refuse_past

_TABLES = ("v", "vt", "vn")
_PROGRESS = {"v": (0.5, 0.7), "vt": (0.8, 0.85), "vn": (0.85, 0.9)}  # the part of a load that parses each table
_INDEX = r"0{0,9}[1-9][0-9]{0,9}"
_CORNERS = {"v": "{0}", "v/vt": "{0}/{0}", "v//vn": "{0}//{0}", "v/vt/vn": "{0}/{0}/{0}"}
_FACES = {
    layout: re.compile(r"{0}(?:\s+{0}){{2,}}".format(corner.format(_INDEX))) for layout, corner in _CORNERS.items()
}
_ANY_CORNER = re.compile(_INDEX + r"(?:/[0-9]{0,10}){0,2}")
_NAMING = ("o", "g", "usemtl", "mtllib")


class _Part(NamedTuple):
    """Identifies the faces, segments or points that become one node."""

    name: str
    material: str
    layout: str
    """One of `_CORNERS` for triangles, "l" for segments or "p" for points."""


class _Statements:
    """An OBJ file's statements, still as text, sorted into vertex tables and the parts that index them."""

    def __init__(self, text: str, progress: Progress) -> None:
        self.tables: dict[str, list[str]] = {key: [] for key in _TABLES}
        self.parts: defaultdict[_Part, list[str]] = defaultdict(list)
        """For each part, the corners of each face one space apart, or the vertex of each point or segment end."""
        self.libraries: dict[str, None] = {}
        self.has_free_form = False
        self.progress = progress
        name = outer = material = degenerate = ""
        for number, line in enumerate(progress.over(_logical_lines(text), 0.05, 0.4), 1):
            key, rest = statement(line)
            key = key.lower()
            if key in self.tables:
                self.tables[key].append(normalize_nans(rest).partition("#")[0])
            elif key in ("f", "l", "p"):
                rest = rest.partition("#")[0].rstrip()
                if key == "f" and len(rest) > MAX_CORNERS:
                    refuse_past(MAX_CORNERS, sum(1 for _ in re.finditer(r"\S+", rest)), "corners in a polygon")
                try:
                    layout, rows = self._element(key, rest)
                except ValueError as error:
                    raise ValueError(f"line {number}: {quoted(line)} is not a list of vertex numbers") from error
                if not rows:
                    degenerate = (
                        f"line {number}: {quoted(line)} has too few vertices, and there is nothing else to draw"
                    )
                    continue
                self.parts[_Part(name, material, layout)] += rows
                refuse_past(MAX_NODES, len(self.parts), "parts")
            elif key == "o":
                name = outer = rest
            elif key == "g":
                name = outer or rest
            elif key == "usemtl":
                material = rest
            elif key == "mtllib" and rest:
                self.libraries[rest] = None
            elif key in ("curv", "surf"):
                self.has_free_form = True
        if degenerate and not self.parts:
            raise ValueError(degenerate)
        refuse_past(VERTICES, len(self.tables["v"]), "vertices")

    @cached_property
    def vertices(self) -> tuple[Array, Array | None]:
        """The positions of the `v` lines, and their colours if any has one. A missing colour is NaN."""
        lines = self.tables["v"]
        widths = {len(line.split()) for line in lines}
        if len(widths) > 1 and min(widths) >= 3:
            no_color = ["nan"] * 3 if max(widths) >= 6 else []
            lines = [" ".join(row[:6] if len(row) >= 6 else row[:3] + no_color) for row in map(str.split, lines)]
        table = self._parse("v", lines)
        return table[:, :3], table[:, 3:6] if table.shape[1] >= 6 else None

    def attribute(self, table: str, indices: Array | None) -> Array | None:
        """Return the uvs ("vt") or normals ("vn") at `indices`, or None if there are none to look up."""
        # An exporter that is asked to leave a table out may still write its indices.
        if indices is None or not self.tables[table]:
            return None
        lines = self.tables[table]
        rows = self._parse(table, lines)
        if table == "vt" and rows.shape[1] == 1:  # The second coordinate is optional.
            rows = self._parse(table, [line + " 0" for line in lines])
        if indices.max() >= len(rows) or (table == "vn" and rows.shape[1] != 3):
            raise ValueError(f"a face uses a {table} line that is broken or not there")
        return finite_normals(rows[indices]) if table == "vn" else rows[indices, :2]

    def _parse(self, table: str, lines: list[str]) -> Array:
        """Parse a row of floats from each line that is not blank. Every row is cut to the length of the shortest."""
        widths = np.fromiter(filter(None, map(len, map(str.split, lines))), np.int64)
        indices: Array = (widths.cumsum() - widths)[:, None] + np.arange(min(widths, default=0))
        return numbers(self.progress.over(lines, *_PROGRESS[table])).take(indices)

    def _element(self, key: str, rest: str) -> tuple[str, list[str]]:
        """Check an `f`, `l` or `p` statement, and return its layout and its indices, made absolute."""
        if "-" in rest or "/ " in rest or rest.endswith("/"):
            rest = " ".join(map(self._absolute, rest.split()))
        corners = rest.split()
        if key != "f":
            ends = [str(int(corner.partition("/")[0])) for corner in corners]
            return key, ends if key == "p" else [end for pair in itertools.pairwise(ends) for end in pair]
        for layout, pattern in _FACES.items():
            if pattern.fullmatch(rest):
                return layout, [" ".join(corners)]
        return self._irregular_face(corners)

    @staticmethod
    def _irregular_face(corners: list[str]) -> tuple[str, list[str]]:
        """Keep the uvs or normals only if every corner has one; 0 means none. Under three corners give no face."""
        if not all(_ANY_CORNER.fullmatch(corner) for corner in corners):
            raise ValueError(corners)
        if len(corners) < 3:
            return "v", []
        rows = [(corner + "//").split("/")[:3] for corner in corners]
        kept = [all(row[column].strip("0") for row in rows) for column in range(3)]

        def written(row: Iterable[str]) -> str:
            return "/".join(index * keep for index, keep in zip(row, kept, strict=True)).rstrip("/")

        return written(_TABLES), [" ".join(map(written, rows))]

    def _absolute(self, corner: str) -> str:
        """Resolve negative indices, which count back from the latest line of their table."""
        return "/".join(
            str(len(self.tables[table]) + 1 + int(index)) if index.startswith("-") else index
            for table, index in zip(_TABLES, corner.rstrip("/").split("/"), strict=False)
        )


def _logical_lines(text: str) -> list[str]:
    """Join each line that ends in a backslash to the next. Empty lines take their place, to keep the numbering."""
    lines = text.split("\n")
    if "\\" not in text:
        return lines
    pieces: list[str] = []
    for number, line in enumerate(lines):
        line = line.rstrip()
        continues = line.endswith("\\") and "#" not in line
        if continues and not pieces:
            # A comment, a name or a stray line may end in a Windows folder, and then it does not continue.
            key = statement(line[:-1])[0].lower()
            continues = key in (*_TABLES, "f", "l", "p") or (key in _NAMING and line[-2].isspace())
        if continues and number + 1 < len(lines):
            pieces.append(line[:-1])
            lines[number] = ""
        elif pieces:
            lines[number], pieces = " ".join([*pieces, line]), []
    return lines


def read_obj(folder: ModelFolder, budget: Budget, progress: Progress, faults: list[str]) -> list[Node]:
    """Return a node for each object, or for each group if there are no objects. Bare vertices are a point cloud."""
    text = Text(folder.read_model())
    file = _Statements(text.string, progress)
    if not any(map(str.strip, file.tables["v"])):
        raise ValueError("it is not an OBJ file, or has no vertices")
    if file.has_free_form:
        faults.append("its free-form curves and surfaces are not read; export it as polygons")
    library = MtlLibrary(text, folder, budget, faults)
    for names in file.libraries:
        library.read(names)
    if not file.parts:
        positions, colors = file.vertices
        return [point_cloud(positions, vertex_colors(colors))]

    used = (part.material for part in file.parts if part.layout in _CORNERS)
    materials = library.materials(used, progress.part(0.4, 0.5))
    nodes: dict[_Part, Node] = {}
    for layout in dict.fromkeys(part.layout for part in file.parts):
        parts = {part: rows for part, rows in file.parts.items() if part.layout == layout}
        if layout in _CORNERS:
            nodes |= _meshes(file, layout, parts, library, materials)
        else:
            nodes |= _lines_or_points(file, layout, parts, library)

    sizes = Counter(part.name for part in nodes)
    objects: dict[str, Node] = {}
    for part in file.parts:
        if sizes[part.name] == 1:
            objects[part.name] = nodes[part]
        else:
            objects.setdefault(part.name, Node()).add(nodes[part])
        objects[part.name].name = part.name or None
    return list(objects.values())


def _meshes(
    file: _Statements, layout: str, parts: dict[_Part, list[str]], library: MtlLibrary, materials: dict[str, Material]
) -> dict[_Part, Node]:
    polygons = list(itertools.chain(*parts.values()))
    counts = np.array([polygon.count(" ") - 1 for polygon in polygons])  # The triangles in each polygon.
    refuse_past(TRIANGLES, int(counts.sum()), "triangles")
    tables = layout.replace("/", " ").split()
    positions, colors = file.vertices
    # The text has matched `_FACES`, so it holds nothing but a positive index into each table for each corner.
    corners = np.fromstring(" ".join(polygons).replace("/", " "), np.int64, sep=" ").reshape(-1, len(tables)) - 1
    if (highest := corners[:, 0].max()) >= len(positions):
        raise ValueError(f"a face uses vertex {highest + 1:,}, which is out of bounds: there are {len(positions):,}")
    if layout == "v//vn" and not file.tables["vn"]:  # Normals that are absent do not split a vertex.
        corners = corners[:, :1]
    file.progress.reach(0.75)
    vertices, corners = _unique_vertices(corners)
    rows = dict(zip(tables, vertices.T, strict=False))
    positions, colors = positions[rows["v"]], None if colors is None else vertex_colors(colors[rows["v"]])
    uvs, normals = file.attribute("vt", rows.get("vt")), file.attribute("vn", rows.get("vn"))
    nodes: dict[_Part, Node] = {}
    faces = retriangulate_concave(positions, triangle_fans(corners, counts), counts)
    ends = counts.cumsum()[np.cumsum([len(own) for own in parts.values()]) - 1]
    for part, triangles in zip(file.progress.over(parts, 0.9, 0.99), np.split(faces, ends[:-1]), strict=True):
        used, indices = np.unique(triangles, return_inverse=True)
        geometry = Geometry(
            positions[used],
            indices,
            normals=None if normals is None else normals[used],
            uvs=None if uvs is None else library.definition(part.material).uvs(uvs[used]),
            colors=None if colors is None else colors[used],
        )
        nodes[part] = Mesh(geometry, materials[part.material])
    return nodes


def _unique_vertices(corners: Array) -> tuple[Array, Array]:
    """Return the distinct rows of `corners` in the order of their `v` lines, and each corner's index among them.

    OBJ indexes positions, uvs and normals separately, whereas a GPU vertex has one index for all three.
    """
    indices = np.zeros(len(corners), np.int64)
    for column in corners.T:  # Renumbering after each column keeps the combined key within 64 bits.
        distinct, indices = np.unique(indices * (column.max() + 1) + column, return_inverse=True)
    vertices = np.empty((len(distinct), corners.shape[1]), np.int64)
    vertices[indices] = corners
    return vertices, indices


def _lines_or_points(
    file: _Statements, layout: str, parts: dict[_Part, list[str]], library: MtlLibrary
) -> dict[_Part, Node]:
    positions, own = file.vertices[0], vertex_colors(file.vertices[1])
    nodes: dict[_Part, Node] = {}
    for part, rows in parts.items():
        indices = [int(row) - 1 for row in rows]
        if not all(0 <= index < len(positions) for index in indices):
            raise ValueError(f"a line or point uses a vertex outside its {len(positions):,}")
        colors = np.clip(library.definition(part.material).color, 0, 1)
        if own is not None:
            colors = colors * own[indices].reshape(-1, 2 if layout == "l" else 1, 3).mean(axis=1)
        points = positions[indices]
        nodes[part] = Lines(points, colors=colors) if layout == "l" else point_cloud(points, colors)
    return nodes
