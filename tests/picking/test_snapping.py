"""`app.snap`: what counts as an edge and a corner, what is seen, and agreement with a search of whole meshes."""

import math

import numpy as np
import pytest

import pickframe as pf
from support import raycast
from support.features import Body
from support.limbs import limb, turn

pytestmark = pytest.mark.gpu

LIFT = pf.Shader("fn displace(v: Vertex) -> Vertex { var out = v; out.position.y += 0.5; return out; }", reach=0.5)


@pytest.fixture
def show(make_app):
    def show(*nodes, camera=None, **options):
        scene = pf.Scene(camera or pf.PerspectiveCamera(40, translation=(0, 0, 5)))
        for node in nodes:
            scene.add(node)
        return make_app(scene, **options)

    return show


def flat():
    """One unit is 60 pixels."""
    return pf.OrthographicCamera(4, translation=(0, 0, 5))


def beside(app, point, by=(3, -2), **options):
    return app.snap(*np.add(app.project(point), by), **options)


def assert_snaps(hit, feature, point):
    assert (hit.feature, hit.point) == (feature, pytest.approx(tuple(point), abs=1e-6))


@pytest.mark.parametrize("pixel_ratio", [1, 2.5])
def test_a_box_has_corners_and_edges_across_its_seams_and_no_diagonals(show, pixel_ratio):
    box = pf.Mesh(pf.box(2, 2, 2))
    app = show(box, camera=flat(), pixel_ratio=pixel_ratio)
    for by in ((-5, 5), (5, -5)):  # from inside and from outside; the back corner is in the same place on the screen
        assert_snaps(hit := beside(app, (1, 1, 1), by), "vertex", (1, 1, 1))
        assert (hit.node, tuple(box.geometry.positions[hit.vertex])) == (box, (1, 1, 1))
        assert (max(hit.barycentric), hit.normal) == (pytest.approx(1), pytest.approx((0, 0, 1)))
    assert_snaps(beside(app, (1, 0.3, 1), (-9.5, 0)), "edge", (1, 0.3, 1))
    assert beside(app, (1, 0.3, 1), (10.5, 0)) is None
    assert_snaps(beside(app, (1, 0.3, 1), (-20, 0), radius=21), "edge", (1, 0.3, 1))
    for position in ((162, 119), (160, 120), (209.4, 120)):
        assert app.snap(*position) == app.snap(*position, radius=0) == app.pick(*position)


def test_a_corner_beats_a_nearer_edge(show):
    assert_snaps(beside(show(pf.Mesh(pf.plane(2, 2)), camera=flat()), (1, 1, 0), (-9, 0)), "vertex", (1, 1, 0))


def test_a_sphere_has_no_feature_at_its_seam_its_poles_or_its_silhouette(show):
    app = show(pf.Mesh(pf.sphere(), rotation=pf.axis_angle((1, 0, 0), 2.5)), camera=flat())
    hits = [app.snap(x, y) for x in (160, 190) for y in range(70, 171, 10)] + [app.snap(225, 120)]
    assert {hit.feature for hit in hits} == {None}


def test_a_cone_has_a_tip_and_a_round_rim_without_corners(show):
    cone = pf.Mesh(pf.cone(1, 2), rotation=pf.axis_angle((1, 0, 0), 0.4))
    app = show(cone)
    assert_snaps(beside(app, tip := cone.local_to_world((0, 1, 0))), "vertex", tip)
    hit = beside(app, cone.local_to_world((0, -1, 1)))
    assert (hit.feature, hit.local_point[1]) == ("edge", pytest.approx(-1))
    assert beside(app, cone.local_to_world((0, 0, 0.5))).feature is None


@pytest.mark.parametrize(("sides", "feature"), [(11, "edge"), (12, None)])
def test_faces_make_a_crease_past_thirty_degrees(show, sides, feature):
    assert show(pf.Mesh(pf.cylinder(1, 3, segments=sides)), camera=flat()).snap(160, 120, 20).feature == feature


