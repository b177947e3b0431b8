"""STL, binary and ASCII."""

import re

from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.parsing import parse
from pickframe.loaders.progress import Progress
from pickframe.scene import Mesh, Node
from pickframe_renderer import Geometry, Material
from pickframe_renderer.limits import VERTICES, refuse_past

_TITLE, _HEADER, _FACET = 80, 84, 50  # bytes
_START = re.compile(r"\s*solid(.*)", re.IGNORECASE)
_END = re.compile(r"\n[ \t]*end ?solid.*", re.IGNORECASE)


def read_stl(folder: ModelFolder, budget: Budget, progress: Progress) -> list[Node]:
    """A flat-shaded mesh for each solid."""
    data = folder.read_model()
    # A binary file may begin with "solid" too, but its count has a zero byte, which text never has.
    text = b"\0" not in data[:_HEADER] and _START.match(str(data[:_HEADER], "utf-8-sig", "replace"))
    solids = _text_solids(data) if text else [("", _binary_solid(data))]
    material = Material(double_sided=True)
    meshes: list[Node] = []
    for name, solid in progress.over(solids, 0.1, 0.95):
        if (corners := parse("stl", solid).get("vertices")) is not None:
            meshes.append(Mesh(Geometry(corners), material, name=name or None))
    return meshes


def _binary_solid(data: bytes) -> bytes:
    if len(data) < _HEADER:
        raise ValueError("it is not an STL file, or is cut short inside its header")
    count, held = int.from_bytes(data[_TITLE:_HEADER], "little"), (len(data) - _HEADER) // _FACET
    if count > held:
        raise ValueError(f"it claims {count:,} triangles but holds {held:,}: it is cut short, or is not STL")
    count = count or held  # writers that stream may never go back to fill it in
    refuse_past(VERTICES // 3, count, "triangles")
    return bytes(_TITLE) + count.to_bytes(4, "little") + data[_HEADER : _HEADER + count * _FACET]


def _text_solids(data: bytes) -> list[tuple[str, bytes]]:
    *bodies, rest = _END.split(str(data, "utf-8-sig", "replace").replace("\r", "\n"))
    if _START.match(rest):
        raise ValueError("it is cut short: a solid has no endsolid")
    refuse_past(MAX_NODES, len(bodies), "solids")
    solids = []
    for body in bodies:
        if not (start := _START.match(body)):
            raise ValueError("an endsolid has no solid")
        facets = body[start.end() :].lower()
        if facets.count("vertex") != 3 * facets.count("endloop"):
            raise ValueError("a facet does not have three vertices")
        # Shading is flat, so normals go unread; trimesh would log a traceback for one it cannot parse.
        facets = facets.replace("normal", "")
        solids.append((start[1].strip(), f"solid{facets}\nendsolid\n".encode()))
    return solids
