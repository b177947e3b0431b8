"""Selections of faces, of things smaller than a pixel, and of points that other points hide."""

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.testing import Driver
from pickframe_renderer.resources.device import default_gpu
from support.crowds import SMALL, listed, staged
from support.limbs import turn
from support.raycast import RayCaster, camera_ray, corners
from support.stage import A, B, card, collect, flat_scene, spot

pytestmark = pytest.mark.gpu
WINDOW = [(0, 0), (320, 240)]
both_ways = pytest.mark.parametrize("through", [False, True])


def grid(columns, lines, width, height):
    """The positions and indices of a sheet round the origin that faces +z."""
    x, y = np.meshgrid(np.linspace(-width / 2, width / 2, columns + 1), np.linspace(-height / 2, height / 2, lines + 1))
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    indices = np.add(first, (0, 1, columns + 2, 0, columns + 2, columns + 1)).reshape(-1, 3)
    return np.column_stack((x.ravel(), y.ravel(), np.zeros(x.size))), indices


def sheet(columns, lines, width, height, material=None, **fields):
    return pf.Mesh(pf.Geometry(*grid(columns, lines, width, height)), material, **fields)


def on_gpu(positions):
    data = np.ascontiguousarray(positions, np.float32)
    buffer = default_gpu().device.create_buffer_with_data(data=data, usage=wgpu.BufferUsage.STORAGE)
    return pf.GpuArray(buffer, len(data), 12)


def everything(mesh):
    return list(range(len(corners(mesh.geometry))))


@both_ways
def test_with_faces_a_mesh_gives_its_triangles_and_other_nodes_what_they_gave(make_app, through):
    square, label = card("square", A), pf.Label("word", size=20, translation=spot((160, 40)), pickable=True)
    copies = pf.Instances(pf.box(9, 9, 9), translations=[spot(B), spot((900, 0)), spot((200, 200))])
    dots = pf.Points([spot((900, 0)), spot((250, 60))])
    app = make_app(flat_scene(square, label, copies, dots))
    chosen = app.select(WINDOW, through, faces=True)
    assert chosen.pop(label) is None
    assert {node: at.tolist() for node, at in chosen.items()} == {square: [0, 1], copies: [0, 2], dots: [1]}
    assert app.select([(76, 92), (84, 96)], through, faces=True)[square].tolist() == [app.pick(80, 94).primitive]
    with pytest.raises(TypeError, match="faces"):
        app.select(WINDOW, faces="yes")


def test_a_lasso_gives_faces_if_asked(make_app):
    app = make_app(flat_scene(card("a", A)))
    chosen = collect(app.scene.attach(pf.Lasso(shape="box", faces=True)).selected)
    Driver(app).drag((20, 60), (140, 180))
    assert list(map(listed, chosen)) == [{("a", 0), ("a", 1)}]


@both_ways
@pytest.mark.parametrize("kind", ["instances", "nodes", "points"])
def test_a_box_takes_all_of_100_things_smaller_than_a_pixel_but_not_those_that_are_hidden(make_app, kind, through):
    places = [spot(at) for at in np.random.default_rng(0).uniform((20, 20), (140, 220), (100, 2))]
    places += [spot(at) for at in np.random.default_rng(1).uniform((225, 95), (275, 145), (20, 2))]
    speck = pf.box(0.3, 0.3, 0.3)
    nodes = {
        "instances": lambda: [pf.Instances(speck, translations=places)],
        "nodes": lambda: [pf.Mesh(speck, name=str(n), translation=place) for n, place in enumerate(places)],
        "points": lambda: [pf.Points(places, size=0.3)],
    }[kind]()
    app = make_app(flat_scene(*nodes, card("cover", (250, 120), z=1)))
    found = {int(name) if at is None else at for name, at in listed(app.select(WINDOW, through)) if name != "cover"}
    assert found == set(range(120 if through else 100))


@both_ways
@pytest.mark.parametrize("tilt", [0, 60, 85])
def test_every_face_of_a_fine_sheet_is_taken_at_any_tilt(make_app, tilt, through):
    mesh = sheet(60, 60, 0.5, 0.5, rotation=pf.axis_angle((1, 0.2, 0), np.radians(-tilt)))
    assert make_app(staged(mesh)).select(WINDOW, through, faces=True)[mesh].tolist() == everything(mesh)


