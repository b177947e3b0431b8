"""Pictures for materials."""

from enum import StrEnum
from typing import Any

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.types import Array

from .texels import Picture, Texels, texels_of
from .tracking import Watched


class Wrap(StrEnum):
    """What a texture shows outside 0..1."""

    CLAMP = "clamp"
    REPEAT = "repeat"
    MIRROR = "mirror"


class Texture(Watched, Strict):
    """A picture and how to sample it. Give one to several materials to share it on the GPU.

    As a colour or a glow it is read as sRGB, and as any other of a material's textures as linear data.
    `source` is a path, a Pillow image, or an array (h, w) or (h, w, 3 or 4) of uint8 or of floats in 0..1.
    `wrap` says what lies outside 0..1, for both axes or as a (u, v) pair. `smooth=False` magnifies to
    sharp squares. A texture does not change: assign the material a new one.
    """

    @hinting_keywords
    def __init__(self, source: Picture | Texels, *, wrap: str | tuple[str, str] = "clamp", smooth: bool = True) -> None:
        try:
            across, down = (wrap, wrap) if isinstance(wrap, str) else wrap
            self._wrap = Wrap(across), Wrap(down)
        except (TypeError, ValueError):
            raise ValueError(f"wrap must be one or two of {', '.join(Wrap)}, not {wrap!r}") from None
        self._smooth = checks.flag("smooth", smooth)
        self._texels = source if isinstance(source, Texels) else texels_of(source)

    @property
    def pixels(self) -> Array:
        """(h, w, 4) uint8, top row first.

        Once a large picture from a file is drawn, only the file's bytes are kept. Reading this then decodes them again,
        and the texture keeps the result.
        """
        return checks.read_only(self._texels.read())

    @property
    def wrap(self) -> tuple[Wrap, Wrap]:
        return self._wrap

    @property
    def smooth(self) -> bool:
        return self._smooth


def texels_in(texture: Texture) -> Texels:
    return texture._texels  # noqa: SLF001


def as_texture(field: str, value: Any) -> Texture | None:
    return value if value is None or isinstance(value, Texture) else Texture(value)
