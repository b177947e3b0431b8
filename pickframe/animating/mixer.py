"""The mixer: runs an app's animations, and cross-fades between them."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from pickframe.constants import TIME_TOLERANCE
from pickframe.events.cascade import within_cascade
from pickframe.scene import Animation, Node
from pickframe.scene.animation import channels_of, clip_of
from pickframe.scene.core.tree import Tree
from pickframe.scene.curves import mix
from pickframe_common.types import Array

from .handle import Playing, end


class _Play:
    """One run of an animation."""

    handle: Playing

    def __init__(self, animation: Animation, start: float, loop: bool, speed: float, fade: float) -> None:
        self.animation, self.clip = animation, clip_of(animation)
        self.start, self.loop, self.speed = start, loop, speed
        self.length = math.inf if loop or not speed else animation.duration / abs(speed)  # seconds on the clock
        self.fade = fade  # 0 once it is over
        self.end = start + max(self.length, fade)
        self.channels = [(track.node, track.field) for track in animation.tracks]
        self.replaced: list[_Play] = []  # those that run on beneath it until its fade is over
        self.is_replaced = False
        self.layer = 0  # above all that it fades from
        self.beneath: list[Array] = []  # the pose that it last faded from, which holds where nothing drives it
        self.was_shown = False


class _Batch:
    """The plays of one clip in one layer, which are sampled together."""

    def __init__(self, plays: list[_Play]) -> None:
        self._channels = channels_of([play.animation for play in plays])
        self._duration = plays[0].clip.duration
        self._start, self._speed, self._length, self._fade = np.array(
            [(play.start, play.speed, play.length, play.fade) for play in plays]
        ).T
        self._loops = np.array([play.loop for play in plays])
        self._beneath = [np.concatenate(parts) for parts in zip(*(play.beneath for play in plays), strict=True)]
        for place, play in enumerate(plays):  # views, so that what `apply` notes outlives this batch
            play.beneath = [values.reshape(len(plays), -1, values.shape[1])[place] for values in self._beneath]

    def restore(self) -> None:
        """Write the poses that were last beneath its fades."""
        for (_, channels), values in zip(self._channels, self._beneath, strict=False):
            channels.write(values)

    def apply(self, now: float) -> None:
        elapsed = np.maximum(now - self._start, 0)
        travelled = np.where(elapsed >= self._length - TIME_TOLERANCE, self._duration, elapsed * np.abs(self._speed))
        travelled = np.where(self._loops, travelled % (self._duration or 1), travelled)
        times = np.where(self._speed < 0, self._duration - travelled, travelled)
        for place, (curves, channels) in enumerate(self._channels):
            values = curves.sample(times)
            if self._beneath:
                self._beneath[place][:] = channels.read()
                share = (elapsed / self._fade).repeat(len(curves.places))[:, None]
                values = mix(curves.field, self._beneath[place], values, share)
            channels.write(values)


class Mixer:
    """Each field of a node is driven by the last animation to ask for it, which replaces those that had it."""

    def __init__(self, check_thread: Callable[[], None]) -> None:
        self.plays: dict[_Play, None] = {}
        self._check_thread = check_thread
        self._owners: dict[tuple[Node, str], _Play] = {}
        self._batches: list[_Batch] | None = None
        self._shown: set[Tree] = set()
        self._shown_changed = False  # whether a node may have come or gone since `end_removed` last looked

    def show(self, trees: Iterable[Tree]) -> None:
        """Say which trees the app shows."""
        self._shown, self._shown_changed = set(trees), True
        for tree in self._shown:
            tree.observe(self._on_nodes)

    def drives(self, target: object, field: str) -> bool:
        return isinstance(target, Node) and (target, field) in self._owners

    def play(self, animation: Animation, now: float, loop: bool, speed: float, fade: float) -> Playing:
        play = _Play(animation, now, loop, speed, fade)
        if play.fade:
            for _, channels in channels_of([animation]):
                channels.check()
                play.beneath.append(channels.read())
        else:
            animation.seek(animation.duration if speed < 0 else 0)
        play.handle, play.was_shown = Playing(lambda: self._stop(play)), self._is_shown(play)
        play.replaced = list(dict.fromkeys(self._owners[each] for each in play.channels if each in self._owners))
        for other in play.replaced:
            other.is_replaced, play.layer = True, max(play.layer, other.layer + 1)
            play.was_shown |= other.was_shown
        self._owners.update(dict.fromkeys(play.channels, play))
        self.plays[play], self._batches = None, None
        if not play.fade:
            _announce(self._settle(play))
        return play.handle

    def advance(self, now: float) -> None:
        """Pose everything for this time, and then tell the subscribers of what has ended."""
        late, ended, finished = now + TIME_TOLERANCE, [], []
        for play in [play for play in self.plays if play.fade and late >= play.start + play.fade]:
            ended += self._settle(play)
        try:
            self._pose(now)
        except Exception:  # it would fail again in every frame
            self.stop_all()
            raise
        finally:
            for play in [play for play in self.plays if late >= play.end and not play.is_replaced]:
                finished += self._remove([play])
            _announce(ended)
            _announce(finished, reached_end=True)

    def end_removed(self) -> None:
        """End each play whose nodes were shown and have all left, or a loop would keep them alive for ever."""
        if self._shown_changed:
            self._shown_changed, removed = False, []
            for play in self.plays:
                if self._is_shown(play):
                    play.was_shown = True
                elif play.was_shown:
                    removed.append(play)
            if removed:
                _announce(self._remove(removed))

    def stop_all(self) -> None:
        _announce(self._remove(list(self.plays)))

    def _on_nodes(self, _: list[Node]) -> None:
        self._shown_changed = True

    def _is_shown(self, play: _Play) -> bool:
        return any(tree.contains(node) for node, _ in play.channels for tree in self._shown)

    def _pose(self, now: float) -> None:
        if self._batches is None:
            groups: dict[object, list[_Play]] = {}
            for play in sorted(self.plays, key=lambda play: play.layer):
                groups.setdefault((play.layer, play.clip, play.fade > 0), []).append(play)
            self._batches = list(map(_Batch, groups.values()))
        for batch in reversed(self._batches):
            batch.restore()
        for batch in self._batches:
            batch.apply(now)

    def _stop(self, play: _Play) -> None:
        self._check_thread()
        _announce(self._remove([play]))

    def _settle(self, play: _Play) -> list[_Play]:
        """End a play's fade, and remove those that it has replaced."""
        replaced, play.replaced, play.beneath, play.fade, play.layer = play.replaced, [], [], 0, 0
        self._batches = None
        return self._remove(replaced)

    def _remove(self, plays: list[_Play]) -> list[_Play]:
        """Take out these plays and all beneath them, and return those that were still running."""
        removed, self._batches = [], None
        while plays:
            if (play := plays.pop()) in self.plays:
                del self.plays[play]
                removed.append(play)
                plays += play.replaced
                for channel in play.channels:
                    if self._owners.get(channel) is play:
                        del self._owners[channel]
        return removed


def _announce(plays: list[_Play], reached_end: bool = False) -> None:
    def send() -> None:
        for play in plays:
            end(play.handle, reached_end)

    if plays:
        within_cascade(send)
