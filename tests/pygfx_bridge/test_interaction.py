"""Fingers, lassos and replays on pygfx's objects, and sharing the mouse with pygfx's camera."""

import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pygfx as gfx
import pylinalg as la
import pytest

import pickframe as pf
import pickframe.pygfx
from pickframe.testing import Driver
from support.pygfx_scenes import SIZE, flat_camera, meshes, scene_of, tile
from support.stage import collect, picked, told, trace


def controlled(host):
    gfx.PanZoomController(host.camera, register_events=host.renderer, damping=0)
    return host


def test_a_finger_has_its_radius_and_priority_counts(host):
    assert (host.app.pick(75, 75), host.app.pick(75, 75, radius=8).node.name) == (None, "left")
    host.node(host.tiles["right"]).pick_priority = 1
    assert host.app.pick(90, 75, radius=45).node.name == "right"


def test_a_finger_prefers_an_object_that_responds(host):
    assert host.app.pick(50, 75, radius=90).node.name == "left"
    host.node(host.tiles["right"]).on("click").subscribe()
    assert host.app.pick(50, 75, radius=90).node.name == "right"


@pytest.mark.parametrize(("x", "name"), [(50, "left"), (76, "area")])
def test_a_hit_area_may_lie_within_a_fingers_reach_of_an_object(host, x, name):
    host.node(host.tiles["left"]).on("click").subscribe()
    outer = host.app.scene.add(pf.HitArea(name="outer"))
    outer.set_area((-28, -75), (-20, 75), z=1)
    outer.add(pf.HitArea(name="area")).set_area((-28, -75), (-20, 75))
    assert host.app.pick(x, 75, radius=30).node.name == name


def test_it_answers_from_the_picture_that_the_user_saw(host):
    clicks = trace(host.app.scene, "click")
    host.tiles["left"].local.y = 50
    host.mouse(("down", 50, 75), ("up", 50, 75))
    assert (told(clicks), picked(host.app, (50, 75)), picked(host.app, (50, 25))) == ("click left", None, "left")


def test_a_manipulator_moves_and_scales_the_pygfx_object(host):
    right, driver = host.tiles["right"], Driver(host.app)
    host.tiles["group"].local.scale = 1, -2, 1
    host.node(right).attach(pf.Manipulator())
    host.draw()
    driver.drag("right", by=(-40, 20))
    assert right.world.position == pytest.approx((10, -20, 0), abs=1e-3)
    driver.pinch("right", scale=1.5)
    assert right.local.scale == pytest.approx((1.5,) * 3)


def test_the_grabbed_point_of_a_solid_stays_under_the_mouse(make_host):
    host = make_host(*meshes())
    host.draw()
    grabbed = host.app.pick(100.5, 75.5, radius=30)
    grabbed.node.attach(pf.Manipulator())
    start = host.app.project(grabbed.point)
    host.drag(start, (60.5, 40.5))
    assert host.app.project(grabbed.node.local_to_world(grabbed.local_point)) == pytest.approx((60.5, 40.5), abs=0.05)


@pytest.mark.parametrize("in_one_frame", [False, True])
def test_a_press_that_a_node_takes_does_not_move_pygfxs_camera(host, in_one_frame):
    controlled(host).node(host.tiles["left"]).attach(pf.Manipulator())

    def drag(start, end):
        host.mouse(("down", *start), ("move", *end), ("up", *end)) if in_one_frame else host.drag(start, end)

    drag((50, 75), (60, 40))
    assert (*host.tiles["left"].local.position, *host.camera.local.position) == pytest.approx((-40, 35, 0, 0, 0, 0))
    drag((100, 130), (110, 130))
    assert host.camera.local.x == pytest.approx(-10), "the background is pygfx's"
    host.node(host.tiles["right"]).on("click").subscribe()
    drag((160, 75), (130, 75))
    assert host.camera.local.x == pytest.approx(20), "and so is a drag on what only listens for clicks"


