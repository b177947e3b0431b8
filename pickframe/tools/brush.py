"""Selecting by painting over things."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from reactivex.disposable import Disposable, SerialDisposable

from pickframe.app import App
from pickframe.events.streams import Stream
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node
from pickframe.scene.events import Event, KeyEvent, PointerEvent
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.fields import Affects, Field
from pickframe_common.types import Array, Vec2

from .overlay import Overlay
from .region_tool import RegionTool, Selection, select_within

_CORNERS = 64  # of a circle
_RING = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(_CORNERS) * math.tau / _CORNERS])
_LEAST_RADIUS = 0.75  # a narrower stroke could pass between the pixels' centres
_LEGS = 512  # in one polygon, whose corners `app.select` limits


class Brush(RegionTool):
    """Selects what a circle of `radius` logical pixels sweeps as the left button, a finger or a pen's end drags.

    `selected` emits a `Selection` of what each frame's movement swept, and `finished` that of the whole stroke.
    A stroke that Escape, a palm or disabling cuts short also finishes, as `cancelled`, so that it can be undone.
    A tap is a stroke of one dab. It also clicks, and makes no dab if that click is stopped below the brush's node.

    `radius` can be set in mid-stroke, as from the `pressure` of a pointer event, and counts for that same move.
    A ring of `color` shows it under a mouse or pen that is over the node, and under each finger that paints.
    `through`, `faces`, `modifier`, what it may select and which fingers it takes are as for a `Lasso`.
    """

    radius = Field(20.0, checks.positive, Affects.NEITHER)

    _buttons = "left", "eraser"

    def __init__(self, radius: float = 20.0, **fields: Any) -> None:
        self._strokes: dict[Contact, _Stroke] = {}
        self._tapped: _Stroke | None = None  # it has lifted within the slop, and may be about to click
        self._hovers: dict[tuple[str, int], PointerEvent] = {}  # the latest event of each mouse and pen
        self._keys: frozenset[str] = frozenset()
        self._overlays: dict[View, Overlay] = {}
        self._heard: Node | None = None
        self._hearing, self._following = SerialDisposable(), SerialDisposable()
        self.finished = Stream[Selection](owner=self)
        super().__init__(radius=radius, **fields)

    def reconfigured(self) -> None:
        if self.node is not self._heard:
            self._heard, self._hovers, self._tapped = self.node, {}, None
            self._hearing.disposable = self.node.events.subscribe(self._hear) if self.node else Disposable()
        self._show_rings()

    def pointer_down(self, contact: Contact) -> None:
        self._strokes[contact] = _Stroke(contact, [contact.start], [self.radius])
        super().pointer_down(contact)

    def pointer_move(self, contact: Contact) -> None:
        stroke = self._strokes[contact]
        stroke.extend(contact.moves, self.radius)
        super().pointer_move(contact)
        if contact.has_won and contact.is_open:
            self._show_rings()
            self._sweep(stroke)

    def pointer_up(self, contact: Contact) -> None:
        super().pointer_up(contact)
        stroke = self._strokes.pop(contact)
        if contact.has_won:
            self._finish(stroke)
        else:
            self._tapped = stroke

    def lost(self, contact: Contact) -> None:
        super().lost(contact)
        if (stroke := self._strokes.pop(contact, None)) and stroke.swept:
            self._finish(stroke, cancelled=True)

    def _hear(self, event: Event) -> None:
        if not isinstance(event, PointerEvent):
            return
        tapped, self._tapped = self._tapped, None
        if tapped and event.type == "click" and event.device == tapped.contact.device and self.enabled:
            self._finish(tapped)  # a long press or a resting finger does not click, and so makes no dab
        key = event.device, event.pointer
        arrives = event.type == "pointer_enter" or (event.type == "pointer_move" and not event.buttons)
        if arrives and event.device != "touch" and key not in self._hovers:
            self._hovers[key] = event
            self._following.disposable = App.of(event.view).events.subscribe(self._follow)
            self._follow(event)
        elif event.type == "pointer_leave":
            self._hovers.pop(key, None)
            self._show_rings()

    def _follow(self, event: Event) -> None:
        """While a pointer hovers, this hears all the app's events, including those that are stopped below the node."""
        if isinstance(event, PointerEvent) and (key := (event.device, event.pointer)) in self._hovers:
            self._hovers[key] = event
        elif not isinstance(event, KeyEvent):
            return
        self._keys = event.modifiers
        self._show_rings()

    def _sweep(self, stroke: "_Stroke") -> None:
        """Select along the part of a stroke that has not been swept."""
        start, stroke.swept = max(stroke.swept - 1, 0), len(stroke.positions)
        parts = [slice(first, first + _LEGS + 1) for first in range(start, stroke.swept, _LEGS)]
        outlines = (_outline(stroke.positions[part], stroke.radii[part]) for part in parts)
        stroke.found.append(_union([select_within(each, self, stroke.contact) for each in outlines]))
        self.selected.emit(stroke.selection(stroke.found[-1:], start))

    def _finish(self, stroke: "_Stroke", cancelled: bool = False) -> None:
        self._show_rings()
        if not cancelled and stroke.swept < len(stroke.positions):
            self._sweep(stroke)
        self.finished.emit(stroke.selection(stroke.found, 0, cancelled))

    def _show_rings(self) -> None:
        if not self._hovers:
            self._following.disposable = Disposable()
        hovers = [each for each in self._hovers.values() if each.device in self.devices and self._has_key(self._keys)]
        pointers: list[PointerEvent | Contact] = [*hovers, *(each for each in self._strokes if each.has_won)]
        centres = defaultdict[View, set[Vec2]](set)
        for pointer in pointers if self.enabled and self.node else ():
            centres[pointer.view].add(pointer.position)
        for view in self._overlays.keys() - centres.keys():
            self._overlays.pop(view).close()
        for view, places in centres.items():
            overlay = self._overlays[view] = self._overlays.get(view) or Overlay(view, "brush")
            overlay.draw([self.radius * _RING + place for place in places], self.color)


