"""OBJ, STL and PLY."""

import random
import socket
import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pickframe as pf
from loaders.builder import SQUARE, TRIANGLE, corners, encoded

VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
OBJ = VERTICES + "f 1 2 3\n"
FACET = "facet normal 0 0 1\nouter loop\n" + VERTICES.replace("v", "vertex") + "endloop\nendfacet\n"
STL = f"solid a solid\n{FACET}endsolid a solid\n"
BINARY_STL = b"solid \xff".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(TRIANGLE), 0)
XYZ = "".join(f"property float {axis}\n" for axis in "xyz")
RGB = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))


def ply(vertices, faces, kind="ascii", vertex="", face=""):
    elements = f"element vertex {vertices}\n{XYZ}{vertex}element face {faces}\nproperty list uchar int vertex_indices\n"
    return f"ply\nformat {kind} 1.0\ncomment é\n{elements}{face}end_header\n"


PLY = ply(3, 1) + VERTICES.replace("v ", "") + "3 0 1 2\n"
BINARY_PLY = ply(3, 1, "binary_big_endian").encode() + struct.pack(">9fB3i", *np.ravel(TRIANGLE), 3, 0, 1, 2)
GOOD = [("obj", OBJ), ("stl", STL), ("ply", PLY), ("stl", BINARY_STL), ("ply", BINARY_PLY)]


@pytest.fixture
def load(model):
    def write_and_load(suffix, content, **options):
        (path := model.folder / f"thing.{suffix}").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return pf.load(path, **options).children

    return write_and_load


@pytest.mark.parametrize(("suffix", "content"), GOOD)
def test_files_read_the_same_however_they_were_saved(load, suffix, content):
    saved = "\ufeff" + content.replace("\n", "\r\n").replace(" ", "\t") if isinstance(content, str) else content + b"\n"
    for name, data in ((suffix, content), (suffix.upper(), saved)):
        (mesh,) = load(name, data, progress=(seen := []).append)
        assert_array_equal(corners(mesh), [TRIANGLE])
        assert (seen[0], seen[-1], seen) == (0, 1, sorted(set(seen)))


def test_obj_objects_keep_names_order_colours_textures_and_relative_indices(load, model):
    (model.folder / "my wood.png").write_bytes(encoded([[(1, 2, 3)]]))
    mtl = "\ufeffnewmtl red\r\nKd 1 0 0\r\nd 0.5\r\nnewmtl wood\r\nmap_Kd -s 2 1 1 C:\\art\\my wood.png\r\n"
    (model.folder / "my paints.mtl").write_text(mtl)
    text = f"mtllib my paints.mtl\no Tür 1\n{VERTICES}usemtl red\nf -3 -2 -1\no b\nv 7 7 7\nvt 0.25 0\n"
    first, second = load("obj", text + "f 1 2 4 3\nusemtl wood\nf 1/1 2/1 -1/1\nl 1 2 4\n")
    assert (first.name, second.name, first.material.color) == ("Tür 1", "b", (1, 0, 0, 0.5))
    assert_array_equal(corners(first), [TRIANGLE])
    quad, wood, lines = second.children
    assert (len(corners(quad)), quad.material, lines.count) == (2, first.material, 2)
    assert_array_equal(wood.material.texture.pixels, [[(1, 2, 3, 255)]])
    assert_allclose(wood.geometry.uvs, [(0.5, 1)] * 3)


def test_an_obj_without_its_mtl_loads_and_says_so(load):
    with pytest.warns(UserWarning, match="gone.mtl"):
        (mesh,) = load("obj", "mtllib gone.mtl\nusemtl a\n" + OBJ)
    assert_array_equal(corners(mesh), [TRIANGLE])


@pytest.mark.parametrize("name", ["../outside.png", "{}/outside.png", "link.png"])
def test_nothing_is_read_from_outside_the_folder(load, model, tmp_path, name):
    (tmp_path / "outside.png").write_bytes(encoded([[(1, 2, 3)]]))
    (model.folder / "link.png").symlink_to(tmp_path / "outside.png")
    name = name.format(tmp_path)
    (model.folder / "a.mtl").write_text(f"newmtl a\nmap_Kd {name}\n")
    textured = PLY.replace("é", f"TextureFile {name}")
    for file in (("obj", f"mtllib {name}\n{OBJ}"), ("obj", f"mtllib a.mtl\nusemtl a\n{OBJ}"), ("ply", textured)):
        with pytest.warns(UserWarning, match="outside the model's folder"):
            assert load(*file)[0].material.texture is None


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("ply", ply(1, 0, vertex=RGB) + "1 2 3 255 0 51\n"),
        ("ply", ply(1, 0, "binary_little_endian", RGB).encode() + struct.pack("<3f3B", 1, 2, 3, 255, 0, 51)),
        ("obj", "v 1 2 3 1 0 0.2\n"),
    ],
)
def test_bare_vertices_are_a_coloured_cloud(load, suffix, content):
    (cloud,) = load(suffix, content)
    assert isinstance(cloud, pf.Points)
    assert_allclose(np.hstack([cloud.positions, cloud.colors]), [(1, 2, 3, 1, 0, 0.2, 1)])


