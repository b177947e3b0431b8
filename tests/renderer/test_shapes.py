from collections import Counter
from math import pi

import numpy as np
import pytest

import pickframe as pf
from support.raycast import corners

SOLIDS = {
    "box": (pf.box(1, 2, 3), (1, 2, 3), 6),
    "sphere": (pf.sphere(2), (4, 4, 4), 4 / 3 * pi * 8),
    "cylinder": (pf.cylinder(1, 3), (2, 3, 2), pi * 3),
    "cone": (pf.cone(1, 3), (2, 3, 2), pi),
}
SHAPES = {name: solid[0] for name, solid in SOLIDS.items()} | {"plane": pf.plane(2, 3)}


def triangles(geometry):
    return np.asarray(geometry.positions, float)[corners(geometry)]


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_closed(name):
    edges = Counter()
    for triangle in triangles(SHAPES[name]).round(5).tolist():
        a, b, c = map(tuple, triangle)
        edges.update([(a, b), (b, c), (c, a)])
    assert all(edges[end, start] == count for (start, end), count in edges.items())


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_centred_faces_outward_and_has_its_size_and_volume(name):
    geometry, size, volume = SOLIDS[name]
    assert geometry.positions.max(0) == pytest.approx(np.divide(size, 2), rel=0.01)
    assert geometry.positions.min(0) == pytest.approx(np.divide(size, -2), rel=0.01)
    wedges = np.linalg.det(triangles(geometry)) / 6
    assert wedges.min() > -1e-9
    assert wedges.sum() == pytest.approx(volume, rel=0.03)


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_has_unit_normals_on_its_front_and_uvs_within_the_texture(name):
    geometry = SHAPES[name]
    a, b, c = triangles(geometry).transpose(1, 0, 2)
    fronts = np.cross(b - a, c - a)
    agreement = np.einsum("tk,tck->tc", fronts, geometry.normals[corners(geometry)])
    assert (agreement >= 0.9 * np.linalg.norm(fronts, axis=1, keepdims=True) - 1e-9).all()
    assert np.linalg.norm(geometry.normals, axis=1) == pytest.approx(1, abs=1e-5)
    assert (geometry.uvs.min(), geometry.uvs.max()) == pytest.approx((0, 1))


def test_a_plane_faces_plus_z_with_the_texture_origin_at_its_top_left():
    plane = pf.plane(2, 4)
    assert (plane.normals == (0, 0, 1)).all()
    assert plane.uvs == pytest.approx(plane.positions[:, :2] / (2, -4) + 0.5)
