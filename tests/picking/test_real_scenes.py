"""Picks against the whole picture, in scenes of long, thin and crowded things, where a cull most easily drops one.

Each scene has over 2,048 clusters, edges or nodes, so that it is culled through a tree.
"""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pickframe as pf
from benchmarks import scenes
from benchmarks.peers.with_pickframe import assembly_nodes
from support.rasterizer import extra_snap

pytestmark = pytest.mark.gpu

SIZE, TUBES, RADIUS = (160, 120), 520, 5.5
FAR_AWAY = (-1e6, 1e6, 1e6)
STRETCH = {"scale": (-1.5, 0.8, 1.1), "scale_orientation": pf.axis_angle((1, 2, 3), 0.5)}
SETTINGS = {
    "perspective, from within": {"distance": 1.5},
    "orthographic, far away": {"orthographic": True, "translation": FAR_AWAY},
    "perspective, far away and stretched": {"translation": FAR_AWAY, **STRETCH},
    "orthographic, stretched": {"orthographic": True, **STRETCH},
}
in_each_setting = pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)


def staged(nodes, target, height, distance=20, orthographic=False, **parent_fields):
    """A black scene with `nodes` under one parent. The camera sees `height` units round its local point `target`."""
    lens = {"near": 0.5, "far": 60}
    fov = np.degrees(2 * np.arctan(height / 2 / distance))
    camera = pf.OrthographicCamera(height, **lens) if orthographic else pf.PerspectiveCamera(fov, **lens)
    scene = pf.Scene(camera, background="black")
    parent = scene.add(pf.Node(**parent_fields))
    for node in nodes:
        parent.add(node)
    centre = parent.local_to_world(target)
    camera.translation = centre + distance * scenes.unit(np.array((0.1, 0.2, 1)))
    camera.look_at(centre)
    return scene


def palette(count):
    """Distinct colours, none near black."""
    numbers = np.random.default_rng(0).choice(230**3, count, replace=False)
    return np.column_stack(np.unravel_index(numbers, (230,) * 3)).astype(np.uint8) + 25


def painted(meshes):
    """Gives each mesh its colour of the palette, and returns the function from a hit to that colour's index."""
    for mesh, color in zip(meshes, palette(len(meshes)), strict=True):
        mesh.material = pf.Material(color / 255, unlit=True)
    return lambda hit: meshes.index(hit.node)


def whole(hit):
    return hit and (hit.node, hit.instance, hit.primitive)


def is_on_an_edge(app, hit, position):
    """Whether a coarse driver may give this position to the next triangle, when it cuts this one to another tile."""
    if not (hit and isinstance(hit.node, pf.Mesh)):
        return False
    geometry = hit.node.geometry
    corners = app.project(hit.node.local_to_world(geometry.positions[geometry.indices[hit.primitive]]))
    (dx, dy), (x, y) = (np.roll(corners, 1, 0) - corners).T, (position - corners).T
    return (np.abs(dx * y - dy * x) < extra_snap(app.device) * np.hypot(dx, dy)).any()


def some(pixels, count):
    """A seeded few of the (row, column) pixels, as the positions of their centres."""
    return (np.random.default_rng(1).permutation(pixels)[:count, ::-1] + 0.5).tolist()


def around(picture):
    """The 3 x 3 pixels round each pixel."""
    return sliding_window_view(np.pad(picture, 1, "edge"), (3, 3))


