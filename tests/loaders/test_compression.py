"""Draco and meshopt: streams made with the libraries' encoders, broken ones, and samples against their plain twins."""

import sys

import DracoPy
import meshopt
import numpy as np
import pytest

import pickframe as pf
from loaders.builder import COMPONENTS, SQUARE, SQUARE_UVS, TYPES, corners, encoded
from pickframe.loaders import limits

DRACO = "KHR_draco_mesh_compression"
FACES = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)
POINTS = np.array(SQUARE, np.float32)
COLORS = np.array([(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 0, 255)], np.uint8)


def described(model, rows, **fields):
    shape = {"componentType": COMPONENTS[rows.dtype.name], "count": len(rows), "type": TYPES[rows.shape[1]]}
    return model.add("accessors", **shape, **fields)


def draco(model, points=POINTS, faces=FACES, *, damage=bytes, order=True, **more):
    """Add a node with a Draco primitive, and return the primitive. Integer colours and uvs are normalised."""
    ids = {name: 10 + number for number, name in enumerate(more)}
    generic = {ids[name]: rows for name, rows in more.items()} or None
    stream = DracoPy.encode(points, faces, quantization_bits=14, preserve_order=order, generic_attributes=generic)
    attributes = {
        name: described(model, rows, normalized=rows.dtype.kind == "u" and name != "JOINTS_0")
        for name, rows in more.items()
    }
    ids["POSITION"] = DracoPy.decode(stream).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    packed = {"bufferView": model.view(damage(stream)), "attributes": ids}
    fields = {"mode": 0} if faces is None else {"indices": described(model, faces.reshape(-1, 1))}
    model.show(described(model, points), **attributes, **fields, extensions={DRACO: packed})
    model.json["extensionsRequired"] = [DRACO]
    return model.json["meshes"][-1]["primitives"][0]


def packed_view(model, rows, mode="ATTRIBUTES", *, name="EXT", damage=bytes, **fields):
    """Add a meshopt view, whose fallback buffer has no URI."""
    stream = damage(meshopt.encode_gltf_buffer(rows, mode, version=int(name == "KHR")))
    stride, name = rows.nbytes // len(rows), f"{name}_meshopt_compression"
    index = model.view(stream)
    source = model.json["bufferViews"][index]
    packed = source | {"byteStride": stride, "count": len(rows), "mode": mode} | fields
    fallback = {"byteLength": 2**20, "extensions": {name: {"fallback": True}}}
    model.json |= {"buffers": [{"byteLength": len(model.binary)}, fallback], "extensionsRequired": [name]}
    length = packed["count"] * packed["byteStride"]
    return model.add("bufferViews", buffer=1, byteLength=length, byteStride=stride, extensions={name: packed})


def test_draco_gives_triangles_points_and_every_kind_of_attribute(model):
    uvs = np.array(SQUARE_UVS, np.uint16) * 65535
    joints, weights = np.eye(4, dtype=np.uint16)[[0, 0, 1, 1]][:, [1, 2, 3, 3]], np.eye(4, dtype=np.float32)[[0] * 4]
    texture = {"baseColorTexture": {"index": model.texture(encoded([[(1, 2, 3)]])), "texCoord": 1}}
    square = draco(model, TEXCOORD_0=0 * uvs, TEXCOORD_1=uvs, COLOR_0=COLORS, JOINTS_0=joints, WEIGHTS_0=weights)
    square["material"] = model.add("materials", pbrMetallicRoughness=texture)
    draco(model, faces=None, COLOR_0=COLORS)
    # These two streams share their accessors, as they do once a tool has merged those that look alike.
    first, second = draco(model, 2 * POINTS), draco(model, 3 * POINTS)
    second |= {"attributes": first["attributes"], "indices": first["indices"]}
    model.json["nodes"][0]["skin"] = model.add("skins", joints=[1, 2])
    mesh, cloud, double, triple = model.load().children[:4]
    assert corners(mesh) == pytest.approx(POINTS[FACES], abs=1e-3)
    assert mesh.geometry.uvs == pytest.approx(np.array(SQUARE_UVS))
    assert mesh.geometry.colors[:, :3] == pytest.approx(COLORS[:, :3] / 255, abs=1e-3)
    assert (mesh.skin.indices.tolist(), mesh.skin.weights.tolist()) == (joints.tolist(), weights.tolist())
    assert isinstance(cloud, pf.Points)
    assert cloud.positions == pytest.approx(POINTS, abs=1e-3)
    assert corners(double) == pytest.approx(2 * POINTS[FACES], abs=1e-3)
    assert corners(triple) == pytest.approx(3 * POINTS[FACES], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"damage": lambda s: s[:-9]}, "damaged or cut short"),
        ({"damage": lambda s: s[:8]}, "is not a Draco stream"),
        ({"damage": lambda s: s[:11] + b"\xff\xff\xff\x7f" + s[12:]}, "claims 268,435,455 triangles"),
        ({"damage": lambda s: s[:12] + b"\xff\xff\x7f" + s[13:], "order": False}, "claims 2,097,151 vertices"),
        ({"damage": lambda s: s[:11] + b"\0\0\0\x10" + s[15:], "faces": None}, "claims 268,435,456 vertices"),
        ({"damage": lambda s: DracoPy.encode(POINTS)}, "points, and not triangles"),
    ],
)
def test_a_broken_draco_stream_is_refused_with_its_primitive_named(model, options, cause):
    draco(model)
    draco(model, **options)
    with pytest.raises(pf.ModelError, match=f"mesh 1, primitive 0: .*{cause}"):
        model.load()


