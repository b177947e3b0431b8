"""A private Wayland compositor with no screen."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.waiting import until

WIDTH, HEIGHT = 1024, 768
SOCKET = "wayland-test"


@contextmanager
def weston(xvfb=None):
    """The whole environment for a program that is to open its windows there. It has no X display.

    Weston's headless backend has no seat, without which GLFW 3.4 crashes as it starts. Given the DISPLAY of a private
    X server, Weston runs inside that instead, and has its mouse and keyboard.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short enough for a socket's name
        environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
        environment |= {"XDG_RUNTIME_DIR": str(folder), "XDG_SESSION_TYPE": "wayland"}
        backend, outer = ("x11", {"DISPLAY": xvfb}) if xvfb else ("headless", {})
        command = ["weston", f"--backend={backend}-backend.so", "--use-pixman", "--no-config", "--idle-time=0"]
        command += [f"--socket={SOCKET}", f"--width={WIDTH}", f"--height={HEIGHT}"]
        log = stack.enter_context((folder / "log").open("w"))
        server = stack.enter_context(subprocess.Popen(command, env=environment | outer, stdout=log, stderr=log))
        stack.callback(server.terminate)
        until(lambda: (folder / SOCKET).exists() or server.poll() is not None, "Weston made no socket")
        assert server.poll() is None, (folder / "log").read_text()
        yield environment | {"WAYLAND_DISPLAY": SOCKET}
