"""A checked replay compares where input has sent a pygfx program's cameras."""

import itertools

import pygfx as gfx
import pytest

import pickframe as pf
from pickframe.testing import Driver, ReplayMismatch
from pickframe_input import Log
from pickframe_input.rendercanvas_adapter import flush_events
from support.pygfx_scenes import flat_camera, scene_of, tile

SKIPPED = "that move was not compared"


@pytest.fixture
def program(make_host):
    """Its GUI takes the presses at the bottom, and puts the camera back as the next frame ends."""

    def make(controller=gfx.PanZoomController, drift=lambda: 0, resets=True, **options):
        host, clicks = make_host(scene_of(), flat_camera()), []
        home, host.controller = host.camera.get_state(), controller(host.camera, **options)
        host.controller.register_events(host.renderer)

        def toolbar(event):
            event["stop_propagation"] = is_over = event["y"] > 140
            clicks.extend([event] * (is_over and resets))

        def draw():
            host.camera.local.x += drift()
            host.renderer.render(host.scene, host.camera)
            if clicks:
                host.camera.set_state(home)
                clicks.clear()

        host.canvas.add_event_handler(toolbar, "pointer_down", "pointer_up", order=-99)
        host.canvas.request_draw(draw)
        host.draw()
        return host

    return make


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


def pause(host):
    host.app.step(0.3)
    for _ in range(5):
        host.draw()


@pytest.mark.parametrize("fault", [{"enabled": False}, {"resets": False}])
def test_a_broken_controller_or_button_fails_though_the_camera_ends_where_it_began(program, log, caplog, fault):
    with (host := program()).app.record(log):
        host.mouse(("wheel", 20, 20, 300))
        pause(host)
        host.mouse(("down", 9, 145), ("up", 9, 145))
    program().app.replay(log, check=True)
    assert SKIPPED not in caplog.text
    gesture = "a turn of the wheel" if "enabled" in fault else "input to the host's GUI"
    with pytest.raises(ReplayMismatch, match=f"after {gesture}: the corners of the camera of view 0"):
        program(**fault).app.replay(log, check=True)


def test_a_camera_that_input_should_have_left_alone_fails(program, log):
    with (host := program(enabled=False)).app.record(log):
        Driver(host.app).drag((20, 20), by=(30, 0), device="touch", steps=1)
    with pytest.raises(ReplayMismatch, match="the camera of view 0"):
        program().app.replay(log, check=True)


@pytest.mark.parametrize("controller", [gfx.PanZoomController, gfx.TrackballController])
def test_what_follows_a_damped_move_at_once_ends_as_it_did(program, log, controller):
    with (host := program(controller, damping=1e6)).app.record(log):
        host.mouse(("wheel", 20, 20, 300))
        host.mouse(("down", 9, 145), ("up", 9, 145))
        host.mouse(("down", 20, 20), ("move", 90, 20))
        host.mouse(("move", 90, 90), ("up", 90, 90))
    (again := program(controller, damping=1e6)).app.replay(log, check=True)
    assert (host.camera.width, host.camera.local.matrix) == (200, pytest.approx(again.camera.local.matrix))
    host.mouse(("wheel", 20, 20, 300))
    assert host.camera.width == pytest.approx(200, abs=1)


def test_a_move_that_the_program_animates_through_its_controller_is_not_damped(program, log):
    def zoom(host):
        host.app.signals("zoom").subscribe(lambda by: host.controller.zoom(by, (0, 0, 200, 150), animate=True))
        return host

    with (host := zoom(program(damping=1e6))).app.record(log):
        host.app.signal("zoom", 1)
        host.draw()
    (again := zoom(program(damping=1e6))).app.replay(log, check=True)
    Driver((driven := zoom(program(damping=1e6))).app).signal("zoom", 1)
    Driver(driven.app).wait(0.04)
    assert [each.camera.width for each in (host, again, driven)] == pytest.approx([100] * 3)


def test_a_trackball_takes_the_same_way_though_several_moves_came_in_a_frame(program, log):
    with (host := program(gfx.TrackballController)).app.record(log):
        host.mouse(("down", 20, 20))
        for x, y in (90, 20), (90, 90):
            host.canvas.submit_event({"event_type": "pointer_move", "x": x, "y": y, "button": 0, "buttons": (1,)})
            flush_events(host.canvas)
        host.mouse(("up", 90, 90))
    (again := program(gfx.TrackballController)).app.replay(log, check=True)
    assert again.camera.local.matrix == pytest.approx(host.camera.local.matrix)


