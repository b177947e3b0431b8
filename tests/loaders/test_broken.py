"""A broken file gives a ModelError that names the file and the cause, and never anything else."""

import copy
import json
import random
import re
import struct
import warnings

import numpy as np
import pytest

import pickframe as pf
from loaders.builder import SQUARE, encoded

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def whole(model):
    """A sound model that uses every part the loader reads."""
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [1, 2], "texCoord": 0}}
    use = {
        "index": model.texture(encoded(np.random.default_rng(0).integers(256, size=(8, 8, 3))), wrapS=33071),
        "extensions": transform,
    }
    base = {"baseColorTexture": use, "baseColorFactor": [1, 1, 1, 1]}
    model.square(
        {"pbrMetallicRoughness": base, "alphaMode": "MASK", "alphaCutoff": 0.5},
        NORMAL=[(0, 0, 1)] * 4,
        COLOR_0=[(1, 1, 1, 1)] * 4,
        JOINTS_0=model.accessor([(0, 0, 0, 0)] * 4, "uint8"),
        WEIGHTS_0=[(1, 0, 0, 0)] * 4,
        targets=[{"POSITION": model.accessor(SQUARE)}],
        mode=4,
    )
    where = {"bufferView": model.view(bytes([3])), "componentType": 5121}
    model.json["accessors"][1]["sparse"] = {"count": 1, "indices": where, "values": {"bufferView": 2}}
    model.add("skins", joints=[1], inverseBindMatrices=model.accessor([np.eye(4)]))
    model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1, "zfar": 9})
    model.json["nodes"][0] |= {"name": "part", "skin": 0, "weights": [0.5], "rotation": [0, 0, 0, 1]}
    model.add("nodes", children=[0], camera=0, matrix=np.diag([1, 2, 3, 1]).ravel().tolist())
    model.json |= {"scenes": [{"nodes": [1]}], "scene": 0}
    assert isinstance(model.load().find("part"), pf.Mesh)
    return model


def put(document, path, value):
    for key in path[:-1]:
        document = document[key]
    document[path[-1]] = value


def assert_refused(path, cause):
    with pytest.raises(pf.ModelError, match=f"{re.escape(str(path))}: .*{re.escape(cause)}"):
        pf.load(path)


@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        ("asset/version", "3.0", "glTF version '3.0'"),
        ("extensionsRequired", ["ACME_mesh_compression"], "requires 'ACME_mesh_compression'"),
        ("extensionsRequired", ["\x1b[2J"], r"requires '\x1b[2J'"),
        ("asset/minVersion", "2.1", "needs a reader of glTF '2.1'"),
        ("asset/minVersion", "10.0", "needs a reader of glTF '10.0'"),
        ("scene", 3, "no scene 3"),
        ("scenes/0/nodes", [0], "node 0 is a root of the scene and a child of node 1"),
        ("nodes/0/children", [1], "cycle"),
        ("nodes/1/children", [0, 0], "node 0 is a child twice"),
        ("nodes/0/mesh", 7, "no mesh 7"),
        ("nodes/0/mesh", -1, "nodes[0].mesh"),
        ("nodes/0/mesh", 0.5, "nodes[0].mesh"),
        ("nodes/0/rotation", [0, 0, 0, 0], "rotation"),
        ("nodes/0/translation", [1, 2], "nodes[0].translation"),
        ("nodes/1/matrix/3", 1, "node 1: matrix is not affine"),
        ("cameras/0/type", "orthographic", "no orthographic settings"),
        ("cameras/0/perspective/znear", -1, "near"),
        ("materials/0/alphaMode", "GLASS", "materials[0].alphaMode"),
        ("bufferViews/2/byteLength", 9999, "buffer view 2 ends at byte"),
        ("bufferViews/2/byteStride", 4, "stride of 4"),
        ("accessors/1/count", 5, "accessor 1: its 5 elements need 60 bytes"),
        ("accessors/1/type", "VEC2", "accessor 1 is 'VEC2', not VEC3"),
        ("accessors/1/sparse/indices/bufferView", 0, "sparse index 137 is past"),
        ("accessors/0/count", 3, "JOINTS_0: it has 3 elements for 4 vertices"),
        ("accessors/0/bufferView", 0, "joint 137 is past the skin's 1"),
        ("accessors/2/bufferView", 2, "is past its 4 vertices"),
        ("accessors/2/componentType", 5126, "must hold unsigned integers"),
        ("skins/0/joints", [0, 1], "1 inverse bind matrices for 2 joints"),
        ("buffers", [{"byteLength": 8, "uri": "data:;base64,A"}], "data URI is damaged"),
    ],
)
def test_a_fault_in_the_document_is_named(whole, where, value, cause):
    put(whole.json, [int(key) if key.isdigit() else key for key in where.split("/")], value)
    assert_refused(whole.glb(), cause)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e30])
