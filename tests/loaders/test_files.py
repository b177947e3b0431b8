"""Where a model's bytes may come from."""

import json
import os
import socket

import pytest
from numpy.testing import assert_array_equal

import pickframe as pf
from loaders.builder import TRIANGLE, corners, data_uri, encoded


def assert_is_the_triangle(path):
    assert_array_equal(corners(pf.load(path).children[0]), [TRIANGLE])


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("my data.bin", "my%20data.bin"),
        ("my data #2.bin", "my data #2.bin"),
        ("données.bin", "donn%C3%A9es.bin"),
        ("données.bin", "données.bin"),
        ("parts/a.bin", "./parts/a.bin"),
        ("parts/a.bin", "parts\\a.bin"),
        ("parts/a.bin", "parts/../parts/a.bin"),
    ],
)
def test_a_buffer_in_the_models_folder_is_found_however_it_is_spelt(model, name, uri):
    model.show()
    (model.folder / "parts").mkdir()
    (model.folder / name).write_bytes(model.binary)
    assert_is_the_triangle(model.gltf(uri))


def test_a_model_reached_through_a_link_finds_the_files_beside_it(model, tmp_path):
    model.show()
    (model.folder / "real.bin").write_bytes(model.binary)
    (model.folder / "a.bin").symlink_to("real.bin")
    (tmp_path / "latest.gltf").symlink_to(model.gltf("a.bin"))
    assert_is_the_triangle(str(tmp_path / "latest.gltf"))


def test_a_file_with_a_bom_crlf_decimal_integers_and_any_suffix_reads_the_same(model):
    model.show()
    model.json["accessors"][0] |= {"count": 3.0, "componentType": 5126.0}
    model.binary += b"\0"
    text = json.dumps(model.document(uri=data_uri(model.binary).rstrip("=")), indent=2)
    path = model.folder / "MODEL.TXT"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert_is_the_triangle(path)


@pytest.mark.parametrize("kind", ["buffer", "image"])
@pytest.mark.parametrize(
    "uri",
    [
        "../model-private/data",
        "..\\model-private\\data",
        "%2e%2e%2fmodel-private%2fdata",
        "{private}/data",
        "%2F{private}/data",
        "file://{private}/data",
        "C:\\data",
        "file-link",
        "folder-link/data",
        "loop/../file-link",
    ],
)
def test_nothing_outside_the_models_folder_is_read(model, tmp_path, kind, uri):
    private = tmp_path / "model-private"  # starts with the name of the model's folder, on purpose
    private.mkdir()
    (model.folder / "file-link").symlink_to(private / "data")
    (model.folder / "folder-link").symlink_to(private)
    (model.folder / "loop").symlink_to("loop")
    uri = uri.format(private=private)
    model.square({"pbrMetallicRoughness": {"baseColorTexture": {"index": model.texture(encoded([[0]]))}}})
    (private / "data").write_bytes(encoded([[0]]) if kind == "image" else model.binary)
    cause = rf"{kind} 0: .*(the model's folder|symbolic links)"
    if kind == "image":
        model.json["images"] = [{"uri": uri}]
        with pytest.warns(UserWarning, match=cause):
            assert model.first().material.texture is None
    else:
        with pytest.raises(pf.ModelError, match=cause):
            pf.load(model.gltf(uri))


@pytest.mark.parametrize(
    ("image", "cure"),
    [
        ({"uri": "gone.png"}, r"'gone\.png': No such file.*; put the file there"),
        ({"uri": "../wood.png"}, r"outside the model's folder; .*root="),
        ({"uri": data_uri(b"")}, "not a PNG, JPEG or WebP picture; save it"),
        ({"uri": data_uri(encoded([[(1, 2, 3)]])[:45])}, "damaged.*; save it"),
        ({"uri": "data:image/png;base64,A"}, "damaged.*; export the model again"),
        ({"uri": ""}, "export the model again"),
        ({}, "export the model again"),
    ],
)
def test_a_gltf_loads_without_a_picture_that_cannot_be_had_and_keeps_the_others(model, tmp_path, image, cure):
    (tmp_path / "wood.png").write_bytes(sound := encoded([[(1, 2, 3)]]))
    kept, lost = {"index": model.texture(sound)}, {"index": model.texture(sound)}
    model.json["images"][1] = image
    for _ in range(2):
        core = {"baseColorTexture": kept, "metallicRoughnessTexture": lost}
        model.square({"pbrMetallicRoughness": core, "emissiveTexture": lost, "emissiveFactor": [1, 1, 1]})
    with pytest.warns(UserWarning, match=f"image 1: .*{cure}") as caught:
        material = model.first().material
    assert [str(each.message).count("image 1") for each in caught] == [1]
    assert material.texture.pixels.tolist() == [[[1, 2, 3, 255]]]
    assert (material.emissive_texture, material.emissive[:3], material.metalness) == (None, (0, 0, 0), 0)


def test_a_url_is_refused_without_a_connection(model):
    model.show()
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(pf.ModelError, match="is a URL"):
            pf.load(model.gltf(f"http://127.0.0.1:{server.getsockname()[1]}/a.bin"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (os.mkdir, "not a regular file"),
        (os.mkfifo, "not a regular file"),
    ],
)
def test_a_missing_file_a_folder_or_a_pipe_is_named(model, make, cause):
    model.show()
    make(model.folder / "a.glb")
    with pytest.raises(pf.ModelError, match=rf"a\.glb: .*{cause}"):
        pf.load(model.folder / "a.glb")
    with pytest.raises(pf.ModelError, match=rf"model\.gltf: .*'a\.glb': .*{cause}"):
        pf.load(model.gltf("a.glb"))
