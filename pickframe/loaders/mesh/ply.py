"""Reads binary and ASCII PLY files as meshes, lines and point clouds."""

import numpy as np

from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.materials import MtlLibrary, MtlMaterial, vertex_colors
from pickframe.loaders.mesh.nonfinite import finite_normals, point_cloud
from pickframe.loaders.mesh.ply_tables import Table, read_tables
from pickframe.loaders.mesh.polygons import retriangulate_concave, triangle_fans
from pickframe.loaders.progress import Progress
from pickframe.scene import Lines, Mesh, Node
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, Texture
from pickframe_renderer.limits import TRIANGLES, refuse_past

_UV_NAMES = (("texture_u", "texture_v"), ("u", "v"), ("s", "t"))


def read_ply(folder: ModelFolder, budget: Budget, progress: Progress) -> list[Node]:
    """Return a mesh of the faces and lines of the edges. A file with neither gives its vertices as points."""
    tables, texture_file = read_tables(folder.read_model(), progress)
    if (vertex := tables.get("vertex")) is None:
        return []
    if (positions := vertex.columns("x", "y", "z")) is None:
        raise ValueError("its vertices lack x, y and z")
    texture = MtlLibrary(folder, budget).texture(texture_file) if texture_file else None
    nodes: list[Node] = []
    if "face" in tables:
        nodes.append(_mesh(positions, vertex, tables["face"], texture))
    if "edge" in tables:
        nodes.append(_lines(positions, vertex, tables["edge"]))
    return nodes or [point_cloud(positions, _colors(vertex))]


def _colors(table: Table) -> Array | None:
    rgba = table.columns("red", "green", "blue", "alpha")
    return vertex_colors(table.columns("red", "green", "blue") if rgba is None else rgba)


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


def _mesh(positions: Array, vertex: Table, face: Table, texture: Texture | None) -> Mesh:
    names = [name for name in face.lengths if name in ("vertex_index", "vertex_indices")] or list(face.lengths)
    if not names:
        raise ValueError("its faces lack vertex_indices")
    corners, counts = _indices("faces", face.values[names[0]], len(positions)), face.lengths[names[0]] - 2
    if counts.min() < 1:
        raise ValueError("a face has fewer than three vertices")
    refuse_past(TRIANGLES, int(counts.sum()), "triangles")
    # Corners are numbered in the file's order here, since each may have a uv or a colour of its own.
    triangles = retriangulate_concave(positions[corners], triangle_fans(np.arange(len(corners)), counts), counts)

    uvs = next((found for pair in _UV_NAMES if (found := vertex.columns(*pair)) is not None), None)
    columns = {"positions": positions, "normals": finite_normals(vertex.columns("nx", "ny", "nz")), "uvs": uvs}
    columns["colors"] = _colors(vertex)
    own: dict[str, Array] = {}
    if "texcoord" in face.lengths and (mapped := face.lengths["texcoord"] == 2 * (counts + 2)).any():
        own["uvs"] = np.zeros((len(corners), 2))
        given = face.values["texcoord"][mapped.repeat(face.lengths["texcoord"])]
        own["uvs"][mapped.repeat(counts + 2)] = given.reshape(-1, 2)
    if texture is not None and (own or uvs is not None):
        columns["colors"] = None  # scanners store the same colours both ways, and the product would be too dark
    elif columns["colors"] is None and (colors := _colors(face)) is not None:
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
        uvs=None if columns["uvs"] is None else MtlMaterial().uvs(columns["uvs"]),
        colors=columns["colors"],
    )
    return Mesh(geometry, Material(texture=texture, double_sided=True))
