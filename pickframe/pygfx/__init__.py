"""Touch, gestures, lassos and replay tests on what pygfx draws. Needs the extra `pygfx`."""

_CURE = 'In pickframe\'s folder: pip install ".[pygfx]"'
_SUPPORTED = "0.17"

try:
    import pygfx
except ImportError as error:
    raise ImportError(f"pickframe.pygfx needs pygfx, which could not be loaded ({error}). {_CURE}") from error

if not pygfx.__version__.startswith(f"{_SUPPORTED}."):  # another may lay out its pick texture in another way
    raise ImportError(f"pickframe.pygfx works with pygfx {_SUPPORTED}, but this is {pygfx.__version__}. {_CURE}")

from .bridge import Bridge, attach, attach_figure  # noqa: E402
from .hits import PygfxHit  # noqa: E402

__all__ = ["Bridge", "PygfxHit", "attach", "attach_figure"]
