"""Encoding a frame as a JPEG or a PNG, to send to browsers."""

import io

from PIL import Image

from pickframe_common.types import Array


class Picture:
    """A frame, which is encoded once, and only if some viewer has room for it.

    Of the photo demo at 960 by 600, a JPEG takes 2 ms and 60 kB. WebP and PNG take nine times as long, and a
    lossless picture is five times as large. So motion is sent as JPEG, and only a frame that stays as PNG.
    """

    def __init__(self, pixels: Array, lossless: bool = False) -> None:
        self.pixels, self._lossless = pixels, lossless
        self._encoded = b""

    def encode(self) -> bytes:
        """The bytes of the file."""
        if not self._encoded:
            height, width = self.pixels.shape[:2]
            image, file = Image.frombuffer("RGBX", (width, height), self.pixels, "raw", "RGBX", 0, 1), io.BytesIO()
            if self._lossless:
                image.convert("RGB").save(file, "PNG", compress_level=1)
            else:
                image.save(file, "JPEG", quality=80)
            self._encoded = file.getvalue()
        return self._encoded
