"""OBJ, MTL, STL and PLY files as real exporters leave them, their side files, and formats that are not read."""

import io
import struct
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pickframe as pf
from loaders.builder import TRIANGLE, corners, encoded
from loaders.test_mesh_formats import BINARY_PLY, BINARY_STL, FACET, OBJ, PLY, RGB, STL, VERTICES, XYZ, ply

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PAINTED = f"mtllib a.mtl\nusemtl a\n{OBJ}"
ROWS = VERTICES.replace("v ", "")


@pytest.fixture
def write(model):
    def write_file(name, content):
        (path := model.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(params=["obj", "ply"])
def textured(request, write):
    """Write a model whose picture has the given path."""

    def write_model(name):
        write("a.mtl", f"newmtl a\nmap_Kd {name}\n")
        return write(
            f"a.{request.param}", PAINTED if request.param == "obj" else PLY.replace("é", f"TextureFile {name}")
        )

    return write_model


def picture(red):
    return encoded([[(red, 0, 0)]])


def red_of(model):
    return model.children[0].material.texture.pixels[0, 0, 0]


@pytest.mark.parametrize(
    "name", [r"C:\Users\x\wood.png", "/absent/x/wood.png", "../textures/wood.png", "WOOD.PNG", "old/wood.png"]
)
def test_an_absent_picture_warns_once_and_a_namesake_below_the_folder_is_used(textured, write, name):
    with pytest.warns(UserWarning, match="not in the model's folder") as caught:
        assert pf.load(textured(name)).children[0].material.texture is None
    assert len(caught) == 1
    write("maps/big/wood.png", picture(7))
    with pytest.warns(UserWarning, match=r"maps/big/wood\.png' is used for"):
        assert red_of(pf.load(textured(name))) == 7


def test_many_absent_pictures_make_one_warning(write):
    write("a.mtl", "".join(f"newmtl m{n}\nmap_Kd C:\\{n}.png\n" for n in range(9)))
    path = write("a.obj", "mtllib a.mtl\n" + "".join(f"usemtl m{n}\n{OBJ}" for n in range(9)))
    with pytest.warns(UserWarning, match=r"0\.png.*and 4 more") as caught:
        pf.load(path)
    assert len(caught) == 1


def test_of_several_namesakes_the_one_in_the_named_folder_is_used(textured, write):
    for red, folder in enumerate(["ash", "maps/oak", "pine"]):
        write(f"{folder}/wood.png", picture(red))
    with pytest.warns(UserWarning, match="is used for"):
        assert red_of(pf.load(textured(r"D:\art\Oak\wood.png"))) == 1


def test_the_search_follows_no_link_and_is_bounded(textured, write, model, monkeypatch):
    outside = write("../outside/wood.png", picture(1))
    (model.folder / "link").symlink_to(outside.parent)
    write("a/b/c/d/e/f/wood.png", picture(2))
    with pytest.warns(UserWarning, match="is used for"):
        assert red_of(pf.load(textured("wood.png"))) == 2
    monkeypatch.setattr("pickframe.loaders.files.MAX_SEARCHED", 6)
    with pytest.warns(UserWarning, match="not in the model's folder"):
        pf.load(textured("wood.png"))


def test_a_picture_is_found_from_the_folder_of_its_mtl_file(write):
    write("paints/a.mtl", "newmtl a\nmap_Kd wood.png\n")
    write("paints/wood.png", picture(7))
    assert red_of(pf.load(write("a.obj", PAINTED.replace("a.mtl", "paints\\a.mtl")))) == 7


@pytest.mark.parametrize("name", ["../maps/wood.png", "{}/maps/wood.png"])
def test_root_admits_a_picture_from_a_wider_folder(textured, write, tmp_path, name):
    write("../maps/wood.png", picture(7))
    path = textured(name.format(tmp_path))
    with pytest.warns(UserWarning, match=r"wood\.png.*outside the model's folder.*root=") as caught:
        assert pf.load(path).children[0].material.texture is None
    assert len(caught) == 1
    assert red_of(pf.load(path, root=tmp_path)) == 7


def test_a_picture_outside_the_root_is_known_from_the_folder_of_its_mtl_file(write):
    write("../wood.png", picture(7))
    write("paints/a.mtl", "newmtl a\nmap_Kd ../../wood.png\n")
    with pytest.warns(UserWarning, match="root="):
        pf.load(write("a.obj", PAINTED.replace("a.mtl", "paints/a.mtl")))


@pytest.mark.parametrize(("content", "cause"), [(b"", "not a PNG"), (picture(7)[:45], "damaged")])
def test_a_damaged_picture_costs_only_the_texture(textured, write, content, cause):
    write("wood.png", content)
    with pytest.warns(UserWarning, match=rf"wood\.png.*{cause}.*; save it"):
        assert pf.load(textured("wood.png")).children[0].material.texture is None


@pytest.mark.parametrize("bad", ["nan", "-inf", "1e30", "1e300"])
def test_normals_and_uvs_of_obj_and_ply_need_not_be_finite(write, bad):
    properties = "".join(f"property double {name}\n" for name in ("nx", "ny", "nz", "s", "t"))
    obj = write("a.obj", f"{VERTICES}vn 0 {bad} 1\nvt {bad} 1\nf 1/1/1 2/1/1 3/1/1\n")
    rows = ROWS.replace("\n", f" 0 {bad} 1 {bad} 1\n")
    for path in obj, write("a.ply", ply(3, 1, vertex=properties) + rows + "3 0 1 2"):
        geometry = pf.load(path).children[0].geometry
        assert (geometry.normals.tolist(), geometry.uvs.tolist()) == ([[0, 0, 0]] * 3, [[0, 0]] * 3)


def test_gaussian_splats_have_their_base_colours(write):
    properties = "".join(f"property float {name}\n" for name in ("f_dc_0", "f_dc_1", "f_dc_2", "f_rest_0", "opacity"))
    header = ply(2, 0, "binary_little_endian", properties).encode()
    rows = np.array([(0, 0, 0, 1, 0, -1, 5, 2), (1, 0, 0, 9, -9, np.nan, 5, -2)], "<f4")
    (cloud,) = pf.load(write("a.ply", header + rows.tobytes())).children
    assert_allclose(cloud.colors, [(0.782, 0.5, 0.218, 1), (1, 0, 1, 1)], atol=0.003)


def test_compressed_gaussian_splats_are_refused_by_name(write):
    packed = "".join(f"property uint packed_{name}\n" for name in ("position", "rotation", "scale", "color"))
    header = f"ply\nformat binary_little_endian 1.0\nelement chunk 1\nproperty float min_x\nelement vertex 1\n{packed}"
    for path in write("a.ply", header + "end_header\n" + "\0" * 20), write("a.spz", b"\x1f\x8b\x08"):
        with pytest.raises(pf.ModelError, match=r"compressed \w+ of Gaussian splats.*uncompressed PLY"):
            pf.load(path)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("obj", OBJ * 50),
        ("obj", VERTICES * 50),
        ("stl", STL.replace(FACET, FACET * 50)),
        ("ply", ply(150, 50) + ROWS * 50 + "3 0 1 2\n" * 50),
        ("ply", ply(1, 0, "binary_big_endian", "".join(f"property char a{n}\n" for n in range(50))) + "\0" * 62),
    ],
    ids=["obj", "obj cloud", "stl", "ascii ply", "binary ply"],
)
def test_progress_advances_through_a_model_of_one_part(write, suffix, content):
    pf.load(write(f"a.{suffix}", content), progress=(seen := []).append)
    assert len(seen) > 50
    assert 0 < np.diff(seen).min() <= np.diff(seen).max() < 0.35


