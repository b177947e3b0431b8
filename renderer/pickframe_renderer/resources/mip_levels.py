"""Mip levels by a box filter, for a stack of pictures of one size.

Between levels a channel is a 15-bit fraction in a uint16. A texel is then one uint64, and adding two of those adds all
four channels with no carry between them, which is several times as quick as floats.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto

import numpy as np

from pickframe_common.types import Array

from .colors import LINEAR, to_srgb
from .texels import Region

_BAND = 2**16  # texels worked on at a time, so that the temporary arrays stay in the processor's cache
_WRITE = 2**13  # texels that take about as long to work out as one more write to the GPU does
_ONE = 255 * 128  # so that a byte of alpha or of data becomes a fraction by a shift
_SRGB = np.rint(to_srgb(np.arange(_ONE + 1) / _ONE) * 255).astype(np.uint8)
_PREMULTIPLIED = np.rint(np.outer(np.arange(256) / 255, LINEAR) * _ONE).astype(np.uint16).ravel()  # by alpha and byte
_LIGHT = _PREMULTIPLIED[-256:]  # so that opaque texels have the same levels, whether or not others are translucent
_LOW_BITS, _FRACTIONS = np.uint64(0x0001_0001_0001_0001), np.uint64(0x7FFF_7FFF_7FFF_7FFF)


class Content(Enum):
    """What a picture's bytes stand for, which decides how they are averaged."""

    COLOR = auto()  # sRGB, averaged in linear light; its alpha means nothing
    TRANSLUCENT = auto()  # the same, and premultiplied so that clear texels leave no fringe
    DATA = auto()  # averaged as it stands


def mip_levels(pictures: Array, content: Content) -> Iterator[Array]:
    """Every level of (n, h, w, 4) uint8 pictures, in that form, from the largest down to one texel."""
    decode, encode = _CODECS[content]
    yield _in_bands(pictures, lambda band: encode(decode(band))) if content is Content.TRANSLUCENT else pictures
    for level in _smaller_levels(pictures, decode):
        yield _in_bands(level, encode)


class MipChain:
    """The fractions of a picture's smaller levels. With them, a part of each level comes out as in `mip_levels`."""

    def __init__(self, picture: Array, content: Content) -> None:
        self._levels = list(_smaller_levels(picture[None], _CODECS[content][0]))

    def follow(self, picture: Array, content: Content, regions: list[Region]) -> Iterator[tuple[int, Region, Array]]:
        """Take in these regions of the picture. Gives the level, place and (1, h, w, 4) bytes of all that changes."""
        (decode, encode), above, regions = _CODECS[content], picture[None], _merged(regions)
        for band in _bands(regions):
            part = above[:, band.top : band.bottom, band.left : band.right]
            yield 0, band, encode(decode(part)) if content is Content.TRANSLUCENT else part
        for number, level in enumerate(self._levels, 1):
            regions = _merged([_halved_region(region, *above.shape[1:3]) for region in regions])
            for band in _bands(regions):
                part = _reduced(above, decode if number == 1 else np.asarray, band)
                level[:, band.top : band.bottom, band.left : band.right] = part
                yield number, band, encode(part)
            above = level


def _merged(regions: list[Region]) -> list[Region]:
    """The regions, or the one that holds them all if that is less work."""
    tops, bottoms, lefts, rights = zip(*regions, strict=True)
    whole = Region(min(tops), max(bottoms), min(lefts), max(rights))
    return [whole] if whole.area <= sum(region.area + _WRITE for region in regions) else regions


