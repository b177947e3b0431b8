"""Small files that ask for enormous things are refused within a cap on memory and processor time."""

import json
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from loaders.builder import encoded

# Importing costs more than most loads, so one process imports, and forks a capped child for each path it is sent.
CAPPED_LOADS = """
import json, os, resource, sys, tempfile
import mapbox_earcut
import pickframe as pf

def load(path):
    with open("/proc/self/statm") as sizes:
        memory = int(sizes.read().split()[0]) * resource.getpagesize() + 400 * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    try:
        pf.load(path)
    except pf.ModelError as error:
        print(error, flush=True)

while path := sys.stdin.readline().strip():
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if not (child := os.fork()):
            os.dup2(out.fileno(), 1), os.dup2(err.fileno(), 2)
            load(path)
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        out.seek(0), err.seek(0)
        print(json.dumps([status, err.read(), out.read()]), flush=True)
"""


@pytest.fixture(scope="module")
def refusal():
    """Gives why a file was refused, or "" if it loaded. Either must happen quietly and within the caps."""
    command, env = [sys.executable, "-c", CAPPED_LOADS], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as loader:

        def load(path):
            print(path, file=loader.stdin, flush=True)
            status, complaints, said = json.loads(loader.stdout.readline())
            assert (status, complaints) == (0, "")
            return said.partition(f"{path.name}: ")[2]

        yield load


def textured(model, picture, copies=1):
    view = model.view(picture)
    for _ in range(copies):
        texture = model.add("textures", source=model.add("images", bufferView=view))
        model.square({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})


def png_claiming(width, height):
    png = encoded([[0]])
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def huge_claimed_buffer(model):
    model.show()
    model.json["buffers"] = [{"byteLength": 2**50}]


def huge_real_buffer(model):
    model.show()
    (model.folder / "holes.bin").touch()
    os.truncate(model.folder / "holes.bin", 2**31)
    model.json["buffers"] = [{"byteLength": 2**31, "uri": "holes.bin"}]


def huge_stored_accessor(model):
    model.show()
    model.json["accessors"][0]["count"] = 2**40


def huge_accessor_of_zeros(model):
    model.show(model.add("accessors", componentType=5126, count=50_000_000, type="VEC3"))


def many_accessors_over_the_same_bytes(model):
    model.accessor(np.ones((30_000, 3)))
    for _ in range(5_000):
        model.show(model.add("accessors", **model.json["accessors"][0]))


def many_poses_of_one_mesh(model, mode=0):
    """Of points by default, since each pose of those is worked out at the load."""
    points = model.accessor(np.ones((30_000, 3)))
    mesh = model.mesh(points, targets=[{"POSITION": points}], mode=mode)
    model.json["nodes"] = [{"mesh": mesh, "weights": [i + 1]} for i in range(5_000)]


def many_uses_of_a_huge_skin(model):
    model.add("skins", joints=[0] * 100_000)
    model.json["nodes"] = [{"mesh": model.mesh(), "skin": 0}] * 2_000


def many_uses_of_many_primitives(model):
    model.json["nodes"] = [{"mesh": model.add("meshes", primitives=[model.primitive()] * 5_000)}] * 5_000


def many_uses_of_many_triangles(model):
    model.json["nodes"] = [{"mesh": model.mesh(indices=[0, 1, 2] * 100_000)}] * 50_000


def doubling_tree(model):
    model.json["nodes"] = [{"children": [i + 1, i + 1]} for i in range(60)] + [{}]


def long_cycle(model):
    model.json["nodes"] = [{"children": [(i + 1) % 50_000]} for i in range(50_000)]


def millions_of_empty_objects(model):
    model.json["materials"] = [{}] * 2_100_000


def wide_image(model):
    textured(model, png_claiming(8193, 1))


def large_image(model):
    textured(model, png_claiming(10_000, 10_000))


def enormous_image(model):
    textured(model, png_claiming(2**30, 2**30))


