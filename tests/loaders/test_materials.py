"""Materials, judged by the picture: an unlit square that fills a 64 by 64 view, on blue."""

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from loaders.builder import SQUARE_UVS, encoded

pytestmark = pytest.mark.gpu

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
QUARTERS = encoded([[RED, GREEN], [WHITE, BLACK]])
NEAREST = {"magFilter": 9728}
HALF = 188  # half of white's light, in sRGB


def unlit(factor=(1, 1, 1, 1), texture=None, **fields):
    base = {"baseColorFactor": factor} | ({"baseColorTexture": texture} if texture else {})
    return {"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}, **fields}


@pytest.fixture
def view(model, make_app):
    def make():
        scene = pf.Scene(background="blue")
        scene.camera = pf.OrthographicCamera(height=2, near=0.1, far=10, translation=(0, 0, 2))
        scene.add(model.load())
        return make_app(scene, size=(64, 64))

    return make


def assert_quarters(app, *colors):
    """Top left, top right, bottom left and bottom right, or one colour for all."""
    seen = app.snapshot()[16::32, 16::32, :3].reshape(4, 3).astype(int)
    assert np.abs(seen - colors).max() <= 2, seen


def test_a_linear_base_colour_is_shown_in_srgb(model, view):
    model.square(unlit((0.5, 0.002, 1, 1)))
    assert_quarters(view(), (HALF, 7, 255))


@pytest.mark.parametrize(("dtype", "top"), [("float32", 1), ("uint8", 255), ("uint16", 65535)])
def test_linear_vertex_colours_multiply_the_base_colour(model, view, dtype, top):
    colors = model.accessor([(top * 0.2, top, top * 0.2)] * 4, dtype, normalized=top > 1)
    model.square(unlit((1, 0.5, 0.5, 1)), COLOR_0=colors)
    assert_quarters(view(), (124, HALF, 89))


def test_a_texture_is_upright_and_ignores_its_exif_orientation(model, view):
    exif = Image.Exif()
    exif[274] = 6
    picture = encoded([[RED, GREEN], [WHITE, BLACK]], exif=exif)
    model.square(unlit(texture={"index": model.texture(picture, **NEAREST)}))
    assert_quarters(view(), RED, GREEN, WHITE, BLACK)


@pytest.mark.parametrize(
    ("picture", "color"),
    [
        (encoded(Image.new("RGB", (8, 8), (200, 100, 50)), "JPEG", quality=100), (200, 100, 50)),
        (encoded(Image.new("RGB", (2, 2), GREEN).convert("P")), GREEN),
        (encoded(Image.new("RGB", (2, 2), GREEN).convert("P"), transparency=bytes(256)), GREEN),
        (encoded(Image.new("LA", (2, 2), (90, 0))), (90, 90, 90)),
        (encoded(Image.new("L", (2, 2), 90)), (90, 90, 90)),
        (encoded(Image.new("I;16", (2, 2), 90 * 257)), (90, 90, 90)),
    ],
    ids=["jpeg", "palette", "clear palette", "clear grey", "grey", "16-bit grey"],
)
def test_each_kind_of_picture_keeps_its_colour_on_an_opaque_material(model, view, picture, color):
    model.square(unlit(texture={"index": model.texture(picture)}))
    assert_quarters(view(), color)


def test_webp_textures_and_specular_glossiness_colours_are_read(model, view):
    model.json["extensionsRequired"] = ["EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"]
    image = model.add("images", bufferView=model.view(encoded([[(255, 255, 0)]], "WEBP", lossless=True)))
    texture = model.add("textures", extensions={"EXT_texture_webp": {"source": image}})
    material = unlit((0, 0, 0, 1))
    diffuse = {"diffuseFactor": [0.5, 1, 1, 1], "diffuseTexture": {"index": texture}}
    material["extensions"]["KHR_materials_pbrSpecularGlossiness"] = diffuse
    model.square(material)
    assert_quarters(view(), (HALF, 255, 0))


@pytest.mark.parametrize(
    ("transform", "sampler", "expected"),
    [
        ({"offset": [1, 0]}, {}, (RED, GREEN, WHITE, BLACK)),
        ({"offset": [1, 0]}, {"wrapS": 33071}, (GREEN, GREEN, BLACK, BLACK)),
        ({"offset": [1, 1]}, {"wrapT": 33648}, (WHITE, BLACK, RED, GREEN)),
        ({"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}, {}, (WHITE,)),
        ({"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 1]}, {}, (WHITE, WHITE, BLACK, BLACK)),
        ({"texCoord": 1}, {}, (BLACK, WHITE, GREEN, RED)),
    ],
)
def test_texture_transforms_and_wrapping_move_the_picture(model, view, transform, sampler, expected):
    texture = model.texture(QUARTERS, **NEAREST, **sampler)
    use = {"index": texture, "extensions": {"KHR_texture_transform": transform}}
    model.square(unlit(texture=use), TEXCOORD_1=1 - np.array(SQUARE_UVS))
    assert_quarters(view(), *expected)


def test_a_texture_reads_the_set_of_coordinates_it_names(model, view):
    use = {"index": model.texture(QUARTERS, **NEAREST), "texCoord": 1}
    model.square(unlit(texture=use), TEXCOORD_1=[(0.75, 0.25)] * 4)
    assert_quarters(view(), GREEN)


@pytest.mark.parametrize("source", ["factor", "texture", "vertices"])
@pytest.mark.parametrize(
    ("mode", "color"),
    [
        ({}, RED),
        ({"alphaMode": "BLEND"}, (170, 0, 203)),
        ({"alphaMode": "MASK"}, BLUE),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, RED),
        ({"alphaMode": "MASK", "alphaCutoff": 1.1}, BLUE),
    ],
)
def test_the_alpha_mode_decides_what_an_alpha_of_two_fifths_does(model, view, source, mode, color):
    texture = model.texture(encoded([[(*WHITE, 102 if source == "texture" else 255)]]))
    material = unlit((1, 0, 0, 0.4 if source == "factor" else 1), {"index": texture}, **mode)
    model.square(material, COLOR_0=[(1, 1, 1, 0.4 if source == "vertices" else 1)] * 4)
    app = view()
    assert_quarters(app, color)
    assert (app.pick(20, 20) is None) == (color == BLUE)


@pytest.mark.parametrize(
    ("transform", "double_sided", "seen"),
    [
        ({"rotation": [0, 1, 0, 0]}, False, False),
        ({"rotation": [0, 1, 0, 0]}, True, True),
        ({"scale": [-1, 1, 1]}, False, True),
        ({"scale": [1, 1, -1]}, False, False),
    ],
)
def test_only_fronts_show_mirrored_or_not_unless_double_sided(model, view, transform, double_sided, seen):
    node = model.square(unlit(doubleSided=double_sided))
    model.json["nodes"][node] |= transform
    app = view()
    assert_quarters(app, WHITE if seen else BLUE)
    assert (app.pick(20, 20) is not None) == seen


def test_materials_share_a_texture(model):
    use = {"index": model.texture(QUARTERS)}
    model.square(unlit(texture=use))
    model.square({"pbrMetallicRoughness": {"baseColorTexture": use}})
    a, b = (node.material for node in model.load().children)
    assert a.texture is b.texture is not None
    assert (a.unlit, b.unlit) == (True, False)


def test_a_webp_picture_is_read_in_place_of_its_fallback(model):
    webp = model.add("images", bufferView=model.view(encoded([[GREEN]], "WEBP", lossless=True)))
    fallback = model.add("images", uri="not-downloaded.png")
    texture = model.add("textures", source=fallback, extensions={"EXT_texture_webp": {"source": webp}})
    model.square({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})
    assert tuple(model.first().material.texture.pixels[0, 0, :3]) == tuple(GREEN[:3])
