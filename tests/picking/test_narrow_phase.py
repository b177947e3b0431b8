"""Exact culling drops nothing that is drawn. The judge is the picture of ids, whose large tile is culled loosely."""

from unittest import mock

import numpy as np
import pytest

import pickframe as pf
from pickframe_renderer.spatial import plucker
from support.raycast import RayCaster

pytestmark = pytest.mark.gpu

SIZE = (64, 48)


def looking_at(target, height, nodes, orthographic=False):
    """A black scene whose camera sees `height` units round a point, from 8 away."""
    fov = np.degrees(2 * np.arctan(height / 16))
    camera = pf.OrthographicCamera(height, far=50) if orthographic else pf.PerspectiveCamera(fov, far=50)
    scene = pf.Scene(camera, background="black")
    camera.translation = np.add(target, (0, 0, 8))
    for node in nodes:
        scene.add(node)
    return scene


def assert_picks_match_the_ids(app, rng, picks=60, least=8):
    """Each colour of the picture of ids is one thing, and black is none."""
    app.show_ids = True
    ids, things = app.snapshot()[..., :3], {}
    for x, y in rng.integers(0, SIZE, (picks, 2)):
        hit = app.pick(x + 0.5, y + 0.5)
        thing = hit and (hit.node, hit.instance)
        assert bool(hit) == ids[y, x].any(), f"at {x}, {y}"
        assert things.setdefault(ids[y, x].tobytes(), thing) == thing, f"at {x}, {y}"
    assert len(set(things.values())) == len(things) >= least


def turns(rng, count):
    quaternions = rng.normal(size=(count, 4))
    return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)


@pytest.mark.parametrize("rod", [pf.box(0.03, 6, 0.03), pf.cylinder(0.02, 6)], ids=["one cluster", "several"])
@pytest.mark.parametrize("instanced", [False, True])
@pytest.mark.parametrize("orthographic", [False, True])
def test_long_turned_rods_are_picked_as_they_are_drawn(make_app, rod, instanced, orthographic):
    rng = np.random.default_rng(0)
    places, rotations = rng.uniform(-1, 1, (140, 3)), turns(rng, 140)  # more would share colours
    scales = rng.uniform(0.5, 2, (140, 3)) * rng.choice((-1, 1), (140, 3))
    nodes = [
        pf.Mesh(rod, translation=at, rotation=turn, scale=scale)
        for at, turn, scale in zip(places, rotations, scales, strict=True)
    ]
    if instanced:
        nodes = [pf.Instances(rod, translations=places, rotations=rotations, scales=scales)]
    assert_picks_match_the_ids(make_app(looking_at((0, 0, 0), 1.5, nodes, orthographic), size=SIZE), rng, picks=40)


