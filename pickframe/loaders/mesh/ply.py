"""Reads binary and ASCII PLY files as meshes, lines and point clouds."""

from collections.abc import Iterable

import numpy as np

from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.materials import MtlLibrary, MtlMaterial, vertex_colors
from pickframe.loaders.mesh.nonfinite import finite_normals, finite_unused, finite_uvs, point_cloud
from pickframe.loaders.mesh.ply_tables import Table, read_tables
from pickframe.loaders.mesh.polygons import retriangulate_concave, triangle_fans
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, Texture
from pickframe_renderer.limits import TRIANGLES, refuse_past

_UV_NAMES = (("texture_u", "texture_v"), ("u", "v"), ("s", "t"), ("texture_s", "texture_t"))
_COLOR_NAMES = (("red", "green", "blue", "alpha"), ("red", "green", "blue"), "rgba", "rgb")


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
        nodes.append(_mesh(positions, vertex, tables["face"], texture))
    if "tristrips" in tables:
        nodes.append(_mesh(positions, vertex, _strip_faces(tables["tristrips"]), texture))
    if "edge" in tables:
        nodes.append(_lines(positions, vertex, tables["edge"]))
    return nodes or [point_cloud(positions, _colors(vertex))]


def _colors(table: Table) -> Array | None:
    return vertex_colors(_first(table, _COLOR_NAMES))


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


def _mesh(positions: Array, vertex: Table, face: Table, texture: Texture | None) -> Mesh:
    name = _index_list(face)
    if not (has_area := face.lengths[name] >= 3).any():
        raise ValueError("no face has three vertices")
    if not has_area.all():
        face = _rows(face, has_area)
    corners, counts = _indices("faces", face.values[name], len(positions)), face.lengths[name] - 2
    positions = finite_unused(positions, corners)
    refuse_past(TRIANGLES, int(counts.sum()), "triangles")
    # Corners are numbered in the file's order here, since each may have a uv or a colour of its own.
    triangles = retriangulate_concave(positions[corners], triangle_fans(np.arange(len(corners)), counts), counts)

    uvs = _first(vertex, _UV_NAMES)
    columns = {"positions": positions, "normals": finite_normals(vertex.columns("nx", "ny", "nz")), "uvs": uvs}
    columns["colors"] = _colors(vertex)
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
        normals=columns["normals"],
        uvs=None if columns["uvs"] is None else finite_uvs(MtlMaterial().uvs(columns["uvs"])),
        colors=columns["colors"],
    )
    return Mesh(geometry, Material(texture=texture, double_sided=True))