@pytest.mark.parametrize("full", [1, 255])
@pytest.mark.parametrize("uses", ["", "p 1 2 3\n", "f 1 2 3\n", "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n"])
def test_obj_vertices_keep_their_colours_beside_those_with_none(load, uses, full):
    (part,) = load("obj", f"v 0 0 0 1\nv 1 0 0 {full} 0 0\nv 0 1 0\n{uses}")
    drawn = part.geometry if isinstance(part, pf.Mesh) else part
    assert_array_equal(drawn.positions, TRIANGLE)
    assert_array_equal(drawn.colors[:, :3], [(1, 1, 1), (1, 0, 0), (1, 1, 1)])


def test_a_fourth_number_on_some_obj_vertices_does_not_shift_the_others(load):
    (mesh,) = load("obj", "v 0 0 0 1\nv 1 0 0\nv 0 1 0 1 1\nf 1 2 3\n")
    assert_array_equal(corners(mesh), [TRIANGLE])


def test_a_url_is_an_absent_file_and_opens_no_connection(load, model):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        (model.folder / "a.mtl").write_text(f"newmtl a\nmap_Kd {url}\n")
        textured = PLY.replace("é", f"TextureFile {url}")
        for file in (("obj", f"mtllib {url}\n{OBJ}"), ("obj", f"mtllib a.mtl\nusemtl a\n{OBJ}"), ("ply", textured)):
            with pytest.warns(UserWarning, match="not in the model's folder"):
                load(*file)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_binary_ply_may_mix_triangles_and_quads_and_colour_each(load):
    body = struct.pack("<12fB3i3BB4i3B", *np.ravel(SQUARE), 3, 0, 1, 2, 255, 0, 0, 4, 0, 1, 2, 3, 0, 0, 255)
    (mesh,) = load("ply", ply(4, 2, "binary_little_endian", face=RGB).encode() + body)
    assert_array_equal(mesh.geometry.colors[mesh.geometry.indices[:, 0], :3], [(1, 0, 0), (0, 0, 1), (0, 0, 1)])


