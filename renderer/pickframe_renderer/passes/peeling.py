"""Seeing behind what a host draws, with no help from its shaders.

Its draws are divided, by instance and then by vertex, until each part that touches the box is a single primitive.
Parts that touch nothing are dropped at each step, so the work follows what is in the box. Any of the parts can then
be drawn without the rest.

To see every pixel of every primitive takes several draw calls for each. So a search among many guesses that a dense
mesh's keys are consecutive, and that a primitive has only one, until it sees any sign that this is not so.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cmp_to_key, partial
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .host_pass import Call, CannotPeelError, HostDraws, HostPass, Part

Key: TypeAlias = tuple[int, int]
"""An id and an element."""

Found: TypeAlias = dict[Part, set[Key]]

_WAYS = 8  # pieces into which a part is divided at each step
_STEP = 6  # vertices. In every topology a primitive starts at each multiple of this, with the winding of the first.
_OVERLAP = 2  # vertices that a strip needs beyond a step
_TOPOLOGIES = (1, 1), (2, 2), (1, 2), (3, 3), (1, 3), (2, 4)
"""The stride and length of points, lines, a line strip, triangles, a triangle strip, and one that is culled.

Every other triangle of a strip is wound the other way if drawn alone, so a culled strip is drawn in pairs. Two
neighbours overlap only if they face opposite ways, and then one is culled, so neither of a pair hides the other.
"""
_SAMPLES = 32  # parts that are tried, to find out a pipeline's topology
_WIDE = 96  # pixels along a side of the pictures in which they are tried
_DENSE = 512  # ranges of vertices in one step, beyond which those in the midst of a thing are not divided
_FEW = 32  # primitives of a pipeline, up to which each is drawn by itself, and so seen in full
_SMALL = 2**14  # pixels. Up to this, each part gets a tile to itself.
_TILES, _PIXELS, _LINES = 2048, 2**20, 2**13  # the most in one pass, of small tiles
_FIRST_TAG, _TAG_STEP, _TAGS = 0.25, 2.0**-22, 2**16  # depths that a float32 holds exactly
_CHANGES = "its draws give another picture when they are divided"


class _OwnDepthError(Exception):
    """A host's shader or depth bias changes the depth, so that it cannot serve as a tag."""


def keys_in(pixels: Array) -> set[Key]:
    """The keys of the pixels that were drawn, which have an id or a depth. What draws id 0 still hides things."""
    return {(number, element) for number, element, depth, _ in _few(pixels).tolist() if number or depth}


def _few(pixels: Array, channels: int = 2) -> Array:
    """The pixels as (n, 4). In a large box, each run that is equal in the first `channels` is cut to one pixel."""
    pixels = pixels.reshape(-1, 4)
    if len(pixels) <= 16:
        return pixels
    differs = (pixels[1:, 2] == 0) != (pixels[:-1, 2] == 0)
    for channel in range(channels):
        differs |= pixels[1:, channel] != pixels[:-1, channel]
    return pixels.compress(np.append(True, differs), 0)


