"""Answers any number of positions, in any number of views, with one call of each backend."""

import statistics
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from pickframe.scene import Hit, HostLayer, Scene
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import tree_of
from pickframe.scene.systems.markers import host_layers
from pickframe.scene.viewports import Viewport, Views
from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer.resources.device import GpuError
from pickframe_renderer.resources.tracking import Watched, watch

from .backend import DEPTH, OBJECT, Estimate, PickBackend, Query, Tile, nearest
from .hits import is_hit_area
from .id_backend import IdPassBackend
from .pick_point import Accept, DescendantsOf, PickPoint
from .probe import Probe
from .ranking import Responders
from .shown import ShownFrame

_TILES = 256  # in one pass
_PIXELS = 2**18  # in one pass, unless a single tile has more
_CROWDED = 2048  # triangles under all fingers together
_FIRST_ROUND = 48  # triangles that a crowded finger's first, narrow search should hold


class Picker:
    """Asks the backends, and applies tolerance, priority and the order of the views to their tiles."""

    def __init__(
        self,
        views: Views,
        built_in: IdPassBackend,
        of_layer: Callable[[HostLayer], PickBackend],
        responders: Responders,
    ) -> None:
        """`of_layer` returns a `HostLayer`'s backend. Two results for the same layer must compare equal."""
        self.views = views
        self.selections = 0
        """How many regions have been selected in."""
        self.has_old_rules = False
        """True in the replay of a log of format 1 or 2. No responder is then preferred, and no underlay covered."""
        self.built_in, self._of_layer, self._responders = built_in, of_layer, responders
        self._added: dict[PickBackend, Scene] = {}
        # For the views in which fingers were last crowded, the share of their area to search first. It changes no hit.
        self._first_shares: weakref.WeakKeyDictionary[Viewport, float] = weakref.WeakKeyDictionary()
        self._errors: list[BaseException] | None = None
        self._failed: set[PickBackend] = set()
        self._left_out: set[PickBackend] = set()  # those of them that gave no answer

    def add_backend(self, backend: PickBackend, scene: Scene) -> None:
        """Have a backend answer for some of a scene's nodes, in each view of that scene."""
        self._added[backend] = scene
        watch(backend, self)
        self.notice(backend, Affects.HITS)

    def notice(self, changed: Watched, affects: int) -> None:
        assert isinstance(changed, PickBackend)
        tree_of(self._added[changed]).invalidate(Affects.HITS)

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        assert isinstance(subject, PickBackend)
        return [tree_of(self._added[subject]).guard]

    def backends(self, view: Viewport) -> list[PickBackend]:
        """The backends that answer in a view. The ID pass is left out if it has nothing to draw and others do."""
        others = [backend for backend, scene in self._added.items() if scene is view.scene]
        layers = host_layers(view.tree)
        others += [self._of_layer(layer) for layer in layers if isinstance(layer, HostLayer)]
        if others:
            view.tree.flush()
        return others if others and view.tree.table.drawables.is_empty else [self.built_in, *others]

    def release(self) -> None:
        del self.built_in, self._of_layer

    @contextmanager
    def going_on(self, errors: list[BaseException]) -> Iterator[set[PickBackend]]:
        """Within this, an added backend that raises is left out, and its error is added to `errors`.

        It yields the set of the backends that have failed so far.
        """
        self._errors, self._failed = errors, set()
        try:
            yield self._failed
        finally:
            self._errors, self._failed, self._left_out = None, set(), set()

    def pick(self, points: Sequence[PickPoint]) -> list[tuple[Hit | None, Viewport | None]]:
        """For each point, the hit and the view it is in; a miss falls to the top view of the lowest scene there."""
        stacks = {point: [self._probe(view, point) for view in self._views_of(point)] for point in points}
        self._finish([probe for stack in stacks.values() for probe in stack])
        self._look_into_areas([(point, probe) for point, stack in stacks.items() for probe in stack])
        return [_winner(stacks[point]) for point in points]

    def pick_in(self, frame: ShownFrame, point: PickPoint) -> tuple[Hit | None, Viewport | None]:
        """As `pick`, in the ids of an earlier frame. The hit is that place on the node, wherever it is now."""
        stack = []
        for shown in frame.at(point.x, point.y):
            stack.append(probe := self._probe(shown.view, point))
            if shown.view in self.views:
                self.built_in.bring_up_to_date(shown.view)
            shown.search(probe, is_removed=shown.view not in self.views)
            while probe.hit and is_hit_area(probe.hit.node):
                shown.search(inner := self._probe(shown.view, point), area=probe.hit.node)
                if not inner.hit:
                    break
                probe.hit = inner.hit
        hit, view = _winner(stack)
        if view and view not in self.views:  # it has been removed since
            return None, next(reversed(self.views.at(point.x, point.y)), None)
        return hit, view

    def _probe(self, view: Viewport, point: PickPoint) -> Probe:
        return Probe(view, point, None if self.has_old_rules else self._responders)

    def _finish(self, pending: list[Probe]) -> None:
        while pending:
            batch = _first_pass(pending)
            pending = self._search(batch) + pending[len(batch) :]

    def _look_into_areas(self, probes: list[tuple[PickPoint, Probe]]) -> None:
        """Where a `HitArea` has won, search only its descendants. A hit on one replaces its hit, at the same rank."""
        inner = [
            (point, probe, self._probe(probe.view, point._replace(accept=DescendantsOf(probe.hit.node, point.accept))))
            for point, probe in probes
            if probe.hit and is_hit_area(probe.hit.node)
        ]
        if inner:
            self._finish([search for _, _, search in inner])
            self._look_into_areas([(point, search) for point, _, search in inner])
            # That search ignored all other nodes, so check that none covers a hit that it found at another pixel.
            checks = {
                search: search.at_hit(point.accept)
                for point, probe, search in inner
                if search.hit and search.pixel != probe.pixel
            }
            self._finish(list(checks.values()))
            for _, probe, search in inner:
                seen = checks[search].hit if search in checks else None
                if probe.hit and search.hit and (seen is None or probe.hit.node in lineage(seen.node)):
                    probe.hit, probe.pixel = search.hit, search.pixel

    def tiles(self, queries: Sequence[Query]) -> list[list[Tile]]:
        """All the backends' tiles, composited."""
        asked: dict[PickBackend, list[Query]] = {}
        for query in queries:
            for backend in self.backends(query.view):
                asked.setdefault(backend, []).append(query)
        if list(asked) == [self.built_in]:
            return self.built_in.tiles(queries)
        answers: dict[Query, list[list[Tile]]] = {query: [] for query in queries}
        for backend in sorted(asked, key=lambda backend: backend is not self.built_in):
            for query, tiles in zip(asked[backend], self._tiles_of(backend, asked[backend]), strict=True):
                answers[query].append(tiles)
        return [self._composited(query, list(zip(*answers[query], strict=True))) for query in queries]

    def draws_over(self, tiles: Iterable[Tile]) -> bool:
        """Whether what pickframe draws covers what any of these tiles shows, at any depth."""
        return not self.has_old_rules and any(tile.has_underlay for tile in tiles)

    def _composited(self, query: Query, stacks: list[tuple[Tile, ...]]) -> list[Tile]:
        """`stacks` has, for each box, the tiles of all the backends."""
        view = query.view
        if not (stacks and self.draws_over(stacks[0]) and self.built_in in self.backends(view)):
            return list(map(nearest, stacks))
        covered = [view.are_drawn(own.pixels[..., OBJECT]) for own, *_ in stacks]
        if any(map(_may_be_more_covered, stacks, covered)):
            covered = [x.pixels[..., OBJECT] > 0 for x in self.built_in.tiles([replace(query, drawn_only=True)])[0]]
        return list(map(nearest, stacks, covered))

    def estimate(self, query: Query) -> Estimate:
        """All the backends' estimates, combined."""
        first, *others = (self._estimate_of(backend, query) for backend in self.backends(query.view))
        for other in others:
            first = Estimate(first.triangles + other.triangles, np.maximum(first.priority, other.priority))
        return first

    def _tiles_of(self, backend: PickBackend, queries: Sequence[Query]) -> list[list[Tile]]:
        if backend not in self._left_out:
            try:
                tiles = backend.tiles(queries)
            except Exception as error:
                self._report(backend, error)
                self._left_out.add(backend)
            else:
                for query in queries:
                    if query.faults:
                        fault, query.faults = query.faults[0], []
                        self._report(backend, fault)
                return tiles
        return [list(map(Tile.empty, query.boxes)) for query in queries]

    def _estimate_of(self, backend: PickBackend, query: Query) -> Estimate:
        if backend not in self._left_out:
            try:
                return backend.estimate(query)
            except Exception as error:
                self._report(backend, error)
                self._left_out.add(backend)
        return PickBackend.estimate(backend, query)

    def _report(self, backend: PickBackend, error: Exception) -> None:
        if self._errors is None or backend is self.built_in or isinstance(error, GpuError):
            raise error
        if backend not in self._failed:
            self._errors.append(error)
        self._failed.add(backend)

    def _views_of(self, point: PickPoint) -> list[Viewport]:
        """The views to search, top first. The lowest takes a miss, so it stays even if its scene is not pickable."""
        if point.view is None:
            views = self.views.at(point.x, point.y)
            return [view for view in views if view.scene.pickable or view is views[-1]]
        return [point.view] if point.view in self.views and point.view.covers(point.x, point.y) else []

    def _search(self, probes: list[Probe]) -> list[Probe]:
        """Run one round of the search, and return the probes that need another."""
        groups: dict[tuple[Viewport, Accept | None], list[Probe]] = {}
        for probe in probes:
            groups.setdefault((probe.view, probe.accept), []).append(probe)
        queries = [
            self._narrowed(Query(view, [x.box for x in group], accept, False, [(x.x, x.y) for x in group]), group)
            for (view, accept), group in groups.items()
        ]
        unfinished = []
        for ((view, _), group), tiles in zip(groups.items(), self.tiles(queries), strict=True):
            view.prepare()
            unfinished += [probe for probe, tile in zip(group, tiles, strict=True) if not probe.read(tile)]
        return unfinished

    def _narrowed(self, query: Query, probes: list[Probe]) -> Query:
        """Estimate the cost of each new finger's box, and shrink the first box of those over very many triangles."""
        new = [number for number, probe in enumerate(probes) if probe.radius and probe.highest_rank is None]
        if not new:
            return query
        # If all nodes have the same rank, the nearest hit wins, so only the shrunken box needs an estimate.
        view, share = query.view, self._first_shares.pop(query.view, None)
        is_mixed = any(probes[number].ranking.is_mixed for number in new)
        priority = _sole_priority(self.backends(view), view) if share and not is_mixed else None
        if share and priority is not None:
            for number in new:
                probes[number].narrow(share)
            query = replace(query, boxes=[probe.box for probe in probes])
        estimate, narrowed = self.estimate(query), False
        triangles, priorities = estimate.triangles.tolist(), estimate.priority.tolist()
        densities = [triangles[number] / probes[number].share for number in new]  # triangles in the whole radius
        crowd = max(_CROWDED / len(probes), 4 * _FIRST_ROUND)
        for number, density in zip(new, densities, strict=True):
            probe = probes[number]
            is_crowded = triangles[number] > crowd
            # A crowd's rows tell whether anything in it responds. If nothing does, the search need not widen.
            rows = estimate.rows_in(number) if is_crowded and is_mixed else None
            probe.highest_rank = probe.ranking.highest(priorities[number] if priority is None else priority, rows)
            if is_crowded:
                probe.narrow(_FIRST_ROUND / density)
                narrowed |= probe.box != query.boxes[number]
        if (usual := statistics.median(densities)) > crowd:
            self._first_shares[view] = _FIRST_ROUND / usual
        return replace(query, boxes=[probe.box for probe in probes]) if narrowed else query


