"""Nodes stand for pygfx's objects, and are read and written through."""

import copy
import gc
import subprocess
import sys
import weakref

import numpy as np
import pygfx as gfx
import pytest

import pickframe as pf
import pickframe.pygfx
from pickframe.testing import Driver
from support.pygfx_scenes import SIZE, flat_camera, scene_of, tile
from support.stage import picked, told, trace


def test_a_node_has_its_objects_name_parent_and_transform_at_once(host):
    right, group = host.tiles["right"], host.tiles["group"]
    node = host.node(right)
    assert (node.parent, node.parent.parent) == (host.node(group), host.app.scene)
    assert (host.bridge.object(node), host.node(host.scene)) == (right, host.app.scene)
    right.name, right.visible, right.local.euler_z, group.local.scale = "east", False, 0.5, (1, -2, 3)
    assert (host.app.scene.find("east"), node.visible, repr(node)) == (node, False, "<pygfx Mesh 'east'>")
    assert node.world_matrix == pytest.approx(right.world.matrix)


def test_palm_rejection_can_be_switched_off(make_host):
    host = make_host(scene_of(tile("left", -50)), flat_camera(), palm_rejection=False)
    host.draw()
    clicks, driver = trace(host.app.scene, "click"), Driver(host.app)
    driver.down("left", device="touch", size=(200, 200))
    driver.up()
    assert told(clicks) == "click left"


def test_what_is_set_on_a_node_is_set_on_its_object(host):
    left = host.tiles["left"]
    node = host.node(left)
    node.translation, node.rotation, node.scale, node.name = (1, 2, 3), pf.axis_angle((0, 0, 1), 0.5), 2, "west"
    assert (*left.local.position, left.local.euler_z, *left.local.scale) == pytest.approx((1, 2, 3, 0.5, 2, 2, 2))
    assert left.name == "west"
    host.node(host.tiles["group"]).add(node)
    assert left.parent is host.tiles["group"]
    node.parent.remove(node)
    assert left.parent is None
    host.app.tween(right := host.node(host.tiles["right"]), 0.1, translation=(0, 0, 0))
    Driver(host.app).wait(0.2)
    assert tuple(host.tiles["right"].local.position) == right.translation == (0, 0, 0)


def test_many_nodes_set_at_once_are_set_on_their_objects(host):
    tiles = [host.tiles["left"], host.tiles["right"]] * 20
    pf.set_transforms(map(host.node, tiles), [(number, 0, 0) for number in range(40)], scales=2)
    assert [(*each.local.position, each.local.scale_x) for each in tiles[:2]] == [(38, 0, 0, 2), (39, 0, 0, 2)]


def test_objects_that_are_added_moved_and_removed_later_are_followed(host):
    left, late = host.tiles["left"], tile("late")
    clicks = trace(host.node(left), "click")
    host.scene.add(late, before=left)
    host.scene.remove(left)
    host.tiles["right"].material = gfx.MeshBasicMaterial()
    host.draw()
    assert [picked(host.app, (x, 75)) for x in (50, 100, 150)] == [None, "late", "right"]
    late.add(left)
    host.draw()
    assert [node.name for node in host.app.scene.walk() if node.name] == ["late", "left", "group", "right"]
    host.mouse(("down", 50, 75))
    host.scene.add(left)
    host.draw()
    host.mouse(("up", 50, 75))
    assert told(clicks) == "click left", "it keeps its subscribers, and a press lives through a change of parent"


def test_a_removed_object_is_freed(host):
    host.scene.add(extra := tile("extra"))
    host.draw()
    host.scene.remove(extra)
    host.draw()
    extra = weakref.ref(extra)
    gc.collect()
    assert extra() is None


def test_pick_write_can_be_switched_off_again(host):
    host.scene.add(pane := tile("pane", 50, z=5, alpha_mode="blend"))
    host.draw()
    assert picked(host.app, (150, 75)) == "pane"
    pane.material.pick_write = False
    pane.add(gfx.Group())
    host.draw()
    assert picked(host.app, (150, 75)) == "right"


