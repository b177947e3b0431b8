"""Who hears a key, and what Tab, Enter and Space do after that."""

from collections.abc import Collection, Iterable
from typing import Literal

import numpy as np

from pickframe.events.cascade import deliver
from pickframe.events.emitter import Emitter
from pickframe.events.listener_index import ListenerIndex
from pickframe.events.paths import Path, is_heard, path_of
from pickframe.events.pointer import Pointer
from pickframe.scene import Node
from pickframe.scene.behavior import is_working
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import EventType, KeyEvent
from pickframe.scene.nodes.event_target import behaviors_of
from pickframe.scene.viewports import Viewport, Views
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, KeyInput, KeyPhase, Modifier

from .focus import Focus
from .sensors.keys import KeyboardSensor, StringSensor
from .text_fields import TextFields, field_on

_TYPES = {KeyPhase.DOWN: EventType.KEY_DOWN, KeyPhase.UP: EventType.KEY_UP, KeyPhase.CHAR: EventType.CHAR}
CLICKING_KEYS = "Enter", " "


class Keyboard:
    """One app's `KeyStage`."""

    def __init__(self, views: Views, emitter: Emitter, listeners: ListenerIndex, focus: Focus) -> None:
        self.focus = focus
        self.is_secret = False
        """Whether the key that is being dispatched is part of a secret."""
        self.field: StringSensor | None = None
        """The text field that hears that key."""
        self.hotkeys_first = True
        """Whether hotkeys keep the keys from a secret field that lacks the focus. Logs before format 3 need False."""
        self.fields = TextFields(listeners.having(StringSensor))
        listeners.on_change = self.fields.note_hidden
        self._pushed: dict[int, KeyInput] = {}  # by id, the keys from the app's own handlers that are yet to come
        self._was_pushed = False  # the last key
        self._views, self._emitter, self._listeners = views, emitter, listeners
        self._used: dict[KeyboardSensor, None] = {}  # an ordered set of the sensors that have heard a key
        self._clicked: Node | None = None  # by the last key
        self._held: set[str] = set()  # of the clicking keys, so that a repeat does not click again

    @property
    def wanted_text(self) -> Literal["none", "text", "password"]:
        """What the focus takes, and so which on-screen keyboard or input method a window should ask for."""
        path = path_of(self.focus.node) if self.focus.node else ()
        if field := field_on(node for node, _ in path):
            return "password" if field.secret else "text"
        # The scene hears every key, wherever the focus is, so its subscribers say nothing about the focus.
        return "text" if is_heard(EventType.CHAR, path[:-1]) else "none"

    @property
    def is_on_keypad(self) -> bool:
        """Whether a keypad in the scene may be in the middle of a secret."""
        return bool(self._pushed or (self._was_pushed and self.is_secret)) and self.fields.shows_secret

    def expect(self, pushed: Iterable[KeyInput]) -> None:
        """Note keys that a handler has pushed, as a keypad in the scene does."""
        self._pushed.update((id(item), item) for item in pushed)

    def press(self, path: Path, time: float) -> None:
        self.fields.press(self.focus.node)
        self.focus.press(path, time)

    def key(self, item: KeyInput, time: float) -> None:
        self.focus.sweep()
        clicked, self._clicked = self._clicked, None
        # The space that clicked a button is not typed into a field to which that click has moved the focus.
        focused = clicked if clicked and item.phase is KeyPhase.CHAR and item.key == " " else self.focus.node
        hearing = lineage(focused) if focused else list(self._listeners.attached)
        is_pushed = self._was_pushed = self._pushed.pop(id(item), None) is not None
        is_lone = item.phase is KeyPhase.CHAR and item.key not in self._held  # no key went down for it
        clicks = item.key in CLICKING_KEYS and is_button(focused) and not (is_pushed or is_lone)
        if focused:
            field = None if clicks else field_on(hearing)
        else:
            field = self.fields.without_focus(hearing, is_pushed, self.hotkeys_first and self._has_hotkeys(hearing))
        self.field, self.is_secret = field, self.fields.take(item, field) and not clicks
        target = focused or self._views.main.scene
        event = KeyEvent(type=_TYPES[item.phase], target=target, modifiers=item.modifiers, time=time, key=item.key)
        self._emitter.send(event, path_of(target))
        sensors = _sensors(node for node in hearing if node in self._listeners.attached)
        sensors = [sensor for sensor in sensors if sensor is field or not isinstance(sensor, StringSensor)]
        self._used.update(dict.fromkeys(sensors))
        # A sensor that heard a key go down hears it come up, wherever the focus has gone meanwhile.
        for sensor in list(self._used) if item.phase is KeyPhase.UP else sensors:
            if is_working(sensor):
                sensor._take(event, has_keys=sensor in sensors)  # noqa: SLF001
        if item.phase is KeyPhase.DOWN and focused is self.focus.node:
            deliver(self.focus.scroll_by_key, event)
        if item.phase is KeyPhase.UP:
            self._held.discard(item.key)
        elif item.phase is KeyPhase.DOWN and item.modifiers <= {Modifier.SHIFT}:
            self._act(event, focused)

    def sweep(self) -> None:
        """Stop the sensors that have left the scene, since no key will come up for them, and drop hidden secrets."""
        for field in self.fields.take_hidden():
            self._stop([field])
            field.entered_text.send("")
        self.focus.sweep()
        self._stop([sensor for sensor in self._used if sensor.node not in self._listeners.attached])

    def release_all(self) -> None:
        self.focus.move_to(None)
        self._held.clear()
        self._stop(list(self._used))

    def _stop(self, sensors: list[KeyboardSensor]) -> None:
        for sensor in sensors:
            self._used.pop(sensor, None)
            sensor._stop()  # noqa: SLF001

    def _has_hotkeys(self, nodes: Collection[Node]) -> bool:
        """Whether anything but a text field listens to the keys while no node has the focus."""
        scene = path_of(self._views.main.scene)
        has_sensor = any(not isinstance(sensor, StringSensor) for sensor in _sensors(nodes))
        return has_sensor or any(is_heard(kind, scene) for kind in _TYPES.values())

    def _act(self, event: KeyEvent, focused: Node | None) -> None:
        if event.key == "Tab":
            if stop := self.focus.next_stop(backwards=bool(event.modifiers), wrap=True):
                self.focus.move_to(stop, event.time)
        elif event.key in CLICKING_KEYS and event.key not in self._held:
            self._held.add(event.key)
            self.focus.reveal()
            if focused and focused is self.focus.node and is_button(focused):
                self._click(focused, event)

    def _click(self, node: Node, key: KeyEvent) -> None:
        """The click has no hit, and its position is the node's middle in the first view that has that in sight."""
        places = {view: _middle_of(node, view) for view in self._views if view.tree.contains(node)}
        view = next((view for view, at in places.items() if at and view.covers(*at)), next(iter(places)))
        corner = view.box[0] / view.pixel_ratio, view.box[1] / view.pixel_ratio  # for a node behind the camera
        pointer = Pointer(Device.KEYBOARD, 0, view, places[view] or corner, key.modifiers, time=key.time)
        self._emitter.emit(EventType.CLICK, pointer, path_of(node), Button.LEFT)
        self._clicked = node if view.tree.contains(node) else view.scene


def is_button(node: Node | None) -> bool:
    """Whether Enter and Space click this node while it has the focus."""
    return node is not None and node.focusable and field_on([node]) is None


def _middle_of(node: Node, view: Viewport) -> Vec2 | None:
    return view.project(view.world_matrix(node)[:3] @ (*np.mean(node.local_bounds or [(0, 0, 0)], axis=0), 1))


def _sensors(nodes: Iterable[Node]) -> list[KeyboardSensor]:
    return [each for node in nodes for each in behaviors_of(node) if isinstance(each, KeyboardSensor) and each.enabled]
