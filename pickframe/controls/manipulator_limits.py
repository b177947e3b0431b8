"""A manipulator's default limits, which keep its node where it can be seen and grabbed again."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pickframe.constants import EDGE_MARGIN, LEAST_SIZE, LEAST_WIDTH, MOST_SIZE
from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2, Vec3

from .drag_plane import DragPlane, Motion
from .node_box import SeenBox, box_of
from .ray_casts import first_surface

_HALVINGS = 30  # in a search for the part of a motion that is allowed; near the horizon it is very small
_ROUNDING = 1e-9
_DODGES = sorted((math.radians(degrees) for degrees in range(-20, 21)), key=abs)  # turns away from edge-on


class Guards(NamedTuple):
    """Which of the default limits hold. Each gives way to one that the program has set."""

    least_size: bool
    most_size: bool
    place: bool


class Margins(NamedTuple):
    """How far a pose is within each limit. It is negative outside."""

    least_size: float = math.inf
    most_size: float = math.inf
    clearance: float = math.inf
    depth: float = math.inf
    width: float = math.inf
    edge: float = math.inf


@dataclass
class LeastSize:
    """How far a node may shrink. One that the program made smaller than the default can get back to that size."""

    pixels: float | None = None
    """None until the node has been measured."""
    scale: Vec3 | None = None
    """The node's scale as the manipulator left it. If it differs, the program has set it."""


