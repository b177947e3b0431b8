"""One step of a camera: an orbit, a pan, a zoom, or a zoom and a pan together."""

import math
from collections.abc import Collection

import numpy as np

from pickframe.constants import TARGET_RATIO
from pickframe.scene import Camera, Hit, Node, OrthographicCamera
from pickframe.scene.core.frames import world_matrix
from pickframe.scene.nodes.cameras import eye_of
from pickframe_common.types import Array, Vec3
from pickframe_renderer import quaternions
from pickframe_renderer.vectors import dot

from .camera_limits import CameraHistory, Corners, TargetShift
from .ray_casts import cast_at, first_surface
from .scene_bounds import Sphere
from .scene_in_view import SceneInView, allowed_shares
from .view_space import SCREEN, PanPlane, ViewSpace

_POLE = math.radians(1)  # an orbit stays this far from the poles, where left and right would swap
_GRAZING = 0.25  # the least cosine that counts in stopping short of a slanted surface
_SQUARE_ON = 1 - 1e-6  # the least cosine at which a surface faces the camera


class CameraMove:
    """Collects one step in the view space of the camera as it was. `finish` then moves the camera."""

    def __init__(
        self,
        space: ViewSpace,
        history: CameraHistory,
        target: Vec3 | None,
        plane: PanPlane,
        may_pan: bool,
        distances: tuple[float | None, float | None],
        bounds: Corners | None,
    ) -> None:
        """Without a `target`, what is in the middle of the view stands in for one.

        `distances` are the controls' `min_distance` and `max_distance`, and `bounds` is their field of that name.
        """
        self.space, self.plane = space, plane
        self.is_over_ground = plane != SCREEN and space.viewpoint.perspective
        """Whether a pan changes the depth of what it holds."""
        self.blocker: Node | None = None
        """The node whose surface cut a zoom short."""
        self.held: list[Vec3] = []
        """The points of the scene that pointers hold."""
        self._history, self._camera = history, space.view.camera
        self._may_pan, self._max_distance = may_pan, distances[1]
        self._given, self._scene = target, history.bounds.of(space.view)
        self._target = middle_of(space, plane, self._scene) if target is None else target
        self._box = None if bounds else history.bounds.box  # of the scene, if that must stay in view
        self._bounds = bounds and (np.minimum(bounds[0], self._target), np.maximum(bounds[1], self._target))
        self._zoom_in: tuple[complex, float] | None = None  # the shift and advance of one, without any pan
        self._shift, self._advance, self._shrink = 0j, 0.0, 1.0  # sideways, forwards, and of an orthographic height
        self._aim, self._depth = space.of_world(self._target)  # the target, from the camera as it moves
        self._start = self._aim, self._depth
        distance = math.hypot(abs(self._aim), self._depth)
        self._is_ahead = self._depth > 0.1 * distance
        self.target_depth = self._depth if self._is_ahead else distance or 1.0
        """The depth at which a pointer with no surface under it holds on."""
        pose = self._pose(target)
        self._target_shift = history.target_shift(pose) if target else TargetShift()
        self._limits = history.limits(space, pose, self._extent(distance), self._target, *distances)

    def pan(self, shift: complex, held: Collection[Node] = (), advance: float = 0.0) -> None:
        """Move sideways, and over the ground forwards too, but not into a node that is `held`."""
        share = 1.0
        if held and self.space.viewpoint.perspective and abs(shift) > 1e-9 * self.target_depth:
            share = min(self._room(self._cast(shift, advance, held), shift, advance), 1)
        self._shift, self._advance = self._shift + shift * share, self._advance + advance * share

    def zoom(self, aim: complex, factor: float, surface: float | None, is_clear: bool = False) -> float:
        """Magnify about the ray whose offset is `aim` at a depth of 1, and return the factor that the limits allowed.

        `surface` is the depth of what is held, if anything is. `is_clear` says that nothing lies before it.
        """
        if factor == 1:
            return 1.0
        perspective = self.space.viewpoint.perspective
        if not self._may_pan:
            return self._zoom_to_target(factor) if perspective else self._zoom_lens(self._aim, factor, None)
        allowed = self._dolly(aim, factor, surface, is_clear) if perspective else self._zoom_lens(aim, factor, surface)
        if allowed > 1:
            self._zoom_in = self._shift, self._advance
        if factor < allowed * (1 - 1e-9):
            self._return_to_scene(factor / allowed)
        return allowed

    def orbit(self, shift: complex, up: Vec3, polar: tuple[float, float], pivot: Vec3 | None) -> None:
        """Turn rigidly about `pivot`, or else the target, half a turn for a `shift` of the view's height."""
        camera, eye = self._camera, self.space.viewpoint
        right, _, back = axes = np.array(eye.axes)
        self._target_shift = TargetShift()  # a zoom out can no longer retrace the zoom in
        angles = shift * math.pi / self.space.height
        now = math.acos(min(max(back @ up, -1), 1))
        low, high = (min(max(limit, _POLE), math.pi - _POLE) for limit in polar)
        tilt = min(max(now - angles.imag, min(low, now)), max(high, now)) - now
        level = np.cross(up, back)
        pivot = pivot or self._target

        def turned(shares: Array) -> tuple[Array, Array, Array]:
            yaw = quaternions.axis_angle(up, -angles.real * shares[0])
            pitch = quaternions.axis_angle(level if level @ level > 1e-12 else right, tilt * shares[1])
            turn = quaternions.to_matrix(quaternions.product(yaw, pitch))
            position, target = (turn @ np.subtract(point, pivot) + pivot for point in (eye.eye, self._target))
            return position, axes @ turn.T, target

        in_view = SceneInView(self.space, self._box, None)
        position, (_, upward, back), target = turned(allowed_shares(lambda s: in_view.allows(*turned(s)[:2]), 2))
        self._target = self._confined(target)
        position += self._target - target
        camera.translation = translation_after(camera, position - eye.eye)
        camera.look_at(position - back * (math.dist(position, self._target) or 1), upward)
        camera.up = up
        if self._scene and not eye.perspective:
            self._widen_depth_range(float((position - self._scene.centre) @ back))

    def finish(self) -> Vec3 | None:
        """Move the camera, and return the new target if one was given."""
        space, target = self.space, self._target
        if not space.viewpoint.perspective:  # such a camera can keep its height with no change to the picture
            self._advance = -self.plane.drop(self._shift, 0) / self.plane.forwards
        if self._shift or self._advance or self._shrink != 1:
            (self._keep_in_bounds if self._bounds else self._keep_in_view)()
        if self._may_pan and (self._shift or self._advance or (self._aim, self._depth) != self._start):
            target = self._confined(space.in_world(self._shift + self._aim, self._advance + self._depth))
        if self._shift or self._advance:
            self._camera.translation = translation_after(
                self._camera, space.vector_in_world(self._shift, self._advance)
            )
        if isinstance(self._camera, OrthographicCamera):
            self._camera.height *= self._shrink
            if self._shift or self._shrink != 1:
                self._widen_for_slope()
            if self._scene and self._advance:
                self._widen_depth_range(space.of_world(self._scene.centre)[1] - self._advance)
        self._leave(target)
        return self._given and target

    def _dolly(self, aim: complex, factor: float, surface: float | None, is_clear: bool) -> float:
        if not self._is_ahead:
            self._aim, self._depth = 0j, self.target_depth
        depth = surface or self.target_depth
        advance = depth * (1 - 1 / factor)
        slant = self._depth / math.hypot(abs(self._aim), self._depth)  # from a distance to a depth
        least, most = self._limits.least * slant, self._limits.most * slant
        if advance < 0:
            advance = max(advance, min(self._depth - self._target_shift.depth - most, 0))
            target = self._depth - self._return_target(-advance)
        else:
            advance, target = self._approach(aim, advance, surface, is_clear, (least, most))
            # A target that was overtaken comes back early, since a zoom out seldom ends just where the zoom in began.
            slack = max(self._depth - least, 0) / 2 if target > self._depth else 0.0
            self._target_shift = self._target_shift.zoomed_in(advance, target - self._depth, slack)
        self._shift, self._advance = self._shift + aim * advance, advance
        self._aim *= (target - advance) / self._depth  # the target keeps its place on the screen
        self._depth = target - advance
        return depth / (depth - advance)

    def _return_target(self, way: float) -> float:
        """How much nearer a zoom out by `way` brings the target."""
        before = self._target_shift
        self._target_shift = before.zoomed_out(way) if way else before
        return before.depth - self._target_shift.depth

    def _return_to_scene(self, share: float) -> None:
        """If the scene has moved or shrunk out of sight, a zoom out beyond the limit goes back towards it."""
        if (core := self._limits.core) is None:
            return
        centre, depth = self.space.of_world(core.centre)
        across = centre - self._shift - self._aim
        forwards = depth - self._advance - self._depth if self.space.viewpoint.perspective else 0.0
        if (distance := math.hypot(abs(across), forwards)) > core.radius:
            part = 1 - max(share, core.radius / distance)
            self._shift, self._advance = self._shift + across * part, self._advance + forwards * part

    def _approach(
        self, aim: complex, advance: float, surface: float | None, is_clear: bool, limits: tuple[float, float]
    ) -> tuple[float, float]:
        """How far a zoom goes forwards, and the depth at which that leaves the target."""
        (least, most), target = limits, self._depth
        if surface:
            advance = max(min(advance, surface - 2 * self.space.viewpoint.near), 0)
        if not is_clear and (obstacle := self._cast(aim, 1)):
            if (room := self._room(obstacle, aim, 1)) < advance:
                advance, self.blocker = room, obstacle.node
            surface = min(surface or math.inf, self.space.of_world(obstacle.point)[1])
        share = 0.0 if self._target_shift.retraces(advance) else 1 / TARGET_RATIO
        if surface and target < surface and target - advance < max((surface - advance) * share, least):
            # The camera is overtaking the target, which moves on to the surface, or to a nearer one that hides it.
            ahead = self._cast(self._aim / target, 1, start=(aim * advance, advance))
            depth = min(self.space.of_world(ahead.point)[1] if ahead else surface, surface)
            depth = surface if depth - advance < 2 * self.space.viewpoint.near else depth
            point = self.space.in_world(aim * advance + self._aim * (depth - advance) / target, depth)
            is_in_reach = self._max_distance is None or depth - min(advance, max(target - least, 0)) <= most
            if is_in_reach and not (self._given and math.dist(self._confined(point), point) > 1e-9 * depth):
                target = max(target, depth)
        advance = min(advance, max(target - least, 0))
        if surface:  # a target far behind the surface would swing that out of sight in the next orbit
            ratio = max(TARGET_RATIO, target / surface)
            target = min(target, advance + max(ratio * (surface - advance), least))
        return advance, target

    def _zoom_to_target(self, factor: float) -> float:
        """Without panning, the only way to go is along the line to the target."""
        if not (distance := math.hypot(abs(self._aim), self._depth)):
            return 1.0
        obstacle = self._cast(self._aim, self._depth)
        reach = min(math.dist(obstacle.point, self.space.viewpoint.eye) / distance, 1) if obstacle else 1.0
        least, most = self._limits[:2]
        farthest = min(max(1 - least / distance, 0), self._room(obstacle, self._aim, self._depth))
        share = min(max(reach * (1 - 1 / factor), min(1 - most / distance, 0)), farthest)
        self._shift, self._advance = self._aim * share, self._depth * share
        return reach / (reach - share) if reach > share else 1.0

    def _zoom_lens(self, aim: complex, factor: float, surface: float | None) -> float:
        assert isinstance(self._camera, OrthographicCamera)
        now, (least, most) = self._camera.height, self._limits[:2]
        height = min(max(now / factor, min(least, now)), max(most, now))
        self._shrink = height / now
        self._shift += aim * (1 - self._shrink)
        self._aim *= self._shrink
        if height >= now:
            self._depth -= self._return_target(height - now)
            return now / height
        moved = 0.0
        if surface is not None and self._given and not self._target_shift.retraces(now - height):
            gap = surface - self._depth  # as in perspective, the next orbit must keep the surface in sight
            moved = math.copysign(max(abs(gap) - TARGET_RATIO / 2 * height, 0), gap)
        self._depth, self._target_shift = self._depth + moved, self._target_shift.zoomed_in(now - height, moved)
        return now / height

    def _keep_in_view(self) -> None:
        """Cut the move short where it would lose the scene. A zoom in stops, while a pan or a zoom out slides on."""
        space, plane = self.space, self.plane
        zoom = self._zoom_in or (0j, plane.drop(self._shift, self._advance) / plane.forwards)
        shift, advance = self._shift - zoom[0], self._advance - zoom[1]
        level = -plane.drop(shift.real, 0) / plane.forwards
        parts = np.array((zoom, (shift.real, level), (shift.imag * 1j, advance - level)))
        is_zoom_out = self._shrink > 1 or (zoom[1] < -1e-9 * self.target_depth and not self._zoom_in)
        in_view = SceneInView(space, self._box, None if is_zoom_out else self.held)

        def moved(shares: Array) -> tuple[complex, float, float]:
            shift, advance = (shares @ parts).tolist()
            return shift, advance.real, 1 + (self._shrink - 1) * shares[0]

        def allows(shares: Array) -> bool:
            shift, advance, shrink = moved(shares)
            return in_view.allows(space.in_world(shift, advance), space.viewpoint.axes, shrink)

        if (shares := allowed_shares(allows, 3)).min() < 1:
            self._shift, self._advance, self._shrink = moved(shares)
            self._aim += (self._start[0] - self._aim) * (1 - shares[0])
            self._depth += (self._start[1] - self._depth) * (1 - shares[0])

    def _keep_in_bounds(self) -> None:
        """Take the camera back by as much as its target has left `bounds`, not counting a zoom's push along its ray."""
        if not self._may_pan:
            return
        space, plane = self.space, self.plane
        sunk = plane.drop(self._shift + self._aim - self._start[0], self._advance + self._depth - self._start[1])
        target = space.in_world(self._shift + self._aim, self._advance + self._depth - sunk / plane.forwards)
        (inside, inside_depth), (outside, outside_depth) = map(space.of_world, (self._confined(target), target))
        self._shift += inside - outside
        self._advance += inside_depth - outside_depth

    def _confined(self, point: Vec3 | Array) -> Vec3:
        """The nearest point in `bounds`, which reach out to where the target was, so that it never jumps."""
        x, y, z = np.clip(point, *self._bounds).tolist() if self._bounds else point
        return x, y, z

    def _widen_for_slope(self) -> None:
        """Move an orthographic camera's planes out to the whole scene, if a slope in view could run into them."""
        if self._scene is None:
            return
        space, camera, back = self.space, self._camera, self.space.viewpoint.axes[2]
        depth, radius = space.of_world(self._scene.centre)[1], 1.001 * self._scene.radius
        near, far = depth - self._advance - radius, depth - self._advance + radius
        if camera.near <= near and far <= camera.far:
            return
        if hit := self._cast(0j, 1, start=(0j, depth - radius)):
            # If the planes hide the first surface already, the program means them to cut.
            is_shown = camera.near <= space.of_world(hit.point)[1] <= camera.far
            is_slope = is_shown and abs(dot(hit.normal, back)) < _SQUARE_ON
        else:
            is_slope = max(map(abs, back)) < _SQUARE_ON
        if is_slope:
            camera.near, camera.far = min(camera.near, near), max(camera.far, far)

    def _widen_depth_range(self, depth: float) -> None:
        """Let an orthographic camera's planes cut no more of the scene, whose centre is now at `depth`, than before."""
        assert self._scene is not None
        camera, radius, before = self._camera, self._scene.radius, self.space.of_world(self._scene.centre)[1]
        near = depth - min(radius, before - camera.near)
        far = depth + min(radius, camera.far - before)
        if near < camera.near - 1e-9 * radius:
            camera.near = near
        if far > camera.far + 1e-9 * radius:
            camera.far = far

    def _cast(
        self,
        across: complex,
        forwards: float,
        among: Collection[Node] | None = None,
        start: tuple[complex, float] | None = None,
    ) -> Hit | None:
        """The first surface in a direction, from `start` or from where the camera has got to."""
        space = self.space
        origin = space.in_world(*(start or (self._shift, self._advance)))
        counts = None if among is None else among.__contains__
        return first_surface(space.view, origin, space.vector_in_world(across, forwards), counts)

    def _room(self, obstacle: Hit | None, across: complex, forwards: float) -> float:
        """How many times the camera can make a move, and still be twice its `near` from the obstacle."""
        if obstacle is None:
            return math.inf
        space, length = self.space, math.hypot(abs(across), forwards)
        cosine = abs(dot(obstacle.normal, space.vector_in_world(across, forwards))) / length
        cosine = min(cosine, abs(forwards) / length or 1)  # the near plane cuts by depth, not by distance
        distance = math.dist(obstacle.point, space.in_world(self._shift, self._advance))
        return max(distance - 2 * space.viewpoint.near / max(cosine, _GRAZING), 0) / length

    def _extent(self, distance: float) -> float:
        return self._camera.height if isinstance(self._camera, OrthographicCamera) else distance

    def _pose(self, target: Vec3 | None) -> object:
        return eye_of(self._camera).position, self._extent(0), target

    def _leave(self, target: Vec3) -> None:
        distance = math.dist(eye_of(self._camera).position, target)
        self._history.leave(self._pose(self._given and target), self._extent(distance), target, self._target_shift)


def middle_of(space: ViewSpace, plane: PanPlane, scene: Sphere | None) -> Vec3:
    """The surface in the middle of the view, or else the point there that is level with the scene's centre."""
    centre = space.of_world(scene.centre if scene else (0.0, 0.0, 0.0))
    depth = plane.drop(*centre) / plane.forwards
    if space.viewpoint.perspective and (anchor := cast_at(space, space.middle)):
        depth = space.of_world(anchor.point)[1]
    return space.in_world(0j, depth)


def translation_after(camera: Camera, offset: Vec3 | Array) -> Array:
    """A camera's `translation`, were it shifted by a world vector."""
    if camera.parent is not None:
        offset = np.linalg.pinv(world_matrix(camera.parent, turned=False)[:3, :3]) @ offset
    return np.asarray(np.add(camera.translation, offset))
