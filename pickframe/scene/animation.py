"""Keyframe tracks, and the animation that poses nodes by them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import instance_of, optional
from pickframe_common.types import Array
from pickframe_renderer import quaternions

from .core.channels import Channels
from .core.transforms import WIDTHS
from .core.tree_node import as_node
from .curves import Clip, Curves

if TYPE_CHECKING:
    from .nodes.node import Node


_WIDTHS = WIDTHS | {"morph_weights": 0}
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
        if not as_node("node", node)._holds_transform:  # noqa: SLF001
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


def _retargeted(track: Track, node: Node) -> Track:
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


class Animation(Strict):
    """Tracks that run together, with at most one for each field of a node. Give it to `app.play`, or `seek` in it."""

    @hinting_keywords
    def __init__(self, tracks: Iterable[Track], name: str | None = None) -> None:
        self._tracks = tuple(instance_of(Track)("each of tracks", track) for track in tracks)
        self._name = optional(checks.text)("name", name)
        seen = set()
        for track in self._tracks:
            if (track.node, track.field) in seen:
                raise ValueError(f"tracks has two for {track.field} of {track.node!r}")
            seen.add((track.node, track.field))
        self._clip = Clip(self._tracks)
        self._channels: list[tuple[Curves, Channels]] | None = None

    def __repr__(self) -> str:
        return f"<Animation{'' if self._name is None else f' {self._name!r}'} of {self.duration:g} s>"

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def duration(self) -> float:
        """The time of its last key, in seconds."""
        return self._clip.duration

    @property
    def tracks(self) -> tuple[Track, ...]:
        return self._tracks

    def seek(self, time: float) -> None:
        """Pose the nodes at once as they are at this time. Outside its keys, a track holds its first or last value."""
        times = np.array([checks.number("time", time)])
        if self._channels is None:
            self._channels = channels_of([self])
        for _, channels in self._channels:
            channels.check()
        for curves, channels in self._channels:
            channels.write(curves.sample(times))

    def _playable_clip(self) -> Clip:
        return self._clip

    def _for_clone(self, twin_of: Callable[[Node], Node]) -> Animation:
        """The same keys, for the nodes' copies."""
        twin = copy.copy(self)
        vars(twin).update(_tracks=tuple(_retargeted(each, twin_of(each.node)) for each in self._tracks), _channels=None)
        return twin


def clip_of(animation: Animation) -> Clip:
    """Raises if the animation is one that a file had and that could not be read."""
    return animation._playable_clip()  # noqa: SLF001


def channels_of(animations: Sequence[Animation]) -> list[tuple[Curves, Channels]]:
    """The curves of animations that share a clip, each with the nodes that the rows of its samples go to."""
    return [
        (curves, Channels([each.tracks[place].node for each in animations for place in curves.places], curves.field))
        for curves in clip_of(animations[0]).curves
    ]


def as_animations(field: str, value: Any) -> tuple[Animation, ...]:
    return tuple(instance_of(Animation)(f"each of {field}", each) for each in instance_of(Iterable)(field, value))  # type: ignore[type-abstract]
