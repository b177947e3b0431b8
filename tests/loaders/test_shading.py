"""What a glTF material's factors, textures and shading extensions become."""

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import pickframe as pf
from loaders.builder import SQUARE, SQUARE_UVS, encoded

HALF = 0.7354  # half of white's light, in sRGB
KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(68)
BLACK = {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}
PAINT = {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0, "roughnessFactor": 0.6}


def extended(core=(), **extensions):
    named = {f"KHR_materials_{name}": fields for name, fields in extensions.items()}
    return {"pbrMetallicRoughness": dict(core), "extensions": named}


def material_of(model, material, **attributes):
    model.json["extensionsRequired"] = list(material.get("extensions", ()))
    model.square(material, **attributes)
    return model.first().material


def picture(model, *texels, **use):
    return {"index": model.texture(encoded([texels])), **use}


def test_a_primitive_without_a_material_is_white_rough_metal(model):
    model.show()
    material = model.first().material
    assert (material.metalness, material.roughness, material.transmission, material.ior) == (1, 1, 0, 1.5)
    assert material.color == pytest.approx((1, 1, 1, 1))


def test_the_name_and_every_factor_and_texture_are_read(model):
    base, metal, normal, occlusion, glow, clear = (picture(model, (n, 0, 0)) for n in range(6))
    core = {"metallicFactor": 0.25, "roughnessFactor": 0.75, "baseColorTexture": base}
    source = extended(
        core | {"metallicRoughnessTexture": metal},
        emissive_strength={"emissiveStrength": 4},
        transmission={"transmissionFactor": 0.5, "transmissionTexture": clear},
        ior={"ior": 2},
    )
    source |= {"normalTexture": normal | {"scale": -2}, "occlusionTexture": occlusion | {"strength": 0.125}}
    m = material_of(model, source | {"name": "brass", "emissiveFactor": [1, 0.5, 0], "emissiveTexture": glow})
    assert (m.name, m.metalness, m.roughness, m.transmission, m.ior) == ("brass", 0.25, 0.75, 0.5, 2)
    assert (m.emissive_strength, m.normal_scale, m.occlusion_strength) == (4, -2, 0.125)
    assert m.emissive[:3] == pytest.approx((1, HALF, 0), abs=1e-3)
    textures = m.texture, m.metal_roughness_texture, m.normal_texture, m.occlusion_texture, m.emissive_texture
    assert [texture.pixels[0, 0, 0] for texture in (*textures, m.transmission_texture)] == list(range(6))


def test_factors_out_of_range_are_clamped(model):
    source = extended(
        {"metallicFactor": 7, "roughnessFactor": -1},
        transmission={"transmissionFactor": 2},
        emissive_strength={"emissiveStrength": -1},
        ior={"ior": 0.5},
    )
    m = material_of(model, source)
    assert (m.metalness, m.roughness, m.transmission, m.emissive_strength, m.ior) == (1, 0, 1, 0, 1)


def test_any_two_uv_sets_are_read_and_a_third_is_a_warning(model):
    source = extended({"baseColorTexture": picture(model, (1, 1, 1), texCoord=3)})
    source |= {"normalTexture": picture(model, (2, 2, 2), texCoord=2), "occlusionTexture": picture(model, (3, 3, 3))}
    model.square(source, TEXCOORD_2=[(2, 2)] * 4, TEXCOORD_3=[(3, 3)] * 4)
    with pytest.warns(UserWarning, match="occlusion_texture is left out"):
        mesh = model.first()
    assert (mesh.geometry.uvs[0, 0], mesh.geometry.uvs2[0, 0]) == (3, 2)
    assert mesh.material.uv_maps == {"normal_texture": pf.UvMap(1)}
    assert mesh.material.occlusion_texture is None


@pytest.mark.parametrize("base_scale", [(1, 1), (4, -0.5), (0, 0)])
def test_each_texture_is_placed_by_its_own_transform(model, base_scale):
    def placed(**transform):
        return picture(model, (0, 0, 0), extensions={"KHR_texture_transform": transform})

    source = extended({"baseColorTexture": placed(scale=base_scale, rotation=1, offset=(3, 4))})
    model.square(source | {"normalTexture": placed(scale=(2, 3), rotation=np.pi / 2, offset=(0.5, 0))})
    mesh = model.first()
    uv_map = mesh.material.uv_maps["normal_texture"]
    uvs = (mesh.geometry.uvs, mesh.geometry.uvs2)[uv_map.uv_set]
    sampled = np.column_stack([uvs, np.ones(4)]) @ np.transpose(uv_map.matrix)
    assert sampled == pytest.approx(np.array([(0.5 + 3 * v, -2 * u) for u, v in SQUARE_UVS]), abs=1e-5)


