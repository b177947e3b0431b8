"""Pictures for materials."""

from enum import StrEnum
from typing import Any, cast

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.types import Array

from .texels import EditedTexels, Picture, Region, Texels, texels_of
from .tracking import Watched, editing_shared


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
    sharp squares. Its size is fixed, and `update` changes its pixels.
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

    def __getstate__(self) -> object:
        """A copy is not changed by the updates of its original."""
        state = cast("dict[str, object]", super().__getstate__())
        return state | {"_texels": Texels(self.pixels)} if self._texels.serial else state

    def update(self, pixels: Picture, at: tuple[int, int] = (0, 0)) -> None:
        """Replace the pixels from `at`, which is (x, y) from the top left, in every material that has this texture.

        `pixels` is of any kind that `source` may be, and must lie wholly inside the texture. Its alpha replaces the
        old. An update costs in proportion to its own size, but the first costs about as much as the texture's first
        frame did. From then on each app keeps the mip levels in memory, which take two thirds as much as the pixels.
        """
        new, (height, width, _) = texels_of(pixels).read(), self._texels.shape
        if (corner := checks.as_array("at", at)).shape != (2,) or corner.dtype.kind not in "iu":
            raise ValueError(f"at must be two integers, (x, y), not {at!r}")
        left, top = corner.tolist()
        region = Region(top, top + new.shape[0], left, left + new.shape[1])
        if min(left, top) < 0 or region.right > width or region.bottom > height:
            size = f"{new.shape[1]} x {new.shape[0]}"
            raise ValueError(f"{size} pixels at ({left}, {top}) do not fit in a texture of {width} x {height}")
        with editing_shared(self, self):
            if not isinstance(self._texels, EditedTexels):  # other textures may share the ones that it has
                self._texels = EditedTexels(self._texels)
            self._texels.write(new, region)
            self._changed()

    @property
    def pixels(self) -> Array:
        """(h, w, 4) uint8, top row first.

        An array that you have read never changes: while you hold it or a slice of it, an `update` first copies the
        whole texture. To keep a part for an undo, keep its `copy()`.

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