def test_a_draco_stream_has_its_own_counts_where_its_accessors_are_a_little_out(model):
    for vertices, indices in (3, 6), (5, 6), (4, 9), (4, 3):
        primitive = draco(model, COLOR_0=COLORS)
        for accessor in primitive["attributes"].values():
            model.json["accessors"][accessor]["count"] = vertices
        model.json["accessors"][primitive["indices"]]["count"] = indices
    meshes = model.load().children
    assert np.array([corners(mesh) for mesh in meshes]) == pytest.approx(np.array([POINTS[FACES]] * 4), abs=1e-3)
    assert meshes[0].geometry.colors[:, :3] == pytest.approx(COLORS[:, :3] / 255, abs=1e-3)


def test_the_limits_hold_for_a_draco_accessor(model):
    position = draco(model)["attributes"]["POSITION"]
    model.json["accessors"][position]["count"] = 10**8
    with pytest.raises(pf.ModelError, match=r"mesh 0, primitive 0: [^:]*numbers unpacked"):
        model.load()


def test_a_draco_stream_that_hides_its_count_cannot_hold_far_more_than_its_accessor(model):
    primitive = draco(model, np.resize(POINTS, (10_000, 3)), None, damage=lambda s: s[:9] + b"\0\x80\0\0\0" + s[11:])
    model.json["accessors"][primitive["attributes"]["POSITION"]]["count"] = 4
    with pytest.raises(pf.ModelError, match=r"shape \(10000, 3\), but .* \(4, 3\)"):
        model.load()


def test_draco_is_decoded_however_much_python_prints_as_it_starts(model, tmp_path, monkeypatch):
    draco(model)
    (tmp_path / "sitecustomize.py").write_text("import sys\nprint('hello', end='')\nsys.stderr.write('a' * 10**6)")
    monkeypatch.syspath_prepend(tmp_path)
    assert corners(model.first()) == pytest.approx(POINTS[FACES], abs=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the decoder's memory")
def test_a_count_hidden_behind_metadata_cannot_take_the_memory(model):
    draco(model, faces=None, damage=lambda s: s[:9] + b"\0\x80" + b"\0\0\0" + b"\0\0\0\x08" + s[15:])
    with pytest.raises(pf.ModelError, match="asks for more memory than its accessors need"):
        model.load()


def test_a_draco_decoder_that_takes_too_long_is_ended(model, monkeypatch):
    monkeypatch.setattr(limits, "DRACO_SECONDS", 0)
    draco(model)
    with pytest.raises(pf.ModelError, match="not decoded in 0 seconds"):
        model.load()


def test_a_draco_decoder_that_dies_is_a_model_error(model, tmp_path, monkeypatch):
    draco(model)
    (tmp_path / "DracoPy.py").write_text("import os\ndef decode(stream): os._exit(139)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(pf.ModelError, match="ended with status 139"):
        model.load()


@pytest.mark.parametrize(("name", "mode", "dtype"), [("EXT", "TRIANGLES", np.uint16), ("KHR", "INDICES", np.uint32)])
def test_meshopt_gives_filtered_attributes_indices_and_sparse_values(model, name, mode, dtype):
    def filtered(rows, kind):
        return packed_view(model, rows, name=name, filter=kind)

    normals = np.tile(np.float32([0.6, 0, 0.8, 0]), (4, 1))
    sparse = {
        "count": 1,
        "indices": {"bufferView": packed_view(model, np.uint32([2]), "INDICES", name=name), "componentType": 5125},
        "values": {"bufferView": packed_view(model, np.float32([(5, 6, 7)]), name=name)},
    }
    positions = filtered(meshopt.encode_filter_exp(POINTS, 15), "EXPONENTIAL")
    octahedral = filtered(meshopt.encode_filter_oct(normals, 8, 12), "OCTAHEDRAL")
    colors = filtered(meshopt.encode_filter_color(COLORS / 255, 8, 16), "COLOR")
    indices = FACES.astype(dtype).reshape(-1, 1)
    model.show(
        described(model, POINTS, bufferView=positions, sparse=sparse),
        described(model, indices, bufferView=packed_view(model, indices, mode, name=name)),
        NORMAL=described(model, np.zeros((4, 3), np.int16), bufferView=octahedral, normalized=True),
        COLOR_0=described(model, COLORS.astype(np.uint16), bufferView=colors, normalized=True),
    )
    geometry = model.first().geometry
    assert geometry.positions.tolist() == [[-1, -1, 0], [1, -1, 0], [5, 6, 7], [-1, 1, 0]]
    assert np.reshape(geometry.indices, (-1, 3)).tolist() == FACES.tolist()
    assert geometry.normals == pytest.approx(normals[:, :3], abs=2e-3)
    assert geometry.colors[:, :3] == pytest.approx(COLORS[:, :3] / 255, abs=2e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"damage": lambda s: s[:-5]}, "meshopt stream cannot be decoded"),
        ({"count": 4000}, "meshopt stream cannot be decoded"),
        ({"count": 10**9}, "numbers unpacked"),
        ({"filter": "QUATERNION"}, "8 bytes"),
        ({"filter": "WAVELET"}, "WAVELET"),
        ({"byteOffset": 999}, "ends at byte"),
    ],
)
def test_a_broken_meshopt_view_is_refused(model, options, cause):
    model.show(described(model, POINTS, bufferView=packed_view(model, POINTS, **options)))
    with pytest.raises(pf.ModelError, match=cause):
        model.load()


