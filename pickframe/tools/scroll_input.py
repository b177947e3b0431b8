"""How a `ScrollView` answers drags, the wheel, keys, the focus, and what is dragged over it."""

import math
from typing import Any

import numpy as np

from pickframe.app import App
from pickframe.gestures.drag import DragOptions
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Hit, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import KeyEvent, PointerEvent
from pickframe.scene.view import View
from pickframe_common.types import Vec2
from pickframe_input import Device

from .scroll_anchor import ROUNDING, parts_between, span_of
from .scroll_position import ScrollPosition, scrollers_round

_FRICTION = 2.5  # a thrown list slows by a factor of e this many times a second
_LEAST_SPEED = 20.0  # logical pixels a second, below which a list is at rest
_FASTEST = 8000.0  # logical pixels a second; a quicker release is a glitch in the input's times
_EDGE = 0.15  # of a window: how near its end, on either side, a dragged node scrolls it
_EDGE_SPEED = 2.5  # windows a second, at the very end
_EDGE_WAIT, _EDGE_PAGE_WAIT = 0.25, 0.8  # seconds, so that a drag which only crosses the end scrolls nothing

# How many windows each key scrolls.
_ARROWS = {"ArrowLeft": -0.1, "ArrowRight": 0.1}, {"ArrowUp": -0.1, "ArrowDown": 0.1}
_LONG_KEYS = {"PageUp": -0.9, "PageDown": 0.9, "Home": -math.inf, "End": math.inf}


class Scroller(ScrollPosition):
    """The recognizer of one `ScrollView`."""

    # Presses

    def plane(self, seen_in: View, height: float) -> PointerPlane:
        return PointerPlane(seen_in, seen_in.world_matrix(self.view), (0, 0, height))

    def height_of(self, seen_in: View, hit: Hit | None) -> float:
        """The z of a hit in the view's frame, or 0 if there is none."""
        return self.plane(seen_in, 0).to_frame(hit.point)[2] if hit else 0.0

    @property
    def devices(self) -> Any:  # type: ignore[override]
        return self.view.devices

    def wants(self, contact: Contact) -> bool:
        return contact.button == "left" and self.max_offset > 0

    def drag_options(self, contact: Contact) -> DragOptions:
        plane = self.plane(contact.view, self.height_of(contact.view, contact.hit))
        return DragOptions(axis=self.view.axis, plane=plane)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        return _ScrollDrag(gesture, self)

    def pointer_down(self, contact: Contact) -> None:
        self.rivals.update(contact.rivals)
        if self.stop():
            self.taken_at = self.offset
            # This press only catches the list. It may still scroll any view on its path, whichever way it then goes.
            scrollers = scrollers_round(contact.target)
            for rival in contact.rivals:
                if rival.recognizer not in scrollers:
                    rival.reject()
        super().pointer_down(contact)

    def lost(self, contact: Contact) -> None:
        super().lost(contact)
        if not self.is_held:  # the press may have caught it between pages
            self.settle(App.of(contact.view))

    # The wheel and the keys

    def _takes_vertical(self, device: Device | None) -> bool:
        """Most mice have no sideways wheel, so a sideways view takes the other, and the Page keys, if no list would."""
        return self.index == 1 or not any(outer.index == 1 for outer in scrollers_round(self.view.parent, device))

    def wheel(self, event: PointerEvent) -> bool:
        """A notch is 100 pixels, or a page. It is taken even at the end of the list, so that the camera stays."""
        index = int(abs(event.delta[1]) >= abs(event.delta[0]))
        if not (self._takes_vertical(event.device) if index else self.index == 0):
            return False
        plane = self.plane(event.view, self.height_of(event.view, event.hit))
        pixels = plane.pixels_per_unit(event.position)[self.index]
        if not (event.delta[index] and pixels):
            return True
        for scroller, ratio in self.chain(event.view, event.device):
            amount = event.delta[index] * math.copysign(1, ratio)
            if scroller.can_move(amount) or scroller.swipes.is_tail(amount, event.time):
                if not scroller.view.paging or scroller.swipes.turns_page(amount, event.time):
                    scroller.advance(App.of(event.view), amount * abs(ratio) / pixels)
                break
        return True

    def key_down(self, event: KeyEvent, view: View) -> bool:
        windows = (_ARROWS[self.index] | (_LONG_KEYS if self._takes_vertical(None) else {})).get(event.key)
        if windows is None or event.modifiers:
            return False
        for scroller, ratio in self.chain(view, None):
            if scroller.can_move(way := math.copysign(scroller.window, ratio) * windows):
                if math.isinf(way):
                    scroller.jump_to(way)
                else:
                    scroller.advance(App.of(view), way)
                break
        return True

    # The focus, and what is dragged over it

    def reveal(self, node: Node) -> None:
        """Jump the least way that shows all of a node, or that fills the window with it. A pager shows its page."""
        if (span := span_of(node, self)) is None:
            return
        least, most = sorted((span[0], span[1] - self.window))
        goal = min(max(least, self.offset), most)
        if self.view.paging:
            goal = self.pages_around(goal if span[1] - span[0] > self.window else sum(span) / 2)[0]
        self.jump_to(goal)

    def drag_over(self, gesture: Gesture, view: View, held: float, dt: float) -> bool:
        if (point := self.plane(view, 0).point_under(gesture.center)) is None:
            return False
        way = point[self.index] * self.sign / self.window - 0.5
        depth = (abs(way) - 0.5) / _EDGE + 1  # 1 at the window's end, and more beyond it
        across = point[0] if self.index else point[1] * (1 if self.view.is_y_down else -1)
        is_near = 0 < depth < 2 and 0 <= across <= self.view.size[1 - self.index]
        if not (is_near and self.can_move(way)) or (way > 0 and self._ends_with(gesture.node)):
            return False
        if self.view.paging:
            if held // _EDGE_PAGE_WAIT > (held - dt) // _EDGE_PAGE_WAIT:
                self.advance(App.of(view), way)
        elif (seconds := min(dt, held - _EDGE_WAIT)) > 0:
            self.advance(App.of(view), math.copysign(min(depth, 1) * _EDGE_SPEED * self.window * seconds, way))
        return True

    def _ends_with(self, dragged: Node) -> bool:
        """Whether only a dragged row is beyond the window. It lengthens the list as it goes, so there is no end."""
        span, end = span_of(dragged, self), self.max_offset + self.window
        if span is None or span[1] < end - ROUNDING * self.window:
            return False
        beyond = parts_between(self.offset + self.window, end, self, self.view.content)
        return all(dragged in lineage(node) for node in beyond)


