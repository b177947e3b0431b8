"""The geometry behind a small tile, on the CPU: its edges and corners, and what its triangles hide."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pickframe_common.types import Array, Vec3
from pickframe_renderer.drawables.drawable import Surface
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.metadata import DOUBLE_SIDED
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import cross, dot, unit
from pickframe_renderer.spatial import features
from pickframe_renderer.spatial.features import Marks
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint
from pickframe_renderer.vectors import Ray

from .culling import cull

_WELD = 2**-8  # pixels, within which two vertices are one
THINNEST = 2**-5  # pixels. A triangle hides only what is farther behind it than this, and so not a line drawn on it.
_ROUNDING = 1e-9  # of a triangle's size
_ROW_SHIFT = 32
_ANY_DEPTH = 1e100


class Nearby:
    """The triangles, lines and points, within a box, of the elements that a tile of that box shows.

    They are numbered together as sources, and a line or a point is held as a collapsed triangle. An owner is a row and
    one of its elements, as one integer.
    """

    def __init__(
        self,
        table: RowTable,
        viewpoint: Viewpoint,
        box: Box,
        rows: Array,
        elements: Array,
        depth: float,
        displace: Callable[[Items], Array],
    ) -> None:
        """`rows` and `elements` are those of the tile's pixels, and `depth` is how far off the nearest of them is.

        `displace` gives the world corners of the triangles that a user's shader moves.
        """
        self._table, self._viewpoint, self._displace = table, viewpoint, displace
        self._shown = rows << _ROW_SHIFT | elements
        self.frustum = viewpoint.frusta([(box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1)])[0]
        seen = np.unique(rows[rows > 0])
        placed = seen[table.drawable[seen] > 0]
        self.unknown_rows = set(seen.tolist()) - set(placed.tolist())
        """The rows that are shown, but that the CPU cannot place."""
        is_placed = partial(_are_among, placed)
        items = cull(table, self.frustum[None], viewpoint.scope, viewpoint.pixel_padding, is_placed)
        self.owner, self._number, self._triangles, self._at_rest, sides = self._gather(items)
        self.row = self.owner >> _ROW_SHIFT
        self._is_face = is_face = sides != 0

        first = self._triangles[:, 0]
        self._normals = cross(self._triangles[:, 1] - first, self._triangles[:, 2] - first)
        facing = -dot(unit(self._normals), self._sight(first)) * sides
        is_two_sided = table.material_metadata(self.row, "flags") & DOUBLE_SIDED > 0
        self.facing = np.where(is_face, np.where(is_two_sided, abs(facing), facing), 1)
        """How squarely each source faces the eye. It is not drawn unless this is positive."""
        self.pixel = 2 * viewpoint.half_height / viewpoint.height * (depth if viewpoint.perspective else 1)
        """The width of a pixel in the world."""

        # A line's elements join each other, but a mesh's instances do not.
        body, tolerance = np.where(is_face, self.owner, self.row), _WELD * self.pixel
        creases, tips = features.creases_and_tips(self._triangles, body, tolerance)
        lines = Marks(self._triangles[:, :2], np.arange(len(body))).where(~is_face)
        self.edges = self._cut(Marks.joined(creases, lines), tolerance)
        tips = tips.where(~table.are_clipped(self.row[tips.source], tips.places))
        self.corners = Marks.joined(features.corners(self.edges, body, tolerance), tips)

    def surface(self, source: int, point: Vec3, ray: Ray) -> tuple[int, Surface]:
        """A source's row, and its surface where a ray meets it at a point."""
        (row, element), number = divmod(self.owner.item(source), 1 << _ROW_SHIFT), self._number.item(source)
        drawable, world = self._table.drawables[self._table.drawable.item(row)], self._table.world[row]
        corners, rest, normal = self._triangles[source], self._at_rest[source], unit(self._normals[source])
        if np.array_equal(corners, rest):
            surface = drawable.surface(world.tolist(), element, number, ray, ray, False)
        else:  # the drawable knows only the triangle at rest, so it is asked for the same place on that
            u, v = np.linalg.lstsq((corners[1:] - corners[0]).T, point - corners[0], None)[0].tolist()
            weights, across = (1 - u - v, u, v), unit(cross(rest[1] - rest[0], rest[2] - rest[0]))
            aim = tuple((weights @ rest - across).tolist()), tuple(across.tolist())
            if surface := drawable.surface(world.tolist(), element, number, aim, aim, False):
                place = surface.on_triangle and surface.on_triangle._replace(weights=weights)
                surface = surface._replace(
                    normal=tuple((normal * -np.sign(normal @ ray[1])).tolist()), on_triangle=place
                )
        return row, surface or Surface.facing(ray, world, point, number, element if drawable.has_elements else None)

    def owners_at(self, pixels: Array, sources: Array) -> Array:
        """The owners of (n, k) pixels round each source. A line's segments overlap, so each counts as the source."""
        shown, corners = self._shown.take(pixels), self._triangles[sources]
        is_segment = ~self._is_face[sources] & (corners[:, 0] != corners[:, 1]).any(axis=1)
        is_own = is_segment[:, None] & (shown >> _ROW_SHIFT == self.row[sources, None])
        return np.where(is_own, self.owner[sources, None], shown)

    def has_holes(self, sources: Array) -> Array:
        """Whether alpha may leave out a part of each source."""
        table, rows = self._table, self.row[sources]
        masks = table.material_metadata(rows, "texture_masks_hits") | table.drawable_metadata(rows, "has_vertex_alpha")
        holes: Array = masks | table.material_metadata(rows, "sets_color") | ~self._is_face[sources]
        return holes

    def lead(self, owner: Array, other: Array, depth: Array) -> Array | float:
        """How far behind `other` an owner may lie, at a depth, and still be on top. It is negative if it is under."""
        table = self._table
        if not table.layered:
            return 0
        rows = np.stack(np.broadcast_arrays(owner, other)) >> _ROW_SHIFT
        materials, sequence = table.materials.metadata[table.material[rows]], table.sequence[rows]
        order = np.sign(np.where(rows[0] == rows[1], owner - other, sequence[0] - sequence[1]))
        in_stack = materials["layered"].all(axis=0) * order * (self._viewpoint.behind_stack(depth) - depth)
        own, others = materials["on_top"].astype(int)
        return np.where(own | others, np.where(own & others, order, own - others) * _ANY_DEPTH, in_stack)

    def hides(self, marks: Marks, owners: Array) -> Array:
        """Whether each marked point is behind a drawn triangle of one of its own (n, k) owners."""
        points = marks.places
        faces = ((self.facing > 0) & _are_among(np.sort(owners, None), self.owner)).nonzero()[0]
        triangles, normals, sight = self._triangles[faces], self._normals[faces], self._sight(points)
        with np.errstate(divide="ignore", invalid="ignore"):
            gaps = dot(points[:, None] - triangles[:, 0], normals) / (sight @ normals.T)
        lead = self.lead(self.owner[marks.source, None], self.owner[faces], self._viewpoint.depths(points)[:, None])
        point, face = ((gaps - lead > THINNEST * self.pixel) & np.isfinite(gaps)).nonzero()
        met = points[point] - gaps[point, face, None] * sight[point]
        spokes, normals, face = triangles[face] - met[:, None], normals[face], faces[face]
        weights = dot(cross(spokes, spokes[:, (1, 2, 0)]), normals[:, None])
        covers = weights.min(axis=1) >= -_ROUNDING * dot(normals, normals)
        covers &= (owners[point] == self.owner[face, None]).any(axis=1)
        covers &= (self._viewpoint.depths(met) >= self._viewpoint.near) & ~self._table.are_clipped(self.row[face], met)
        return np.bincount(point[covers], minlength=len(points)) > 0

    def _gather(self, items: Items) -> tuple[Array, ...]:
        """Each source's owner, number, corners as drawn and at rest, and side: 1, -1 if mirrored, or 0 if no face."""
        table, none = self._table, np.zeros(0, np.int64)
        owners = items.row << _ROW_SHIFT | items.element
        # A line's hidden segments still tell where it ends.
        is_line = table.drawable_metadata(items.row, "screen_size") > 0
        is_wanted = is_line | _are_among(np.sort(self._shown, None), owners)
        items, owners = items.where(is_wanted), owners[is_wanted]
        parts = [(none, none, *np.zeros((2, 0, 3, 3)), none)]
        for slot, places in groups(table.drawable.take(items.row)):
            drawable, some = table.drawables[slot], items.take(places)
            world = table.world.take(some.row, 0)
            if found := drawable.world_triangles(some, world):
                drawn = found.corners.copy()
                if table.displaces and (moves := table.shader_metadata(some.row, "displaces")).any():
                    drawn[moves[found.item]] = self._displace(some.where(moves))
                parts.append((owners[places][found.item], found.number, drawn, found.corners, 1 - 2 * found.mirrored))
            elif (ends := drawable.world_segments(some, world)) is not None:
                parts.append((owners[places], 0 * places, *[ends[:, (0, 1, 1)]] * 2, 0 * places))
            else:
                self.unknown_rows.update(some.row.tolist())
        columns = list(map(np.concatenate, zip(*parts, strict=True)))
        # A cluster holds many triangles that lie outside the box, and a GpuArray may have gaps.
        heights = columns[2] @ self.frustum[:4, :3].T + self.frustum[:4, 3]
        touches = (heights.max(axis=1) >= 0).all(axis=1)
        return tuple(column[touches] for column in columns)

    def _cut(self, edges: Marks, tolerance: float) -> Marks:
        """What the clipping planes leave of the edges, with the rims of the cuts."""
        if not self._table.clip_planes:
            return edges
        clippers = self._table.clipper.take(self.row)
        parts = [edges.where(clippers[edges.source] == 0)]
        for clipper in set(clippers.tolist()) - {0}:
            planes = self._table.clip_planes[clipper]
            faces = Marks(self._triangles, np.arange(len(clippers))).where(self._is_face & (clippers == clipper))
            rims = Marks.joined(*(features.rims(faces, plane, tolerance) for plane in planes))
            rims = rims.where(np.ptp(rims.places, axis=1).max(axis=1) > tolerance)
            whole = Marks.joined(edges.where(clippers[edges.source] == clipper), rims)
            parts.append(features.clipped(whole, planes, tolerance))
        return Marks.joined(*parts)

    def _sight(self, points: Array) -> Array:
        """The unit direction in which the eye looks at each point."""
        eye, forward = self._viewpoint.eye, self._viewpoint.forward
        return unit(points - eye) if self._viewpoint.perspective else np.broadcast_to(forward, points.shape)


def _are_among(allowed: Array, values: Array) -> Array:
    """As `np.isin` for sorted `allowed` values, without its overhead on short arrays."""
    found: Array = allowed.searchsorted(values) < allowed.searchsorted(values, "right")
    return found