class Peeler:
    """Answers for one box of a viewport, or for the pixels of it that the mask `inside` covers."""

    def __init__(
        self,
        host_pass: HostPass,
        draws: HostDraws,
        viewpoint: Viewpoint,
        reversed_depth: bool,
        box: Box,
        inside: Array | None = None,
    ) -> None:
        self._pass, self._draws, self._viewpoint = host_pass, draws, viewpoint
        self._reversed_depth, self._box, self._inside = reversed_depth, box, inside
        width, height = box[2] - box[0] + 1, box[3] - box[1] + 1
        self._at_once = min(_TILES, _PIXELS // (width * height), _LINES // height) if width * height <= _SMALL else 1
        """Tiles in one pass. With only one, parts share it and are told apart by tags."""
        self._may_guess = True

    def without(self, refuses: Callable[[Key], bool]) -> Array:
        """The box's (h, w, 4) pixels, as if some things were not drawn."""
        found = self._divide(lambda keys: not any(map(refuses, keys)))
        pixels = self._picture([part for part, keys in found.items() if not all(map(refuses, keys))])
        if any(map(refuses, keys_in(pixels))):
            raise CannotPeelError("one primitive shows both what is wanted and what is not")
        return pixels

    def keys(self) -> set[Key]:
        """All that is drawn there, hidden or not."""
        return set().union(*self._divide().values())

    def stack(self, refuses: Callable[[Key], bool]) -> Array:
        """For a box of one pixel, an (n, 4) pixel for each key that is not refused, with the top one first.

        The host's own depth tests, if it has any, say which of two is on top.
        """
        parts: dict[Key, list[Part]] = {}
        for part, keys in sorted(self._divide().items()):
            if not refuses(key := min(keys)):
                parts.setdefault(key, []).append(part)
        pixels = {key: picture[0, 0] for key, picture in zip(parts, self._pictures([*parts.values()]), strict=True)}

        def top_of(*keys: Key) -> Key:
            pixel = self._picture([part for key in keys for part in parts[key]])[0, 0]
            pixels[top := (pixel.item(0), pixel.item(1))] = pixel  # this tile is where a pick's is, so it rounds alike
            return top

        def compare(first: Key, second: Key) -> int:
            return -1 if top_of(first, second) == first else 1

        order = sorted(parts, key=lambda key: pixels[key][2], reverse=self._reversed_depth)  # usually right already
        order.sort(key=cmp_to_key(compare))
        order.sort(key=top_of(*order).__ne__)  # where only some write depth, each of three may be on top of the next
        stack = np.array([pixels[key] for key in order], np.uint32).reshape(-1, 4)
        return stack.compress(stack[:, 0] | stack[:, 2], 0)

    def _divide(self, is_wanted_whole: Callable[[set[Key]], bool] = lambda keys: False) -> Found:
        """The parts that touch the box, with their keys. One that shows only what is wanted need not be divided."""
        while True:
            found, is_irregular = self._search(is_wanted_whole)
            whole = self._picture(self._draws.parts)
            if self._may_guess and (is_irregular or keys_in(self._masked(whole)).difference(*found.values())):
                self._may_guess = False
            elif self._are_alike(whole, self._picture(list(found))):
                return found
            elif self._at_once == 1:
                raise CannotPeelError(_CHANGES)
            else:
                self._at_once = 1  # once in thousands of times, an edge is rounded another way elsewhere in a target

    def _search(self, is_wanted_whole: Callable[[set[Key]], bool]) -> tuple[Found, bool]:
        """Also says whether it took keys to be consecutive, and then found some that are not."""
        found: Found = {}
        short: list[Part] = []
        pending, has_skipped = self._draws.parts, False
        while pending:
            seen, pending = self._survey(pending), []
            midst = _in_the_midst(seen) if self._may_guess else set()
            has_skipped |= bool(midst)
            for part, keys in seen.items():
                is_whole = self._at_once > 1 or not part.instances  # or else it may have been partly hidden
                if part in midst or (is_whole and is_wanted_whole(keys)):
                    found[part] = keys
                elif not part.instances:
                    raise CannotPeelError(f"it uses {self._draws.method_of(part)} there, which cannot be divided")
                elif part.instances == 1 and part.length <= _STEP + _OVERLAP:
                    short.append(part)
                else:
                    pending += _divided(part)
        by_pipeline: dict[Any, list[Part]] = {}
        for part in sorted(short):
            by_pipeline.setdefault(self._draws.pipeline_of(part), []).append(part)
        for own in by_pipeline.values():
            primitives = _pieces(own, *self._topology(own))
            seen = self._survey(primitives, in_full := len(primitives) <= _FEW or not self._may_guess)
            if self._at_once == 1 and not in_full and any(len(keys) > 1 for keys in seen.values()):
                seen = self._survey(list(seen), in_full=True)
            found |= seen
        return found, has_skipped and not _are_consecutive(found)

    def _topology(self, parts: list[Part]) -> tuple[int, int]:
        """wgpu hides a pipeline's topology, so take the first in whose pieces the parts look as they do whole.

        In the box, a wrong piece may be hidden by its neighbour, so the whole view and a close-up must agree too.
        """
        left, top = self._box[0] - _WIDE // 2, self._box[1] - _WIDE // 2
        peeler = partial(Peeler, self._pass, self._draws, reversed_depth=self._reversed_depth)
        overview = peeler(replace(self._viewpoint, width=_WIDE, height=_WIDE), box=(0, 0, _WIDE, _WIDE))
        close_up = peeler(self._viewpoint, box=(left, top, left + _WIDE, top + _WIDE))
        samples = parts[:: -(-len(parts) // _SAMPLES)]
        here = self.comparison([[part] for part in samples] if self._at_once > 1 else [parts])
        wider = [each.comparison([samples]) for each in (overview, close_up)]
        tests = [here, *wider] if self._at_once > 1 else [*wider, here]  # the cheapest first
        for topology in _TOPOLOGIES:
            if all(test(topology) for test in tests):
                return topology
        raise CannotPeelError(_CHANGES)

    def comparison(self, groups: list[list[Part]]) -> Callable[[tuple[int, int]], bool]:
        """Returns a test of whether each group of parts looks the same in the pieces of a topology."""
        wholes = list(self._pictures(groups))
        return lambda topology: all(
            map(self._are_alike, wholes, self._pictures([_pieces(group, *topology) for group in groups]))
        )

    def _survey(self, parts: list[Part], in_full: bool = False) -> Found:
        """The parts that touch the box, with some of their keys. In a small box, or `in_full`, none hides another's."""
        if self._at_once > 1 or (in_full and len(parts) <= _FEW):
            return self._survey_apart(parts)
        found = self._survey_apart([part for part in parts if not part.instances])
        every, parts = parts, [part for part in parts if part.instances]
        if in_full:  # in the order drawn, each may overlap the next, and then a round would finish only one
            random.Random(0).shuffle(parts)
        try:
            for start in range(0, len(parts), _TAGS):
                found |= self._survey_by_tags(parts[start : start + _TAGS], in_full)
        except _OwnDepthError:  # a depth bias may have passed for other parts' tags until now
            return self._survey_apart(every)
        return found

    def _survey_apart(self, parts: list[Part]) -> Found:
        keys = (keys_in(self._masked(pixels)) for pixels in self._pictures([[part] for part in parts]))
        return {part: own for part, own in zip(parts, keys, strict=True) if own}

    def _survey_by_tags(self, parts: list[Part], in_full: bool) -> Found:
        """Draw each part at its own depth, which identifies its pixels. Remove those seen, and repeat until none is."""
        found: Found = {}
        while parts:
            picture = self._tagged(parts)
            pixels = _few(picture, channels=3)
            pixels = pixels[(pixels[:, 0] != 0) | (pixels[:, 2] != 0)]
            if not len(pixels):
                break
            tags = _tags_in(pixels[:, 2], len(parts))
            if in_full:
                is_whole = np.isin(tags, self._unhidden(parts, picture[:, 2], np.unique(tags)))
                tags, pixels = tags[is_whole], pixels[is_whole]
            for tag, (number, element) in zip(tags.tolist(), pixels[:, :2].tolist(), strict=True):
                found.setdefault(parts[tag], set()).add((number, element))
            parts = [part for part in parts if part not in found]
        return found

    def _unhidden(self, parts: list[Part], depths: Array, shown: Array) -> Array:
        """Those of the tags `shown` in the `depths` of a tagged picture of the parts that are nowhere hidden in it.

        Drawn in the opposite order, the lowest is on top. It is hidden wherever the picture has another tag.
        """
        while len(shown):
            lowest = self._tagged([parts[tag] for tag in shown[::-1].tolist()])[:, 2]
            is_drawn = lowest > 0
            tags = shown[::-1].take(_tags_in(lowest[is_drawn], len(shown)))
            if not len(hidden := tags[tags != _tags_in(depths[is_drawn], len(parts))]):
                return shown
            shown = shown[~np.isin(shown, hidden)]
        raise _OwnDepthError  # with true tags, the top one is never hidden

    def _tagged(self, parts: list[Part]) -> Array:
        return self._masked(next(self._pictures([parts], is_tagged=True)))

    def _picture(self, parts: list[Part]) -> Array:
        return next(self._pictures([sorted(parts)]))

    def _pictures(self, groups: Sequence[Sequence[Part]], is_tagged: bool = False) -> Iterator[Array]:
        """The box's pixels, with each group of parts drawn by itself."""
        for start in range(0, len(groups), self._at_once):
            yield from self._run(groups[start : start + self._at_once], is_tagged)

    def _run(self, groups: Sequence[Sequence[Part]], is_tagged: bool) -> list[Array]:
        bound: dict[object, Call] = {}

        def draw(render: Any, number: int, viewport: tuple[int, int, int, int]) -> None:
            for place, part in enumerate(groups[number]):
                if is_tagged:
                    tag = _FIRST_TAG + place * _TAG_STEP
                    render.set_viewport(*viewport, tag, tag)
                self._draws.replay(render, part, bound)

        return self._pass.run(self._viewpoint, [self._box] * len(groups), self._reversed_depth, draw)

    def _masked(self, pixels: Array) -> Array:
        pixels = pixels.reshape(-1, 4)
        return pixels if self._inside is None else pixels.compress(self._inside.ravel(), 0)

    def _are_alike(self, first: Array, second: Array) -> bool:
        return np.array_equal(self._masked(first)[..., :2], self._masked(second)[..., :2])


def _tags_in(depths: Array, count: int) -> Array:
    """Which of `count` parts drew each pixel of a tagged picture, from the bits of its depth."""
    tags: Array = (depths.view(np.float32) - _FIRST_TAG) / _TAG_STEP
    if not ((tags >= 0) & (tags < count) & (tags == tags.round())).all():
        raise _OwnDepthError
    return tags.astype(np.intp)


def _divided(part: Part) -> list[Part]:
    draw, instance, start, instances, length = part
    if instances > 1:
        size = -(-instances // _WAYS)
        return [Part(draw, instance + at, start, min(size, instances - at), length) for at in range(0, instances, size)]
    size = -(-(length - _OVERLAP) // (_WAYS * _STEP)) * _STEP
    starts = range(0, length - _OVERLAP, size)
    return [Part(draw, instance, start + at, 1, min(size + _OVERLAP, length - at)) for at in starts]


def _pieces(parts: list[Part], stride: int, length: int) -> list[Part]:
    """The primitives of some parts."""
    least = min(length, 3)
    pieces = {
        Part(part.draw, part.instance, part.start + at, 1, min(length, part.length - at))
        for part in parts
        for at in range(0, part.length - least + 1, stride)
    }
    return sorted(pieces)


def _are_consecutive(found: Found) -> bool:
    """Whether each part has one key, and no key comes again after another in the same instance."""
    runs = [run for run, _ in groupby((part[:2], *found[part]) for part in sorted(found))]
    return all(len(keys) == 1 for keys in found.values()) and len(set(runs)) == len(runs)


def _in_the_midst(seen: Found) -> set[Part]:
    """On dense meshes, the ranges that show the same one key as those on both sides of them in the same instance.

    They are taken to hold nothing else, which spares dividing a mesh into all its triangles.
    """
    midst: set[Part] = set()
    ranges = sorted(part for part in seen if part.instances == 1)
    for _, group in groupby(ranges if len(ranges) > _DENSE else (), lambda part: part[:2]):
        own = list(group)
        for before, part, after in zip(own, own[1:], own[2:], strict=False):
            if len(seen[part]) == 1 and seen[before] == seen[part] == seen[after]:
                midst.add(part)
    return midst
