"""Selecting by drawing round things."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import numpy as np

from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.recognizer import Contact, Recognizer
from pickframe.scene import Lines, Node, Scene, ScreenCamera
from pickframe.scene.events import Event, KeyEvent
from pickframe_common import checks
from pickframe_common.fields import Field, one_of, optional
from pickframe_common.types import Array, Vec2
from pickframe_renderer import Material

_STEP = 2.0  # logical pixels between a loop's corners, at the least
_SHADOW = (0.0, 0.0, 0.0, 0.45)  # beneath the line, so that it shows on any picture


class Shape(StrEnum):
    """What a lasso draws."""

    LOOP = "loop"
    BOX = "box"


class Key(StrEnum):
    """The modifier keys."""

    SHIFT = "shift"
    CONTROL = "control"
    ALT = "alt"
    META = "meta"


def _color(field: str, value: Any) -> tuple[float, ...]:
    return Material(color=value).color


class Selection(dict[Node, Array | None]):
    """What a `Lasso` took, as `app.select` gives it: each node, with its sorted indices, or None for a plain mesh.

    `polygon` is the positions that were drawn round, and `modifiers` the keys that were down at the end.
    """

    def __init__(
        self, nodes: Mapping[Node, Array | None], polygon: tuple[Vec2, ...], modifiers: frozenset[str]
    ) -> None:
        super().__init__(nodes)
        self.polygon, self.modifiers = polygon, modifiers


class Lasso(Recognizer):
    """Draws a "loop" or a "box" as the left button, a pen or one finger drags, and then selects what is inside.

    `selected` emits a `Selection` of what is at or below its node, which is usually the scene, in the view where the
    press began. With `through`, that includes what is covered.

    With a `modifier`, such as "control", it takes only presses made with that key down. Escape gives up.
    A tap still clicks, and two fingers or more are left to the camera.
    """

    through = Field(False, checks.flag)
    shape = Field(Shape.LOOP, one_of(Shape))
    modifier = Field[Key | None](None, optional(one_of(Key)))
    color = Field(_color("color", "white"), _color)

    holds_camera = True

    def __init__(self, through: bool = False, **fields: Any) -> None:
        super().__init__(through=through, **fields)
        self.selected = Stream[Selection]()
        self._drawing: _Drawing | None = None

    def wants(self, contact: Contact) -> bool:
        has_key = self.modifier is None or self.modifier.value in contact.modifiers
        return contact.button == "left" and has_key and self._drawing is None

    def pointer_down(self, contact: Contact) -> None:
        # The rivals also know of the fingers that this has already left to them.
        known = (each for member in (contact, *contact.rivals) for each in member.recognizer.contacts)
        others = (each for each in known if each is not contact and each not in contact.rivals)
        if any(_is_same_hand(each, contact) for each in others):
            for each in self.contacts:
                if _is_same_hand(each, contact):
                    each.reject()

    def pointer_move(self, contact: Contact) -> None:
        if self._drawing:
            self._drawing.extend(contact.moves)
        elif contact.strayed:
            contact.accept()

    def won(self, contact: Contact) -> None:
        for other in self.contacts:
            if other is not contact:
                other.reject()
        self._drawing = _Drawing(contact, self.shape, self.color)
        self._drawing.extend(contact.moves)

    def pointer_up(self, contact: Contact) -> None:
        if (drawing := self._end(contact)) and contact.view in App.of(contact.view).views:
            polygon = drawing.polygon()
            found = App.of(contact.view).select(polygon, self.through, contact.view) if len(polygon) > 2 else {}
            own = {node: indices for node, indices in found.items() if _is_below(node, contact.node)}
            self.selected.emit(Selection(own, polygon, frozenset(contact.modifiers)))

    def lost(self, contact: Contact) -> None:
        self._end(contact)

    def _end(self, contact: Contact) -> "_Drawing | None":
        if self._drawing is None or self._drawing.contact is not contact:
            return None
        drawing, self._drawing = self._drawing, None
        drawing.close()
        return drawing


class _Drawing:
    """The line of one drag. It has an overlay to itself, so the views beneath are not drawn again as it grows."""

    def __init__(self, contact: Contact, shape: Shape, color: tuple[float, ...]) -> None:
        self.contact, self._shape, self._corners = contact, shape, [contact.start]
        self._app, overlay = App.of(contact.view), Scene(ScreenCamera(), name="lasso", pickable=False)
        self._lines = [
            overlay.add(Lines([], width, shade, translation=(0, 0, z)))
            for z, (width, shade) in enumerate(((4, _SHADOW), (2, color)))
        ]
        self._view = self._app.add_view(overlay, rect=contact.view.rect)
        self._keys = self._app.events.subscribe(self._hear)

    def polygon(self) -> tuple[Vec2, ...]:
        (left, top), (right, bottom) = self.contact.start, self.contact.position
        if self._shape is Shape.BOX:
            return (left, top), (right, top), (right, bottom), (left, bottom)
        return tuple(self._corners) if self._corners[-1] == (right, bottom) else (*self._corners, (right, bottom))

    def extend(self, positions: tuple[Vec2, ...]) -> None:
        for x, y in positions:
            if abs(x - self._corners[-1][0]) + abs(y - self._corners[-1][1]) >= _STEP:
                self._corners.append((x, y))
        corners = np.subtract(self.polygon(), self._view.project((0, 0, 0)) or (0, 0))
        for line in self._lines:
            line.positions = np.stack((corners, np.roll(corners, -1, axis=0)), axis=1)

    def close(self) -> None:
        self._keys.dispose()
        if not self._app.closed and self._view in self._app.views:
            self._app.remove_view(self._view)

    def _hear(self, event: Event) -> None:
        if isinstance(event, KeyEvent) and event.type == "key_down" and event.key == "Escape":
            self.contact.reject()


def _is_same_hand(first: Contact, second: Contact) -> bool:
    """Whether two presses could be one gesture. A palm beside a pen is not, nor is a finger on an overlay's button."""
    return first.device is second.device and first.view is second.view


def _is_below(node: Node | None, top: Node) -> bool:
    while node is not None and node is not top:
        node = node.parent
    return node is top