def test_a_large_picture_whose_alpha_is_ignored_is_still_opaque_once_drawn(model, make_app):
    use = {"index": model.texture(encoded(np.full((300, 300, 4), (10, 20, 30, 0), np.uint8)))}
    texture = material_of(model, extended({"baseColorTexture": use})).texture
    app = make_app(pf.Scene())
    app.scene.add(pf.Mesh(pf.plane(), pf.Material(texture=texture, unlit=True)))
    assert app.snapshot()[120, 160].tolist() == texture.pixels[0, 0].tolist() == [10, 20, 30, 255]


def test_a_picture_is_decoded_once_however_it_is_used(model, monkeypatch):
    decodes, finish = [], PngImagePlugin.PngImageFile.load_end
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load_end", lambda image: decodes.append(finish(image)))
    packed = picture(model, (9, 9, 9, 100))
    clamped = {"index": model.add("textures", source=0, sampler=model.add("samplers", wrapS=33071))}
    source = extended({"metallicRoughnessTexture": packed, "baseColorTexture": packed})
    m = material_of(model, source | {"occlusionTexture": packed, "normalTexture": clamped, "alphaMode": "BLEND"})
    assert len(decodes) == 1
    assert m.occlusion_texture is m.metal_roughness_texture
    assert (m.texture.pixels[0, 0, 3], m.normal_texture.pixels[0, 0, 3]) == (100, 255)
    assert m.normal_texture.wrap == ("clamp", "repeat")


def test_every_kind_of_texture_and_every_copy_counts_against_the_limit(model):
    model.texture(encoded(Image.new("1", (8192, 8192))))
    for wrap_s, wrap_t in np.ndindex(3, 3):
        wraps = 10497, 33071, 33648
        sampler = model.add("samplers", wrapS=wraps[wrap_s], wrapT=wraps[wrap_t])
        model.square({"normalTexture": {"index": model.add("textures", source=0, sampler=sampler)}})
    with pytest.raises(pf.ModelError, match="pixels in all textures is past the limit"):
        model.load()


@pytest.mark.parametrize("mode", [0, 1], ids=["points", "lines"])
def test_points_and_lines_have_the_sum_of_their_base_and_emissive_colours(model, mode):
    source = extended({"baseColorFactor": [0.5, 0, 0, 1]}) | {"emissiveFactor": [0.5, 0.5, 0]}
    model.show(SQUARE, mode=mode, material=model.add("materials", **source))
    assert model.first().material.color == pytest.approx((1, HALF, 0, 1), abs=1e-3)


@pytest.mark.parametrize(
    "name",
    [
        "KHR_materials_iridescence",
        "KHR_materials_anisotropy",
        "KHR_materials_dispersion",
        "KHR_materials_variants",
        "KHR_materials_clearcoat",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_volume",
        "KHR_materials_diffuse_transmission",
        "ADOBE_materials_thin_transparency",
        "KHR_techniques_webgl",
        "EXT_lights_image_based",
    ],
)
def test_a_required_shading_extension_with_no_settings_leaves_the_material_as_it_is(model, name):
    m = material_of(model, {"pbrMetallicRoughness": PAINT, "extensions": {name: {}}})
    assert (*m.color, m.metalness, m.roughness, m.ior) == pytest.approx((HALF, HALF, HALF, 1, 0, 0.6, 1.5), abs=1e-3)


def test_black_velvet_has_the_colour_of_its_sheen(model):
    red, green, blue, _ = material_of(model, extended(BLACK, sheen={"sheenColorFactor": [0.05, 0.17, 0.5]})).color
    assert red < green < 0.3 < 0.4 < blue


def test_black_velvet_has_the_pattern_of_its_sheen(model):
    sheen = {"sheenColorFactor": [1, 1, 1], "sheenColorTexture": picture(model, (0, 0, 200))}
    material = material_of(model, extended(BLACK, sheen=sheen))
    assert material.color == pytest.approx((1, 1, 1, 1))
    assert material.texture.pixels[0, 0].tolist() == [0, 0, 124, 255]  # 0.35 of the light of 200