@pytest.mark.parametrize("suffix", ["obj", "ply"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_concave_polygon_covers_its_own_ground_and_keeps_its_side(load, suffix, side):
    ell = [f"{x} {y} 0\n" for x, y in [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)][::side]]
    texts = {"obj": "v " + "v ".join(ell) + "f 2 3 4 5 6 1\n", "ply": ply(6, 1) + "".join(ell) + "6 1 2 3 4 5 0\n"}
    a, b, c = corners(load(suffix, texts[suffix])[0]).transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (np.abs(areas).sum(), areas.sum()) == (3, 3 * side)


def test_ply_edges_are_lines(load):
    header = ply(2, 0, face="element edge 1\nproperty int vertex1\nproperty int vertex2\n")
    assert_array_equal(load("ply", header + "0 0 0\n1 2 3\n1 0\n")[0].positions, [[(1, 2, 3), (0, 0, 0)]])


@pytest.mark.parametrize(
    "content",
    [
        VERTICES + "f 1 \\\n2 \\\r\n3",
        VERTICES + "f -3 -2 -1\nv 9 9 9\n",
        VERTICES + "f 1/ 2/ 3/ # a comment\n",
        VERTICES + "f 1/7 2/8 3/9\n",
        VERTICES + "f 1//7 2//8 3//9\n",
        VERTICES + "f 1/9999999999/9999999999 2/1/1 3/1/1\n",
        "f 1 2 3\n" + VERTICES,
        "v 9 9 9\nv 0 0 0 # a comment\nv 1. 0 0\nv 0 +1E0 0\nf 02 03 04\nv",
        OBJ.replace("\n", "\r"),
    ],
)
def test_odd_ways_to_write_one_obj_triangle(load, content):
    (mesh,) = load("obj", content)
    assert_array_equal(mesh.geometry.positions, TRIANGLE)
    assert_array_equal(corners(mesh), [TRIANGLE])
    assert (mesh.geometry.uvs, mesh.geometry.normals) == (None, None)


def test_an_obj_vertex_is_split_only_where_its_uv_or_normal_differs(load):
    tables = VERTICES + "vt 0 0\nvt 1 1 0\nvn 0 0 1\nvn 0 0 -1\n"
    (mesh,) = load("obj", tables + "f 1/1/1 2/1/1 3/1/1\nf 1/1/1 2/2/1 3/1/-1\n")
    geometry = mesh.geometry
    assert_array_equal(geometry.positions, np.array(TRIANGLE)[[0, 1, 1, 2, 2]])
    assert_array_equal(corners(mesh), [TRIANGLE] * 2)
    assert_array_equal(geometry.uvs[geometry.indices], [[(0, 1)] * 3, [(0, 1), (1, 0), (0, 1)]])
    assert_array_equal(geometry.normals[geometry.indices][..., 2], [(1, 1, 1), (1, 1, -1)])


def test_an_obj_group_that_is_resumed_keeps_all_its_faces(load):
    first, second = load("obj", VERTICES + "v 1 1 0\ng a\nf 1 2 4 3\ng b\nf 3 2 1\ng a\nf 1 2 3\n")
    assert (first.name, len(corners(first)), second.name) == ("a", 3, "b")
    assert_array_equal(corners(second), [TRIANGLE[::-1]])


@pytest.mark.parametrize(
    "content",
    [
        STL.replace("\n", "\r"),
        STL.replace("0\nvertex", "0 vertex"),
        "solid vertex\nendsolid\n" + STL.replace("endsolid", "end solid"),
        BINARY_STL[:80] + bytes(4) + BINARY_STL[84:],
        BINARY_STL + bytes(50),
    ],
)
def test_odd_ways_to_write_one_stl_triangle(load, content):
    (mesh,) = load("stl", content)
    assert_array_equal(corners(mesh), [TRIANGLE])


def test_stl_solids_keep_their_names(load):
    assert [mesh.name for mesh in load("stl", STL + STL.upper())] == ["a solid", "A SOLID"]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("obj", "<html>", "not an OBJ"),
        ("obj", VERTICES + "f 0 1 2", "line 4"),
        ("obj", VERTICES + "f 1 2", "line 4"),
        ("obj", VERTICES + "f 1 2 9", "out of bounds"),
        ("obj", OBJ.replace("v 1", "v one"), "text where a number"),
        ("obj", VERTICES + "f -4 1 2", "line 4"),
        ("obj", VERTICES + "vt 0 0\nf 1/1 2/1 3/2", "a vt line that is broken or not there"),
        ("obj", VERTICES + "vn 0 1\nf 1//1 2//1 3//1", "a vn line that is broken or not there"),
        ("obj", OBJ + "v 1 1", "positions must have shape"),
        ("obj", "v", "has no vertices"),
        ("stl", STL.replace("vertex 1 0 0", "vertex 1 0"), "three numbers"),
        ("stl", STL.replace("vertex 1 0 0", "vertex 1,5 0 0"), "text where a number"),
        ("stl", STL.replace("vertex 1 0 0", ""), "three vertices"),
        ("stl", BINARY_STL[:-1], "claims 1 triangles but holds 0"),
        ("stl", "", "not an STL"),
        ("stl", STL[:-30], "cut short"),
        ("stl", bytes(80) + b"\xff" * 54, "claims 4,294,967,295"),
        ("ply", "ply\nformat ascii 1.0\n", "end_header"),
        ("ply", ply(10**12, 0), "claims 1,000,000,000,000"),
        ("ply", PLY[:-8], "cut short"),
        ("ply", PLY[:-3], "cut short"),
        ("ply", BINARY_PLY[:-1], "cut short"),
        ("ply", PLY.replace("3 0 1 2", "3 0 1 9"), "faces"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(load, suffix, content, cause):
    with pytest.raises(pf.ModelError, match=rf"thing\.{suffix}: .*{cause}"):
        load(suffix, content)


@pytest.mark.parametrize(("suffix", "content"), GOOD)
def test_random_damage_raises_nothing_but_model_errors(load, suffix, content):
    chance, refused = random.Random(0), 0
    for _ in range(300):
        data = bytearray(content.encode() if isinstance(content, str) else content)
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(4)] = chance.choice([b"", b"-", b"9", b"\n", b" ", b"\xff", b"/", b"nan"])
        try:
            load(suffix, bytes(data))
        except pf.ModelError:
            refused += 1
    assert refused > 10


def test_without_the_extra_the_error_gives_the_cure(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "mapbox_earcut", None)
    with pytest.raises(pf.ModelError, match=r'pip install "\.\[mesh\]"'):
        load("stl", STL)


NANS = ["nan", "-inf", "-1.#IND00", "1.#QNAN0", "-nan(ind)"]


@pytest.mark.parametrize("nan", NANS)
@pytest.mark.parametrize("kind", ["ply", "obj", "obj with p"])
def test_points_without_a_place_keep_the_numbering_and_are_never_hit(load, make_app, kind, nan):
    rows = [f"{nan} {nan} {nan}\n", "0 0 0\n", f"0 {nan} 0\n", "1 0 0\n"]
    text = ply(4, 0) + "".join(rows) if kind == "ply" else "v " + "v ".join(rows) + "p 1 2 3 4\n" * ("p" in kind)
    (cloud,) = load(kind[:3], text)
    assert_array_equal(cloud.colors[:, 3], [0, 1, 0, 1])
    assert_array_equal(cloud.bounds, [(0, 0, 0), (1, 0, 0)])
    scene = pf.Scene()
    scene.add(cloud)
    scene.camera = pf.PerspectiveCamera(translation=(0, 0, 5))
    app = make_app(scene)
    app.step()
    assert app.pick(160, 120).instance == 1
    for through in (False, True):
        assert_array_equal(app.select([(0, 0), (320, 240)], through)[cloud], [1, 3])


@pytest.mark.parametrize("nan", NANS)
@pytest.mark.parametrize("suffix", ["obj", "ply"])
def test_a_broken_normal_costs_only_itself(load, suffix, nan):
    normal = "".join(f"property float n{axis}\n" for axis in "xyz")
    texts = {
        "obj": f"{VERTICES}vn {nan} {nan} {nan}\nvn 0 0 1\nf 1//1 2//2 3//2\n",
        "ply": ply(3, 1, vertex=normal) + f"0 0 0 {nan} 0 0\n1 0 0 0 0 1\n0 1 0 0 0 1\n3 0 1 2\n",
    }
    geometry = load(suffix, texts[suffix])[0].geometry
    assert_array_equal(geometry.normals[geometry.indices[0]], [(0, 0, 0), (0, 0, 1), (0, 0, 1)])


@pytest.mark.parametrize("nan", NANS)
def test_broken_stl_normals_are_passed_over_in_silence(load, caplog, nan):
    (mesh,) = load("stl", STL.replace("normal 0 0 1", f"normal {nan} {nan} {nan}"))
    assert_array_equal(corners(mesh), [TRIANGLE])
    assert not caplog.records


EDGE = "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
RED_BLUE = "0 0 0 255 0 0\n1 0 0 0 0 255\n"


@pytest.mark.parametrize(
    ("suffix", "content", "colors"),
    [
        ("ply", ply(2, 0, vertex=RGB, face=EDGE) + RED_BLUE + "0 1\n", [(0.5, 0, 0.5)]),
        ("ply", ply(2, 0, vertex=RGB, face=EDGE + RGB) + RED_BLUE + "0 1 0 255 0\n", [(0, 1, 0)]),
        ("obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0 1\nl 1 2\n", [(0.5, 0, 0.5)]),
        ("obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0 1\np 2 1\n", [(0, 0, 1), (1, 0, 0)]),
    ],
)
def test_lines_and_points_have_the_colours_the_file_gives(load, suffix, content, colors):
    assert_allclose(load(suffix, content)[0].colors[:, :3], colors)


def test_a_textured_ply_is_split_at_its_seams(load, model):
    (model.folder / "a.png").write_bytes(encoded([[(1, 2, 3)]]))
    header = ply(3, 3, face="property list uchar float texcoord\n").replace("é", "TextureFile a.png")
    faces = "3 0 1 2 6 0 0 1 0 0 1\n3 0 1 2 6 1 1 1 0 0 1\n3 0 1 2 0\n"
    (mesh,) = load("ply", header + VERTICES.replace("v ", "") + faces)
    assert_array_equal(corners(mesh), [TRIANGLE] * 3)
    expected = [[(0, 1), (1, 1), (0, 0)], [(1, 0), (1, 1), (0, 0)], [(0, 1)] * 3]
    assert_array_equal(mesh.geometry.uvs[mesh.geometry.indices], expected)