def test_root_admits_a_gltf_buffer_and_nothing_beyond_itself(model, write, tmp_path):
    model.show()
    write("../a.bin", model.binary)
    path = write("deep/a.gltf", model.gltf("../../a.bin").read_bytes())
    assert_array_equal(corners(pf.load(path, root=str(tmp_path)).children[0]), [TRIANGLE])
    with pytest.raises(pf.ModelError, match="outside the root folder"):
        pf.load(path, root=model.folder)


@pytest.mark.parametrize(("root", "cause"), [("no", "not a folder"), ("a.obj", "not a folder"), ("b", "does not hold")])
def test_a_wrong_root_is_named(write, model, root, cause):
    (model.folder / "b").mkdir()
    with pytest.raises(pf.ModelError, match=f"its root, .*{root}, .*{cause}"):
        pf.load(write("a.obj", OBJ), root=model.folder / root)


@pytest.mark.parametrize(
    ("names", "obj_encoding", "mtl_encoding"),
    [
        (("Стол", "Стул"), "cp1251", "cp1251"),
        (("Tür", "Tör"), "cp1252", "cp1252"),
        (("Krzesło", "Krzesśo"), "cp1250", "cp1250"),
        (("桌子", "椅子"), "gbk", "gbk"),
        (("表", "能"), "cp932", "cp932"),
        (("Стол", "Стул"), "utf-8", "utf-8"),
        (("Стол", "Стул"), "utf-16", "utf-8"),
        (("Tür", "Tör"), "utf-8-sig", "utf-16"),
        (("Tür", "Tör"), "utf-16-be", "utf-16-le"),
    ],
)
def test_parts_stay_apart_and_keep_their_colours_in_any_encoding(write, names, obj_encoding, mtl_encoding):
    write("a.mtl", "newmtl {}\nKd 1 0 0\nnewmtl {}\nKd 0 0 1\n".format(*names).encode(mtl_encoding))
    text = "mtllib a.mtl\n" + "".join(f"o {name}\nusemtl {name}\n{OBJ}" for name in names)
    parts = pf.load(write("a.obj", text.encode(obj_encoding))).children
    assert [part.material.color for part in parts] == [(1, 0, 0, 1), (0, 0, 1, 1)]
    if obj_encoding.startswith("utf") or obj_encoding == "cp1251":
        assert [(part.name, part.material.name) for part in parts] == [(name, name) for name in names]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-16-be", "utf-32"])