def test_a_wheel_that_a_node_takes_does_not_zoom_pygfxs_camera(host):
    controlled(host).node(host.tiles["left"]).attach(pf.Manipulator())
    host.mouse(("wheel", 50, 75, -100))
    assert (host.tiles["left"].local.scale_x > 1, host.camera.width) == (True, SIZE[0])
    host.mouse(("wheel", 150, 75, -100))
    assert host.camera.width < SIZE[0]


def test_pygfxs_own_handlers_still_hear_a_click(host):
    theirs, ours = [], trace(host.node(host.tiles["left"]), "click")
    host.tiles["left"].add_event_handler(theirs.append, "click")
    host.mouse(("down", 50, 75), ("up", 50, 75))
    assert (len(theirs), told(ours)) == (1, "click left")


def test_what_an_earlier_handler_stops_does_not_reach_the_nodes(host):
    events = trace(host.app.scene, "pointer_down")
    host.canvas.add_event_handler(lambda event: event.update(stop_propagation=True), "pointer_down", order=-99)
    host.mouse(("down", 50, 75), ("up", 50, 75))
    assert events == []


def test_a_resting_mouse_follows_each_new_picture(host):
    events = trace(host.node(host.tiles["left"]), "pointer_enter", "pointer_leave")
    host.mouse(("move", 50, 75))
    positions = host.tiles["left"].geometry.positions
    positions.set_data(positions.data + np.float32((0, 50, 0)))
    host.draw()
    assert told(events) == "enter left, leave left"


def test_a_subscribers_error_is_logged_and_pygfx_draws_on(host, caplog):
    host.app.scene.on("pointer_down").subscribe(lambda _: 1 / 0)
    clicks = trace(host.app.scene, "click")
    assert host.mouse(("down", 50, 75), ("up", 50, 75))[75, 50, :3].min() == 255
    assert (told(clicks), caplog.records[0].exc_info[0]) == ("click left", ZeroDivisionError)


def test_the_driver_says_what_covers_an_object(host):
    host.scene.add(tile("lid", -50, z=5, size=50))
    host.draw()
    with pytest.raises(AssertionError, match="'left'> cannot be hit: it is covered by <pygfx Mesh 'lid'>"):
        Driver(host.app).click("left")


@pytest.mark.parametrize("opacity", [1, 0.8])
def test_an_opaque_roof_of_points_hides_the_ground(make_host, opacity):
    roof = np.mgrid[-30:31:2, -30:31:2, 20:21].reshape(3, -1).T
    positions = np.vstack((roof, roof * (0.8, 0.8, -1))).astype(np.float32)
    scan = gfx.Points(gfx.Geometry(positions=positions), gfx.PointsMaterial(size=4, opacity=opacity))
    host = make_host(scene_of(scan), flat_camera())
    chosen = host.app.select([(0, 0), (200, 150)])[host.node(scan)]
    assert chosen.tolist() == list(range(len(roof if opacity == 1 else positions)))


def test_faces_are_refused_only_where_a_pygfx_mesh_is_in_the_region(host):
    host.node(host.tiles["left"]).add(ours := pf.Mesh(pf.plane(10, 10), translation=(0, 50, 1)))
    host.draw()
    assert host.app.select([(30, 10), (70, 40)], faces=True)[ours].tolist() == [0, 1]
    with pytest.raises(NotImplementedError, match="'left'>, which faces=True needs"):
        host.app.select([(30, 10), (70, 80)], faces=True)