def test_faces_that_are_given_for_both_sides_have_no_diagonal(show):
    quad = pf.plane(2, 2)
    app = show(pf.Mesh(pf.Geometry(quad.positions, np.concatenate((quad.indices, quad.indices[:, ::-1])))))
    assert app.snap(161, 120).feature is None
    assert_snaps(beside(app, (1, 1, 0)), "vertex", (1, 1, 0))


def test_the_back_of_a_plate_thinner_than_a_pixel_is_hidden(show):
    plate = pf.Mesh(pf.box(2, 2, 0.01), pf.Material(double_sided=True), rotation=pf.axis_angle((0, 1, 0), 0.5))
    hit = beside(show(plate, camera=flat()), plate.local_to_world((1, 0, 0)), (-4, 0))
    assert (hit.feature, hit.local_point) == ("edge", pytest.approx((1, 0, 0.005)))


def test_the_inner_corner_of_a_room_and_the_end_of_a_wide_line_that_runs_away_are_seen(show):
    room = pf.Mesh(pf.box(2, 2, 2), pf.Material(double_sided=True), clip_planes=[(0, 0, -1, 0.5)])
    app = show(room, pf.Lines([(0.2, 0, 0.9), (0, 0, -0.9)], 30))
    for point in ((1, 1, -1), (0.2, 0, 0.9)):
        assert_snaps(beside(app, point, (2, 0)), "vertex", point)


def test_a_corner_is_seen_through_a_hole_in_a_texture_and_a_clear_corner_is_not_seen(show):
    pixels = np.full((8, 8, 4), 255, np.uint8)
    pixels[:4, 4:, 3] = 0
    cover = pf.Mesh(pf.plane(3, 3), pf.Material(texture=pf.Texture(pixels)), translation=(0, 0, 1))
    app = show(pf.Mesh(pf.plane(2, 2)), cover, camera=flat())
    assert_snaps(beside(app, (1, 1, 0)), "vertex", (1, 1, 0))
    assert beside(app, (-1, 1, 0)).feature is None
    assert beside(app, (1.5, 1.5, 1)) is None


@pytest.mark.parametrize("camera", [flat, lambda: None])
@pytest.mark.parametrize(("stacking", "z"), [("layered", 0.01), ("layered", 0), ("on_top", 1)])
def test_what_stacks_on_a_nearer_card_shows_its_corners_and_hides_that_card_s(show, camera, stacking, z):
    material = pf.Material(**{stacking: True})
    under = pf.Mesh(pf.plane(2, 2), material if stacking == "layered" else None, translation=(0, 0, z))
    app = show(under, over := pf.Mesh(pf.plane(1.5, 1.5), material, translation=(0.6, 0.6, 0)), camera=camera())
    assert_snaps(beside(app, (-0.15, -0.15, 0)), "vertex", (-0.15, -0.15, 0))
    assert_snaps(beside(app, (-0.15, 0.3, 0), (-4, 0)), "edge", (-0.15, 0.3, 0))
    assert beside(app, (1, 1, z), (-2, 2), radius=4).feature is None
    for y in np.linspace(-0.12, 0, 5):  # where the lower card's edge runs under the upper card
        hit = beside(app, (1, y, z), (0, 0), radius=20)
        assert hit.node is over or app.project(hit.point)[1] >= app.project((1, -0.15, 0))[1] - 1e-6


def test_of_layers_that_lie_apart_the_nearer_hides_the_later(show):
    near, later = (pf.Mesh(pf.plane(), pf.Material(layered=True), translation=(x, x, -x)) for x in (0, 0.98))
    app = show(near, later, camera=flat())
    assert_snaps(beside(app, (0.48, 0.48, -0.98), (0, 0)), "vertex", (0.5, 0.5, 0))


def test_a_translucent_card_hides_a_corner_unless_it_is_not_pickable(show):
    glass = pf.Mesh(pf.plane(3, 3), pf.Material((1, 1, 1, 0.5)), translation=(0, 0, 1))
    app = show(pf.Mesh(pf.plane(2, 2)), glass, camera=flat())
    assert beside(app, (1, 1, 0)).node is glass
    glass.pickable = False
    assert_snaps(beside(app, (1, 1, 0)), "vertex", (1, 1, 0))


