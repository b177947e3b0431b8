"""From sorted items to the colour pass's draw calls."""

from collections.abc import Container, Sequence
from itertools import pairwise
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
    with_sides,
)
from .damage import Changes
from .outline_pass import OutlinePass
from .pipelines import Features, Peel, Variant, pipelines_of
from .sorting import level_with_previous, peels_needed, sort_keys
from .view_resources import ViewResources
from .visibility import NO_ROWS

_BY_PHASE = Variant.OPAQUE, Variant.MASKED, Variant.BLENDED, Variant.BLENDED, Variant.ON_TOP
VARIANTS = *_BY_PHASE, Variant.TRANSLUCENT, Variant.SOLID, Variant.SOLID_LAYER

_TRANSLUCENT, _SOLID, _SOLID_LAYER = range(len(_BY_PHASE), len(VARIANTS))
_TRANSPARENT = RenderPhase.TRANSPARENT, _TRANSLUCENT
_PEELED = *_TRANSPARENT, RenderPhase.LAYERED
_SOLID_ALPHA = 0.98  # as in color_pass.wgsl
_PEELS = 3  # the most, since each draws the blended items twice more
_CROWD = 256  # blended items. With more, only the nearest surface is peeled.
_GLASS_APART = 256  # items. Each costs two draws, which is too much for thousands of instances.


class Plan(NamedTuple):
    """Items in the order of drawing, some of them more than once, and how each is drawn."""

    items: Items
    variant: Array  # its place in `VARIANTS`
    flags: Array  # of its record
    peels: int = 0
    has_early_layers: bool = False  # whether it is peeled, and a layer is sorted before a transparent item
    has_veils: bool = False  # whether the last peel finds only what can be hit
    has_much_glass: bool = False  # whether its glass shares draws, which go channel by channel

    @staticmethod
    def of(view: ViewResources, items: Items, solids: Array = NO_ROWS, needed: float = 0) -> "Plan":
        """The plan for sorted items, given their `peels_needed`. The rows in `solids` have back faces culled."""
        table, peels = view.table, int(min(needed, _PEELS if len(items) <= _CROWD else 1))
        phase = sort_keys(table, items) >> PHASE_SHIFT
        is_veil = table.is_veil.take(items.row) if needed > peels else NO_ROWS
        has_veils = bool(is_veil.any() and not is_veil[phase != RenderPhase.ON_TOP].all())
        if has_veils:
            # Layers are drawn over each peel's surface, so those that are in order need no peel of their own.
            is_layer = phase == RenderPhase.LAYERED
            if not is_layer[is_veil].all() or peels_needed(table, view.viewpoint, items.where(is_layer)):
                peels += 1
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
        has_early_layers = bool(peels and len(layers) and RenderPhase.TRANSPARENT in phase[layers[0] :])
        has_much_glass = len(_glass(table, items, variant)) > _GLASS_APART
        return Plan(items, variant, flags, peels, has_early_layers, has_veils, has_much_glass)

    def within(self, seen: Items) -> "Plan":
        """The same plan for only some sorted parts of its items."""
        keys = element_keys(self.items.row, self.items.element)
        places, parts = matches(keys, element_keys(seen.row, seen.element))
        return self._replace(items=seen.take(parts), variant=self.variant[places], flags=self.flags[places])

    def with_sides_together(self) -> "Plan":
        """The plan for the peeled surfaces. The peels put a transparent item's sides in order, so one draw serves."""
        is_joined = np.isin(self.variant, _TRANSPARENT)
        return self._replace(flags=self.flags * ~is_joined).where(~is_joined | (self.flags != BACK_ONLY))

    def where(self, keep: Array) -> "Plan":
        return self._replace(items=self.items.where(keep), variant=self.variant[keep], flags=self.flags[keep])

    def apart_from(self, changes: Changes) -> bytes:
        """What it does with all that has not changed. While this stays the same, so do the pixels of those things."""
        row, element = self.items.row, self.items.element
        others = ~np.isin(row, changes.rows) & ~np.isin(element_keys(row, element), changes.elements)
        settings = (
            bytes((self.peels, self.has_early_layers, self.has_veils, self.has_much_glass)) if others.any() else b""
        )
        return np.array((row, element, self.variant, self.flags)).compress(others, 1).tobytes() + settings