def _bands(regions: list[Region], texels: int = _BAND) -> Iterator[Region]:
    for top, bottom, left, right in regions:
        rows = max(texels // (right - left), 1)
        for start in range(top, bottom, rows):
            yield Region(start, min(start + rows, bottom), left, right)


def _in_bands(level: Array, convert: Callable[[Array], Array]) -> Array:
    texels, result = level.reshape(-1, 4), np.empty(level.shape, np.uint8)
    for start in range(0, len(texels), _BAND):
        result.reshape(-1, 4)[start : start + _BAND] = convert(texels[start : start + _BAND])
    return result


def _smaller_levels(level: Array, decode: Callable[[Array], Array]) -> Iterator[Array]:
    """The fractions of each level after the first."""
    while level.shape[1:3] != (1, 1):
        count, height, width, _ = level.shape
        whole = _halved_region(Region(0, height, 0, width), height, width)
        result = np.empty((count, whole.bottom, whole.right, 4), np.uint16)
        for band in _bands([whole], _BAND // (4 * count)):
            result[:, band.top : band.bottom] = _reduced(level, decode, band)
        level, decode = result, np.asarray
        yield level


def _reduced(level: Array, decode: Callable[[Array], Array], region: Region) -> Array:
    """A region of the level that comes after this one."""
    _, height, width, _ = level.shape
    top, bottom, left, right = map(_first_source, region, (height, height, width, width))
    texels = decode(level[:, top:bottom, left:right]).view(np.uint64)[..., 0]
    # One axis rounds down and the other up, so that the levels do not drift.
    texels = _halved(texels, 0, _triple(height) - top).swapaxes(1, 2)
    texels = _halved(texels, _LOW_BITS, _triple(width) - left).swapaxes(1, 2)
    return np.ascontiguousarray(texels)[..., None].view(np.uint16)


def _halved_region(region: Region, height: int, width: int) -> Region:
    """The texels of the next level that depend on a region of a level of this size."""
    top, bottom, left, right = region
    rows = _target(top, height), _target(bottom - 1, height) + 1
    return Region(*rows, _target(left, width), _target(right - 1, width) + 1)


def _target(place: int, length: int) -> int:
    """The place in the next level into which this one is averaged."""
    return (place - (length % 2 and place > _triple(length))) // 2


def _first_source(place: int, length: int) -> int:
    """The first of the places that are averaged into this one of the next level."""
    return 2 * place + (length % 2 and 2 * place > _triple(length))


def _triple(length: int) -> int:
    """The place at which an odd length averages three texels, not two: the middle, which shifts the picture least."""
    return (length - 1) // 4 * 2


def _halved(texels: Array, rounding: np.uint64 | int, start: int = 0) -> Array:
    """Average pairs along axis 1. If its length is odd, the three from `start` make one."""
    length = texels.shape[1]
    if length < 2:
        return texels
    if length % 2 == 0:
        sums: Array = texels[:, 0::2] + texels[:, 1::2]
        sums += rounding
        sums >>= 1
        sums &= _FRACTIONS
        return sums
    sums = texels[:, start : start + 3, :, None].view(np.uint16).sum(axis=1, keepdims=True, dtype=np.uint32)
    mean = ((sums + 1) // 3).astype(np.uint16, order="C").view(np.uint64)[..., 0]
    return np.concatenate((_halved(texels[:, :start], rounding), mean, _halved(texels[:, start + 3 :], rounding)), 1)


def _premultiplied(pixels: Array) -> Array:
    alpha = pixels[..., 3].astype(np.uint16)
    places = pixels.astype(np.uint16)
    places.view(np.uint64)[..., 0] += alpha * (_LOW_BITS << 8)
    light: Array = _PREMULTIPLIED.take(places)
    light[..., 3] = alpha << 7
    return light


def _bytes(fractions: Array) -> Array:
    rounded: Array = (fractions + 64) >> 7
    return rounded.astype(np.uint8)


def _srgb_with_alpha(light: Array) -> Array:
    pixels: Array = _SRGB.take(light)
    pixels[..., 3] = _bytes(light[..., 3])
    return pixels


_CODECS: dict[Content, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    Content.COLOR: (_LIGHT.take, _SRGB.take),
    Content.TRANSLUCENT: (_premultiplied, _srgb_with_alpha),
    Content.DATA: (lambda pixels: pixels.astype(np.uint16) << 7, _bytes),
}
