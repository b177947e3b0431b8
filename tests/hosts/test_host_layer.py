"""A host's things as ordinary nodes, and what happens when the host goes wrong."""

import gc
from itertools import permutations

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.host import NONE, SIZE, Host, at, view_from
from support.stage import collect, picked, send, told, trace, work

pytestmark = pytest.mark.gpu


@pytest.fixture
def host(make_app):
    """Squares 80 pixels wide: "front" partly over "back", and "alone". The host draws them all, always."""
    host = Host(make_app, "instanced")
    host.front, host.back = host.add("front", (*at(100, 120), 1)), host.add("back", (*at(140, 120), -1))
    host.alone = host.add("alone", (*at(260, 60), 0))
    return host


def names(hits):
    return [hit.node.name for hit in hits]


def test_ids_count_from_one_and_are_never_reused():
    layer = pf.HostLayer(print)
    first, second = layer.add(pf.Node()), layer.add(pf.Node()).add(pf.Node())
    assert [layer.id_of(node) for node in (first, second, layer, first)] == [1, 2, 3, 1]
    layer.remove(first)
    assert layer.id_of(layer.add(first)) == 1
    layer.remove(first)
    del first
    gc.collect()
    assert layer.id_of(layer.add(second.clone())) == 4
    twin = layer.clone()
    assert (twin.id_of(twin), twin.draw_ids, layer.id_of(layer.add(pf.Node()))) == (1, print, 5)


def test_bad_arguments_are_refused_with_their_cause():
    layer = pf.HostLayer(print)
    with pytest.raises(ValueError, match="<Node 'stray'> is not below <HostLayer>"):
        layer.id_of(pf.Node(name="stray"))
    with pytest.raises(TypeError, match="<Mesh> is drawn by pickframe"):
        layer.id_of(layer.add(pf.Mesh(pf.box(1, 1, 1))))
    with pytest.raises(TypeError, match="node must be a Node, not int"):
        layer.id_of(1)
    with pytest.raises(TypeError, match="draw_ids must be a function"):
        pf.HostLayer(None)


@pytest.mark.parametrize("perspective", [False, True])
@pytest.mark.parametrize("reversed_depth", [False, True])
def test_the_nearer_of_its_things_and_ours_wins(make_app, perspective, reversed_depth):
    host = Host(make_app, "separate", perspective, reversed_depth)
    near, _ = host.add("near", (0, 0, 0.1)), host.add("far", (0, 0, -0.1))
    host.scene.add(pf.Mesh(pf.plane(3, 3), name="ours"))
    assert names(host.app.pick_all(160, 120)) == ["near", "ours", "far"]
    assert names([host.app.pick(160, 120), host.app.pick(160, 120, exclude=[near])]) == ["near", "ours"]


def test_of_things_at_one_depth_pick_all_starts_with_what_pick_gives(host):
    host.back.translation = host.alone.translation = host.front.translation
    assert (picked(host.app, (100, 120)), names(host.app.pick_all(100, 120))) == ("front", ["front", "back", "alone"])


@pytest.mark.parametrize("test", [{"depth_compare": "always"}, {"depth_write_enabled": False}])
def test_without_a_depth_test_pick_all_starts_with_the_last_drawn(make_app, test):
    host = Host(make_app, "instanced", **test)
    for name, z in ("first", 0), ("second", 2), ("third", -1), ("last", 1):
        host.add(name, (0, 0, z))
    host.things.insert(0, (pf.Node(translation=(0, 0, 5)), 0, NONE, (0, 0, 0)))
    assert host.stack() == ["last", "third", "second", "first"]


def test_pick_all_starts_with_what_pick_gives_where_only_some_things_write_depth(make_app):
    host = Host(make_app, "instanced")
    solid = host.pipeline, host.group
    host.make_pipeline(depth_write_enabled=False, depth_compare="always")
    marker = host.pipeline, host.group
    nodes = [host.add(f"n{number}", (0, 0, 0)) for number in range(3)]

    def draw_ids(render, tile):
        for thing, state in zip(host.things, (solid, marker, solid), strict=True):
            host.pipeline, host.group = state
            host.draw(render, [thing])

    host.layer.draw_ids = draw_ids
    for depths in permutations(range(3)):
        for node, z in zip(nodes, depths, strict=True):
            node.translation = 0, 0, z
        assert host.app.pick_all(160, 120)[0].node is host.app.pick(160, 120).node