@pytest.mark.parametrize(("textured", "blue"), [(False, 160), (True, 124)])
def test_sheen_is_added_to_each_texel_of_the_base_colour(model, textured, blue):
    core = {"baseColorTexture": picture(model, (0, 0, 0), (255, 0, 255)), "baseColorFactor": [0.5, 1, 1, 1]}
    sheen = {"sheenColorFactor": [0, 0, 1]} | ({"sheenColorTexture": picture(model, (0, 0, 200))} if textured else {})
    material = material_of(model, extended(core, sheen=sheen))
    assert material.color == pytest.approx((1, 1, 1, 1))
    assert material.texture.pixels[0, :, :3].tolist() == [[0, 0, blue], [188, 0, 255]]


def test_a_coat_smooths_the_texels_that_are_not_metal_and_keeps_the_normal_map(model):
    core = {"metallicRoughnessTexture": picture(model, (0, 255, 0), (0, 255, 255), (0, 10, 0)), "roughnessFactor": 0.8}
    source = extended(core, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2})
    m = material_of(model, source | {"normalTexture": picture(model, (128, 128, 255))})
    assert (m.roughness, m.metalness, m.normal_scale) == (1, 1, 1)
    assert m.metal_roughness_texture.pixels[0, :, 1:3].tolist() == [[51, 0], [204, 255], [8, 0]]


def test_a_coat_on_what_is_not_metal_keeps_the_normal_map(model):
    source = extended(PAINT, clearcoat={"clearcoatFactor": 1}) | {"normalTexture": picture(model, (128, 128, 255))}
    material = material_of(model, source)
    assert (material.roughness, material.normal_scale) == (0, 1)


