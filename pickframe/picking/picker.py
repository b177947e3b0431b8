"""Answers any number of positions, in any number of views, with one ID pass."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.view import View, views_at
from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.passes.culling import cull
from pickframe_renderer.passes.id_pass import IdPass, Request, Tile
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .probe import Probe

Aim: TypeAlias = tuple[float, float, float]
"""x, y and radius, in logical pixels."""

_TILES = 256  # in one pass
_PIXELS = 2**18  # in one pass, unless a single tile has more
_CROWDED = 4096  # triangles under all fingers together
_RING_TRIANGLES = 128  # that a crowded finger's first ring should hold


@dataclass(slots=True)
class Stats:
    """How much GPU work an app has done."""

    pick_passes: int = 0
    readbacks: int = 0
    draws: int = 0
    """Colour passes."""


class Picker:
    def __init__(self, gpu: Gpu, views: list[View], stats: Stats) -> None:
        self.gpu = gpu
        self.views = views
        self.id_pass = IdPass(gpu)
        self.stats = stats

    def pick(self, aims: Sequence[Aim], exclude: Collection[Node] = ()) -> list[tuple[Hit | None, View | None]]:
        """For each aim, the hit and the view it is in; a miss falls to the lowest view that can be seen there."""
        stacks = {aim: [Probe(view, *aim) for view in views_at(self.views, aim[0], aim[1])] for aim in aims}
        pending = [probe for stack in stacks.values() for probe in stack]
        while pending:
            batch = _first_pass(pending)
            with self.gpu.working():
                pending = self._search(batch, exclude) + pending[len(batch) :]
        answers: list[tuple[Hit | None, View | None]] = []
        for aim in aims:
            stack = stacks[aim]
            probe = next((probe for probe in stack if probe.hit), stack[-1] if stack else None)
            answers.append((probe.hit, probe.view) if probe else (None, None))
        return answers

    def looks(self) -> object:
        """Differs from an earlier value if the picture in any view may."""
        return [view._fingerprint() for view in self.views]

    def run(self, requests: Sequence[Request]) -> list[list[Tile]]:
        self.stats.pick_passes += 1
        self.stats.readbacks += 1
        return self.id_pass.run(requests)

    def mark(self, request: Request, inside: Array) -> Array:
        self.stats.pick_passes += 1
        self.stats.readbacks += 1
        return self.id_pass.mark(request, inside)

    def _search(self, probes: list[Probe], exclude: Collection[Node]) -> list[Probe]:
        """One round. Returns the probes that need another."""
        by_view: dict[View, list[Probe]] = {}
        for probe in probes:
            by_view.setdefault(probe.view, []).append(probe)
        requests = [_request(view, group, exclude) for view, group in by_view.items()]
        unfinished = []
        for (view, group), request, tiles in zip(by_view.items(), requests, self.run(requests), strict=True):
            if len(requests) > 1:
                view._prepare()
            unfinished += [p for p, tile in zip(group, tiles, strict=True) if not p.conclude(request, tile)]
        return unfinished


def candidates(view: View, boxes: list[Box], exclude: Collection[Node] = ()) -> Items:
    """What could be drawn in each box of a prepared view."""
    stage = view._stage
    viewpoint = stage.viewpoint
    items = cull(stage.rows, viewpoint.planes(boxes), viewpoint.scope, viewpoint.widening)
    for top in exclude:
        if top._tree is view._tree:
            below = view._tree.below(top)
            items = items.where(np.array([not below(row) for row in items.row.tolist()], bool))
    return items


def _request(view: View, probes: list[Probe], exclude: Collection[Node]) -> Request:
    stage = view._prepare()
    items = candidates(view, [probe.box for probe in probes], exclude)
    if len(items) and any(probe.radius for probe in probes):
        loads = np.bincount(items.tile, items.count, len(probes))
        ceilings = np.full(len(probes), np.iinfo(np.int32).min, np.int32)
        np.maximum.at(ceilings, items.tile, stage.rows.priority.take(items.row))
        narrowed = False
        for probe, load, ceiling in zip(probes, loads.tolist(), ceilings.tolist(), strict=True):
            if probe.radius and not probe.surveyed:
                probe.surveyed, probe.ceiling = True, ceiling
                if load > max(_CROWDED / len(probes), 4 * _RING_TRIANGLES):
                    probe.narrow(_RING_TRIANGLES / load)
                    narrowed = True
        if narrowed:
            items = candidates(view, [probe.box for probe in probes], exclude)
    return Request.of(stage, [probe.box for probe in probes], items)


def _first_pass(probes: list[Probe]) -> list[Probe]:
    """As many probes as one target holds."""
    if len(probes) == 1:
        return probes
    pixels = 0
    for count, probe in enumerate(probes[:_TILES]):
        left, top, right, bottom = probe.box
        pixels += (max(right - left, bottom - top) + 1) ** 2
        if count and pixels > _PIXELS:
            return probes[:count]
    return probes[:_TILES]