def test_without_the_extra_draco_needs_a_fallback_or_names_the_cure(model, monkeypatch):
    primitive = draco(model)
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(pf.ModelError, match=r'Draco, which needs the mesh extra.*pip install "\.\[mesh\]"'):
        model.load()
    primitive |= model.primitive(2 * POINTS, FACES.ravel())
    assert corners(model.first()).tolist() == (2 * POINTS[FACES]).tolist()


def test_without_the_extra_meshopt_needs_a_fallback_or_names_the_cure(model, monkeypatch):
    model.show(described(model, POINTS, bufferView=packed_view(model, POINTS)), mode=0)
    monkeypatch.setitem(sys.modules, "meshopt", None)
    with pytest.raises(pf.ModelError, match=r'meshopt, which needs the mesh extra.*pip install "\.\[mesh\]"'):
        model.load()
    (model.folder / "plain.bin").write_bytes((2 * POINTS).tobytes())
    model.json["buffers"][1] |= {"uri": "plain.bin", "byteLength": POINTS.nbytes}
    assert model.first().positions.tolist() == (2 * POINTS).tolist()


@pytest.mark.gpu
@pytest.mark.parametrize("file", ["Box-draco/Box.gltf", "RiggedFigure-draco/RiggedFigure.gltf", "Fox-meshopt/Fox.glb"])
def test_a_compressed_sample_looks_and_picks_like_its_plain_twin(file, shared_data, make_app):
    name = file.partition("-")[0]
    models = pf.load(shared_data / "gltf" / name / f"{name}.glb"), pf.load(shared_data / "compressed" / file)
    size = np.linalg.norm(np.subtract(*models[0].bounds))
    apps = [make_app(pf.Scene(), size=(160, 120)) for _ in models]
    for app, model in zip(apps, models, strict=True):
        app.scene.add(model)
        app.scene.camera.frame(models[0], (1, 0.4, 0.8))
    for app, model in zip(apps, models, strict=True):
        for animation in model.animations[-1:]:
            app.play(animation)
        app.step(0.4)
    plain, packed = (app.snapshot().astype(int) for app in apps)
    rows, columns = np.nonzero((plain != plain[0, 0]).any(axis=2))
    assert (np.abs(plain - packed).max(axis=2) > 16).sum() < 0.03 * len(rows)
    pixels = list(zip(columns + 0.5, rows + 0.5, strict=True))[:: len(rows) // 40]
    hits = [[app.pick(x, y) for app in apps] for x, y in pixels]
    assert sum((one is None) != (other is None) for one, other in hits) <= 1
    gaps = [np.linalg.norm(np.subtract(one.point, other.point)) for one, other in hits if one and other]
    assert len(gaps) > 20
    assert max(gaps) < 0.005 * size


def test_the_morph_targets_of_a_draco_sample_stay_with_their_vertices(shared_data):
    """The sample has no plain twin. Its two primitives make one sheet, which would tear if rows were mixed up."""
    model = pf.load(shared_data / "compressed/MorphPrimitivesTest-draco/MorphPrimitivesTest.gltf")
    one, other = [node for node in model.walk() if isinstance(node, pf.DeformedMesh)]
    gaps = np.linalg.norm(one.geometry.positions[:, None] - other.geometry.positions, axis=2)
    here, there = np.nonzero(gaps < 0.01)
    assert len(here) == 5
    posed = one.posed_geometry().positions[here]
    assert np.abs(posed - one.geometry.positions[here]).max() > 0.05
    assert posed == pytest.approx(other.posed_geometry().positions[there], abs=0.01)