def test_id_0_is_not_hit_and_hides_what_the_host_draws_behind_it(host):
    host.things.append((pf.Node(translation=(*at(120, 120), 0)), 0, NONE, (0, 0, 0)))
    assert (picked(host.app, (150, 120)), names(host.app.pick_all(120, 120))) == (None, ["front"])
    assert host.app.pick(120, 120, exclude=[host.front]) is None


def test_id_0_hides_our_own_nodes_too(host):
    host.things.append((pf.Node(translation=(*at(260, 180), 0)), 0, NONE, (0, 0, 0)))
    ours = [pf.Mesh(pf.plane(1, 1), name="ours"), pf.Points([(0, 0, 0)], size=9, name="dot")]
    for z, expected in (-1, set()), (1, {"ours", "dot"}):
        for node in ours:
            host.scene.add(node).translation = *at(260, 180), z
        assert (host.app.pick(260, 180) is None) == (not expected)
        assert set(names(host.app.pick_all(260, 180))) == expected
        assert {node.name for node in host.app.select([(230, 150), (290, 210)])} == expected


@pytest.mark.parametrize("through", [False, True])
def test_a_node_with_a_body_and_elements_is_selected_with_its_elements(host, through):
    host.things.append((host.alone, host.layer.id_of(host.alone), 7, (0, -3, 0)))
    assert host.app.select([(230, 0), SIZE], through)[host.alone].tolist() == [7]


@pytest.mark.parametrize("through", [False, True])
def test_faces_are_refused_only_where_a_hosts_node_without_elements_is_in_the_region(host, through):
    ours = host.scene.add(pf.Mesh(pf.plane(0.01, 0.01), translation=(*at(30, 30), 0)))
    host.things.append((host.alone, host.layer.id_of(host.alone), 7, (0, -3, 0)))
    assert host.app.select([(0, 0), (50, 50)], through, faces=True)[ours].tolist() == [0, 1]
    assert host.app.select([(230, 0), SIZE], through, faces=True)[host.alone].tolist() == [7]
    with pytest.raises(NotImplementedError, match=r"HostLayer.*'front'>, which faces=True needs"):
        host.app.select([(0, 0), (90, 120)], through, faces=True)


def test_a_hit_has_its_point_in_the_nodes_own_frame(host):
    host.alone.rotation, host.alone.scale = pf.axis_angle((1, 2, 3), 1), (2, -3, 0.5)
    hit = host.app.pick(280.5, 70.5)
    assert (hit.point, hit.normal) == (pytest.approx((*at(280.5, 70.5), 0), abs=1e-4), pytest.approx((0, 0, 1)))
    assert hit.local_point == pytest.approx(host.alone.world_to_local(hit.point))


def test_tolerance_and_priority_apply(host):
    app = host.app
    assert (app.pick(306, 60), app.pick(306, 60, radius=10).node) == (None, host.alone)
    assert app.pick(135, 120, radius=10).node is host.front
    host.back.pick_priority = 1
    assert app.pick(135, 120, radius=10).node is host.back


def test_a_finger_prefers_a_thing_of_the_host_that_responds(host):
    clicks = collect(host.back.on("click"))
    Driver(host.app).tap((135, 120))
    assert told(clicks) == "click back"


