"""Other commits' source, unpacked so that a child process can run this benchmark on it."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


@contextmanager
def unpacked(commit):
    """A temporary folder that holds the files of `commit`."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        sys.exit(f"git cannot give commit {commit}; a shallow clone needs `git fetch --unshallow`")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def python_in(tree, module, *arguments):
    """Keywords for `subprocess` that run one of our modules with the pickframe of `tree`."""
    path = [tree, *(tree / folder for folder in ("common", "input", "renderer", "demos")), ROOT / "tests"]
    path += filter(None, [os.environ.get("PYTHONPATH")])
    return {
        "args": [sys.executable, "-P", "-m", module, *map(str, arguments)],
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))},
        "text": True,
    }