def test_stl_and_ply_text_is_read_in_other_encodings(write, encoding):
    (solid,) = pf.load(write("a.stl", STL.replace("a solid", "Крышка стола").encode(encoding))).children
    (mesh,) = pf.load(write("a.ply", PLY.replace("é", "Крышка стола").encode(encoding))).children
    assert solid.name == "Крышка стола"
    assert_array_equal([corners(solid), corners(mesh)], [[TRIANGLE]] * 2)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("obj", "# from C:\\models\\\n" + OBJ + "v 9 9 9\n"),
        ("obj", OBJ.replace("0 0 0", "0 0 0 # C:\\")),
        ("obj", "g C:\\parts\\\n" + OBJ),
        ("obj", "Saved in C:\\models\\\n" + OBJ),
        ("obj", VERTICES + "f 1 \\ \n2 3\n"),
        ("obj", "# a\n\ufeff" + OBJ.upper() + "\x1a"),
        ("obj", OBJ + "\0" * 200),
        ("obj", OBJ + "f 1 2\nf 1\nf\n"),
        ("obj", OBJ + "v nan nan nan\n"),
        ("obj", VERTICES + "vt nan -1.#IND\nf 1/1 2/1 3/1\n"),
        ("obj", VERTICES + "vt 0.5\nf 1/1 2/1 3/1\n"),
        ("obj", VERTICES + "vn 0 0 1\nf 1/0/1 2/0/1 3/0/1\n"),
        ("obj", VERTICES + "vt 0 0\nf 1/1 2 3//1\n"),
        ("ply", PLY.replace("comment é", "Created by Blender3D 249 - www.blender.org")),
        ("ply", BINARY_PLY.replace(b"comment", b"Made by")),
        ("ply", "\n" + PLY.upper().replace("\n", "\r")),
        ("ply", ply(3, 3) + ROWS + "0\n3 0 1 2\n2 0 1\n"),
        ("ply", ply(4, 1) + ROWS + "nan inf 0\n3 0 1 2\n"),
        ("ply", ply(3, 1, vertex="property float s\nproperty float t\n") + ROWS.replace("\n", " nan 0\n") + "3 0 1 2"),
        ("stl", "Exported on Monday\n" + STL + "\x1a"),
        ("stl", "solid".encode("utf-16-le").ljust(80) + BINARY_STL[80:]),
    ],
)
def test_what_exporters_leave_does_not_change_the_model(write, suffix, content):
    (mesh,) = pf.load(write(f"a.{suffix}", content)).children
    assert_array_equal(corners(mesh), [TRIANGLE])
    assert_array_equal(mesh.bounds, [(0, 0, 0), (1, 1, 0)])


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("ply", PLY.replace("property float y", "proprety float y"), "not PLY: 'proprety"),
        ("ply", PLY.replace("1 0 0", "nan 0 0"), "positions"),
        ("ply", ply(3, 1) + ROWS + "2 0 1\n", "no face has three"),
        ("obj", OBJ.replace("v 1", "v 1,5"), "'1,5'; a decimal mark must be a point"),
        ("stl", STL + STL.partition("\n")[2].partition("endsolid")[0], "outside any solid"),
    ],
)
def test_what_would_change_the_shape_is_still_refused(write, suffix, content, cause):
    with pytest.raises(pf.ModelError, match=cause):
        pf.load(write(f"a.{suffix}", content))


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("obj", PAINTED, "Kd spectral"),
        ("obj", PAINTED.replace("usemtl a", "usemtl b"), "defines the material 'b'"),
        ("obj", OBJ + "surf 0 1 0 1 1 2 3\n", "free-form"),
        ("ply", PLY + "3 2 1 0\n", "1 more rows"),
    ],
)
def test_what_is_left_out_is_said(write, suffix, content, cause):
    write("a.mtl", "newmtl a\nKd spectral ash.rfl 1\n")
    with pytest.warns(UserWarning, match=cause):
        assert_array_equal(corners(pf.load(write(f"a.{suffix}", content)).children[0]), [TRIANGLE])


