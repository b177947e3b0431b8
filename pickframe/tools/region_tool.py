"""What the tools that select a region of the screen have in common."""

from collections.abc import Collection, Mapping
from typing import Any

from numpy.typing import ArrayLike

from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.drag import DragOptions, DragRecognizer
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe_common import checks
from pickframe_common.fields import Field, one_of, optional
from pickframe_common.types import Array, Vec2
from pickframe_input import Modifier
from pickframe_renderer import Material


def _color(field: str, value: Any) -> tuple[float, ...]:
    return Material(color=value).color


class Selection(dict[Node, Array | None]):
    """What a `Lasso` or a `Brush` took, as `app.select` gives it: each node, with its sorted indices or None.

    `polygon` is the positions that the pointer passed through, or a box's corners, and `modifiers` the keys that were
    down at the end. `button` is "left", or "eraser" for a pen's other end. `cancelled` is true of a brush's stroke that
    was given up.
    """

    def __init__(
        self,
        nodes: Mapping[Node, Array | None],
        polygon: tuple[Vec2, ...],
        modifiers: frozenset[str],
        button: str = "left",
        cancelled: bool = False,
    ) -> None:
        super().__init__(nodes)
        self.polygon, self.modifiers, self.button, self.cancelled = polygon, modifiers, button, cancelled


class RegionTool(DragRecognizer):
    """Each finger makes a drag of its own, which holds the camera still."""

    through = Field(False, checks.flag)
    faces = Field(False, checks.flag)
    modifier = Field[Modifier | None](None, optional(one_of(Modifier)))
    color = Field(_color("color", "white"), _color)

    holds_camera, drags_node = True, False
    _buttons: tuple[str, ...] = ("left",)

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        self.selected = Stream[Selection](owner=self)

    def wants(self, contact: Contact) -> bool:
        return contact.button in self._buttons and self._has_key(contact.modifiers)

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(per_finger=True)

    def _has_key(self, modifiers: Collection[str]) -> bool:
        return self.modifier is None or self.modifier in modifiers


def select_within(polygon: ArrayLike, tool: RegionTool, contact: Contact) -> dict[Node, Array | None]:
    """What is inside a polygon and is at or below the tool's node, in the view where the press began."""
    app, view = App.of(contact.view), contact.view
    found = app.select(polygon, tool.through, view, faces=tool.faces) if view in app.views else {}
    return {node: indices for node, indices in found.items() if contact.node in lineage(node)}