def test_a_number_that_only_affects_looks_need_not_be_finite(model, bad):
    normals = [(0, bad, 1), (0, 0, 0), (0, 0, 1)]
    model.show(
        NORMAL=normals,
        TANGENT=[(bad,) * 4] * 3,
        TEXCOORD_0=[(bad, 0.5)] * 3,
        COLOR_0=[(0, bad, 0)] * 3,
        targets=[{"POSITION": model.accessor([(0, 0, 1)] * 3), "NORMAL": model.accessor([(bad, 0, 0)] * 3)}],
    )
    model.json["meshes"][0]["weights"] = [1]
    posed = model.first().posed_geometry()
    assert posed.positions[:, 2].tolist() == [1, 1, 1]
    assert posed.normals.tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert posed.uvs.tolist() == [[0, 0.5]] * 3
    assert posed.colors[:, :3] == pytest.approx(np.array([(0, 1, 0)] * 3))


def test_an_accessor_that_is_mended_as_normals_is_still_refused_as_positions(model):
    model.show(NORMAL=(shared := model.accessor([(np.nan, 0, 0)] * 3)))
    model.show(shared)
    assert_refused(model.glb(), "mesh 1, primitive 0: POSITION: accessor 0: it holds NaN")


def test_a_position_that_is_not_a_number_is_refused(model):
    model.show([(0, 0, 0), (1, 0, 0), (0, np.nan, 0)])
    assert_refused(model.glb(), "mesh 0, primitive 0: POSITION: accessor 0: it holds NaN")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a glTF or GLB file"),
        (b"solid cube\n", "not a glTF or GLB file"),
        (b"\x89PNG\r\n", "not a glTF or GLB file"),
        (b'{"name": "some other JSON"}', "not a glTF or GLB file"),
        (b'{"extras":' + b"[" * 100_000, "nested too deeply"),
        (b"glTF\2", "cut short"),
        (struct.pack("<4sII", b"glTF", 2, 999), "cut short: it has 12 of its 999 bytes"),
        (struct.pack("<4sII", b"glTF", 1, 12), "GLB version 1"),
        (struct.pack("<4sII", b"glTF", 2, 12), "no JSON chunk"),
        (struct.pack("<4sIII4s", b"glTF", 2, 20, 2**32 - 1, b"JSON"), "a chunk claims 4,294,967,295 bytes"),
    ],
    ids=range(10),
)
def test_a_file_that_is_not_a_whole_gltf_is_named(tmp_path, data, cause):
    (tmp_path / "a.glb").write_bytes(data)
    assert_refused(tmp_path / "a.glb", cause)


@pytest.mark.parametrize("asset", [{"version": "1.0"}, {"version": 1}, {"version": "1"}, {"generator": "a"}, None])
def test_gltf_1_is_refused_by_name_however_it_gives_its_version(tmp_path, asset):
    text = json.dumps({"meshes": {"box": {"primitives": []}}, "scene": "a"} | ({"asset": asset} if asset else {}))
    (tmp_path / "a.gltf").write_text(text)
    (tmp_path / "a.glb").write_bytes(struct.pack("<4s4I", b"glTF", 1, 20 + len(text), len(text), 0) + text.encode())
    for name in "a.gltf", "a.glb":
        with pytest.raises(pf.ModelError, match=r"it is glTF (version ')?1.*gltf-pipeline"):
            pf.load(tmp_path / name)


def loads(path):
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*colours are missing from image 0")
            pf.load(path)
    except pf.ModelError:
        return False
    return True


def test_no_wrong_value_anywhere_in_the_document_escapes_as_another_error(whole):
    sound, rng, outcomes = whole.json, random.Random(0), []
    wrong = [None, -1, 0, 1, 2, 99, 2**53, 10**30, 1e300, 1e-320, "nan", "x", [], {}]
    places = [((), sound)]
    for path, value in places:
        if isinstance(value, dict | list):
            keys = value if isinstance(value, dict) else range(len(value))
            places.extend(((*path, key), value[key]) for key in keys)
    for path, _ in places[1:]:
        for value in rng.sample(wrong, 4):
            whole.json = copy.deepcopy(sound)
            put(whole.json, path, value)
            outcomes.append(loads(whole.glb()))
    assert 50 < sum(outcomes) < len(outcomes) - 50


def test_no_damaged_byte_escapes_as_another_error(whole):
    path, rng, outcomes = whole.glb(), random.Random(0), []
    sound = path.read_bytes()
    for _ in range(400):
        data = bytearray(sound)
        data[rng.choice([rng.randrange(len(data)), -rng.randrange(len(whole.binary))])] = rng.randrange(256)
        path.write_bytes(data)
        outcomes.append(loads(path))
    assert 50 < sum(outcomes) < len(outcomes) - 50
