import itertools
import math
import os

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from support.stage import A, B, C, card, flat_scene, group, picked, shown, spot

pytestmark = pytest.mark.gpu

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
QUARTERS = np.array([[RED, GREEN], [BLUE, (128, 64, 32)]], np.uint8).repeat(8, 0).repeat(8, 1)


def encoded(*light):
    """The 8-bit sRGB colour, give or take rounding, of these amounts of linear light."""
    levels = [255 * (12.92 * v if v <= 0.0031308 else 1.055 * v ** (1 / 2.4) - 0.055) for v in light]
    return pytest.approx(tuple(levels), abs=2)


def test_the_back_end_asked_for_is_the_one_in_use(make_app):
    back_end = make_app(pf.Scene()).device.adapter.info["backend_type"]
    asked = os.environ.get("WGPU_BACKEND_TYPE")
    assert back_end in ([asked] if asked else ["Vulkan", "Metal", "D3D12"])


def test_the_device_has_no_more_than_webgpus_default_limits(make_app):
    defaults = {
        "max-texture-dimension-2d": 8192,
        "max-bind-groups": 4,
        "max-storage-buffers-per-shader-stage": 8,
        "max-uniform-buffer-binding-size": 64 << 10,
        "max-storage-buffer-binding-size": 128 << 20,
        "max-buffer-size": 256 << 20,
        "max-vertex-buffers": 8,
        "max-vertex-attributes": 16,
        "max-inter-stage-shader-variables": 16,
        "max-sampled-textures-per-shader-stage": 16,
        "max-texture-array-layers": 256,
        "max-color-attachment-bytes-per-sample": 32,
    }
    limits = make_app(pf.Scene()).device.limits
    assert {name: limits[name] for name in defaults if limits[name] > defaults[name]} == {}


@pytest.mark.parametrize(("ratio", "shape"), [(1, (100, 132, 4)), (1.25, (125, 165, 4)), (2, (200, 264, 4))])
def test_an_empty_scene_is_opaque_dark_grey_in_physical_pixels(make_app, ratio, shape):
    picture = make_app(pf.Scene(), size=(132, 100), pixel_ratio=ratio).snapshot()
    assert (picture.shape, picture.dtype) == (shape, np.uint8)
    assert (picture == picture[0, 0]).all()
    assert picture[0, 0, 3] == 255
    assert 0 < picture[0, 0, :3].min() <= picture[0, 0, :3].max() < 80


@pytest.mark.parametrize("color", ["tomato", "#ff6347", (1, 99 / 255, 71 / 255), (1, 99 / 255, 71 / 255, 1)])
def test_an_srgb_colour_is_shown_as_given_unlit_facing_the_headlight_and_as_background(make_app, color):
    scene = flat_scene(card("unlit", A, color=color), card("lit", B, color=color, unlit=False))
    scene.background = color
    assert np.abs(make_app(scene).snapshot() - np.array([255, 99, 71, 255])).max() <= 1


def test_a_lit_surface_darkens_as_it_turns_from_the_headlight(make_app):
    surface = card("surface", B, unlit=False)
    app = make_app(flat_scene(surface))
    levels = []
    for angle in (0, 0.6, 1.2):
        surface.rotation = pf.axis_angle((0, 1, 0), angle)
        levels.append(shown(app, B)[0])
    assert 255 == levels[0] > levels[1] > levels[2] > 0


def test_shading_follows_the_surface_whatever_transform_made_it(make_app):
    ridge = np.array([(-30, -30, -30), (30, -30, 30), (0, 30, 0)])
    scales = {A: (1, 1, 1), B: (1, 1, 8), C: (-1, 1, 0.25)}
    normals = {A: (-1, 0, 1), B: (-1, 0, 8), C: (1, 0, 0.25)}
    scene = flat_scene()
    for position, scale in scales.items():
        points = (ridge / scale)[:: int(np.sign(scale[0]))]
        normal = normals[position] / np.linalg.norm(normals[position])
        geometry = pf.Geometry(points, normals=[normal] * 3)
        scene.add(pf.Mesh(geometry, pf.Material(color="white"), translation=spot(position), scale=scale))
    scene.add(pf.Mesh(pf.Geometry(ridge), pf.Material(color="white"), translation=spot((80, 200))))
    app = make_app(scene)
    assert 0 < shown(app, A)[0] < 255
    for position in (B, C, (80, 200)):
        assert shown(app, position) == pytest.approx(shown(app, A), abs=1)


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("mirror", [1, -1])
def test_the_back_of_a_face_is_drawn_and_hit_only_when_double_sided(make_app, double_sided, mirror):
    front, back = (card("card", at, unlit=False, double_sided=double_sided) for at in (A, B))
    back.rotation = pf.axis_angle((0, 1, 0), math.pi)
    front.scale = back.scale = (mirror, 1, 1)
    app = make_app(flat_scene(front, back))
    assert (shown(app, A), picked(app, A)) == (WHITE, "card")
    assert (shown(app, B), picked(app, B)) == ((WHITE, "card") if double_sided else (BLACK, None))


