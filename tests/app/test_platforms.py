"""The glfw window on a real Wayland compositor, and under what macOS and Windows are documented to do."""

import json
import os
import subprocess
import sys
from itertools import groupby, pairwise
from pathlib import Path

import glfw
import pytest

from support import weston, x11
from support.waiting import PATIENCE

pytestmark = pytest.mark.platform

OCCLUDED = "occluded", "occluded_by_hand", "occluded_host", "occluded_host_by_hand"
OUT_OF_SIGHT = "minimised", "hidden", "minimised_host", "hidden_host"


def run(environment, *names):
    environment = environment | {"WGPU_BACKEND_TYPE": "Vulkan"}
    command = [sys.executable, Path(__file__).with_name("platform_program.py"), *names]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def imitated():
    with x11.xvfb() as xvfb:
        names = "live_resize", "mac_mouse", "click_intervals", "interrupted", "exited", *OCCLUDED
        return run(os.environ | {"DISPLAY": xvfb}, *names)


@pytest.fixture(scope="module")
def wayland():
    with x11.xvfb() as xvfb, weston.weston(xvfb) as environment:
        return run(environment, "fullscreen", *OUT_OF_SIGHT)


@pytest.mark.parametrize("name", OUT_OF_SIGHT)
def test_on_wayland_frames_timers_and_closing_go_on_in_a_window_that_cannot_be_seen(wayland, name):
    assert wayland[name] == {"platform": glfw.PLATFORM_WAYLAND, "draws": 17, "closed": True}


def test_a_full_screen_window_gives_the_app_the_monitors_size(wayland):
    assert wayland["fullscreen"] == [weston.WIDTH, weston.HEIGHT]


@pytest.mark.parametrize("name", OCCLUDED)
def test_a_still_frame_that_the_surface_refuses_is_tried_until_it_is_shown(imitated, name):
    assert len(imitated[name]) == 5


@pytest.mark.parametrize("name", ["occluded", "occluded_by_hand", "occluded_host"])
def test_the_tries_do_not_spin(imitated, name):
    """A slow machine only makes the pauses longer. A new window's own events may bring a try forward."""
    assert max(later - earlier for earlier, later in pairwise(imitated[name])) > 0.08


def test_a_live_resize_is_drawn_at_each_size_and_the_window_outlives_the_callback_that_closes_it(imitated):
    told = [each for each, _ in groupby(imitated["live_resize"])]  # the animation may show a size twice
    assert told == ["grab", [200, 200], [220, 220], "let go", "destroyed"]


def test_on_macos_a_window_without_the_focus_asks_where_the_cursor_is_and_one_with_it_goes_by_its_moves(imitated):
    told = imitated["mac_mouse"]
    assert (told["unfocused"], told["scrolled at"], told["focused"]) == ([90, 70], [90, 70], [10, 20])


def test_on_macos_sixty_points_of_a_trackpad_are_a_notch_and_so_is_each_step_of_a_wheel(imitated):
    assert sum(imitated["mac_mouse"]["swipe"]) == pytest.approx(-100)
    assert imitated["mac_mouse"]["wheel"] == [-100, 100, -100]


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_on_windows_and_macos_clicks_have_the_systems_times(imitated, platform):
    assert imitated["click_intervals"][platform] == pytest.approx([0, 0.75])


def test_ctrl_c_or_a_signal_handlers_exit_ends_the_run_although_the_mouse_moves_just_after_it(imitated):
    assert (imitated["interrupted"], imitated["exited"]) == ("KeyboardInterrupt", "SystemExit")