def test_a_lasso_takes_the_points_that_other_points_cover_but_none_behind_a_surface(make_host):
    positions = np.random.default_rng(5).uniform((-90, -60, -3), (90, 60, 3), (20_000, 3)).astype(np.float32)
    cloud = gfx.Points(gfx.Geometry(positions=positions), gfx.PointsMaterial(size=2, clipping_planes=[(0, 1, 0, -20)]))
    host = make_host(scene_of(cloud, tile("floor", z=-20, size=200), tile("lid", 60, z=20)), flat_camera())
    x, y = positions[:, 0], positions[:, 1]
    chosen = host.app.select([(20, 30), (100, 120)])
    assert {node.name for node in chosen} == {None, "floor"}
    taken = np.isin(np.arange(len(x)), chosen[host.node(cloud)])
    assert taken[(x > -80) & (x < 0) & (y < 45) & (y > -19)].all()
    assert not taken[(x < -82) | (x > 2) | (y > 47) | (y < -21)].any()
    taken = np.isin(np.arange(len(x)), host.app.select([(130, 45), (190, 105)])[host.node(cloud)])
    assert taken.any()
    assert not taken[(abs(x - 60) < 18) & (abs(y) < 18)].any()


def editor(make_host):
    host = make_host(scene_of(*(tile(f"tile {x}", x, z=x / 10) for x in (-60, 0, 60))), flat_camera())
    for child in host.scene.children:
        host.node(child).attach(pf.Manipulator())
    return host, collect(host.app.scene.on("pointer_down", "pointer_up", "click"))


def test_a_surface_in_a_lasso_hides_only_the_covered_points_that_lie_behind_it(make_host):
    places = [(-40, 0, 0)] * 3 + [(40, 0, 30), (40, 0, 0)]
    dots = gfx.Points(gfx.Geometry(positions=np.float32(places)), gfx.PointsMaterial(size=9, opacity=0.8))
    host = make_host(scene_of(dots, tile("card", 40, z=20)), flat_camera())
    assert list(host.app.select([(30, 40), (170, 110)])[host.node(dots)]) == [0, 1, 2, 3]


def test_a_recording_replays_headless_to_the_same_hits_though_pygfx_moved_its_camera(make_host, tmp_path):
    host, recorded = editor(make_host)
    controlled(host).draw()
    with host.app.record(tmp_path / "log.jsonl"):
        host.drag((100, 10), (160, 30))
        host.mouse(("down", 100, 95), ("up", 100, 95))
        host.mouse(("wheel", 10, 10, 300))
        x, y = host.app.project((0, 0, 0))
        host.mouse(("down", x, y), ("move", x, y - 45), ("up", x, y - 45))  # the up sees it where it was
        host.drag((x, y - 45), (x - 30, y - 45))
    assert [event.target.name for event in recorded if event.type == "click"] == ["tile -60"]
    assert [event.hit and event.hit.node.name for event in recorded[-3:]] == [None, "tile 0", "tile 0"]

    fresh, replayed = editor(make_host)
    fresh.camera.local.x = 500
    fresh.app.replay(tmp_path / "log.jsonl", check=True)
    points = [[event.hit and event.hit.point for event in events] for events in (recorded, replayed)]
    assert points[0] == points[1]
    assert np.array_equal(*([child.local.position for child in each.scene.children] for each in (host, fresh)))

    changed, _ = editor(make_host)
    changed.scene.children[0].visible = False
    with pytest.raises(AssertionError, match="expected pointer_down on '/tile -60'"):
        changed.app.replay(tmp_path / "log.jsonl", check=True)


def test_a_pinch_handler_can_move_pygfxs_camera_under_the_driver(host):
    def zoom(event):
        host.camera.zoom = event.scale

    host.app.scene.on("drag").subscribe(zoom)
    Driver(host.app).pinch((100, 30), scale=0.5)
    assert [picked(host.app, (x, 75)) for x in (50, 75)] == [None, "left"]


def test_a_camera_does_not_jump_when_a_dragged_object_is_removed(host):
    controlled(host).node(host.tiles["left"]).attach(pf.Manipulator())
    host.mouse(("down", 50, 75), ("move", 100, 40))
    host.scene.remove(host.tiles["left"])
    host.draw()
    for step in ("move", 101, 40), ("move", 102, 40), ("up", 102, 40):
        host.mouse(step)
    assert tuple(host.camera.local.position) == (0, 0, 0)