@pytest.mark.parametrize("tilt", [0, 60, 85])
def test_specks_that_lie_on_a_floor_are_taken_and_those_beneath_it_are_not(make_app, tilt):
    floor = sheet(1, 1, 4, 4, rotation=pf.axis_angle((1, 0, 0), np.radians(-tilt)))
    places = np.random.default_rng(0).uniform(-0.5, 0.5, (600, 3))
    places[:, 2] = np.repeat((0.004, -0.06), 300)
    specks = floor.add(pf.Instances(pf.box(0.008, 0.008, 0.008), translations=places))
    assert make_app(staged(floor)).select(WINDOW)[specks].tolist() == list(range(300))


@both_ways
def test_long_slivers_are_taken_wherever_the_region_crosses_them(make_app, through):
    mesh = sheet(1, 100, 3000, 20, translation=spot(B))
    app = make_app(flat_scene(mesh))
    assert app.select([(20, 100), (24, 140)], through, faces=True)[mesh].tolist() == everything(mesh)


@both_ways
@pytest.mark.parametrize("slope", [1, -1])
def test_a_slanting_lasso_takes_the_small_faces_that_its_box_has_inside_it(make_app, slope, through):
    mesh = sheet(100, 100, 80, 80, translation=spot((160, 120)))
    app = make_app(flat_scene(mesh))
    band = np.array([(-36, -30), (-30, -36), (36, 30), (30, 36)]) * (slope, 1) + (160, 120)
    positions, indices = grid(100, 100, 80, 80)
    x, y = positions[indices].mean(axis=1)[:, :2].T * [[slope], [-1]]
    outside_by = np.maximum(abs(x - y) - 6, abs(x + y) - 66)
    taken = np.isin(everything(mesh), app.select(band, through, faces=True)[mesh])
    assert taken[outside_by < -1.5].all()
    assert not taken[outside_by > 2.5].any()


@both_ways
@pytest.mark.parametrize("clear_by", ["colors", "texture"])
def test_small_clear_faces_are_left_from_among_their_solid_neighbours(make_app, clear_by, through):
    positions, indices = grid(10, 10, 4, 4)
    is_solid = np.random.default_rng(0).random(len(indices)) < 0.5
    alpha, ones = is_solid.repeat(3).astype(float), np.ones(indices.size)
    material, fields = pf.Material(), {"colors": np.column_stack((ones, ones, ones, alpha))}
    if clear_by == "texture":
        texels = np.full((1, 8, 4), 255, np.uint8)
        texels[:, :4, 3] = 0
        material = pf.Material(texture=pf.Texture(texels))
        fields = {"uvs": np.column_stack((0.25 + alpha / 2, ones / 2))}
    geometry = pf.Geometry(positions[indices.ravel()], np.arange(indices.size).reshape(-1, 3), **fields)
    mesh = pf.Mesh(geometry, material, translation=spot(A))
    chosen = make_app(flat_scene(mesh)).select(WINDOW, through, faces=True)
    assert chosen[mesh].tolist() == np.flatnonzero(is_solid).tolist()


def test_small_faces_that_face_away_are_taken_only_through_and_clear_ones_never(make_app):
    away = sheet(20, 20, 5, 5, translation=spot(A), rotation=(0, 1, 0, 0), name="away")
    mirrored = sheet(20, 20, 5, 5, translation=spot(B), scale=(-1, 1, 1), name="mirrored")
    clear = sheet(20, 20, 5, 5, pf.Material((1, 1, 1, 0)), translation=spot((30, 30)))
    app = make_app(flat_scene(away, mirrored, clear))
    for through, expected in ((False, [mirrored]), (True, [away, mirrored])):
        chosen = app.select(WINDOW, through, faces=True)
        assert {node: len(faces) for node, faces in chosen.items()} == dict.fromkeys(expected, 800)


@pytest.mark.parametrize("faces", [False, True])
def test_a_fine_mesh_does_not_show_round_the_edge_of_its_twin_or_through_a_card_just_before_it(make_app, faces):
    ball = pf.sphere(30, segments=100)
    front, behind = (pf.Mesh(ball, translation=spot((80.3, 120.4), z)) for z in (0, -70))
    cover, under = card("cover", B, z=0.01), sheet(80, 80, 40, 40, translation=spot(B))
    assert make_app(flat_scene(front, behind, cover, under)).select(WINDOW, faces=faces).keys() == {front, cover}


