"""Who hears a key, and what Tab, Enter and Space do after that."""

import math
import threading
from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple

import numpy as np

from pickframe.events.cascade import deliver
from pickframe.events.emitter import Emitter
from pickframe.events.listener_index import ListenerIndex
from pickframe.events.paths import Path, is_heard, path_of
from pickframe.events.pointer import Pointer
from pickframe.scene import Node, Scene
from pickframe.scene.behavior import is_working
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import EventType, KeyEvent
from pickframe.scene.nodes.event_target import behaviors_of
from pickframe.scene.viewports import Viewport, Views
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, KeyInput, KeyPhase, Modifier

from .focus import Focus
from .sensors.keys import KeyboardSensor, StringSensor
from .text_fields import TextFields, Verdict, field_on

_TYPES = {KeyPhase.DOWN: EventType.KEY_DOWN, KeyPhase.UP: EventType.KEY_UP, KeyPhase.CHAR: EventType.CHAR}
_CLICKING_KEYS = "Enter", " "


class KeyRoute(NamedTuple):
    """Where a key goes, and whether it is part of a secret."""

    verdict: Verdict
    field: StringSensor | None = None
    clicks: bool = False
    """Whether it is the down of a key that clicks the button which has the focus."""
    pushed: Verdict | None = None
    """What `Keyboard.expect` gave for it, if the program pushed it."""


class KeyboardState(NamedTuple):
    """What a recording needs to know in order to keep secrets."""

    time: float
    focus: Node | None
    shows_secret: bool
    is_on_keypad: bool
    """Whether a keypad in the scene may be in the middle of a secret."""


