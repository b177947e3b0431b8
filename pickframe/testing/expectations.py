"""Comparing a node or an app with the values that a test expects."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from pickframe.app import App, engine_of, picker_of
from pickframe.app.node_state import PIXELS, looks_same, rounded, state_of
from pickframe.app.replay_check import is_near
from pickframe.scene import Node
from pickframe_common.types import Array
from pickframe_input.log.records import json_value
from pickframe_renderer.resources.colors import rgba

from .locator import name_for

__tracebackhide__ = True  # pytest then points at the test's own line

Corners: TypeAlias = tuple[tuple[float, ...], ...]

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


def cameras_of(app: App) -> dict[int, Corners]:
    """Where a host's cameras look, to about a tenth of a pixel."""
    host = engine_of(app).host
    return {view: _rounded(corners) for view, corners in (host.read_cameras() if host else {}).items()}


def _rounded(corners: Array) -> Corners:
    """A plot's axes may have any units, so each has its own number of digits."""
    spans = np.ptp(corners, axis=0)
    digits = (4 - np.floor(np.log10(np.where(spans > 1e-12 * spans.max(), spans, spans.max())))).astype(int).tolist()
    return tuple(tuple(map(round, corner, digits)) for corner in corners.tolist())


def _camera_differences(app: App, cameras: Mapping[int, Corners]) -> Iterator[str]:
    found = cameras_of(app)
    for view, expected in cameras.items():
        if view not in found or np.shape(expected) != (3, 3):
            raise ValueError(f"cameras must give three points for any of the views {list(found)}, not {cameras!r}")
        actual, box = np.array(found[view]), np.divide(tuple(picker_of(app).views)[view].box, app.pixel_ratio)
        right, down = (actual[1:] - actual[0]) / (box[2:] - box[:2])[:, None]  # a pixel each
        ahead = np.cross(right, down) / min(np.linalg.norm(right), np.linalg.norm(down))
        if not np.abs(np.linalg.solve(np.transpose((right, down, ahead)), (expected - actual).T)).max() <= PIXELS:
            yield f"the corners that the camera of view {view} shows: expected {expected!r}, but got {found[view]!r}"
