"""Selecting by drawing round things."""

from enum import StrEnum
from typing import Any

from pickframe.app import App
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe_common.fields import Field, one_of
from pickframe_common.types import Vec2

from .overlay import Overlay
from .region_tool import RegionTool, Selection, select_within

_STEP = 2.0  # logical pixels between a loop's corners, at the least


class Shape(StrEnum):
    """What a lasso draws."""

    LOOP = "loop"
    BOX = "box"


class Lasso(RegionTool):
    """Draws a "loop" or a "box" as the left button, a pen or one finger drags, and then selects what is inside.

    `selected` emits a `Selection` of what is at or below its node, which is usually the scene, in the view where the
    press began. With `through`, that includes what is covered. With `faces`, a mesh maps to its triangles.

    With a `modifier`, such as "control", it takes only presses made with that key down. Escape gives up.
    A tap still clicks. Fingers that the camera or another drag could use together are left to that, and otherwise
    each draws its own.
    """

    shape = Field(Shape.LOOP, one_of(Shape))

    def __init__(self, through: bool = False, **fields: Any) -> None:
        super().__init__(through=through, **fields)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        return _Drawing(gesture, self)


class _Drawing(DragHandler):
    """The line of one drag."""

    def __init__(self, gesture: Gesture, lasso: Lasso) -> None:
        super().__init__(gesture)
        self._lasso, self._shape, self._contact = lasso, lasso.shape, gesture.latest
        self._corners = [self._contact.start]
        self._overlay = Overlay(gesture.view, "lasso")

    def move(self) -> None:
        for x, y in self._contact.moves:
            if abs(x - self._corners[-1][0]) + abs(y - self._corners[-1][1]) >= _STEP:
                self._corners.append((x, y))
        self._overlay.draw([self._polygon()], self._lasso.color)

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        view, polygon = self.gesture.view, self._polygon()
        self._overlay.close()
        if not cancelled and view in App.of(view).views:
            found = select_within(polygon, self._lasso, self._contact) if len(polygon) > 2 else {}
            self._lasso.selected.emit(Selection(found, polygon, frozenset(self._contact.modifiers)))

    def _polygon(self) -> tuple[Vec2, ...]:
        (left, top), (right, bottom) = self._contact.start, self._contact.position
        if self._shape is Shape.BOX:
            return (left, top), (right, top), (right, bottom), (left, bottom)
        return tuple(self._corners) if self._corners[-1] == (right, bottom) else (*self._corners, (right, bottom))