class DefaultLimits:
    """Cuts a motion down to the part after which the node can still be grabbed.

    It keeps in view one *witness*, a point that is known to be on the node: a touched point, the middle of a small
    node, or whatever point of a large one is in the middle of the view.
    A node that is outside a limit already can only come closer.
    """

    def __init__(self, node: Node, view: Viewport, least: LeastSize) -> None:
        self.touched: list[Vec3] = []
        """Points on the node, in its frame."""
        self._node, self._view, self._box = node, view, box_of(node, view)
        self._mid_view: list[Vec3] = []
        self._least = least
        self._least_width: float | None = None
        self._side = 0.0
        low, high = visible_corners(view, 0)
        self._short_side = min((high - low).real, (high - low).imag)
        self._low, self._high = visible_corners(view, EDGE_MARGIN)

    def limit(self, plane: DragPlane, motion: Motion, guards: Guards, may_shift: bool, faces_camera: bool) -> Motion:
        """`may_shift` allows a slide along the view's edge. A plane that `faces_camera` changes no depth."""
        if motion.factor == 1 and (not guards.place or (faces_camera and self._is_well_inside(plane, motion))):
            return motion
        if not (witnesses := self._witnesses(plane)):
            return motion
        if guards.place and may_shift and self._excess(plane, motion, witnesses) > 0:
            witnesses = self._add_mid_view_witness(plane) or witnesses
        size, angle = cmath.polar(motion.factor)

        def margins(size: float) -> Margins:
            return self._margins(plane, Motion(motion.pivot, 0j, size), witnesses)

        before = margins(1)
        if abs(size - 1) > _ROUNDING and (guards.least_size if size < 1 else guards.most_size):
            size **= _share(lambda share: _allows(before, margins(size**share)))
        motion = motion._replace(factor=cmath.rect(size, angle))
        return self._limit_place(plane, motion, witnesses, margins(size), may_shift) if guards.place else motion

    def excess(self, plane: DragPlane) -> float:
        """How many pixels the node, as it stands, is outside the view's margin. Zero if that is not known."""
        witnesses = self._witnesses(plane)
        return self._excess(plane, Motion((0j, 0.0)), witnesses) if witnesses else 0.0

    def _limit_place(
        self, plane: DragPlane, motion: Motion, witnesses: list[Vec3], before: Margins, may_shift: bool
    ) -> Motion:
        """Limit the shift and the turn, given the margins after the change of size alone."""
        before = before._replace(least_size=-math.inf, most_size=-math.inf)
        if may_shift:
            motion = self._slide(plane, motion, witnesses, before.edge)
        elif self._box and self._excess(plane, Motion(motion.pivot), [plane.in_node(motion.pivot)]) <= 0:
            # A turn about a point of the node that is in view leaves it in view, wherever the touched point goes.
            is_on_node = SeenBox(self._box, plane, Motion(motion.pivot)).holds(plane.in_view(motion.pivot))
            before = before._replace(edge=-math.inf) if is_on_node else before
        size, angle = cmath.polar(motion.factor)

        def part(share: float, turn: float) -> Motion:
            return Motion(motion.pivot, motion.shift * share, cmath.rect(size, turn))

        def allows(share: float, turn: float, before: Margins = before) -> bool:
            return _allows(before, self._margins(plane, part(share, turn), witnesses))

        if not angle or self._box is None or self._box.has_one_face:
            share = _share(lambda share: allows(share, angle * share))
            return part(share, angle * share)
        # A flat thing with two sides may turn through edge-on, but it never comes to rest there.
        thinner = before._replace(width=-math.inf)
        share = _share(lambda share: allows(share, angle * share, thinner))
        turns = (angle * share + step for step in _DODGES)
        if (turn := next((turn for turn in turns if allows(share, turn)), None)) is not None:
            return part(share, turn)
        share = _share(lambda share: allows(share, angle * share))
        return part(share, angle * share)

    def _is_well_inside(self, plane: DragPlane, motion: Motion) -> bool:
        """The quick test for most steps of a plain drag: a small node, clear of the camera, with its middle in view."""
        if (box := self._box) is None:
            return False
        x, y, depth = plane.in_view(motion.of(plane.of_node(box.centre)))
        radius, space = math.hypot(*box.half) * max(map(abs, self._node.scale)) * plane.stretch, plane.space
        if (position := space.position_of(complex(x, y), depth)) is None or self._outside(position) > 0:
            return False
        is_clear = not space.viewpoint.perspective or depth - radius > 2 * space.viewpoint.near
        return bool(is_clear and radius <= self._short_side / 2 * space.pixel(depth))

    def _witnesses(self, plane: DragPlane) -> list[Vec3]:
        """The witnesses in the node's frame, less those that the near or the far plane has cut off."""
        points, still = self.touched + self._mid_view, Motion((0j, 0.0))
        if self._box:
            seen = SeenBox(self._box, plane, still)
            if seen.diameter <= self._short_side * plane.space.pixel(seen.centre[2]):
                points.append(self._box.centre)
        return [point for point in points if _position(plane, still, point)]

    def _add_mid_view_witness(self, plane: DragPlane) -> list[Vec3]:
        """A large node may move on after the touched point has left, while it covers the middle of the view."""
        space, still = plane.space, Motion((0j, 0.0))
        if self._box:
            depth = plane.in_view(plane.of_node(self._witnesses(plane)[0]))[2]
            if SeenBox(self._box, plane, still).diameter < self._short_side / 2 * space.pixel(depth):
                return []
        middle = (self._low + self._high) / 2
        start = space.in_world(space.offset_at((middle.real, middle.imag), space.viewpoint.near), space.viewpoint.near)
        way = self._view.ray(middle.real, middle.imag)[1]
        if hit := first_surface(self._view, start, way, lambda node: self._node in lineage(node)):
            self._mid_view = [plane.in_node(plane.of_world(hit.point))]
        return self._witnesses(plane)

    def _slide(self, plane: DragPlane, motion: Motion, witnesses: list[Vec3], edge: float) -> Motion:
        """Change the shift so that the witness that is nearest to the view goes along its edge, and not beyond."""
        places = [(position, point) for point in witnesses if (position := _position(plane, motion, point))]
        if not places:
            return motion
        (x, y), point = min(places, key=lambda pair: self._outside(pair[0]))
        if self._outside((x, y)) <= (room := max(-edge, 0)):
            return motion
        low, high = self._low - complex(room, room), self._high + complex(room, room)
        place, height = motion.of(plane.of_node(point))
        to = plane.under(clamped((x, y), low, high), height)
        return motion if to is None else motion._replace(shift=motion.shift + to - place)

    def _margins(self, plane: DragPlane, motion: Motion, witnesses: list[Vec3]) -> Margins:
        space, viewpoint = plane.space, plane.space.viewpoint
        x, y, depth = plane.in_view(motion.of(plane.of_node(witnesses[0])))
        near, far = viewpoint.near, viewpoint.far
        in_depth = min(depth - near * (2 if viewpoint.perspective else 1), far - 0.01 * (far - near) - depth)
        margins = Margins(depth=in_depth / (far - near), edge=1e-6 - self._excess(plane, motion, witnesses))
        if self._box is None or (pixel := space.pixel(depth)) <= 0:
            return margins
        seen, distance = SeenBox(self._box, plane, motion), math.hypot(x, y, depth)
        towards = (x / distance, y / distance, depth / distance) if viewpoint.perspective else (0.0, 0.0, 1.0)
        size, width = seen.diameter / pixel, seen.width(towards) / pixel
        if size > space.height:  # a huge flat thing can be wide while all that is seen of it is edge-on
            width *= space.height / size
        if self._least_width is None:
            low, high = LEAST_WIDTH
            self._least_width = min(max(width / 3, low), high) if width >= 0.75 * low else width / 2
            self._side = seen.facing(towards)
        if self._box.has_one_face and seen.facing(towards) * self._side < 0:
            width = -width
        if self._least.pixels is None:  # the first margins of a motion are those of the node as it stands
            self._least.pixels = min(size, LEAST_SIZE)
        return margins._replace(
            least_size=size - self._least.pixels,
            most_size=MOST_SIZE * space.height - size,
            clearance=seen.clearance() / pixel,
            width=math.inf if self._box.is_stroked else width - self._least_width,
        )

    def _excess(self, plane: DragPlane, motion: Motion, witnesses: list[Vec3]) -> float:
        """How many pixels the best witness is outside the view's margin."""
        positions = (_position(plane, motion, point) for point in witnesses)
        return min((self._outside(position) for position in positions if position), default=math.inf)

    def _outside(self, position: Vec2) -> float:
        (x, y), low, high = position, self._low, self._high
        return max(low.real - x, x - high.real, low.imag - y, y - high.imag)


