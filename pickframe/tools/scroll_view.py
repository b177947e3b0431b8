"""A window onto content that is longer than it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
from reactivex import Observable

from pickframe.animating.playing import Playing
from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.drag import Axis, DragOptions, DragRecognizer
from pickframe.gestures.fling import Fling
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Hit, HitArea, Node, Scene
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import PointerEvent
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, instance_of, one_of
from pickframe_common.types import Vec2, Vector

T = TypeVar("T")

_FRICTION = 2.5  # a thrown list slows by a factor of e this many times a second
_LEAST_SPEED = 20.0  # logical pixels a second, below which a list is at rest
_FLICK = 200.0  # logical pixels a second that turn a page however little it has moved
_FASTEST = 8000.0  # logical pixels a second; a quicker release is a glitch in the input's times
_PAGE_TIME = 0.3  # seconds
_NOTCH = 100.0
_PARALLEL = 0.95  # the least cosine between the axes of two views that scroll the same way
_ROUNDING = 1e-6  # of a window's length


def _size(field: str, value: Any) -> Vec2:
    width, height = checks.vec2(field, value)
    return checks.positive(f"{field}'s width", width), checks.positive(f"{field}'s height", height)


class _Shape(Field[T]):
    """A field that the window's shape depends on."""

    def __set__(self, view: Any, value: Any) -> None:
        super().__set__(view, value)
        view.content.on_bounds_change()


class _Offset(Field[float]):
    """The offset, as a field and not a property, so that a tween can check its goal without scrolling there."""

    def __get__(self, view: Any, owner: type) -> Any:
        return self if view is None else view.content.scroller.offset

    def __set__(self, view: Any, value: Any) -> None:
        view.content.scroller.jump_to(self.checked(value))


class _Content(Node):
    """Holds a view's rows. It hears when they come, go or move, and keeps the window round it in shape."""

    scroller: _Scroller

    def on_bounds_change(self) -> None:
        view = self.scroller.view
        (width, height), down = view.size, 1 if view.is_y_down else -1
        bounds = self.local_bounds
        view.local_clip_planes = (1, 0, 0, 0), (-1, 0, 0, width), (0, down, 0, 0), (0, -down, 0, height)
        # Behind all the rows, so that whatever covers a row also covers the area.
        view.set_area((0, 0), (width, down * height), min(bounds[0][2], 0) if bounds else 0)
        self.scroller.place(self.scroller.offset)


class ScrollView(HitArea):
    """A window of `size` onto the rows that you add to its `content`. What is outside is neither drawn nor hit.

    Its origin is the window's top left corner, so rows run along +y under a `ScreenCamera`, and elsewhere along -y.
    With `axis` "x" they run along +x. A finger, a pen, the left button or the wheel scrolls it, and a throw glides on.
    With `paging`, it comes to rest at a whole number of windows, or at the end. A press between rows has the view
    itself as its target.

    `offset` is how far it has scrolled, in its own units. Whatever you set is kept between 0 and `max_offset`.
    """

    size = _Shape[Vec2]((1.0, 1.0), _size)
    axis = _Shape(Axis.Y, one_of(Axis))
    offset = _Offset(0.0, checks.number)
    paging = Field(False, checks.flag, Affects.NEITHER)

    def __init__(self, size: Vector, axis: str = "y", **fields: Any) -> None:
        super().__init__()
        self._content = content = _Content()
        content.scroller = self.attach(_Scroller(self))
        self.add(content)
        super().__init__(size=size, axis=axis, **fields)

    @property
    def content(self) -> Node:
        """The node to add rows to. The view sets its transform."""
        return self._content

    @property
    def max_offset(self) -> float:
        """How far the visible rows reach from the content's origin, less the window's length; at least 0."""
        return self._content.scroller.max_offset

    @property
    def offset_changed(self) -> Observable[float]:
        """Each new `offset`, whatever has changed it."""
        return self._content.scroller.offset_changed

    def scroll_to(self, app: App, offset: float, seconds: float = 0.3) -> Playing:
        """Glide to an offset on that app's clock. A press stops it, as it does a throw."""
        goal, seconds = checks.number("offset", offset), checks.not_negative("seconds", seconds)
        return self._content.scroller.glide_to(instance_of(App)("app", app), goal, seconds)


