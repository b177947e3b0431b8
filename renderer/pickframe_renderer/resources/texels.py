"""A texture's pixels, and the compressed file from which they can be decoded again."""

import ctypes
import io
import os
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageOps

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits

from .tracking import CopyOnWrite

Picture: TypeAlias = Array | Image.Image | str | os.PathLike[str]

_LARGE = 2**18  # bytes of RGBA. A smaller picture is not worth decoding twice.
_SPOOLED = 2**22  # bytes of a file. Each spool holds a file descriptor, so smaller ones stay in memory.
_MOST_SPOOLS = 64  # macOS lets a process open only 256 files
_BAND = 2**17  # pixels converted at a time
_TILE = 32  # texels along a side of the squares by which changes are noted


class Region(NamedTuple):
    """A rectangle of texels. Its bottom and right are one past the last."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)


class _Spool:
    """Bytes that wait in a nameless temporary file, where they take none of the process's memory."""

    alive: ClassVar[weakref.WeakSet["_Spool"]] = weakref.WeakSet()

    def __init__(self, data: bytes) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._file.write(data)
        self._file.flush()
        self.alive.add(self)

    def __bytes__(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, and so fails again on a full disk
        file.close()


class PictureFile(NamedTuple):
    """The bytes of a picture file that is known to be sound, and how to read them."""

    data: bytes | _Spool
    formats: tuple[str, ...] | None = None
    follows_exif: bool = False
    is_opaque: bool = False

    def decode(self) -> Array:
        with Image.open(io.BytesIO(bytes(self.data)), formats=self.formats) as image:
            pixels = _rgba(image, self.follows_exif)
        return _without_alpha(pixels) if self.is_opaque else pixels


class Texels:
    """(h, w, 4) uint8 pixels that never change. Given their file, a large picture can let them go until needed."""

    serial = 0
    """How many times they have been written."""

    def __init__(self, pixels: Array, file: PictureFile | None = None) -> None:
        self.shape = pixels.shape
        self.has_alpha = bool(pixels[..., 3].min() < 255)
        self._pixels: Array | None = pixels
        self._file = file and _kept(file, pixels.nbytes)

    def read(self) -> Array:
        pixels = self._pixels  # read once, since an app on another thread may release them
        if pixels is None:
            assert self._file is not None
            pixels = self._pixels = self._file.decode()
        return pixels

    def opaque(self) -> "Texels":
        """The same picture, with its alpha ignored."""
        if not self.has_alpha:
            return self
        return Texels(_without_alpha(self.read()), self._file and self._file._replace(is_opaque=True))

    def release(self) -> bool:
        """Let go of the pixels if they can be decoded again, and say whether they can."""
        if self._file is not None:
            self._pixels = None
        return self._file is not None


class EditedTexels(Texels):
    """One texture's own pixels, from its first update on.

    Each tile holds the serial of its last write, so any number of writes take no more room, and none is forgotten.
    """

    def __init__(self, original: Texels) -> None:
        pixels = original.read()
        self.shape, self.has_alpha, self._file = original.shape, original.has_alpha, None
        self._own = CopyOnWrite(pixels.copy())
        self._translucent = np.count_nonzero(pixels[..., 3] < 255)
        self._written = np.zeros(pixels[::_TILE, ::_TILE].shape[:2], np.int64)

    def read(self) -> Array:
        return self._own.lend()

    def write(self, pixels: Array, region: Region) -> None:
        top, bottom, left, right = region
        self._translucent -= np.count_nonzero(self.read()[top:bottom, left:right, 3] < 255)
        self._own[top:bottom, left:right] = pixels
        self._translucent += np.count_nonzero(pixels[..., 3] < 255)
        self.has_alpha = bool(self._translucent)
        self.serial += 1
        self._written[top // _TILE : (bottom - 1) // _TILE + 1, left // _TILE : (right - 1) // _TILE + 1] = self.serial

    def regions_since(self, serial: int) -> list[Region]:
        """The horizontal runs of the tiles that were written after `serial`."""
        height, width, _ = self.shape
        edges = _TILE * np.argwhere(np.diff(self._written > serial, prepend=False, append=False))
        runs = edges.reshape(-1, 4).tolist()
        return [Region(top, min(top + _TILE, height), left, min(right, width)) for top, left, _, right in runs]


def texels_of(source: Picture) -> Texels:
    if not isinstance(source, str | os.PathLike):
        return Texels(_rgba(source if isinstance(source, Image.Image) else _image(source)))
    try:
        with Image.open(source) as image:
            _check_size(*image.size)
            if not _is_worth_keeping(Path(source).stat().st_size, 4 * image.width * image.height):
                return Texels(_rgba(image, follows_exif=True))
            file = PictureFile(Path(source).read_bytes(), follows_exif=True)
        return Texels(file.decode(), file)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:  # a broken PNG chunk is a SyntaxError
        raise ValueError(f"texture {os.fspath(source)!r} cannot be read: {error}") from error


def _rgba(image: Image.Image, follows_exif: bool = False) -> Array:
    """An image's pixels as (h, w, 4) uint8. With `follows_exif`, the image itself is first turned upright."""
    _check_size(*image.size)
    image.load()
    if follows_exif:
        ImageOps.exif_transpose(image, in_place=True)
    width, height = image.size
    pixels, rows = np.empty((height, width, 4), np.uint8), _BAND // width
    for top in range(0, height, rows):  # converting it whole would make three more copies
        band = image if height <= rows else image.crop((0, top, width, min(top + rows, height)))
        if band.mode.startswith("I;16"):  # Pillow's own conversion would clip these to white
            band = Image.fromarray((np.asarray(band) >> 8).astype(np.uint8))
        pixels[top : top + rows] = np.asarray(band.convert("RGBA"))
    return pixels


def _without_alpha(pixels: Array) -> Array:
    return pixels | np.array((0, 0, 0, 255), np.uint8)


def return_freed_memory() -> None:
    """Have glibc give freed memory back to the system. It would keep blocks of up to 32 MB for later use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))


def _kept(file: PictureFile, pixel_bytes: int) -> PictureFile | None:
    if isinstance(file.data, _Spool):
        return file
    if not _is_worth_keeping(len(file.data), pixel_bytes):
        return None
    if len(file.data) > max(_SPOOLED, pixel_bytes / 8) and len(_Spool.alive) < _MOST_SPOOLS:  # as a lossless photo is
        with suppress(OSError):  # with no room on the disk, memory serves as well
            return file._replace(data=_Spool(file.data))
    return file


def _is_worth_keeping(file_bytes: int, pixel_bytes: int) -> bool:
    return pixel_bytes >= _LARGE and 0 < file_bytes < pixel_bytes  # a pipe has no size, and cannot be read twice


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