@pytest.mark.parametrize(
    ("lines", "color", "emissive"),
    [
        ("Kd xyz 0.4124 0.2126 0.0193", (1, 0, 0), (0, 0, 0)),
        ("Kd 0.5\nKe 0 1 0.5\nnewmtl unused\nKd nan nan nan", (0.5, 0.5, 0.5), (0, 1, 0.5)),
        ("Ke 1 1 1\nmap_Ke windows.png", (1, 1, 1), (0, 0, 0)),
    ],
)
def test_mtl_colours_are_read(write, lines, color, emissive):
    write("a.mtl", f"newmtl a\n{lines}\n")
    material = pf.load(write("a.obj", PAINTED)).children[0].material
    assert_allclose([material.color[:3], material.emissive[:3]], [color, emissive], atol=0.002)


def test_ply_strips_are_unrolled_with_one_winding(write):
    strips = "element tristrips 2\nproperty list int int vertex_indices\n"
    header = f"ply\nformat ascii 1.0\nelement vertex 5\n{XYZ}{strips}end_header\n"
    (mesh,) = pf.load(write("a.ply", header + ROWS + "1 1 0\n0 2 0\n9 0 1 2 3 4 -1 0 1 2\n5 0 0 0 1 2\n")).children
    assert mesh.geometry.indices.tolist() == [[0, 1, 2], [2, 1, 3], [2, 3, 4], [0, 1, 2], [0, 1, 2]]


def test_a_degenerate_ply_face_does_not_shift_the_colours_of_the_others(write):
    (mesh,) = pf.load(write("a.ply", ply(3, 2, face=RGB) + ROWS + "2 0 1 255 0 0\n3 0 1 2 0 0 255\n")).children
    assert_array_equal(mesh.geometry.colors[:, :3], [(0, 0, 1)] * 3)


@pytest.mark.parametrize(
    ("title", "attributes", "colors"),
    [
        (b"VisCAM", [0xFC00, 0x801F, 0], [(1, 0, 0), (0, 0, 1), (1, 1, 1)]),
        (b"COLOR=\0\xff\0\xff", [0x001F, 0x7C00, 0x8000], [(1, 0, 0), (0, 0, 1), (0, 1, 0)]),
        (b"COLOR=\xff\n\0\xff", [0, 0], [(1, 10 / 255, 0)] * 2),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", [0x801F, 0xFC00], [(1, 0, 0), (0, 0, 1)]),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", [0, 0], None),
        (b"", [0, 0], None),
        (b"", [0x2020, 0x2020], None),
        (b"", [0xCCCC, 0xCCCC], None),
        (b"", [0x9A31, 0x1B07], None),
    ],
)
def test_binary_stl_has_colours_only_where_a_convention_gives_them(write, title, attributes, colors):
    facets = b"".join(struct.pack("<12fH", 0, 0, 1, *np.ravel(TRIANGLE), each) for each in attributes)
    (mesh,) = pf.load(write("a.stl", title.ljust(80) + struct.pack("<I", len(attributes)) + facets)).children
    if colors is None:
        assert mesh.geometry.colors is None
    else:
        assert_allclose(mesh.geometry.colors[:, :3], np.repeat(colors, 3, axis=0), atol=1e-6)


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), "")
    return data.getvalue()


