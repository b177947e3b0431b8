"""Reads textures texel by texel, for the conversions that make new ones."""

import numpy as np
from PIL import Image

from pickframe_common.types import Array
from pickframe_renderer import Texture

_WHITE = np.full((1, 1, 4), 255, np.uint8)
BAND = 64  # rows converted at a time, so that a large picture needs little more memory than its result


def resized(texture: Texture | None, width: int, height: int) -> Array:
    pixels = _WHITE if texture is None else texture.pixels
    if pixels.shape[:2] in ((1, 1), (height, width)):
        return np.broadcast_to(pixels, (height, width, 4))
    # Each channel is resized alone, since Pillow would weigh the colours by what it takes for alpha.
    channels = (each.resize((width, height), Image.Resampling.BILINEAR) for each in Image.fromarray(pixels).split())
    return np.dstack([np.asarray(channel) for channel in channels])


def mean(texture: Texture) -> Texture:
    return Texture(np.rint(texture.pixels.mean(axis=(0, 1), keepdims=True)).astype(np.uint8))
