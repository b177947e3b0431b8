"""Encoding the parts of a frame that a viewer lacks, as JPEG or PNG."""

import asyncio
import io
import struct
import threading
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from pickframe.app.screen import FrameChange, KeptIds
from pickframe_common.types import Array
from pickframe_renderer.spatial.rectangles import as_boxes, covering, sizes
from pickframe_renderer.spatial.viewpoint import Box

_REST = 0.25  # seconds without a large change, after which what was sent with loss is sent again without
_SMALL = 128 * 128  # pixels, which are sent without loss at once
_NO_BOXES = np.zeros((0, 4), np.intp)


class Patch:
    """A box of a frame, which is encoded once, on any thread.

    Of the photo demo at 960 by 600, a JPEG takes 2 ms and 60 kB. WebP and PNG take nine times as long, and a
    lossless picture is five times as large. So motion is sent as JPEG, and only what is small or stays as PNG.
    """

    def __init__(self, frame: Array, box: Box, lossless: bool) -> None:
        left, top, right, bottom = box
        self._pixels = frame[top:bottom, left:right].copy()
        self._corner, self._size, self._lossless = (left, top), (right - left, bottom - top), lossless
        self._encoded, self._lock = b"", threading.Lock()

    def encode(self) -> bytes:
        """Its place and length, and then its file."""
        with self._lock:
            if not self._encoded:
                image, file = Image.frombuffer("RGBX", self._size, self._pixels, "raw", "RGBX", 0, 1), io.BytesIO()
                if self._lossless:
                    image.convert("RGB").save(file, "PNG", compress_level=1)
                else:
                    image.save(file, "JPEG", quality=80)
                self._encoded = struct.pack(">3I", *self._corner, file.tell()) + file.getvalue()
            return self._encoded


class Picture:
    """The latest frame of one size, and the patches of it that viewers share."""

    def __init__(self, change: FrameChange, ids: KeptIds) -> None:
        self.size, self._pixels = change.size, np.zeros(0)
        self.apply(change, ids)

    def apply(self, change: FrameChange, ids: KeptIds) -> None:
        self.number, self.ids, self._pixels = change.number, ids, change.applied_to(self._pixels)
        self._patches: dict[tuple[Box, bool], Patch] = {}

    def patches(self, boxes: Array, lossless: bool) -> list[Patch]:
        keys = [(box, lossless) for box in as_boxes(boxes)]
        self._patches |= {key: Patch(self._pixels, *key) for key in keys if key not in self._patches}
        return [self._patches[key] for key in keys]


class Backlog:
    """What one viewer lacks of a picture: at first, all. It calls `on_due` when a lossless pass is ready."""

    def __init__(self, picture: Picture, on_due: Callable[[], None]) -> None:
        self.picture, self._on_due = picture, on_due
        self._sent = 0  # the number of the last frame
        self._unsent = self._lossy = _NO_BOXES
        self._sharp: list[Patch] = []  # the lossless pass
        self._after_sharp = _NO_BOXES  # what has changed since its pixels were copied
        self._sharpening: asyncio.Task[None] | None = None
        self.add([(0, 0, *picture.size)])

    def add(self, boxes: Sequence[Box]) -> None:
        """Note that these parts of the picture have changed."""
        changed = np.array(boxes, np.intp).reshape(-1, 4)
        self._unsent, self._after_sharp = _union(self._unsent, changed), _union(self._after_sharp, changed)
        if not _is_small(changed):
            self._await_rest()

    def take(self) -> bytes | None:
        """The message that brings the viewer up to date, if it needs one."""
        patches, boxes = self._sharp, self._unsent
        if patches:
            boxes, self._lossy = self._after_sharp, _NO_BOXES
        self._sharp, self._unsent = [], _NO_BOXES
        if not _is_small(boxes):
            self._lossy = _union(self._lossy, boxes)
            self._await_rest()
        patches += self.picture.patches(boxes, lossless=_is_small(boxes))
        if not patches:
            return None
        header = struct.pack(">4I", self.picture.number, self._sent, *self.picture.size)
        self._sent = self.picture.number
        return b"".join([header, *map(Patch.encode, patches)])

    def close(self) -> None:
        if self._sharpening:
            self._sharpening.cancel()

    def _await_rest(self) -> None:
        self.close()
        self._sharp, self._sharpening = [], asyncio.create_task(self._sharpen())

    async def _sharpen(self) -> None:
        await asyncio.sleep(_REST)
        patches = self.picture.patches(_union(self._lossy, self._unsent), lossless=True)
        self._after_sharp = _NO_BOXES
        for patch in patches:
            await asyncio.to_thread(patch.encode)  # it takes long enough to hold up input
        self._sharp = patches
        self._on_due()


def _union(first: Array, second: Array) -> Array:
    return covering(np.vstack((first, second)))


def _is_small(boxes: Array) -> bool:
    return bool(sizes(boxes).sum() <= _SMALL)
