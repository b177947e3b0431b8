"""Comparing a node or an app with the values that a test expects."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pickframe.app import App, engine_of, picker_of
from pickframe.app.camera_moves import pixels_apart, read_cameras
from pickframe.app.node_state import PIXELS, looks_same, rounded, state_of
from pickframe.app.replay_check import is_near
from pickframe.scene import Node
from pickframe_input.log.records import json_value
from pickframe_renderer.resources.colors import rgba

from .locator import name_for

__tracebackhide__ = True  # pytest then points at the test's own line

_COLORS = "material_color", "color", "background", "outline"


def node_differences(app: App, node: Node, fields: Mapping[str, Any]) -> Iterator[str]:
    state = {name.replace(".", "_"): value for name, value in state_of(node).items()}
    view = next((view for view in picker_of(app).views if view.tree.contains(node)), app.views[0])
    for field, expected in fields.items():
        if field not in state:
            raise TypeError(f"{node!r} has no field {field!r} to compare: use {', '.join(state)}")
        if field in _COLORS and expected is not None:
            expected = rounded(rgba(field, expected), 3)
        expected, actual = json_value(field, expected), state[field]
        if isinstance(expected, dict) and isinstance(actual, dict):
            gap = math.dist(expected["sums"], actual["sums"])
            is_same = expected["count"] == actual["count"] and gap <= expected.get("within", 1e-3)
        else:
            is_same = looks_same(node, view, field, expected, actual)
        if not is_same:
            yield f"the {field} of {node!r}: expected {expected!r}, but got {actual!r}"


def app_differences(app: App, fields: Mapping[str, Any]) -> Iterator[str]:
    engine = engine_of(app)
    focus = app.focus and name_for(app, app.focus)
    watches = engine.read_watches(fields.get("watches", ()))
    state = {"focus": focus, "animation": engine.last_animation(), "watches": json_value("watches", watches)}
    for field, expected in fields.items():
        if field == "cameras":
            yield from _camera_differences(app, expected)
        elif field not in state:
            raise TypeError(f"an app has no field {field!r} to compare: use {', '.join(state)}, cameras")
        elif not is_near(json_value(field, expected), state[field], 1e-4):
            yield f"the {field} of the app: expected {expected!r}, but got {state[field]!r}"


def _camera_differences(app: App, cameras: Mapping[int, Any]) -> Iterator[str]:
    found = read_cameras(engine_of(app))
    for number, expected in cameras.items():
        if number not in found or np.shape(expected) != (3, 3):
            raise ValueError(f"cameras must give three points for any of the views {list(found)}, not {cameras!r}")
        if not pixels_apart(tuple(picker_of(app).views)[number], expected, found[number]) <= PIXELS:
            yield f"the corners of the camera of view {number}: expected {expected!r}, but got {found[number]!r}"
