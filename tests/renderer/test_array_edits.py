"""Arrays edited in a running app, against a scene built afresh or brute force."""

import threading

import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, arrays, listed, many, staged, who
from support.stage import flat_scene

pytestmark = pytest.mark.gpu


def assert_alike(app, nodes, rng):
    with pf.App(staged(*nodes), size=SMALL, headless=True) as fresh:
        assert (np.abs(app.snapshot().astype(int) - fresh.snapshot()).max(axis=2) > 2).sum() <= 2
        assert listed(app.select([(0, 0), SMALL])) == listed(fresh.select([(0, 0), SMALL]))
        for at in rng.uniform((8, 8), (56, 40), (6, 2)):
            hit, twin = app.pick(*at), fresh.pick(*at)
            assert (who(hit), hit and hit.primitive) == (who(twin), twin and twin.primitive)


@pytest.mark.parametrize("kind", [pf.Instances, pf.Points, pf.Lines])
def test_bulk_and_partial_updates_growing_shrinking_and_emptying_match_a_fresh_scene(make_app, kind):
    rng = np.random.default_rng(0)
    node, neighbour = many(kind, arrays(kind, rng, 5), name="edited"), arrays(kind, rng, 4)
    app = make_app(staged(node, many(kind, neighbour, name="neighbour")), size=SMALL)
    app.step()
    for count in (20, 3, 0, 1, 150, 150, 40):
        model = arrays(kind, rng, count)
        for field, array in model.items():
            setattr(node, field, array)
        for indices in (rng.permutation(count)[: count // 2], slice(1, None, 3), rng.random(count) < 0.3):
            assert_alike(app, [many(kind, model, name="edited"), many(kind, neighbour, name="neighbour")], rng)
            part = arrays(kind, rng, len(np.arange(count)[indices]))
            part = {field: array for field, array in part.items() if rng.random() < 0.7}
            node.update(indices, **part)
            for field, array in part.items():
                model[field][indices] = array


def test_geometry_updates_reach_the_meshes_and_instances_that_use_it(make_app):
    rng = np.random.default_rng(1)
    values, geometry = arrays(pf.Instances, rng, 5), pf.Geometry(np.eye(3))

    def users(shape):
        return pf.Mesh(shape, name="mesh"), pf.Instances(shape, name="copies", **values)

    app = make_app(staged(*users(geometry)), size=SMALL)
    app.step()
    for count in (10, 10, 200, 0, 40, 3):
        positions = rng.uniform(-1, 1, (3 * count, 3)) + rng.uniform(-1, 1, 3)
        geometry.update(positions=positions)
        assert_alike(app, users(pf.Geometry(positions)), rng)


def test_picks_match_brute_force_while_the_index_is_repacked_in_the_background(make_app, monkeypatch):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: (started.append(thread.name), start(thread)))
    rng = np.random.default_rng(2)
    cells = np.array([(x + 1, -y - 1, 0) for x in range(0, 320, 2) for y in range(0, 240, 2)], float)
    # Instance i is in cell home[i]. The cells in home[8000:] are empty.
    home = rng.permutation(len(cells))
    node = pf.Instances(pf.plane(2, 2), translations=cells[home[:8000]])
    app = make_app(flat_scene(node))
    for frame in range(160):
        count = 20 if frame % 40 != 1 else 3000
        moved, free = rng.choice(8000, count, replace=False), 8000 + rng.choice(11_200, count, replace=False)
        home[moved], home[free] = home[free], home[moved]
        node.update(moved, translations=cells[home[moved]])
        for index in (moved[0], free[0], rng.integers(8000)):
            x, y, _ = cells[home[index]]
            hit = app.pick(x, -y)
            assert (hit and hit.instance) == (index if index < 8000 else None)
        if frame % 10 == 0:
            inside = np.flatnonzero(cells[home[:8000], 0] < 100)
            assert np.array_equal(app.select([(0, 0), (100, 240)])[node], inside)
    assert started.count("pickframe-index") >= 2
