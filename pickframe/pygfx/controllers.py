"""Moving a camera through pygfx's own controller, so that linked cameras follow and the mouse goes on working."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pygfx as gfx

from pickframe_common.types import Array, Vec2

from .last_frame import Part
from .pygfx_adapter import controllers_of, goes_by_real_time

CURE = "pass a PanZoomController, OrbitController or TrackballController that has auto_update as attach(controller=)"


def can_pinch(controller: Any) -> bool:
    return isinstance(controller, gfx.PanZoomController) and controller.auto_update


def controller_of(renderer: gfx.WgpuRenderer, part: Part) -> Any:
    """The one that was given for a view, or else one that moves its camera by the renderer's events, or None."""
    found = [part.controller] if part.controller else [x for x in controllers_of(renderer) if part.camera in x.cameras]
    return max(found, key=lambda each: (each.enabled, can_pinch(each)), default=None)


def settle(renderer: gfx.WgpuRenderer) -> None:
    """Bring each controller to where its input has sent it. Damping goes by real time, which a replay does not have."""
    for controller in controllers_of(renderer):
        if controller.auto_update:
            damping, controller.damping = controller.damping, 0
            controller.tick()
            controller.damping = damping


def pinch(controller: Any, camera: Any, rect: tuple[float, ...], before: Vec2, after: Vec2, scale: float) -> None:
    """Zoom by `scale`, and take the data at `before` to `after`. In perspective, that is the data at the focus."""
    camera.set_view_size(*rect[2:])
    distance = _focus_distance(camera)
    ahead = camera.world.forward * distance
    is_orbit = isinstance(controller, gfx.OrbitController) and camera.fov
    has_target = is_orbit and not np.allclose(controller.target, ahead, atol=1e-4 * distance)  # else it gives `ahead`
    focus = controller.target if has_target else camera.world.position + ahead
    held = _unproject(camera, rect, before, focus)
    # With a target, a zoom is the share of the way to it. `zoom_to_point` would leave a perspective camera in place.
    controller.zoom(1 - 1 / scale if has_target else math.log2(scale), rect)
    # A controller pans by the pixels of its first camera, or by its target's distance, so one pan is a measurement.
    start = _project(camera, rect, held)
    wanted = after - start
    controller.pan(tuple(wanted.tolist()), rect)
    moved = _project(camera, rect, held) - start
    rest = np.divide(wanted * (wanted - moved), moved, out=np.zeros(2), where=abs(moved) > 1e-3 * abs(wanted))
    controller.pan(tuple(rest.tolist()), rect)


def read_corners(renderer: gfx.WgpuRenderer, part: Part) -> Array | None:
    """The world points at the top left, top right and bottom left of a view, as deep as its camera's focus.

    There are none if the camera shows nothing, or if real time is moving it.
    """
    camera = part.camera
    is_timed = any(goes_by_real_time(each) for each in controllers_of(renderer) if camera in each.cameras)
    if is_timed or not (isinstance(camera, gfx.PerspectiveCamera) and part.view.has_pixels()):
        return None
    with suppress(np.linalg.LinAlgError, ZeroDivisionError), np.errstate(all="ignore"):
        focus = camera.world.position + camera.world.forward * _focus_distance(camera)
        points = np.array([_unproject(camera, (0, 0, 1, 1), corner, focus) for corner in ((0, 0), (1, 0), (0, 1))])
        corners: Array = points[:, :3] / points[:, 3:]
        if 0 < np.linalg.norm(np.cross(*(corners[1:] - corners[0]))) < math.inf:
            return corners
    return None


def _focus_distance(camera: Any) -> float:
    """As pygfx has it, the focus is where the view is as large as the mean of the camera's width and height."""
    return (camera.width + camera.height) / 4 / math.tan(math.radians(camera.fov) / 2) if camera.fov else 0


def _project(camera: gfx.Camera, rect: tuple[float, ...], point: Array) -> Array:
    x, y, _, w = camera.camera_matrix @ point
    return np.array((rect[0] + (1 + x / w) / 2 * rect[2], rect[1] + (1 - y / w) / 2 * rect[3]))


def _unproject(camera: gfx.Camera, rect: tuple[float, ...], position: Vec2, focus: Array) -> Array:
    """The homogeneous world point that is seen at a position, as deep as `focus`."""
    *_, z, w = camera.camera_matrix @ (*focus, 1)
    x, y = 2 * (position[0] - rect[0]) / rect[2] - 1, 1 - 2 * (position[1] - rect[1]) / rect[3]
    return np.linalg.solve(camera.camera_matrix, (x * w, y * w, z, w))