def fan(count=4000, radius=1.0):
    """A disc of slivers, each from the centre to the rim."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    rim = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles)) * radius
    steps = np.arange(count)
    return np.vstack((rim, [(0, 0, 0)])), np.column_stack((np.full(count, count), steps, (steps + 1) % count))


@pytest.mark.parametrize("instanced", [False, True])
def test_no_pick_falls_between_slivers_that_float32_cannot_place_to_a_pixel(make_app, instanced):
    positions, indices = fan()
    away = np.array((90.123, 70.456, 0))
    if instanced:  # copies this far apart share no origin that is near them all
        node = pf.Instances(pf.Geometry(positions, indices), translations=[away, -away])
    else:
        node = pf.Mesh(pf.Geometry(positions + away, indices))
    app = make_app(looking_at(np.add(away, (0.001, 0.0007, 0)), 0.0004, [node], orthographic=True), size=SIZE)
    assert_picks_match_the_ids(app, np.random.default_rng(1), picks=80, least=1)


def test_slivers_that_a_shader_moves_are_picked_where_it_puts_them(make_app):
    code = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.x += 0.3; return out; }"
    disc = pf.Mesh(pf.Geometry(*fan()), pf.Material(shader=pf.Shader(code, reach=0.3)))
    app = make_app(looking_at((1.2, 0.3, 0), 0.4, [disc]), size=SIZE)
    assert_picks_match_the_ids(app, np.random.default_rng(2), picks=30, least=2)


def test_a_ray_meets_the_same_sliver_as_a_brute_force_caster():
    rng = np.random.default_rng(3)
    corners = rng.uniform(-3, 3, (2000, 2, 3)).take((0, 1, 1), 1) + rng.uniform(-0.03, 0.03, (2000, 3, 3))
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.Geometry(corners.reshape(-1, 3)), rotation=turns(rng, 1)[0], scale=(1, -2, 0.5)))
    caster, met = RayCaster(scene), 0
    for origin, direction in zip(rng.uniform(-2, 2, (60, 3)), turns(rng, 60)[:, :3], strict=True):
        hit, expected = scene.pick_ray(origin, direction), caster.cast(origin, direction / np.linalg.norm(direction))
        assert (hit and hit.primitive) == (expected and expected.primitive)
        met += hit is not None
    assert met > 10


def test_a_tangle_of_lines_is_picked_as_it_is_drawn_after_every_kind_of_edit(make_app):
    rng = np.random.default_rng(4)

    def tangle(count):
        return rng.uniform(-8, 8, (count, 2, 3))

    lines = pf.Lines(tangle(6000), width=2)
    app = make_app(looking_at((0, 0, 0), 0.1, [lines]), size=SIZE)
    assert_picks_match_the_ids(app, rng, picks=25)
    across = rng.uniform((-0.005, -0.005, 7), (0.005, 0.005, 7.1), (12, 1, 3))
    across = across + rng.normal(size=(12, 1, 3)) * np.array([(3, 3, 0), (-3, -3, 0)])
    lines.update(np.arange(12), positions=across)
    assert {app.pick(*at).instance for at in rng.uniform(16, 48, (20, 2)).tolist() if app.pick(*at)} & set(range(12))
    assert_picks_match_the_ids(app, rng, picks=25)
    with_gaps = np.concatenate((lines.positions, tangle(300)))
    with_gaps[::7, 0, 1] = np.nan
    for positions in (with_gaps, with_gaps[:5000], with_gaps[:5000] * (1, -1, 1)):
        lines.positions = positions
        assert_picks_match_the_ids(app, rng, picks=25)


@pytest.mark.parametrize("side", [1, -1], ids=["ahead of the eye", "behind it"])
@pytest.mark.parametrize("kind", ["slivers", "lines"])
def test_a_distant_turned_camera_picks_things_where_float32_draws_them(make_app, kind, side):
    rng = np.random.default_rng(5)
    camera = pf.OrthographicCamera(0.002, near=min(0, 2000 * side), far=2000, rotation=pf.axis_angle((1, 2, 0.3), 0.7))
    camera.translation = camera.matrix[:3, 2] * 1000 * side
    scene = pf.Scene(camera, background="black")
    if kind == "lines":
        scene.add(pf.Lines(rng.uniform(-0.002, 0.002, (100, 2, 3)), width=1))
    else:
        scene.add(pf.Mesh(pf.Geometry(*fan(radius=0.002))))
    assert_picks_match_the_ids(make_app(scene, size=SIZE), rng, least=1)


def test_a_ray_through_many_meshes_works_out_only_the_clusters_that_it_meets():
    scene, disc = pf.Scene(), pf.Geometry(*fan(8000))
    for depth in range(10):
        scene.add(pf.Mesh(pf.Geometry(disc.positions, disc.indices), translation=(0, 0, -depth)))
    worked_out, work_out = [], plucker.lines_through
    with mock.patch.object(
        plucker, "lines_through", lambda *given: worked_out.append(given[0].shape[1]) or work_out(*given)
    ):
        hits = [scene.pick_ray((0.9, 0.1, 1), (0, 0, -1)) for _ in range(2)]
    assert hits[0].primitive == hits[1].primitive == int(np.arctan2(0.1, 0.9) / (2 * np.pi) * 8000)
    assert 0 < sum(worked_out) < 10 * 25  # of 250 in each


@pytest.mark.parametrize("instanced", [False, True])
def test_a_thicket_of_rods_gives_a_ray_the_nearest_and_a_lasso_them_all(make_app, instanced):
    """A ray misses nearly all the rods whose AABBs it meets, and a lasso none, so the two are culled differently."""
    rng, rod = np.random.default_rng(6), pf.box(0.06, 6, 0.06)  # over a pixel wide, so each is seen
    places, rotations = rng.uniform(-0.3, 0.3, (700, 3)), turns(rng, 700)
    meshes = [pf.Mesh(rod, translation=at, rotation=turn) for at, turn in zip(places, rotations, strict=True)]
    scene = looking_at((0, 0, 0), 2, meshes)
    caster = RayCaster(scene)
    if instanced:
        scene = looking_at((0, 0, 0), 2, [pf.Instances(rod, translations=places, rotations=rotations)])
    for x, y in rng.uniform(-0.1, 0.1, (3, 2)):
        ray = np.array((x, y, 8)), np.array((0, 0, -1.0))
        hit = scene.pick_ray(*ray)
        assert (meshes[hit.instance] if instanced else hit.node) is caster.cast(*ray).node
    selected = make_app(scene, size=SIZE).select([(0, 0), SIZE], through=True)
    assert sum(1 if indices is None else len(indices) for indices in selected.values()) == 700
