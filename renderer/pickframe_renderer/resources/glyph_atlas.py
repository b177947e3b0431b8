"""The glyph atlas: pages of GPU memory, each holding some texts' records and one copy of every glyph in them.

One draw covers all the texts of a page. A glyph stays until its page goes, and a page goes with its last text.
"""

import weakref
from collections import defaultdict
from collections.abc import Sequence

import wgpu

from pickframe_common.types import Array
from pickframe_renderer import limits

from .device import Gpu
from .glyphs import Glyph

ALIGNMENT = 32
"""Words. Every record starts at a multiple of this."""

_FIRST_PAGE, _LARGEST_PAGE = 2**18, 2**23  # words


class AtlasPage:
    """One storage buffer of words. Space is handed out from the front, and a record's is used again once it is free."""

    def __init__(self, gpu: Gpu, capacity: int) -> None:
        self.buffer = gpu.buffer(4 * capacity, wgpu.BufferUsage.STORAGE)
        self.addresses: dict[bytes, int] = {}  # by a glyph's digest
        self.free: defaultdict[int, list[int]] = defaultdict(list)  # the addresses of records, by their size
        self._gpu, self._capacity, self._used = gpu, capacity, 0

    def write(self, address: int, words: Array) -> None:
        self._gpu.write(self.buffer, 4 * address, words)

    def reserve(self, size: int, glyphs: Sequence[Glyph]) -> int | None:
        """Take in the glyphs that it lacks, and give the address for a record. None if they do not all fit."""
        missing = list({glyph.digest: glyph for glyph in glyphs if glyph.digest not in self.addresses}.values())
        free = self.free[size]
        if self._used + words_for(0 if free else size, missing) > self._capacity:
            return None
        for glyph in missing:
            self.addresses[glyph.digest] = address = self._take(len(glyph.words))
            self.write(address, glyph.words)
        return free.pop() if free else self._take(size)

    def _take(self, size: int) -> int:
        address, self._used = self._used, self._used + _aligned(size)
        return address


class AtlasRecord:
    """One text's range of a page. It is free again when nothing holds this."""

    __slots__ = ("__weakref__", "address", "glyphs", "page", "size")

    def __init__(self, page: AtlasPage, address: int, size: int, glyphs: Sequence[Glyph]) -> None:
        self.page, self.address, self.size, self.glyphs = page, address, size, glyphs

    def __del__(self) -> None:
        self.page.free[self.size].append(self.address)


class GlyphAtlas:
    """The pages of one app's copy of one scene."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._records: weakref.WeakSet[AtlasRecord] = weakref.WeakSet()
        self._open: AtlasPage | None = None

    def allocate(self, words: int, glyphs: Sequence[Glyph]) -> AtlasRecord:
        """Room for a record of so many words, in a page that holds these distinct glyphs."""
        size = _size_class(words)
        page = self._open
        while page is None or (address := page.reserve(size, glyphs)) is None:
            # Twice all that is in use makes pages few, and lets them shrink again after a burst of new glyphs.
            records = list(self._records)
            in_use = words_for(sum(each.size for each in records), list({x for each in records for x in each.glyphs}))
            capacity = max(_FIRST_PAGE, min(2 * in_use, _LARGEST_PAGE), words_for(size, glyphs))
            page = self._open = AtlasPage(self._gpu, capacity)
        record = AtlasRecord(page, address, size, glyphs)
        self._records.add(record)
        return record


def words_for(record: int, glyphs: Sequence[Glyph]) -> int:
    """The room that a record of this size and these glyphs take."""
    return record + sum(_aligned(len(glyph.words)) for glyph in glyphs)


def check_fit(words: int, glyphs: Sequence[Glyph]) -> None:
    """Refuse a record that no page could hold."""
    size = 4 * words_for(_size_class(words), glyphs)
    limits.refuse_past(limits.BUFFER_BYTES, size, "bytes for the glyphs and triangles of one label's text")


def _size_class(words: int) -> int:
    """Round a size up to a power of two, so that an edited text can reuse the record that a similar one freed."""
    return max(ALIGNMENT, 1 << (words - 1).bit_length())


def _aligned(words: int) -> int:
    return words + -words % ALIGNMENT
