"""Light from all around, blurred ahead of time for each roughness."""

import functools
import os
from typing import Any, Final, NamedTuple

import numpy as np
from PIL import Image

from pickframe_common import checks
from pickframe_common.types import Array

from .colors import LINEAR
from .finish import BRIGHTEST
from .texels import Picture
from .texture import Texture

NEUTRAL: Final = "neutral"
"""The value of `scene.environment` that stands for the built-in one."""

_WIDTH = 512
# For each mip level after the first: its roughness, and the width that is enough to work it out at.
_BLURS = (0.2, 256), (0.4, 64), (0.6, 32), (0.8, 32)

# The built-in studio's lamps: the direction to each, its angular radius, and its brightness.
_LAMPS = (
    ((-0.35, 0.5, 0.8), 0.36, 6.3),
    ((0.85, 0.25, 0.45), 0.22, 2.0),
    ((0.3, 0.4, -0.85), 0.36, 3.0),
    ((-0.85, 0.2, -0.5), 0.24, 2.5),
)


class Prefiltered(NamedTuple):
    """An environment as finish.wgsl samples it."""

    levels: list[Array]
    """Equirectangular float16 pictures of one or four channels, for roughness 0, 0.2 and so on."""
    harmonics: Array
    """(9, 4) float32: the light on a matte surface, as a quadratic in its normal."""


class Environment:
    """An equirectangular picture of the light around a scene: +Y is at its top, -Z in its middle, +X right of that."""

    def __init__(self, radiance: Array) -> None:
        """`radiance` is linear light: (h, w, 3), or (h, w, 1) for the built-in grey one, which is quicker to make."""
        width = _WIDTH if radiance.shape[1] > _WIDTH // 4 else _WIDTH // 4  # a small picture is quick to blur
        self._radiance = _resized(np.minimum(radiance, BRIGHTEST), width)

    def __repr__(self) -> str:
        return "<Environment from a picture>"

    @functools.cached_property
    def prefiltered(self) -> Prefiltered:
        levels = [_resized(self._radiance, _WIDTH)]
        for number, (roughness, enough) in enumerate(_BLURS, 1):
            source = _resized(self._radiance, min(enough, self._radiance.shape[1] // 2))
            levels.append(_resized(_blurred(source, roughness), _WIDTH >> number))
        channels = [0] if self._radiance.shape[2] == 1 else [0, 1, 2, 2]
        halves = [level.astype(np.float16).take(channels, axis=2) for level in levels]
        return Prefiltered(halves, _harmonics(_resized(self._radiance, 64)))


def as_environment(field: str, value: Environment | Picture | None) -> Any:
    if value is None or isinstance(value, Environment) or (isinstance(value, str) and value == NEUTRAL):
        return value
    if (floats := _floats_of(field, value)) is not None:
        radiance = checks.floats(field, floats)
        if radiance.ndim < 2 or radiance.shape[2:] not in ((), (3,), (4,)) or not radiance.size:
            raise ValueError(f"{field} must have shape (h, w), (h, w, 3) or (h, w, 4), not {radiance.shape}")
        if radiance.min() < 0:
            raise ValueError(f"{field} must hold no negative light")
        return Environment(np.dstack([radiance] * 3) if radiance.ndim == 2 else radiance[..., :3])
    try:
        pixels = Texture(value).pixels
    except (TypeError, ValueError) as error:
        raise type(error)(f"{field} must be {NEUTRAL!r}, a picture or None: {error}") from error
    return Environment(LINEAR[pixels[..., :3]])


def _floats_of(field: str, value: Any) -> Array | None:
    """The values of a picture of floats, in whatever form it comes. Anything else is left to `Texture`."""
    if isinstance(value, str | os.PathLike) and os.fsdecode(value).lower().endswith((".hdr", ".exr")):
        raise ValueError(
            f"{field} cannot be read from {os.fspath(value)!r}: .hdr and .exr files are not decoded. Read it into an"
            " RGB array of floats, with OpenCV or OpenEXR for example, and assign that"
        )
    try:
        if isinstance(value, str | os.PathLike):
            with Image.open(value) as image:
                return np.asarray(image) if image.mode == "F" else None
        array = np.asarray(value)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None  # `Texture` names the cause
    return array if array.dtype.kind == "f" else None


@functools.cache
def neutral() -> Environment:
    """A grey studio with four soft lamps, in which a matte surface that faces +Z shows about its own colour.

    Each side of a box gets another amount of light, so that even a white one shows its edges.
    """
    directions, _ = _sphere(128)
    light = 0.34 + 0.15 * np.tanh(6 * directions[..., 1])
    for towards, radius, brightness in _LAMPS:
        angle = np.arccos(np.clip(directions @ towards / np.linalg.norm(towards), -1, 1))
        light += brightness * np.clip((radius - angle) / 0.12 + 0.5, 0, 1)
    return Environment(light[..., None])


def _sphere(width: int) -> tuple[Array, Array]:
    """The direction of each texel of a picture this wide, and its share of the sphere."""
    angles = (np.arange(width) + 0.5) * (2 * np.pi / width)
    around, down = np.meshgrid(angles - np.pi, angles[: width // 2])
    ring = np.sin(down)
    return np.dstack((ring * np.sin(around), np.cos(down), -ring * np.cos(around))), ring / ring.sum()


def _resized(picture: Array, width: int) -> Array:
    how = Image.Resampling.BOX if width <= picture.shape[1] else Image.Resampling.BILINEAR
    planes = (
        Image.fromarray(np.ascontiguousarray(picture[..., channel], np.float32)) for channel in range(picture.shape[2])
    )
    return np.dstack([np.asarray(plane.resize((width, width // 2), how)) for plane in planes])


def _blurred(picture: Array, roughness: float) -> Array:
    """What a surface of this roughness reflects, seen face on. The weights sum to 1, so no energy is gained.

    The GGX lobe is the same all along a line of the picture, so each line is a sum of circular convolutions.
    """
    width = picture.shape[1]
    directions, shares = (each.astype(np.float32) for each in _sphere(width))
    cosines = np.tensordot(directions[:, 0], directions, (1, 2))  # line out, line in, and columns apart
    weights = np.maximum(cosines, 0) * shares / ((1 + cosines) / 2 * (roughness**4 - 1) + 1) ** 2
    weights /= weights.sum(axis=(1, 2), keepdims=True)
    spectra = np.fft.rfft(weights).transpose(2, 0, 1) @ np.fft.rfft(picture, axis=1).transpose(1, 0, 2)
    return np.maximum(np.fft.irfft(spectra, width, axis=0).transpose(1, 0, 2), 0)


def _harmonics(picture: Array) -> Array:
    """Ramamoorthi and Hanrahan's nine terms: each band of the light, scaled by that of a cosine lobe."""
    directions, shares = _sphere(picture.shape[1])
    x, y, z = directions.reshape(-1, 3).T
    basis = np.array((np.ones_like(x), x, y, z, x * y, y * z, z * x, x * x - z * z, 3 * y * y - 1))
    weighted = basis * shares.ravel()
    terms = np.linalg.solve(weighted @ basis.T, weighted @ (picture * np.ones(3)).reshape(-1, 3))
    return np.pad(terms * np.repeat((1, 2 / 3, 1 / 4), (1, 3, 5))[:, None], ((0, 0), (0, 1))).astype(np.float32)
