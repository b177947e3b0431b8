"""A node's state as the JSON values that a log holds, and whether two such values look the same in a view."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from pickframe.scene import Camera, Label, Mesh, Node, OrthographicCamera, PerspectiveCamera
from pickframe.scene.core.tree import tree_of
from pickframe.scene.nodes.elements import ElementsNode
from pickframe.scene.nodes.mesh import DrawableNode
from pickframe.scene.systems.markers import HostLayers
from pickframe.scene.view import View
from pickframe_common.types import Array, Vector

State: TypeAlias = dict[str, Any]

PIXELS = 1.5
"""How far apart two places may be seen, in logical pixels, and still count as the same."""
POSE = "translation", "rotation", "scale"
UNREAD = "unread"
"""Stands for an array that is too long to read in every frame."""

_FIELDS: dict[type, tuple[str, ...]] = {
    Node: (*POSE, "visible", "pickable", "alpha", "scope", "outline", "outlined", "clip_planes", "local_clip_planes"),
    Mesh: ("face_colors", "morph_weights"),
    Label: ("text", "color", "background"),
    ElementsNode: ("colors", "positions", "translations", "rotations", "scales"),
    PerspectiveCamera: ("fov",),
    OrthographicCamera: ("height",),
}
_LISTED, _TEXT = 12, 200  # the most children or indices that are listed, and the characters of a text that are kept
_GOLDEN = (math.sqrt(5) - 1) / 2
_SHARE = 0.05  # of an array's change. Another GPU takes a few other elements along the edge of a selection.


def state_of(node: Node, longest: float = math.inf) -> State:
    """The fields that a log follows. An array is summed up, or is `UNREAD` if it has more than `longest` entries."""
    names = (name for kind, names in _FIELDS.items() if isinstance(node, kind) for name in names)
    state = {name: _logged(getattr(node, name, None), longest) for name in names}
    if isinstance(node, DrawableNode):
        state["material.color"] = rounded(node.material.color, 3)
    children = node.children
    state["children"] = [label_of(child) for child in children] if len(children) <= _LISTED else len(children)
    return state


def is_mirror(scene: Node) -> bool:
    """Whether its nodes stand for a host's objects, which tell nobody of the edits that are made to them."""
    tree = tree_of(scene)
    return tree.row_of(scene) in tree.members(HostLayers)


def label_of(node: Node) -> str:
    return node.name or type(node).__name__


def rounded(numbers: Iterable[float], digits: int = 7) -> list[float]:
    """To so many digits of the largest, and as integers where they are whole, which keeps a log short."""
    finite = [float(number) if math.isfinite(number) else 0.0 for number in numbers]
    places = digits - 1 - math.floor(math.log10(max(map(abs, finite), default=0) or 1))
    return [int(short) if (short := round(number, max(places, 3))).is_integer() else short for number in finite]


def looks_same(node: Node, view: View, field: str, expected: Any, actual: Any, before: Any = None) -> bool:
    """Whether two values of a field are within about a pixel. `before` is an array's value before its change."""
    if expected == actual:
        return True
    try:
        if isinstance(expected, dict) and isinstance(actual, dict):
            return _is_same_change(expected, actual, before if isinstance(before, dict) else None)
        first, second = np.array(expected, float), np.array(actual, float)
    except (KeyError, TypeError, ValueError):
        return False
    if first.shape != second.shape or field in ("text", "children", "outlined", "scope", "visible", "pickable"):
        return False
    if field in (*POSE, "fov", "height", "clip_planes", "local_clip_planes"):
        return _pixels_apart(node, view, field, first, second) <= PIXELS
    return bool(np.abs(first - second).max() <= 1.5 / 255)


def pixel_size(view: View, point: Vector) -> float:
    """The length in the world that a logical pixel covers at a point."""
    x, y = view.project(point) or (0, 0)
    (origin, along), (beside, aside) = view.ray(x, y), view.ray(x + 1, y)
    return math.dist(origin, beside) + math.dist(along, aside) * math.dist(origin, tuple(point)) or math.inf


def place_of(node: Node, view: View, translation: Vector | None = None) -> tuple[float, float] | None:
    """Where the node's origin is drawn, or would be with that translation. It is None behind the camera."""
    parent = view.world_matrix(node.parent) if node.parent else np.eye(4)
    point = view.world_matrix(node)[:3, 3]
    if translation is not None:
        point = point + parent[:3, :3] @ np.subtract(translation, node.translation)
    return None if isinstance(node, Camera) else view.project(point)


def _logged(value: Any, longest: float) -> Any:
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and len(value) <= _LISTED:
            return value.tolist()
        return UNREAD if len(value) > longest else _summary(value)
    if isinstance(value, tuple):
        return [rounded(row) for row in value] if value and isinstance(value[0], tuple) else rounded(value)
    if isinstance(value, str):
        return value[-_TEXT:]
    if isinstance(value, float):
        return rounded([value])[0]
    return value if isinstance(value, int) else None  # as for positions that only the GPU has


def _summary(array: Array) -> State:
    """Its length and three sums: a plain one, and two whose weights tell one part from another, and neighbours."""
    rows = array.reshape(len(array), math.prod(array.shape[1:]))
    values = np.nan_to_num(np.einsum("ij,j", rows, np.sqrt(np.arange(1, rows.shape[1] + 1))))
    places = np.arange(len(array))
    sums = values.sum(), values @ places / max(len(array), 1), values @ (places * _GOLDEN % 1)
    return {"count": len(array), "sums": rounded(sums, 9)}


def _is_same_change(expected: State, actual: State, before: State | None) -> bool:
    before = before or {"count": 0, "sums": (0, 0, 0)}
    allowed = _SHARE * math.dist(expected["sums"], before["sums"]) + 1e-7 * math.hypot(*expected["sums"]) + 1e-3
    has_count = abs(expected["count"] - actual["count"]) <= _SHARE * abs(expected["count"] - before["count"])
    return bool(has_count) and math.dist(expected["sums"], actual["sums"]) <= allowed


def _pixels_apart(node: Node, view: View, field: str, first: Array, second: Array) -> float:
    """How far a change from one value to the other moves the node's farthest part, or for a camera the scene's."""
    world = view.world_matrix(node)
    bounds = (view.scene if isinstance(node, Camera) else node).bounds
    centre = np.mean(bounds, axis=0) if bounds else world[:3, 3]
    pixel = pixel_size(view, centre)
    if field == "translation":
        parent = view.world_matrix(node.parent)[:3, :3] if node.parent else np.eye(3)
        return float(np.linalg.norm(parent @ (first - second))) / pixel
    reach = 300.0  # pixels, for a node that draws nothing
    if bounds:
        reach = (math.dist(*bounds) / 2 + math.dist(centre, world[:3, 3] + world[:3, :3] @ node.center)) / pixel
    if field == "rotation":
        return 2 * reach * min(math.dist(first, second), math.dist(first, -second))
    if field.endswith("planes"):
        gaps = np.abs(first - second) / np.linalg.norm(second[:, :3], axis=1, keepdims=True)
        unit = np.linalg.norm(world[:3, :3], axis=0).max() if field.startswith("local") else 1
        return float(max(gaps[:, :3].max() * reach, gaps[:, 3].max() * unit / pixel))
    return reach * float((np.abs(first - second) / np.maximum(np.abs(first), np.abs(second)).clip(1e-30)).max())
