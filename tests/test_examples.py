"""Each example runs as a user would run it; those with a window get a real one, and a real mouse."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from PIL import Image

from support.examples import EXAMPLES, PATIENCE, Example, is_gold, is_red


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


def test_host_texture_draws_the_clicked_ball_over_the_hosts_chequerboard(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "host_texture.py"], cwd=tmp_path, timeout=PATIENCE, check=True)
    with Image.open(tmp_path / "host_texture.png") as picture:
        assert is_gold(picture.getpixel((320, 200)))
        assert [picture.getpixel((x, 20)) for x in (20, 60)] == [(40, 60, 90, 255), (70, 100, 140, 255)]


def test_pick_only_drags_a_disc_that_the_host_draws_with_no_colour_pass(start):
    example = start("pick_only")
    assert example.shows((170, 200), is_red)
    drag = "mousemove 170 200 mousedown 1 mousemove 150 150 mousemove 100 80 mouseup 1"
    assert example.answers(drag) == "let go of tomato; colour passes: 0"
    assert example.shows((100, 80), is_red)
    assert example.shows((170, 200), lambda color: color == (255, 255, 255))
    status, complaints = example.close()  # the bitmap context opens a device of its own, and drivers chatter
    assert (status, "Traceback" in complaints) == (0, False)


def test_views_tells_which_view_each_click_was_in(start):
    example = start("views")
    assert example.shows((400, 370), is_gold)
    assert example.answers("mousemove 120 200 click 1") == "cube in the front view"
    assert example.answers("mousemove 680 200 click 1") == "ball in the top view"
    assert example.answers("mousemove 400 370 click 1") == "button in the overlay view"
    assert example.answers("mousemove 700 370 click 1") == "nothing in the top view"
    assert example.close() == (0, "")
