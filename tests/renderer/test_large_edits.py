"""Edits of sets and meshes that are large enough to be patched instead of worked out again."""

import gc

import numpy as np
import pytest
import wgpu

import pickframe as pf

pytestmark = pytest.mark.gpu


def grid(count):
    return np.column_stack((np.arange(count) % 80 - 40, np.arange(count) // 80 - 30, np.zeros(count))) * 0.06


def make(kind, positions):
    return pf.Points(positions, size=3) if kind == "points" else pf.Instances(pf.box(0.05, 0.05, 0.05), None, positions)


def looking_at(make_app, node, centre=(0, 0, 0)):
    scene = pf.Scene(pf.OrthographicCamera(4.8, translation=np.add(centre, (0, 0, 5))))
    scene.add(node)
    return make_app(scene)


def instance_at(app, point):
    hit = app.pick(*app.project(point))
    return hit and hit.instance


@pytest.mark.parametrize("kind", ["points", "instances"])
@pytest.mark.parametrize(("count", "at_once"), [(9, 1), (9, 9), (4000, 250)])
def test_elements_updated_to_map_coordinates_are_picked_there(make_app, kind, count, at_once):
    far, field = np.array((5e5, 5e6, 0)), "positions" if kind == "points" else "translations"
    node = make(kind, np.zeros((count, 3)))
    app = looking_at(make_app, node, far)
    app.step()
    for start in range(0, count, at_once):
        node.update(slice(start, start + at_once), **{field: far + grid(count)[start : start + at_once]})
    assert [instance_at(app, far + point) for point in grid(count)[-9:]] == list(range(count - 9, count))


@pytest.mark.parametrize("kind", ["points", "instances"])
def test_a_large_set_that_grows_and_shrinks_by_a_few_is_picked_and_drawn_as_a_fresh_one(make_app, kind):
    places, node = grid(4400), make(kind, grid(4000))
    app = looking_at(make_app, node)
    for count in (4010, 3990, 4400, 4399, 3000):
        app.step()
        setattr(node, "positions" if kind == "points" else "translations", places[:count])
        probes = [2999, 3989, 3995, 4005, 4398, 4399]
        assert [instance_at(app, places[n]) for n in probes] == [n if n < count else None for n in probes]
        assert (app.snapshot() == looking_at(make_app, make(kind, places[:count])).snapshot()).all()


@pytest.mark.parametrize("change", ["shifted", "scrambled"])
def test_a_deformed_mesh_is_picked_where_it_now_is(make_app, change):
    corners = (grid(3000)[:, None] + [(-0.03, -0.02, 0), (0.03, -0.02, 0), (0, 0.04, 0)]).astype(float)
    mesh = pf.Mesh(pf.Geometry(corners.reshape(-1, 3)))
    app = looking_at(make_app, mesh)
    app.pick(160, 120)
    moved = corners + 0.5 if change == "shifted" else np.random.default_rng(0).permutation(corners)
    mesh.geometry.positions = moved.reshape(-1, 3)
    assert [app.pick(*app.project(moved[n].mean(axis=0))).primitive for n in (5, 1500, 2950)] == [5, 1500, 2950]


@pytest.mark.parametrize("through", [False, True])
def test_a_box_over_many_detailed_instances_takes_those_inside_and_those_on_its_edge(make_app, through):
    node = pf.Instances(pf.sphere(0.028, segments=12), translations=grid(4000))
    app = looking_at(make_app, node)
    corners = [app.project(grid(4000)[80 * y + x]) for x, y in ((10, 5), (30, 20))]
    expected = [80 * y + x for y in range(5, 21) for x in range(10, 31)]
    wider = np.add(corners, [(-0.6, 0.6), (0.6, -0.6)])
    assert app.select(wider, through)[node].tolist() == expected


def test_replacing_a_small_geometry_again_and_again_takes_no_more_gpu_memory(make_app):
    def buffer_bytes():
        gc.collect()
        return wgpu.diagnostics.object_counts.get_dict()["Buffer"]["resource_mem"]

    mesh = pf.Mesh(pf.sphere())
    app = looking_at(make_app, mesh)
    app.pick(160, 120)
    before = buffer_bytes()
    for _ in range(60):
        mesh.geometry = pf.sphere()
        app.pick(160, 120)
    assert buffer_bytes() - before < 300_000