def visible_corners(view: Viewport, margin: float) -> tuple[complex, complex]:
    """The top left and bottom right of what the window shows of a view, less a margin, in logical pixels."""
    (left, top, right, bottom), origin = view.visible_box(), complex(*view.box[:2])
    inset = (1 + 1j) * min(margin, min(right - left, bottom - top) / view.pixel_ratio / 4)
    return (origin + complex(left, top)) / view.pixel_ratio + inset, (
        origin + complex(right, bottom)
    ) / view.pixel_ratio - inset


def clamped(position: Vec2, low: complex, high: complex) -> Vec2:
    return min(max(position[0], low.real), high.real), min(max(position[1], low.imag), high.imag)


def _position(plane: DragPlane, motion: Motion, point: Vec3) -> Vec2 | None:
    x, y, depth = plane.in_view(motion.of(plane.of_node(point)))
    return plane.space.position_of(complex(x, y), depth)


def _allows(before: Margins, after: Margins) -> bool:
    """No margin may turn negative, or grow more so. A camera that is inside the box already sets no limit."""
    if before.clearance < -1e-3:
        before = before._replace(clearance=-math.inf)
    before = before._replace(edge=before.edge - 1e-6)
    return all(new >= min(old * (1 + _ROUNDING), 0) for old, new in zip(before, after, strict=True))


def _share(is_allowed: Callable[[float], bool]) -> float:
    """All of a motion if that is allowed, or else as much as a bisection finds to be."""
    if is_allowed(1.0):
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if is_allowed(middle) else (low, middle)
        if high - low < 1e-3 * low:
            break
    return low