@pytest.mark.parametrize(("clears_depth", "is_attached"), [(False, True), (True, True), (True, False)])
def test_a_replay_sees_the_layers_of_a_frame_as_the_host_drew_them(make_host, tmp_path, clears_depth, is_attached):
    def program():
        host, later = make_host(scene_of(tile("near", z=10)), flat_camera()), scene_of(tile("far", pick_write=True))
        if is_attached:
            pickframe.pygfx.attach(host.renderer, later, host.camera)

        def draw():
            host.renderer.render(host.scene, host.camera, flush=False)
            if clears_depth:
                host.renderer.clear(depth=True)
            host.renderer.render(later, host.camera)

        host.canvas.request_draw(draw)
        return host, collect(host.app.events.filter(lambda event: event.type == "click").map(lambda x: x.target.name))

    (host, recorded), (fresh, replayed) = program(), program()
    host.draw()
    with host.app.record(tmp_path / "log.jsonl"):
        for _ in range(2):
            host.mouse(("down", 100, 75), ("up", 100, 75))
    fresh.app.replay(tmp_path / "log.jsonl", check=True)
    assert recorded == replayed == ["near" if not clears_depth else "far" if is_attached else None] * 2


def test_a_replay_follows_an_overlay_that_the_program_stops_drawing(make_host, tmp_path):
    def program():
        host, overlays = make_host(scene_of(tile("cube")), flat_camera()), [scene_of(tile("", z=9, pick_write=True))]

        def draw():
            for scene in host.scene, *overlays:
                host.renderer.render(scene, host.camera, flush=False)
            host.renderer.flush()

        host.canvas.request_draw(draw)
        host.app.scene.on("click").subscribe(lambda _: overlays.clear())
        return host, trace(host.app.scene, "click")

    (host, _), (fresh, replayed) = program(), program()
    host.draw()
    with host.app.record(tmp_path / "log.jsonl"):
        for _ in range(2):
            host.mouse(("down", 100, 75), ("up", 100, 75))
            host.draw()
    fresh.app.replay(tmp_path / "log.jsonl", check=True)
    assert [click.target.name for click in replayed] == [None, "cube"]


def test_a_replay_hits_the_same_on_a_target_that_cannot_take_the_logs_size(host, tmp_path):
    with host.app.record(tmp_path / "log.jsonl"):
        host.mouse(("down", 150, 90), ("up", 150, 90))
    renderer = gfx.WgpuRenderer(gfx.Texture(dim=2, size=(400, 400, 1), format="rgba8unorm"))
    with pickframe.pygfx.attach(renderer, host.scene, host.camera).app as app:
        clicks = trace(app.scene, "click")
        app.replay(tmp_path / "log.jsonl", check=True)
    assert told(clicks) == "click right"


def test_on_glfw_losing_the_focus_cancels_a_press_and_makes_no_click(xvfb):
    command = [sys.executable, "-m", "pygfx_bridge.focus_program"]
    ended = subprocess.run(command, env=os.environ | {"DISPLAY": xvfb}, capture_output=True, text=True, check=False)
    *warnings, heard = ended.stdout.split("\n")[:-1] or [""]
    assert heard.split() == ["pointer_down", "pointer_cancel", "pointer_down", "click"], ended.stderr
    assert ["gives no touch" in each and "Qt canvas" in each for each in warnings] == [True]


@pytest.mark.parametrize("by_driver", [False, True])
def test_an_object_is_dropped_on_one_that_it_covers(host, by_driver):
    left, right = host.tiles["left"], host.node(host.tiles["right"])
    left.local.z = 1
    host.node(left).attach(pf.Manipulator())
    right.attach(pf.DropTarget())
    events = collect(right.on("drop_enter", "drop_leave", "drop"))
    host.draw()
    Driver(host.app).drag("left", by=(100, 0), steps=8) if by_driver else host.drag((50, 75), (150, 75))
    assert [(event.type, event.hit.node) for event in events] == [("drop_enter", right), ("drop", right)]


