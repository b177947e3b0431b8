"""Fingers, the Driver, replays and browsers work a pygfx program's own controllers and handlers."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygfx as gfx
import pytest
from rendercanvas.offscreen import RenderCanvas

import pickframe as pf
from pickframe.app import engine_of
from pickframe.pygfx import attach
from pickframe.testing import Driver, assert_picture
from pickframe.web import SceneWidget, Server
from support.pygfx_scenes import SIZE, flat_camera, projected, scene_of, tile
from support.stage import collect, told, trace
from support.tab import Tab, socket_of, tap
from support.waiting import PATIENCE, until

WHOLE = 0, 0, *SIZE


def heard_by(target, *kinds):
    heard = []
    target.add_event_handler(lambda event: heard.append((event.type, round(event.x), round(event.y))), *kinds)
    return heard


def controlled(host):
    host.controller = gfx.PanZoomController(host.camera, register_events=host.renderer)
    return Driver(host.app)


def fingers(driver, *ways, steps=2):
    with driver.together():
        for number, (start, _) in enumerate(ways):
            driver.down(start, pointer=number, device="touch")
    for step in range(1, steps + 1):
        with driver.together():
            for number, (start, end) in enumerate(ways):
                driver.move(tuple(np.add(start, np.subtract(end, start) * step / steps)), pointer=number, steps=1)
    with driver.together():
        for number in range(len(ways)):
            driver.up(pointer=number)


@pytest.mark.parametrize(
    ("fov", "kind", "options"),
    [(0, gfx.PanZoomController, {}), (50, gfx.OrbitController, {}), (50, gfx.OrbitController, {"target": (0, 0, 0)})],
)
def test_two_fingers_hold_the_data_through_the_controller(make_host, fov, kind, options):
    camera = gfx.PerspectiveCamera(fov, maintain_aspect=bool(fov))
    camera.show_rect(-100, 100, -3, 3)
    host = make_host(scene_of(tile("tile")), camera)
    kind(camera, register_events=host.renderer, **options)
    host.draw()
    points = (-30, 1, 0), (10, -1, 0)
    starts = np.array([projected(point, camera, WHOLE) for point in points])
    ends = (starts - starts[0]) * 2 + (40, 30)
    fingers(Driver(host.app), *zip(map(tuple, starts), ends, strict=True))
    assert np.array([projected(point, camera, WHOLE) for point in points]) == pytest.approx(ends, abs=0.1)


def test_one_finger_orbits_as_the_mouse_does_and_escape_puts_the_camera_back(make_host):
    hosts = [make_host(scene_of(tile("tile")), gfx.PerspectiveCamera(50, width=99, height=99)) for _ in range(2)]
    for host in hosts:
        gfx.OrbitController(host.camera, register_events=host.renderer, damping=4 * (host is hosts[0]))
        host.draw()
    (driver := Driver(hosts[0].app)).drag((20, 20), by=(60, 30), device="touch", steps=2)
    hosts[1].drag((20, 20), (80, 50))
    assert hosts[1].camera.local.rotation[3] < 0.99
    for number in range(2):
        driver.down((20, 20 + 80 * number), pointer=number, device="touch")
        driver.move(by=(30, 0), pointer=number, steps=1)
        if number == 0:
            driver.press("Escape")
        assert number or hosts[0].camera.local.matrix == pytest.approx(hosts[1].camera.local.matrix, abs=1e-4)
        driver.up(pointer=number)


def test_a_second_finger_turns_a_pan_into_a_pinch_and_the_mouse_goes_on_working(host):
    driver = controlled(host)
    driver.down((80, 20), device="touch")
    driver.move((100, 20), steps=1)
    driver.down((140, 20), pointer=1, device="touch")
    driver.move((180, 20), pointer=1, steps=2)
    driver.up(pointer=1)
    driver.up()
    assert (*projected((-20, 55, 0), host.camera, WHOLE), host.camera.width) == pytest.approx((100, 20, 100))
    host.controller.damping = 0
    host.drag((100, 20), (110, 20))
    assert projected((-20, 55, 0), host.camera, WHOLE) == pytest.approx((110, 20))


def test_a_finger_near_an_object_with_a_handler_presses_it_and_a_palm_does_not(host):
    host.tiles["left"].local.scale = 9
    line = gfx.Line(gfx.Geometry(positions=np.float32([(0, -70, 1), (0, 70, 1)])), gfx.LineMaterial(thickness=2))
    host.scene.add(line)
    host.draw()
    heard, driver = heard_by(line, "pointer_down", "click"), Driver(host.app)
    host.app.input.push(*(pf.PointerInput(x, 100, 75, device="touch", size=(200, 200)) for x in ("down", "up")))
    driver.click((108, 75))
    assert heard == []
    driver.tap((108, 75))
    assert heard == [("pointer_down", pytest.approx(100, abs=1), 75), ("click", pytest.approx(100, abs=1), 75)]


@pytest.mark.parametrize("recognizer", [{"fingers": 2}, {"axis": "x"}])
def test_a_press_that_a_recognizer_gives_up_is_handed_over_whole(host, recognizer):
    host.app.scene.attach(pf.Drag(**recognizer))
    heard = heard_by(host.renderer, "pointer_down", "pointer_up")
    Driver(host.app).drag((100, 20), by=(0, 40), device="touch", steps=2)
    assert heard == [("pointer_down", 100, 20), ("pointer_up", 100, 60)]


def test_a_drag_that_a_node_takes_does_not_reach_pygfx(host):
    driver, heard = controlled(host), heard_by(host.renderer, "pointer_down")
    host.node(host.tiles["left"]).attach(pf.Manipulator())
    host.node(host.tiles["right"]).on("pointer_down").subscribe()
    for name in "left", "right":
        driver.down(name, device="touch")
        driver.wait(0.4)
        driver.move(by=(0, 30), steps=1)
        driver.up()
    assert (heard, host.camera.local.y) == ([], 0)


@pytest.mark.parametrize("listener", ["click", "pointer_down", pf.Manipulator, pf.TouchSensor])
def test_pygfx_hears_a_tap_that_a_node_hears_as_it_does_a_click(host, listener):
    node, heard = host.node(host.tiles["left"]), heard_by(host.tiles["left"], "click")
    node.on(listener).subscribe() if isinstance(listener, str) else node.attach(listener())
    Driver(host.app).tap((50, 75))
    assert heard == [("click", 50, 75)]


def test_pygfx_hears_a_resting_finger_and_its_small_moves(host):
    driver, heard = controlled(host), heard_by(host.renderer, "pointer_down", "pointer_up")
    driver.down((100, 20), device="touch")
    driver.wait(0.4)
    assert heard == [("pointer_down", 100, 20)]
    for way in 5, 30:
        driver.move((100 + way, 20), steps=1)
        assert host.camera.local.x == pytest.approx(-way)
    driver.up()
    assert heard == [("pointer_down", 100, 20), ("pointer_up", 130, 20)]


def test_a_slow_tap_clicks_once_and_a_resting_finger_leaves_the_mouse_to_the_next(host):
    driver, heard = controlled(host), heard_by(host.tiles["left"], "click")
    driver.down((68, 75), device="touch")
    driver.wait(0.4)
    driver.up()
    assert heard == [("click", 68, 75)]
    driver.down((10, 10), pointer=1, device="touch")
    driver.wait(1.1)
    driver.drag((100, 20), by=(30, 0), device="touch", steps=1)
    driver.up(pointer=1)
    assert (host.camera.local.x, host.camera.width) == pytest.approx((-30, SIZE[0]))


def test_pygfx_hears_its_own_mouse_once(host):
    heard = heard_by(host.renderer, "pointer_down", "pointer_move", "pointer_up")
    host.drag((10, 10), (30, 10))
    assert [x for _, x, _ in heard] == [10, 20, 30, 30]


def gizmo_program(make_host):
    host = make_host(scene_of(moved := tile("moved", size=10)), flat_camera())
    host.gizmo, host.moved = gfx.TransformGizmo(moved, screen_size=60), moved
    host.gizmo.add_default_event_handlers(host.renderer, host.camera)
    host.scene.add(host.gizmo)
    return host, controlled(host)


def test_pygfxs_gizmo_and_controller_end_a_replay_as_they_ended_the_recording(make_host, tmp_path):
    host, driver = gizmo_program(make_host)
    host.draw()
    with host.app.record(tmp_path / "log.jsonl"):
        driver.drag((168, 75), by=(-50, 0), device="touch", steps=2)
        assert (host.moved.local.x, host.camera.local.x) == pytest.approx((-50, 0), abs=0.5)
        driver.pinch((120, 130), scale=1.5, steps=2)
        driver.wheel((20, 20))
        host.controller.damping = 0
        host.drag((180, 20), (150, 30))
    fresh, _ = gizmo_program(make_host)
    fresh.app.replay(tmp_path / "log.jsonl", check=True)
    for name in "moved", "camera":
        assert getattr(fresh, name).local.position == pytest.approx(getattr(host, name).local.position, abs=1e-3)
    assert fresh.camera.width == pytest.approx(host.camera.width)
    assert host.camera.width != SIZE[0]


def clicked_in_format_2(host, log):
    with host.app.record(log):
        Driver(host.app).click((50, 75))
    since_format_3 = r'{"type": "(baseline|outcome)".*\n|, "point": \[.*?\]|, "host_frames": \d+|, "blank": true'
    log.write_text(re.sub(since_format_3, "", log.read_text()).replace('"format": 3', '"format": 2'))
    return log


def test_a_log_of_format_2_does_not_work_the_program(host, tmp_path):
    log = clicked_in_format_2(host, tmp_path / "log.jsonl")
    heard = heard_by(host.renderer, "pointer_down")
    host.app.replay(log, check=True)
    assert heard == []


def test_in_a_log_of_format_2_the_nearer_of_an_object_and_our_own_node_is_hit(host, tmp_path):
    log = clicked_in_format_2(host, tmp_path / "log.jsonl")
    host.node(host.tiles["left"]).add(pf.Mesh(pf.plane(10, 10), name="under", translation=(0, 0, -1)))
    downs = trace(host.app.scene, "pointer_down")
    host.draw()
    host.app.replay(log)
    Driver(host.app).click((50, 75))
    assert told(downs) == "down left, down under"


def test_a_controller_that_fingers_cannot_work_gets_one_message(host, caplog):
    fly = gfx.FlyController(host.camera, register_events=host.renderer)
    for _ in range(2):
        Driver(host.app).pinch((100, 20), steps=2)
    assert ["attach(controller=)" in record.message for record in caplog.records] == [True]
    with pytest.raises(TypeError, match="cannot work this FlyController"):
        attach(host.renderer, host.scene, host.camera, controller=fly)
    attach(host.renderer, host.scene, host.camera, controller=gfx.PanZoomController(host.camera))
    width = host.camera.width
    Driver(host.app).pinch((100, 20), steps=2)
    assert host.camera.width == pytest.approx(width / 2)


def test_attaching_changes_nothing_that_the_programs_own_handlers_hear(make_host):
    organ, skin = tile("organ", size=20, pick_write=True), tile("skin", z=5, opacity=0.4)
    host, heard = make_host(scene_of(organ, skin, tile("plain", 60)), flat_camera()), []
    host.renderer.add_event_handler(lambda event: heard.append(event.target), "click")
    host.draw()
    for x in 100, 115, 160:
        host.mouse(("down", x, 75), ("up", x, 75))
    assert (heard, host.app.pick(160, 75).node.name) == ([organ, None, None], "plain")


@pytest.mark.parametrize("is_found_by_name", [False, True])
def test_a_translucent_object_is_hit_as_soon_as_the_program_wants_it(make_host, is_found_by_name):
    host = make_host(scene_of(tile("own", 60, pick_write=True), glass := tile("glass", opacity=0.4)), flat_camera())
    host.draw()
    clicks = collect((host.app.scene.find("glass") if is_found_by_name else host.node(glass)).on("click"))
    host.mouse(("down", 100, 75), ("up", 100, 75))
    host.scene.add(tile("later", -60))
    host.draw()
    Driver(host.app).tap((100, 75))
    assert len(clicks) == 2


@pytest.mark.parametrize("has_canvas", [True, False])
def test_a_snapshot_is_pygfxs_picture_with_our_nodes_over_it(tmp_path, has_canvas):
    target = RenderCanvas(size=SIZE) if has_canvas else gfx.Texture(dim=2, size=(*SIZE, 1), format="rgba8unorm")
    renderer, camera = gfx.WgpuRenderer(target, ppaa="none"), flat_camera()
    scene = scene_of(square := tile("square", color="#4080c0"))
    renderer.request_draw(lambda: renderer.render(scene, camera))
    with attach(renderer, scene, camera).app as app:
        app.scene.add(pf.Mesh(pf.plane(10, 10), pf.Material(color="red", unlit=True)))
        expected = np.array([(255, 0, 0, 255), (64, 128, 192, 255), (0, 0, 0, 255)])
        assert app.snapshot()[75, [100, 115, 150]].astype(int) == pytest.approx(expected, abs=1)
        assert_picture(app, tmp_path / "kept.png", update=True)
        square.material.color = "green"
        if not has_canvas:
            renderer.render(scene, camera)
        with pytest.raises(AssertionError, match="pixels differ"):
            assert_picture(app, tmp_path / "kept.png")


def test_a_viewer_sizes_the_program_and_presses_the_frame_that_it_showed(host):
    left, frames = host.tiles["left"], []
    theirs, ours = heard_by(left, "click"), collect(host.node(left).on("pointer_up"))
    host.canvas.request_draw(
        lambda: (frames.append(host.renderer.render(host.scene, host.camera)), host.canvas.request_draw())
    )

    def step_until(condition):
        until(condition, meanwhile=lambda: host.app.step(1e-4))

    with Server(host.app) as server, socket_of(server.url) as connection:
        tab = Tab(connection).watch(400, 300)
        step_until(tab.read)
        assert (host.canvas.get_logical_size(), min(tab.frames[-1].getpixel((100, 150))) > 250) == ((400, 300), True)
        shown, count = tab.number, len(frames)
        left.local.y = 50
        host.canvas.request_draw()
        step_until(lambda: len(frames) > count)
        tab.say(*tap((100, 150), frame=shown))
        step_until(lambda: ours)
        assert theirs == [("click", 100, 150)]
    host.tiles["left"].local.y = 0
    host.draw()
    host.mouse(("down", 50, 75), ("up", 50, 75))
    assert len(ours) == 2, "the canvas has the app again"


def test_a_renderer_without_a_canvas_cannot_be_served():
    renderer = gfx.WgpuRenderer(gfx.Texture(dim=2, size=(*SIZE, 1), format="rgba8unorm"))
    with attach(renderer, gfx.Scene(), flat_camera()).app as app, pytest.raises(ValueError, match="give it a canvas"):
        Server(app)


def test_a_widget_shows_the_program_and_gives_it_fingers(host):
    heard, sent = heard_by(host.tiles["left"], "click"), []

    async def notebook():
        widget = SceneWidget(host.app)
        widget.comm.send = lambda data=None, buffers=None, **_: sent.extend(buffers or ())

        async def say(reports, condition):
            widget._handle_custom_msg({"viewer": "a", "message": json.dumps(reports)}, [])
            while not condition():
                await asyncio.sleep(0)

        async with asyncio.timeout(PATIENCE):
            await say([{"type": "watching", "width": 400, "height": 300, "ratio": 1}], lambda: sent)
            await say(tap((100, 150)), lambda: heard)
        widget.close()

    asyncio.run(notebook())
    assert (heard, host.app.closed, host.renderer.render.__self__) == ([("click", 100, 150)], True, host.renderer)


@pytest.mark.parametrize(
    ("own", "given", "size"), [(SIZE, None, SIZE), ((1, 1), None, (640, 400)), (SIZE, (9, 8), (9, 8))]
)
def test_a_widget_has_a_size_though_a_notebooks_canvas_has_none_yet(own, given, size):
    async def notebook(app):
        widget = SceneWidget(app, given)
        widget.close()
        return tuple(widget._size)

    app = attach(gfx.WgpuRenderer(RenderCanvas(size=own)), gfx.Scene(), flat_camera()).app
    assert asyncio.run(notebook(app)) == size


def test_an_idle_program_is_drawn_less_and_less_often_for_viewers(host):
    host.canvas.request_draw(lambda: (host.renderer.render(host.scene, host.camera), host.canvas.request_draw()))
    with Server(host.app) as server, socket_of(server.url) as connection:
        Tab(connection).watch(*SIZE)
        engine = engine_of(host.app)
        until(lambda: (engine.time_to_next_frame(0) or 0) > 0.05, meanwhile=host.app.step)
        assert engine.frame_number == 1


@pytest.mark.slow
def test_a_canvas_that_the_collector_closes_does_not_hang_the_program():
    command = sys.executable, "-m", "pygfx_bridge.collected_program"
    ended = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    assert ended.stdout == "closed: True\n", ended.stderr
