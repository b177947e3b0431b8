"""Rules of the source that ruff and the import linter cannot hold alone."""

import ast
import json
import subprocess
import sys
import tomllib
from pathlib import Path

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
