"""Each example runs as a user would run it; those with a window get a real one, and a real mouse."""

import ast
import re
import runpy
import subprocess
import sys
from contextlib import ExitStack

import pytest
from PIL import Image

import pickframe as pf
from pickframe.testing import Driver
from support.examples import EXAMPLES, Example, is_gold, is_red
from support.waiting import PATIENCE


@pytest.fixture
def start(xvfb, tmp_path):
    with ExitStack() as cleanup:
        yield lambda name: Example(name, xvfb, tmp_path, cleanup)


def test_host_canvas_shows_what_an_asyncio_task_does_after_a_click(start):
    example = start("host_canvas")
    assert example.shows((320, 200), is_red)
    assert example.answers("mousemove 320 200 click 1") == "the cube is gold"
    assert example.shows((320, 200), is_gold)
    assert example.close() == (0, "")


@pytest.mark.slow
def test_host_texture_draws_the_clicked_ball_over_the_hosts_chequerboard(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "host_texture.py"], cwd=tmp_path, timeout=PATIENCE, check=True)
    with Image.open(tmp_path / "host_texture.png") as picture:
        assert is_gold(picture.getpixel((320, 200)))
        assert [picture.getpixel((x, 20)) for x in (20, 60)] == [(40, 60, 90, 255), (70, 100, 140, 255)]


def test_own_renderer_drags_what_its_own_shader_draws_and_zooms_its_own_camera(start):
    example = start("own_renderer")
    assert example.shows((170, 200), is_red)
    drag = "mousemove 170 200 mousedown 1 mousemove 150 150 mousemove 100 80 mouseup 1"
    assert example.answers(drag) == "let go of red; colour passes: 0"
    assert example.shows((100, 80), is_red)
    assert example.shows((170, 200), lambda color: max(color) < 100)
    assert (
        example.answers("mousemove 600 380 click --repeat 5 --delay 20 5 click 1")
        == "let go of nothing; colour passes: 0"
    )
    assert example.shows((184, 126), is_red)
    assert example.answers("mousemove 184 126 click 1") == "let go of red; colour passes: 0"
    status, complaints = example.close()  # drivers chatter when a program opens a device of its own
    assert (status, "Traceback" in complaints) == (0, False)


def test_own_renderer_replays_headless_though_it_moved_its_own_camera(make_app, tmp_path):
    example, log = runpy.run_path(str(EXAMPLES / "own_renderer.py")), tmp_path / "session.jsonl"

    def begin():
        device = make_app(pf.Scene()).device
        renderer = example["Renderer"](device, "rgba8unorm-srgb")
        return renderer, make_app(renderer.scene, size=(640, 400), device=device, draw=False)

    renderer, app = begin()
    with app.record(log):
        for distance, name in (5, "red"), (12, "teal"):
            renderer.look(distance, 640 / 400)
            Driver(app).drag(name, by=(20, -60))
    again, app = begin()
    app.replay(log, check=True)
    assert [node.translation for node in again.things] == [node.translation for node in renderer.things]
    assert [node.translation[1] > 0.3 for node in again.things] == [True, False, True]


def test_views_tells_which_view_each_click_was_in(start):
    example = start("views")
    assert example.shows((400, 370), is_gold)
    assert example.answers("mousemove 120 200 click 1") == "cube in the front view"
    assert example.answers("mousemove 680 200 click 1") == "ball in the top view"
    assert example.answers("mousemove 400 370 click 1") == "button in the overlay view"
    assert example.answers("mousemove 700 370 click 1") == "nothing in the top view"
    assert example.close() == (0, "")


def lasso(start, *corners):
    """For xdotool. A sideways scroll between the moves keeps them from being merged, however slow the frames are."""
    steps = (f"mousemove {at} click 7" for at in corners)
    return f"mousemove {start} mousedown 3 {' '.join(steps)} mouseup 3"


def test_pygfx_scene_drags_and_lassos_cubes_and_orbits_only_from_the_background(start):
    example = start("pygfx_scene")
    assert example.shows((160, 200), is_red)
    example.xdotool("mousemove 160 200 mousedown 1 mousemove 160 150 mousemove 160 80 mouseup 1")
    assert example.shows((160, 80), is_red)
    example.xdotool(lasso("400 130", "420 120", "600 120", "600 280", "400 280"))
    assert example.shows((480, 200), is_gold), "neither drag has moved the camera"
    example.xdotool("mousemove 320 370 mousedown 1 mousemove 400 370 mousemove 600 370 mouseup 1")
    assert example.shows((480, 200), lambda color: max(color) < 60)
    status, complaints = example.close()  # pygfx opens the device, and drivers chatter
    assert (status, "Traceback" in complaints) == (0, False)


def test_pygfx_scene_and_its_test_add_fewer_than_fifteen_lines_to_a_plain_pygfx_program():
    lines = (EXAMPLES / "pygfx_scene.py").read_text().splitlines()
    plain = "\n".join(line for line in lines if not line.endswith("# +"))
    assert not re.search(r"pickframe|pf\.|bridge|root", plain)
    test = ast.parse((EXAMPLES / "test_pygfx_scene.py").read_text()).body[1:]
    assert len(lines) - len(plain.splitlines()) + sum(each.end_lineno - each.lineno + 1 for each in test) < 15


def test_fastplotlib_points_lassos_points_and_clicks_a_pixel(start):
    example = start("fastplotlib_points")
    assert example.shows((200, 200), is_red)
    assert example.answers("mousemove 600 205 click 1") == "pixel 2 2"
    told = example.answers(lasso("100 100", "115 100", "300 100", "300 300", "100 300"))
    assert 1000 < int(told.removesuffix(" points")) < 4000
    assert example.shows((200, 200), is_gold)
    status, complaints = example.close()
    assert (status, "Traceback" in complaints) == (0, False)
