"""Making pointer events and sending them, and the boundary events between one place and the next."""

from typing import Any

from pickframe.scene.events import Event, EventType, PointerEvent
from pickframe.scene.viewports import Views
from pickframe_input import Button

from .paths import Link, Path, is_alive, is_delivered, path_of, present_part, send
from .pointer import Pointer
from .streams import Stream


class Emitter:
    """Sends events along paths, and to the app's own stream of all events."""

    def __init__(self, views: Views) -> None:
        self.events = Stream[Event](owner=views)
        self._views = views

    def is_shown(self, path: Path) -> bool:
        """Whether the target is still in its scene, and that in a view. Any handler may end either."""
        return is_alive(path) and any(view.scene is path[-1].node for view in self._views)

    def shown_part(self, path: Path) -> Path:
        return present_part(path) if self.is_shown(path[-1:]) else ()

    def hover(self, pointer: Pointer, path: Path) -> None:
        """Handlers may edit the tree at any step, so the path is looked at again after each stage."""
        if pointer.is_within(path):
            return
        while True:
            if pointer.hover[:1] != path[:1] and pointer.hover:
                old, pointer.hover = pointer.hover, ()
                self.emit(EventType.POINTER_OUT, pointer, old, closing=True)
            staying = set(path)
            gone = [link for link in pointer.entered if link not in staying]
            pointer.entered = tuple(link for link in pointer.entered if link in staying)
            for link in gone:
                self.emit(EventType.POINTER_LEAVE, pointer, (link,), closing=True)
            before, path = path, self.shown_part(path)
            if path == before:
                break
        arrives, pointer.hover = path and not pointer.hover, path
        if arrives:
            self.emit(EventType.POINTER_OVER, pointer, path)
        entered = set(pointer.entered)
        for link in reversed(path):
            if link not in entered and self.is_shown((link, path[-1])):
                entered.add(link)
                self.emit(EventType.POINTER_ENTER, pointer, (link,), closing=True)
        pointer.entered = tuple(link for link in path if link in entered)

    def emit(
        self,
        kind: EventType,
        pointer: Pointer,
        path: Path,
        button: Button | None = None,
        closing: bool = False,
        **details: Any,
    ) -> None:
        """A removed node hears only the `closing` events, which keep every down and enter paired."""
        if not closing:
            if not self.is_shown(path):
                return
            path = path_of(*path[0])  # an earlier handler may have moved it
        if self.events.observers or is_delivered(kind, path):
            self.send(pointer_event(kind, pointer, path[0], button, **details), path)

    def send(self, event: Event, path: Path, by_name: int | None = None) -> None:
        self.events.emit(event)
        send(event, path, by_name)


def pointer_event(
    kind: EventType, pointer: Pointer, target: Link, button: Button | None = None, **details: Any
) -> PointerEvent:
    held = 0.5 if pointer.presses else 0.0  # W3C's figures for hardware that measures no pressure
    return PointerEvent(
        type=kind,
        target=target.node,
        instance=target.instance,
        position=pointer.position,
        pointer=pointer.number,
        device=pointer.device,
        button=button,
        buttons=frozenset(pointer.presses),
        modifiers=pointer.modifiers,
        pressure=held if pointer.pressure is None else pointer.pressure,
        size=pointer.size,
        tilt=pointer.tilt,
        time=pointer.time,
        view=pointer.view,
        **{"hit": pointer.hit, **details},
    )
