"""Finding the targets that a finger cannot work."""

import bisect
import itertools
import os
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from PIL import Image, ImageDraw

from pickframe import App, Lines, Node, OrbitControls, Points, Recognizer, ScrollView, lineage
from pickframe.app import engine_of, picker_of
from pickframe.app.logged_hits import node_path
from pickframe.picking.backend import Query
from pickframe.scene.nodes.host_layer import has_host_id
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_input import Device

from .locator import Goal, deepest, flagged, has_geometry, name_for, pressed_at, shown_mask
from .targets import IdMap, responds, window_slices

_LEAST = 24  # logical pixels, as in WCAG's success criterion 2.5.8
_STOPS = 9  # places along a list's window that a row is tried at
_COLORS = {"too small": "#ff2d95", "covered": "#ffb000", "off screen": "#00d0ff"}


@dataclass(frozen=True)
class Finding:
    """A target that a finger cannot work."""

    node: Node
    problem: Literal["too small", "covered", "off screen"]
    """One of "too small", "covered" and "off screen"."""
    detail: str
    """A sentence that names the node, with its size or what covers it."""
    box: tuple[float, float, float, float]
    """Its left, top, right and bottom in logical pixels, which may lie outside the window."""

    def __repr__(self) -> str:
        return self.detail


@runtime_checkable
class _HasControls(Protocol):
    """The pick backend of a host that moves its camera with controls of its own."""

    def camera_freedom(self, view: Viewport) -> tuple[Node | None, bool, bool]:
        """The node of the host's camera, and whether a finger can move it, and can turn it."""


def audit(app: App, *, picture: str | os.PathLike[str] | None = None) -> list[Finding]:
    """Run one frame, and list the targets in which a finger finds no circle 24 logical pixels across.

    A target is a node below the scene that has a listener or a recognizer of its own, with all below it. Points and
    lines may be of any size. What is hidden or not pickable is no finding, nor is what scrolling or a camera control
    can bring into view. `picture` names a PNG to write, in which each finding is boxed and numbered from 1.
    """
    app.step(0)
    shown, views, findings = IdMap(app), list(picker_of(app).views), []
    for scene in dict.fromkeys(view.scene for view in views):
        for node in filter(responds, itertools.islice(scene.walk(), 1, None)):
            seen = np.isin(shown.numbers, shown.below[node])
            is_thin = any(_is_thin(shown.nodes[number]) for number in shown.below[node])
            if not is_thin and _width(seen, app.pixel_ratio) < _LEAST:
                found = [_examine(app, view, node) for view in views if view.scene is scene]
                findings += [each for each in found[:1] if each and all(found)]
    if picture is not None:
        _marked(app, findings).save(picture, "PNG")
    return findings


def _examine(app: App, view: Viewport, node: Node) -> Finding | None:
    """Why too little of a target shows in a view, unless that is meant or the user can change it."""
    parts = [x for x in node.walk() if _has_ids(x) and not flagged(x, view, node)]
    if not parts or not view.has_pixels():
        return None
    goal, ratio, name = Goal(node, None, True), app.pixel_ratio, _told(app, node)
    with engine_of(app).querying():
        alone = shown_mask(app, Query(view, [view.visible_box()], goal.may_include), goal)
    width, is_thin = _width(alone, ratio), any(map(_is_thin, parts))
    rows, columns = window_slices(view)
    limits = np.array([(columns.start, rows.start), (columns.stop, rows.stop)]) / ratio
    corners = view.project(bounds := _corners(node, view))
    pixels = np.argwhere(alone)[:, ::-1] / ratio + limits[0]
    box = _box(np.vstack((pixels, pixels + 1 / ratio)) if len(pixels) else corners)
    camera, can_pan, can_turn = _camera_freedom(app, view, node)
    lists = [each for each in lineage(node)[1:] if isinstance(each, ScrollView)]
    can_move = can_pan or any(each.max_offset > 0 for each in lists)
    if width >= _LEAST or (is_thin and width):
        hits = (pressed_at(app, position, Device.TOUCH) for position in deepest(view, alone))
        cover = next((hit.node if hit else view.scene for hit in hits if not goal.is_met_by(hit)), None)
        if cover is None:  # a finger prefers it to what lies over it
            return None
        if can_turn or (can_move and not _moves_along(cover, view.scene, camera, lists)):
            return None
        unknown = "another view" + ", or by an object without pick_write" * hasattr(node, "world_object")
        by = unknown if cover is view.scene else _told(app, cover)
        return Finding(node, "covered", f"{name} is covered by {by}", box)
    is_inside = _is_within(corners, limits).all() and all(_in_window(bounds, each).all() for each in lists)
    if not is_inside:
        places = _scrolled(bounds.mean(axis=0), lists)
        if len(places) and (can_pan or (can_move and _is_within(view.project(places), limits).any())):
            return None
        return Finding(node, "off screen", f"{name} is off screen" + (f", but for {width:g} px" if width else ""), box)
    # What is large enough and yet covers no pixel is hidden in effect: it has faded out, faces away or is cut off.
    if is_thin or (not width and np.ptp(corners, axis=0).min() > 2):
        return None
    return Finding(node, "too small", f"{name} is too small: {width:g} px across", box)


def _has_ids(node: Node) -> bool:
    """Whether it is drawn for picks: by pickframe, by a `HostLayer` or by pygfx."""
    return has_geometry(node) or has_host_id(node) or getattr(node, "has_id", False)