def test_a_line_on_top_is_seen_through_a_wall(show):
    line = pf.Lines([(0, 0, -1), (1, 0, -1)], material=pf.Material(on_top=True))
    assert_snaps(beside(show(pf.Mesh(pf.plane(3, 3)), line, camera=flat()), (0, 0, -1)), "vertex", (0, 0, -1))


def test_the_tip_of_a_spike_that_is_clear_is_not_seen(show):
    pixels = np.full((16, 1, 4), 255, np.uint8)
    pixels[:2, :, 3] = 0
    spike = pf.Geometry([(-0.5, 0, 0), (0.5, 0, 0), (0, 1, 0)], uvs=[(0, 0.9), (1, 0.9), (0.5, 0.03)])
    app = show(pf.Mesh(spike, pf.Material(texture=pf.Texture(pixels))), camera=flat())
    assert beside(app, (0, 1, 0), (0, 3)).feature == "edge"


@pytest.mark.parametrize("pixel_ratio", [1, 3])
def test_the_tip_of_a_spike_is_a_corner_unless_it_is_covered(show, pixel_ratio):
    wall = pf.Mesh(pf.plane(3, 3), translation=(0, 0, -1))
    app = show(pf.Mesh(pf.cone(0.12, 2)), wall, camera=flat(), pixel_ratio=pixel_ratio)
    assert_snaps(beside(app, (0, 1, 0), (3, 2)), "vertex", (0, 1, 0))
    wall.translation = 0, 2.4, 1
    assert beside(app, (0, 1, 0), (3, 2)).node is wall


def test_the_tip_of_a_spike_is_seen_just_above_a_card_unless_its_shader_clears_it(show):
    spike = pf.Mesh(pf.Geometry([(-0.12, -1, 0), (0.12, -1, 0), (0, 1, 0)]))
    app = show(pf.Mesh(pf.plane(3, 3), translation=(0, 0, -0.005)), spike, camera=flat())
    assert_snaps(beside(app, (0, 1, 0), (0, 5)), "vertex", (0, 1, 0))
    fade = "fn displace(v: Vertex) -> Vertex { var o = v; o.color.a = 1.4 - v.position.y * 1.05; return o; }"
    spike.geometry = pf.Geometry([(-0.5, 0, 1), (0.5, 0, 1), (0, 1, 1)])
    spike.material = pf.Material(shader=pf.Shader(fade), alpha_cutoff=0.5)
    assert beside(app, (0, 1, 1), (0, 3)).feature == "edge"


@pytest.mark.parametrize("options", [{}, {"layered": True}, {"on_top": True}])
def test_the_short_segments_of_a_wide_line_do_not_hide_each_other(show, options):
    path = np.linspace((-1, 0, 0), (1, 0, 0), 121)
    app = show(pf.Lines(np.stack((path[:-1], path[1:]), 1), 10, material=pf.Material(**options)), camera=flat())
    assert_snaps(beside(app, (0, 0, 0), (0, 3)), "edge", (0, 0, 0))
    for end in path[[0, -1]]:
        assert_snaps(beside(app, end), "vertex", end)


def test_a_cut_has_a_rim_with_corners_only_where_it_meets_a_crease(show):
    box = pf.Mesh(pf.box(2, 2, 2), clip_planes=[(-1, 0, 0, 0.4)])
    app = show(box, camera=flat())
    assert_snaps(beside(app, (0.4, 1, 1)), "vertex", (0.4, 1, 1))
    assert_snaps(beside(app, (0.4, 0.4, 1), (3, 0)), "edge", (0.4, 0.4, 1))
    assert beside(app, (1, 1, 1)) is None
    box.clip_planes = [(0, 0, -1, 1.001), (-1, 0, 0, 1)]  # the second lies in a face
    assert_snaps(beside(app, (1, 1, 1)), "vertex", (1, 1, 1))


