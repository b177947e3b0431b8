"""The ID pass against two independent judges: a brute-force ray caster and the drawn picture."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pickframe as pf
from support.clutter import clutter, pixel_centres
from support.rasterizer import extra_snap
from support.raycast import RayCaster, camera_ray, corners
from support.stage import collect, picked, send

pytestmark = pytest.mark.gpu

# With vertices snapped to a 256th of a pixel, a ray this many pixels from an edge may fall on either side.
SNAP = 0.02


def triangle_of(hit):
    return hit and (hit.node, hit.primitive)


def count_agreeing_hits(app, scene, positions):
    """Check every field of the pick at each position, and count the hits that could be compared."""
    caster, compared, on_edges = RayCaster(scene), 0, 0
    snap = SNAP + extra_snap(app.device)
    for x, y in positions:
        origin, direction = camera_ray(scene.camera, app.size, x, y)
        hit, expected = app.pick(x, y), caster.cast(origin, direction)
        if triangle_of(hit) != triangle_of(expected):
            around = [(x + dx, y + dy) for dx in (-snap, 0, snap) for dy in (-snap, 0, snap)]
            near = [triangle_of(caster.cast(*camera_ray(scene.camera, app.size, *at))) for at in around]
            assert len(set(near)) > 1, f"at {x}, {y}, which is on no edge"
            assert (hit and hit.node) in [triangle and triangle[0] for triangle in near], f"at {x}, {y}"
            on_edges += 1
        elif hit:
            compared += 1
            geometry = hit.node.geometry
            vertices = corners(geometry)[hit.primitive]
            assert np.subtract(hit.point, expected.point) == pytest.approx(0, abs=1e-5)
            assert hit.distance == pytest.approx(np.linalg.norm(expected.point - origin), abs=1e-5)
            assert hit.local_point == pytest.approx(tuple(expected.weights @ geometry.positions[vertices]), abs=1e-5)
            assert np.linalg.norm(hit.normal) == pytest.approx(1)
            # A curved shape's smooth normal leans a little from its facet's.
            assert hit.normal @ expected.face_normal > 0.9
            if geometry.uvs is not None:
                assert hit.uv == pytest.approx(tuple(expected.weights @ geometry.uvs[vertices]), abs=1e-4)
            assert hit.instance is None
    assert on_edges <= 2 * snap / SNAP
    return compared


@pytest.mark.parametrize("seed", range(6))
def test_seeded_random_scenes_agree_with_a_brute_force_ray_caster(make_app, seed):
    rng = np.random.default_rng(seed)
    scene = clutter(rng, orthographic=seed % 3 == 0)
    assert count_agreeing_hits(make_app(scene), scene, pixel_centres(rng, 150)) > 40


@pytest.mark.parametrize("away", [(1e6, 0, 0), (-1e6, 1e6, 1e6)])
def test_a_million_units_from_the_origin_the_picks_and_the_picture_are_unchanged(make_app, away):
    rng = np.random.default_rng(7)
    scene = clutter(rng)
    app = make_app(scene)
    at_home = app.snapshot()
    for child in scene.children:
        child.translation = np.add(child.translation, away)
    assert (app.snapshot() != at_home).any(2).mean() < 0.002
    assert count_agreeing_hits(app, scene, pixel_centres(rng, 100)) > 25


def test_a_dense_mesh_names_triangles_in_the_users_own_order(make_app):
    rng = np.random.default_rng(8)
    x, y = np.meshgrid(np.linspace(-2, 2, 101), np.linspace(-2, 2, 101))
    positions = np.stack([x, y, 0.4 * np.sin(2 * x) * np.cos(3 * y)], -1).reshape(-1, 3)
    cell = np.arange(101 * 101).reshape(101, 101)[:-1, :-1].reshape(-1, 1)
    indices = rng.permutation(np.add(cell, (0, 1, 102, 0, 102, 101)).reshape(-1, 3))
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.Geometry(positions, indices=indices)))
    assert count_agreeing_hits(make_app(scene), scene, pixel_centres(rng, 80)) > 60


@pytest.mark.slow
def test_thousands_of_nodes_stay_pickable_as_they_move_and_with_one_very_far_away(make_app):
    rng = np.random.default_rng(9)
    scene, cube, material = pf.Scene(), pf.box(0.1, 0.1, 0.1), pf.Material()
    nodes = [scene.add(pf.Mesh(cube, material, translation=at)) for at in rng.uniform(-2, 2, (1500, 3))]
    scene.add(pf.Mesh(cube, material, translation=(1e12, 0, 0)))
    app = make_app(scene)
    for moved in (0, 1, 200, 1500):
        for node in nodes[:moved]:
            node.translation = rng.uniform(-2, 2, 3)
        assert count_agreeing_hits(app, scene, pixel_centres(rng, 30)) > 10


@pytest.mark.parametrize(("seed", "ratio"), [(10, 1), (11, 1.25), (12, 2)])
def test_picks_agree_with_the_drawn_picture(make_app, seed, ratio):
    rng = np.random.default_rng(seed)
    app = make_app(clutter(rng, orthographic=seed == 11, flags=False), pixel_ratio=ratio)
    red = app.snapshot()[..., 0]
    interior = np.argwhere(np.ptp(sliding_window_view(red, (3, 3)), axis=(2, 3)) == 0) + 1
    seen = set()
    for row, column in rng.choice(interior, 400):
        drawn = round(red[row, column] / 5) - 1
        position = ((column + 0.5) / ratio, (row + 0.5) / ratio)
        assert picked(app, position) == (str(drawn) if drawn >= 0 else None), f"at {position}"
        seen.add(drawn)
    assert len(seen) > 12


@pytest.mark.parametrize("count", [10, 64, 65, 200])
def test_pointers_picked_together_get_what_each_would_alone(make_app, count):
    rng = np.random.default_rng(count)
    scene = clutter(rng)
    app, downs = make_app(scene), collect(scene.on("pointer_down"))
    positions = pixel_centres(rng, count)
    for pointer, position in enumerate(positions):
        send(app, "down", position, pointer=pointer)
    app.step()
    assert [triangle_of(e.hit) for e in downs] == [triangle_of(app.pick(*at)) for at in positions]
    assert any(e.hit for e in downs)