@pytest.mark.parametrize(
    ("suffix", "start", "name"),
    [
        ("FBX", b"Kaydara FBX Binary  \0\x1a\0", "FBX"),
        ("stp", "ISO-10303-21;\nHEADER;", "STEP"),
        ("usdc", "PXR-USDC", "USD"),
        ("usdz", zipped("a.usdc"), "USD"),
        ("3mf", zipped("3D/3dmodel.model"), "3MF"),
        ("dae", '<?xml version="1.0"?>\n<COLLADA>', "COLLADA"),
        ("3ds", b"MM\x10\0\0\0\x02\0\n\0\0\0", "3DS"),
        ("blend", "BLENDER-v402", "Blender"),
        ("igs", " " * 72 + "S      1\n", "IGES"),
        ("x3d", '<?xml version="1.0"?>\n<X3D>', "X3D"),
        ("wrl", "#VRML V2.0 utf8", "VRML"),
    ],
)
def test_a_format_that_is_not_read_is_named_by_its_suffix_or_its_signature(write, suffix, start, name):
    for path in (write(f"a.{suffix}", "?"), *(write(f"a.{wrong}", start) for wrong in ("glb", "obj", "stl"))):
        with pytest.raises(pf.ModelError, match=f"it is an? {name} file, .*GLB"):
            pf.load(path)


@pytest.mark.parametrize("title", [b"BLENDER-v402 export", b"ISO-10303-21; converted", b"#VRML V2.0 converted"])
def test_a_binary_stl_loads_though_its_title_begins_like_another_format(write, title):
    facet = np.array([0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0], "<f4").tobytes() + bytes(2)
    (mesh,) = pf.load(write("a.stl", title.ljust(80) + (1).to_bytes(4, "little") + facet)).children
    assert mesh.bounds == ((0, 0, 0), (1, 1, 0))


@pytest.mark.parametrize("name", ["Колесо", "Δ", "€", "ש"])
def test_a_short_name_in_utf_8_is_never_taken_for_a_code_page(tmp_path, name):
    facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet"
    (path := tmp_path / "part.stl").write_text(f"solid {name}\n{facet}\nendsolid\n", encoding="utf-8")
    assert [child.name for child in pf.load(path).children] == [name]


def test_face_colours_win_over_vertex_colours_that_are_all_alike(write):
    rows = ROWS.replace("\n", " 255 255 255\n")
    (mesh,) = pf.load(write("a.ply", ply(3, 1, vertex=RGB, face=RGB) + rows + "3 0 1 2 0 0 255\n")).children
    assert_array_equal(mesh.geometry.colors[:, :3], [(0, 0, 1)] * 3)


def test_a_namesake_that_is_no_picture_and_a_folder_cost_only_the_texture(textured, write):
    write("maps/wood.dds", b"DDS ")
    for name in "wood.dds", "C:\\Users\\x\\maps\\":
        with pytest.warns(UserWarning, match="missing"):
            assert pf.load(textured(name)).children[0].material.texture is None


@pytest.mark.parametrize(("name", "encoding"), [("Tür", "cp1252"), ("Стол", "cp1251"), ("Шляпа", "cp1251")])
def test_an_mtl_file_in_a_code_page_matches_a_model_in_utf_8_and_finds_its_picture(write, name, encoding):
    write(f"{name}.png", picture(7))
    write("a.mtl", f"newmtl {name}\nmap_Kd {name}.png\n".encode(encoding))
    assert red_of(pf.load(write("a.obj", PAINTED.replace("usemtl a", f"usemtl {name}")))) == 7


def test_a_namesake_that_is_cut_short_costs_only_the_texture(textured, write):
    write("old/wood.png", encoded(np.random.default_rng(0).integers(0, 255, (64, 64, 3)))[:2000])
    with pytest.warns(UserWarning, match="damaged"):
        assert pf.load(textured("wood.png")).children[0].material.texture is None


def test_the_second_byte_of_a_shift_jis_letter_does_not_split_a_path(write):
    write("maps/テクスチャ表1.png", picture(7))
    write("1.png", picture(99))
    write("a.mtl", "newmtl a\nmap_Kd テクスチャ表1.png\n".encode("cp932"))
    with pytest.warns(UserWarning, match="is used for"):
        assert red_of(pf.load(write("a.obj", PAINTED))) == 7


def test_white_ply_faces_do_not_hide_vertices_of_one_colour(write):
    rows = ROWS.replace("\n", " 255 0 0\n") + "3 0 1 2 255 255 255\n"
    (mesh,) = pf.load(write("a.ply", ply(3, 1, vertex=RGB, face=RGB) + rows)).children
    assert_array_equal(mesh.geometry.colors[:, :3], [(1, 0, 0)] * 3)
