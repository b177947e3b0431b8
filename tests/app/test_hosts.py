"""Apps on canvases and loops that the host owns."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rendercanvas.offscreen import RenderCanvas

import pickframe as pf
from pickframe.testing import RuleChecker
from support.stage import PRESS, A, B, card, flat_scene, three_cards, told, trace
from support.waiting import PATIENCE

HERE = Path(__file__).parent


def run(program, *kinds, **variables):
    """What a program of host_programs.py wrote to stderr; it must reach its end."""
    command = [sys.executable, HERE / "host_programs.py", program, *kinds]
    env = os.environ | variables
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (ended.returncode, ended.stdout) == (0, "done\n"), ended.stderr
    # rendercanvas's own timer thread can outlive Qt as the process ends, and says so.
    return "".join(line for line in ended.stderr.splitlines(True) if not line.startswith("Error in CallLaterThread"))


@pytest.fixture
def desktop(xvfb, tmp_path):
    tmp_path.chmod(0o700)
    return {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan", "QT_QPA_PLATFORM": "xcb", "XDG_RUNTIME_DIR": str(tmp_path)}


@pytest.mark.parametrize("kind", ["glfw", "qt"])
@pytest.mark.parametrize("program", ["sleeps_and_wakes", "host_draws"])
def test_in_the_hosts_loop_an_app_sleeps_wakes_for_edits_input_and_timers_and_closes_cleanly(desktop, program, kind):
    assert run(program, kind, **desktop) == ""


@pytest.mark.parametrize("kind", ["glfw", "qt"])
@pytest.mark.parametrize("program", ["closed_by_a_handler", "closed_by_a_thread"])
def test_run_on_a_hosts_canvas_returns_when_the_app_is_closed(desktop, program, kind):
    assert run(program, kind, **desktop) == ""


@pytest.mark.parametrize("kind", ["own", "glfw", "qt"])
@pytest.mark.parametrize("program", ["lost_while_running", "lost_before_running"])
def test_run_raises_a_gpu_error_when_the_device_is_destroyed(desktop, program, kind):
    assert "Traceback" not in run(program, kind, **desktop)


@pytest.mark.gpu
@pytest.mark.slow
def test_every_use_of_a_destroyed_device_is_a_gpu_error_and_the_scene_lives_on():
    assert "Traceback" not in run("lost_at_every_entry", "headless", "offscreen")


@pytest.mark.gpu
def test_an_offscreen_canvas_shows_the_picture_at_its_own_size_as_that_changes():
    canvas = RenderCanvas(size=(320, 240), pixel_ratio=2)
    with pf.App(flat_scene(card("a", A, color="tomato")), canvas=canvas) as app:
        for size in [(320, 240), (200, 100)]:
            canvas.set_logical_size(*size)
            picture = np.asarray(canvas.draw(), int)
            assert (app.size, app.pixel_ratio) == (size, 2)
            assert np.abs(picture - app.snapshot()).max() <= 1


@pytest.mark.gpu
def test_an_offscreen_canvas_gives_its_events_and_closing_it_cancels_the_press_and_closes_the_app():
    canvas, scene = RenderCanvas(size=(320, 240)), three_cards()
    app, events = pf.App(scene, canvas=canvas), trace(scene, *PRESS)
    rules = RuleChecker(app)
    for kind, (x, y) in [("pointer_down", A), ("pointer_up", A), ("pointer_down", B)]:
        canvas.submit_event({"event_type": kind, "x": x, "y": y, "button": 1, "buttons": (), "modifiers": ()})
    app.step()
    canvas.close()
    rules.assert_at_rest()
    assert (told(events), app.closed) == ("down a, up a, click a, down b, cancel b", True)


def test_a_host_that_only_steps_when_something_happens_still_has_a_real_clock(desktop):
    assert run("host_keeps_real_time", "glfw", **desktop) == ""


def test_closing_an_app_leaves_a_later_one_on_the_same_canvas_drawing():
    canvas = RenderCanvas(size=(40, 30))
    old = pf.App(pf.Scene(background="red"), canvas=canvas)
    with pf.App(pf.Scene(background="blue"), canvas=canvas):
        old.close()
        assert np.asarray(canvas.draw())[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize("source", [object(), pf.TuioSource])
def test_attaching_what_is_no_source_says_what_one_is(make_app, source):
    with pytest.raises(TypeError, match=r"start\(push\) and stop\(\)"):
        make_app(pf.Scene()).input.attach(source)