def _is_thin(node: Node) -> bool:
    """Whether it is points or lines, or a pygfx object that is drawn like them."""
    return isinstance(node, Points | Lines) or getattr(node, "is_thin", False)


def _camera_freedom(app: App, view: Viewport, node: Node) -> tuple[Node | None, bool, bool]:
    """The camera's node, and whether a finger can move it against this node, and can turn it."""
    hosts = (each.camera_freedom(view) for each in picker_of(app).backends(view) if isinstance(each, _HasControls))
    camera, can_move, can_turn = next(hosts, (view.camera, False, False))
    if camera in lineage(node):
        return camera, False, False
    own = [x for x in view.scene.attached(Recognizer) if x.moves_camera and x.enabled and Device.TOUCH in x.devices]
    return camera, can_move or bool(own), can_turn or any(isinstance(each, OrbitControls) for each in own)


def _moves_along(cover: Node, scene: Node, camera: Node | None, lists: list[ScrollView]) -> bool:
    """Whether a pan, or else the scrolling of the innermost list, takes a cover along with what it covers."""
    above = lineage(cover)
    return cover is not scene and (lists[0] if lists else scene) in above and camera not in above


def _corners(node: Node, view: Viewport) -> Array:
    """The world corners of a node's bounds, or its origin if it has none."""
    bounds = node.world_object.get_bounding_box() if hasattr(node, "world_object") else node.local_bounds
    low, high = np.zeros((2, 3)) if bounds is None else bounds
    matrix = view.world_matrix(node)
    return np.asarray(
        np.array(list(itertools.product(*zip(low, high, strict=True)))) @ matrix[:3, :3].T + matrix[:3, 3]
    )


def _is_within(positions: Array, limits: Array) -> Array:
    return np.asarray(((positions >= limits[0] - 0.5) & (positions <= limits[1] + 0.5)).all(axis=1))


def _in_window(points: Array, window: ScrollView) -> Array:
    """Which of these world points a list does not cut off."""
    shares = window.world_to_local(points)[:, :2] / window.size * (1, 1 if window.is_y_down else -1)
    return np.asarray((np.abs(shares - 0.5) < 0.501).all(axis=1))


def _scrolled(point: Array, lists: list[ScrollView]) -> Array:
    """Some of the world points to which these lists, innermost first, can bring one without cutting it off."""
    points = point[None]
    for window in lists:
        axis, sign = (0, 1) if window.axis == "x" else (1, 1 if window.is_y_down else -1)
        local = np.repeat(window.world_to_local(points), _STOPS, axis=0)
        stops, farthest = np.linspace(0, window.size[axis], _STOPS), local[:, axis] * sign + window.offset
        local[:, axis] = sign * np.resize(stops, len(local)).clip(farthest - window.max_offset, farthest)
        points = window.local_to_world(local)
        points = points[_in_window(points, window)]
    return points


def _width(mask: Array, ratio: float) -> float:
    """The diameter of the widest circle that fits in a mask, in logical pixels, up to the least that a finger needs."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return 0
    sums = np.pad(mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], ((0, 0), (1, 0))).cumsum(axis=1)

    def is_too_wide(diameter: int) -> bool:
        height, width = sums.shape[0] - diameter + 1, sums.shape[1] - diameter
        if min(height, width) < 1:
            return True
        fits = np.ones((height, width), bool)
        for row in range(diameter):  # each row of the circle must lie on an unbroken run of the mask
            inset = int(np.ceil(diameter / 2 - np.sqrt((row + 0.5) * (diameter - row - 0.5))))
            band, length = sums[row : row + height], max(diameter - 2 * inset, 0)
            fits &= band[:, inset + length :][:, :width] - band[:, inset : inset + width] == length
        return not fits.any()

    most = int(_LEAST * ratio)
    widest = bisect.bisect_left(range(1, most + 1), True, key=is_too_wide)
    return _LEAST if widest == most else round(widest / ratio, 1)


def _box(positions: Array) -> tuple[float, float, float, float]:
    """What is behind the camera is put at the window's corner."""
    known = np.nan_to_num(positions)
    (left, top), (right, bottom) = known.min(axis=0).tolist(), known.max(axis=0).tolist()
    return left, top, right, bottom


def _told(app: App, node: Node) -> str:
    return repr(name_for(app, node) or node_path(node, app.views))


def _marked(app: App, findings: list[Finding]) -> Image.Image:
    """The app's picture, with each finding boxed. One that is off screen is boxed at the nearest edge."""
    image, ratio = Image.fromarray(app.snapshot()).convert("RGB"), app.pixel_ratio
    pen, taken = ImageDraw.Draw(image), np.zeros((0, 2))
    for number, finding in enumerate(findings, 1):
        box = np.clip(finding.box, 6, np.tile(app.size, 2) - 6) + np.array((-4, -4, 4, 4))
        pen.rectangle((box * ratio).tolist(), outline=_COLORS[finding.problem], width=max(round(2 * ratio), 1))
        place = np.clip((box[0], box[1] - 17), 0, np.subtract(app.size, (20, 17)))
        while (np.abs(taken - place) < (18, 12)).all(axis=1).any():
            place[0] += 18
        taken = np.vstack((taken, place))
        pen.text(
            (place * ratio).tolist(),
            str(number),
            _COLORS[finding.problem],
            font_size=14 * ratio,
            stroke_width=2,
            stroke_fill="black",
        )
    return image