@pytest.mark.parametrize(
    "edit",
    [
        lambda host: setattr(host.front, "visible", False),
        lambda host: setattr(host.front, "pickable", False),
        lambda host: setattr(host.front, "scope", 0),
        lambda host: host.layer.remove(host.front),
        lambda host: host.scene.add(host.front),
    ],
    ids=["hidden", "not pickable", "out of scope", "removed", "moved out"],
)
def test_a_pointer_passes_through_a_node_that_may_not_be_hit(host, edit):
    edit(host)
    assert [picked(host.app, (x, 120)) for x in (80, 120)] == [None, "back"]
    host.skips, before = True, work(host.app)
    assert picked(host.app, (120, 120)) == "back"
    assert (work(host.app) - before).tolist() == [1, 1, 0], "a host that asks tile.admits keeps the quick path"


def test_all_pointers_of_a_frame_share_one_pass_and_each_gets_a_tile(host):
    downs, tiles, app = collect(host.scene.on("pointer_down")), [], host.app
    host.layer.draw_ids = lambda render, tile: (tiles.append(tile), host.draw_ids(render, tile))
    app.step()
    before = work(app)
    for pointer, position in enumerate([(80, 120), (160, 120), (260, 60)]):
        send(app, "down up", position, device="touch", pointer=pointer)
    app.step()
    assert ([event.target.name for event in downs], (work(app) - before)[:2].tolist()) == (
        ["front", "back", "alone"],
        [1, 1],
    )
    last = tiles[-1]
    assert (len(tiles), last.view, last.box[0] < 260 < last.box[2]) == (3, app.views[0], True)
    places = (*at(260, 60), 0), (*at(160, 60), 0), (*at(260, 160), 0), (*at(260, 60), 9.5), (*at(260, 60), -21)
    assert [(last.planes @ (*place, 1) >= 0).all() for place in places] == [True, False, False, False, False]


def test_layers_come_and_go_and_mix_by_depth(host):
    app, before = host.app, picked(host.app, (160, 120))
    second = pf.HostLayer(lambda render, tile: host.draw(render, [(node, second.id_of(node), 7, (0, 0, 0))]))
    node = second.add(pf.Node(name="second", translation=(*at(140, 120), 0)))
    host.scene.add(second)
    assert (names(app.pick_all(120, 120)), app.pick(160, 120).instance) == (["front", "second", "back"], 7)
    host.scene.remove(second)
    assert before == picked(app, (160, 120)) == "back"


def test_each_view_is_drawn_with_its_own_camera(host):
    moved = pf.MatrixCamera(view_from(*at(260, 60), 10), host.camera.projection)
    host.app.add_view(host.scene, moved, (0, 180, 80, 60))
    host.layer.draw_ids = lambda render, tile: (setattr(host, "camera", tile.view.camera), host.draw_ids(render, tile))
    clicks = trace(host.scene, "click")
    for pointer, position in enumerate([(80, 120), (40, 210)]):
        send(host.app, "down up", position, device="touch", pointer=pointer)
    host.app.step()
    assert told(clicks) == "click front, click alone"


def test_manipulators_and_sensors_work_on_its_things(host):
    driver = Driver(host.app)
    host.alone.attach(pf.Manipulator())
    driver.drag("alone", by=(-20, 40))
    assert host.alone.translation == pytest.approx((*at(240, 100), 0), abs=1e-3)
    driver.pinch("alone", scale=1.5)
    assert host.alone.scale == pytest.approx((1.5,) * 3, abs=1e-3)
    host.front.attach(pf.TouchSensor(description="the front one"))
    driver.hover("front")
    assert host.app.tooltip == "the front one"


def test_the_driver_aims_at_elements_and_says_why_it_cannot(host):
    driver, clicks = Driver(host.app), collect(host.scene.on("click"))
    pair = host.add("pair", (*at(260, 190), 0), [(0, 0, 0), (0, 0, 1)])
    driver.click(pair, instance=1)
    assert (clicks[0].target, clicks[0].instance) == (pair, 1)
    for host.skips in False, True:
        with pytest.raises(AssertionError, match="covered by instance 1 of <Node 'pair'>"):
            driver.click(pair, instance=0)
    host.alone.visible, host.back.translation = False, (50, 0, 0)
    host.layer.add(pf.Node(name="empty"))
    for name, cause in ("alone", "visible=False"), ("back", "off screen"), ("empty", "no id from a HostLayer"):
        with pytest.raises(AssertionError, match=cause):
            driver.click(name)


