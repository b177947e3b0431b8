import os
import subprocess
import sys
from importlib.metadata import metadata

import numpy as np
import pytest

import pickframe as pf
from support.distribution import from_chromium
from support.waiting import PATIENCE


def doctor(before="", **variables):
    """The exit status, and the verdict and text of each topic."""
    program = f"{before}\nimport sys; from pickframe.cli import main; sys.exit(main(['doctor']))"
    environment = os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | variables
    ended = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.stderr == ""
    return ended.returncode, {line[4:17].strip(): (line[:2].strip(), line[17:]) for line in ended.stdout.splitlines()}


def test_it_exits_0_without_a_display_and_gives_the_cure_for_that(command):
    status, out, _ = command("doctor")
    assert status == 0
    assert "picks agree with the picture" in out
    assert "xvfb-run" in out
    assert all(f" {extra} extra " in out for extra in metadata("pickframe").get_all("Provides-Extra"))


@pytest.mark.platform
@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [(lambda picture: np.roll(picture, 3, axis=1), "picks differ"), (np.zeros_like, "the picture lacks")],
    ids=["shifted", "blank"],
)
def test_a_picture_that_is_not_what_is_picked_fails(command, monkeypatch, spoil, complaint):
    snapshot = pf.App.snapshot
    monkeypatch.setattr(pf.App, "snapshot", lambda app: spoil(snapshot(app)))
    status, out, _ = command("doctor")
    assert status == 1
    assert complaint in out


def test_the_report_names_no_folder_and_no_host(command, monkeypatch):
    def fail(*arguments, **options):
        raise pf.GpuError(r"'/home/my name/lib/a.so' and C:\Users\my name\b.dll failed on private-host:0, in I/O")

    monkeypatch.setattr(pf, "App", fail)
    monkeypatch.setattr("pickframe.cli.doctor.desktops", fail)
    monkeypatch.setenv("DISPLAY", "private-host:0")
    assert "'.../a.so' and .../b.dll failed on HOST:0, in I/O" in command("doctor")[1]


def test_with_a_display_and_every_extra_each_window_takes_frames(xvfb):
    status, said = doctor(DISPLAY=xvfb)
    assert (status, [topic for topic, (verdict, _) in said.items() if verdict == "NO"]) == (0, [])
    assert all("took 10 frames" in said[f"{kind} window"][1] for kind in ("glfw", "sdl", "qt", "pyqt"))
    assert "App(scene)" in said["sdl window"][1]


def test_on_opengl_it_warns_of_the_glfw_window_and_names_the_missing_extras(xvfb):
    hide = "import sys; sys.modules.update(dict.fromkeys(['PySide6', 'PyQt6', 'sdl2', 'pythonosc']))"
    status, said = doctor(hide, DISPLAY=xvfb, WGPU_BACKEND_TYPE="OpenGL")
    assert (status, said["glfw window"][0]) == (0, "NO")
    assert "mesa-vulkan-drivers" in said["glfw window"][1]
    assert "App(scene)" in said["glfw window"][1]
    assert all(f'".[{extra}]"' in said[f"{extra} extra"][1] for extra in ("sdl", "qt", "tuio"))


def test_an_adapter_that_cannot_present_fails_in_glfw_with_the_cure_and_works_in_sdl(xvfb):
    hide = "import sys; sys.modules.update(dict.fromkeys(['PySide6', 'PyQt6']))"
    _, said = doctor(hide, DISPLAY=xvfb, VK_ICD_FILENAMES=from_chromium("vk_swiftshader_icd.json"))
    assert [said[topic][0] for topic in ("picture", "glfw window", "sdl window")] == ["ok", "NO", "ok"]
    assert "WGPUPY_WGPU_ADAPTER_NAME" in said["glfw window"][1]


def test_it_exits_1_without_an_adapter_and_gives_the_cure():
    status, said = doctor(VK_ICD_FILENAMES="none.json", VK_DRIVER_FILES="none.json")
    assert (status, said["device"][0]) == (1, "NO")
    assert "mesa-vulkan-drivers" in said["device"][1]
