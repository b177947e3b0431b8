"""Pictures for materials."""

import os
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageOps

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.types import Array
from pickframe_renderer import limits

from .colors import LINEAR, to_srgb
from .tracking import Watched

Picture: TypeAlias = Array | Image.Image | str | os.PathLike[str]

_STEPS = 2**14 - 1  # of linear light; enough that every sRGB byte survives the round trip
_ENCODED = np.rint(to_srgb(np.arange(_STEPS + 1) / _STEPS) * 255).astype(np.uint8)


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
    def __init__(self, source: Picture, *, wrap: str | tuple[str, str] = "clamp", smooth: bool = True) -> None:
        try:
            across, down = (wrap, wrap) if isinstance(wrap, str) else wrap
            self._wrap = Wrap(across), Wrap(down)
        except (TypeError, ValueError):
            raise ValueError(f"wrap must be one or two of {', '.join(Wrap)}, not {wrap!r}") from None
        self._smooth = checks.flag("smooth", smooth)
        self._pixels = _pixels(source)
        self._has_alpha = bool(self._pixels[..., 3].min() < 255)

    @property
    def pixels(self) -> Array:
        """(h, w, 4) uint8, top row first."""
        return checks.read_only(self._pixels)

    @property
    def wrap(self) -> tuple[Wrap, Wrap]:
        return self._wrap

    @property
    def smooth(self) -> bool:
        return self._smooth


def has_alpha(texture: Texture) -> bool:
    """Whether any texel is less than opaque."""
    return texture._has_alpha  # noqa: SLF001


def mip_levels(texture: Texture) -> Iterator[Array]:
    """Every mip level, averaged in linear light and premultiplied so that clear pixels leave no fringe."""
    pixels = texture.pixels
    alpha = pixels[..., 3] / np.float32(255)
    planes = [LINEAR[pixels[..., channel]] * alpha for channel in range(3)] + [alpha]
    yield _encoded(planes) if has_alpha(texture) else pixels
    height, width = alpha.shape
    while height > 1 or width > 1:
        size = width, height = max(1, width // 2), max(1, height // 2)
        planes = [np.asarray(Image.fromarray(p).resize(size, Image.Resampling.BOX)) for p in planes]
        yield _encoded(planes)


def opaque_mip_levels(texture: Texture, is_color: bool) -> Iterator[Array]:
    """Every mip level of a texture whose alpha means nothing. Data, unlike colour, is averaged as it stands."""
    image = Image.fromarray(texture.pixels).convert("RGB")
    if is_color:
        yield from mip_levels(Texture(image))
        return
    yield texture.pixels
    while image.size != (1, 1):
        image = image.resize((max(1, image.width // 2), max(1, image.height // 2)), Image.Resampling.BOX)
        yield np.asarray(image.convert("RGBA"))


def as_texture(field: str, value: Any) -> Texture | None:
    return value if value is None or isinstance(value, Texture) else Texture(value)


def _encoded(planes: list[Array]) -> Array:
    channels = [_ENCODED[(plane * _STEPS + 0.5).astype(np.uint16)] for plane in planes[:3]]
    return np.dstack([*channels, (planes[3] * 255 + 0.5).astype(np.uint8)])


def _pixels(source: Picture) -> Array:
    if isinstance(source, str | os.PathLike):
        try:
            with Image.open(source) as image:
                _check_size(*image.size)
                return _pixels(ImageOps.exif_transpose(image))
        except (OSError, Image.DecompressionBombError) as error:
            raise ValueError(f"texture {os.fspath(source)!r} cannot be read: {error}") from error
    if not isinstance(source, Image.Image):
        source = _image(source)
    _check_size(*source.size)
    if source.mode.startswith("I;16"):  # Pillow's own conversion would clip these to white
        source = Image.fromarray((np.asarray(source) >> 8).astype(np.uint8))
    return np.asarray(source.convert("RGBA"))


def _image(source: Any) -> Image.Image:
    array = np.asarray(source)
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise ValueError(f"texture must have shape (h, w), (h, w, 3) or (h, w, 4), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    if array.dtype != np.uint8:
        values = checks.floats("texture", array)
        full = 255 if array.dtype.kind in "iu" else 1
        if values.min() < 0 or values.max() > full:
            raise ValueError("texture must hold integers from 0 to 255, or floats from 0 to 1")
        array = np.rint(values * (255 / full)).astype(np.uint8)
    return Image.fromarray(array)


def _check_size(width: int, height: int) -> None:
    if width == 0 or height == 0:
        raise ValueError("texture has no pixels")
    limits.refuse_past(limits.TEXTURE_SIDE, max(width, height), "pixels along a texture's side")
