"""PySDL2, loaded quietly, and the one queue of events that all of its windows share."""

import warnings
from collections.abc import Callable
from typing import Any

from .interrupts import interruptibly

try:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Using SDL2 binaries from pysdl2-dll")
        import sdl2
except ImportError as error:
    raise ImportError(
        f'an SDL window needs PySDL2, which could not be loaded ({error}). In pickframe\'s folder: pip install ".[sdl]"'
    ) from error

__all__ = ["listeners", "pump", "sdl2", "use_times_of", "wait", "wake"]

listeners: dict[int, Callable[[Any], None]] = {}
"""Who hears each window's events, by SDL's id for the window. All hear a request to quit."""

_filters: list[Any] = []  # SDL holds no reference to its filter
_MEMBERS = {
    sdl2.SDL_WINDOWEVENT: "window",
    sdl2.SDL_KEYDOWN: "key",
    sdl2.SDL_KEYUP: "key",
    sdl2.SDL_TEXTINPUT: "text",
    sdl2.SDL_MOUSEMOTION: "motion",
    sdl2.SDL_MOUSEBUTTONDOWN: "button",
    sdl2.SDL_MOUSEBUTTONUP: "button",
    sdl2.SDL_MOUSEWHEEL: "wheel",
    sdl2.SDL_FINGERDOWN: "tfinger",
    sdl2.SDL_FINGERMOTION: "tfinger",
    sdl2.SDL_FINGERUP: "tfinger",
}


def use_times_of(timer: Callable[[], int]) -> None:
    """Stamp input by a timer of `native_times`. SDL calls its filter while it handles the system's event."""

    def stamp(_: object, pointer: Any) -> bool:
        event = pointer.contents.common
        event.timestamp = timer() if event.type in _MEMBERS and event.type != sdl2.SDL_WINDOWEVENT else 0
        return True

    _filters.append(sdl2.SDL_EventFilter(stamp))
    sdl2.SDL_SetEventFilter(_filters[-1], None)


def pump() -> None:
    """Give each waiting event to its window's listener, as the member of SDL's union that its type names."""
    interruptibly(sdl2.SDL_PumpEvents)
    event = sdl2.SDL_Event()
    while sdl2.SDL_PeepEvents(event, 1, sdl2.SDL_GETEVENT, sdl2.SDL_FIRSTEVENT, sdl2.SDL_LASTEVENT) > 0:
        if event.type == sdl2.SDL_QUIT:
            for listener in list(listeners.values()):
                listener(event.quit)
        elif event.type in _MEMBERS:
            member = getattr(event, _MEMBERS[event.type])
            if member.windowID in listeners:
                listeners[member.windowID](member)


def wait(seconds: float) -> None:
    """Sleep until there is an event to pump, or for this long."""
    interruptibly(sdl2.SDL_WaitEventTimeout, None, max(round(seconds * 1000), 1))


def wake() -> None:
    """End a `wait`, from any thread."""
    # SDL_PushEvent would call the event watches, and so wait for one that is drawing.
    sdl2.SDL_PeepEvents(sdl2.SDL_Event(type=sdl2.SDL_USEREVENT), 1, sdl2.SDL_ADDEVENT, 0, 0)