class _Scroller(DragRecognizer):
    """Scrolls one `ScrollView`. The offset is kept as the content's translation, so a clone has it too."""

    holds_camera, drags_node = True, False

    def __init__(self, view: ScrollView) -> None:
        super().__init__()
        self.view = view
        self.offset_changed = Stream[float](owner=self)
        self.motion: Playing | Fling | None = None  # its glide, or that of a view inside it which pushes it
        self.movers = WeakSet[Contact]()  # the fingers that have scrolled it, and so hold it until they lift
        self.is_displaced = False  # whether a hand has moved or caught it since it last settled
        self._goal = self._turned = 0.0  # where `glide_to` is heading, and the wheel's way towards the next page

    # The offset

    @property
    def index(self) -> int:
        """0 if it scrolls along x, and 1 along y."""
        return "xy".index(self.view.axis)

    @property
    def sign(self) -> int:
        """Which way along the axis the rows run."""
        return 1 if self.index == 0 or self.view.is_y_down else -1

    @property
    def max_offset(self) -> float:
        if (bounds := self.view.content.local_bounds) is None:
            return 0.0
        (_, lowest, _), (right, highest, _) = bounds
        bottom = highest if self.view.is_y_down else -lowest
        if highest > bottom and not isinstance(lineage(self.view)[-1], Scene):  # it cannot know which way is down
            bottom = highest
        window = self.view.size[self.index]
        beyond = (right, bottom)[self.index] - window
        return beyond if beyond > _ROUNDING * window else 0.0

    @property
    def offset(self) -> float:
        return min(self.max_offset, abs(self.view.content.translation[self.index]))

    def place(self, offset: float) -> None:
        """Put the content as near to an offset as it can be."""
        offset, shift = min(max(0.0, offset), self.max_offset), [0.0, 0.0]
        shift[self.index] -= self.sign * offset
        x, y, z = self.view.content.translation
        self.view.content.translation = *shift, z
        if offset != abs(x + y):
            self.offset_changed.emit(offset)

    def jump_to(self, offset: float) -> None:
        self.stop()
        self.place(offset)

    def stop(self) -> bool:
        """End any glide, and say whether there was one."""
        was_moving = self.motion is not None and self.motion.running
        if self.motion:
            self.motion.stop()
        self.motion = None
        return was_moving

    def glide_to(self, app: App, offset: float, seconds: float) -> Playing:
        start, goal = self.offset, min(max(0.0, offset), self.max_offset)
        progress = _Progress(lambda share: self.place(start * (1 - share) + goal * share))
        motion = app.tween(progress, seconds, "ease_out", share=1.0)
        self.stop()
        self.motion, self._goal = motion, goal
        return motion

    def settle(self, app: App, speed: float = 0.0) -> None:
        """Take a paging view that a hand has left to a page: the next one, if `speed` in pixels makes it a flick."""
        was_displaced, self.is_displaced = self.is_displaced, False
        if was_displaced and self.view.paging:
            offset, (before, after) = self.offset, self._pages_around(self.offset)
            goes_on = speed > 0 if abs(speed) >= _FLICK else after - offset < offset - before
            if (goal := after if goes_on else before) != offset:
                self.glide_to(app, goal, _PAGE_TIME)

    def _pages_around(self, offset: float) -> tuple[float, float]:
        """The resting places at or before an offset, and at or after it."""
        window, end = self.view.size[self.index], self.max_offset
        before, after = math.floor(offset / window + _ROUNDING), math.ceil(offset / window - _ROUNDING)
        return end if offset >= end else before * window, min(after * window, end)

    # Nesting

    def chain(self, seen_in: View) -> Iterator[tuple[_Scroller, float]]:
        """This view, then those round it that scroll the same way, each with its offset's change for one of ours."""
        yield self, 1.0
        for outer in _scrollers_round(self.view.parent):
            if not np.linalg.det(frame := seen_in.world_matrix(outer.view)[:3, :3]):
                return
            way = np.linalg.solve(frame, seen_in.world_matrix(self.view)[:3, self.index]) * self.sign * outer.sign
            if abs(way[outer.index]) > _PARALLEL * np.linalg.norm(way):
                yield outer, way.item(outer.index)

    def push(self, way: float, seen_in: View, motion: Fling | None = None) -> bool:
        """Scroll by hand or by a throw's `motion`, and hand outwards what is left. Says whether all was used."""
        for scroller, ratio in self.chain(seen_in):
            if motion and (scroller.view.paging or scroller.is_held):
                return False
            start = scroller.offset
            wanted = start + way * ratio
            goal = min(max(0.0, wanted), scroller.max_offset)
            if goal != start:
                if scroller.motion is not motion:
                    scroller.stop()
                scroller.motion, scroller.is_displaced = motion, motion is None
                scroller.place(goal)
            if not (way := (wanted - goal) / ratio):
                return True
        return False

    # Presses

    @property
    def is_held(self) -> bool:
        return any(contact.has_won and contact in self.movers for contact in self.contacts)

    def plane(self, seen_in: View, height: float) -> PointerPlane:
        return PointerPlane(seen_in, seen_in.world_matrix(self.view), (0, 0, height))

    def height_of(self, seen_in: View, hit: Hit | None) -> float:
        """The z of a hit in the view's frame, or 0 if there is none."""
        return self.plane(seen_in, 0).to_frame(hit.point)[2] if hit else 0.0

    def wants(self, contact: Contact) -> bool:
        return contact.button == "left" and self.max_offset > 0

    def drag_options(self, contact: Contact) -> DragOptions:
        plane = self.plane(contact.view, self.height_of(contact.view, contact.hit))
        return DragOptions(axis=self.view.axis, plane=plane, cancel_on_escape=True)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        return _ScrollDrag(gesture, self)

    def pointer_down(self, contact: Contact) -> None:
        if self.stop():
            self.is_displaced = True
            # This press only catches the list. It may still scroll any view on its path, whichever way it then goes.
            scrollers = _scrollers_round(contact.target)
            for rival in contact.rivals:
                if rival.recognizer not in scrollers:
                    rival.reject()
        super().pointer_down(contact)

    def lost(self, contact: Contact) -> None:
        super().lost(contact)
        if not self.is_held:  # the press may have caught it between pages
            self.settle(App.of(contact.view))

    # The wheel

    def wheel(self, event: PointerEvent) -> bool:
        """A notch is 100 pixels, or a page. It is taken even at the end of the list, so that the camera stays."""
        index = int(abs(event.delta[1]) >= abs(event.delta[0]))
        is_in_list = any(outer.index == 1 for outer in _scrollers_round(self.view.parent))
        if index != self.index and (index == 0 or is_in_list):
            return False  # most mice have no sideways wheel, so a sideways view takes the other, if no list wants it
        amount = event.delta[index]
        plane = self.plane(event.view, self.height_of(event.view, event.hit))
        pixels = plane.pixels_per_unit(event.position)[self.index]
        if not (amount and pixels):
            return True
        for scroller, ratio in self.chain(event.view):
            start = scroller.offset
            if start != (scroller.max_offset if amount * ratio > 0 else 0):
                scroller.turn_wheel(App.of(event.view), amount if ratio > 0 else -amount, abs(ratio) / pixels)
                break
        return True

    def turn_wheel(self, app: App, amount: float, units_a_pixel: float) -> None:
        if not self.view.paging:
            self.jump_to(self.offset + amount * units_a_pixel)
            return
        self._turned = amount + (self._turned if self._turned * amount > 0 else 0)  # a trackpad sends small amounts
        if abs(self._turned) >= _NOTCH:
            self._turned, start = 0.0, self._goal if self.motion and self.motion.running else self.offset
            nudge = math.copysign(10 * _ROUNDING * self.view.size[self.index], amount)
            self.glide_to(app, self._pages_around(start + nudge)[amount > 0], _PAGE_TIME)


