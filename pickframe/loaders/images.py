"""Decodes untrusted images. The header is checked against the budget before any pixel is decoded."""

import io
import re
import warnings
from typing import NamedTuple

from PIL import Image, JpegImagePlugin, TiffImagePlugin

from pickframe.loaders.errors import UnusableError
from pickframe.loaders.limits import MAX_JPEG_SCANS, Budget
from pickframe_renderer.limits import TEXTURE_SIDE, refuse_past
from pickframe_renderer.resources.texels import PictureFile, Texels

_JPEG_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e]")  # the marker, and its length for 1 to 4 components


class CheckedImage(NamedTuple):
    """A picture file whose header is within the limits."""

    data: bytes | memoryview
    formats: tuple[str, ...]
    size: tuple[int, int]
    may_have_alpha: bool


def open_image(data: bytes | memoryview, formats: tuple[str, ...], budget: Budget) -> CheckedImage:
    """Read the header. Only `formats` are tried: Pillow reads many more, some by running other programs."""
    budget.spend_numbers(len(data))
    names = tuple(name.upper() for name in formats)
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=names)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ValueError(f"it is past the limit of {TEXTURE_SIDE:,} pixels a side") from error
    except Exception as error:  # Pillow's readers raise many kinds on damaged data
        raise UnusableError(
            f"it is not a {', '.join(formats[:-1])} or {formats[-1]} picture; save it as one"
        ) from error
    width, height = image.size
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        refuse_past(MAX_JPEG_SCANS, len(_JPEG_SCAN.findall(data)), "JPEG scans")
    elif isinstance(image, TiffImagePlugin.TiffImageFile):
        # A whole tile is decoded, however little of it the picture covers.
        tile = [image.tag_v2.get(tag, 0) for tag in (TiffImagePlugin.TILEWIDTH, TiffImagePlugin.TILELENGTH)]
        if not all(isinstance(side, int) for side in tile):
            raise ValueError("it is damaged (its tiles have no size)")
        width, height = max(width, tile[0]), max(height, tile[1])
    budget.spend_image(width, height)
    return CheckedImage(data, names, image.size, image.has_transparency_data)


def decode_image(image: CheckedImage) -> Texels:
    """Decode it for a `Texture`."""
    file = PictureFile(bytes(image.data), image.formats)  # a view would keep the whole model
    try:
        return Texels(file.decode(), file)
    except MemoryError:
        raise
    except Exception as error:
        raise UnusableError(f"it is damaged ({error}); save it again") from error