@pytest.mark.parametrize(
    ("extensions", "field", "value"),
    [
        ({"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.1}}, "roughness", 0.1),
        ({"specular": {"specularFactor": 0}}, "ior", 1),
        ({"specular": {"specularColorFactor": [6.25] * 3}}, "ior", 3),  # which reflects a quarter
        (
            {
                "transmission": {"transmissionFactor": 1},
                "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.25, 0]},
            },
            "color",
            (HALF, 0.5371, 0, 1),
        ),
        (
            {"diffuse_transmission": {"diffuseTransmissionFactor": 1, "diffuseTransmissionColorFactor": [0, 1, 0]}},
            "color",
            (0, 1, 0, 1),
        ),
    ],
)
def test_an_extension_that_is_not_drawn_gives_its_nearest_look(model, extensions, field, value):
    assert getattr(material_of(model, extended(PAINT, **extensions)), field) == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize("metalness", [0, 0.5, 1])
def test_specular_and_glossiness_made_from_a_metal_and_roughness_convert_back(model, metalness):
    base = np.array([0.5, 0.5, 0.5] if metalness == 0.5 else [1, 0.5, 0])
    specular = 0.04 + metalness * (base - 0.04)
    diffuse = base * 0.96 * (1 - metalness) / max(1 - specular.max(), 1e-9)
    glossy = {"diffuseFactor": [*diffuse, 1], "specularFactor": list(specular), "glossinessFactor": 0.75}
    m = material_of(model, extended(pbrSpecularGlossiness=glossy))
    assert (m.metalness, m.roughness) == pytest.approx((metalness, 0.25), abs=1e-3)
    assert m.color[:3] == pytest.approx(np.where(base == 0.5, HALF, base), abs=1e-3)


def test_specular_and_glossiness_textures_are_converted_texel_by_texel(model):
    plastic, gold = ((200, 0, 0, 128), (56, 56, 56, 51)), ((0, 0, 0, 255), (255, 220, 150, 255))
    diffuse, specular = (picture(model, *texels) for texels in zip(plastic, gold, strict=True))
    source = extended(pbrSpecularGlossiness={"diffuseTexture": diffuse, "specularGlossinessTexture": specular})
    for _ in range(2):
        model.square(source | {"alphaMode": "BLEND"})
    m, twin = (mesh.material for mesh in model.load().children)
    assert np.abs(m.texture.pixels[0].astype(int) - [(200, 0, 0, 128), (255, 220, 150, 255)]).max() <= 1
    assert m.metal_roughness_texture.pixels[0, :, 1:3].tolist() == [[204, 0], [0, 255]]
    assert (*m.color, m.metalness, m.roughness) == pytest.approx([1] * 6)
    assert twin.texture is m.texture


def test_diffuse_and_specular_textures_keep_their_own_uv_sets_and_sizes(model):
    diffuse = picture(model, (200, 0, 0), (0, 200, 0), (0, 0, 200))
    specular = picture(model, (56, 56, 56, 0), (56, 56, 56, 255), texCoord=1)
    source = extended(pbrSpecularGlossiness={"diffuseTexture": diffuse, "specularGlossinessTexture": specular})
    m = material_of(model, source, TEXCOORD_1=SQUARE_UVS)
    assert m.texture.pixels[0, :, :3].tolist() == (200 * np.eye(3)).tolist()
    assert m.metal_roughness_texture.pixels[0, :, 1].tolist() == [255, 0]
    assert m.uv_maps == {"metal_roughness_texture": pf.UvMap(1)}


@pytest.mark.parametrize(
    ("extension", "data", "named"),
    [
        ("KHR_texture_basisu", KTX2, "KTX2"),
        ("EXT_texture_avif", b"", "AVIF"),
        ("MSFT_texture_dds", b"", "DDS"),
        ("ACME_texture_new", b"", "an unknown format"),
        (None, KTX2, "KTX2"),
        (None, encoded([[0]], "GIF"), "GIF"),
        (None, encoded([[0]], "BMP"), "BMP"),
    ],
    ids=range(7),
)
def test_textures_that_cannot_be_decoded_leave_plain_colours_and_one_warning(model, extension, data, named):
    source = {"source": model.add("images", bufferView=model.view(data))}
    use = {"index": model.add("textures", **({"extensions": {extension: source}} if extension else source))}
    model.json["extensionsRequired"] = [extension] if extension else []
    core = {"baseColorFactor": [0.5, 0, 0, 1], "baseColorTexture": use, "metallicRoughnessTexture": use}
    for _ in range(2):
        model.square(extended(core) | {"emissiveFactor": [1, 1, 1], "emissiveTexture": use})
    with pytest.warns(UserWarning, match=f"textures in {named} are not read.*with PNG, JPEG or WebP textures$") as seen:
        m = model.first().material
    assert len(seen) == 1
    assert (m.texture, m.metalness, m.emissive[:3]) == (None, 0, (0, 0, 0))
    assert m.color == pytest.approx((HALF, 0, 0, 1), abs=1e-3)


@pytest.mark.filterwarnings("error")
def test_the_fallback_of_a_ktx2_texture_is_used(model):
    use = picture(model, (0, 200, 0))
    ktx2 = model.add("images", bufferView=model.view(KTX2))
    model.json["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": ktx2}}
    assert material_of(model, extended({"baseColorTexture": use})).texture.pixels[0, 0, 1] == 200


def test_lines_keep_their_colour_when_sheen_is_baked(model):
    core = PAINT | {"baseColorTexture": picture(model, (0, 0, 0))}
    material = model.add("materials", **extended(core, sheen={"sheenColorFactor": [1, 1, 1]}))
    model.show(SQUARE, material=material, mode=1)
    assert model.first().material.color == pytest.approx((HALF, HALF, HALF, 1), abs=1e-3)


def test_cloths_of_several_colours_share_a_light_picture(model):
    shared = {"baseColorTexture": picture(model, (200, 200, 200))}
    for red in 0, 1:
        model.square(extended(shared | {"baseColorFactor": [red, 0, 0, 1]}, sheen={"sheenColorFactor": [0, 0, 1]}))
    first, second = (child.material for child in model.load().children)
    assert first.texture is second.texture
    assert first.color == pytest.approx((0, 0, 0.626, 1), abs=1e-3)


def test_a_sheen_texture_on_a_third_uv_set_counts_as_its_mean(model):
    sheen = {"sheenColorFactor": [1, 1, 1], "sheenColorTexture": picture(model, (0, 0, 200), texCoord=2)}
    others = {"normalTexture": picture(model, (9, 9, 9)), "occlusionTexture": picture(model, (9, 9, 9), texCoord=1)}
    material = material_of(model, extended(BLACK, sheen=sheen) | others, TEXCOORD_1=SQUARE_UVS, TEXCOORD_2=SQUARE_UVS)
    assert material.color == pytest.approx((0, 0, 124 / 255, 1), abs=3e-3)
