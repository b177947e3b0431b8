"""From sorted items to the colour pass's draw calls."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items, element_keys, matches
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase, RowTable
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import Gpu

from .batching import (
    BACK_ONLY,
    DEPTH_ONLY,
    FINISH_SHIFT,
    FRONT_ONLY,
    Draw,
    DrawEncoder,
    batch,
    item_records,
    shows_both_sides,
    use_indices,
)
from .damage import Changes
from .outline_pass import OutlinePass
from .pipelines import Peel, Variant, pipelines_of
from .sorting import level_with_previous, sort_keys
from .view_resources import ViewResources
from .visibility import NO_ROWS

_BY_PHASE = Variant.OPAQUE, Variant.MASKED, Variant.BLENDED, Variant.BLENDED, Variant.ON_TOP
VARIANTS = *_BY_PHASE, Variant.TRANSLUCENT, Variant.SOLID, Variant.SOLID_LAYER

_TRANSLUCENT, _SOLID, _SOLID_LAYER = range(len(_BY_PHASE), len(VARIANTS))
_TRANSPARENT = RenderPhase.TRANSPARENT, _TRANSLUCENT
_PEELED = *_TRANSPARENT, RenderPhase.LAYERED
_SOLID_ALPHA = 0.98  # as in color_pass.wgsl
GLASS_APART = 256  # items, the nearest. Each costs two draws, which is too much for thousands of instances.


class Plan(NamedTuple):
    """Items in the order of drawing, some of them more than once, and how each is drawn."""

    items: Items
    variant: Array  # its place in `VARIANTS`
    flags: Array  # of its record
    is_peeled: bool = False
    has_layers: bool = False

    @staticmethod
    def of(view: ViewResources, items: Items, solids: Array = NO_ROWS, is_peeled: bool = False) -> "Plan":
        """The plan for sorted items. The rows in `solids` have their back faces culled."""
        table = view.table
        phase = sort_keys(table, items) >> PHASE_SHIFT
        variant, flags = phase.copy(), np.zeros(len(items), np.uint32)
        if len(solids):
            variant[np.isin(items.row, solids)] = RenderPhase.OPAQUE

        twice = (phase >= RenderPhase.TRANSPARENT) & shows_both_sides(table, items.row)
        # An item's solid pixels are drawn first and write depth, so they need neither sorting nor that second draw.
        blended = np.flatnonzero(phase == RenderPhase.TRANSPARENT)
        may_be_solid = _may_be_solid(table, items.row.take(blended))
        solid = blended[may_be_solid]
        if len(solid):
            # Of items in one plane the later is on top, so it draws its solid pixels again, over the earlier one's rim.
            is_level = level_with_previous(table, view.viewpoint, items.take(blended))
            variant[blended[may_be_solid & ~is_level]] = _TRANSLUCENT
        layers = np.flatnonzero(phase == RenderPhase.LAYERED)
        solid = np.append(solid, layers[_may_be_solid(table, items.row.take(layers))])
        if len(solid) or twice.any():
            places = np.concatenate((solid, np.arange(len(items)).repeat(twice + 1)))
            items, variant, flags = items.take(places), variant[places], flags[places]
            variant[: len(solid)] = np.where(phase[solid] == RenderPhase.LAYERED, _SOLID_LAYER, _SOLID)
            flags[variant == _SOLID_LAYER] = DEPTH_ONLY
            pairs = len(solid) + np.flatnonzero(twice[places[len(solid) :]])
            flags[pairs[0::2]], flags[pairs[1::2]] = BACK_ONLY, FRONT_ONLY
        return Plan(items, variant, flags, is_peeled, is_peeled and len(layers) > 0)

    def within(self, seen: Items) -> "Plan":
        """The same plan for only some sorted parts of its items."""
        keys = element_keys(self.items.row, self.items.element)
        places, parts = matches(keys, element_keys(seen.row, seen.element))
        return self._replace(items=seen.take(parts), variant=self.variant[places], flags=self.flags[places])

    def apart_from(self, changes: Changes) -> bytes:
        """What it does with all that has not changed. While this stays the same, so do the pixels of those things."""
        row, element = self.items.row, self.items.element
        others = ~np.isin(row, changes.rows) & ~np.isin(element_keys(row, element), changes.elements)
        columns = np.broadcast_arrays(row, element, self.variant, self.flags, self.is_peeled + self.has_layers)
        return np.array(columns).compress(others, 1).tobytes()

    def glass(self, table: RowTable) -> Array:
        """The places of the items that tint what is behind them."""
        if not table.has_finishes:
            return NO_ROWS
        return np.flatnonzero(table.material_metadata(self.items.row, "is_glass") & (self.variant != _SOLID))


class Draws:
    """The draw calls of a plan, and the buffer of its items."""

    def __init__(self, gpu: Gpu) -> None:
        self.items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self.is_peeled = self.has_layers = False
        self._draws: list[Draw] = []

    def fill(self, view: ViewResources, plan: Plan) -> None:
        table, items, variant = view.table, plan.items, plan.variant
        self._draws, self.is_peeled, self.has_layers = [], plan.is_peeled, plan.has_layers
        if not len(items):
            return
        words = item_records(view, items)
        words[:, 3] |= plan.flags
        first = use_indices(view, items, words, variant, large_too=True)
        self.items.fill(words)
        if table.has_finishes:
            variant = variant | table.finish.take(items.row) << FINISH_SHIFT
        # A draw of glass does all its tinting before it adds any light, so its items do not tint one another.
        breaks = plan.glass(table)[-GLASS_APART:]
        self._draws = batch(view, items, variant, table.material_groups(items.row), first, breaks)

    def of(self, variants: Container[int]) -> list[Draw]:
        """The draws that have these places in `VARIANTS`."""
        return [draw for draw in self._draws if draw.variant % (1 << FINISH_SHIFT) in variants]


class Drawing:
    """The opaque and the blended draws of a view, or of a part of it.

    Where sorting may not be enough, the blended ones are peeled: `encode_front_depths` finds the nearest at each
    pixel, which is then drawn after those behind it. The top of the picture is therefore what the ID pass finds.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.opaque, self.blended = Draws(gpu), Draws(gpu)
        self.triangles = 0
        self._pipelines = pipelines_of(gpu)

    def encode_front_depths(self, view: ViewResources, render: wgpu.GPURenderPassEncoder) -> None:
        """Draw the depth of the nearest blended surface at each pixel, into a target of `FRONT_FORMAT`."""
        encoder = DrawEncoder(self._pipelines, render, (Variant.FRONT_DEPTH,) * len(VARIANTS))
        render.set_vertex_buffer(0, self.blended.items.buffer)
        for draw in self.blended.of(_PEELED):
            encoder.draw(view, view.features(), draw)

    def encode(
        self,
        view: ViewResources,
        render: wgpu.GPURenderPassEncoder,
        outlines: OutlinePass | None,
        front_depths: wgpu.GPUTextureView | None,
    ) -> None:
        """Issue the draws. Outlines are drawn after everything except the `on_top` items."""
        encoder, whole = DrawEncoder(self._pipelines, render, VARIANTS), view.features(view.headlit)

        def issue(part: Draws, variants: Container[int], peel: Peel = Peel.ALL) -> None:
            features = whole._replace(peel=peel)
            if draws := part.of(variants):
                render.set_vertex_buffer(0, part.items.buffer)
            for draw in draws:
                encoder.draw(view, features, draw)

        issue(self.opaque, [RenderPhase.OPAQUE, RenderPhase.MASKED])
        issue(self.blended, [_SOLID])
        rest = Peel.ALL
        if self.blended.is_peeled:
            encoder.view_group = view.bind(front_depths)
            issue(self.blended, [_SOLID_LAYER])  # so that opaque layers are in order behind the front too
            issue(self.blended, _PEELED, Peel.BEHIND)
            rest = Peel.FRONT | Peel.OVER
            if self.blended.has_layers:  # a label on a pane is over it, however the two are sorted
                issue(self.blended, _TRANSPARENT, Peel.FRONT)
                rest = Peel.OVER
        issue(self.blended, _PEELED, rest)
        if outlines:
            outlines.encode(render)
            encoder = DrawEncoder(self._pipelines, render, VARIANTS)  # the outlines have changed the pass's state
        issue(self.blended, [RenderPhase.ON_TOP])
        view.scene.finishes.drop_outdated()


def _may_be_solid(table: RowTable, rows: Array) -> Array:
    """Whether each row is blended, but may be clear only by its texture, its vertices or its shader."""
    material = table.materials.metadata.take(table.material.take(rows))
    alphas = table.alpha.take(rows) * np.where(material["sets_color"], 1, material["color"][:, 3])
    is_blended = table.sort_key.take(rows) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    is_solid: Array = is_blended & (alphas >= _SOLID_ALPHA)
    return is_solid
