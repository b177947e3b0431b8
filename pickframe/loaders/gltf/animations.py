"""Reads animations. One that is broken or past a limit costs the model nothing else."""

from collections.abc import Callable, Mapping
from typing import Literal

import msgspec

from pickframe.loaders.errors import ModelError, located, quoted
from pickframe.loaders.gltf.accessors import Accessors
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.schema import JsonObject, Unsigned, item
from pickframe.loaders.limits import MAX_ANIMATIONS, MAX_TRACKS
from pickframe.loaders.progress import Progress
from pickframe.scene import Animation, Node, Track
from pickframe.scene.curves import Clip
from pickframe_renderer.limits import refuse_past

_INTERPOLATIONS = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


class _Sampler(JsonObject, frozen=True):
    """A sampler names the accessors of key times and of their values."""

    input: Unsigned
    output: Unsigned
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class _Target(JsonObject, frozen=True):
    """A target is a field of a node. Extensions have other paths, and no node."""

    path: str
    node: Unsigned | None = None


class _Channel(JsonObject, frozen=True):
    """A channel sends a sampler's values to a target."""

    sampler: Unsigned
    target: _Target


class _Named(JsonObject, frozen=True):
    """This is what can be read of an animation whatever else is wrong with it."""

    name: str | None = None


class _Animation(JsonObject, frozen=True):
    """An animation is a list of channels, with their samplers."""

    channels: tuple[_Channel, ...] = ()
    samplers: tuple[_Sampler, ...] = ()


class _Unreadable(Animation):
    """Keeps the place of an animation that could not be read, and raises the cause when it is used."""

    def __init__(self, name: str | None, cause: str) -> None:
        super().__init__((), name)
        self._cause = cause

    def _playable_clip(self) -> Clip:
        raise ModelError(f"cannot play {self._cause}")


class AnimationReader:
    """Makes the animations of the `nodes` that were made, by their index. `morphed` gives each one's morphed meshes."""

    def __init__(
        self, container: Container, accessors: Accessors, nodes: Mapping[int, Node], morphed: Mapping[int, list[Node]]
    ) -> None:
        self._container, self._accessors, self._nodes, self._morphed = container, accessors, nodes, morphed
        self._tracks = 0

    def read(self, report: Callable[[str], None], progress: Progress) -> list[Animation]:
        """`report` hears what is wrong with each that cannot be played."""
        try:
            sources = msgspec.json.decode(self._container.document.animations, type=list[msgspec.Raw] | None) or []
            refuse_past(MAX_ANIMATIONS, len(sources), "animations")
        except ValueError as error:
            report(f"its animations are left out: {error}")
            return []
        animations = []
        for index, source in enumerate(progress.over(sources, 0.95, 0.99)):
            name = None
            try:
                name = msgspec.json.decode(source, type=_Named).name
                with self._container.budget.for_motion():
                    animations.append(
                        Animation(self._read_tracks(msgspec.json.decode(source, type=_Animation, strict=False)), name)
                    )
            except ValueError as error:
                cause = f"animation {index}{f' ({quoted(name)})' if name else ''}: {error}"
                report(f"cannot play {cause}")
                animations.append(_Unreadable(name, cause))
        return animations

    def _read_tracks(self, source: _Animation) -> list[Track]:
        tracks = {}  # of two channels with one target, the later counts
        for number, channel in enumerate(source.channels):
            index, path = channel.target.node, channel.target.path
            if index is None or path not in _TYPES:
                continue
            with located(f"channel {number}"):
                item(self._container.document.nodes, index, "node")
                sampler = item(source.samplers, channel.sampler, "sampler")
                if index in self._nodes:  # otherwise it is in another scene
                    for node in self._morphed.get(index, ()) if path == "weights" else [self._nodes[index]]:
                        tracks[node, path] = self._read_track(node, path, sampler)
        return list(tracks.values())

    def _read_track(self, node: Node, path: str, sampler: _Sampler) -> Track:
        self._tracks += 1
        refuse_past(MAX_TRACKS, self._tracks, "animation tracks")
        times = self._accessors.floats(sampler.input, "SCALAR")[:, 0]
        values = self._accessors.floats(sampler.output, _TYPES[path])
        # Each is kept as float64, in the track and again in its clip.
        self._container.budget.spend_numbers(4 * (2 * times.size + values.size))
        if path == "weights":
            path = "morph_weights"
            if values.size % (targets := len(getattr(node, path))):
                raise ValueError(f"it has {values.size:,} weights for {targets} morph targets")
            values = values.reshape(-1, targets)
        return Track(node, path, times, values, _INTERPOLATIONS[sampler.interpolation])
