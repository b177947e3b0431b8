"""Picks of a host layer against the host's own full-size id pictures."""

import numpy as np
import pytest

import pickframe as pf
from support.host import NONE, SHARD, SIZE, SQUARE, Host

pytestmark = pytest.mark.gpu

STYLES = "separate", "instanced", "merged", "indexed"
CAMERAS = [(False, False), (False, True), (True, False), (True, True)]


def some_pixels(picture, count, seed=0):
    """Columns and lines: half on the edges of things, and half anywhere."""
    rng = np.random.default_rng(seed)
    edges = np.argwhere(picture[:, 1:, 0] != picture[:, :-1, 0])[:, ::-1]
    return np.vstack((rng.permutation(edges)[: count // 2], rng.integers(0, SIZE, (count // 2, 2)))).tolist()


def keys_of(host, selection):
    return {(host.layer.id_of(node), x) for node, at in selection.items() for x in ([NONE] if at is None else at)}


def check_what_lies_behind(host, nodes):
    """Each thing's picture by itself, and the picture without some, say what every kind of pick must give."""
    app, alone = host.app, np.array([host.picture([thing]) for thing in host.things])
    gone, covers = nodes[::2], alone[..., 0] > 0
    without = host.picture([thing for thing in host.things if thing[0] not in gone])
    deepest = np.argsort(-covers.sum(axis=0), axis=None, kind="stable")[:400:100]
    assert covers.sum(axis=0).max() > 1
    for y, x in zip(*np.unravel_index(deepest, SIZE[::-1]), strict=True):
        assert host.key_of(app.pick(x + 0.5, y + 0.5, exclude=gone)) == without[y, x, :2].tolist()
        stack = sorted(alone[covers[:, y, x], y, x].tolist(), key=lambda p: p[2], reverse=host.layer.reversed_depth)
        assert list(map(host.key_of, app.pick_all(x + 0.5, y + 0.5))) == [pixel[:2] for pixel in stack]
    for left, top, right, bottom in (150, 110, 170, 130), (20, 20, 170, 150):
        inside = covers[:, top:bottom, left:right].any(axis=(1, 2))
        expected = {thing[1:3] for thing, is_inside in zip(host.things, inside, strict=True) if is_inside}
        assert keys_of(host, app.select([(left, top), (right, bottom)], through=True)) == expected
    for node in gone:
        node.pickable = False
    seen = {tuple(key) for key in without[20:150, 20:170, :2].reshape(-1, 2).tolist() if key[0]}
    assert keys_of(host, app.select([(20, 20), (170, 150)])) == seen


@pytest.mark.parametrize("style", STYLES[:3])
@pytest.mark.parametrize(("perspective", "reversed_depth"), CAMERAS)
def test_picks_equal_the_hosts_own_picture(make_app, style, perspective, reversed_depth):
    host = Host(make_app, style, perspective, reversed_depth, SHARD)
    host.scatter(seed=len(style))
    picture = host.picture()
    for x, y in some_pixels(picture, 40):
        hit = host.app.pick(x + 0.5, y + 0.5)
        assert host.key_of(hit) == picture[y, x, :2].tolist()
        if hit:
            *clip, w = host.matrix() @ (*hit.point, 1)
            drawn = (x + 0.5) / 160 - 1, 1 - (y + 0.5) / 120, picture[y, x].view(np.float32)[2]
            assert np.divide(clip, w) == pytest.approx(drawn, abs=1e-4)


@pytest.mark.parametrize(("style", "camera"), list(zip(STYLES, CAMERAS, strict=True)))
def test_what_lies_behind_is_found_though_the_host_draws_everything(make_app, style, camera):
    host = Host(make_app, style, *camera, SHARD)
    check_what_lies_behind(host, host.scatter(seed=1, count=16))


@pytest.mark.parametrize(
    ("style", "topology", "shape"),
    [
        ("merged", "triangle-list", 2 * SHARD[:3]),
        ("instanced", "triangle-strip", SQUARE[[0, 1, 2, 5]]),
        ("instanced", "triangle-strip", SHARD),
        ("merged", "line-list", 2 * SHARD[:10]),
        ("instanced", "line-strip", 2 * SHARD),
    ],
    ids=["lone triangles", "quads", "long strips", "lines", "line strips"],
)
def test_what_lies_behind_is_found_in_any_topology(make_app, style, topology, shape):
    host = Host(make_app, style, shape=shape, topology=topology, cull="back" if len(shape) == 15 else "none")
    check_what_lies_behind(host, host.scatter(seed=2, count=12))


def test_an_edge_that_is_rounded_another_way_in_another_tile_is_no_reason_to_refuse(make_app):
    host = Host(make_app, "separate", True, True, SHARD[:12], topology="line-list")
    check_what_lies_behind(host, host.scatter(seed=13, count=30))


@pytest.mark.parametrize("size", [0.04, 9], ids=["tiny", "larger than the view"])
@pytest.mark.parametrize(("cull", "count"), [("none", 2), ("back", 1)])
def test_a_triangle_that_a_strip_folds_behind_its_neighbour_is_found(make_app, size, cull, count):
    corners = np.multiply([(-1, -1, 0), (1, -1, 0), (0, 1, 0), (-1.5, 0, -1)], (size, size, 1))
    corners[:, :2] += (0.0125, -0.0125) if size < 1 else (3, 0)
    host = Host(make_app, "merged", shape=[(0, 0, 0)], topology="triangle-strip", cull=cull)
    node = host.add("ribbon", (0, 0, 0), corners)
    front = host.picture().item(120, 160, 1)  # the element of its first corner, or on OpenGL of its last
    expected = [front, front + 1][:count]
    assert [hit.instance for hit in host.app.pick_all(160, 120)] == expected
    assert host.app.select([(0, 0), SIZE], through=True)[node].tolist() == expected


def test_points_of_one_draw_on_the_same_pixel_are_all_found(make_app):
    host = Host(make_app, "merged", shape=[(0.01, -0.01, 0)], topology="point-list")
    node = host.add("cloud", (0, 0, 0), [(0, 0, -0.1 * n) for n in range(20)])
    assert [hit.instance for hit in host.app.pick_all(160, 120)] == list(range(20))
    assert host.app.select([(0, 0), SIZE], through=True)[node].tolist() == list(range(20))


def test_what_lies_behind_is_found_when_the_shader_writes_its_own_depth(make_app):
    host = Host(make_app, "instanced", entry="own_depth")
    check_what_lies_behind(host, host.scatter(seed=3, count=8))


@pytest.mark.slow
def test_what_lies_behind_is_found_in_spite_of_a_depth_bias(make_app):
    host = Host(make_app, "instanced", shape=2 * SQUARE, depth_bias=64)
    node = host.add("crowd", (0, 0, 0), np.random.default_rng(0).uniform(-1, 1, (40, 3)) * (3.5, 2.5, 3))
    assert host.app.select([(0, 0), SIZE], through=True)[node].tolist() == list(range(40))


def test_a_dense_mesh_is_not_divided_into_all_its_triangles(make_app, monkeypatch):
    cells = np.stack(np.meshgrid(np.arange(-30, 30), np.arange(-30, 30), 0), -1).reshape(-1, 1, 3)
    host = Host(make_app, "merged", shape=(SQUARE / 2 + cells).reshape(-1, 3) / 20)
    nodes = {host.add(f"sheet {z}", (0, 0, z)) for z in (2, 0, 1)}
    draws, kind = [], type(host.device.create_command_encoder().begin_render_pass(color_attachments=[]))
    draw = kind.draw
    monkeypatch.setattr(kind, "draw", lambda *args: draws.append(draw(*args)))
    assert set(host.app.select([(0, 0), SIZE], through=True)) == nodes
    assert 0 < len(draws) < 3 * 7200


@pytest.mark.parametrize("compare", ["less", "always"])
@pytest.mark.parametrize("crowd", [0, pytest.param(14, marks=pytest.mark.slow)])
def test_through_finds_the_elements_in_the_hidden_part_of_a_triangle(make_app, compare, crowd):
    """The covers, drawn before and after it, leave only one stripe in sight. In a crowd, a whole one shows more."""
    host = Host(make_app, "instanced", entry="stripes", depth_compare=compare)
    covers = [host.add("cover", (-0.5, 0, 1))]
    striped = host.add("striped", (0, 0, 0), [(0, 0, 0)] + [(3, 0, 0)] * bool(crowd))
    covers += [host.add("cover", (-0.5, 0, 1))] + [host.add("more", (-3, n / 2 - 3.5, 0)) for n in range(crowd)]
    chosen = host.app.select([(0, 0), SIZE], through=True)
    assert (set(chosen), chosen[striped].tolist()) == ({striped, *covers}, [3, 4, 6, 7] if crowd else [3, 4])


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["an element recurs", "it is in sight"])
def test_through_finds_one_triangle_of_another_element_amid_a_dense_mesh(make_app, sign):
    """Each cell has two triangles in one place, so that the first hides the second unless that is nearer."""
    cells = np.stack(np.meshgrid(np.arange(-15, 15), np.arange(-12, 12), 0), -1).reshape(-1, 1, 1, 3) / 5
    corners = (cells + SQUARE[:3] / 12).repeat(2, axis=1)
    labels = np.zeros(corners.shape[:-1], int)
    labels[300, 1] = 1
    if sign == "an element recurs":
        labels[100, 0] = 2
    else:
        corners[300, 1, :, 2] = 1
    host = Host(make_app, "merged", shape=[(0, 0, 0)])
    number = host.layer.id_of(node := host.layer.add(pf.Node()))
    host.things = [(node, number, *each) for each in zip(labels.ravel(), corners.reshape(-1, 3), strict=True)]
    assert host.app.select([(0, 0), SIZE], through=True)[node].tolist() == np.unique(labels).tolist()


def test_an_indirect_draw_is_picked_but_what_lies_behind_it_is_refused_by_name(make_app):
    host = Host(make_app, "indirect")
    front, back = host.add("front", (0, 0, 1)), host.add("back", (0, 0, 0))
    assert (host.app.pick(160, 120).node, host.app.pick_all(5, 5)) == (front, [])
    for ask in (
        lambda: host.app.pick(160, 120, exclude=[front]),
        lambda: host.app.pick_all(160, 120),
        lambda: host.app.select([(0, 0), SIZE], through=True),
    ):
        with pytest.raises(NotImplementedError, match=r"(?s)draw_indirect.*tile\.admits.*<HostLayer 'host'>"):
            ask()
    host.skips = True
    assert host.app.pick(160, 120, exclude=[front]).node is back