def assert_picks_match_the_picture(app, count, index_of, samples=16):
    """The scene shows `count` things in the palette's colours, and `index_of` says which of them a hit is on."""
    indices = {bytes(color): index for index, color in enumerate(palette(count))}
    picture = app.snapshot()[..., :3]
    drawn = np.reshape([indices.get(color.tobytes(), -1) for color in picture.reshape(-1, 3)], picture.shape[:2])
    app.show_ids = True
    ids = app.snapshot()[..., :3].any(2)
    app.show_ids = False

    # On an edge, a blend may chance to be a third thing's colour. So only pixels that match most of their nine count.
    drawn[(around(drawn) == drawn[..., None, None]).sum((2, 3)) < 5] = -1
    things = np.random.default_rng(2).permutation(np.unique(drawn[drawn >= 0]))[:samples]
    assert len(things) == samples
    for number, thing in enumerate(things):
        ((x, y),) = some(np.argwhere(drawn == thing), 1)
        hit = app.pick(x, y)
        assert hit is not None, f"at {x}, {y}"
        assert index_of(hit) == thing, f"at {x}, {y}"
        if number % 4 == 0:
            assert whole(app.pick(x, y, RADIUS)) == whole(hit), f"a finger at {x}, {y}"

    # The picture of ids has one sample a pixel, so it is exact on the rims too, where a cull's margins show.
    rim = np.ptp(around(ids.view(np.uint8)), axis=(2, 3)) > 0
    inside, outside = np.argwhere(rim & ids), np.argwhere(rim & ~ids)
    assert min(len(inside), len(outside)) >= samples
    assert [at for at in some(inside, samples // 2) if not app.pick(*at)] == []
    assert [at for at in some(outside, samples // 4) if app.pick(*at)] == []

    covered = np.argwhere(ids)[:, ::-1] + 0.5
    for at in np.add(some(np.argwhere(~ids), samples // 4), (0.13, 0.29)):  # off centre, so that no two pixels tie
        distances = np.linalg.norm(covered - at, axis=1)
        reach = max(RADIUS, distances.min() + 0.1) if distances.min() < 4 * RADIUS else RADIUS
        nearest = covered[distances.argmin()]
        expected, hit = app.pick(*nearest) if distances.min() <= reach else None, app.pick(*at, reach)
        assert whole(hit) == whole(expected) or is_on_an_edge(app, hit, nearest), f"a finger at {at}"


def tube_mesh(direction):
    positions, indices = scenes.tubes(TUBES, direction)
    colors = palette(TUBES).repeat(len(positions) // TUBES, 0)
    return pf.Mesh(pf.Geometry(positions, indices=indices, colors=colors), pf.Material(unlit=True))


def tube_of(hit):
    return hit.primitive // 128


@pytest.mark.parametrize(("direction", "setting"), list(zip(["at 45°", "crossing"] * 2, sorted(SETTINGS), strict=True)))
def test_picks_on_slanting_tubes_match_the_picture(make_app, direction, setting):
    sparse = (-0.6, 0.6, 0) if direction == "at 45°" else (1.6, 0.8, 0)  # where some background shows
    scene = staged([tube_mesh(scenes.DIRECTIONS[direction])], sparse, 0.9, **SETTINGS[setting])
    assert_picks_match_the_picture(make_app(scene, size=SIZE), TUBES, tube_of)


@in_each_setting
@pytest.mark.parametrize("width", [3, np.resize([1, 2, 3, 2, 1, 2, 14], 2_500)], ids=["one width", "a width each"])
def test_picks_on_a_graphs_edges_match_the_picture(make_app, width, setting):
    height = 0.08 if "distance" in setting else 0.4
    scene = staged([pf.Lines(scenes.graph(2_500), width, palette(2_500))], (1, 2, 0), height, **setting)
    assert_picks_match_the_picture(make_app(scene, size=SIZE), 2_500, lambda hit: hit.instance)


@in_each_setting
def test_picks_on_an_assembly_match_the_picture(make_app, setting):
    nodes = assembly_nodes(scenes.assembly(110))
    meshes = [node for node in nodes if isinstance(node, pf.Mesh)]
    assert sum(len(mesh.geometry.indices) for mesh in meshes) > 2_048 * 32
    app = make_app(staged(nodes[:1], (0, 0, 0), 11, **setting), size=SIZE)
    assert_picks_match_the_picture(app, len(meshes), painted(meshes))


def test_picks_follow_a_mesh_that_is_given_new_positions_again_and_again(make_app):
    mesh = tube_mesh((1, 0, 0))
    app = make_app(staged([mesh], (0.9, 0.9, 0), 0.9, translation=FAR_AWAY, **STRETCH), size=SIZE)
    app.pick(80, 60)
    first, scattered = mesh.geometry.positions, scenes.tubes(TUBES)[0] + (-0.7, 0, 0)
    for positions in (np.add(first, (0, 0.03, 0)), scattered, scattered * (1, -1, -1)):
        mesh.geometry.positions = positions
        assert_picks_match_the_picture(app, TUBES, tube_of, samples=8)


@pytest.mark.parametrize("setting", list(SETTINGS)[1:3])
def test_picks_follow_nodes_that_are_moved_in_a_loop(make_app, setting):
    centres, side = scenes.field(2_200)
    cube = pf.box(side, side, side)
    meshes = [pf.Mesh(cube, translation=centre) for centre in centres]
    app, index_of = make_app(staged(meshes, (0, 0, 0), 4, **SETTINGS[setting]), size=SIZE), painted(meshes)
    app.pick(80, 60)
    rng = np.random.default_rng(3)
    for moved in (meshes, meshes[::3], meshes):
        for mesh, centre in zip(moved, rng.permutation(centres), strict=False):
            mesh.translation = centre + rng.uniform(-0.2, 0.2, 3)
        assert_picks_match_the_picture(app, len(meshes), index_of, samples=12)