def test_a_resting_mouse_is_picked_again_when_the_host_says_that_its_picture_changed(host):
    events = trace(host.alone, "pointer_enter", "pointer_leave")
    Driver(host.app).hover((295, 60))
    host.shape = host.shape / 2
    host.app.step()
    assert told(events) == "enter alone"
    host.layer.changed()
    host.app.step()
    assert told(events) == "leave alone"


def test_the_id_picture_shows_its_things_and_survives_its_failure(host):
    app, host.app.show_ids = host.app, True
    assert len({tuple(app.snapshot()[y, x]) for x, y in ((5, 5), (80, 120), (160, 120), (260, 60))}) == 4
    host.layer.draw_ids = lambda render, tile: 1 / 0
    with pytest.raises(ZeroDivisionError):
        app.step()
    app.step()
    assert not app.snapshot()[..., :3].any()


def test_a_ray_does_not_answer_as_if_it_could_see_its_things(host):
    ours = host.scene.add(pf.Mesh(pf.plane(9, 9)))
    for top in host.scene, host.layer, host.front:
        with pytest.raises(ValueError, match="things of <HostLayer 'host'>"):
            top.pick_ray((0, 0, 5), (0, 0, -1))
    assert ours.pick_ray((0, 0, 5), (0, 0, -1)).node is ours
    host.layer.pickable = False
    assert host.scene.pick_ray((0, 0, 5), (0, 0, -1)).node is ours


def test_orbit_controls_move_an_ordinary_camera_round_its_things(host):
    camera = host.scene.camera = pf.OrthographicCamera(6, near=1, far=30, translation=(0, 0, 10))
    host.matrix = lambda: host.camera.projection @ np.linalg.inv(camera.world_matrix)
    host.scene.attach(pf.OrbitControls())
    Driver(host.app).drag("alone", by=(-30, 10))
    assert abs(camera.translation[0]) > 1
    hit = host.app.pick(*host.app.project(host.alone.translation))
    assert (hit.node, hit.point) == (host.alone, pytest.approx(host.alone.translation, abs=0.05))


def test_the_size_of_our_own_things_does_not_limit_a_camera_while_there_is_a_layer(host):
    host.scene.add(pf.Mesh(pf.plane(1, 1)))
    host.scene.camera = pf.OrthographicCamera()
    host.scene.attach(pf.OrbitControls())

    def zoomed_out():
        host.scene.camera = pf.OrthographicCamera(6, near=1, far=30, translation=(0, 0, 10))
        for _ in range(10):
            Driver(host.app).wheel((5, 5), dy=500)
        return host.scene.camera.height

    with_layer = zoomed_out()
    host.scene.remove(host.layer)
    assert with_layer > 10 * zoomed_out()


def test_a_depth_direction_that_the_camera_contradicts_is_refused(make_app):
    host = Host(make_app, perspective=True)
    host.layer.reversed_depth = True
    with pytest.raises(ValueError, match=r"reversed_depth=True, but .* near plane at depth 0"):
        host.app.pick(160, 120)


def raising(host, render, tile):
    host.draw_ids(render, tile)
    raise KeyError("the host's own")


def wrong_format(host, render, tile):
    host.make_pipeline(depth="depth24plus")
    host.draw_ids(render, tile)
    host.make_pipeline()


def unknown_id(host, render, tile):
    host.draw(render, [(host.front, 99, NONE, (0, 0, 0))])


FAULTS = [
    (raising, KeyError, "the host's own"),
    (wrong_format, ValueError, "one rgba32uint target, a depth32float depth buffer"),
    (unknown_id, ValueError, "wrote the id 99"),
    (lambda host, render, tile: render.end(), ValueError, "must not end the pass"),
]


