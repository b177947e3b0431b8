"""Small files that ask for enormous things are refused within a cap on memory and processor time."""

import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from loaders.builder import encoded

CAPPED_LOAD = """
import resource, sys
import pickframe as pf

with open("/proc/self/statm") as sizes:
    memory = int(sizes.read().split()[0]) * resource.getpagesize() + 400 * 2**20
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 10
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
try:
    pf.load(sys.argv[1])
except pf.ModelError as error:
    print(error)
"""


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


def many_poses_of_one_mesh(model):
    points = model.accessor(np.ones((30_000, 3)))
    mesh = model.mesh(points, targets=[{"POSITION": points}])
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
        (many_large_images, "pixels in all textures is past the limit"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_file_past_a_limit_is_refused_before_the_cost_is_paid(model, build, cause):
    build(model)
    done = subprocess.run([sys.executable, "-c", CAPPED_LOAD, model.glb()], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert cause in done.stdout.partition("model.glb: ")[2]