@dataclass
class _Stroke:
    """Where one press has been and with what radius, how many of those places have been swept, and what was found."""

    contact: Contact
    positions: list[Vec2]
    radii: list[float]
    swept: int = 0
    found: list[dict[Node, Array | None]] = field(default_factory=list)

    def extend(self, moves: tuple[Vec2, ...], radius: float) -> None:
        self.positions += moves
        self.radii += np.linspace(self.radii[-1], radius, len(moves) + 1)[1:].tolist()

    def selection(self, parts: list[dict[Node, Array | None]], start: int, cancelled: bool = False) -> Selection:
        way, contact = tuple(self.positions[start:]), self.contact
        return Selection(_union(parts), way, frozenset(contact.modifiers), contact.button, cancelled)


def _outline(positions: list[Vec2], radii: list[float]) -> Array:
    """A polygon that winds round all that a moving circle covers.

    It runs out along one side of the way and back along the other, and circles each position in passing. It always
    turns in the same direction, so where it overlaps itself the windings add up and leave no hole.
    """
    tour = [*range(len(positions)), *range(len(positions) - 2, 0, -1)]
    centres, sizes = (np.array(positions) @ (1, 1j))[tour], np.maximum(radii, _LEAST_RADIUS)[tour]
    leaving = np.angle(np.roll(centres, -1) - centres) - math.pi / 2
    arriving = np.roll(leaving, 1)
    angles = np.linspace(arriving, arriving + math.tau + (leaving - arriving) % math.tau, _CORNERS)
    corners = (centres + sizes * np.exp(1j * angles)).T.ravel()
    return np.column_stack((corners.real, corners.imag))


def _union(parts: list[dict[Node, Array | None]]) -> dict[Node, Array | None]:
    if len(parts) == 1:
        return parts[0]
    arrays = defaultdict[Node, list[Array]](list)
    for part in parts:
        for node, indices in part.items():
            arrays[node] += [] if indices is None else [indices]
    return {node: checks.read_only(np.unique(np.concatenate(each))) if each else None for node, each in arrays.items()}