class _ScrollDrag(DragHandler):
    """The list follows the last finger to have set off along it, so a resting thumb neither slows nor holds it."""

    def __init__(self, gesture: Gesture, scroller: _Scroller) -> None:
        super().__init__(gesture)
        self._scroller, self._height = scroller, scroller.height_of(gesture.view, next(iter(gesture.fingers)).hit)
        self._followed = gesture.fingers  # where the list last followed the fingers to
        self._movers: list[Contact] = []  # the fingers that have set off, of which the last leads

    def anchor(self) -> None:
        self._followed, before = self.gesture.fingers, self._movers
        self._movers = [finger for finger in before if finger in self._followed]
        if before and not self._movers:
            self._let_go(before[-1])

    def move(self) -> None:
        scroller, view, fingers = self._scroller, self.gesture.view, self.gesture.fingers
        plane = scroller.plane(view, self._height)
        for finger in fingers:
            if finger.strayed and finger not in self._movers:
                way = plane.vector_at(finger.start, np.subtract(finger.position, finger.start)) or (0, 0, 0)
                if not self._movers or abs(way[scroller.index]) >= abs(way[1 - scroller.index]):
                    self._movers.append(finger)
                    scroller.movers.add(finger)
        if self._movers:
            start, end = (plane.point_under(places[self._movers[-1]]) for places in (self._followed, fingers))
            if end:  # beyond the horizon, the list waits for the finger to come back
                self._followed = fingers
            if start and end:
                scroller.push((start[scroller.index] - end[scroller.index]) * scroller.sign, view)

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        self._let_go(self._movers[-1] if self._movers else self.gesture.latest)

    def _let_go(self, finger: Contact) -> None:
        """Throw the list or turn its page by this finger's own velocity, unless it only rested or was cancelled."""
        scroller, view = self._scroller, self.gesture.view
        plane, chain = scroller.plane(view, self._height), [*scroller.chain(view)]
        pixels = plane.pixels_per_unit(finger.position)[scroller.index]
        along = plane.vector_at(finger.position, finger.velocity) if finger.strayed and finger.is_open else None
        speed = min(max(-along[scroller.index] * scroller.sign * pixels, -_FASTEST), _FASTEST) if along else 0.0
        turns_page = any(each.view.paging and each.is_displaced for each, _ in chain)
        for each, ratio in chain:
            each.settle(App.of(view), speed if ratio > 0 else -speed)
        if abs(speed) > _LEAST_SPEED and not (turns_page or scroller.view.paging):
            scroller.stop()

            def step(seconds: float) -> bool:
                return scroller.push(speed / pixels * seconds, view, fling)

            scroller.motion = fling = finger.fling(step, abs(speed), _FRICTION, _LEAST_SPEED)


class _Progress:
    """The target of a glide's tween, which passes on each share of the way."""

    share = Field(0.0, checks.number)

    def __init__(self, step: Callable[[float], None]) -> None:
        self._step = step

    def _set_field(self, name: str, value: float, affects: int) -> None:
        setattr(self, name, value)
        self._step(value)


def _scrollers_round(node: Node | None) -> list[_Scroller]:
    """Those of the scroll views at and above a node, innermost first."""
    nodes = lineage(node) if node else []
    return [scroller for each in nodes for scroller in each.attached(_Scroller) if scroller.enabled]