class Draws:
    """The draw calls of a plan, and the buffer of its items."""

    def __init__(self, gpu: Gpu) -> None:
        self._items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._draws: list[Draw] = []
        self._has_much_glass = False

    def fill(self, view: ViewResources, plan: Plan) -> None:
        table, items, variant = view.table, plan.items, plan.variant
        self._draws, self._has_much_glass = [], plan.has_much_glass
        if not len(items):
            return
        words = item_records(view, items)
        words[:, 3] |= plan.flags
        first = use_indices(view, items, words, variant, large_too=True)
        self._items.fill(words)
        if table.has_finishes:
            variant = variant | table.finish.take(items.row) << FINISH_SHIFT
        # Unless it goes by channel, a draw of glass does all its tinting before it adds any light, so it has one item.
        breaks = NO_ROWS if plan.has_much_glass else _glass(table, items, plan.variant)
        self._draws = batch(view, items, variant, table.material_groups(items.row), first, breaks)
        if plan.peels:
            self._draws = with_sides(table, items, self._draws)

    def issue(self, view: ViewResources, encoder: DrawEncoder, features: Features, variants: Container[int]) -> None:
        """Encode the draws that have these places in `VARIANTS`."""
        draws = [draw for draw in self._draws if draw.variant % (1 << FINISH_SHIFT) in variants]
        if draws:
            encoder.render.set_vertex_buffer(0, self._items.buffer)
        culling, encoder.glass_by_channel = features._replace(culls=bool(features.peel)), self._has_much_glass
        for draw in draws:
            encoder.draw(view, culling if draw.is_one_sided else features, draw)


class Drawing:
    """The opaque and the blended draws of a view, or of a part of it.

    Where sorting may not be enough, the blended ones are peeled: `encode_peel` finds the nearest few at each pixel,
    which are then drawn in turn after those behind them. If those may all be veils, which hits go through, the last
    peel leaves the veils out. Of what can be hit, the top of the picture is therefore what the ID pass finds.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.opaque, self._blended, self._joined, self._unveiled = (Draws(gpu) for _ in range(4))
        self._peeled = self._blended
        self.triangles = self.peels = 0
        self._has_early_layers = self._has_veils = False
        self._pipelines = pipelines_of(gpu)

    def fill_blended(self, view: ViewResources, plan: Plan) -> None:
        self.peels, self._has_early_layers, self._has_veils = plan.peels, plan.has_early_layers, plan.has_veils
        self._blended.fill(view, plan)
        self._peeled = self._blended
        if plan.peels and (plan.flags == BACK_ONLY).any():
            self._peeled, plan = self._joined, plan.with_sides_together()
            self._peeled.fill(view, plan)
        if plan.has_veils:
            self._unveiled.fill(view, plan.where(~view.table.is_veil.take(plan.items.row)))

    def encode_peel(
        self, view: ViewResources, render: wgpu.GPURenderPassEncoder, nearer: Sequence[wgpu.GPUTextureView]
    ) -> None:
        """Draw the depth of each pixel's first blended surface behind the `nearer` peels, in `FRONT_FORMAT`."""
        encoder = DrawEncoder(self._pipelines, render, (Variant.FRONT_DEPTH,) * len(VARIANTS))
        encoder.view_group = view.bind(*nearer[-1:])
        part = self._unveiled if self._has_veils and len(nearer) == self.peels - 1 else self._peeled
        part.issue(view, encoder, view.features()._replace(peel=Peel.BOTH), _PEELED)

    def encode(
        self,
        view: ViewResources,
        render: wgpu.GPURenderPassEncoder,
        outlines: OutlinePass | None,
        peels: Sequence[wgpu.GPUTextureView],
    ) -> None:
        """Issue the draws. Outlines are drawn after everything except the `on_top` items."""
        encoder, whole = DrawEncoder(self._pipelines, render, VARIANTS), view.features(view.headlit)

        def issue(part: Draws, variants: Container[int], peel: Peel = Peel.NONE) -> None:
            part.issue(view, encoder, whole._replace(peel=peel), variants)

        issue(self.opaque, [RenderPhase.OPAQUE, RenderPhase.MASKED])
        issue(self._blended, [_SOLID])
        if peels:
            issue(self._blended, [_SOLID_LAYER])  # so that opaque layers are in order behind the peels too
            rest, encoder.view_group = Peel.OVER if self._has_early_layers else Peel.BOTH, view.bind(peels[-1])
            issue(self._blended, _PEELED, rest)
            for front, nearer in pairwise([*reversed(peels), None]):
                encoder.view_group = view.bind(nearer, front)
                if self._has_early_layers:  # a label on a pane is over it, however the two are sorted
                    issue(self._peeled, _TRANSPARENT, Peel.FRONT)
                issue(self._peeled, _PEELED, rest)
        else:
            issue(self._blended, _PEELED)
        if outlines:
            outlines.encode(render)
            encoder = DrawEncoder(self._pipelines, render, VARIANTS)  # the outlines have changed the pass's state
        issue(self._blended, [RenderPhase.ON_TOP])
        view.scene.finishes.drop_outdated()


def _glass(table: RowTable, items: Items, variant: Array) -> Array:
    """The places of the items that tint what is behind them."""
    if not table.has_finishes:
        return NO_ROWS
    return np.flatnonzero(table.material_metadata(items.row, "is_glass") & (variant != _SOLID))


def _may_be_solid(table: RowTable, rows: Array) -> Array:
    """Whether each row is blended, but may be clear only by its texture, its vertices or its shader."""
    material = table.materials.metadata.take(table.material.take(rows))
    alphas = table.alpha.take(rows) * np.where(material["sets_color"], 1, material["color"][:, 3])
    is_blended = table.sort_key.take(rows) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    is_solid: Array = is_blended & (alphas >= _SOLID_ALPHA)
    return is_solid
