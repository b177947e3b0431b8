"""Our own nodes are hit over a host's things once they are drawn over its picture."""

import re

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.host import NONE, SIZE, Host, at
from support.stage import picked, told, trace

pytestmark = pytest.mark.gpu

MIDDLE = 160, 120


@pytest.fixture
def host(make_app):
    host = walled(make_app)
    host.overlay()
    return host


def walled(make_app):
    """A "wall" of the host's fills the middle 80 pixels. A card of "ours" is behind it."""
    host = Host(make_app)
    host.wall = host.add("wall", (0, 0, 1))
    host.ours = host.scene.add(pf.Mesh(pf.plane(0.5, 0.5), pf.Material("lime", unlit=True), name="ours"))
    return host


def selected(app):
    return {node.name for node in app.select([(0, 0), SIZE])}


@pytest.mark.parametrize("is_scenery", [False, True])
def test_what_is_drawn_over_the_host_is_hit(host, is_scenery):
    if is_scenery:
        host.things[0] = host.wall, 0, NONE, (0, 0, 0)
    expected = ["ours"] if is_scenery else ["ours", "wall"]
    assert host.overlay()[120, 160].tolist() == [0, 255, 0, 255]
    assert (host.stack(), selected(host.app)) == (expected, set(expected))


def test_a_mesh_is_hit_by_depth_until_the_host_draws_it_over_its_picture(make_app):
    host = walled(make_app)
    overs = trace(host.scene, "pointer_over")
    Driver(host.app).hover(MIDDLE)
    host.app.snapshot()
    assert (host.stack(), selected(host.app)) == (["wall", "ours"], {"wall"})
    host.overlay()
    host.app.step()
    assert told(overs) == "over wall, over ours"


def test_a_scene_with_an_opaque_background_cannot_lie_over_the_host_so_the_nearer_is_hit(host):
    overs = trace(host.scene, "pointer_over")
    Driver(host.app).hover(MIDDLE)
    host.scene.background = "black"
    host.app.step()
    assert told(overs) == "over ours, over wall"
    assert (host.stack(), selected(host.app)) == (["wall", "ours"], {"wall"})


def test_what_is_not_drawn_is_hit_by_depth_unless_what_is_drawn_covers_the_host_there(host):
    hidden = {"visible": False, "pick_when_hidden": True}
    for name, z in ("near", 2), ("between", 0.5), ("far", -1):
        host.scene.add(pf.Mesh(pf.plane(1, 1), name=name, translation=(0, 0, z), **hidden))
    assert host.stack() == ["near", "between", "ours", "wall", "far"]
    assert host.stack(175, 120) == ["near", "wall", "between", "far"]


def test_a_button_in_a_hit_area_behind_the_host_is_hit(host):
    area = host.scene.add(pf.HitArea(name="area", translation=(0, 0, 0.5)))
    area.set_area((-2, -2), (2, 2))
    area.add(host.ours).translation = 0, 0, -0.5
    assert [picked(host.app, (x, 120)) for x in (160, 180, 220)] == ["ours", "wall", "area"]
    assert [hit.node.name for hit in host.app.pick_all(*MIDDLE)] == ["ours", "area", "wall"]


def test_a_lasso_takes_the_small_things_that_are_drawn_over_the_host_and_not_hidden_ones_behind_it(host):
    dot = host.scene.add(pf.Points([(*at(140, 100), 0)], size=5, name="dot"))
    speck = host.scene.add(pf.Mesh(pf.plane(0.005, 0.005), name="speck", translation=(*at(180, 100), 0)))
    assert selected(host.app) == {"wall", "ours", "dot", "speck"}
    for node in dot, speck:
        node.visible, node.pick_when_hidden = False, True
    assert selected(host.app) == {"wall", "ours"}


def test_snap_finds_a_tip_that_is_drawn_over_the_host_and_not_a_hidden_one_behind_it(host):
    spike = pf.Geometry([(*at(x, y), 0) for x, y in ((140, 100), (132, 200), (148, 200))], [(0, 1, 2)])
    node = host.scene.add(pf.Mesh(spike))
    hit = host.app.snap(141, 98)
    assert (hit.node, hit.feature, hit.point) == (node, "vertex", pytest.approx((*at(140, 100), 0)))
    node.visible, node.pick_when_hidden = False, True
    with pytest.raises(NotImplementedError, match="'wall'"):
        host.app.snap(141, 98)


def test_a_replay_that_draws_nothing_hits_what_the_recording_did(make_app, tmp_path):
    host, first, second = walled(make_app), tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    with host.app.record(first):
        Driver(host.app).tap(MIDDLE)
        host.overlay()
        Driver(host.app).tap(MIDDLE)
    with host.app.record(second):
        Driver(host.app).click("ours")
    for log, expected in (first, "click wall, click ours"), (second, "click ours"):
        fresh = walled(make_app)
        clicks = trace(fresh.scene, "click")
        fresh.app.replay(log, check=True)
        assert told(clicks) == expected


def test_a_log_of_format_2_is_still_hit_by_depth(make_app, tmp_path):
    host, seen = walled(make_app), []
    with host.app.record(log := tmp_path / "log.jsonl"):
        Driver(host.app).click(MIDDLE)
    since_format_3 = r'{"type": "(baseline|outcome)".*\n|, "point": \[.*?\]'
    log.write_text(re.sub(since_format_3, "", log.read_text()).replace('"format": 3', '"format": 2'))
    host.overlay()
    host.wall.on("click").subscribe(lambda event: seen.append(host.stack()))
    host.app.replay(log, check=True)
    assert (seen, host.stack()) == ([["wall", "ours"]], ["ours", "wall"])
