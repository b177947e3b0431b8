import contextlib
import math

import numpy as np
import pytest

import pickframe as pf
from support.clutter import pixel_centres
from support.raycast import world_matrix
from support.stage import A, B, C, card, collect, flat_scene, group, picked, play, shown, spot, three_cards

pytestmark = pytest.mark.gpu


def test_a_hit_tells_where_on_which_node(make_app):
    scene = pf.Scene()
    plane = scene.add(pf.Mesh(pf.plane(2, 2), translation=(1, 0, 1), scale=(2, 1, 1)))
    app = make_app(scene)
    hit = app.pick(*app.project((0.2, 0.5, 1)))
    assert (hit.node, hit.instance) == (plane, None)
    assert hit.point == pytest.approx((0.2, 0.5, 1))
    assert hit.local_point == pytest.approx((-0.4, 0.5, 0))
    assert hit.normal == pytest.approx((0, 0, 1))
    assert hit.uv == pytest.approx((0.3, 0.25))
    assert hit.distance == pytest.approx(math.hypot(0.2, 0.5, 4))


def test_picks_change_node_at_the_very_pixel_where_the_picture_does(make_app):
    app = make_app(flat_scene(card("a", A)))
    inside = [(50.01, 120), (109.99, 120), (80, 90.01), (80, 149.99)]
    outside = [(49.99, 120), (110.01, 120), (80, 89.99), (80, 150.01)]
    assert [picked(app, at) for at in inside + outside] == ["a"] * 4 + [None] * 4


def test_one_geometry_placed_twice_answers_only_as_the_node_tapped(make_app):
    first = card("first", A)
    second = pf.Mesh(first.geometry, first.material, translation=spot(B))
    heard = [collect(node.on("click")) for node in (first, second)]
    play(make_app(flat_scene(first, second)), "down up", B, device="touch")
    assert [len(clicks) for clicks in heard] == [0, 1]


def test_excluded_nodes_let_a_pick_through(make_app):
    cards = [card(str(z), A, -z) for z in range(3)]
    app = make_app(flat_scene(*cards))
    assert [app.pick(*A, exclude=cards[:count]).node for count in range(3)] == cards
    assert app.pick(*A, exclude=cards) is None
    assert picked(app, A) == "0"


@pytest.mark.parametrize(
    ("field", "value", "drawn"),
    [("visible", False, False), ("pickable", False, True), ("alpha", 0, False), ("scale", (1, 1, 0), False)],
)
def test_the_child_of_a_hidden_unpickable_clear_or_flattened_parent_is_not_hit(make_app, field, value, drawn):
    parent = group("parent", card("child", A, 1))
    app = make_app(flat_scene(parent, card("behind", A, -1, color="red")))
    assert picked(app, A) == "child"
    before = getattr(parent, field)
    setattr(parent, field, value)
    assert (picked(app, A), shown(app, A)) == ("behind", (255, 255, 255) if drawn else (255, 0, 0))
    setattr(parent, field, before)
    assert (picked(app, A), shown(app, A)) == ("child", (255, 255, 255))


def test_a_quad_with_alpha_0_8_is_hit_at_every_pixel_and_the_point_is_on_the_quad(make_app):
    app = make_app(flat_scene(card("glass", A, 5, size=16, color=(1, 1, 1, 0.8)), card("behind", A)))
    hits = [app.pick(x + 0.5, y + 0.5) for x in range(72, 88) for y in range(112, 128)]
    assert {(hit.node.name, round(hit.point[2], 6)) for hit in hits} == {("glass", 5)}


@pytest.mark.parametrize("layered", [False, True])
def test_the_clear_corner_of_a_round_photo_lying_over_b_gives_b(make_app, layered):
    photo = np.full((64, 64, 4), 255, np.uint8)
    photo[np.hypot(*(np.indices((64, 64)) - 31.5)) > 30, 3] = 0
    z = 0 if layered else 1
    app = make_app(flat_scene(card("b", B, layered=layered), card("photo", B, z, texture=photo, layered=layered)))
    assert [picked(app, at) for at in [(133, 93), (187, 147), B, (136, 120)]] == ["b", "b", "photo", "photo"]


