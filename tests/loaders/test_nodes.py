"""The tree: names, order, transforms, scenes and cameras."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from loaders.builder import SQUARE


def test_names_are_kept_exactly_and_children_keep_their_order(model):
    names = ["Wheel.001", "a b/c:d", "Ünïcödé 車輪", "twin", "twin", ""]
    for name in names:
        model.add("nodes", name=name)
    model.add("nodes", children=[5, 4, 3, 2, 1, 0])
    top = model.first()
    assert top.name is None
    assert [child.name for child in top.children] == names[::-1]


def test_a_node_with_several_primitives_holds_them_ahead_of_its_children(model):
    mesh = model.add("meshes", primitives=[model.primitive(), model.primitive()])
    model.add("nodes", name="car", mesh=mesh, children=[1])
    model.add("nodes", name="wheel", mesh=model.mesh())
    car = model.load().find("car")
    assert type(car) is pf.Node
    assert [(type(c), c.name) for c in car.children] == [(pf.Mesh, None), (pf.Mesh, None), (pf.Mesh, "wheel")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}, ["b"]),
        ({"scenes": [{"nodes": [0]}, {"nodes": [1]}]}, ["a"]),
        ({}, ["a", "b"]),
    ],
)
def test_the_default_scene_is_loaded_or_else_the_first_or_else_every_node(model, fields, expected):
    model.json |= {"nodes": [{"name": "a"}, {"name": "b"}], **fields}
    assert [node.name for node in model.load().children] == expected


def test_any_affine_matrix_survives_sheared_mirrored_or_flat(model):
    rng = np.random.default_rng(1)
    general = list(rng.normal(size=(60, 3, 3)))
    turns = [np.linalg.qr(matrix)[0] for matrix in general] + [np.diag([1.0, -1, -1]), -np.eye(3)]
    scaled = [turn * rng.choice([-2, 0, 1e-3, 1, 50], 3) for turn in turns]
    matrices = np.tile(np.eye(4), (len(general + turns + scaled) + 1, 1, 1))
    matrices[:, :3, :3] = [*general, *turns, *scaled, np.zeros((3, 3))]
    matrices[:, :3, 3] = rng.normal(size=(len(matrices), 3))
    for matrix in matrices:
        model.add("nodes", matrix=matrix.T.ravel().tolist())
    assert_allclose([node.world_matrix for node in model.load().children], matrices, atol=1e-6)


def test_a_plain_mirror_is_a_negative_scale_and_no_rotation(model):
    model.add("nodes", matrix=np.diag([2, -3, 4, 1]).ravel().tolist())
    node = model.first()
    assert (node.scale, node.rotation, node.scale_orientation) == ((2, -3, 4), (0, 0, 0, 1), (0, 0, 0, 1))


def test_a_rotation_rounded_by_its_exporter_is_still_a_rotation(model):
    model.add("nodes", rotation=[0, 0, 0.7, 0.7])
    assert model.first().local_to_world((1, 0, 0)) == pytest.approx((0, 1, 0), abs=1e-9)


def test_cameras_become_camera_nodes(model):
    model.add("cameras", type="perspective", perspective={"yfov": np.pi / 3, "znear": 0.5, "zfar": 40})
    model.add("cameras", type="orthographic", orthographic={"xmag": 9, "ymag": 2, "znear": 0, "zfar": 7})
    model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    model.json["nodes"] = [{"camera": 0, "name": "eye"}, {"camera": 1}, {"camera": 2, "mesh": model.mesh()}]
    eye, plan, both = model.load().children
    assert (eye.name, eye.fov, eye.near, eye.far) == ("eye", pytest.approx(60), 0.5, 40)
    assert (type(plan), plan.height, plan.near, plan.far) == (pf.OrthographicCamera, 4, 0, 7)
    assert [type(child) for child in both.children] == [pf.Mesh, pf.PerspectiveCamera]
    assert both.children[1].far >= 1e5


@pytest.mark.gpu
def test_a_chain_ten_thousand_deep_loads_and_is_picked(model, make_app):
    model.json["nodes"] = [{"children": [i + 1], "translation": [0, 0, -1e-4]} for i in range(10_000)]
    model.add("nodes", name="tip", mesh=model.mesh(SQUARE, mode=6))
    scene = pf.Scene()
    assert len(list(scene.add(model.load()).walk())) == 10_002
    hit = make_app(scene).pick(165, 120)
    assert (hit.node.name, hit.point[2]) == ("tip", pytest.approx(-1, abs=1e-3))


@pytest.mark.parametrize(("yfov", "fov"), [(np.pi, 179), (3.5, 179), (37.8, 37.8), (400, 179)])
def test_a_field_of_view_past_half_a_turn_is_narrowed_or_taken_as_degrees(model, yfov, fov):
    model.add("nodes", camera=model.add("cameras", type="perspective", perspective={"yfov": yfov, "znear": 1}))
    assert model.first().fov == pytest.approx(fov)


@pytest.mark.parametrize("asset", [{"version": "2.1"}, {"version": "2.1", "minVersion": "2.0"}])
def test_a_later_version_loads_if_it_needs_nothing_new(model, asset):
    model.show()
    model.json["asset"] = asset
    assert isinstance(model.first(), pf.Mesh)
