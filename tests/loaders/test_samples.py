"""Models that other people made, against what three.js hits in them."""

import json
import struct

import numpy as np
import pytest

import pickframe as pf
from loaders.builder import corners

WITH_HITS = [
    "AnimatedMorphCube",
    "Box",
    "BoxInterleaved",
    "BoxVertexColors",
    "Calculator",
    "Cameras",
    "Fox",
    "MetalRoughSpheresNoTextures",
    "MultipleScenes",
    "NegativeScaleTest",
    "OrientationTest",
    "RiggedSimple",
    "SimpleInstancing",
    "SimpleMeshes",
    "SimpleSkin",
    "SimpleSparseAccessor",
    "Sundial",
    "TriangleWithoutIndices",
    "WhackAMole",
]


def file_indices(path, model):
    """Each loaded node's index in the file, found by walking both trees; a primitive has its node's."""
    data = path.read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]] if path.suffix == ".glb" else data)
    roots = model.children
    pairs = list(zip(document["scenes"][document.get("scene", 0)]["nodes"], roots, strict=True))
    indices = {}
    for index, node in pairs:
        source = document["nodes"][index]
        assert node.name == source.get("name")
        below = source.get("children", [])
        primitives = len(node.children) - len(below)
        indices |= dict.fromkeys([node, *node.children[:primitives]], index)
        pairs.extend(zip(below, node.children[primitives:], strict=True))
    return indices


@pytest.mark.gpu
@pytest.mark.parametrize("name", WITH_HITS)
def test_picks_agree_with_three_js(name, shared_data, make_app):
    """three.js's ray caster ignores visibility and selectability. We honour both, and leave out no case."""
    reference = json.loads((shared_data / "gltf-hits.json").read_text())
    (sample,) = (sample for sample in reference["models"] if sample["file"].startswith(f"{name}/"))
    path, view = shared_data / "gltf" / sample["file"], sample["camera"]
    scene = pf.Scene()
    indices = file_indices(path, scene.add(pf.load(path)))
    lens = {key: view[key] for key in ("fov", "near", "far")}
    scene.camera = pf.PerspectiveCamera(translation=view["position"], **lens)
    scene.camera.look_at(view["target"], up=view["up"])
    app = make_app(scene, size=reference["size"])
    tolerance = 1e-4 * np.linalg.norm(np.subtract(view["position"], view["target"]))

    assert any(case["point"] for case in sample["cases"])
    for case in sample["cases"]:
        hit = app.pick(case["x"], case["y"])
        assert (hit and indices[hit.node]) == case["node_index"], case
        if hit:
            assert hit.instance == case["instance"], case
            assert hit.point == pytest.approx(case["point"], abs=tolerance), case


def test_the_sample_triangles_strip_and_fan_all_cover_the_same_hexagon(shared_data):
    model = pf.load(shared_data / "gltf/MeshPrimitiveModes/MeshPrimitiveModes.gltf")
    areas = []
    for mesh in (node for node in model.walk() if isinstance(node, pf.Mesh)):
        a, b, c = corners(mesh).transpose(1, 0, 2)
        facing = np.cross(b - a, c - a)[:, 2] / 2
        assert (facing > 0).all()
        areas.append(facing.sum())
    assert areas == pytest.approx([1.5 * 3**0.5] * 3, rel=1e-3)
