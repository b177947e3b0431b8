"""What a user installs, from a wheel or from git, runs with no checkout in sight."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image

ROOT = Path(__file__).parents[1]
LOCK = ROOT / "requirements.lock"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
UV = (sys.executable, "-m", "uv", "--quiet")


def run(*command, cwd):
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "PYTHONPATH", "VIRTUAL_ENV", "GIT_DIR", "GIT_INDEX_FILE"}
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_the_demo_runs_once_installed(requirement, folder):
    venv, elsewhere = folder / "venv", folder / "elsewhere"
    elsewhere.mkdir()
    run(*UV, "venv", "--python", sys.executable, venv, cwd=folder)
    run(*UV, "pip", "install", "--python", venv, "--constraint", LOCK, requirement, cwd=folder)

    assert "click" in run(venv / "bin" / "pickframe", "demo", cwd=elsewhere)
    (picture,) = elsewhere.glob("*.png")
    with Image.open(picture) as image:
        assert image.convert("RGB").getcolors(maxcolors=16) is None, "the picture is all but blank"


@pytest.mark.platform
def test_a_wheel_holds_every_package_file_and_runs_the_demo(tmp_path):
    run(*UV, "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = set(archive.namelist())
    for folder in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        package = ROOT / folder
        files = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        assert {path.relative_to(package.parent).as_posix() for path in files} <= shipped
        assert f"{package.name}/py.typed" in shipped
    assert_the_demo_runs_once_installed(wheel, tmp_path)


@pytest.mark.platform
def test_an_install_from_a_git_url_runs_the_demo(tmp_path):
    # A repository of its own, so that the test sees the working tree and not the last commit.
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=no")
    for step in (["init"], ["add", "."], ["commit", "--message", "Working tree"]):
        run(*git, *step, cwd=repository)
    assert_the_demo_runs_once_installed(f"pickframe @ git+{repository.as_uri()}", tmp_path)


@pytest.mark.parametrize("group", ["runtime", *PROJECT["dependency-groups"]])
def test_the_lock_pins_every_dependency_within_its_range(group):
    pins = re.findall(r"^([\w.-]+)==(\S+)", LOCK.read_text(), re.MULTILINE)
    groups = {"runtime": PROJECT["project"]["dependencies"], **PROJECT["dependency-groups"]}
    for wanted in map(Requirement, groups[group]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not locked: run `make lock`"
        assert all(version in wanted.specifier for version in versions), f"{wanted}: run `make lock`"


def test_the_lock_names_no_host_and_no_path():
    assert "/" not in LOCK.read_text()