def jpeg_of_many_scans(model):
    jpeg = encoded(Image.new("L", (64, 64)), "JPEG", progressive=True)
    textured(model, jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xda") : -2] * 3_000 + jpeg[-2:])


def many_large_images(model):
    textured(model, encoded(Image.new("1", (8192, 8192))), copies=50)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (huge_claimed_buffer, "claims 1,125,899,906,842,624 bytes but holds 36"),
        (huge_real_buffer, "bytes on disk is past the limit"),
        (huge_stored_accessor, "1,099,511,627,776 elements need"),
        (huge_accessor_of_zeros, "numbers unpacked"),
        (many_accessors_over_the_same_bytes, "numbers unpacked"),
        (many_poses_of_one_mesh, "numbers unpacked"),
        (many_uses_of_a_huge_skin, "numbers unpacked"),
        (many_uses_of_many_primitives, "25,005,000 nodes is past the limit"),
        (many_uses_of_many_triangles, "triangles drawn is past the limit"),
        (doubling_tree, "a child twice"),
        (long_cycle, "cycle"),
        (millions_of_empty_objects, "JSON objects and arrays is past the limit"),
        (wide_image, "8,193 pixels a side"),
        (large_image, "limit of 8,192 pixels a side"),
        (enormous_image, "limit of 8,192 pixels a side"),
        (jpeg_of_many_scans, "JPEG scans is past the limit of 100"),
        (many_large_images, "pixels in all textures is past the limit"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_file_past_a_limit_is_refused_before_the_cost_is_paid(model, refusal, build, cause):
    build(model)
    assert cause in refusal(model.glb())


def test_a_percent_encoded_data_uri_is_read_within_the_caps(model, refusal):
    model.show()
    assert refusal(model.gltf("data:," + "%00" * 3_000_000)) == ""


@pytest.mark.parametrize("shift", range(3))
def test_no_escape_of_a_long_data_uri_is_cut_in_two(model, shift):
    points = np.random.default_rng(0).random((6_000, 3), np.float32)
    model.view(b"AAAA")
    model.show(points)
    uri = "data:," + "A" * shift + "".join(f"%{byte:02x}" for byte in model.binary[shift:])
    np.testing.assert_array_equal(pf.load(model.gltf(uri)).children[0].geometry.positions, points)


def test_an_endless_file_name_is_refused(model, refusal):
    model.show()
    assert "URI is past the limit of 32,768" in refusal(model.gltf("%41" * 3_000_000))


VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"


def write_obj(folder, text, mtl=""):
    (folder / "a.mtl").write_text(mtl)
    (folder / "a.obj").write_text(f"mtllib a.mtl\n{VERTICES}{text}")
    return folder / "a.obj"


def write_painted_obj(folder, pictures):
    for number, picture in enumerate(pictures):
        (folder / f"picture{number}").write_bytes(picture)
    numbers = range(len(pictures))
    mtl = "".join(f"newmtl {number}\nmap_Kd picture{number}\n" for number in numbers)
    return write_obj(folder, "".join(f"usemtl {number}\nf 1 2 3\n" for number in numbers), mtl)


def test_an_obj_with_too_many_large_pictures_is_refused_before_one_is_decoded(tmp_path, refusal):
    pictures = [png_claiming(8192, 8192 - number) for number in range(9)]
    assert "pixels in all textures is past the limit" in refusal(write_painted_obj(tmp_path, pictures))


def test_a_small_tiff_of_huge_tiles_is_refused(tmp_path, refusal):
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 277: 1, 322: 32768, 323: 32768, 324: 134, 325: 8}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    tiff = b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(12)
    assert "32,768 pixels a side" in refusal(write_painted_obj(tmp_path, [tiff]))


def test_a_giant_polygon_is_refused(tmp_path, refusal):
    said = refusal(write_obj(tmp_path, "f" + " 1 2 3" * 500_000))
    assert "1,500,000 corners in a polygon is past the limit of 100,000" in said


def test_polygons_of_the_most_corners_are_read_within_the_caps(tmp_path, refusal):
    assert refusal(write_obj(tmp_path, ("f 1" + " 2" * 99_998 + " 3\n") * 15)) == ""


def test_an_mtl_named_again_and_again_is_read_once(tmp_path, refusal):
    assert refusal(write_obj(tmp_path, "mtllib " + "a.mtl " * 2_000 + "\nf 1 2 3\n", "\n" * 100_000)) == ""


def test_a_pictures_options_are_not_read_again_for_each_part(tmp_path, refusal):
    (tmp_path / "a.png").write_bytes(encoded([[0]]))
    parts = "".join(f"o {number}\nf 1/1 2/1 3/1\n" for number in range(1_000))
    assert refusal(write_obj(tmp_path, "usemtl a\n" + parts, "newmtl a\nmap_Kd " + "-s 1 " * 100_000 + "a.png")) == ""


def test_many_poses_of_triangles_share_one_geometry_and_load_within_the_caps(model, refusal):
    many_poses_of_one_mesh(model, mode=4)
    assert refusal(model.glb()) == ""