class _ScrollDrag(DragHandler):
    """The list follows the last finger to have set off along it, so a resting thumb neither slows nor holds it."""

    def __init__(self, gesture: Gesture, scroller: Scroller) -> None:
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
                scroller.push((start[scroller.index] - end[scroller.index]) * scroller.sign, view, self.gesture.device)

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        self._let_go(self._movers[-1] if self._movers else self.gesture.latest)

    def _let_go(self, finger: Contact) -> None:
        """Throw the list or turn its page by this finger's own velocity, unless it only rested or was cancelled."""
        scroller, view = self._scroller, self.gesture.view
        plane, chain = scroller.plane(view, self._height), [*scroller.chain(view, finger.device)]
        pixels = plane.pixels_per_unit(finger.position)[scroller.index]
        along = plane.vector_at(finger.position, finger.velocity) if finger.strayed and finger.is_open else None
        speed = min(max(-along[scroller.index] * scroller.sign * pixels, -_FASTEST), _FASTEST) if along else 0.0
        turns_page = any(each.view.paging and each.taken_at is not None for each, _ in chain)
        for each, ratio in chain:
            if self.gesture.escaped and each.taken_at is not None:
                each.place(each.taken_at)
            each.settle(App.of(view), speed if ratio > 0 else -speed)
        if abs(speed) > _LEAST_SPEED and not (turns_page or scroller.view.paging):
            scroller.stop()

            def step(seconds: float) -> bool:
                return scroller.push(speed / pixels * seconds, view, finger.device, fling)

            scroller.motion = fling = finger.fling(step, abs(speed), _FRICTION, _LEAST_SPEED)
