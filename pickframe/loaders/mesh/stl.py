"""Reads binary and ASCII STL files. Shading is flat, so the normals in a file are ignored."""

import re
from collections.abc import Iterator

import numpy as np

from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.parsing import numbers
from pickframe.loaders.progress import Progress
from pickframe.scene import Mesh, Node
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material
from pickframe_renderer.limits import VERTICES, refuse_past

_TITLE, _HEADER = 80, 84  # bytes
_FACET = np.dtype([("normal", "<f4", 3), ("vertices", "<f4", (3, 3)), ("attribute", "<u2")])
_START = re.compile(r"\s*solid(.*)", re.IGNORECASE)
_END = re.compile(r"\n[ \t]*end ?solid.*", re.IGNORECASE)


def read_stl(folder: ModelFolder, budget: Budget, progress: Progress) -> list[Node]:
    """Return a flat-shaded mesh for each solid that has triangles."""
    data = folder.read_model()
    # A binary file may begin with "solid" too, but its count has a zero byte, which text never has.
    is_text = b"\0" not in data[:_HEADER] and _START.match(str(data[:_HEADER], "utf-8-sig", "replace"))
    solids = _text_solids(data, progress) if is_text else [("", _binary_positions(data))]
    material = Material(double_sided=True)
    return [Mesh(Geometry(positions), material, name=name or None) for name, positions in solids if len(positions)]


def _binary_positions(data: bytes) -> Array:
    if len(data) < _HEADER:
        raise ValueError("it is not an STL file, or is cut short inside its header")
    count, held = int.from_bytes(data[_TITLE:_HEADER], "little"), (len(data) - _HEADER) // _FACET.itemsize
    if count > held:
        raise ValueError(f"it claims {count:,} triangles but holds {held:,}: it is cut short, or is not STL")
    count = count or held  # A streaming writer may leave the count at zero.
    refuse_past(VERTICES // 3, count, "triangles")
    return np.frombuffer(data, _FACET, count, _HEADER)["vertices"].reshape(-1, 3)


def _text_solids(data: bytes, progress: Progress) -> Iterator[tuple[str, Array]]:
    """Yield the name and the vertex positions of each solid."""
    *bodies, rest = _END.split(str(data, "utf-8-sig", "replace").replace("\r", "\n"))
    if _START.match(rest):
        raise ValueError("it is cut short: a solid has no endsolid")
    refuse_past(MAX_NODES, len(bodies), "solids")
    for body in progress.over(bodies, 0.1, 0.95):
        if not (start := _START.match(body)):
            raise ValueError("an endsolid has no solid")
        yield start[1].strip(), _text_positions(body[start.end() :].lower())


def _text_positions(facets: str) -> Array:
    vertices = re.findall(r"vertex(.*)", facets.replace("vertex", "\nvertex"))  # Vertices may share a line.
    if len(vertices) != 3 * facets.count("endloop"):
        raise ValueError("a facet does not have three vertices")
    if len(coordinates := numbers(vertices)) != 3 * len(vertices):
        raise ValueError("a vertex does not have three numbers")
    return coordinates.reshape(-1, 3)
