"""The ImGui example shares a real window and a real mouse between its panel and its scene."""

import os
import subprocess
import sys
from contextlib import ExitStack

from support.examples import EXAMPLES, Example, environment, is_gold, is_red
from support.waiting import PATIENCE

BALL, NAME, COLOURS, GOLD, BLANK = "420 200", "130 56", "100 80", "100 122", "225 97"
BELOW_THE_PANEL = 150, 140


def is_dark(color):
    return max(color) < 80


def test_the_panel_keeps_its_input_and_a_drag_from_the_scene_crosses_it(xvfb, tmp_path):
    with ExitStack() as cleanup:
        example = Example("imgui_panel", xvfb, tmp_path, cleanup)

        def heard(words, count):
            """Whatever leaked to the scene before these words would come first."""
            example.xdotool(words)
            return [example.lines.get(timeout=PATIENCE) for _ in range(count)]

        assert example.shows((420, 200), is_red)
        assert example.shows((225, 97), is_dark)
        assert heard(f"mousemove {BALL} key a", 1) == ["key_down a"]

        # With no pause, the move, the press and the typing all come before ImGui knows of any of them.
        example.xdotool(f"mousemove {BLANK} click --delay 0 4 mousemove {NAME} mousedown 1 mouseup 1 key --delay 0 s")
        example.xdotool(f"mousemove {COLOURS} click 1")
        assert example.shows(BELOW_THE_PANEL, is_dark)
        example.xdotool(f"mousemove {GOLD} click 1")  # on the popup, outside the panel
        assert example.shows((420, 200), is_gold)
        assert example.shows(BELOW_THE_PANEL, lambda color: not is_dark(color))
        example.xdotool(f"mousemove {COLOURS} click 1")
        assert example.shows(BELOW_THE_PANEL, is_dark)
        example.xdotool(f"mousemove {BALL} click 1")  # which only closes the popup
        assert example.shows(BELOW_THE_PANEL, lambda color: not is_dark(color))

        assert heard(f"mousemove {BLANK} mousemove {BALL} mousedown 1", 1) == ["pointer_down balls"]
        assert heard("mousemove 300 100 mousemove 200 90 mouseup 1", 1) == ["pointer_up balls"]
        assert example.shows((200, 125), is_gold)
        assert heard("mousemove 500 300 click 4 key b", 2) == ["wheel the background", "key_down b"]
        status, complaints = example.close()
        assert (status, "Traceback" in complaints) == (0, False)


# In a process of its own, since importing imgui_bundle changes which glfw library every later window loads.
FINGERS = """
from imgui_panel import ImguiGate, imgui, pf

imgui.create_context()
io = imgui.get_io()
io.display_size = 320, 240
io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
imgui.new_frame()
imgui.set_next_window_pos((0, 0))
imgui.set_next_window_size((120, 240))
imgui.begin("panel")
imgui.end()
imgui.render()
gate = ImguiGate()
gate.note_frame()
print([gate(pf.PointerInput("down", x, 100, device="touch")) for x in (80, 250)])
"""


def test_the_panel_also_keeps_fingers_which_imgui_never_hears_of(tmp_path):
    command, env = [sys.executable, "-c", FINGERS], environment()
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(EXAMPLES), env.get("PYTHONPATH")]))
    assert subprocess.check_output(command, cwd=tmp_path, env=env, timeout=PATIENCE, text=True) == "[False, True]\n"
