"""A private Wayland compositor with no screen."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

WIDTH, HEIGHT = 1024, 768
SOCKET = "wayland-test"


@contextmanager
def weston():
    """The whole environment for a program that is to open its windows there. It has no X display, and no input."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short enough for a socket's name
        environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
        environment |= {"XDG_RUNTIME_DIR": str(folder), "XDG_SESSION_TYPE": "wayland"}
        command = ["weston", "--backend=headless-backend.so", "--use-pixman", "--no-config", "--idle-time=0"]
        command += [f"--socket={SOCKET}", f"--width={WIDTH}", f"--height={HEIGHT}"]
        log = stack.enter_context((folder / "log").open("w"))
        server = stack.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
        stack.callback(server.terminate)
        deadline = time.monotonic() + 30
        while not (folder / SOCKET).exists():
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, "Weston made no socket"
            time.sleep(0.02)
        yield environment | {"WAYLAND_DISPLAY": SOCKET}
