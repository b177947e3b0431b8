"""Keyframe tracks, and the clip that samples many of them at many times in one step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import matrices, quaternions

from .nodes.event_target import EventTarget

if TYPE_CHECKING:
    from .nodes.node import Node

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "morph_weights": 0}
_ROWS_A_KEY = {"step": 1, "linear": 1, "cubic": 3}


@dataclass(frozen=True, slots=True, eq=False, repr=False, init=False)
class Track:
    """The keyframes of one field of one node: "translation", "rotation", "scale" or "morph_weights".

    `times` are seconds in rising order, and `values` has a row for each. `interpolation` is "step", "linear" or
    "cubic". A cubic track has three rows for each key, as in glTF: the tangent in, the value and the tangent out.
    """

    node: Node
    field: str
    times: Array
    values: Array
    interpolation: str

    def __init__(
        self, node: Node, field: str, times: ArrayLike, values: ArrayLike, interpolation: str = "linear"
    ) -> None:
        if not isinstance(node, EventTarget):
            raise TypeError(f"node must be a Node, not {type(node).__name__}")
        if not node._holds_transform:  # noqa: SLF001
            raise ValueError(f"a track cannot move {node!r}, whose transform is a host's. Use app.tween")
        width = checks.choice("field", field, _WIDTHS) or len(getattr(node, field, ()))
        if not width:
            raise ValueError(f"{node!r} has no morph targets")
        step = checks.choice("interpolation", interpolation, _ROWS_A_KEY)
        keys, rows = _key_times(times), checks.table("values", values, width)
        if len(rows) != step * len(keys):
            raise ValueError(f"values has {len(rows):,} rows, but {len(keys):,} {interpolation} keys need {step} each")
        if field == "rotation":
            quaternions.normalise("values", rows[step // 2 :: step])
        _fill(self, node, field, checks.read_only(keys), checks.read_only(rows), interpolation)

    def __repr__(self) -> str:
        return f"<Track of {self.field} of {self.node!r}, with {len(self.times):,} keys>"


def retargeted(track: Track, node: Node) -> Track:
    """The same keys, shared, for another node."""
    twin = object.__new__(Track)
    _fill(twin, node, track.field, track.times, track.values, track.interpolation)
    return twin


def _fill(track: Track, *values: Any) -> None:
    for name, value in zip(("node", "field", "times", "values", "interpolation"), values, strict=True):
        object.__setattr__(track, name, value)


def _key_times(times: ArrayLike) -> Array:
    keys = checks.floats("times", times)
    if keys.ndim != 1 or not len(keys):
        raise ValueError(f"times must be one or more numbers, not an array of shape {keys.shape}")
    if len(falls := np.flatnonzero(keys[1:] < keys[:-1])):
        key = int(falls[0]) + 1
        raise ValueError(f"key times must be sorted, but key {key} is at {keys[key]:g} s, after {keys[key - 1]:g} s")
    return keys


def mix(field: str, start: Array, end: Array, share: Array) -> Array:
    """Interpolate rows of a field's values. `share` has one column."""
    return quaternions.slerp(start, end, share) if field == "rotation" else start * (1 - share) + end * share


class Curves:
    """The keys of tracks that have one field, width and interpolation, end to end."""

    def __init__(self, tracks: Sequence[Track], places: list[int]) -> None:
        """`places` says which of an animation's `tracks` they are."""
        own = [tracks[place] for place in places]
        self.places, self.field, self._interpolation = places, own[0].field, own[0].interpolation
        counts = np.array([len(track.times) for track in own])
        self._last, self._first = counts.cumsum() - 1, counts.cumsum() - counts
        self._numbers = np.arange(len(own))
        self._times = np.concatenate([track.times for track in own])
        self._values: Array = np.concatenate([track.values for track in own])
        # Complex numbers sort by their real part first, so one exact search serves every track.
        self._keys = self._numbers.repeat(counts) + 1j * self._times

    def sample(self, times: Array) -> Array:
        """A row for each track at the first time, then for each at the next."""
        found = self._keys.searchsorted(self._numbers + 1j * times[:, None], "right")
        before, after = np.maximum(found - 1, self._first).ravel(), np.minimum(found, self._last).ravel()
        if self._interpolation == "step":
            held: Array = self._values.take(before, 0)
            return held
        start = self._times.take(before)
        span = (self._times.take(after) - start)[:, None]
        t = np.divide((times.repeat(len(self.places)) - start)[:, None], span, out=np.zeros_like(span), where=span > 0)
        if self._interpolation == "linear":
            return mix(self.field, self._values.take(before, 0), self._values.take(after, 0), t)
        a, leaving, arriving, b = self._values[[3 * before + 1, 3 * before + 2, 3 * after, 3 * after + 1]]
        rise = t * t * (3 - 2 * t)  # the cubic Hermite spline
        values: Array = a * (1 - rise) + b * rise + span * t * (1 - t) * (leaving * (1 - t) - arriving * t)
        if self.field == "rotation":
            return np.where(values.any(axis=1, keepdims=True), matrices.unit(values), a)
        return values.clip(-checks.MAGNITUDE / 2, checks.MAGNITUDE / 2)


class Clip:
    """An animation's keys without its nodes. Clones share one, and are therefore sampled together."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        kinds: dict[object, list[int]] = {}
        for place, track in enumerate(tracks):
            kinds.setdefault((track.field, track.values.shape[1], track.interpolation), []).append(place)
        self.curves = [Curves(tracks, places) for places in kinds.values()]
        self.duration = max([0.0, *(float(track.times[-1]) for track in tracks)])
