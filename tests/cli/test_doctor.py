import os
import subprocess
import sys

from support.waiting import PATIENCE


def doctor(before="", **variables):
    """The exit status, and the verdict and text of each topic."""
    program = f"{before}\nimport sys; from pickframe.cli import main; sys.exit(main(['doctor']))"
    environment = os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | variables
    ended = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.stderr == ""
    return ended.returncode, {line[4:15].strip(): (line[:2], line[15:]) for line in ended.stdout.splitlines()}


def test_it_exits_0_without_a_display_and_gives_the_cure_for_that():
    status, said = doctor()
    assert (status, said["picking"][0], said["display"][0]) == (0, "ok", "NO")
    assert "Vulkan" in said["picking"][1]
    assert "xvfb-run" in said["display"][1]


def test_with_a_display_and_every_extra_all_is_well(xvfb):
    status, said = doctor(DISPLAY=xvfb)
    assert status == 0
    assert {topic: verdict for topic, (verdict, _) in said.items()} == dict.fromkeys(
        ("adapter", "picking", "display", "sdl", "sdl window", "qt", "qt window", "web", "tuio", "mesh"), "ok"
    )


def test_on_opengl_it_warns_of_the_glfw_window_and_names_the_missing_extras(xvfb):
    hide = "import sys; sys.modules.update(dict.fromkeys(['PySide6', 'PyQt6', 'sdl2', 'pythonosc']))"
    status, said = doctor(hide, DISPLAY=xvfb, WGPU_BACKEND_TYPE="OpenGL")
    assert status == 0
    assert "mesa-vulkan-drivers" in said["window"][1]
    assert '".[sdl]"' in said["sdl"][1]
    assert '".[qt]"' in said["qt"][1]
    assert '".[tuio]"' in said["tuio"][1]


def test_it_exits_1_without_an_adapter_and_gives_the_cure():
    status, said = doctor(VK_ICD_FILENAMES="none.json", VK_DRIVER_FILES="none.json")
    assert (status, said["picking"][0]) == (1, "NO")
    assert "mesa-vulkan-drivers" in said["picking"][1]