def test_our_own_nodes_ride_on_an_object_and_are_hit_over_it_as_they_are_drawn(host):
    left, red = host.tiles["left"], pf.Material("red", unlit=True)
    for name, z in ("badge", 1), ("under", -1):
        host.node(left).add(pf.Mesh(pf.plane(10, 10), red, name=name, translation=(20, 10 * z, z)))
    host.node(left).add(pf.Points([(0, 0, -1)], size=6, name="dot"))
    host.node(left).add(pf.HitArea(name="unseen")).set_area((-30, -5), (-10, 5), z=-1)
    left.local.y = 30
    assert host.draw()[[35, 55], 67, :3].tolist() == [[255, 0, 0]] * 2
    places = (67, 35), (67, 55), (50, 45), (35, 45), (25, 45)
    assert [picked(host.app, at) for at in places] == ["badge", "under", "dot", "left", "unseen"]
    assert {node.name for node in host.app.select([(42, 40), (69, 60)])} == {"left", "under", "dot"}
    assert host.bridge.object(host.app.pick(67, 35).node) is None


@pytest.mark.parametrize(
    ("act", "error", "words"),
    [
        (lambda host: host.app.pick_all(50, 75), NotImplementedError, "behind, which pick_all needs"),
        (lambda host: host.app.snap(50, 75), NotImplementedError, "snap cannot find .*left"),
        (lambda host: host.app.select([(0, 0), SIZE], through=True), NotImplementedError, "behind, which through"),
        (lambda host: host.app.scene.pick_ray((-50, 0, 9), (0, 0, -1)), ValueError, "app.pick"),
        (lambda host: setattr(host.app.scene.find("left"), "pickable", False), NotImplementedError, "pick_write"),
        (lambda host: setattr(host.app.scene.find("left"), "center", (1, 0, 0)), NotImplementedError, "Group"),
        (lambda host: setattr(host.app.scene.find("left"), "outline", "red"), NotImplementedError, "outline cannot"),
        (lambda host: pf.Node().add(host.app.scene.find("left")), ValueError, "another pygfx object"),
        (lambda host: copy.deepcopy(host.app.scene.find("left")), TypeError, "copy in pygfx"),
        (lambda host: pf.Track(host.app.scene.find("left"), "scale", [0], [(1, 1, 1)]), ValueError, "app.tween"),
        (lambda host: host.node(tile("stray")), ValueError, "not in an attached scene"),
        (lambda host: pickframe.pygfx.attach(host.canvas, host.scene, host.camera), TypeError, "WgpuRenderer"),
        (lambda host: pickframe.pygfx.attach(host.renderer, host.scene, None), TypeError, "camera must be"),
        (lambda host: pickframe.pygfx.attach(host.renderer, host.tiles["group"], host.camera), ValueError, "in two"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name_and_changes_nothing(host, act, error, words):
    with pytest.raises(error, match=words):
        act(host)
    host.draw()
    assert [picked(host.app, (x, 75)) for x in (50, 150)] == ["left", "right"]


def test_an_exclusion_shows_what_is_behind_and_leaves_pygfxs_picture_alone(host):
    host.scene.add(lid := tile("lid", -50, z=5, pick_write=True), sun := gfx.DirectionalLight())
    lid.cast_shadow, sun.cast_shadow, sun.local.position = True, True, (1, 1, 9)
    host.draw()
    picture, nodes = host.renderer.snapshot(), [host.node(lid), host.node(host.tiles["left"])]
    hit = host.app.pick(50.5, 75.5, exclude=nodes[0])
    assert (hit.node.name, hit.point) == ("left", pytest.approx((-49.5, -0.5, 0), abs=1e-3))
    assert host.app.pick(50, 75, exclude=nodes) is None
    assert host.app.pick(150, 75, exclude=nodes).node.name == "right"
    assert (picked(host.app, (50, 75)), host.renderer.get_pick_info((50, 75))["world_object"]) == ("lid", lid)
    assert np.array_equal(host.renderer.snapshot(), picture)


def test_an_exclusion_shows_what_is_behind_a_solid_object_without_pick_write(host):
    host.scene.add(lid := tile("lid", -50, z=5, alpha_mode="solid"))
    node = host.node(lid)
    lid.material.pick_write = False
    host.draw()
    assert (host.app.pick(50, 75), host.app.pick(50, 75, exclude=node).node.name) == (None, "left")


def test_an_exclusion_leaves_no_trace_in_later_frames_of_weighted_blending(host):
    host.scene.add(lid := tile("lid", -50, z=5), tile("pane", 50, z=5, opacity=0.5, alpha_mode="weighted_blend"))
    picture = host.draw().copy()
    assert host.app.pick(50, 75, exclude=host.node(lid)).node.name == "left"
    host.scene.children[-1].local.y = 30
    assert not np.array_equal(host.draw(), picture)
    host.scene.children[-1].local.y = 0
    assert np.array_equal(host.draw(), picture)


def test_an_exclusion_leaves_the_dither_of_later_objects_as_it_would_be(make_host):
    pictures = []
    for excludes in False, True:
        host = make_host(scene_of(lid := tile("lid")), flat_camera())
        host.draw()
        host.app.pick(100, 75, exclude=host.node(lid) if excludes else ())
        host.scene.add(tile("later", 60, alpha_mode="dither", opacity=0.5))
        pictures.append(host.draw())
    assert np.array_equal(*pictures)


def test_a_pick_in_the_middle_of_a_frame_is_refused(host):
    host.renderer.render(scene_of(tile("backdrop")), host.camera, flush=False)
    with pytest.raises(RuntimeError, match="has begun a frame"):
        host.app.pick(50, 75)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_singular_camera_is_reported_once_and_the_program_goes_on(host, caplog):
    host.camera.local.scale = 0, 1, 1
    for _ in range(2):
        host.draw()
    assert [record.name for record in caplog.records if "singular" in record.getMessage()] == ["pickframe"]
    assert host.app.pick(50, 75) is None
    host.camera.local.scale = 1
    host.draw()
    assert picked(host.app, (50, 75)) == "left"


def test_another_version_of_pygfx_is_refused_with_the_cure():
    code = (
        "import sys, types; sys.modules['pygfx'] = types.SimpleNamespace(__version__='0.18.1'); import pickframe.pygfx"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "ImportError: pickframe.pygfx works with pygfx 0.17, but this is 0.18.1" in ended.stderr
    assert '".[pygfx]"' in ended.stderr


def test_the_bridge_changes_no_picture_and_closing_it_gives_the_renderer_back(host):
    attached = host.draw()
    host.app.close()
    assert host.renderer.render.__self__ is host.renderer.flush.__self__ is host.renderer
    assert np.array_equal(host.draw(), attached)
    with pickframe.pygfx.attach(host.renderer, host.scene, host.camera).app as again:
        assert picked(again, (50, 75)) == "left"


def test_a_renderer_that_draws_into_a_texture_takes_pushed_input():
    renderer = gfx.WgpuRenderer(gfx.Texture(dim=2, size=(*SIZE, 1), format="rgba8unorm"))
    with pickframe.pygfx.attach(renderer, scene_of(tile("only")), flat_camera()).app as app:
        clicks = trace(app.scene, "click")
        Driver(app).tap("only")
        assert told(clicks) == "click only"


def test_a_group_that_is_drawn_within_another_scene_is_hit_and_materials_can_be_left_alone():
    renderer, camera = gfx.WgpuRenderer(gfx.Texture(dim=2, size=(*SIZE, 1), format="rgba8unorm")), flat_camera()
    group = gfx.Group().add(tile("chosen", pick_write=True), tile("pane", z=5, alpha_mode="blend"))
    with pickframe.pygfx.attach(renderer, group, camera, pick_write=False).app as app:
        outer = scene_of(group)
        outer.local.x = 50
        renderer.render(outer, camera)
        assert (picked(app, (100, 75)), picked(app, (150, 75))) == (None, "chosen")
