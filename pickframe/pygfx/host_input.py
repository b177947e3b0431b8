"""Giving pygfx the input that the app has dispatched, as the events of a mouse and a keyboard."""

import math
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import pygfx as gfx

from pickframe.app import App, engine_of
from pickframe.app.interfaces import EmbeddedEngine
from pickframe.constants import SLOP
from pickframe.scene import Hit
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Input, KeyInput, Modifier, Phase, PointerInput, WheelInput
from pickframe_input import rendercanvas_adapter as adapter
from pickframe_input.canvas_source import BUTTON_NUMBERS

from .controllers import settle
from .gui_input import KEY_EVENTS, POINTER_EVENTS, ForGui, Forwarded
from .hits import PygfxHit
from .last_frame import Picture
from .pygfx_adapter import has_handlers


class Aim(NamedTuple):
    """Where pygfx hears of a press, and the pick info to give it there. None leaves the pick to pygfx."""

    position: Vec2
    info: dict[str, Any] | None = None


class HostInput:
    """The mouse and keyboard that pygfx hears for all input which its own canvas did not deliver."""

    def __init__(self, app: App, renderer: gfx.WgpuRenderer, picture: Picture) -> None:
        self._app, self._renderer, self._picture = app, renderer, picture
        self._engine: EmbeddedEngine = engine_of(app)
        self._pick_info = renderer.get_pick_info
        self._epoch = time.perf_counter()
        self.position: Vec2 = (0.0, 0.0)
        self.owner: object = None
        """Whoever holds the buttons that are down. No other pointer is heard meanwhile."""
        self.delivered: set[Vec2 | str] = set()
        """The positions and keys of the queued input that the canvas has given to pygfx itself."""
        self._buttons: set[Button] = set()
        self._info: dict[str, Any] | None = None  # for the event that is being sent
        self._item: Input | None = None  # that is being dispatched
        self._held_move: PointerInput | None = None  # until the recognizers have heard it, and may have let go
        self._hit: Hit | None = None
        self._pressed_at: Vec2 | None = None
        self._keeps_moves = False
        self._is_taken = False  # whether the GUI has taken the last event that was sent
        app.events.filter(lambda event: event.type == "pointer_down").subscribe(self._note_hit)

    @property
    def is_on(self) -> bool:
        return all(replay.works_host for replay in self._engine.replays)

    def is_pressed(self, item: PointerInput) -> bool:
        pointer = self._engine.in_progress().pointers.get(item.id)
        return bool(pointer and pointer.presses)

    def pick_info(self, position: Vec2) -> dict[str, Any]:
        """Stands in for `renderer.get_pick_info`. It leaves out what only the bridge has made pickable."""
        if self._picture.is_blank:
            self._picture.bring_up_to_date()
        info, self._info = self._pick_info(position) | (self._info or {}), None
        found = info["world_object"]
        is_ours = found is not None and any(found.material in part.mirror.switched for part in self._picture.parts)
        return {"rgba": info["rgba"], "world_object": None} if is_ours and not has_handlers(found) else info

    def withholds(self, kind: str, position: Vec2) -> bool:
        """Whether to keep a mouse event that has been dispatched from pygfx. It gets each down and up, for clicks."""
        if kind in ("pointer_down", "pointer_up"):
            self._pressed_at, self._keeps_moves = position if kind == "pointer_down" else None, False
            return False
        if kind == "wheel":
            return self._app.used_pointer
        if not (self._app.wants_pointer or self._keeps_moves):
            return False
        # If the node let go now, the camera would jump by all that pygfx has missed.
        self._keeps_moves |= math.dist(self._pressed_at or position, position) > SLOP[Device.MOUSE]
        return True

    def watch(self, item: Input | None) -> None:
        """Hear each input before its dispatch, and None after it. Presses of fingers and pens go by `HostDrag`."""
        if item is self._item is None and (held := self._held_move):
            self._held_move = None
            self._forward_move(held)
        item, self._item = self._item, item
        if item is None or not self.is_on:
            return
        self._picture.has_had_input = True
        if (item.key if isinstance(item, KeyInput) else (item.x, item.y)) in self.delivered:
            return
        if isinstance(item, KeyInput):
            self._send_as_is(item, Forwarded)
        elif isinstance(item, WheelInput):
            self._send_as_is(item, ForGui if self.withholds("wheel", (item.x, item.y)) else Forwarded)
        elif item.device is Device.MOUSE:
            self._forward_mouse(item)
        elif item.device is Device.PEN and item.phase is Phase.MOVE and not self.is_pressed(item):
            self.move(None, item.position, item.modifiers)

    def send_to_gui(self, item: Input) -> None:
        """Give ImGui what it took in a recording. It learns where the mouse is only from a move."""
        if isinstance(item, PointerInput) and item.phase is Phase.DOWN:
            self._send_as_is(replace(item, phase=Phase.MOVE), ForGui)
        elif isinstance(item, PointerInput) and item.phase is Phase.UP:
            self._let_go(item.id, item.button)  # if ImGui had yet to see the mouse at the down, that went to pygfx too
        self._send_as_is(item, ForGui)

    def approach(self, position: Vec2, modifiers: Iterable[Modifier]) -> None:
        """Hover where a finger is about to press. ImGui needs a frame to see what is there."""
        self.move(None, position, modifiers)
        if "imgui_bundle" in sys.modules:
            self._picture.draw_host_frame()

    def show_press(self) -> None:
        """Give a GUI that has taken a tap's down a frame to see it in, so that it acts on the up in the next."""
        if self._is_taken:
            self._picture.draw_host_frame()

    def press(self, owner: object, aim: Aim, button: Button, modifiers: Iterable[Modifier]) -> None:
        if self.owner in (None, owner):
            self.owner, self._buttons = owner, self._buttons | {button}
            self._send_pointer("pointer_down", aim, button, modifiers)

    def move(self, owner: object, position: Vec2, modifiers: Iterable[Modifier]) -> None:
        if self.owner in (None, owner):
            self._send_pointer("pointer_move", Aim(position), None, modifiers)

    def release(self, owner: object, aim: Aim, button: Button, modifiers: Iterable[Modifier]) -> None:
        if self._let_go(owner, button):
            self._send_pointer("pointer_up", aim, button, modifiers)

    def settle_if_recording(self, _: object) -> None:
        """Where a damped camera ends depends on real time, if a second gesture or a GUI's button comes before that."""
        if self._engine.is_recording:
            settle(self._renderer)

    def _let_go(self, owner: object, button: Button) -> bool:
        if was_held := self.owner == owner and button in self._buttons:
            self._buttons.remove(button)
            self.owner = owner if self._buttons else None
        return was_held

    def _note_hit(self, event: Any) -> None:
        self._hit = event.hit

    def _forward_mouse(self, item: PointerInput) -> None:
        if item.phase is Phase.DOWN:
            self.withholds("pointer_down", item.position)
            if item.screen and self._picture.is_host_ahead:  # a viewer's move has come with its down
                self.approach(item.position, item.modifiers)
            shown = self._hit.info if item.shown is not None and isinstance(self._hit, PygfxHit) else None
            self.press(item.id, Aim(item.position, shown), item.button, item.modifiers)
        elif item.phase in (Phase.UP, Phase.CANCEL):
            self.withholds("pointer_up", item.position)
            for button in [item.button] if item.phase is Phase.UP else sorted(self._buttons):
                self.release(item.id, Aim(item.position), button, item.modifiers)
        elif item.phase is Phase.MOVE and self._app.wants_pointer:
            self._held_move = item
        elif item.phase is Phase.MOVE:
            self._forward_move(item)

    def _forward_move(self, item: PointerInput) -> None:
        if self.withholds("pointer_move", item.position):
            self._send_as_is(item, ForGui)
        else:
            self.move(item.id, item.position, item.modifiers)

    def _send_pointer(self, kind: str, aim: Aim, button: Button | None, modifiers: Iterable[Modifier]) -> None:
        self.position, self._info = aim
        x, y = aim.position
        self._send(Forwarded, kind, modifiers, x=x, y=y, button=BUTTON_NUMBERS[button] if button else 0)
        self._info = None

    def _send_as_is(self, item: Input, make: type[Forwarded]) -> None:
        if isinstance(item, KeyInput):
            self._send(make, KEY_EVENTS[item.phase], item.modifiers, key=item.key, data=item.key, char_str=item.key)
        elif isinstance(item, WheelInput):
            unit = item.notch / 100
            self._send(make, "wheel", item.modifiers, x=item.x, y=item.y, dx=item.dx * unit, dy=item.dy * unit)
        elif kind := POINTER_EVENTS.get(item.phase):
            button = 0 if item.phase is Phase.MOVE else BUTTON_NUMBERS[item.button]
            self._send(make, kind, item.modifiers, x=item.x, y=item.y, button=button)

    def _send(self, make: type[Forwarded], kind: str, modifiers: Iterable[Modifier], **fields: Any) -> None:
        event = make(
            event_type=kind,
            buttons=tuple(sorted(BUTTON_NUMBERS[held] for held in self._buttons)),
            modifiers=tuple(sorted(modifier.capitalize() for modifier in modifiers)),
            time_stamp=self._epoch + self._app.time,  # or a replay at full speed would make double clicks
            **fields,
        )
        if not isinstance(self._renderer.target, gfx.Texture):
            adapter.emit_event(self._renderer.target, event)
        elif kind != "char" and make is not ForGui:
            self._renderer.convert_event(event)
        settle(self._renderer)
        self._picture.is_host_ahead, self._is_taken = True, bool(event.get("stop_propagation"))
