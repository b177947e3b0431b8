"""glTF's materials: the BRDF, the environment, tone mapping, the textures and glass."""

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from support.stage import A, B, C, card, flat_scene, picked, shown, spot

pytestmark = pytest.mark.gpu

Z = np.array((0.0, 0, 1))
FURNACE = np.full((2, 4, 3), 0.5)


def levels(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def encoded(light):
    return pytest.approx(tuple(levels(np.broadcast_to(light, 3))), abs=2)


def unit(*vector):
    return np.array(vector) / np.linalg.norm(vector)


def lit_card(position=A, **material):
    return card("card", position, unlit=False, **material)


def stage(*nodes, environment="neutral"):
    scene = flat_scene(*nodes)
    scene.environment, scene.tone_mapping = environment, False
    return scene


def sun(to_light, intensity=1):
    light = pf.DirectionalLight(intensity=intensity)
    light.look_at(-np.asarray(to_light))
    return light


def gltf_brdf(color, metalness, roughness, normal, to_light, to_eye=Z, ior=1.5):
    """Appendix B of the glTF 2.0 specification, with the reflectance of KHR_materials_ior."""
    halfway, a2 = unit(*(to_light + to_eye)), roughness**4
    distribution = a2 / (np.pi * ((normal @ halfway) ** 2 * (a2 - 1) + 1) ** 2)
    visibility = np.prod([1 / (abs(c) + np.sqrt(a2 + (1 - a2) * c * c)) for c in (normal @ to_light, normal @ to_eye)])
    specular, grazing, f0 = visibility * distribution, (1 - abs(to_eye @ halfway)) ** 5, ((1 - ior) / (1 + ior)) ** 2
    fresnel = f0 + (1 - f0) * grazing
    dielectric = (1 - fresnel) * color / np.pi + fresnel * specular
    return (1 - metalness) * dielectric + metalness * specular * (color + (1 - color) * grazing)


def under_the_sun(color, metalness, roughness, normal, to_light, **more):
    """A light of intensity 1 has an irradiance of pi."""
    return (
        np.pi * gltf_brdf(np.array(color), metalness, roughness, normal, to_light, **more) * max(normal @ to_light, 0)
    )


@pytest.mark.parametrize("to_light", [unit(0.1, 0.2, 1), unit(1, 0.5, 0.8), unit(1, 0, -0.6)])
def test_under_one_light_the_values_are_those_of_the_specifications_brdf(make_app, to_light):
    color, scene, wanted = np.array((0.8, 0.4, 0.1)), stage(sun(to_light, 0.6)), {}
    for column, (metalness, roughness) in enumerate((m, r) for m in (0, 0.5, 1) for r in (0.15, 0.3, 0.6, 1)):
        for line, (angle, ior) in enumerate([(0, 1.5), (0.4, 1.5), (0.8, 2.4), (1.2, 1.5), (-0.5, 1)]):
            at = 20 + 24 * column, 20 + 40 * line
            mesh = scene.add(lit_card(at, size=20, color=levels(color) / 255, metalness=metalness, roughness=roughness))
            mesh.rotation, mesh.material.ior = pf.axis_angle((0, 1, 0), angle), ior
            normal = np.array((np.sin(angle), 0, np.cos(angle)))
            wanted[at] = encoded(0.6 * under_the_sun(color, metalness, roughness, normal, to_light, ior=ior))
    picture = make_app(scene).snapshot()
    assert {(x, y): tuple(picture[y, x, :3].tolist()) for x, y in wanted} == wanted


def test_in_perspective_each_pixel_is_seen_from_the_eye(make_app):
    scene, to_light = stage(lit_card(metalness=1, roughness=0.5), sun(unit(-1, 0, 2), 0.2)), unit(-1, 0, 2)
    scene.camera = pf.PerspectiveCamera(translation=spot((A[0] + 100, A[1]), 400))
    app = make_app(scene)
    at = tuple(int(part) for part in app.project(spot(A))[:2])
    assert shown(app, at) == encoded(0.2 * under_the_sun((1, 1, 1), 1, 0.5, Z, to_light, to_eye=unit(1, 0, 4)))


def test_in_a_white_furnace_a_white_sphere_neither_gains_nor_loses_light(make_app):
    scene = stage(environment=FURNACE)
    scene.background = levels(np.full(3, 0.5)) / 255
    for number, (metalness, roughness) in enumerate((m, r) for m in (0, 0.5, 1) for r in (0, 0.3, 0.7, 1)):
        material = pf.Material(metalness=metalness, roughness=roughness)
        scene.add(pf.Mesh(pf.sphere(30), material, translation=spot((40 + number % 4 * 70, 40 + number // 4 * 70))))
    app = make_app(scene)
    assert np.abs(app.snapshot()[..., :3] - levels(0.5)).max() <= 1
    scene.environment = FURNACE / 2
    assert shown(app, (40, 40)) == encoded(0.25)


def test_tone_mapping_is_khronos_pbr_neutral_and_leaves_other_materials_alone(make_app):
    def neutral(color):
        color = color - (color.min() - 6.25 * color.min() ** 2 if color.min() < 0.08 else 0.04)
        if (peak := color.max()) < 0.76:
            return color
        new_peak = 1 - 0.24**2 / (peak + 0.24 - 0.76)
        whitening = 1 - 1 / (0.15 * (peak - new_peak) + 1)
        return color * new_peak / peak * (1 - whitening) + new_peak * whitening

    glowing, plain = lit_card(roughness=1), lit_card(B, emissive="white")
    app = make_app(flat_scene(glowing, plain, pf.AmbientLight(intensity=0)))
    for color, strength in [((1, 0.5, 0.2), 0.2), ((1, 0.5, 0.2), 0.7), ((1, 1, 1), 1), ((1, 0.3, 0), 8)]:
        glowing.material.emissive, glowing.material.emissive_strength = levels(np.array(color)) / 255, strength
        assert shown(app, A) == encoded(neutral(np.array(color) * strength))
    assert shown(app, B) == (255, 255, 255)
    app.scene.tone_mapping = False
    assert shown(app, A) == encoded((1, 1, 0))


def test_the_built_in_environment_gives_way_to_a_light_and_the_users_stays(make_app):
    scene = stage(lit_card(metalness=1, roughness=1), lit_card(B, color="grey"))
    app = make_app(scene)
    assert 200 < min(shown(app, A)) == max(shown(app, A))
    scene.environment = FURNACE
    assert (shown(app, A), shown(app, B)) == (encoded(0.5), (128, 128, 128))
    scene.add(pf.AmbientLight(intensity=0.1))
    assert shown(app, A) == encoded(0.6)
    scene.environment = "neutral"
    assert shown(app, A) == encoded(0.1)


def test_with_no_environment_and_no_light_the_headlight_shines(make_app):
    app = make_app(stage(lit_card(metalness=1, roughness=1), environment=None))
    assert shown(app, A) == encoded(0.25 + 0.75 * under_the_sun((1, 1, 1), 1, 1, Z, Z))


@pytest.mark.parametrize("roughness", [0, 0.4])
def test_a_mirror_shows_the_side_of_the_picture_that_it_faces(make_app, tmp_path, roughness):
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:16, :, 0] = picture[:, 32:, 1] = picture[:, 16:48, 2] = 255  # +Y, +X and -Z
    Image.fromarray(picture).save(tmp_path / "around.png")
    ball = pf.Mesh(pf.sphere(80), pf.Material(metalness=1, roughness=roughness), translation=spot(B))
    app = make_app(stage(ball, environment=tmp_path / "around.png"))
    seen = [[part > 160 for part in shown(app, (B[0] + x, B[1] - y))] for x, y in [(-25, 25), (25, -25), (54, 54)]]
    assert seen == [[True, False, False], [False, True, False], [True, True, True]]


def test_one_texture_is_srgb_as_a_colour_and_linear_as_data(make_app):
    texture, to_light = pf.Texture(np.array([[(255, 128, 64, 0)]], np.uint8)), unit(0.5, 0, 1)
    data = lit_card(metalness=1, roughness=1, metal_roughness_texture=texture)
    glow = lit_card(B, color="black", emissive="white", emissive_texture=texture)
    app = make_app(stage(data, glow, sun(to_light, 0.5)))
    assert shown(app, A) == encoded(0.5 * under_the_sun((1, 1, 1), 64 / 255, 128 / 255, Z, to_light))
    assert shown(app, B) == pytest.approx((255, 128, 64), abs=1)


def test_occlusion_dims_ambient_light_and_not_direct_light(make_app):
    mesh = lit_card(occlusion_texture=np.zeros((1, 1)), occlusion_strength=0.75)
    assert shown(make_app(stage(mesh, pf.AmbientLight(intensity=0.4), sun(Z, 0.2))), A) == encoded(0.3)


@pytest.mark.parametrize(
    ("uv_scale", "fields", "tilt"),
    [
        ((1, 1), {}, (1, 1)),
        ((-1, 1), {}, (-1, 1)),
        ((1, -1), {}, (1, -1)),
        ((1, 1), {"scale": (-1, 1, 1)}, (-1, 1)),
        ((1, 1), {"rotation": pf.axis_angle((0, 1, 0), np.pi)}, (1, -1)),
    ],
)
def test_a_normal_texture_follows_mirrored_uvs_mirrored_nodes_and_back_faces(make_app, uv_scale, fields, tilt):
    texel, to_light = np.array((200, 170, 220), np.uint8), unit(1, 0.6, 1)
    material = pf.Material(normal_texture=texel.reshape(1, 1, 3), normal_scale=0.8, double_sided=True)
    mesh = pf.Mesh(pf.plane(60, 60), material, translation=spot(A), **fields)
    mesh.geometry.uvs = mesh.geometry.uvs * uv_scale
    normal = unit(*(texel / 127.5 - 1) * (0.8 * tilt[0], 0.8 * tilt[1], 1))
    app = make_app(stage(mesh, sun(to_light, 0.5)))
    assert shown(app, A) == encoded(0.5 * under_the_sun((1, 1, 1), 0, 0.5, normal, to_light))


@pytest.mark.parametrize("instanced", [False, True])
def test_a_texture_lies_on_the_uv_set_and_by_the_matrix_of_its_map(make_app, instanced):
    stripes = pf.Texture(np.array([[(255, 0, 0), (0, 255, 0), (0, 0, 255)]], np.uint8), smooth=False)
    geometry, material = pf.plane(60, 60), pf.Material("black", emissive="white", emissive_texture=stripes)
    node = pf.Instances(geometry, material, translations=[(0, 0, 0)]) if instanced else pf.Mesh(geometry, material)
    node.translation = spot(A)
    app = make_app(stage(node))
    material.uv_maps = {"emissive_texture": pf.UvMap(1)}
    assert shown(app, A) == (0, 255, 0)  # there is no second set yet
    geometry.uvs2 = np.full((4, 2), (0.1, 0.4))
    assert shown(app, A) == (255, 0, 0)
    material.uv_maps = {"emissive_texture": pf.UvMap(1, ((0, 1, 0.4), (1, 0, 0)))}
    assert shown(app, A) == (0, 0, 255)
    material.uv_maps = {}
    assert shown(app, A) == (0, 255, 0)


def test_glass_tints_what_is_behind_it_keeps_its_reflection_and_is_hit(make_app):
    glass = card("glass", A, z=5, unlit=False, color=(1, 1, 0), transmission=1, roughness=0.25)
    app = make_app(stage(glass, wall := card("wall", A), pf.AmbientLight(intensity=0)))
    red, green, blue = shown(app, A)
    assert (red == green > 240, blue, picked(app, A)) == (True, 0, "glass")
    wall.material.color = "black"
    app.scene.add(sun(Z, 0.2))
    assert shown(app, A) == encoded(0.2 * under_the_sun(np.array((1, 1, 0)) * 0.25**2 / 2, 0, 0.25, Z, Z))


def test_a_double_sided_metal_still_takes_a_cutoff(make_app):
    mesh = lit_card(color=(1, 1, 1, 0.4), metalness=1, double_sided=True, alpha_cutoff=0.3)
    app = make_app(stage(mesh, environment=FURNACE))
    assert shown(app, A) == encoded(0.5)
    mesh.material.alpha_cutoff = 0.5
    assert shown(app, A) == (0, 0, 0)


def test_a_skinned_metal_is_lit_by_its_posed_normal_through_a_matrix_camera(make_app):
    joint, to_light = pf.Node(), unit(1, 0, 1)
    skin = pf.Skin([joint], indices=np.zeros((4, 4), int), weights=np.tile((1.0, 0, 0, 0), (4, 1)))
    scene = stage(joint, pf.DeformedMesh(pf.plane(1, 1), pf.Material(metalness=1), skin=skin), sun(to_light, 0.05))
    scene.camera = pf.MatrixCamera(np.eye(4), np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, -0.1, 0.5), (0, 0, 0, 1)]))
    joint.rotation = pf.axis_angle((0, 1, 0), 0.3)
    normal = np.array((np.sin(0.3), 0, np.cos(0.3)))
    assert shown(make_app(scene), B) == encoded(0.05 * under_the_sun((1, 1, 1), 1, 0.5, normal, to_light))


@pytest.mark.parametrize("change", ["none", "cut by the near plane", "opened", "inside out", "mirrored"])
def test_a_double_sided_ball_shows_its_inside_only_where_that_can_be_seen(make_app, change):
    ball = pf.sphere(50)
    if change == "inside out":  # beside a larger ball that is not
        positions = np.vstack((ball.positions, ball.positions * 1.2 + (120, 0, 0)))
        ball = pf.Geometry(positions, np.vstack((ball.indices[:, ::-1], ball.indices + len(ball.positions))))
    material = pf.Material("black", emissive="blue", double_sided=True)
    mesh = pf.Mesh(ball, material, translation=spot(B), scale=(-1 if change == "mirrored" else 1, 1, 1))
    app = make_app(stage(mesh, card("within", B, size=10, color="red")))
    beside = B[0] + 15, B[1]
    assert shown(app, B) == (0, 0, 255)
    if change == "opened":
        ball.indices = ball.indices[ball.positions[ball.indices, 2].max(axis=1) < 20]
    elif change == "cut by the near plane":
        app.scene.camera.near = 80
    is_open = change in ("opened", "cut by the near plane")
    assert (shown(app, B), shown(app, beside)) == ((255, 0, 0) if is_open else (0, 0, 255), (0, 0, 255))


def test_frosted_glass_is_milky(make_app):
    glass = lit_card(z=5, transmission=1, ior=1, roughness=1)
    assert shown(make_app(stage(glass, card("wall", A, color="red"), pf.AmbientLight("blue"))), A) == encoded(
        (0.5, 0, 0.5)
    )


def test_a_transmission_texture_leaves_part_of_a_pane_opaque(make_app):
    mask = pf.Texture(np.array([[0.0, 1.0]]), smooth=False)
    glass = lit_card(z=5, transmission=1, ior=1, roughness=0, transmission_texture=mask)
    app = make_app(stage(glass, card("wall", A, color="red"), pf.AmbientLight("blue")))
    assert [shown(app, (A[0] + x, A[1])) for x in (-15, 15)] == [encoded((0, 0, 1)), encoded((1, 0, 0))]


def test_a_users_paint_gives_the_base_colour_and_planes_still_clip(make_app):
    shader = pf.Shader("fn paint(s: Surface) -> vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }")
    mesh = lit_card(metalness=1, shader=shader)
    mesh.clip_planes = [(1, 0, 0, -A[0])]
    app = make_app(stage(mesh, environment=FURNACE))
    red, green, _ = shown(app, (A[0] + 10, A[1]))
    assert (red < 30, green, shown(app, (A[0] - 10, A[1]))) == (True, pytest.approx(levels(0.5), abs=1), (0, 0, 0))


def test_unlit_materials_and_points_take_no_finish_and_clearing_it_restores_the_plain_look(make_app):
    mesh, dot = lit_card(color="teal"), pf.Points([spot(C)], size=20)
    app = make_app(flat_scene(mesh, flat := card("flat", B, color="navy"), dot))
    before = app.snapshot().copy()
    for node in (mesh, flat, dot):
        node.material.metalness, node.material.emissive, node.material.transmission = 1, "red", 0.5
    assert (app.snapshot() == before)[:, 120:].all()
    assert shown(app, A) != (0, 128, 128)
    mesh.material.metalness, mesh.material.emissive, mesh.material.transmission = None, "black", 0
    assert (app.snapshot() == before).all()


@pytest.mark.parametrize(
    ("field", "value"),
    [("metalness", 2), ("roughness", -1), ("ior", 0.5), ("name", 3), ("uv_maps", {"texture": pf.UvMap()})],
)
def test_a_bad_value_of_a_material_is_named(field, value):
    with pytest.raises((TypeError, ValueError), match=field):
        pf.Material(**{field: value})


@pytest.mark.parametrize("value", ["absent.png", -FURNACE, FURNACE * np.nan, np.ones((2, 4, 2)), 3])
def test_a_bad_environment_is_named(value):
    with pytest.raises((TypeError, ValueError), match="environment"):
        pf.Scene(environment=value)


def test_the_built_in_environment_shows_the_edges_of_a_white_box(make_app):
    scene = pf.Scene()
    scene.camera.frame(scene.add(pf.Mesh(pf.box(), pf.Material(roughness=1))), (1, 1, 1))
    app = make_app(scene)
    side, top, front = (int(shown(app, np.int_(app.project(middle)))[0]) for middle in np.eye(3) / 2)
    assert min(top, front) - side > 25


def before_a_white_wall(make_app, *nodes):
    wall = pf.Mesh(pf.plane(9, 9), pf.Material("white", unlit=True), translation=(0, 0, -2))
    scene = pf.Scene()
    scene.environment, scene.tone_mapping = np.zeros((2, 4)), False
    for node in wall, *nodes:
        scene.add(node)
    picture = make_app(scene).snapshot()
    return tuple(picture[len(picture) // 2, picture.shape[1] // 2, :3].tolist())


@pytest.mark.parametrize("count", [0, 2, 300])
def test_glass_tints_the_glow_of_glass_behind_it(make_app, count):
    glass, pane = pf.Material(transmission=1, roughness=0, ior=1, emissive="lime"), pf.plane(2, 2)
    if count:
        places = np.outer(np.linspace(-1, 0, count), Z)
        nodes = [pf.Instances(pane, glass, translations=places, colors=["white"] * (count - 1) + ["red"])]
        glass.emissive_strength = 0.2
    else:
        nodes = [pf.Mesh(pane, glass, translation=-Z), pf.Mesh(pane, glass.copy(color="red", emissive_strength=0.2))]
    assert before_a_white_wall(make_app, *nodes) == encoded((1, 0.2, 0))  # the green is the front pane's own


def test_glass_tints_the_glow_of_glass_behind_it_however_many_pieces_are_nearer(make_app):
    glass = pf.Material(transmission=1, roughness=0, ior=1, emissive="white", emissive_strength=0.2)
    places = [(0, 0, -1), (0, 0, -0.5)] + [(9, 0, 0)] * 300
    panes = pf.Instances(pf.plane(2, 2), glass, places, colors=["blue", (1, 0.5, 0)] + ["white"] * 300)
    veil = pf.Mesh(pf.plane(2, 2), pf.Material("black"), alpha=0.1)
    assert before_a_white_wall(make_app, panes, veil) == encoded(0.9 * 0.2 * (1 + np.array((1, 0.214, 0))))


def test_dark_glass_lets_its_colour_through(make_app):
    glass = pf.Mesh(pf.plane(2, 2), pf.Material("#440000", transmission=1, roughness=0, ior=1))
    assert before_a_white_wall(make_app, glass) == pytest.approx((0x44, 0, 0), abs=2)


def test_floats_are_linear_light_in_whatever_form_the_environment_comes(make_app, tmp_path):
    scene = stage(lit_card(color=(0.5, 0.5, 0.5), metalness=1, roughness=0))
    app, light = make_app(scene), np.full((2, 4), 2.5, np.float32)
    Image.fromarray(light).save(tmp_path / "light.tiff")
    for form in light.tolist(), Image.fromarray(light), tmp_path / "light.tiff":
        scene.environment = form
        assert shown(app, A) == encoded(2.5 * 0.214)


@pytest.mark.parametrize("path", ["sky.hdr", "sky.EXR"])
def test_an_hdr_or_exr_environment_is_refused_with_the_cure(path):
    with pytest.raises(ValueError, match=r"environment .* array of floats"):
        pf.Scene().environment = path


@pytest.mark.parametrize("shares", [{"transmission": 1 / 255}, {"transmission": 1, "metalness": 254 / 255}])
def test_a_surface_that_is_hardly_glass_hides_its_own_far_side(make_app, shares):
    near = np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)])
    layers = pf.Geometry(
        positions=np.vstack([near, near - (0, 0, 1)]),
        indices=[(0, 1, 2), (3, 4, 5)],
        colors=[(1, 0, 0, 1)] * 3 + [(0, 0, 1, 1)] * 3,
    )
    mesh = pf.Mesh(layers, pf.Material(roughness=0.5, **shares))
    red, _, blue = before_a_white_wall(make_app, mesh, pf.AmbientLight())
    assert red > 150 > blue