def test_lines_have_corners_at_their_ends_and_bends_and_points_are_corners(show):
    path = np.array([(-2, 0, 0), (-1, 0, 0), (0, 0.1, 0), (0, 1, 0)])
    lines, points = pf.Lines(np.stack((path[:-1], path[1:]), 1), 2), pf.Points([(1, 1, 0), (1, -1, -1), (np.nan,) * 3])
    app = show(lines, points, pf.Mesh(pf.plane(), translation=(1, -1, 0)), camera=flat())
    for point in (*path[[0, 2, 3]], (1, 1, 0)):
        assert_snaps(beside(app, point), "vertex", point)
    assert_snaps(hit := beside(app, (-1.05, 0, 0), (0, 4)), "edge", (-1.05, 0, 0))
    assert (hit.node, hit.instance, hit.barycentric, hit.vertex) == (lines, 0, None, None)
    assert beside(app, (1, -1, -1)).feature is None, "the card hides that point"


def test_an_edge_that_passes_the_eye_is_met_where_it_is_nearest_on_the_screen(show):
    app = show(pf.Mesh(pf.plane(2, 40), translation=(-1, -1, 0), rotation=pf.axis_angle((1, 0, 0), -math.pi / 2)))
    assert_snaps(beside(app, (0, -1, -1), (4, 0)), "edge", (0, -1, -1))


def test_a_snap_follows_edits_and_positions_that_are_on_the_gpu(show):
    quad = pf.plane(2, 2)
    app = show(mesh := pf.Mesh(quad), camera=flat())
    assert_snaps(beside(app, (1, 1, 0)), "vertex", (1, 1, 0))
    quad.positions = quad.positions * 1.0625
    assert_snaps(beside(app, (1, 1, 0)), "vertex", (1.0625, 1.0625, 0))
    buffer = app.device.create_buffer_with_data(data=(quad.positions / 2).astype("f4"), usage="STORAGE|COPY_SRC")
    mesh.geometry = pf.Geometry(pf.GpuArray(buffer, 4, stride=12), quad.indices)
    assert_snaps(hit := beside(app, (0.5, 0.5, 0)), "vertex", (0.53125, 0.53125, 0))
    assert hit.vertex == 2


def test_a_displaced_mesh_hides_corners_and_has_its_own_where_they_are_drawn(show):
    tilt = "fn displace(v: Vertex) -> Vertex { var o = v; o.position += vec3f(0, u.lift, v.position.x); return o; }"
    shader = pf.Shader(tilt, uniforms={"lift": 0.5})
    flag = pf.Mesh(pf.plane(0.8, 0.8), pf.Material(shader=shader), translation=(1, 0.5, 1))
    app = show(pf.Mesh(flag.geometry, translation=(0.6, 0.6, 0)), flag, camera=flat())
    assert_snaps(beside(app, (0.2, 0.2, 0)), "vertex", (0.2, 0.2, 0))
    assert (beside(app, (1, 1, 0)).node, beside(app, (1, 1, 0)).feature) == (flag, None)
    assert_snaps(hit := beside(app, (1.4, 1.4, 1.4)), "vertex", (1.4, 1.4, 1.4))
    assert (hit.vertex, hit.local_point) == (2, pytest.approx((0.4, 0.9, 0.4), abs=1e-6))
    assert (*hit.uv, *hit.normal) == pytest.approx((1, 0, -(0.5**0.5), 0, 0.5**0.5), abs=1e-5)
    shader.uniforms["lift"] = 0.7
    assert_snaps(hit := beside(app, (1.2, 1.6, 1.2), (0, 3)), "edge", (1.2, 1.6, 1.2))
    assert hit.uv == pytest.approx((0.75, 0), abs=1e-5)