def test_a_drag_draws_the_scene_again_only_while_there_is_a_drop_target(host):
    class Counted(gfx.Group):
        draws = 0

        def _update_object(self):
            self.draws += 1

    host.scene.add(counter := Counted())
    host.node(host.tiles["left"]).attach(pf.Manipulator())
    host.drag((50, 75), (80, 75))
    assert counter.draws == 4
    host.node(host.tiles["right"]).attach(pf.DropTarget())
    host.drag((80, 75), (90, 75))
    assert counter.draws > 8


def test_points_that_are_dragged_by_one_of_them_are_dropped_whole(host):
    host.scene.add(dots := gfx.Points(gfx.Geometry(positions=[(0, 0, 1)]), gfx.PointsMaterial(size=30)))
    host.node(dots).attach(pf.Manipulator())
    drops = collect(host.node(host.tiles["right"]).attach(pf.DropTarget()).node.on("drop"))
    host.draw()
    Driver(host.app).drag((100, 75), by=(50, 0), steps=5)
    assert [event.dragged for event in drops] == [host.node(dots)]


@pytest.mark.parametrize("kind", ["points", "line", "instances"])
@pytest.mark.slow
def test_one_element_is_dropped_on_what_it_covers_and_the_others_still_hide_things(host, kind):
    places = np.float32([(50, 50, 1), (50, 12, 1), (0, 0, 2), (65, -12, 1), (65, -50, 1)])
    if kind == "instances":
        many = gfx.InstancedMesh(gfx.plane_geometry(8, 8), gfx.MeshBasicMaterial(), len(places))
    elif kind == "points":
        many = gfx.Points(gfx.Geometry(positions=places), gfx.PointsMaterial(size=8))
    else:
        many = gfx.Line(gfx.Geometry(positions=places), gfx.LineMaterial(thickness=8))

    def put(number, place):
        if kind == "instances":
            many.set_matrix_at(number, la.mat_from_translation(place))
        else:
            many.geometry.positions.data[number] = place
            many.geometry.positions.update_full()

    for number, place in enumerate(places):
        put(number, place)
    host.scene.add(many)
    host.node(many).on("drag").subscribe(lambda e: put(e.instance, (e.center[0] - 100, 75 - e.center[1], 2)))
    drops, driver = collect(host.node(host.tiles["right"]).attach(pf.DropTarget()).node.on("drop")), Driver(host.app)
    host.draw()
    for start, end in pairwise([(100, 75), (140, 85), (150, 61), (165, 89), (145, 80)]):
        driver.down(start)
        driver.move((end[0] - 1, end[1]), steps=1)
        driver.move(end, steps=1)  # by now the element is drawn under the pointer
        driver.up()
    assert [(drop.position, drop.dragged_instance) for drop in drops] == [((140, 85), 2), ((145, 80), 2)]


def test_an_object_slides_over_the_surface_that_it_covers(make_host):
    host = make_host(scene_of(ramp := tile("ramp", size=200), puck := tile("puck", z=9, size=10)), flat_camera())
    ramp.local.euler_y = -np.arctan(0.5)
    host.node(puck).attach(pf.Manipulator(surfaces=True))
    host.draw()
    host.drag((100, 75), (140, 75))
    assert puck.local.position == pytest.approx((40, 0, 29), abs=0.5)


def test_a_gizmo_moves_a_pygfx_object_and_a_turn_that_it_cannot_hold_changes_nothing(host):
    right, driver = host.tiles["right"], Driver(host.app)
    host.tiles["group"].local.scale = 0.5, 1, 1
    gizmo = host.app.scene.add(pf.Gizmo(host.node(right)))
    host.draw()
    driver.drag("view", by=(-25, 0), steps=1)
    assert right.world.position == pytest.approx((0, 0, 0), abs=1e-3)
    gizmo.mode, before = "rotate", right.local.matrix.copy()
    driver.down((100 + 57, 75 - 57))
    with pytest.raises(NotImplementedError, match="scales along its own axes"):
        driver.move(by=(10, 20))
    driver.up()
    assert right.local.matrix == pytest.approx(before)
