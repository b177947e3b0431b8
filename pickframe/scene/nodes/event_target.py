"""The side of a node that events reach: its subscriptions, and what is attached to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast, overload

from reactivex import Observable, abc
from reactivex.disposable import Disposable

from pickframe.scene.app_observable import AppObservable, Subscribers
from pickframe.scene.app_scheduler import AppScheduler
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.tree import editing
from pickframe.scene.core.tree_node import TreeNode
from pickframe.scene.events import (
    HOVER_TYPES,
    DragEvent,
    DropEvent,
    Event,
    EventType,
    KeyEvent,
    PointerEvent,
    event_type,
)
from pickframe_input import Button

if TYPE_CHECKING:
    from .node import Node

B = TypeVar("B", bound=Behavior)

_EMMA_TYPES = "pointer_enter", "pointer_leave", "pointer_move", "pointer_down", "pointer_up"
_EMMA_BUTTONS = {Button.LEFT: "", Button.MIDDLE: "M", Button.RIGHT: "R"}


@dataclass(frozen=True, slots=True, eq=False)
class Listener:
    """One subscription to a node. `types` is None for all of its events."""

    types: frozenset[EventType] | None
    on_next: Callable[[Any], None]


class Listeners(Subscribers[Listener]):
    """A node's subscriptions."""

    def __init__(self) -> None:
        super().__init__()
        self.for_hover: set[Listener] = set()

    def add(self, listener: Listener) -> None:
        super().add(listener)
        if listener.types is None or listener.types & HOVER_TYPES:
            self.for_hover.add(listener)

    def remove(self, listener: Listener) -> None:
        super().remove(listener)
        self.for_hover.discard(listener)


class EventTarget(TreeNode):
    """Keeps a node's listeners and behaviors. It only holds them: dispatch decides who hears what."""

    _listeners: Listeners | tuple[()] = ()
    _behaviors: tuple[Behavior, ...] = ()

    @property
    def events(self) -> Observable[Event]:
        """Every event that reaches this node. Subscribing here changes nothing about what happens."""
        return self._listen(None)

    @overload
    def on(self, *types: Literal["key_down", "key_up", "char"]) -> Observable[KeyEvent]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: Literal["drag_start", "drag", "drag_end"]) -> Observable[DragEvent]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: Literal["drop_enter", "drop_leave", "drop"]) -> Observable[DropEvent]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: Literal["focus", "blur"]) -> Observable[Event]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: str) -> Observable[PointerEvent]: ...
    def on(self, *types: str) -> Observable[Any]:
        """The events of these types that reach this node, its own and those that bubble up to it."""
        if not types:
            raise TypeError("on() needs an event type, such as 'click'; `events` has them all")
        return self._listen(frozenset(map(event_type, types)))

    @property
    def pick_event(self) -> Observable[str]:
        """Emma's ten strings, from "ENTERED" to "OVERRBUTTONUP", for this node and all below it."""
        return self.on(*_EMMA_TYPES).map(_emma_string).filter(bool)

    @property
    def click_time(self) -> Observable[float]:
        """Emma's clickTime: the time of each press, not click, of the left button or a finger."""
        return self.on("pointer_down").filter(lambda event: event.button is Button.LEFT).map(lambda event: event.time)

    def attach(self, behavior: B) -> B:
        """Give this node a sensor, a control or another `Recognizer`, taking it from any other node, and return it."""
        if not isinstance(behavior, Behavior):
            if isinstance(behavior, type) and issubclass(behavior, Behavior):
                raise TypeError(f"attach takes an instance, not a class: write {behavior.__name__}()")
            cure = "; that is a node, so give it to add" if isinstance(behavior, EventTarget) else ""
            raise TypeError(
                f"attach takes a sensor or a Recognizer, such as a Manipulator or OrbitControls, not {behavior!r}{cure}"
            )
        behavior._check_node(cast("Node", self))  # noqa: SLF001
        with editing(self):
            if behavior.node is not None:
                behavior.node.detach(behavior)
            self._behaviors += (behavior,)
            self._listeners_changed()
            behavior._set_node(cast("Node", self))  # noqa: SLF001
        return behavior

    def attached(self, kind: type[B]) -> list[B]:
        """What is attached of this class, in order. This is how to reach a clone's sensors."""
        return [behavior for behavior in self._behaviors if isinstance(behavior, kind)]

    def detach(self, behavior: Behavior) -> None:
        """Undo `attach`. Whatever it was doing is cancelled."""
        if behavior not in self._behaviors:
            raise ValueError(f"{behavior!r} is not attached to {self!r}")
        with editing(self):
            self._behaviors = tuple(other for other in self._behaviors if other is not behavior)
            self._listeners_changed()
            behavior._set_node(None)  # noqa: SLF001

    def _listen(self, types: frozenset[EventType] | None) -> Observable[Any]:
        scheduler = self.__dict__.setdefault("_stream_scheduler", AppScheduler(self))

        def subscribe(observer: abc.ObserverBase[Any], _: object = None) -> abc.DisposableBase:
            def hear(event: Event) -> None:
                scheduler.follow_caller()
                observer.on_next(event)

            listener, listeners = Listener(types, hear), self.__dict__.setdefault("_listeners", Listeners())

            def dispose() -> None:
                listeners.remove(listener)
                self._listeners_changed()

            listeners.add(listener)
            self._listeners_changed()
            return Disposable(dispose)

        return AppObservable(Observable(subscribe), scheduler)

    def _listeners_changed(self) -> None:
        """Tell whoever keeps an index of the nodes that listen."""
        if self._tree:
            self._tree.observers.call([self])


def listeners_of(node: EventTarget) -> Listeners | tuple[()]:
    return node._listeners  # noqa: SLF001


def behaviors_of(node: EventTarget) -> tuple[Behavior, ...]:
    return node._behaviors  # noqa: SLF001


def listens_for_hover(node: EventTarget) -> bool:
    """Whether anything on the node needs to hear when a resting pointer comes to be over it."""
    subscribed = bool((listeners := listeners_of(node)) and listeners.for_hover)
    return subscribed or any(behavior._needs_hover for behavior in behaviors_of(node))  # noqa: SLF001


def _emma_string(event: PointerEvent) -> str:
    """Emma's `pickEvent` for an event of one of `_EMMA_TYPES`, or "" for a button that Emma does not have."""
    if event.type is EventType.POINTER_ENTER:
        return "ENTERED"
    if event.type is EventType.POINTER_LEAVE:
        return "EXITED"
    if event.type is EventType.POINTER_MOVE:
        return "OVERBUTTONDOWNMOVED" if event.buttons else "OVERMOVED"
    if event.button not in _EMMA_BUTTONS:
        return ""
    return f"OVER{_EMMA_BUTTONS[event.button]}BUTTON{'DOWN' if event.type is EventType.POINTER_DOWN else 'UP'}"