@pytest.mark.parametrize(
    ("alphas", "options", "expected"),
    [
        ((0.5, 0.5, 0.5, 0.5), {}, "veil"),
        ((0.3, 0.5, 0.5, 0.5), {}, "behind"),
        ((0.5, 0.3, 0.5, 0.5), {}, "behind"),
        ((0.5, 0.5, 0.3, 0.5), {}, "behind"),
        ((0.5, 0.5, 0.5, 0.3), {}, "behind"),
        ((1, 0.5, 1, 1), {"pick_alpha": 0.5}, "veil"),
        ((1, 0.49, 1, 1), {"pick_alpha": 0.5}, "behind"),
        ((1, 1, 1, 1), {"pick_alpha": 1}, "veil"),
        ((0, 1, 1, 1), {"pick_alpha": 0}, "veil"),
    ],
)
def test_a_pixel_is_hit_when_node_material_vertex_and_texture_alpha_together_reach_pick_alpha(
    make_app, alphas, options, expected
):
    node, material, vertex, texel = alphas
    plane = pf.plane(60, 60)
    geometry = pf.Geometry(plane.positions, indices=plane.indices, uvs=plane.uvs, colors=[(1, 1, 1, vertex)] * 4)
    texture = np.full((2, 2, 4), round(255 * texel), np.uint8)
    material = pf.Material(color=(1, 1, 1, material), texture=texture, **options)
    veil = pf.Mesh(geometry, material, name="veil", alpha=node, translation=spot(A, 1))
    assert picked(make_app(flat_scene(veil, card("behind", A))), A) == expected


def test_a_shrunken_cutout_is_hit_where_its_drawn_alpha_reaches_pick_alpha(make_app):
    rng = np.random.default_rng(0)
    texture = np.full((256, 256, 4), 255, np.uint8)
    texture[..., 3] = rng.integers(0, 2, (64, 64)).repeat(4, 0).repeat(4, 1) * 255
    scene = pf.Scene(background="black")
    material = pf.Material(color="white", texture=texture, unlit=True, pick_alpha=0.5)
    scene.add(pf.Mesh(pf.plane(1.5, 1.5), material, name="lace", rotation=pf.axis_angle((1, 0.3, 0), 0.8)))
    app = make_app(scene)
    patch = app.snapshot()[110:130, 150:170, 0].astype(int)
    hit = np.array([[bool(app.pick(x + 0.5, y + 0.5)) for x in range(150, 170)] for y in range(110, 130)])
    clear_cut = np.abs(patch - 188) > 4  # 188 is half the light
    assert 0.2 < hit.mean() < 0.8
    assert (hit == (patch > 188))[clear_cut].all()


def tilted_stack(sizes, **material):
    """Red, lime and blue squares of these sizes in one slanted plane."""
    scene = pf.Scene()
    plane = scene.add(pf.Node(rotation=pf.axis_angle((1, 0.6, 0.2), 0.5)))
    geometries = {size: pf.plane(size, size) for size in sizes}
    for color, size in zip(("red", "lime", "blue"), sizes, strict=False):
        plane.add(pf.Mesh(geometries[size], pf.Material(color=color, unlit=True, **material), name=color))
    return scene, plane


def drawn_and_picked(app, seed=0):
    """The set of (colour drawn, node picked) at 100 positions."""
    picture, colors = app.snapshot(), ("red", "lime", "blue")
    positions = pixel_centres(np.random.default_rng(seed), 100)
    return {(colors[picture[int(y), int(x), :3].argmax()], picked(app, (x, y))) for x, y in positions}


@pytest.mark.parametrize("difference", ["none", "geometry", "sides", "texture", "alpha"])
def test_two_coplanar_quads_100_picks_always_give_the_one_drawn_on_top(make_app, difference):
    scene, plane = tilted_stack([8, 8])
    red = plane.find("red")
    match difference:
        case "geometry":
            red.geometry = pf.plane(8, 8)
        case "sides":
            red.material.double_sided = True
        case "texture":
            red.material.texture = np.full((2, 2, 3), 255, np.uint8)
        case "alpha":
            red.alpha = 0.9
    app = make_app(scene)
    for name in ("lime", "red", "lime"):
        plane.add(plane.find(name))
        assert drawn_and_picked(app) in [{("red", "red")}, {("lime", "lime")}]


