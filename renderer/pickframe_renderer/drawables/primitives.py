"""The primitive geometries. Each is centred on the origin, with normals and texture coordinates."""

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array

from .geometry import Geometry, mesh_of

_QUAD_UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
_QUAD_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
_QUAD_TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])

# Right and up of each face, seen from outside: front, back, right, left, top, bottom.
_X, _Y, _Z = np.eye(3)
_FACES = np.array([(_X, _Y), (-_X, _Y), (-_Z, _Y), (_Z, _Y), (_X, -_Z), (_X, _Z)])
_BOX_NORMALS = np.repeat(np.cross(_FACES[:, 0], _FACES[:, 1]), 4, axis=0)
_BOX_CORNERS = ((_QUAD_CORNERS @ _FACES).reshape(24, 3) + _BOX_NORMALS) / 2
_BOX_TRIANGLES = (_QUAD_TRIANGLES + 4 * np.arange(6)[:, None, None]).reshape(12, 3)
_BOX_UVS = np.tile(_QUAD_UVS, (6, 1))


def box(w: float = 1, h: float = 1, d: float = 1) -> Geometry:
    """A box `w` along X, `h` along Y and `d` along Z. Each face shows the whole texture."""
    size = checks.positive("w", w), checks.positive("h", h), checks.positive("d", d)
    return _with_y_up(_BOX_CORNERS * size, _BOX_TRIANGLES, _BOX_NORMALS, _BOX_UVS)


def plane(w: float = 1, h: float = 1) -> Geometry:
    """A rectangle that faces +Z."""
    size = checks.positive("w", w), checks.positive("h", h), 0
    return _with_y_up(_BOX_CORNERS[:4] * size, _QUAD_TRIANGLES, _BOX_NORMALS[:4], _QUAD_UVS)


def sphere(r: float = 1, *, segments: int = 48) -> Geometry:
    """A sphere with its poles on Y and `segments` facets round the equator."""
    r = checks.positive("r", r)
    polar = np.linspace(0, np.pi, _segments(segments) // 2 + 2)
    outward = np.column_stack((np.sin(polar), np.cos(polar)))
    outward[[0, -1], 0] = 0
    return _lathe([np.column_stack((r * outward, outward, polar / np.pi))], segments)


def cylinder(r: float = 1, h: float = 1, *, segments: int = 48) -> Geometry:
    """A closed cylinder along Y."""
    r, top = checks.positive("r", r), checks.positive("h", h) / 2
    lid = [(0, top, 0, 1, 0), (r, top, 0, 1, 1)]
    side = [(r, top, 1, 0, 0), (r, -top, 1, 0, 1)]
    return _lathe([np.array(lid), np.array(side), _base(r, -top)], segments)


def cone(r: float = 1, h: float = 1, *, segments: int = 48) -> Geometry:
    """A closed cone with its tip on +Y."""
    r, h = checks.positive("r", r), checks.positive("h", h)
    outward = np.array((h, r)) / np.hypot(h, r)
    side = [(0, h / 2, *outward, 0), (r, -h / 2, *outward, 1)]
    return _lathe([np.array(side), _base(r, -h / 2)], segments)


def _with_y_up(positions: Array, indices: Array, normals: Array, uvs: Array) -> Geometry:
    geometry = Geometry(positions, indices, normals, uvs)
    mesh_of("geometry", geometry).has_y_up = True
    return geometry


def _segments(segments: int) -> int:
    return checks.integer("segments", segments, 3, 2048)


def _base(r: float, y: float) -> Array:
    return np.array([(r, y, 0, -1, 0), (0, y, 0, -1, 1)])


def _lathe(profiles: list[Array], segments: int) -> Geometry:
    """Sweep profiles round Y. A profile runs downwards; its rows are radius, y, the normal's two, and v."""
    columns = _segments(segments) + 1
    u = np.linspace(0, 1, columns)
    angle = 2 * np.pi * (u % 1)  # the seam is at the back, and closes exactly
    around = np.column_stack((-np.sin(angle), np.zeros(columns), -np.cos(angle)))
    rings = np.concatenate(profiles)[:, None, :]
    positions = rings[..., 0:1] * around + rings[..., 1:2] * _Y
    normals = rings[..., 2:3] * around + rings[..., 3:4] * _Y
    uvs = np.stack(np.broadcast_arrays(u, rings[..., 4]), axis=-1)

    last_rings = np.cumsum([len(profile) for profile in profiles]) - 1
    triangles = []
    for ring in np.setdiff1d(np.arange(len(rings)), last_rings):
        upper = ring * columns + np.arange(segments)
        lower = upper + columns
        if rings[ring + 1, 0, 0] > 0:
            triangles.append(np.column_stack((upper, lower, lower + 1)))
        if rings[ring, 0, 0] > 0:
            triangles.append(np.column_stack((upper, lower + 1, upper + 1)))
    return _with_y_up(positions.reshape(-1, 3), np.concatenate(triangles), normals.reshape(-1, 3), uvs.reshape(-1, 2))