@pytest.mark.slow
def test_a_move_that_would_end_as_the_window_is_resized_waits_for_a_frame_of_the_new_size(program, log):
    with (host := program()).app.record(log):
        host.mouse(("wheel", 20, 20, 300))
        host.app.step(0.3)
        for width in range(210, 270, 10):
            host.canvas.set_logical_size(width, 150)
            host.draw()
            host.draw()
        pause(host)
    program().app.replay(log, check=True)
    with pytest.raises(ReplayMismatch, match="the camera of view 0"):
        program(enabled=False).app.replay(log, check=True)


def test_a_camera_that_was_moved_before_the_recording_is_compared_once_it_is_back(program, log, caplog):
    (host := program(damping=0)).drag((20, 20), (60, 20))
    with host.app.record(log):
        host.mouse(("down", 9, 145), ("up", 9, 145))
        pause(host)
        host.mouse(("wheel", 20, 20, 300))
    program().app.replay(log, check=True)
    assert SKIPPED in caplog.text
    with pytest.raises(ReplayMismatch):
        program(enabled=False).app.replay(log, check=True)


@pytest.mark.parametrize(("listener", "pan"), [("click", -30), ("pointer_down", 0)])
def test_a_mouse_drag_from_an_object_pans_alike_in_a_window_a_replay_and_a_test(program, log, listener, pan):
    live, again, driven = hosts = [program() for _ in range(3)]
    for host in hosts:
        host.scene.add(button := tile("button"))
        host.node(button).on(listener).subscribe(print)
        host.draw()
    with live.app.record(log):
        live.drag((100, 75), (130, 75))
    again.app.replay(log, check=True)
    Driver(driven.app).drag("button", by=(30, 0), steps=1)
    assert [host.camera.local.x for host in hosts] == pytest.approx([pan] * 3)


def test_a_mismatch_does_not_blame_the_frames_that_came_before_the_recording(make_host, log):
    def program(pans):
        host, minimap = make_host(scene_of(), flat_camera()), flat_camera()
        gfx.PanZoomController(host.camera, enabled=pans, register_events=host.renderer)

        def draw():
            host.renderer.render(host.scene, host.camera, flush=False)
            host.renderer.render(host.scene, minimap, rect=(0, 0, 40, 30))

        host.canvas.request_draw(draw)
        return host

    (host := program(pans=True)).draw()
    with host.app.record(log):
        host.mouse(("wheel", 99, 99, 300))
    with pytest.raises(ReplayMismatch, match="the camera of view 0") as caught:
        program(pans=False).app.replay(log, check=True)
    assert not hasattr(caught.value, "__notes__")


def test_a_camera_that_goes_on_by_itself_is_not_compared(program, log):
    speeds = itertools.chain([0], itertools.repeat(3))
    with (host := program(drift=lambda: next(speeds))).app.record(log):
        host.mouse(("wheel", 20, 20, 300))
        pause(host)
    assert "cameras" not in log.read_text()


def test_a_camera_that_a_held_key_moves_by_real_time_is_not_compared(program, log):
    with (host := program(gfx.FlyController)).app.record(log):
        host.canvas.submit_event({"event_type": "key_down", "key": "w", "modifiers": ()})
        host.drag((20, 20), (60, 20))
    assert "cameras" not in log.read_text()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("field", "value"), [("x", float("nan")), ("x", 1e300), ("scale", 0)])
def test_a_camera_that_a_handler_breaks_does_not_stop_the_recording(program, log, field, value):
    host = program(enabled=False)
    host.app.scene.on("wheel").subscribe(lambda _: setattr(host.camera.local, field, value))
    with host.app.record(log):
        host.app.input.push(pf.WheelInput(20, 20, 0, 0))
        host.app.step()
    assert ("cameras" in log.read_text(), Log(log).frames) == (False, 1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"to"', '"too"', "list of 3 corners"),
        ("[[-100.0", '[["x"', "corner must be"),
        ('{"0": ', '{"1": 1, "0": ', "obj"),
    ],
)
def test_a_move_that_was_edited_into_nonsense_is_refused(program, log, old, new, cause):
    with (host := program()).app.record(log):
        host.mouse(("wheel", 20, 20, 300))
    log.write_text(log.read_text().replace(old, new))
    with pytest.raises(pf.LogError, match=cause):
        host.app.replay(log)
