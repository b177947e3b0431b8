"""The text drawable: a mesh whose fragments look up a block of text at their uvs."""

import math
import weakref

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.resources.colors import Rgba, packed
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.glyph_atlas import ALIGNMENT, GlyphAtlas, check_fit
from pickframe_renderer.resources.glyphs import Glyph, TextBlock
from pickframe_renderer.resources.mesh_pool import MeshData, MeshPool
from pickframe_renderer.shaders import chunks

from .drawable import Binding
from .mesh import MeshDrawable

_WHITE = 0xFFFFFFFF
_HEADER = 8  # words, before the table of lines
_ATLASES: weakref.WeakKeyDictionary[MeshPool, GlyphAtlas] = weakref.WeakKeyDictionary()


class TextDrawable(MeshDrawable):
    """Text and its background as one surface, so that they fade, clip, sort and are hit as one.

    Its triangles are in its record of the glyph atlas, not in the mesh pool. text.wgsl gives the record's layout.
    """

    has_faces = False
    wgsl = chunks("surface", "text")
    has_y_up = True

    def __init__(self, data: MeshData, block: TextBlock, color: Rgba, background: Rgba | None) -> None:
        self._background = background or (0, 0, 0, 0)
        self.hides_outlines = self._background[3] >= 0.5  # an outline that went round letters would fill them in
        self._text, self._glyphs = _text_words(block, color, self._background)
        self.replace(data)

    def replace(self, data: MeshData) -> None:
        check_fit(ALIGNMENT * len(data.indices) + len(self._text), self._glyphs)
        super().replace(data)
        self.has_vertex_alpha |= self._background[3] < 1

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        atlas = _ATLASES.get(pool) or _ATLASES.setdefault(pool, GlyphAtlas(gpu))
        words = np.zeros(ALIGNMENT * self.triangles + len(self._text), np.uint32)
        record = atlas.allocate(len(words), self._glyphs)
        triangles, text = words[: -len(self._text)].reshape(-1, ALIGNMENT), words[-len(self._text) :]
        self._write_corners(triangles)
        triangles[:, 30] += record.address // ALIGNMENT  # as in the mesh pool; the ID pass takes it off again
        triangles[:, 31] = record.address + triangles.size
        text[:] = self._text
        pictures = text[_HEADER + 4 * (text[7] // 4 + 1) + 3 :: 4]
        pictures[:] = np.array([record.page.addresses[glyph.digest] for glyph in self._glyphs]).take(pictures)
        record.page.write(record.address, words)
        return Binding((record.page.buffer,), first_triangle=record.address // ALIGNMENT, held=record)

    def _write_corners(self, triangles: Array) -> None:
        data, order = self.data, self.cluster_order()
        vertices = np.zeros((len(data.positions), 10), np.uint32)
        floats = vertices.view(np.float32)
        floats[:, :3] = data.positions - self.origin
        if data.normals is not None:
            floats[:, 3:6] = data.normals
        if data.uvs is not None:
            floats[:, 6:8] = data.uvs
        vertices[:, 8] = _WHITE if data.colors is None else packed(data.colors)
        vertices[:, 9] = np.arange(len(vertices))
        triangles[:, :30] = vertices.take(data.indices.take(order, 0), 0).reshape(-1, 30)
        triangles[:, 30] = order


def _text_words(block: TextBlock, color: Rgba, background: Rgba) -> tuple[Array, list[Glyph]]:
    """The text's part of its record, and its distinct glyphs. Their places in that list stand in for addresses."""
    numbers: dict[Glyph, int] = {}
    starts, entries, overhang = [0], list[float](), 0.0
    for number, line in enumerate(block.lines):
        reach, top = -math.inf, block.top + number * block.line_height
        for x, y, glyph in sorted(line, key=lambda placed: placed[0]):
            reach = max(reach, x + glyph.width)
            overhang = max(overhang, top - y, y + glyph.height - top - block.line_height)
            entries += x, y, reach, numbers.setdefault(glyph, len(numbers))
        starts.append(len(entries) // 4)
    starts += [0] * (-len(starts) % 4)
    floats = np.array([*block[:4], overhang, 0, 0, len(block.lines), *starts, *entries], np.float32)
    words, first = floats.view(np.uint32), _HEADER + len(starts)
    words[5:7] = packed(np.array((color, background)))
    words[7:first], words[first + 3 :: 4] = floats[7:first], floats[first + 3 :: 4]
    return words, list(numbers)
