"""Wavefront OBJ, with its MTL files.

trimesh merges names, reorders faces and misreads indices that count back from the latest vertex. So the
statements are sorted into parts here, and it is handed the corners in threes: it still turns the text into
numbers, and makes one vertex of each distinct v/vt/vn.
"""

import itertools
import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from pickframe.loaders.errors import quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_CORNERS, MAX_NODES, Budget
from pickframe.loaders.mesh.gaps import cloud, usable_normals
from pickframe.loaders.mesh.materials import Library, statement, vertex_colors
from pickframe.loaders.mesh.parsing import parse, plain_nans
from pickframe.loaders.mesh.polygons import fans, mend_concave
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node
from pickframe_renderer import Geometry, Material
from pickframe_renderer.limits import TRIANGLES, VERTICES, refuse_past

_TABLES = ("v", "vt", "vn")
_INDEX = r"0{0,9}[1-9][0-9]{0,9}"
_CORNERS = {"v": "{0}", "v/vt": "{0}/{0}", "v//vn": "{0}//{0}", "v/vt/vn": "{0}/{0}/{0}"}
_FACES = {
    layout: re.compile(r"{0}(?:\s+{0}){{2,}}".format(corner.format(_INDEX))) for layout, corner in _CORNERS.items()
}


class _Part(NamedTuple):
    name: str
    material: str
    layout: str
    """One of `_CORNERS` for triangles, "l" for segments or "p" for points."""


class _Statements:
    """A file's lines, sorted into the tables of vertices and the parts that use them."""

    def __init__(self, text: str, progress: Progress) -> None:
        self.tables: dict[str, list[str]] = {key: [] for key in _TABLES}
        self.parts: defaultdict[_Part, list[str]] = defaultdict(list)
        self.counts: defaultdict[_Part, list[int]] = defaultdict(list)  # triangles in each polygon
        self.libraries: dict[str, None] = {}
        name = outer = material = ""
        lines = re.sub(r"\\\r?\n", " ", text).splitlines()
        for number, line in enumerate(progress.over(lines, 0.05, 0.5), 1):
            key, rest = statement(line)
            if key in self.tables:
                self.tables[key].append(f"{key} {plain_nans(rest).partition('#')[0]}")
            elif key in ("f", "l", "p"):
                rest = rest.partition("#")[0].rstrip()
                if key == "f" and len(rest) > MAX_CORNERS:
                    refuse_past(MAX_CORNERS, sum(1 for _ in re.finditer(r"\S+", rest)), "corners in a polygon")
                try:
                    layout, rows = self._element(key, rest)
                except ValueError as error:
                    raise ValueError(f"line {number}: {quoted(line)} is not a list of vertex numbers") from error
                part = _Part(name, material, layout)
                self.parts[part] += rows
                if key == "f":
                    self.counts[part].append(rows[0].count(" ") - 1)
                refuse_past(MAX_NODES, len(self.parts), "parts")
            elif key == "o":
                name = outer = rest
            elif key == "g":
                name = outer or rest
            elif key == "usemtl":
                material = rest
            elif key == "mtllib" and rest:
                self.libraries[rest] = None
        refuse_past(VERTICES, len(self.tables["v"]), "vertices")
        _even_out(self.tables["v"])

    def _element(self, key: str, rest: str) -> tuple[str, list[str]]:
        if "-" in rest or "/ " in rest or rest.endswith("/"):
            rest = " ".join(map(self._absolute, rest.split()))
        corners = rest.split()
        if key != "f":
            ends = [str(int(corner.partition("/")[0])) for corner in corners]
            return key, ends if key == "p" else [end for pair in itertools.pairwise(ends) for end in pair]
        for layout, pattern in _FACES.items():
            if pattern.fullmatch(rest):
                return layout, [" ".join(corners)]
        raise ValueError(rest)

    def _absolute(self, corner: str) -> str:
        return "/".join(
            str(len(self.tables[table]) + 1 + int(index)) if index.startswith("-") else index
            for table, index in zip(_TABLES, corner.rstrip("/").split("/"), strict=False)
        )

    def parse(self, tables: list[str], faces: list[str]) -> dict[str, Any]:
        lines = itertools.chain(*(self.tables[table] for table in tables), faces)
        arrays = parse("obj", "\n".join(lines).encode())
        if faces:
            (arrays,) = arrays["geometry"].values()
        return arrays


