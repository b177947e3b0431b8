"""Windows and macOS can install pickframe, with every extra and no compiler. Nothing is run on them."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.platform
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"])
def test_every_dependency_has_a_wheel(platform, python):
    target = "--python-platform", platform, "--python-version", python, "--only-binary", ":all:"
    uv = sys.executable, "-m", "uv", "--no-python-downloads"  # it would fetch the Python that is named
    command = *uv, "pip", "compile", "pyproject.toml", "--all-extras", *target
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    pinned = {line.partition("==")[0] for line in done.stdout.splitlines() if "==" in line}
    assert {"wgpu", "pysdl2-dll", "pyside6-essentials", "dracopy"} <= pinned
    assert ("colorama" in pinned) == ("windows" in platform), "tqdm needs it on Windows alone"
