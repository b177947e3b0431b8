"""Check the GPU, picking, the windows and the extras, and print a report to paste into an issue.

Each kind of window opens for a moment. The report names no file, user or host. The exit status is 0 if picking works,
with a display or without.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from typing import Literal

import wgpu

from pickframe import DisplayError, GpuError
from pickframe.app.app import default_toolkit
from pickframe.app.display import desktops
from pickframe_renderer.resources.device import default_gpu, quietly

from .pick_checks import check_clicks, check_picture

_EXTRAS = {
    "sdl": ("sdl2 sdl2dll", "a light window with real touch"),
    "qt": ("PySide6 qtpy", "touch and pen in a PySide6 widget"),
    "pyqt": ("PyQt6 qtpy", "touch and pen in a PyQt6 widget"),
    "web": ("websockets anywidget", "browsers and notebooks"),
    "tuio": ("pythonosc", "touch tables and walls"),
    "mesh": ("mapbox_earcut DracoPy meshopt charset_normalizer", "OBJ, STL, PLY and compressed glTF files"),
    "pygfx": ("pygfx", "picking in pygfx and fastplotlib"),
}
_PACKAGES = "wgpu", "rendercanvas", "numpy", "glfw", "pysdl2-dll", "pyside6-essentials", "pyqt6", "pygfx"
_SETTINGS = "WGPU_BACKEND_TYPE", "WGPUPY_WGPU_ADAPTER_NAME", "SDL_VIDEODRIVER", "QT_QPA_PLATFORM"
_PATH_SETTINGS = "VK_DRIVER_FILES", "VK_ICD_FILENAMES"
# From the start of an absolute path to its last separator. A folder's name may have spaces.
_FOLDERS = re.compile(r"""(?<![\w./\\])(?:[A-Za-z]:|~)?[/\\](?:[^/\\'"():\n]*[/\\])+""")
_PATIENCE = 60  # seconds for one window


def configure(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command has no options."""


def run(options: argparse.Namespace) -> int:
    _describe_system()
    has_gpu = _check("device", _describe_device)
    picks = has_gpu and all([_check("clicks", check_clicks), _check("picture", check_picture)])
    has_display = _check("display", lambda: " and ".join(desktops()))
    installed = [name for name in _EXTRAS if _has_extra(name)]
    if has_gpu and has_display:
        for kind in "glfw", *(name for name in ("sdl", "qt", "pyqt") if name in installed):
            _try_window(kind)
    return 0 if picks else 1


def _say(verdict: Literal["ok", "NO", ""], topic: str, text: str) -> None:
    """Print one line, without the folders or the display's host that a library's message may name."""
    if host := os.environ.get("DISPLAY", "").rpartition(":")[0]:
        text = text.replace(f"{host}:", "HOST:")
    print(f"{verdict:4}{topic:13}{_FOLDERS.sub('.../', ' '.join(text.split()))}", flush=True)


def _check(topic: str, check: Callable[[], str]) -> bool:
    try:
        _say("ok", topic, check())
    except (DisplayError, GpuError, wgpu.GPUError) as error:
        _say("NO", topic, str(error))
        return False
    return True


def _describe_system() -> None:
    release = platform.release().partition("-")[0]  # the rest may name whoever built the kernel
    system = f"{platform.system()} {release} on {platform.machine()}"
    _say("", "system", f"pickframe {version('pickframe')}, Python {platform.python_version()}, {system}")
    packages = []
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            packages.append(f"{name} {version(name)}")
    _say("", "packages", ", ".join(packages))
    for name in filter(os.environ.get, _SETTINGS + _PATH_SETTINGS):
        _say("", "setting", f"{name} is set" if name in _PATH_SETTINGS else f"{name}={os.environ[name]}")
    with quietly():
        adapters = [adapter.info for adapter in wgpu.gpu.enumerate_adapters_sync()]
    for info in adapters:
        _say("", "adapter", f"{_named(info)} {info['description']}")


def _describe_device() -> str:
    gpu = default_gpu()
    return f"{_named(gpu.device.adapter.info)}, with textures of up to {gpu.texture_side:,} pixels a side"


def _named(info: dict[str, object]) -> str:
    return f"{info['device']} ({info['backend_type']}{', in software' if info['adapter_type'] == 'CPU' else ''})"


def _has_extra(name: str) -> bool:
    modules, use = _EXTRAS[name]
    if found := all(map(find_spec, modules.split())):
        _say("ok", f"{name} extra", f"installed, for {use}")
    else:
        _say("", f"{name} extra", f'not installed. For {use}, run in the clone: pip install ".[{name}]"')
    return found


def _try_window(kind: str) -> None:
    """Use a subprocess, because a toolkit may abort or hang when a library that it needs is missing."""
    command, topic = [sys.executable, "-m", f"{__name__}.window_check", kind], f"{kind} window"
    try:
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        _say("NO", topic, f"it did not close within {_PATIENCE} seconds")
        return
    said = (ended.stderr if ended.returncode else ended.stdout).strip().splitlines()
    text = said[-1] if said else f"it ended with status {ended.returncode}"
    is_default = kind == default_toolkit()
    _say("NO" if ended.returncode else "ok", topic, text + " (App(scene) opens this kind.)" * is_default)
