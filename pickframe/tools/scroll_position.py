"""Where a `ScrollView` has scrolled to: its offset, its glides, its pages, and the views round it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from pickframe.animating.playing import Playing
from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.drag import DragRecognizer
from pickframe.gestures.fling import Fling
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node, Scene
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_input import Device

from .scroll_anchor import ROUNDING, Anchors
from .wheel_swipes import WheelSwipes

if TYPE_CHECKING:
    from .scroll_view import ScrollView

_FLICK = 200.0  # logical pixels a second that turn a page however little it has moved
_PAGE_TIME = 0.3  # seconds
_PARALLEL = 0.95  # the least cosine between the axes of two views that scroll the same way


class ScrollPosition(DragRecognizer):
    """The part of a scroller that keeps the offset. That is the content's translation, so a clone has it too."""

    holds_camera, drags_node, scrolls = True, False, True

    def __init__(self, view: ScrollView) -> None:
        super().__init__()
        self.view = view
        self.offset_changed = Stream[float](owner=self)
        self.motion: Playing | Fling | None = None  # its glide, or that of a view inside it which pushes it
        self.movers = WeakSet[Contact]()  # the fingers that have scrolled it, and so hold it until they lift
        self.rivals = WeakSet[Contact]()  # those for its presses, of which one may be dragging a row
        self.swipes = WheelSwipes()
        self.taken_at: float | None = None  # the offset at which a hand moved or caught it, until it settles
        self._start = self._goal = 0.0  # of the last `glide_to`
        self._anchors: Anchors | None = None
        self._put_off: bool | None = None  # while `offset_changed` emits, whether `keep_place` has been asked for
        self._kept = 0.0, 1.0  # the offset that the anchors stand for, which may be past the end, and the window then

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
    def window(self) -> float:
        """The window's length along the axis."""
        return self.view.size[self.index]

    @property
    def max_offset(self) -> float:
        if (bounds := self.view.content.local_bounds) is None:
            return 0.0
        (_, lowest, _), (right, highest, _) = bounds
        bottom = highest if self.view.is_y_down else -lowest
        if highest > bottom and not isinstance(lineage(self.view)[-1], Scene):  # it cannot know which way is down
            bottom = highest
        beyond = (right, bottom)[self.index] - self.window
        return beyond if beyond > ROUNDING * self.window else 0.0

    @property
    def offset(self) -> float:
        return min(self.max_offset, abs(self.view.content.translation[self.index]))

    @property
    def destination(self) -> float:
        """The offset, or for a pager that is turning, the one that it is heading for."""
        offset = self.offset  # first, since reading it lays the rows out, which may move the goal
        return self._goal if self.view.paging and self.motion and self.motion.running else offset

    def can_move(self, way: float) -> bool:
        return self.destination != (self.max_offset if way > 0 else 0)

    def place(self, offset: float, keep_anchors: bool = False) -> None:
        """Put the content as near to an offset as it can be."""
        offset, shift = min(max(0.0, offset), self.max_offset), [0.0, 0.0]
        if not keep_anchors:
            self._anchors, self._kept = Anchors(self, offset), (offset, self.window)
        shift[self.index] -= self.sign * offset
        x, y, z = self.view.content.translation
        self.view.content.translation = *shift, z
        if offset != abs(x + y):
            self._announce(offset)

    def _announce(self, offset: float) -> None:
        """Subscribers may reuse the rows for a new offset. Following that would scroll on for ever."""
        length, outer, self._put_off = self.max_offset, self._put_off, False
        try:
            self.offset_changed.emit(offset)
            is_as_long = self.max_offset == length  # this also lays out what they have edited
        finally:
            is_due, self._put_off = self._put_off, outer
        if is_due:
            self._anchors = None if is_as_long else self._anchors
            self.keep_place()

    def keep_place(self) -> None:
        """Follow a change of the rows or of the size, and take along any glide or drag that is under way."""
        if self._put_off is not None:
            self._put_off = True
            return
        offset = abs(self.view.content.translation[self.index])
        if self._anchors is None:
            self.place(offset)
            return
        shift, stretch = self._anchors.shift(), 1.0
        if any(rival.has_won and rival.is_open and rival.recognizer.drags_node for rival in self.rivals):
            shift = 0.0  # it must not chase a row that is being dragged
        if self.view.paging:
            offset, stretch = self._kept[0], self.window / self._kept[1]
        elif offset >= self.max_offset:  # the end may have come nearer before all the anchors have moved
            offset = self._kept[0]

        def moved(place: float) -> float:
            return place * stretch + shift

        self._start, self._goal = moved(self._start), self._goal and moved(self._goal)
        self.taken_at = self.taken_at and moved(self.taken_at)
        self._kept = moved(offset), self.window
        self.place(moved(offset), keep_anchors=not self._anchors.are_lost and (self.view.paging or offset > 0))

    def jump_to(self, offset: float) -> None:
        self.stop()
        self.place(offset)
        if self.taken_at is not None:  # Escape must not undo this
            self.taken_at = self.offset

    def stop(self) -> bool:
        """End any glide, and say whether there was one."""
        was_moving = self.motion is not None and self.motion.running
        if self.motion:
            self.motion.stop()
        self.motion = None
        return was_moving

    def glide_to(self, app: App, offset: float, seconds: float) -> Playing:
        def step(share: float) -> None:
            end = self.max_offset  # first, since reading it lays the rows out, which may move the goal
            self.place(min(self._start * (1 - share) + self._goal * share, end))

        self._start, self._goal = self.offset, min(max(0.0, offset), self.max_offset)
        motion = app.tween(_Progress(step), seconds, "ease_out", share=1.0)
        self.stop()
        self.motion = motion
        return motion

    def advance(self, app: App, way: float) -> None:
        """Jump so far. A pager glides to the next page in that direction."""
        if self.view.paging:
            nudge = math.copysign(10 * ROUNDING * self.window, way)
            self.glide_to(app, self.pages_around(self.destination + nudge)[way > 0], _PAGE_TIME)
        else:
            self.jump_to(self.offset + way)

    def settle(self, app: App, speed: float = 0.0) -> None:
        """Take a paging view that a hand has left to a page: the next one, if `speed` in pixels makes it a flick."""
        offset, taken_at, self.taken_at = self.offset, self.taken_at, None
        if taken_at is not None and self.view.paging:
            before, after = self.pages_around(offset)
            if (offset - taken_at) * speed > self.window * abs(speed):  # this flick has had its page already
                speed = -speed
            goes_on = speed > 0 if abs(speed) >= _FLICK else after - offset < offset - before
            if (goal := after if goes_on else before) != offset:
                self.glide_to(app, goal, _PAGE_TIME)

    def pages_around(self, offset: float) -> tuple[float, float]:
        """The resting places at or before an offset, and at or after it."""
        window, end = self.window, self.max_offset
        before, after = math.floor(offset / window + ROUNDING), math.ceil(offset / window - ROUNDING)
        return end if offset >= end else before * window, min(after * window, end)

    # Nesting

    def chain(self, seen_in: View, device: Device | None) -> Iterator[tuple[ScrollPosition, float]]:
        """This view, then those round it that scroll the same way, each with its offset's change for one of ours."""
        yield self, 1.0
        for outer in scrollers_round(self.view.parent, device):
            if not np.linalg.det(frame := seen_in.world_matrix(outer.view)[:3, :3]):
                return
            way = np.linalg.solve(frame, seen_in.world_matrix(self.view)[:3, self.index]) * self.sign * outer.sign
            if abs(way[outer.index]) > _PARALLEL * np.linalg.norm(way):
                yield outer, way.item(outer.index)

    def push(self, way: float, seen_in: View, device: Device, motion: Fling | None = None) -> bool:
        """Scroll by hand or by a throw's `motion`, and hand outwards what is left. Says whether all was used."""
        for scroller, ratio in self.chain(seen_in, device):
            if motion and (scroller.view.paging or scroller.is_held):
                return False
            start = scroller.offset
            wanted = start + way * ratio
            goal = min(max(0.0, wanted), scroller.max_offset)
            if goal != start:
                if scroller.motion is not motion:
                    scroller.stop()
                scroller.motion = motion
                if motion is None and scroller.taken_at is None:
                    scroller.taken_at = start
                scroller.place(goal)
            if not (way := (wanted - goal) / ratio):
                return True
        return False

    @property
    def is_held(self) -> bool:
        return any(contact.has_won and contact in self.movers for contact in self.contacts)


class _Progress:
    """The target of a glide's tween, which passes on each share of the way."""

    share = Field(0.0, checks.number)

    def __init__(self, step: Callable[[float], None]) -> None:
        self._step = step

    def _set_field(self, name: str, value: float, affects: int) -> None:
        setattr(self, name, value)
        self._step(value)


def scrollers_round(node: Node | None, device: Device | None = None) -> list[ScrollPosition]:
    """Those of the scroll views at and above a node, innermost first. With a `device`, only those that take it."""
    nodes = lineage(node) if node else []
    scrollers = (scroller for each in nodes for scroller in each.attached(ScrollPosition) if scroller.enabled)
    return [scroller for scroller in scrollers if device is None or device in scroller.devices]
