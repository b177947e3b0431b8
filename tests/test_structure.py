"""Rules of the source that ruff and the import linter cannot hold alone."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import grimp

import pickframe as pf

ROOT = Path(__file__).parents[1]
SOURCE = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mypy"]["files"]


def parsed_source():
    return {path: ast.parse(path.read_text("utf-8")) for folder in SOURCE for path in (ROOT / folder).rglob("*.py")}


def reaches_by_a_dot():
    """Ruff refuses each new one. These are those that a `noqa` or a file's exemption lets through."""
    options = "--isolated", "--ignore-noqa", "--select", "SLF001", "--exit-zero", "--output-format", "json"
    return json.loads(subprocess.check_output([sys.executable, "-m", "ruff", "check", *options, *SOURCE], cwd=ROOT))


def other_reaches(node):
    """How many times this piece of syntax reaches into another object by `attrgetter`, `vars` or `__dict__`."""
    match node:
        case ast.Call(func=ast.Name("attrgetter"), args=names):
            return sum(isinstance(name, ast.Constant) and name.value.startswith("_") for name in names)
        case ast.Call(func=ast.Name("vars"), args=[owner]) | ast.Attribute(owner, "__dict__"):
            return ast.unparse(owner) not in ("self", "cls")
    return 0


def test_the_source_reaches_into_at_most_a_hundred_private_members():
    found = reaches_by_a_dot()
    assert 0 < len(found) <= 100
    others = sum(other_reaches(node) for tree in parsed_source().values() for node in ast.walk(tree))
    assert 0 < others <= 25


def test_no_import_circle_has_more_than_ten_files():
    """Imports that are made only for types count too."""
    graph = grimp.build_graph(*(Path(folder).name for folder in SOURCE), cache_dir=None)
    imported = {module: graph.find_upstream_modules(module) for module in graph.modules}
    circles = ({module, *(other for other in found if module in imported[other])} for module, found in imported.items())
    assert 1 < len(largest := max(circles, key=len)) <= 10, sorted(largest)


def test_every_class_has_a_docstring():
    trees = parsed_source()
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