def _may_be_more_covered(stack: tuple[Tile, ...], covered: Array) -> bool:
    """Whether a host is nearer than a node of ours that is not drawn, behind which may be one that is."""
    own, *others = (tile.pixels for tile in stack)
    unseen = (own[..., OBJECT] > 0) & ~covered
    return any((other[unseen, DEPTH] >= own[unseen, DEPTH]).any() for other in others)


def _sole_priority(backends: list[PickBackend], view: Viewport) -> float | None:
    priorities = {backend.sole_priority(view) for backend in backends}
    return priorities.pop() if len(priorities) == 1 else None


def _winner(stack: list[Probe]) -> tuple[Hit | None, Viewport | None]:
    """The best hit of one pointer's probes, given top view first. A hit at its own pixel hides all lower views."""
    best = None
    for probe in stack:
        if probe.hit and (best is None or probe.rank > best.rank):
            best = probe
        if probe.is_exact:
            break
    lowest_scenes = (probe.view for probe in stack if probe.view.scene is stack[-1].view.scene)
    return (best.hit, best.view) if best else (None, next(lowest_scenes, None))


def _first_pass(probes: list[Probe]) -> list[Probe]:
    """The leading probes whose tiles fit in one render target."""
    pixels = 0
    for count, probe in enumerate(probes[:_TILES]):
        left, top, right, bottom = probe.box
        pixels += (max(right - left, bottom - top) + 1) ** 2
        if count and pixels > _PIXELS:
            return probes[:count]
    return probes[:_TILES]