@both_ways
@pytest.mark.parametrize("faces", [False, True])
def test_a_mesh_with_face_colors_is_selected_as_any_other(make_app, through, faces):
    coarse, fine = card("coarse", A), sheet(4, 4, 0.4, 0.4, translation=spot(B))
    coarse.face_colors = fine.face_colors = "red"
    chosen = make_app(flat_scene(coarse, fine)).select(WINDOW, through, faces=faces)
    assert chosen.keys() == {coarse, fine}
    assert not faces or chosen[fine].tolist() == everything(fine)


@pytest.mark.parametrize(
    ("kind", "z", "is_later", "is_seen"),
    [
        ("layered", 0, True, True),
        ("layered", 0, False, False),
        ("layered", 5, False, True),
        ("layered", -5, True, False),
        ("on_top", -5, False, True),
    ],
)
def test_a_fine_layer_gives_all_its_faces_or_none_as_it_stacks(make_app, kind, z, is_later, is_seen):
    fine = sheet(60, 60, 30, 30, pf.Material(**{kind: True}), translation=spot(B, z))
    nodes = card("photo", B, layered=True), fine
    app = make_app(flat_scene(*(nodes if is_later else reversed(nodes))))
    assert (app.pick(*B).node is fine) == is_seen
    assert len(app.select(WINDOW, faces=True).get(fine, ())) == 7200 * is_seen


RIPPLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += 0.3 * sin(3.0 * v.position.x);
    return out;
}
"""


def moved_and_baked(kind, positions, indices, fields):
    """A sheet that the GPU moves in some way, and a plain one with its vertices already there."""
    material, placed = pf.Material(double_sided=True), positions.copy()
    placed[:, 2] = 0.3 * np.sin(3 * positions[:, 0])
    if kind == "posed":
        joint, share = pf.Node(), np.clip(positions[:, :1] + 0.5, 0, 1)
        skin = pf.Skin([root := pf.Node(), joint], np.tile((0, 1), (len(share), 1)), np.hstack((1 - share, share)))
        mesh = pf.DeformedMesh(pf.Geometry(placed, indices), material, skin, name=kind)
        node = pf.Node(**fields)
        for child in (mesh, root, joint):
            node.add(child)
        joint.rotation = turn(90)
        placed = placed * (1 - share) + placed[:, (1, 0, 2)] * (-1, 1, 1) * share
    elif kind == "displaced":
        material.shader = pf.Shader(RIPPLE)
        node = pf.Mesh(pf.Geometry(positions, indices), material, name=kind, **fields)
    elif kind == "cut":
        node = pf.Mesh(pf.Geometry(placed, indices), material, name=kind, local_clip_planes=(1, 0, 0, 0), **fields)
        indices = np.where((positions[indices, 0] > -1e-9).all(axis=1, keepdims=True), indices, 0)
    else:
        node = pf.Mesh(pf.Geometry(on_gpu(placed), indices), material, name=kind, **fields)
    return node, pf.Mesh(pf.Geometry(placed, indices), pf.Material(double_sided=True), name=kind, **fields)


def rays_say(caster, camera, x, y, depth):
    """Whether a point that is drawn here is "seen", "hidden", or near an edge and so neither."""
    distances = []
    for across, down in ((0, 0), *((i, j) for i in (-2.5, 0, 2.5) for j in (-2.5, 0, 2.5) if i or j)):
        crossing = caster.cast(*camera_ray(camera, SMALL, x + across, y + down))
        distances.append(6 - crossing.point[2] if crossing else np.inf)
    if max(distances) < depth - 0.15:
        return "hidden"
    return "seen" if abs(distances[0] - depth) < 1e-6 and min(distances) > depth - 0.6 else None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_faces_agree_with_picks_and_rays_on_posed_displaced_and_cut_surfaces(make_app, seed):
    rng, pairs = np.random.default_rng(seed), []
    for level, kind in enumerate(rng.permutation(["posed", "displaced", "cut", "on gpu"]).tolist()):
        place = *rng.uniform(-0.4, 0.4, 2), level - 2
        fields = {"translation": place, "rotation": (*rng.uniform(-0.15, 0.15, 2), rng.normal(), 1)}
        pairs.append(moved_and_baked(kind, *grid(24, 24, *[2.4 - 0.4 * level] * 2), fields))
    nodes, baked = zip(*pairs, strict=True)
    app, caster, box = make_app(staged(*nodes), size=SMALL), RayCaster(staged(*baked)), [(20, 10), (40, 36)]
    seen, through = (listed(app.select(box, each, faces=True)) for each in (False, True))
    hits = [app.pick(x + 0.5, y + 0.5) for x in range(20, 40) for y in range(10, 36)]
    picked = {(hit.node.name, hit.primitive) for hit in hits if hit}
    assert picked < seen < through

    verdicts = []
    for face in rng.choice(len(caster.owners), 300, replace=False):
        (mesh, number), centre = caster.owners[face], caster.a[face] + (caster.ab[face] + caster.ac[face]) / 3
        (x, y), key = app.project(centre), (mesh.name, number)
        if not caster.normals[face].any() or not (17 < x < 43 and 7 < y < 39):  # it is cut off, or is outside
            assert key not in through
        elif 20 < x < 40 and 10 < y < 36:
            verdicts.append(verdict := rays_say(caster, app.scene.camera, x, y, 6 - centre[2]))
            assert key in through
            assert verdict is None or (key in seen) == (verdict == "seen")
    assert min(verdicts.count("seen"), verdicts.count("hidden")) >= 5


def roof_and_ground():
    """The points of a solid roof 60 pixels wide, and then those of the ground beneath its middle."""
    roof = grid(30, 30, 60, 60)[0] + spot(B, 40)
    return np.vstack((roof, np.random.default_rng(0).uniform(-26, 26, (500, 3)) * (1, 1, 0) + spot(B))), len(roof)


@pytest.mark.parametrize("place", [np.asarray, on_gpu])
def test_a_lasso_on_a_solid_roof_of_points_leaves_the_ground(make_app, place):
    positions, roof = roof_and_ground()
    scan = pf.Points(place(positions), size=4)
    app = make_app(flat_scene(scan))
    assert app.select(WINDOW)[scan].tolist() == list(range(roof))
    assert app.select([(150, 110), (165, 118), (155, 130)])[scan].max() < roof
    assert len(app.select(WINDOW, through=True)[scan]) == len(positions)


@pytest.mark.parametrize("how", ["translucent", "translucent colours", "two nodes", "low", "cut off"])
def test_a_roof_hides_nothing_unless_it_is_opaque_well_in_front_and_of_the_same_node(make_app, how):
    positions, roof = roof_and_ground()
    positions[:roof, 2] = 12 if how == "low" else 40
    fields = {
        "translucent": {"alpha": 0.9},
        "translucent colours": {"colors": [(1, 1, 1, 0.9)] * roof + [(1, 1, 1, 1)] * 500},
        "cut off": {"clip_planes": (0, 0, -1, 20)},
    }.get(how, {})
    parts = np.split(positions, [roof]) if how == "two nodes" else [positions]
    chosen = make_app(flat_scene(*(pf.Points(part, size=4, **fields) for part in parts))).select(WINDOW)
    assert sum(map(len, chosen.values())) == (500 if how == "cut off" else len(positions))


@pytest.mark.parametrize("tilt", [0, 45, 80, 89, 90])
def test_a_flat_plot_is_selected_whole_at_any_tilt(make_app, tilt):
    rng = np.random.default_rng(0)
    plot = pf.Points(rng.uniform(-1, 1, (8000, 2)), size=rng.uniform(1, 9, 8000))
    plot.rotation = pf.axis_angle((1, 0, 0), np.radians(tilt))
    assert len(make_app(staged(plot)).select(WINDOW)[plot]) == 8000


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_a_cloud_gives_the_points_with_a_pixel_inside_that_nothing_well_in_front_covers(make_app, pixel_ratio):
    rng = np.random.default_rng(3)
    places, sizes = rng.uniform((130, -150, -90), (190, -90, 90), (900, 3)), rng.uniform(1.5, 11, 900)
    cloud = pf.Points(places, size=sizes)
    app = make_app(flat_scene(cloud), pixel_ratio=pixel_ratio)
    centres = (np.argwhere(np.ones((40 * pixel_ratio,) * 2)) + 0.5) / pixel_ratio + (140, 100)
    covers = np.linalg.norm(centres[:, None] - places[:, :2] * (1, -1), axis=2) <= sizes / 2
    front = np.where(covers, places[:, 2], -np.inf).max(axis=1, keepdims=True)
    expected = (covers & (front <= places[:, 2] + 4 * sizes)).any(axis=0)
    assert 50 < expected.sum() < covers.any(axis=0).sum() - 50
    assert app.select([(140, 100), (180, 140)])[cloud].tolist() == expected.nonzero()[0].tolist()
