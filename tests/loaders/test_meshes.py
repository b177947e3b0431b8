"""Accessors, primitives and rest poses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pickframe as pf
from loaders.builder import SQUARE, TRIANGLE, corners

ZIGZAG = np.array([(0, 1, 0), (0, 0, 0), (1, 1, 0), (1, 0, 0), (2, 1, 0)])


@pytest.mark.parametrize(
    ("mode", "expected"),
    [(4, [(0, 1, 2)]), (5, [(0, 1, 2), (1, 3, 2), (2, 3, 4)]), (6, [(1, 2, 0), (2, 3, 0), (3, 4, 0)])],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_lists_strips_and_fans_give_the_specified_triangles(model, mode, expected, indexed):
    model.show(*((ZIGZAG[::-1], [4, 3, 2, 1, 0]) if indexed else (ZIGZAG,)), mode=mode)
    assert_array_equal(corners(model.first()), ZIGZAG[expected])


def test_interleaved_attributes_are_taken_apart(model):
    rows = np.column_stack([[(0.25, 0.5), (0, 1), (1, 0)], TRIANGLE]).astype("f4")
    shared = {"bufferView": model.view(rows.tobytes(), byteStride=20), "componentType": 5126, "count": 3}
    positions = model.add("accessors", type="VEC3", byteOffset=8, **shared)
    model.show(positions, TEXCOORD_0=model.add("accessors", type="VEC2", **shared))
    geometry = model.first().geometry
    assert_array_equal(geometry.positions, TRIANGLE)
    assert_array_equal(geometry.uvs, rows[:, :2])


@pytest.mark.parametrize(("base", "kept"), [({"bufferView": 0}, 7), ({}, 0)])
def test_sparse_values_replace_stored_ones_or_zeros(model, base, kept):
    model.view(np.full((3, 3), 7, "f4").tobytes())
    sparse = {
        "count": 2,
        "indices": {"bufferView": model.view(bytes([0, 2])), "componentType": 5121},
        "values": {"bufferView": model.view(np.arange(6, dtype="f4").tobytes())},
    }
    model.show(model.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse, **base))
    assert_array_equal(model.first().geometry.positions, [(0, 1, 2), (kept,) * 3, (3, 4, 5)])


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "expected"),
    [
        ("int8", True, (-128, -127, 127), (-1, -1, 1)),
        ("uint8", True, (0, 51, 255), (0, 0.2, 1)),
        ("int16", True, (-32768, 0, 32767), (-1, 0, 1)),
        ("uint16", True, (0, 13107, 65535), (0, 0.2, 1)),
        ("int16", False, (-300, 0, 300), (-300, 0, 300)),
    ],
)
def test_quantised_positions_are_unpacked(model, dtype, normalized, stored, expected):
    model.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    model.show(model.accessor([stored] * 3, dtype, normalized=normalized))
    assert_allclose(model.first().geometry.positions, [expected] * 3, atol=1e-7)


def test_nodes_and_recoloured_copies_share_one_geometry(model):
    primitive = model.primitive()
    red = model.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1]})
    plain = model.add("meshes", primitives=[primitive])
    for mesh in (plain, plain, model.add("meshes", primitives=[primitive | {"material": red}])):
        model.add("nodes", mesh=mesh)
    a, b, c = model.load().children
    assert a.geometry is b.geometry is c.geometry
    assert a.material is b.material is not c.material


def test_primitives_that_share_a_large_vertex_array_keep_only_their_own_rows(model):
    points = np.random.default_rng(0).random((100_000, 3), "f4")
    positions, uvs = model.accessor(points), model.accessor(points[:, :2])
    for first in range(500):
        model.show(positions, [first + 900, first, first + 50], TEXCOORD_0=uvs)
    mesh = model.load().children[7]
    assert_array_equal(corners(mesh), [points[[907, 7, 57]]])
    assert mesh.geometry.uvs.shape == (3, 2)
    assert_array_equal(mesh.geometry.uvs, mesh.geometry.positions[:, :2])


def test_a_primitive_with_no_triangle_leaves_a_plain_node(model):
    model.show(SQUARE, [0, 1])
    assert type(model.first()) is pf.Node


def test_morphs_rest_at_the_weights_of_the_node_or_else_the_mesh(model):
    up, right = (model.accessor([step] * 3) for step in [(0, 2, 0), (4, 0, 0)])
    targets = [{"POSITION": up}, {"POSITION": right, "NORMAL": right}]
    primitive = model.primitive(NORMAL=[(0, 0, 1)] * 3, targets=targets)
    mesh = model.add("meshes", primitives=[primitive], weights=[0.5, 0])
    model.add("nodes", mesh=mesh)
    model.add("nodes", mesh=mesh, weights=[0, 0.25])
    a, b = (node.posed_geometry() for node in model.load().children)
    assert_array_equal(a.positions, np.add(TRIANGLE, (0, 1, 0)))
    assert_array_equal(b.positions, np.add(TRIANGLE, (1, 0, 0)))
    assert_allclose(b.normals, [(0.5**0.5, 0, 0.5**0.5)] * 3, atol=1e-6)


def test_a_skin_rests_where_its_joints_are_whatever_its_own_node_says(model):
    joints = model.accessor([(0, 0, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0)], "uint8")
    weights = [(1, 0, 0, 0), (1, 0, 0, 0), (0.5, 0.5, 0, 0)]
    mesh = model.mesh(JOINTS_0=joints, WEIGHTS_0=weights, NORMAL=[(1, 0, 0)] * 3)
    unbind = np.eye(4)
    unbind[3, 0] = -1  # column-major, so this moves by -1 along x
    skin = model.add("skins", joints=[1, 2], inverseBindMatrices=model.accessor([np.eye(4), unbind]))
    model.add("nodes", mesh=mesh, skin=skin, translation=[100, 0, 0], scale=[3, 3, 3])
    model.add("nodes", translation=[0, 0, 5], children=[2])
    model.add("nodes", translation=[2, 0, 0], rotation=list(pf.axis_angle((0, 0, 1), np.pi / 2)))
    node = model.first()
    posed = node.posed_geometry()
    assert_allclose(
        node.local_to_world(posed.positions[posed.indices[0]]), [(0, 0, 5), (2, 0, 5), (0.5, 0, 5)], atol=1e-4
    )
    assert_allclose(posed.normals[:2], [(1, 0, 0), (0, 1, 0)], atol=1e-6)
