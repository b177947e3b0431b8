"""How much one model may ask for. Each limit is checked before the memory or time is spent.

The renderer's own limits, on one geometry and on a texture's side, hold as well.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pickframe_renderer.limits import TEXTURE_SIDE, refuse_past

MAX_BYTES = 2**30
"""Bytes on disk: the model and the files it names, together."""

MAX_JSON_CONTAINERS = 2_000_000
"""Objects and arrays in the JSON. Each takes two bytes in the file and about a hundred once parsed."""

MAX_JSON_VALUES = 10_000_000
"""Values of any kind in the JSON."""

MAX_URI_LENGTH = 32_768
"""Characters in the URI of a side file. A data URI may be any length."""

MAX_NODES = 250_000
"""Nodes, counting one for each primitive of each use of a mesh."""

MAX_TRIANGLES = 250_000_000
"""Triangles drawn, counting each use of a mesh."""

MAX_ANIMATIONS = 10_000

MAX_TRACKS = 100_000
"""Tracks in all animations together: one for each channel, and for morph weights one for each primitive."""

MAX_POSED = 1_000_000
"""Joints and morph targets, counting those of each primitive of each use of a mesh."""

MAX_NUMBERS = 2**29
"""Numbers unpacked or worked out for vertices and indices, whatever the size of the file."""

FREE_NUMBERS = 2**24
NUMBERS_PER_BYTE = 32
"""Below MAX_NUMBERS, a model gets FREE_NUMBERS and this many more for each byte it has on disk. Stored
data needs about one a byte, so only a small file that repeats itself into a huge one is stopped."""

SMALLEST_ARRAY = 256
"""Numbers that even the shortest array counts as, because handling one has a fixed cost."""

DRACO_BYTES = 2**28
DRACO_BYTES_PER_NUMBER = 64
"""The process that decodes Draco may use DRACO_BYTES, and this many more for each number of its largest primitive."""

DRACO_SECONDS = 30
DRACO_NUMBERS_PER_SECOND = 500_000
"""That process is ended after DRACO_SECONDS, and one more for each so many numbers."""

MAX_CORNERS = 100_000
"""Corners of one OBJ polygon, which is checked as a whole at some hundreds of bytes a corner."""

MAX_CONCAVE_CORNERS = 20_000
"""Corners of one concave polygon, since the time to triangulate it can grow with their square."""

MAX_JPEG_SCANS = 100
"""Scans in one JPEG. Encoders write about ten; each can be a few bytes and still visit the whole picture."""

MAX_PIXELS = 2**29
"""Pixels in all textures together: 32 of 4096 by 4096, or 2 GiB."""


class Budget:
    """Counts what one load has used so far. Each method raises ValueError if its limit would be passed."""

    def __init__(self) -> None:
        self._bytes = self._numbers = self._other_numbers = self._pixels = self._triangles = 0

    def spend_bytes(self, count: int) -> None:
        self._bytes += count
        refuse_past(MAX_BYTES, self._bytes, "bytes on disk")

    def spend_numbers(self, count: int) -> None:
        self._numbers += max(count, SMALLEST_ARRAY)
        limit = min(MAX_NUMBERS, FREE_NUMBERS + NUMBERS_PER_BYTE * self._bytes)
        refuse_past(limit, self._numbers, "numbers unpacked from a file of this size")

    @contextmanager
    def for_motion(self) -> Iterator[None]:
        """Spend numbers from a second allowance, so that animations and skins cannot use up the geometry's."""
        self._numbers, self._other_numbers = self._other_numbers, self._numbers
        try:
            yield
        finally:
            self._numbers, self._other_numbers = self._other_numbers, self._numbers

    def spend_image(self, width: int, height: int) -> None:
        refuse_past(TEXTURE_SIDE, max(width, height), "pixels a side")
        self._pixels += width * height
        refuse_past(MAX_PIXELS, self._pixels, "pixels in all textures")

    def spend_triangles(self, count: int) -> None:
        self._triangles += count
        refuse_past(MAX_TRIANGLES, self._triangles, "triangles drawn")
