"""The edges and corners of loose triangles and segments, found by where they lie and not by their indices.

Only neighbours are compared. So the triangles that touch a small region are enough to classify all that is in it,
though their own outer sides, beyond the region, look like borders.
"""

import math
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.matrices import cross, dot, unit

CREASE = math.radians(30.1)
"""Faces or edges that turn by less are smooth. The margin keeps a regular 12-sided prism smooth all round."""

_SAME_DIRECTION = math.cos(math.radians(0.1))
_PAIRS = 2**22  # of a side and a vertex, that are tried for T-junctions. The longest sides come first.
_HASH = np.array((0x2545F4914F6CDD1D, 0x1B03738712FAD5C9, 0x5851F42D4C957F2D))
_GRID_OFFSET = 0.381966  # keeps round numbers away from the sides of the welding grid's cells


class Marks(NamedTuple):
    """Segments or points, each on one of the triangles or lines that were given."""

    places: Array
    """(n, 2, 3) ends, or (n, 3) points."""
    source: Array
    """The index of the triangle or line."""

    def where(self, chosen: Array) -> "Marks":
        return Marks(self.places[chosen], self.source[chosen])

    @staticmethod
    def joined(*parts: "Marks") -> "Marks":
        return Marks(*map(np.concatenate, zip(*parts, strict=True)))


def weld(points: Array, body: Array, tolerance: float) -> Array:
    """A key for each of (n, k, 3) points, shared by those of one body that lie in the same place."""
    keys: Array = np.floor(points / tolerance + _GRID_OFFSET).astype(np.int64) @ _HASH + body[:, None]
    return keys


def creases_and_tips(triangles: Array, body: Array, tolerance: float) -> tuple[Marks, Marks]:
    """The creases and borders of (n, 3, 3) triangles, and the tips of cones. Each comes once for each of its faces."""
    keys = weld(triangles, body, tolerance)
    spans = triangles[:, (1, 2, 0)] - triangles
    normals, lengths = cross(spans[:, 0], spans[:, 1]), np.sqrt(dot(spans, spans))
    has_area = np.sqrt(dot(normals, normals)) > lengths.max(axis=1) * tolerance / 4
    source = (has_area & (keys != keys[:, (1, 2, 0)]).all(axis=1)).nonzero()[0]  # a collapsed triangle joins nothing
    along, vertex = spans[source] / lengths[source, :, None], _numbered(keys[source]).ravel()
    inward = cross(unit(normals[source])[:, None], along).reshape(-1, 3)

    # A side has the number of the corner at which it starts. It is cut into pieces at any T-junctions.
    points, source = triangles[source].reshape(-1, 3), source.repeat(3)
    side = np.arange(len(points))
    pieces = np.column_stack((side, side.reshape(-1, 3)[:, (1, 2, 0)].ravel()))
    edge = _edges(vertex[pieces])
    is_border = np.bincount(edge, _differ(edge, inward)[1])[edge] == 0
    cut, junction, distance = _t_junctions(
        Marks(points[pieces], body[source]), pieces[is_border], vertex, inward, tolerance
    )
    if len(cut):
        order = np.lexsort((np.append(0 * side, distance), np.append(side, cut)))
        side, first = np.append(side, cut)[order], np.append(side, junction)[order]
        pieces = np.column_stack((first, np.where(side == np.roll(side, -1), np.roll(first, -1), pieces[side, 1])))
        edge = _edges(vertex[pieces])
    is_crease = _are_sharp(edge, inward[side])

    # Round a vertex of a smooth surface, the triangles' angles add up to nearly a full turn.
    angles = np.arccos(np.clip(-dot(along, along[:, (2, 0, 1)]), -1, 1))
    turns = np.bincount(vertex, angles.ravel()) + math.pi * np.bincount(
        vertex[junction], minlength=vertex.max(initial=-1) + 1
    )
    is_tip = turns < 2 * math.pi - CREASE
    is_tip[vertex[pieces[is_crease]]] = False
    return Marks(points[pieces], source[side]).where(is_crease), Marks(points, source).where(is_tip[vertex])


