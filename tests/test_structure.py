"""Rules of the source that ruff and the import linter cannot hold alone."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pickframe as pf

ROOT = Path(__file__).parents[1]
SOURCE = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mypy"]["files"]


def test_the_source_reaches_into_at_most_a_hundred_private_members():
    """Ruff refuses each new one. This counts those that a `noqa` or a file's exemption lets through."""
    options = "--isolated", "--ignore-noqa", "--select", "SLF001", "--exit-zero", "--output-format", "json"
    found = json.loads(subprocess.check_output([sys.executable, "-m", "ruff", "check", *options, *SOURCE], cwd=ROOT))
    assert 0 < len(found) <= 100


def test_every_class_has_a_docstring():
    trees = {path: ast.parse(path.read_text("utf-8")) for folder in SOURCE for path in (ROOT / folder).rglob("*.py")}
    classes = [
        (path, node) for path, tree in trees.items() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)
    ]
    assert classes
    assert [f"{path.name}: {node.name}" for path, node in classes if not ast.get_docstring(node)] == []


def test_the_tools_use_only_what_users_can():
    """Beside the public names they have the checks of users' values, which give no power of their own."""
    for path in (ROOT / "pickframe" / "tools").rglob("*.py"):
        text = path.read_text("utf-8")
        assert "SLF001" not in text, path.name
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("pickframe") for alias in node.names), path.name
            elif isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("pickframe"):
                names = {alias.name for alias in node.names}
                assert node.module.startswith("pickframe_common") or names <= set(pf.__all__), (path.name, names)


def test_no_test_sleeps_but_through_the_helpers_for_waiting():
    tests = [*(ROOT / "tests").rglob("*.py"), *(ROOT / "examples").glob("test_*.py")]
    sleepers = {path for path in tests if re.search(r"time(\.| import )sleep", path.read_text("utf-8"))}
    assert {path.name for path in sleepers if "benchmarks" not in path.parts} == {"waiting.py"}
