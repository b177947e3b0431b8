"""What moves a scroll view's content: fingers, the wheel, glides, and the views inside it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pickframe.animating.handle import Playing
from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.recognizer import Contact, Recognizer
from pickframe.scene import Node, Scene
from pickframe.scene.events import PointerEvent

from .glide import LEAST_SPEED, Speedometer, coast, glide
from .sheet import Sheet

if TYPE_CHECKING:
    from pickframe_common.types import Vec2

    from .scroll_view import ScrollView

_FLICK = 200.0  # logical pixels a second that turn a page however little it has moved
_FASTEST = 8000.0  # logical pixels a second; a quicker release is a glitch in the input's times
_PAGE_TIME = 0.3  # seconds
_NOTCH = 100.0
_PARALLEL = 0.95  # the least cosine between the axes of two views that scroll the same way
_ROUNDING = 1e-6  # of a window's length


@dataclass
class _Finger:
    """One press: where the view last followed it to, and the z of what it touched, in the view's frame."""

    position: Vec2
    height: float
    speedometer: Speedometer


class Scroller(Recognizer):
    """Scrolls one `ScrollView`. The offset is kept as the content's translation, so a clone has it too."""

    holds_camera = True

    def __init__(self, view: ScrollView) -> None:
        super().__init__()
        self.view = view
        self.offset_changed = Stream[float]()
        self.motion: Playing | None = None  # the glide that moves it, which may be that of a view inside it
        self.is_displaced = False  # whether a hand has moved or caught it since it last settled
        self._fingers: dict[Contact, _Finger] = {}  # of those that have won, the last leads
        self._goal = self._turned = 0.0  # where `glide_to` is heading, and the wheel's way towards the next page

    # The offset

    @property
    def index(self) -> int:
        """Of the axis."""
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
        if highest > bottom and not self._is_in_scene():  # it cannot yet know which way is down
            bottom = highest
        window = self.view.size[self.index]
        beyond = (right, bottom)[self.index] - window
        return beyond if beyond > _ROUNDING * window else 0.0

    def _is_in_scene(self) -> bool:
        top: Node = self.view
        while top.parent is not None:
            top = top.parent
        return isinstance(top, Scene)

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
        motion = glide(app, seconds, "ease_out", lambda share: self.place(start * (1 - share) + goal * share))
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

    def _outer(self) -> Iterator[Scroller]:
        node = self.view.parent
        while node is not None:
            yield from (each for each in node.attached(Scroller) if each.enabled)
            node = node.parent

    def _chain(self) -> Iterator[tuple[Scroller, float]]:
        """This view, then those round it that scroll the same way, each with its offset's change for one of ours."""
        yield self, 1.0
        for outer in self._outer():
            if Sheet.is_flat(outer.view):
                return
            way = self.view.transform_to(outer.view)[:3, self.index] * self.sign * outer.sign
            if abs(way[outer.index]) > _PARALLEL * np.linalg.norm(way):
                yield outer, way.item(outer.index)

    def _push(self, way: float, motion: Playing | None = None) -> bool:
        """Scroll by hand or by a throw's `motion`, and hand outwards what is left. Says whether all was used."""
        for scroller, ratio in self._chain():
            if motion and (scroller.view.paging or any(contact.has_won for contact in scroller.contacts)):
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

    def wants(self, contact: Contact) -> bool:
        return contact.button == "left" and self.max_offset > 0

    def pointer_down(self, contact: Contact) -> None:
        height = Sheet.height_of(contact.hit, self.view)
        self._fingers[contact] = _Finger(contact.position, height, Speedometer(contact.time))
        if self.stop():
            self.is_displaced = True
            # This press only catches the list. It may still scroll any view on its path, whichever way it then goes.
            for rival in contact.rivals:
                if not isinstance(rival.recognizer, Scroller):
                    rival.reject()

    def pointer_move(self, contact: Contact) -> None:
        if not (contact.has_won or self._claim(contact)):
            return
        finger = self._fingers[contact]
        sheet = Sheet(self.view, contact.view, finger.height)
        start, end = sheet.point_under(finger.position), sheet.point_under(contact.position)
        if end is not None:  # beyond the horizon, the list waits for the finger to come back
            finger.position = contact.position
        if start is not None and end is not None:
            way = (start[self.index] - end[self.index]) * self.sign
            finger.speedometer.add(contact.time, way)
            if contact is self._leader():
                self._push(way)

    def pointer_up(self, contact: Contact) -> None:
        self._let_go(contact, is_thrown=contact.has_won)

    def lost(self, contact: Contact) -> None:
        self._let_go(contact, is_thrown=False)

    def _claim(self, contact: Contact) -> bool:
        """Take a pointer that has set off mainly along the axis as it is seen, and leave any other."""
        if not contact.strayed:
            return False
        finger, leader = self._fingers[contact], self._leader()
        sheet = Sheet(self.view, contact.view, finger.height)
        if sheet.main_axis(contact.start, contact.position) not in (self.index, None):
            contact.reject()
            return False
        if leader:  # it takes the lead from here, since the way that two fingers went together must count once
            finger.position = contact.position
        self._fingers[contact] = self._fingers.pop(contact)
        contact.accept()
        return contact.has_won and contact.is_open

    def _leader(self) -> Contact | None:
        return next((contact for contact in reversed(self._fingers) if contact.has_won), None)

    def _let_go(self, contact: Contact, is_thrown: bool) -> None:
        if (finger := self._fingers.pop(contact, None)) is None or self._leader():
            return
        app, chain = App.of(contact.view), [*self._chain()] if contact.has_won else [(self, 1.0)]
        pixels = Sheet(self.view, contact.view, finger.height).pixels_per_unit(contact.position)[self.index]
        speed = min(max(finger.speedometer.speed(contact.time) * pixels, -_FASTEST), _FASTEST) if is_thrown else 0.0
        turns_page = any(scroller.view.paging and scroller.is_displaced for scroller, _ in chain)
        for scroller, ratio in chain:
            scroller.settle(app, speed if ratio > 0 else -speed)
        if abs(speed) > LEAST_SPEED and not (turns_page or self.view.paging):
            self._throw(app, abs(speed), speed / pixels)

    def _throw(self, app: App, pixels_a_second: float, units_a_second: float) -> None:
        def step(seconds: float) -> None:
            if not self._push(units_a_second * seconds, motion):
                motion.stop()

        self.stop()
        self.motion = motion = coast(app, pixels_a_second, step)

    # The wheel

    def wheel(self, event: PointerEvent) -> bool:
        """A notch is 100 pixels, or a page. It is taken even at the end of the list, so that the camera stays."""
        index = int(abs(event.delta[1]) >= abs(event.delta[0]))
        if index != self.index and (index == 0 or any(outer.index == 1 for outer in self._outer())):
            return False  # most mice have no sideways wheel, so a sideways view takes the other, if no list wants it
        amount = event.delta[index]
        height = Sheet.height_of(event.hit, self.view)
        pixels = Sheet(self.view, event.view, height).pixels_per_unit(event.position)[self.index]
        if not (amount and pixels):
            return True
        for scroller, ratio in self._chain():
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