def corners(edges: Marks, body: Array, tolerance: float) -> Marks:
    """The places where edges end, branch or turn sharply. `body` goes by their sources."""
    along = unit(edges.places[:, 1] - edges.places[:, 0])
    vertex = _numbered(weld(edges.places, body[edges.source], tolerance))
    is_corner = _are_sharp(vertex.ravel(), np.stack((along, -along), axis=1).reshape(-1, 3))
    return Marks(edges.places.reshape(-1, 3), edges.source.repeat(2)).where(is_corner)


def rims(triangles: Marks, plane: Array, tolerance: float) -> Marks:
    """The segments along which a plane cuts (n, 3, 3) triangles."""
    heights = triangles.places @ plane[:3] + plane[3]
    is_kept = heights >= -tolerance
    face, start = (is_kept != is_kept[:, (1, 2, 0)]).nonzero()  # two sides of each triangle that is cut
    end = (start + 1) % 3
    a, b = triangles.places[face, start], triangles.places[face, end]
    share = np.clip(heights[face, start] / (heights[face, start] - heights[face, end]), 0, 1)
    return Marks((a + share[:, None] * (b - a)).reshape(-1, 2, 3), triangles.source[face[::2]])


def clipped(edges: Marks, planes: Array, tolerance: float) -> Marks:
    """The parts of segments that are inside all of (p, 4) planes. One that only touches a plane is dropped."""
    start, end = (edges.places @ planes[:, :3].T + planes[:, 3]).transpose(1, 0, 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    first = np.where(start < -tolerance, np.where(end > tolerance, crossing, np.inf), 0).max(axis=1)
    last = np.where(end < -tolerance, np.where(start > tolerance, crossing, -np.inf), 1).min(axis=1)
    is_left = first < last
    (places, source), shares = edges.where(is_left), np.column_stack((first, last))[is_left, :, None]
    return Marks(places[:, :1] * (1 - shares) + places[:, 1:] * shares, source)


def _t_junctions(sides: Marks, borders: Array, vertex: Array, inward: Array, tolerance: float) -> tuple[Array, ...]:
    """The borders that have an end of another on them, that end, and how far along it is. A side's source is its body.

    `borders` holds the numbers of their two corners.
    """
    start, spans = sides.places[:, 0], sides.places[:, 1] - sides.places[:, 0]
    ends, lengths = borders.ravel()[np.unique(vertex[borders], return_index=True)[1]], np.sqrt(dot(spans, spans))
    tried = borders[np.argsort(-lengths[borders[:, 0]])[: _PAIRS // max(len(ends), 1)], 0]
    side, end = (abs(inward[tried] @ start[ends].T - dot(inward, start)[tried, None]) < tolerance).nonzero()
    side, end = tried[side], ends[end]
    offset, along = start[end] - start[side], spans[side] / lengths[side, None]
    distance, aside = dot(offset, along), cross(offset, along)
    is_on = (distance > 2 * tolerance) & (distance < lengths[side] - 2 * tolerance) & (dot(aside, aside) < tolerance**2)
    is_on &= sides.source[side] == sides.source[end]
    return side[is_on], end[is_on], distance[is_on]


def _edges(ends: Array) -> Array:
    """A number for each of (n, 2) pairs of vertices, whichever way round it is."""
    start, end = ends.T
    return _numbered(np.minimum(start, end) * len(ends) + np.maximum(start, end))


def _differ(joint: Array, leaving: Array) -> tuple[Array, Array]:
    """One of the directions in which things leave each numbered joint, and whether each thing leaves in another."""
    one = np.zeros(leaving.shape)
    one[joint] = leaving
    return one, dot(leaving, one[joint]) < _SAME_DIRECTION


def _numbered(keys: Array) -> Array:
    """Equal keys get equal numbers, which count from 0."""
    return np.unique(keys.ravel(), return_inverse=True)[1].reshape(keys.shape)


def _are_sharp(joint: Array, leaving: Array) -> Array:
    """For the unit directions in which things leave numbered joints, whether each one's joint is sharp.

    At a smooth joint they leave in two opposite directions and no other. That needs no consistent winding, and allows
    a face or an edge to be given twice.
    """
    (one, differs), other = _differ(joint, leaving), np.zeros(leaving.shape)
    other[joint[differs]] = leaving[differs]
    is_third = differs & (dot(leaving, other[joint]) < _SAME_DIRECTION)
    is_sharp: Array = (dot(one, other) > -math.cos(CREASE)) | (np.bincount(joint, is_third, len(joint)) > 0)
    return is_sharp.take(joint)
