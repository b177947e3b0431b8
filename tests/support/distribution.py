"""Which tests may be skipped for want of a program."""

import platform
from contextlib import suppress
from pathlib import Path

import pytest


def require(is_present, what):
    """Skip the test if something is absent. On Debian fail it, because the set-up installs everything there."""
    if is_present:
        return
    with suppress(OSError):
        if platform.freedesktop_os_release()["ID"] == "debian":
            pytest.fail(f"needs {what}: run scripts/setup.sh platforms")
    pytest.skip(f"needs {what}")


def from_chromium(name):
    """The path of a file that comes with Debian's chromium."""
    path = Path("/usr/lib/chromium", name)
    require(path.is_file(), f"{name} from Debian's chromium")
    return str(path)
