"""Translucent surfaces blend as they do when each pixel's are found by a ray and composited from far to near."""

import numpy as np
import pytest

import pickframe as pf
from support.clutter import random_rotation
from support.edits import fresh_picture
from support.stage import picked, shown

pytestmark = pytest.mark.gpu

SIZE = 96, 72


def crossing_things(rng, scene, count):
    """Add panes, nested balls and instances. Returns each piece's world triangles, colour and alpha, and its sides."""
    pieces = []
    for number in rng.permutation(count):
        color, alpha, is_double_sided = rng.permutation([1.0, 0, number % 2]), rng.uniform(0.3, 0.7), rng.random() < 0.5
        material = pf.Material(tuple(color), unlit=True, double_sided=bool(is_double_sided))
        geometry = (pf.plane(3, 3), pf.sphere(rng.uniform(0.6, 1.2), segments=8), pf.box(1, 1, 1))[number % 3]
        places = rng.uniform(-0.5, 0.5, (2, 3)) if number % 3 == 2 else np.zeros((1, 3))
        node = scene.add(pf.Instances(geometry, material, places) if len(places) > 1 else pf.Mesh(geometry, material))
        node.alpha, node.translation, node.rotation = alpha, rng.uniform(-0.5, 0.5, 3), random_rotation(rng)
        node.scale = (rng.choice([1, -1]), 1, 1)
        for place in places:
            corners = np.array([node.local_to_world(corner) for corner in geometry.positions + place])
            pieces.append((corners[geometry.indices][:, :: int(node.scale[0])], color, alpha, is_double_sided))
    return pieces


def surfaces_along(app, pieces, pixels):
    """For each pixel, the pieces and the triangles that its ray meets, nearest first and padded with -1."""
    origins, directions = np.array([app.ray(x, y) for x, y in pixels]).transpose(1, 0, 2)[:, :, None]
    owners = np.concatenate([np.full(len(triangles), number) for number, (triangles, *_) in enumerate(pieces)])
    a, b, c = np.concatenate([triangles for triangles, *_ in pieces]).transpose(1, 0, 2)
    across, up = np.cross(directions, c - a), np.cross(origins - a, b - a)
    facing = (across * (b - a)).sum(axis=2) + 1e-30
    u, v, distances = ((x * y).sum(axis=2) / facing for x, y in ((origins - a, across), (directions, up), (c - a, up)))
    is_met = (u >= 0) & (v >= 0) & (u + v <= 1) & ((facing > 0) | np.array([piece[3] for piece in pieces])[owners])
    order = np.where(is_met, distances, np.inf).argsort(axis=1)[:, :24]
    return np.where(np.take_along_axis(is_met, order, 1), (owners[order], order), -1)


def composited(pieces, surfaces):
    """The sRGB levels of each pixel's surfaces over black."""
    colors, alphas = (np.array([*(piece[n] for piece in pieces), 0 * pieces[0][n]]) for n in (1, 2))
    light = np.zeros((len(surfaces), 3))
    for layer in surfaces.T[::-1]:
        light += alphas[layer, None] * (colors[layer] - light)
    return levels(light)


def levels(light):
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def errors_by_depth(app, pieces, pixels):
    """At those of the pixels that are well clear of edges, how many surfaces there are and the picture's error."""
    around = [surfaces_along(app, pieces, pixels + corner) for corner in ((0, 0), (0, 1), (1, 0), (1, 1))]
    is_even = (np.array(around) == around[0]).all(axis=(0, 1, 3))
    surfaces, (x, y) = around[0][0, is_even], pixels[is_even].T
    return (surfaces >= 0).sum(axis=1), np.abs(app.snapshot()[y, x, :3] - composited(pieces, surfaces)).max(axis=1)


@pytest.mark.parametrize("seed", range(2))
def test_in_random_scenes_up_to_four_surfaces_blend_exactly(make_app, seed):
    rng, scene = np.random.default_rng(seed), pf.Scene(background="black")
    if seed:
        scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 5))
    pieces = crossing_things(rng, scene, 5)
    depths, errors = errors_by_depth(make_app(scene, size=SIZE), pieces, rng.integers((28, 16), (68, 56), (400, 2)))
    assert np.isin(depths, (3, 4)).sum() >= 10
    assert errors[depths <= 4].max() < 2


def red_and_blue_crossing(crowd):
    scene = pf.Scene(background="black")
    for name, turn in ("red", 0.6), ("blue", -0.6):
        rotation = pf.axis_angle((0, 1, 0), turn)
        scene.add(pf.Mesh(pf.plane(3, 2), pf.Material(name, unlit=True), name=name, alpha=0.9, rotation=rotation))
    scene.add(pf.Points(np.full((crowd, 3), -2.0), alpha=0.5))
    return scene


@pytest.mark.parametrize(
    ("count", "crowd", "unhit_by"), [(5, 0, "pickable"), (5, 0, "pick_alpha"), (1, 300, "pickable")]
)
def test_behind_any_panes_that_cannot_be_hit_the_hit_is_on_top(make_app, count, crowd, unhit_by):
    scene, material = red_and_blue_crossing(crowd), pf.Material("black", unlit=True)
    veils = scene.add(pf.Node(alpha=0.06))
    veils.add(pf.Instances(pf.plane(3, 2), material, np.outer(np.linspace(1, 2, count), (0, 0, 1))))
    app = make_app(scene, size=SIZE)
    app.snapshot()
    if unhit_by == "pickable":
        veils.pickable = False
    else:
        material.pick_alpha = 0.5
    for at, name, channel in ((40, 36), "red", 0), ((56, 36), "blue", 2):
        assert (picked(app, at), np.argmax(shown(app, at))) == (name, channel)
    assert np.array_equal(app.snapshot(), fresh_picture(app))


@pytest.mark.parametrize(("count", "crowd"), [(4, 0), (1, 300)])
def test_labels_that_cannot_be_hit_tint_the_hit_which_is_on_top(make_app, count, crowd):
    scene = red_and_blue_crossing(crowd)
    for z in np.linspace(1, 2, count):
        scene.add(pf.Label(" ", size=2, background="black", alpha=0.2, translation=(0, 0, z), pickable=False))
    app = make_app(scene, size=SIZE)
    for at, name, light in ((40, 36), "red", (0.9, 0, 0.09)), ((56, 36), "blue", (0.09, 0, 0.9)):
        assert picked(app, at) == name
        assert shown(app, at) == pytest.approx(levels(0.8**count * np.array(light)), abs=3)  # each blend rounds
