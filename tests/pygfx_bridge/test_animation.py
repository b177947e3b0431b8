"""Replays of a pygfx program that animates in its own draw function."""

import re

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.pygfx_scenes import flat_camera, scene_of, tile
from support.stage import told, trace


@pytest.fixture
def program(make_host):
    """It moves a car by more than its length in each frame, before or after drawing it."""

    def make(step=20, moves_after=False):
        host = make_host(scene_of(car := tile("car", -140, size=8, color="red")), flat_camera())

        def animate():
            car.local.x += step * (not moves_after)
            host.drawn_at = 100 + car.local.x
            host.renderer.render(host.scene, host.camera, flush=False)
            host.renderer.render(scene_of(), host.camera)
            car.local.x += step * moves_after

        host.canvas.request_draw(animate)
        host.car, host.clicks = car, trace(host.node(car), "click")
        return host

    return make


def record(host, log, lead_in, by_driver=False):
    for _ in range(lead_in):
        host.draw()
    with host.app.record(log):
        for _ in range(2):
            for _ in range(4):
                host.draw()
            at = host.drawn_at, 75
            Driver(host.app).tap(at) if by_driver else host.mouse(("down", *at), ("up", *at))
        host.app.step()


@pytest.mark.parametrize("moves_after", [False, True])
@pytest.mark.parametrize(("lead_in", "by_driver"), [(0, False), (2, False), (2, True)])
def test_a_replay_runs_the_animation_as_the_recording_did(program, tmp_path, lead_in, by_driver, moves_after):
    record(host := program(moves_after=moves_after), log := tmp_path / "log.jsonl", lead_in, by_driver)
    (fresh := program(moves_after=moves_after)).app.replay(log, check=True)
    assert told(host.clicks) == told(fresh.clicks) == "click car, click car"
    assert fresh.car.local.x == host.car.local.x
    with pytest.raises(AssertionError, match="expected pointer_down on '/car'"):
        program(step=2).app.replay(log, check=True)


@pytest.mark.parametrize("moves_after", [False, True])
def test_the_driver_runs_the_animation_and_presses_the_car_where_it_is(program, tmp_path, moves_after):
    (host := program(step=10, moves_after=moves_after)).draw()
    driver = Driver(host.app)
    driver.wait(0.2)
    assert host.car.local.x == -140 + 10 * (1 + 6)
    host.car.add_event_handler(lambda _: None, "click")
    assert host.renderer.get_pick_info((30, 75))["world_object"] is host.car
    with host.app.record(log := tmp_path / "log.jsonl"):
        driver.tap("car")
        driver.down("car")
        driver.up()
    (fresh := program(step=10, moves_after=moves_after)).app.replay(log, check=True)
    assert told(host.clicks) == told(fresh.clicks) == "click car, click car"
    assert fresh.car.local.x == host.car.local.x


def test_input_before_the_first_frame_does_not_put_a_replays_animation_ahead(program, tmp_path):
    host, fresh = program(), program()
    with host.app.record(log := tmp_path / "log.jsonl"):
        for x in range(4):
            host.mouse(("move", x, 9))
        host.mouse(("down", host.drawn_at, 75), ("up", host.drawn_at, 75))
    fresh.app.replay(log, check=True)
    assert (told(fresh.clicks), fresh.car.local.x) == ("click car", host.car.local.x)


def test_a_resting_mouse_sees_the_car_pass_in_a_replay_too(program, tmp_path):
    host, fresh = program(), program()
    recorded, replayed = (trace(each.node(each.car), "pointer_over", "pointer_out") for each in (host, fresh))
    with host.app.record(log := tmp_path / "log.jsonl"):
        host.mouse(("move", 60, 75))
        for _ in range(7):
            host.draw()
    fresh.app.replay(log)
    assert told(recorded) == told(replayed) == "over car, out car"


def test_a_snapshot_during_a_replay_shows_the_scene(program, tmp_path):
    record(program(step=12), log := tmp_path / "log.jsonl", lead_in=5)
    host, colors = program(step=12), set()

    def look(_):
        if host.car.local.x > -90:
            colors.add(tuple(host.app.snapshot()[75, round(host.drawn_at), :3].tolist()))

    host.app.frames.subscribe(look)
    host.app.replay(log, check=True)
    assert colors == {(255, 0, 0)}


def begin_later(log, frames):
    log.write_text(re.sub(r'(?<="host_frames": )\d+', lambda count: str(frames + int(count[0])), log.read_text()))


@pytest.mark.slow
@pytest.mark.parametrize(("step", "earlier", "run"), [(1, 70, 70), (0, 10**9, 11 * 3), (1, 10**9, 2 * 3)])
def test_a_replay_runs_the_frames_before_the_recording_unless_they_change_nothing_or_would_take_hours(
    program, tmp_path, monkeypatch, caplog, step, earlier, run
):
    monkeypatch.setattr("pickframe.pygfx.lead_in._STRIDE", 3)
    record(program(step), log := tmp_path / "log.jsonl", lead_in=1)
    begin_later(log, earlier)
    host, begun = program(step), []
    host.car.local.x = -90
    host.canvas.add_event_handler(begun.append, "before_draw")
    host.app.replay(log)
    assert (len(begun), host.car.local.x) == (11 + run, -90 + step * len(begun))
    assert caplog.text.count("so what it animates is elsewhere") == (step * earlier > 70)


def test_a_count_of_frames_that_falls_is_refused_before_any_is_run(program, tmp_path):
    record(program(), log := tmp_path / "log.jsonl", lead_in=0)
    log.write_text(log.read_text().replace('"host_frames": 2}', '"host_frames": 2000000}'))
    with pytest.raises(pf.LogError, match="host_frames cannot fall, and an earlier pick has 2000000"):
        (host := program()).app.replay(log)
    assert host.car.local.x == -140


@pytest.mark.parametrize("is_driven", [False, True])
def test_a_replay_runs_the_frame_before_a_resize_at_the_old_size(make_host, tmp_path, is_driven):
    def program():
        host = make_host(scene_of(), flat_camera())
        host.widths = []

        def draw():
            host.widths.append(host.renderer.logical_size[0])
            host.renderer.render(host.scene, host.camera)

        host.canvas.request_draw(draw)
        return host

    with (host := program()).app.record(log := tmp_path / "log.jsonl"):
        if is_driven:
            Driver(host.app).wait(0.07)
            Driver(host.app).resize((300, 150))
        else:
            host.draw(), host.draw()
            host.canvas.set_logical_size(300, 150)
            host.draw()
    (fresh := program()).app.replay(log, check=True)
    assert fresh.widths == host.widths
    assert set(host.widths) == {200, 300}


def test_a_press_that_comes_with_a_resize_is_replayed_in_the_picture_of_the_old_size(make_host, tmp_path):
    """The edge lies between two texels of the old picture, and within the pressed one of a picture of the new size."""
    host, fresh = (make_host(scene_of(tile("card", size=40.4)), flat_camera()) for _ in range(2))
    presses = [trace(each.node(each.scene.children[0]), "pointer_down") for each in (host, fresh)]
    with host.app.record(log := tmp_path / "log.jsonl"):
        host.draw()
        host.canvas.set_logical_size(400, 300)
        host.app.input.push(*(pf.PointerInput(phase, 240.1, 150) for phase in ("down", "up")))
        host.draw()
    fresh.app.replay(log, check=True)
    assert presses[0] == presses[1] == []