@pytest.mark.parametrize("kind", ["mesh", "no reach", "instances", "gpu"])
def test_the_creases_that_a_shader_folds_agree_with_a_search_of_the_whole_mesh(show, kind):
    fold = "fn displace(v: Vertex) -> Vertex { var o = v; o.position.z -= abs(v.position.x) * 0.6; return o; }"
    material = pf.Material(shader=pf.Shader(fold, reach=None if kind == "no reach" else 0.6))
    x, y = np.meshgrid(*[np.linspace(-1, 1, 9)] * 2)
    rest, cells = np.column_stack((x.ravel(), y.ravel(), 0 * x.ravel())), np.arange(81).reshape(9, 9)[:-1, :-1]
    sheet = pf.Geometry(rest, (cells.reshape(-1, 1) + np.array((0, 1, 10, 0, 10, 9))).reshape(-1, 3))
    app, turned = show(), pf.axis_angle((1, 0.3, 0), -0.4)
    node = pf.Mesh(sheet, material, rotation=turned)
    if kind == "instances":
        node = pf.Instances(sheet, material, [(9, 0, 0), (0, 0, 0)], scales=[(-1, 1, 1)] * 2, rotation=turned)
    elif kind == "gpu":
        buffer = app.device.create_buffer_with_data(data=rest.astype("f4"), usage="STORAGE|COPY_SRC")
        node.geometry = pf.Geometry(pf.GpuArray(buffer, 81, stride=12), sheet.indices)
    app.scene.add(node)
    body = Body(placed(sheet, raycast.world_matrix(node), rest - abs(rest[:, :1]) * (0, 0, 0.6)))
    assert len(body.corners) == 6
    for corner in body.corners:
        assert_snaps(beside(app, corner), "vertex", corner)
    for a, b in body.edges[::3]:
        if min(math.dist(app.project((a + b) / 2), each) for each in app.project(body.corners)) > 4:
            assert_snaps(beside(app, (a + b) / 2, (0, 0), radius=3), "edge", (a + b) / 2)
    assert beside(app, node.local_to_world((0.5, 0, -0.3))).feature is None


@pytest.mark.parametrize("filler", [[], [(1, 4, 2)], [(1, 4, 2), (2, 1, 0), (3, 2, 0)]])
@pytest.mark.parametrize("bend", [0, 1])
def test_a_t_junction_is_no_corner_and_is_an_edge_only_on_a_crease(show, filler, bend):
    positions = [(-1, -1, 0), (0, -1, 0), (0, 1, 0), (-1, 1, 0), (0, 0.3, 0), (1, -1, -bend), (1, 1, -bend)]
    indices = [(0, 1, 2), (0, 2, 3), (1, 5, 4), (4, 5, 6), (4, 6, 2), *filler]
    mesh = pf.Mesh(pf.Geometry(positions, indices), rotation=pf.axis_angle((1, 2, 3), 0.3))
    app = show(mesh)
    for y in (-0.5, 0.3, 0.6):
        assert beside(app, mesh.local_to_world((0, y, 0))).feature == ("edge" if bend else None)
    assert beside(app, mesh.local_to_world((0, 1, 0))).feature == ("vertex" if bend else "edge")


def test_a_label_has_edges_and_hides_others_only_with_a_background(show):
    label = pf.Label("a   b", size=1, translation=(0, 0, 1))
    app = show(pf.Mesh(pf.plane(), translation=(-0.5, -0.5, 0)), label, camera=flat())
    corner = *np.divide(label.extent, 2), 1
    for label.background in (None, (1, 1, 1, 0)):
        assert (beside(app, corner, (-3, 3)).node, beside(app, corner, (-3, 3)).feature) == (label, None)
        assert_snaps(beside(app, (0, 0, 0)), "vertex", (0, 0, 0))
    label.background = 0, 0, 1, 0.3
    assert_snaps(beside(app, corner), "vertex", corner)
    assert beside(app, (0, 0, 0)).node is label
    label.visible = False
    app.add_view(pf.Scene(pf.ScreenCamera())).scene.add(pf.Label("a   b", size=60, translation=(160, 120, 0)))
    assert_snaps(beside(app, (0, 0, 0)), "vertex", (0, 0, 0))


