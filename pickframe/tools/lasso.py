"""Selecting by drawing round things."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import numpy as np

from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.drag import DragOptions, DragRecognizer
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Lines, Node, Scene, ScreenCamera
from pickframe.scene.core.ancestry import lineage
from pickframe_common import checks
from pickframe_common.fields import Field, one_of, optional
from pickframe_common.types import Array, Vec2
from pickframe_input import Modifier
from pickframe_renderer import Material

_STEP = 2.0  # logical pixels between a loop's corners, at the least
_SHADOW = (0.0, 0.0, 0.0, 0.45)  # beneath the line, so that it shows on any picture


class Shape(StrEnum):
    """What a lasso draws."""

    LOOP = "loop"
    BOX = "box"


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


class Lasso(DragRecognizer):
    """Draws a "loop" or a "box" as the left button, a pen or one finger drags, and then selects what is inside.

    `selected` emits a `Selection` of what is at or below its node, which is usually the scene, in the view where the
    press began. With `through`, that includes what is covered. With `faces`, a mesh maps to its triangles.

    With a `modifier`, such as "control", it takes only presses made with that key down. Escape gives up.
    A tap still clicks. Fingers that the camera or another drag could use together are left to that, and otherwise
    each draws its own.
    """

    through = Field(False, checks.flag)
    faces = Field(False, checks.flag)
    shape = Field(Shape.LOOP, one_of(Shape))
    modifier = Field[Modifier | None](None, optional(one_of(Modifier)))
    color = Field(_color("color", "white"), _color)

    holds_camera, drags_node = True, False

    def __init__(self, through: bool = False, **fields: Any) -> None:
        super().__init__(through=through, **fields)
        self.selected = Stream[Selection](owner=self)

    def wants(self, contact: Contact) -> bool:
        has_key = self.modifier is None or self.modifier in contact.modifiers
        return contact.button == "left" and has_key

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(per_finger=True)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        return _Drawing(gesture, self)


class _Drawing(DragHandler):
    """The line of one drag. It has an overlay to itself, so the views beneath are not drawn again as it grows."""

    def __init__(self, gesture: Gesture, lasso: Lasso) -> None:
        super().__init__(gesture)
        self._lasso, self._shape, self._contact = lasso, lasso.shape, gesture.latest
        self._corners = [self._contact.start]
        self._app, overlay = App.of(gesture.view), Scene(ScreenCamera(), name="lasso", pickable=False)
        self._lines = [
            overlay.add(Lines([], width, shade, translation=(0, 0, z)))
            for z, (width, shade) in enumerate(((4, _SHADOW), (2, lasso.color)))
        ]
        self._view = self._app.add_view(overlay, rect=gesture.view.rect)

    def move(self) -> None:
        for x, y in self._contact.moves:
            if abs(x - self._corners[-1][0]) + abs(y - self._corners[-1][1]) >= _STEP:
                self._corners.append((x, y))
        corners = np.subtract(self._polygon(), self._view.project((0, 0, 0)) or (0, 0))
        for line in self._lines:
            line.positions = np.stack((corners, np.roll(corners, -1, axis=0)), axis=1)

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        app, view, polygon = self._app, self.gesture.view, self._polygon()
        if not app.closed and self._view in app.views:
            app.remove_view(self._view)
        if not cancelled and view in app.views:
            found = app.select(polygon, self._lasso.through, view, self._lasso.faces) if len(polygon) > 2 else {}
            own = {node: indices for node, indices in found.items() if self.gesture.node in lineage(node)}
            self._lasso.selected.emit(Selection(own, polygon, frozenset(self._contact.modifiers)))

    def _polygon(self) -> tuple[Vec2, ...]:
        (left, top), (right, bottom) = self._contact.start, self._contact.position
        if self._shape is Shape.BOX:
            return (left, top), (right, top), (right, bottom), (left, bottom)
        return tuple(self._corners) if self._corners[-1] == (right, bottom) else (*self._corners, (right, bottom))