class Keyboard:
    """One app's `KeyStage`."""

    def __init__(
        self, views: Views, emitter: Emitter, listeners: ListenerIndex, focus: Focus, clock: Callable[[], float]
    ) -> None:
        self.focus, self._clock = focus, clock
        self.route = KeyRoute(Verdict(False))
        """That of the key that is being dispatched, or else of the last."""
        self.secret_time = -math.inf
        """When the last key came that may have been part of a secret."""
        self.has_had_secret_keypad = False
        """Whether the program has pushed such a key."""
        self.skips_fields = False
        """Keeps keys from the text fields, where a replay cannot give the focus to the node that had it."""
        self._fields = TextFields(listeners.having(StringSensor), clock)
        self.known_secrets = self._fields.known
        listeners.on_change = self._fields.note_hidden
        # By id, the program's own keys that are yet to come. A keypad may push the same object again and again.
        self._pushed: dict[int, list[tuple[KeyInput, Verdict]]] = {}
        self._lock = threading.Lock()  # over `_pushed`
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
    def has_had_secret(self) -> bool:
        return self.secret_time > -math.inf

    @property
    def holds_secret(self) -> bool:
        """Whether a secret field has text in it."""
        return self._fields.holds_secret

    def state(self) -> KeyboardState:
        self._fields.end_doubt(only_if_due=True)
        shows_secret = self._fields.shows_secret
        is_typing = bool(self._pushed or (self.route.pushed and self.route.verdict.is_secret))
        return KeyboardState(self._clock(), self.focus.node, shows_secret, is_typing and shows_secret)

    def expect(self, pushed: Iterable[KeyInput]) -> list[Verdict]:
        """Note keys that the program has pushed, as a keypad in the scene does. Any thread may call this."""
        expected = [(item, Verdict()) for item in pushed]
        with self._lock:
            for item, verdict in expected:
                self._pushed.setdefault(id(item), []).append((item, verdict))
        return [verdict for _, verdict in expected]

    def press(self, path: Path, time: float) -> None:
        self._fields.press(self.focus.node)
        self.focus.press(path, time)

    def key(self, item: KeyInput, time: float) -> None:
        self.focus.sweep()
        clicked, self._clicked = self._clicked, None
        # The space that clicked a button is not typed into a field to which that click has moved the focus.
        focused = clicked if clicked and item.phase is KeyPhase.CHAR and item.key == " " else self.focus.node
        hearing = lineage(focused) if focused else list(self._listeners.attached)
        target = focused or self._views.main.scene
        event = KeyEvent(
            type=_TYPES[item.phase],
            target=target,
            modifiers=item.modifiers,
            time=time,
            key=item.key,
            screen=item.screen,
        )
        self.route, for_field = self._route(item, event, focused, hearing)
        field = self.route.field
        self._emitter.send(event, path_of(target))
        if not for_field and self.focus.node and field_on(lineage(self.focus.node)) is field:
            self.route.verdict.is_secret, for_field = True, [event]  # no hotkey: its handler has focused the field
        if self.route.verdict.is_secret is not False:
            self.secret_time = self._clock()
            self.has_had_secret_keypad |= self.route.pushed is not None
        sensors = _sensors(node for node in hearing if node in self._listeners.attached)
        sensors = [sensor for sensor in sensors if sensor is field or not isinstance(sensor, StringSensor)]
        self._used.update(dict.fromkeys(sensors))
        # A sensor that heard a key go down hears it come up, wherever the focus has gone meanwhile.
        for sensor in list(self._used) if item.phase is KeyPhase.UP else sensors:
            for each in for_field if sensor is field else [event]:
                if is_working(sensor):
                    sensor._take(each, has_keys=sensor in sensors)  # noqa: SLF001
        if item.phase is KeyPhase.DOWN and focused is self.focus.node:
            deliver(self.focus.scroll_by_key, event)
        if item.phase is KeyPhase.UP:
            self._held.discard(item.key)
        elif item.phase is KeyPhase.DOWN and item.modifiers <= {Modifier.SHIFT}:
            self._act(event, focused)

    def sweep(self) -> None:
        """Stop the sensors that have left the scene, since no key will come up for them, and drop hidden secrets."""
        for field in self._fields.take_hidden():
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

    def _route(
        self, item: KeyInput, event: KeyEvent, focused: Node | None, hearing: Collection[Node]
    ) -> tuple[KeyRoute, list[KeyEvent]]:
        """A key's route, and the events for its text field."""
        with self._lock:
            expected = self._pushed.get(id(item))
            pushed = expected.pop(0)[1] if expected else None
            if not expected:
                self._pushed.pop(id(item), None)
        is_lone = item.phase is KeyPhase.CHAR and item.key not in self._held  # no key went down for it
        clicks = item.key in _CLICKING_KEYS and is_button(focused) and not (pushed or is_lone)
        field = field_on(hearing) if focused else self._fields.without_focus(hearing, pushed is not None)
        field = None if clicks or self.skips_fields else field
        # A field on a scene cannot have the focus, so every key that it hears is meant for it.
        may_be_hotkey = not (focused or pushed or (field and isinstance(field.node, Scene)))
        verdict, for_field = self._fields.take(event, field, may_be_hotkey and self._has_hotkeys(hearing))
        route = KeyRoute(Verdict(False) if clicks else verdict, field, clicks and item.phase is KeyPhase.DOWN, pushed)
        return route, for_field

    def _has_hotkeys(self, nodes: Collection[Node]) -> bool:
        """Whether anything but a text field listens to the keys while no node has the focus."""
        scene = path_of(self._views.main.scene)
        has_sensor = any(not isinstance(sensor, StringSensor) for sensor in _sensors(nodes))
        return has_sensor or any(is_heard(kind, scene) for kind in _TYPES.values())

    def _act(self, event: KeyEvent, focused: Node | None) -> None:
        if event.key == "Tab":
            if stop := self.focus.next_stop(backwards=bool(event.modifiers), wrap=True):
                self.focus.move_to(stop, event.time)
        elif event.key in _CLICKING_KEYS and event.key not in self._held:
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
    middle = view.world_matrix(node)[:3] @ (*np.mean(node.local_bounds or [(0, 0, 0)], axis=0), 1)
    position: Vec2 | None = view.project(middle)
    return position


def _sensors(nodes: Iterable[Node]) -> list[KeyboardSensor]:
    return [each for node in nodes for each in behaviors_of(node) if isinstance(each, KeyboardSensor) and each.enabled]
