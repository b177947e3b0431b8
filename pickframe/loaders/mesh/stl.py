"""Reads binary and ASCII STL files. Shading is flat, so the normals in a file are ignored."""

import re
from collections.abc import Iterator

import numpy as np

from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.text import Text, numbers
from pickframe.loaders.progress import Progress
from pickframe.scene import Mesh, Node
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material
from pickframe_renderer.limits import VERTICES, refuse_past

_TITLE, _HEADER = 80, 84  # bytes
_FACET = np.dtype([("normal", "<f4", 3), ("vertices", "<f4", (3, 3)), ("attribute", "<u2")])
_START = re.compile(r"^[ \t]*solid(.*)", re.IGNORECASE | re.MULTILINE)
_WIDE_START = re.compile(rb"s\0+o\0+l\0+i\0+d", re.IGNORECASE)  # "solid" in UTF-16 or UTF-32
_MAGICS_COLOR = re.compile(rb"COLOR=(...)", re.DOTALL)
_MESHLAB = b"COLOR=\x7f\x7f\x7f MATERIAL="
_FLAG = 0x8000
_UNSET_MEMORY = (0xCCCC, 0xCDCD, 0xFFFF)  # what the attribute holds when an exporter never wrote it
_END = re.compile(r"\n[ \t]*end ?solid.*", re.IGNORECASE)


def read_stl(folder: ModelFolder, budget: Budget, progress: Progress, faults: list[str]) -> list[Node]:
    """Return a flat-shaded mesh for each solid that has triangles."""
    data, material = folder.read_model(), Material(double_sided=True)
    if _is_text(data):
        solids = _text_solids(Text(data).string, progress)
        return [Mesh(Geometry(positions), material, name=name or None) for name, positions in solids if len(positions)]
    if not len(facets := _binary_facets(data)):
        return []
    colors = _facet_colors(data[:_TITLE], facets["attribute"])
    at_corners = None if colors is None else colors.repeat(3, axis=0)
    return [Mesh(Geometry(facets["vertices"].reshape(-1, 3), colors=at_corners), material)]


def is_binary_stl(data: bytes) -> bool:
    """Whether a file is exactly as long as its count of triangles says, which is all the signature that STL has."""
    return len(data) == _HEADER + _FACET.itemsize * int.from_bytes(data[_TITLE:_HEADER], "little")


def _is_text(data: bytes) -> bool:
    # A binary file may begin with "solid" too, but its count has a zero byte, which narrow text never has.
    if b"\0" not in data[:_HEADER]:
        return b"solid" in data[:1024].lower()
    return not is_binary_stl(data) and bool(_WIDE_START.search(data[:1024]))


def _facet_colors(title: bytes, attributes: Array) -> Array | None:
    """Return each facet's colour from the 15 bits of its attribute, or None if the file has no colours.

    Materialise Magics puts the object's colour in the title, has red in the low bits, and clears the flag on a facet
    with its own colour. VisCAM and SolidView have blue in the low bits, and set the flag on such a facet. MeshLab
    writes a fixed Magics title, has red in the low bits, and sets the flag.
    """
    flagged = attributes >= _FLAG
    if _MESHLAB in title:
        default, shifts, own = np.ones(3), (0, 5, 10), flagged
        if not own.any():
            return None
    elif magics := _MAGICS_COLOR.search(title):
        default, shifts, own = np.frombuffer(magics[1], np.uint8) / 255, (0, 5, 10), ~flagged & attributes.any()
    else:
        default, shifts, own = np.ones(3), (10, 5, 0), flagged
        # Nothing announces these colours, so bits without the flag show that the attribute holds something else.
        if not own.any() or attributes[~own].any() or np.isin(attributes[own], _UNSET_MEMORY).all():
            return None
    channels = (attributes[:, None] >> np.array(shifts, np.uint16) & 31) / np.float32(31)
    return np.where(own[:, None], channels, default.astype(np.float32))


def _binary_facets(data: bytes) -> Array:
    if len(data) < _HEADER:
        raise ValueError("it is not an STL file, or is cut short inside its header")
    count, held = int.from_bytes(data[_TITLE:_HEADER], "little"), (len(data) - _HEADER) // _FACET.itemsize
    if count > held:
        raise ValueError(f"it claims {count:,} triangles but holds {held:,}: it is cut short, or is not STL")
    count = count or held  # A streaming writer may leave the count at zero.
    refuse_past(VERTICES // 3, count, "triangles")
    return np.frombuffer(data, _FACET, count, _HEADER)


def _text_solids(text: str, progress: Progress) -> Iterator[tuple[str, Array]]:
    """Yield the name and the vertex positions of each solid."""
    progress.reach(0.1)
    *bodies, rest = _END.split(text)
    if _START.search(rest) or not bodies:
        raise ValueError("it is cut short: a solid has no endsolid")
    if "endloop" in rest.lower():
        raise ValueError("a facet is outside any solid")
    refuse_past(MAX_NODES, len(bodies), "solids")
    for body, share in progress.shares(bodies, 0.25, 0.95):
        if not (start := _START.search(body)):
            raise ValueError("an endsolid has no solid")
        if "endloop" in body[: start.start()].lower():
            raise ValueError("a facet is outside any solid")
        yield start[1].strip(), _text_positions(body[start.end() :].lower(), share)


def _text_positions(facets: str, progress: Progress) -> Array:
    vertices = re.findall(r"vertex(.*)", facets.replace("vertex", "\nvertex"))  # Vertices may share a line.
    if len(vertices) != 3 * facets.count("endloop"):
        raise ValueError("a facet does not have three vertices")
    if len(coordinates := numbers(progress.over(vertices, 0.4))) != 3 * len(vertices):
        raise ValueError("a vertex does not have three numbers")
    return coordinates.reshape(-1, 3)
