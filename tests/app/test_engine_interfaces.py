"""Code above `app` asks the engine for things by name, and never reaches through it to one of its stages."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from pickframe.app.engine import Engine
from pickframe.app.interfaces import EmbeddedEngine
from pickframe.app.screen import HostedEngine

ROOT = Path(__file__).parents[2]
AN_ENGINE = re.compile(r"(self\._)?engine|engine_of\(.*\)")
OFFERED = {
    *HostedEngine.__annotations__,
    *EmbeddedEngine.__annotations__,
    *(name for name, _ in inspect.getmembers(Engine) if not name.startswith("_")),  # its methods and properties
}


def reaches(source):
    attributes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    of_engine = (node for node in attributes if AN_ENGINE.fullmatch(ast.unparse(node.value)))
    return [ast.unparse(node) for node in of_engine if node.attr not in OFFERED]


def test_a_reach_is_told_from_a_request():
    assert reaches("engine_of(app).gestures.context.drops; self._engine.step(0)") == ["engine_of(app).gestures"]


@pytest.mark.parametrize(
    "files",
    [
        *(f"pickframe/{folder}/**/*.py" for folder in ("cli", "pygfx", "qt", "testing", "tools", "web")),
        *(f"pickframe/app/{window}.py" for window in ("*_window", "canvas_screen", "host_canvas", "pacer")),
        "pytest_pickframe/*.py",
        "demos/pickframe_demos/*.py",
    ],
)
def test_nothing_reaches_through_the_engine(files):
    found = {path.name: reaches(path.read_text("utf-8")) for path in ROOT.glob(files)}
    assert found
    assert {name: chains for name, chains in found.items() if chains} == {}
