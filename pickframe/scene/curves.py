"""Sampling many keyframe tracks at many times in one step."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import matrices, quaternions


class Keys(Protocol):
    """A `Track` without its node."""

    @property
    def field(self) -> str: ...
    @property
    def times(self) -> Array: ...
    @property
    def values(self) -> Array: ...
    @property
    def interpolation(self) -> str: ...


def mix(field: str, start: Array, end: Array, share: Array) -> Array:
    """Interpolate rows of a field's values. `share` has one column."""
    return quaternions.slerp(start, end, share) if field == "rotation" else start * (1 - share) + end * share


class Curves:
    """The keys of tracks that have one field, width and interpolation, end to end."""

    def __init__(self, tracks: Sequence[Keys], places: list[int]) -> None:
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

    def __init__(self, tracks: Sequence[Keys]) -> None:
        kinds: dict[object, list[int]] = {}
        for place, track in enumerate(tracks):
            kinds.setdefault((track.field, track.values.shape[1], track.interpolation), []).append(place)
        self.curves = [Curves(tracks, places) for places in kinds.values()]
        self.duration = max([0.0, *(float(track.times[-1]) for track in tracks)])
