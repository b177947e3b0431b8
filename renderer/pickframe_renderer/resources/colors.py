"""Colours. Users give sRGB; lighting and blending happen in linear light."""

from typing import Any, TypeAlias

import numpy as np
from PIL import ImageColor

from pickframe_common import checks
from pickframe_common.fields import Affects
from pickframe_common.types import Array, Vector

Color: TypeAlias = str | Vector
Rgba: TypeAlias = tuple[float, float, float, float]

WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
BLACK: Rgba = (0.0, 0.0, 0.0, 1.0)


def rgba(field: str, value: Any) -> Rgba:
    """One colour, from a CSS name, a hex string, or 3 or 4 floats in 0..1."""
    if isinstance(value, str):
        try:
            parts = [byte / 255 for byte in ImageColor.getrgb(value)]
        except ValueError:
            raise ValueError(f"{field} {value!r} is not a colour name or a hex colour") from None
    else:
        parts = checks.vector(field, value, 4 if hasattr(value, "__len__") and len(value) == 4 else 3)
        if min(parts) < 0 or max(parts) > 1:
            raise ValueError(f"{field} must have components from 0 to 1, not {parts}")
    return parts[0], parts[1], parts[2], parts[3] if len(parts) == 4 else 1.0


def affects_by_alpha(old: Rgba | None, new: Rgba | None) -> int:
    """What a change of colour affects: only its alpha can change what is hit."""
    return Affects.LOOKS if old and new and old[3] == new[3] else Affects.BOTH


def rgba_array(field: str, value: Any) -> Array:
    """Float32 colours: shape (n, 4) from names, floats in 0..1 or uint8, or shape (4,) from one colour."""
    if isinstance(value, str):
        return np.array(rgba(field, value), np.float32)
    if isinstance(value, list | tuple) and any(isinstance(entry, str) for entry in value):
        return np.array([rgba(field, entry) for entry in value], np.float32)
    array = checks.floats(field, value)
    if array.size == 0:
        return np.ones((0, 4), np.float32)
    if getattr(value, "dtype", None) == np.uint8:
        array /= 255
    if array.ndim not in (1, 2) or array.shape[-1] not in (3, 4):
        raise ValueError(f"{field} must have shape (n, 3) or (n, 4), not {array.shape}")
    if array.min() < 0 or array.max() > 1:
        raise ValueError(f"{field} must be floats from 0 to 1, or uint8")
    result = np.ones((*array.shape[:-1], 4), np.float32)
    result[..., : array.shape[-1]] = array
    return result


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
"""The linear light of each sRGB byte."""


def premultiplied(color: Rgba) -> Rgba:
    """The colour in linear light, times its alpha: the form the frame holds."""
    red, green, blue = (to_linear(np.array(color[:3])) * color[3]).tolist()
    return red, green, blue, color[3]


def packed(colors: Array) -> Array:
    """(n, 4) colours as one uint32 each, a byte a component."""
    bytes_: Array = np.rint(colors * 255).astype(np.uint8, order="C")
    return bytes_.view(np.uint32)[:, 0]