@pytest.mark.parametrize("alpha", [1, 0.9])
def test_layered_content_stacks_in_tree_order_in_both_passes(make_app, alpha):
    scene, plane = tilted_stack([8, 9, 10], layered=True)
    plane.find("lime").alpha = alpha
    app = make_app(scene)
    for name in ("blue", "red", "lime", "blue"):
        plane.add(plane.find(name))
        assert drawn_and_picked(app) == {(name, name)}
    plane.find("lime").add(plane.find("red"))
    assert drawn_and_picked(app) == {("blue", "blue")}
    plane.add(plane.find("lime"))
    assert drawn_and_picked(app) == {("red", "red")}


def test_layered_content_shows_on_the_solid_it_lies_on_and_hides_behind_a_nearer_one(make_app):
    scene, plane = tilted_stack([8, 9])
    plane.find("red").material.layered = True
    app = make_app(scene)
    assert drawn_and_picked(app) == {("red", "red")}
    plane.find("lime").translation = (0, 0, 0.02)
    assert drawn_and_picked(app) == {("lime", "lime")}


@pytest.mark.parametrize("nearer", ["red", "lime"])
def test_far_away_surfaces_a_thousandth_of_their_distance_apart_keep_their_order(make_app, nearer):
    scene, plane = tilted_stack([8, 8])
    scene.camera = pf.PerspectiveCamera(fov=45, near=0.01, far=1e6, translation=(0, 0, 5e4))
    plane.scale = (1e4, 1e4, 1e4)
    plane.find(nearer).translation = (0, 0, 0.005)
    assert drawn_and_picked(make_app(scene)) == {(nearer, nearer)}


@pytest.mark.parametrize("kind", [pf.PerspectiveCamera, pf.OrthographicCamera])
def test_only_what_lies_between_the_near_and_far_planes_is_drawn_and_hit(make_app, kind):
    wall = card("wall", (0, 0))
    scene = flat_scene(wall)
    scene.camera = kind(near=2, far=10)
    app = make_app(scene)
    for z, seen in [(3, False), (-1.9, False), (-2.1, True), (-9.9, True), (-10.1, False)]:
        wall.translation = (0, 0, z)
        assert (picked(app, B) == "wall", shown(app, B) == (255, 255, 255)) == (seen, seen), f"at z = {z}"


def test_a_floor_that_passes_behind_the_eye_is_hit(make_app):
    scene = pf.Scene()
    flat = pf.axis_angle((1, 0, 0), -math.pi / 2)
    scene.add(pf.Mesh(pf.plane(100, 100), translation=(0, -1, 0), rotation=flat))
    app = make_app(scene)
    assert app.pick(*app.project((0.5, -1, 1))).point == pytest.approx((0.5, -1, 1))
    assert app.pick(160, 60) is None


@pytest.mark.parametrize("size", [(4096, 80), (8000, 80), (80, 8000)])
def test_frames_4096_px_wide_or_more_are_picked_from_end_to_end(make_app, size):
    positions = np.linspace((8, 8), np.subtract(size, 8), 40).round().tolist()
    scene = flat_scene(*(card(str(i), at, size=12) for i, at in enumerate(positions)), size=size)
    app, downs = make_app(scene, size=size), collect(scene.on("pointer_down"))
    expected = [str(i) for i in range(40)]
    assert [picked(app, at) for at in positions] == expected
    app.input.push(*(pf.PointerInput("down", *at, pointer=i) for i, at in enumerate(positions)))
    app.step()
    assert [e.target.name for e in downs] == expected


def test_a_transform_that_overflows_leaves_the_other_nodes_pickable(make_app):
    scene = three_cards()
    huge = (1e200, 1e200, 1e200)
    for _ in range(40):
        scene.add(card("filler", (0, 0), size=1))
    with contextlib.suppress(ValueError):  # refusing it is as good
        scene.add(group("outer", group("inner", card("infinite", (500, 500)), scale=huge), scale=huge))
    app = make_app(scene)
    assert [picked(app, at) for at in (A, B, C)] == ["a", "b", "c"]


def test_a_refused_nan_leaves_every_node_pickable(make_app):
    scene = three_cards()
    app = make_app(scene)
    app.step()
    with pytest.raises(ValueError, match="translation"):
        scene.find("b").translation = (math.nan, 0, 0)
    assert [picked(app, at) for at in (A, B, C)] == ["a", "b", "c"]