def _even_out(vertices: list[str]) -> None:
    """Give every `v` line a colour if any has one, NaN standing for none: trimesh cuts all to the shortest."""
    widths = {len(line.split()) - 1 for line in vertices}
    if len(widths) > 1 and min(widths) >= 3:
        none = ["nan"] * 3 if max(widths) >= 6 else []
        for row, words in enumerate(map(str.split, vertices)):
            vertices[row] = " ".join(words[:7] if len(words) >= 7 else words[:4] + none)


def _in_threes(corners: str) -> str:
    """Corners one space apart as `f` lines, the last filled out. A fan would name each of them three times."""
    corners += f" {corners.rpartition(' ')[2]}" * (2 - corners.count(" ") % 3)
    text = np.frombuffer(bytearray(corners, "ascii"), np.uint8)
    text[np.flatnonzero(text == ord(" "))[2::3]] = ord("\n")
    return "f " + text.tobytes().decode().replace("\n", "\nf ")


def read_obj(folder: ModelFolder, budget: Budget, progress: Progress) -> list[Node]:
    """A node for each object, or in a file without objects, each group. Bare vertices are a point cloud."""
    file = _Statements(str(folder.read_model(), "utf-8-sig", "replace"), progress)
    if not file.tables["v"]:
        raise ValueError("it is not an OBJ file, or has no vertices")
    library = Library(folder, budget)
    for names in file.libraries:
        library.read(names)
    if not file.parts:
        arrays = file.parse(["v"], [])
        return [cloud(arrays["vertices"], vertex_colors(arrays.get("vertex_colors")))]

    materials = library.materials(part.material for part in file.parts if part.layout in _CORNERS)
    made: dict[_Part, Node] = {}
    for layout in progress.over(dict.fromkeys(part.layout for part in file.parts), 0.5, 0.95):
        parts = {part: rows for part, rows in file.parts.items() if part.layout == layout}
        if layout in _CORNERS:
            made |= _meshes(file, layout, parts, library, materials)
        else:
            made |= _strokes(file, layout, parts, library)

    sizes = Counter(part.name for part in made)
    objects: dict[str, Node] = {}
    for part in file.parts:
        if sizes[part.name] == 1:
            objects[part.name] = made[part]
        else:
            objects.setdefault(part.name, Node()).add(made[part])
        objects[part.name].name = part.name or None
    return list(objects.values())


def _meshes(
    file: _Statements, layout: str, parts: dict[_Part, list[str]], library: Library, materials: dict[str, Material]
) -> dict[_Part, Node]:
    counts = np.concatenate([file.counts[part] for part in parts])
    refuse_past(TRIANGLES, int(counts.sum()), "triangles")
    tables = layout.replace("/", " ").split()
    arrays = file.parse(tables, [_in_threes(" ".join(itertools.chain(*parts.values())))])
    uvs, normals = getattr(arrays["visual"], "uv", None), usable_normals(arrays.get("vertex_normals"))
    # Exporters asked to leave a table out may still write its indices.
    for table, found in (("vt", uvs), ("vn", normals)):
        if table in tables and file.tables[table] and found is None:
            raise ValueError(f"a face uses a {table} line that is broken or not there")
    colors = vertex_colors(arrays.get("vertex_colors"))
    made: dict[_Part, Node] = {}
    faces = mend_concave(arrays["vertices"], fans(arrays["faces"].ravel(), counts), counts)
    ends = np.cumsum([sum(file.counts[part]) for part in parts])
    for part, triangles in zip(parts, np.split(faces, ends[:-1]), strict=True):
        used, indices = np.unique(triangles, return_inverse=True)
        geometry = Geometry(
            arrays["vertices"][used],
            indices,
            normals=None if normals is None else normals[used],
            uvs=None if uvs is None else library.paint(part.material).uvs(uvs[used]),
            colors=None if colors is None else colors[used],
        )
        made[part] = Mesh(geometry, materials[part.material])
    return made


def _strokes(file: _Statements, layout: str, parts: dict[_Part, list[str]], library: Library) -> dict[_Part, Node]:
    arrays = file.parse(["v"], [])
    positions, own = arrays["vertices"], vertex_colors(arrays.get("vertex_colors"))
    made: dict[_Part, Node] = {}
    for part, rows in parts.items():
        indices = [int(row) - 1 for row in rows]
        if not all(0 <= index < len(positions) for index in indices):
            raise ValueError(f"a line or point uses a vertex outside its {len(positions):,}")
        colors = np.clip(library.paint(part.material).color, 0, 1)
        if own is not None:
            colors = colors * own[indices].reshape(-1, 2 if layout == "l" else 1, 3).mean(axis=1)
        made[part] = Lines(positions[indices], colors=colors) if layout == "l" else cloud(positions[indices], colors)
    return made
