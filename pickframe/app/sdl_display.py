"""Starting SDL on the desktop, and what differs from one desktop to another."""

import ctypes
from typing import Any

from pickframe_input.native_times import system_timer
from pickframe_input.sdl_library import sdl2, use_times_of
from pickframe_input.sdl_x11 import use_server_times

from .display import desktops, no_display
from .screen import DisplayError

# A variable of the same name in the environment overrules each.
_HINTS = {
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    "SDL_MOUSE_TOUCH_EVENTS": "0",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "SDL_QUIT_ON_LAST_WINDOW_CLOSE": "0",
    "SDL_TOUCH_MOUSE_EVENTS": "0",
    "SDL_VIDEO_ALLOW_SCREENSAVER": "1",
    "SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR": "0",
    "SDL_WINDOWS_DPI_SCALING": "1",
}
_DESKTOPS = "x11", "wayland", "windows", "cocoa"


def require_display() -> None:
    """Start SDL, or raise `DisplayError` with the cause."""
    if not sdl2.SDL_WasInit(sdl2.SDL_INIT_VIDEO):
        # Unless it is told which drivers to try, SDL falls back to one that shows nothing.
        for name, value in (_HINTS | {"SDL_VIDEODRIVER": ",".join(desktops())}).items():
            sdl2.SDL_SetHint(name.encode(), value.encode())
        if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO) < 0:
            raise no_display(f"SDL says: {last_error()}")
        if timer := system_timer():
            use_times_of(timer)
        elif driver() == "x11":
            use_server_times()
    if (found := driver()) not in _DESKTOPS:
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
        raise no_display(f"SDL's video driver is {found}, which has no windows; unset SDL_VIDEODRIVER")


def driver() -> str:
    """The name of SDL's video driver."""
    return str(sdl2.SDL_GetCurrentVideoDriver().decode())


def last_error() -> str:
    return str(sdl2.SDL_GetError().decode(errors="replace"))


def present_info(window: Any) -> dict[str, Any]:
    """What wgpu needs to make a surface on a window."""
    info = _native(window)
    match driver():
        case "x11":
            handles = {"platform": "x11", "window": info.x11.window, "display": info.x11.display}
        case "wayland":
            # With vsync a present waits for the compositor, which never answers a minimised window. Wayland does not
            # tear without it, and the pacer limits the rate.
            handles = {"platform": "wayland", "window": info.wl.surface, "display": info.wl.display, "vsync": False}
        case "windows":
            handles = {"platform": "windows", "window": info.win.window}
        case _:
            handles = {"platform": "cocoa", "window": info.cocoa.window}
    return {"method": "screen", "vsync": True} | handles


def unit_scale(window: Any) -> float:
    """How many of SDL's units make a logical pixel. On X11 they are physical pixels, and the desktop sets Xft.dpi."""
    if driver() != "x11":
        return 1.0
    get_default = ctypes.CDLL("libX11.so.6").XGetDefault
    get_default.restype = ctypes.c_char_p
    try:
        scale = float(get_default(ctypes.c_void_p(_native(window).x11.display), b"Xft", b"dpi") or 96) / 96
    except ValueError:
        return 1.0
    return scale if 0.25 <= scale <= 16 else 1.0


def ask_for_text(wanted: bool) -> None:
    """On Wayland, turn the input method and its on-screen keyboard on or off. Plain typing arrives either way."""
    if driver() == "wayland":
        (sdl2.SDL_StartTextInput if wanted else sdl2.SDL_StopTextInput)()
        sdl2.SDL_EventState(sdl2.SDL_TEXTINPUT, sdl2.SDL_ENABLE)


def _native(window: Any) -> Any:
    info = sdl2.SDL_SysWMinfo()
    sdl2.SDL_VERSION(info.version)
    if not sdl2.SDL_GetWindowWMInfo(window, info):
        raise DisplayError(f"SDL's window cannot be drawn on: {last_error()}")
    return info.info