def test_a_corner_under_another_view_is_not_seen(show):
    app = show(pf.Mesh(pf.plane(2, 2)), camera=flat())
    overlay = app.add_view(pf.Scene(pf.ScreenCamera())).scene
    assert_snaps(app.snap(213, 60), "vertex", (1, 1, 0))
    overlay.add(pf.Mesh(pf.sphere(4), translation=(220, 60, 0)))
    assert app.snap(213, 60).feature == "edge"
    inset = app.add_view(app.scene, flat(), (20, 20, 100, 100))
    assert_snaps(app.snap(*np.add(inset.project((1, 1, 0)), 2)), "vertex", (1, 1, 0))
    assert app.snap(122, 60).feature == "edge"
    assert app.snap(122, 60).point[0] == pytest.approx(-38 / 60)


def test_a_billboard_has_its_corners_where_they_are_drawn_and_pins_and_hit_areas_are_seen_through(show):
    billboard, pin = pf.Billboard(rotation=pf.axis_angle((0, 1, 0), 1)), pf.Pin(translation=(1, 1, 1))
    card = billboard.add(pf.Mesh(pf.plane(2, 2)))
    pin.add(pf.Label("A note"))
    (area := pf.HitArea()).set_area((-2, -2), (2, 2), z=2)
    app = show(billboard, pin, area, camera=flat())
    assert_snaps(hit := beside(app, (1, 1, 0)), "vertex", (1, 1, 0))
    assert hit.node is card


def test_a_snap_is_exact_far_from_the_origin_and_where_y_runs_down(show):
    far = np.array((4e6, -3e6, 0))
    app = show(
        pf.Mesh(pf.box(), translation=far), camera=pf.PerspectiveCamera(40, translation=far + np.array((1, 1, 5)))
    )
    assert_snaps(beside(app, far + 0.5), "vertex", far + 0.5)
    assert app.snap(*app.project(far + np.array((0, 0, 0.5)))).feature is None
    app = show(pf.Mesh(pf.plane(100, 50), translation=(160, 120, 0)), camera=pf.ScreenCamera())
    assert_snaps(app.snap(214, 149), "vertex", (210, 145, 0))


def test_bad_arguments_are_refused_and_a_position_outside_hits_nothing(app):
    for arguments, name in (((1, 1, -1), "radius"), ((math.nan, 1), "x"), ((1, math.inf), "y")):
        with pytest.raises(ValueError, match=name):
            app.snap(*arguments)
    assert app.snap(-5, 10) is None
    assert app.snap(0, 0, radius=1e6).feature == "vertex"


def placed(geometry, matrix, positions=None):
    positions = geometry.positions if positions is None else positions
    return (positions @ matrix[:3, :3].T + matrix[:3, 3])[geometry.indices]


def random_scene(rng):
    """Cut, mirrored, instanced, posed and displaced meshes that overlap, and their bodies."""

    def somewhere():
        rotation = pf.axis_angle(rng.normal(size=3), rng.uniform(0, 6))
        return {"translation": rng.uniform(-1, 1, 3) * (1.6, 1, 1), "rotation": rotation}

    both, nodes, bodies = pf.Material(double_sided=True), [], []
    for geometry in (pf.box(), pf.box(1.5, 0.1, 1), pf.cylinder(0.4, 1.2, segments=20), pf.sphere(0.6, segments=16)):
        mesh = pf.Mesh(geometry, both, scale=rng.choice((-1, 1, 1.3), 3), **somewhere())
        normals = [each / np.linalg.norm(each) for each in rng.normal(size=(rng.integers(3), 3))]
        mesh.clip_planes = [(*normal, 0.2 - normal @ mesh.translation) for normal in normals]
        nodes.append(mesh)
        bodies.append(Body(placed(geometry, raycast.world_matrix(mesh)), mesh.clip_planes))

    prism, spots = pf.cylinder(0.3, 0.6, segments=6), [somewhere() for _ in range(3)]
    scales = [(1, 1, 1), (-1, 1, 1), (1, 2, 1)]
    fields = {f"{name}s": [spot[name] for spot in spots] for name in ("translation", "rotation")}
    nodes.append(pf.Instances(prism, scales=scales, **fields))
    for spot, scale in zip(spots, scales, strict=True):
        bodies.append(Body(placed(prism, raycast.world_matrix(pf.Node(scale=scale, **spot)))))

    arm, angle = limb(**somewhere()), rng.uniform(20, 70)
    skin = arm.find("skin")
    arm.find("lower").rotation = turn(angle)
    rest = skin.geometry.positions
    bent = (rest - (1, 0, 0)) @ raycast.turn(turn(angle))[:3, :3].T + (1, 0, 0)
    posed = rest + (bent - rest) * np.clip((rest[:, :1] - 0.8) / 0.4, 0, 1)
    bodies.append(Body(placed(skin.geometry, raycast.world_matrix(arm), posed)))

    flag = pf.Mesh(pf.plane(), pf.Material(shader=LIFT, double_sided=True), name="flag", **somewhere())
    bodies.append(Body(placed(flag.geometry, raycast.world_matrix(flag) @ raycast.shift((0, 0.5, 0)))))
    return [*nodes, arm, flag], bodies


