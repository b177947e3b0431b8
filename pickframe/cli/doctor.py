"""Check the GPU, the display and the touch routes, and make a test pick.

It exits 0 if picking works, with a display or without.
"""

import argparse
import subprocess
import sys
from importlib.util import find_spec

import wgpu

from pickframe import App, DisplayError, GpuError, Mesh, PointerInput, Scene, box
from pickframe_renderer.resources.device import default_gpu, quietly

_TRY_SDL = "import pickframe; app = pickframe.App(pickframe.Scene(), window='sdl'); app.step(); app.close()"
_TRY_QT = "import pickframe, pickframe.qt; pickframe.qt.open_window(pickframe.Scene()).close()"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command has no options."""


def run(options: argparse.Namespace) -> int:
    with quietly():
        adapters = [adapter.info for adapter in wgpu.gpu.enumerate_adapters_sync()]
    for info in adapters:
        _say("adapter", True, _named(info))
    try:
        _pick()
    except (GpuError, wgpu.GPUError) as error:
        _say("picking", False, str(error))
        picks = False
    else:
        _say("picking", True, f"a test click hit its cube, on {_named(default_gpu().device.adapter.info)}")
        picks = True
    has_display = _display(picks)
    if _extra("sdl", "sdl2", "a light window with real touch") and has_display and picks:
        _try_window("sdl window", _TRY_SDL)
    binding = "PySide6" if find_spec("PyQt6") is None else "PyQt6"
    has_qt = _extra("qt", "qtpy" if find_spec(binding) else binding, "touch and pen in a Qt widget")
    if has_qt and has_display and picks:
        _try_window("qt window", _TRY_QT)
    _extra("web", "websockets", "browsers and notebooks")
    _extra("tuio", "pythonosc", "touch tables and walls")
    _extra("mesh", "mapbox_earcut", "OBJ, STL and PLY files, and glTF with Draco or meshopt")
    return 0 if picks else 1


def _say(topic: str, good: bool, text: str) -> None:
    print(f"{'ok' if good else 'NO':4}{topic:11}{text}", flush=True)


def _named(info: dict[str, object]) -> str:
    return f"{info['device']} ({info['backend_type']}{', in software' if info['adapter_type'] == 'CPU' else ''})"


def _pick() -> None:
    scene = Scene()
    cube = scene.add(Mesh(box(), translation=(0.5, 0.5, 0)))
    clicked: list[object] = []
    scene.on("click").subscribe(lambda event: clicked.append(event.target))
    with App(scene, size=(64, 64), headless=True) as app:
        for x, y in (40, 24), (24, 40):
            app.input.push(PointerInput("down", x, y), PointerInput("up", x, y))
        app.step()
    if clicked != [cube, scene]:
        raise GpuError(f"two test clicks hit {clicked}, not a cube and the background. Try another driver.")


def _display(has_gpu: bool) -> bool:
    from pickframe.app.glfw_window import refuse_opengl, require_display

    try:
        require_display()
    except DisplayError as error:
        _say("display", False, str(error))
        return False
    _say("display", True, "windows can be opened")
    try:
        if has_gpu:
            refuse_opengl(default_gpu().is_opengl)
    except GpuError as error:
        _say("window", False, str(error))
    return True


def _extra(name: str, module: str, use: str) -> bool:
    found = find_spec(module) is not None
    _say(name, found, f"installed, for {use}" if found else f'for {use}, run in the clone: pip install ".[{name}]"')
    return found


def _try_window(topic: str, program: str) -> None:
    """Try to open a window in a subprocess, because a toolkit may abort when a library that it needs is missing."""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    cause = (ended.stderr.strip().splitlines() or [f"it ended with status {ended.returncode}"])[-1]
    _say(topic, ended.returncode == 0, "opens" if ended.returncode == 0 else cause)