def test_alphas_multiply_down_the_tree_and_blend_in_linear_light(make_app):
    veil = card("veil", B, color=(1, 1, 1, 0.8))
    veil.alpha = 0.5
    assert shown(make_app(flat_scene(group("group", veil, alpha=0.5))), B) == encoded(0.2, 0.2, 0.2)


def test_translucent_things_blend_back_to_front_in_any_tree_order(make_app):
    cards = [
        card("near", B, 3, color=(1, 0, 0, 0.5)),
        card("middle", B, 2, color=(0, 1, 0, 0.5)),
        card("wall", B, 1, color="blue"),
        card("behind the wall", B, 0, color=(1, 1, 1, 0.5)),
    ]
    scene = flat_scene()
    app = make_app(scene)
    for order in itertools.permutations(cards):
        for node in order:
            scene.add(node)
        assert shown(app, B) == encoded(0.5, 0.25, 0.25)


def test_translucent_things_are_sorted_again_when_the_camera_goes_behind_them(make_app):
    scene = flat_scene(
        card("red", B, 1, color=(1, 0, 0, 0.5), double_sided=True),
        card("green", B, 0, color=(0, 1, 0, 0.5), double_sided=True),
    )
    app = make_app(scene)
    assert shown(app, B) == encoded(0.5, 0.25, 0)
    scene.camera.translation = spot(B, -100)
    scene.camera.look_at(spot(B))
    assert shown(app, B) == encoded(0.25, 0.5, 0)


def test_slanted_edges_are_antialiased_and_keep_the_shapes_area(make_app):
    square = card("square", B)
    square.rotation = pf.axis_angle((0, 0, 1), 0.3)
    red = make_app(flat_scene(square)).snapshot()[..., 0] / 255
    assert ((red > 0) & (red < 1)).sum() > 120
    light = np.where(red <= 0.04045, red / 12.92, ((red + 0.055) / 1.055) ** 2.4)
    assert light.sum() == pytest.approx(60 * 60, abs=15)


@pytest.mark.parametrize("form", ["rgb", "rgba", "floats", "image", "palette", "path", "str"])
def test_a_texture_is_shown_upright_in_its_own_colours(make_app, tmp_path, form):
    image = Image.fromarray(QUARTERS)
    image.save(path := tmp_path / "quarters.png")
    texture = {
        "rgb": QUARTERS,
        "rgba": np.asarray(image.convert("RGBA")),
        "floats": QUARTERS / 255,
        "image": image,
        "palette": image.quantize(4),
        "path": path,
        "str": str(path),
    }[form]
    picture = make_app(flat_scene(card("photo", B, texture=texture))).snapshot()
    assert picture[105:136:30, 145:176:30, :3] == pytest.approx(QUARTERS[::8, ::8].astype(int), abs=1)


def test_a_texture_too_fine_to_see_averages_out_in_linear_light(make_app):
    checks = (np.indices((512, 512, 3))[:2].sum(0) % 2 * 255).astype(np.uint8)
    picture = make_app(flat_scene(card("checks", B, texture=checks))).snapshot()
    assert picture[100:140, 140:180, 0] == pytest.approx(np.full((40, 40), 188), abs=3)


def test_vertex_colours_are_srgb_and_multiply_with_the_material_and_texture(make_app):
    plane = pf.plane(60, 60)
    geometry = pf.Geometry(plane.positions, indices=plane.indices, uvs=plane.uvs, colors=[(0.5, 1, 1)] * 4)
    texture = np.full((2, 2, 3), (255, 255, 64), np.uint8)
    material = pf.Material(color=(1, 0.75, 1), texture=texture, unlit=True)
    app = make_app(flat_scene(pf.Mesh(geometry, material, translation=spot(B))))
    assert shown(app, B) == pytest.approx((128, 191, 64), abs=1)


def test_vertex_colours_blend_across_a_triangle(make_app):
    geometry = pf.Geometry([(-90, -60, 0), (90, -60, 0), (0, 120, 0)], colors=np.eye(3))
    mesh = pf.Mesh(geometry, pf.Material(color="white", unlit=True), translation=spot((160.5, 120.5)))
    assert shown(make_app(flat_scene(mesh)), B) == encoded(1 / 3, 1 / 3, 1 / 3)


def test_the_clear_part_of_a_texture_hides_nothing_behind_it(make_app):
    texture = np.full((16, 16, 4), 255, np.uint8)
    texture[:, :8, 3] = 0
    scene = flat_scene(card("cutout", B, 2, texture=texture), card("glass", B, 1, color=(1, 0, 0, 0.5)))
    app = make_app(scene)
    assert (shown(app, (145, 120)), shown(app, (175, 120))) == (encoded(0.5, 0, 0), WHITE)
