"""Mip levels by a box filter, for a stack of pictures of one size.

Between levels a channel is a 15-bit fraction in a uint16. A texel is then one uint64, and adding two of those adds all
four channels with no carry between them, which is several times as quick as floats.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from pickframe_common.types import Array

from .colors import LINEAR, to_srgb

_BAND = 2**16  # texels worked on at a time, so that the temporary arrays stay in the processor's cache
_ONE = 255 * 128  # so that a byte of alpha or of data becomes a fraction by a shift
_LIGHT = np.rint(LINEAR * _ONE).astype(np.uint16)
_SRGB = np.rint(to_srgb(np.arange(_ONE + 1) / _ONE) * 255).astype(np.uint8)
_PREMULTIPLIED = np.rint(np.outer(np.arange(256) / 255, LINEAR) * _ONE).astype(np.uint16).ravel()  # by alpha and byte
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
    level = pictures
    while level.shape[1:3] != (1, 1):
        level = _next_level(level, decode if level is pictures else np.asarray)
        yield _in_bands(level, encode)


def _in_bands(level: Array, convert: Callable[[Array], Array]) -> Array:
    texels, result = level.reshape(-1, 4), np.empty(level.shape, np.uint8)
    for start in range(0, len(texels), _BAND):
        result.reshape(-1, 4)[start : start + _BAND] = convert(texels[start : start + _BAND])
    return result


def _next_level(level: Array, decode: Callable[[Array], Array]) -> Array:
    count, height, width, _ = level.shape
    result = np.empty((count, max(height // 2, 1), max(width // 2, 1)), np.uint64)
    rows, triple = 2 * max(_BAND // (2 * count * width), 1), _triple(height)
    if height <= rows:
        edges = [0, height]
    elif height % 2:
        edges = [*range(0, triple, rows), triple, *range(triple + 3, height, rows), height]
    else:
        edges = [*range(0, height, rows), height]
    for top, bottom in pairwise(edges):
        texels = decode(level[:, top:bottom]).view(np.uint64)[..., 0]
        # One axis rounds down and the other up, so that the levels do not drift.
        band = _halved(_halved(texels, 0).swapaxes(1, 2), _LOW_BITS).swapaxes(1, 2)
        result[:, top // 2 : top // 2 + band.shape[1]] = band
    return result[..., None].view(np.uint16)


def _triple(length: int) -> int:
    """The place at which an odd length averages three texels, not two: the middle, which shifts the picture least."""
    return (length - 1) // 4 * 2


def _halved(texels: Array, rounding: np.uint64 | int) -> Array:
    """Average pairs along axis 1."""
    length = texels.shape[1]
    if length < 2:
        return texels
    if length % 2 == 0:
        sums: Array = texels[:, 0::2] + texels[:, 1::2]
        sums += rounding
        sums >>= 1
        sums &= _FRACTIONS
        return sums
    start = _triple(length)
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
