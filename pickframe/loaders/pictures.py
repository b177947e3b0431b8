"""Untrusted pictures: the header is checked against the budget before any pixel is decoded."""

import io
import warnings

from PIL import Image

from pickframe.loaders.limits import Budget
from pickframe_renderer.limits import TEXTURE_SIDE


def open_picture(data: bytes | memoryview, formats: tuple[str, ...], budget: Budget) -> Image.Image:
    """Read the header. Only `formats` are tried: Pillow reads many more, some by running other programs."""
    budget.spend_numbers(len(data))
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=[name.upper() for name in formats])
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ValueError(f"it is past the limit of {TEXTURE_SIDE:,} pixels a side") from error
    except Exception as error:  # Pillow's readers raise many kinds on damaged data
        raise ValueError(f"it is not a {', '.join(formats[:-1])} or {formats[-1]} picture") from error
    budget.spend_image(*image.size)
    return image


def decode_picture(image: Image.Image) -> None:
    try:
        image.load()
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it is damaged ({error})") from error