@pytest.mark.parametrize("away", [0, 1e6])
def test_a_hit_on_a_triangle_10000_px_wide_projects_back_to_within_a_hundredth_of_a_pixel(make_app, away):
    scene = pf.Scene()
    triangle = pf.Geometry([(-90, -60, -9), (90, -60, 9), (0, 120, 0)])
    scene.add(pf.Mesh(triangle, translation=(away, away, away)))
    scene.camera.translation = (away, away, away + 5)
    app = make_app(scene)
    for position in np.random.default_rng(0).uniform(0, (320, 240), (30, 2)).tolist():
        point = app.pick(*position).point
        assert app.project(point) == pytest.approx(position, abs=0.01)
        assert point[2] - away == pytest.approx((point[0] - away) / 10, abs=1e-6)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.7, 1.3), (-2, 0.7, 1.3), (-1, -1, -1)])
def test_a_rotated_unevenly_scaled_or_mirrored_node_has_the_analytic_unit_normal_facing_out(make_app, scale):
    scene = pf.Scene()
    cube = pf.Mesh(pf.box(2, 2, 2), rotation=pf.axis_angle((1, 2, 0.5), 0.8))
    scene.add(group("stretched", cube, scale=scale, rotation=pf.axis_angle((0, 0, 1), 0.3)))
    app, faces = make_app(scene), set()
    for position in pixel_centres(np.random.default_rng(0), 60):
        if (hit := app.pick(*position)) and np.sort(np.abs(hit.local_point))[1] < 0.99:
            face = np.trunc(np.multiply(hit.local_point, 1.001))
            normal = np.linalg.inv(world_matrix(cube)[:3, :3]).T @ face
            assert hit.normal == pytest.approx(tuple(normal / np.linalg.norm(normal)), abs=1e-6)
            assert np.dot(hit.normal, app.ray(*position)[1]) < 0
            faces.add(tuple(face))
    assert len(faces) >= 2


def test_the_back_of_a_double_sided_face_has_its_normal_turned_to_the_viewer(make_app):
    back = card("back", B, double_sided=True)
    back.rotation = pf.axis_angle((0, 1, 0), math.pi)
    assert make_app(flat_scene(back)).pick(*B).normal == pytest.approx((0, 0, 1), abs=1e-9)


def test_changing_the_pixel_ratio_to_1_25_and_2_keeps_the_same_node_at_the_same_logical_position(make_app):
    scene = three_cards()
    app, downs = make_app(scene), collect(scene.on("pointer_down"))
    for ratio in (1, 1.25, 2):
        app.pixel_ratio = ratio
        play(app, "down up", (108.25, 147.5))
        assert (downs[-1].target.name, downs[-1].position) == ("a", (108.25, 147.5))
        assert downs[-1].hit.point == pytest.approx((108.25, -147.5, 0))
        assert app.snapshot().shape == (240 * ratio, 320 * ratio, 4)
        assert picked(app, (112, 120)) is None


def test_picks_at_corners_hit_and_those_outside_the_window_miss(make_app):
    app = make_app(flat_scene(card("wall", B, size=5000)))
    corners = [(0, 0), (319.99, 0), (0, 239.99), (319.99, 239.99)]
    outside = [(-0.5, 5), (5, -0.5), (320, 5), (5, 240), (-1e9, 1e9), (1e25, 0)]
    assert [picked(app, at) for at in corners + outside] == ["wall"] * 4 + [None] * 6


@pytest.mark.parametrize("size", [(0, 0), (320, 0), (0, 240)])
def test_a_window_of_size_zero_gives_no_error_and_works_again_when_it_grows(make_app, size):
    scene = three_cards()
    app, clicks = make_app(scene), collect(scene.on("click"))
    app.step()
    app.size = size
    play(app, "move down up", (0, 0))
    assert app.pick(0, 0) is None
    app.size = (320, 240)
    play(app, "down up", A)
    assert (clicks[-1].target.name, shown(app, A)) == ("a", (255, 255, 255))


@pytest.mark.parametrize("geometry", [pf.plane(3, 3), pf.sphere(1.5, segments=12)], ids=["quad", "ball"])
def test_a_hit_is_under_the_pointer_even_with_a_seam_between_it_and_the_pixels_centre(make_app, geometry):
    scene = pf.Scene()
    scene.add(pf.Mesh(geometry))
    app = make_app(scene)
    for step, offset in np.random.default_rng(0).uniform((-30, -0.6), (30, 0.6), (60, 2)):
        position = 160 + step + offset, 120 - step
        assert app.project(app.pick(*position).point) == pytest.approx(position, abs=0.01)