def distance_to_edge(point, a, b):
    return np.linalg.norm(a + (b - a) * np.clip((point - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1) - point)


@pytest.mark.parametrize("seed", [0, 1, 8, 11])
def test_snaps_agree_with_a_search_of_whole_meshes(show, seed):
    """Each snap is on a true feature that is not hidden, and no feature that plainly shows is better."""
    rng = np.random.default_rng(seed)
    nodes, bodies = random_scene(rng)
    app = show(*nodes, camera=flat() if seed % 2 else None)

    def first_body(x, y):
        distances = [body.distance_along(*raycast.camera_ray(app.scene.camera, app.size, x, y)) for body in bodies]
        return bodies[np.argmin(distances)] if min(distances) < np.inf else None

    def is_hidden(point, allowance):
        origin, way = raycast.camera_ray(app.scene.camera, app.size, *app.project(point))
        return min(body.distance_along(origin, way) for body in bodies) < math.dist(origin, point) - allowance

    def round_it(point, reach):
        x, y = np.floor(app.project(point)) + 0.5
        return (first_body(x + i, y + j) for i in range(-reach, reach + 1) for j in range(-reach, reach + 1))

    def plainly_shown(features, position, within):
        near = np.hypot(*(app.project([point for point, _ in features]) - position).T) < within
        for point, body in (features[each] for each in near.nonzero()[0]):
            if not is_hidden(point, 1e-9) and body in round_it(point, 1):
                yield point

    corners = [(point, body) for body in bodies for point in body.corners]
    edges = [(edge, body) for body in bodies for edge in body.edges]
    on_edges = [(a + (b - a) * share, body) for (a, b), body in edges for share in rng.random(6)]
    aims = [each[place][0] for each in (corners, on_edges) for place in rng.integers(len(each), size=20)]
    found = []
    for position in np.clip(app.project(aims) + rng.normal(0, 5, (40, 2)), 12, (308, 228)):
        hit = app.snap(*position)
        found.append(feature := hit and hit.feature)
        distance = math.dist(app.project(hit.point), position) if feature else 10
        assert distance <= 10
        if feature == "vertex":
            corner = min((point for point, _ in corners), key=lambda point: math.dist(hit.point, point))
            assert math.dist(hit.point, corner) < 1e-6
            distance = math.dist(app.project(corner), position)
        elif feature == "edge":
            assert min(distance_to_edge(np.array(hit.point), *edge) for edge, _ in edges) < 1e-6
            assert not list(plainly_shown(on_edges, position, distance - 1))
        else:
            assert not list(plainly_shown(on_edges, position, 9))
            assert hit is None or hit == app.pick(*position, radius=10)
        assert not list(plainly_shown(corners, position, distance - 1e-6 if feature == "vertex" else 10))
        if feature and is_hidden(hit.point, 1e-3):  # only pixels tell of a sliver
            assert len(set(round_it(hit.point, 1))) > 1
    assert min(found.count("vertex"), found.count("edge")) >= 4
