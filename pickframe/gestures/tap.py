"""Clicks, double clicks and long presses."""

import math
from collections import deque
from typing import NamedTuple
from weakref import WeakSet

from pickframe.constants import DOUBLE_CLICK_DISTANCE, DOUBLE_CLICK_TIME, LONG_PRESS_TIME, TIME_TOLERANCE
from pickframe.events.paths import Link, is_heard, path_of
from pickframe.scene.events import EventType
from pickframe_common.types import Vec2
from pickframe_input import Button, Device

from .recognizer import Contact, Recognizer, contest_of, hand_of
from .rivals import is_on_button, pinched_by

_RECENT_CLICKS = 32  # enough for every hand at a table to be in mid double tap


class _Click(NamedTuple):
    """A click that may become the first of a double click."""

    target: Link
    device: Device
    screen: int
    button: Button
    position: Vec2
    time: float
    beside: tuple[Contact, ...]  # the presses that were down at the time, and so cannot be its second


class Tap(Recognizer):
    """Joins every arena, last. It accepts a press that lifts within the slop, unless its long press was heard.

    A long press only makes it withdraw, so a finger that rests first can still drag. Two fingers that could
    pinch or turn one thing make none, and a finger that has rested beside a gesture clicks only a button.
    """

    is_tap = stops_when_hidden = True

    def __init__(self) -> None:
        super().__init__()
        self._clicks: deque[_Click] = deque(maxlen=_RECENT_CLICKS)
        self._paired = WeakSet[Contact]()  # the fingers that may be pausing before a pinch

    def pointer_down(self, contact: Contact) -> None:
        contact.after(LONG_PRESS_TIME, lambda: self._long_press(contact))

    def pointer_move(self, contact: Contact) -> None:
        if contact.strayed:
            contact.reject()

    def pointer_up(self, contact: Contact) -> None:
        contest = contest_of(contact)
        if contest.is_bystander and not is_on_button(contact, contact.view.scene):
            return
        contact.accept()  # which changes nothing if a sensor has won the press and shares it
        emitter, path = contest.context.emitter, contest.path
        if not emitter.is_shown(path):
            return
        who = contact.device, contest.pointer.screen, contact.button
        click = _Click(path[0], *who, contact.position, contact.time, self.contacts)
        emitter.emit(EventType.CLICK, contest.pointer, path, contact.button, hit=contact.hit)
        if self._completes_pair(click, contact):
            emitter.emit(EventType.DOUBLE_CLICK, contest.pointer, path, contact.button, hit=contact.hit)

    def _completes_pair(self, click: _Click, contact: Contact) -> bool:
        # Each tap is a new pointer, so clicks are matched by place. A mouse's must also be consecutive.
        earlier = (old for old in reversed(self._clicks) if contact not in old.beside)
        first = next((old for old in earlier if _is_double(old, click)), None)
        if click.device is not Device.TOUCH:
            others = (old for old in self._clicks if (old.device, old.screen) != (click.device, click.screen))
            self._clicks = deque(others, _RECENT_CLICKS)
        elif first:
            self._clicks.remove(first)
        if not first:
            self._clicks.append(click)
        return first is not None

    def _is_paired(self, contact: Contact) -> bool:
        """Whether another finger has landed on the same thing at about the same time, and has not been a mere tap."""
        if contact.device is Device.TOUCH and (thing := pinched_by(contact)):
            for other in self.contacts:
                is_near = abs(other.start_time - contact.start_time) <= LONG_PRESS_TIME + TIME_TOLERANCE
                is_of_hand = other is not contact and hand_of(other) == hand_of(contact)
                if is_near and is_of_hand and pinched_by(other) == thing:
                    self._paired |= {contact, other}
        return contact in self._paired

    def _long_press(self, contact: Contact) -> None:
        if contact.strayed or self._is_paired(contact):
            return
        contest = contest_of(contact)
        if is_heard(EventType.LONG_PRESS, path_of(*contest.path[0])):
            contact.reject()
        contest.pointer.time = max(contest.pointer.time, contact.time)
        contest.context.emitter.emit(
            EventType.LONG_PRESS, contest.pointer, contest.path, contact.button, hit=contact.hit
        )


def _is_double(first: _Click, second: _Click) -> bool:
    return (
        first[:4] == second[:4]
        and -TIME_TOLERANCE <= second.time - first.time <= DOUBLE_CLICK_TIME + TIME_TOLERANCE
        and math.dist(first.position, second.position) <= DOUBLE_CLICK_DISTANCE[second.device]
    )