@pytest.mark.parametrize(("fault", "kind", "words"), FAULTS)
def test_a_passing_fault_gets_a_clear_error_and_the_tap_still_reaches_its_node(host, fault, kind, words):
    app, clicks, said = host.app, trace(host.scene, "click"), rf"(?s){words}.*<HostLayer 'host'>"
    host.layer.draw_ids = lambda render, tile: fault(host, render, tile)
    with pytest.raises(kind, match=said):
        app.pick(80, 120)
    send(app, "down up", (80, 120), device="touch")
    with pytest.raises(kind, match=said):
        app.step()
    assert (clicks, engine_of(app).time_to_next_frame(1)) == ([], 0)
    host.layer.draw_ids = host.draw_ids
    app.step()
    assert told(clicks) == "click front"


def test_an_unknown_id_costs_another_finger_nothing(host):
    host.things.append((pf.Node(translation=(*at(260, 180), 0)), 99, NONE, (0, 0, 0)))
    app, clicks = host.app, trace(host.scene, "click")
    for pointer, position in enumerate([(260, 180), (80, 120)]):
        send(app, "down up", position, device="touch", pointer=pointer)
    for _ in range(2):
        with pytest.raises(ValueError, match="wrote the id 99"):
            app.step()
    assert told(clicks) == "click scene, click front"


def test_a_recording_in_which_input_had_to_wait_replays(host, tmp_path):
    app, clicks = host.app, trace(host.scene, "click")
    with app.record(tmp_path / "log.jsonl"):
        host.layer.draw_ids = lambda render, tile: 1 / 0
        send(app, "down up", (80, 120), device="touch")
        with pytest.raises(ZeroDivisionError):
            app.step()
        host.layer.draw_ids, host.camera.view = host.draw_ids, view_from(1.5, 0, 10)
        app.step()
    app.replay(tmp_path / "log.jsonl", check=True)
    assert told(clicks).startswith("click back, click back")


def test_a_recording_begun_while_input_waits_for_a_failing_layer_replays_with_its_error(host, make_app, tmp_path):
    app = host.app
    host.layer.draw_ids = lambda render, tile: 1 / 0
    send(app, "down up", (80, 120), device="touch")
    with pytest.raises(ZeroDivisionError):
        app.step()
    with app.record(tmp_path / "log.jsonl"), pytest.raises(ZeroDivisionError):
        app.step()
    fresh = Host(make_app)
    fresh.add("front", (0, 0, 0))
    fresh.layer.draw_ids = host.layer.draw_ids
    with pytest.raises(ZeroDivisionError):
        fresh.app.replay(tmp_path / "log.jsonl", check=True)


def test_a_mismatch_says_that_a_layer_has_to_draw_with_the_logged_camera(host, tmp_path):
    with host.app.record(tmp_path / "log.jsonl"):
        Driver(host.app).click((80, 120))
    host.matrix = lambda: host.camera.projection @ view_from(9, 0, 10)
    with pytest.raises(AssertionError, match="draw_ids has to draw with the MatrixCamera's matrices"):
        host.app.replay(tmp_path / "log.jsonl", check=True)


def test_while_a_layer_goes_on_failing_input_is_dispatched_without_it_and_waits_no_more(host):
    host.scene.add(pf.Mesh(pf.plane(9, 9), name="ours", translation=(0, 0, -5)))
    app, downs = host.app, trace(host.scene, "pointer_down")

    def fail(phases=""):
        host.layer.draw_ids = lambda render, tile: 1 / 0
        send(app, phases, (80, 120), device="touch")
        with pytest.raises(ZeroDivisionError):
            app.step()
        return told(downs)

    assert [fail("down up"), fail(), fail("down up")] == ["", "down ours", "down ours"]
    host.layer.draw_ids = host.draw_ids
    Driver(app).tap((80, 120))
    assert [told(downs), fail("down up"), fail()] == ["down front", "", "down ours"]


def test_a_call_that_cannot_be_replayed_is_refused_by_name(host):
    host.layer.draw_ids = lambda render, tile: render.set_viewport(0, 0, *SIZE, 0, 1)
    with pytest.raises(NotImplementedError, match=r"render_pass\.set_viewport"):
        host.app.pick_all(80, 120)
