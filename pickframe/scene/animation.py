"""The Animation: tracks that pose nodes."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import instance_of, optional

from .core.channels import Channels
from .tracks import Clip, Curves, Track, retargeted

if TYPE_CHECKING:
    from .nodes.node import Node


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
        vars(twin).update(_tracks=tuple(retargeted(each, twin_of(each.node)) for each in self._tracks), _channels=None)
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
