"""Where a camera goes in order to frame something, and how fast it goes along the way."""

import math
from typing import Any

import numpy as np

from pickframe.animating.tweens import EASINGS, Easing
from pickframe.constants import FRAME_MARGIN
from pickframe.scene import OrthographicCamera
from pickframe_common.types import Vec3

from .camera_move import translation_after
from .scene_bounds import Sphere
from .view_space import ViewSpace


def plan_flight(
    space: ViewSpace, goal: Sphere, start: Vec3, least: float | None, most: float | None
) -> tuple[dict[str, Any], Easing]:
    """The camera's fields once it frames `goal`, and the easing that takes it there from looking at `start`.

    The near and far planes are moved out at once if they would cut the goal.
    """
    camera, lens = space.view.camera, space.viewpoint
    half = lens.half_height * min(max(lens.width, 1) / max(lens.height, 1), 1)  # of the view's shorter side
    radius, fields = goal.radius * FRAME_MARGIN, dict[str, Any]()
    if isinstance(camera, OrthographicCamera):
        before, wanted = camera.height, camera.height * radius / half
    else:
        before = math.dist(lens.eye, start)
        wanted = radius and max(radius / math.sin(math.atan(half)), radius + 2 * lens.near)
    depth = after = min(max(wanted or before, least or 0), most or math.inf)  # a point has no size to zoom to
    if isinstance(camera, OrthographicCamera):
        fields["height"], depth = after, space.of_world(goal.centre)[1]
        camera.near = min(camera.near, depth - radius)
    camera.far = max(camera.far, depth + radius)
    way = np.subtract(goal.centre, space.in_world(0j, depth))
    return {"translation": translation_after(camera, way), **fields}, _zooming_evenly(after / before if before else 1)


def _zooming_evenly(ratio: float) -> Easing:
    """An easing for a distance that changes by `ratio`. A linear one would leave most of a deep zoom to the end."""
    ease = EASINGS["ease_in_out"]
    return ease if math.isclose(ratio, 1) else lambda time: (1 - math.pow(ratio, ease(time))) / (1 - ratio)
