"""The mixer: runs an app's animations, and cross-fades between them."""

import math
import weakref
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from pickframe.constants import TIME_TOLERANCE
from pickframe.events.cascade import within_cascade
from pickframe.scene import Animation, Node, Scene
from pickframe.scene.animation import channels_of, clip_of
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.channels import Channels
from pickframe.scene.core.tree import Tree
from pickframe.scene.curves import Curves, mix
from pickframe_common.types import Array

from .playing import Playing, end


class _Play:
    """One run of an animation. It refers to the nodes weakly, so that it never keeps a dropped model alive."""

    handle: Playing

    def __init__(self, animation: Animation, start: float, loop: bool, speed: float, fade: float) -> None:
        self.clip = clip_of(animation)
        self.start, self.loop, self.speed = start, loop, speed
        self.length = math.inf if loop or not speed else animation.duration / abs(speed)  # seconds on the clock
        self.fade = fade  # 0 once it is over
        self.end = start + max(self.length, fade)
        self.fields = [(weakref.ref(track.node), track.field) for track in animation.tracks]
        self.replaced: list[_Play] = []  # the plays that it fades from, which run on until the fade is over
        self.is_replaced = False
        self.layer = 0  # higher than that of any play that it fades from
        self.beneath: list[Array] = []  # the pose that it fades from, as of the last frame
        self.was_shown = False

    def nodes(self) -> Iterator[Node]:
        """Those of its tracks that have not been freed."""
        return (node for ref, _ in self.fields if (node := ref()) is not None)

    def is_freed(self) -> bool:
        return bool(self.fields) and next(self.nodes(), None) is None

    def needs_frame(self, camera_roots: set[Node]) -> bool:
        """An endless play that moves no scene and no view's camera does not, since nobody could see it."""
        if self.was_shown or self.fade:
            return True
        if self.end < math.inf:
            return not self.is_freed()
        roots = (lineage(node)[-1] for node in self.nodes())
        return any(isinstance(root, Scene) or root in camera_roots for root in roots)


class _Batch:
    """The plays of one clip in one layer, which are sampled together. Either all or none of them have been shown."""

    def __init__(self, plays: list[_Play]) -> None:
        self._plays = plays
        # Channels hold their nodes, so for plays that have not been shown they are made anew in each frame.
        self._kept_targets = self._targets() if plays[0].was_shown else None
        self._duration = plays[0].clip.duration
        self._start, self._speed, self._length, self._fade = np.array(
            [(play.start, play.speed, play.length, play.fade) for play in plays]
        ).T
        self._loops = np.array([play.loop for play in plays])
        self._beneath = [np.concatenate(parts) for parts in zip(*(play.beneath for play in plays), strict=True)]
        for place, play in enumerate(plays):  # views, so that what `apply` notes outlives this batch
            play.beneath = [values.reshape(len(plays), -1, values.shape[1])[place] for values in self._beneath]

    def restore(self) -> None:
        """Put the nodes back in the pose that its plays fade from."""
        if self._beneath:
            for place, _, channels, rows in self._kept_targets or self._targets():
                channels.write(self._beneath[place][rows])

    def apply(self, now: float) -> None:
        elapsed = np.maximum(now - self._start, 0)
        travelled = np.where(elapsed >= self._length - TIME_TOLERANCE, self._duration, elapsed * np.abs(self._speed))
        travelled = np.where(self._loops, travelled % (self._duration or 1), travelled)
        times = np.where(self._speed < 0, self._duration - travelled, travelled)
        for place, curves, channels, rows in self._kept_targets or self._targets():
            values = curves.sample(times)
            if self._beneath:
                self._beneath[place][rows] = channels.read()
                share = (elapsed / self._fade).repeat(len(curves.places))[:, None]
                values = mix(curves.field, self._beneath[place], values, share)
            channels.write(values[rows])

    def _targets(self) -> list[tuple[int, Curves, Channels, Array | slice]]:
        """For each set of curves: its place in the clip, itself, its living nodes, and their rows of its samples."""
        targets = []
        for place, curves in enumerate(self._plays[0].clip.curves):
            nodes = [play.fields[track][0]() for play in self._plays for track in curves.places]
            if living := [node for node in nodes if node is not None]:
                rows = slice(None) if len(living) == len(nodes) else np.array([node is not None for node in nodes])
                targets.append((place, curves, Channels(living, curves.field), rows))
        return targets


class Mixer:
    """An app's running animations. A new one replaces every earlier one that drives any of the same fields."""

    def __init__(self, check_thread: Callable[[], None]) -> None:
        self.plays: dict[_Play, None] = {}
        self._check_thread = check_thread
        self._owners: dict[tuple[weakref.ref[Node], str], _Play] = {}
        self._batches: list[_Batch] | None = None
        self._shown: set[Tree] = set()
        self._shown_changed = False  # whether a node may have come or gone since `end_abandoned` last looked

    def show(self, trees: Iterable[Tree]) -> None:
        """Say which trees the app shows."""
        self._shown, self._shown_changed = set(trees), True
        for tree in self._shown:
            tree.observers.add(self._on_nodes)

    def drives(self, target: object, field: str) -> bool:
        return isinstance(target, Node) and (weakref.ref(target), field) in self._owners

    def shows(self, target: object) -> bool:
        return isinstance(target, Node) and any(tree.contains(target) for tree in self._shown)

    def needs_frame(self, cameras: Iterable[Node]) -> bool:
        roots = {lineage(camera)[-1] for camera in cameras} if self.plays else set()
        return any(play.needs_frame(roots) for play in self.plays)

    def ends(self) -> list[float]:
        """When the plays that are not endless finish. They do so on time even if their nodes have been freed."""
        return [play.end for play in self.plays if play.end < math.inf]

    def play(self, animation: Animation, now: float, loop: bool, speed: float, fade: float) -> Playing:
        play = _Play(animation, now, loop, speed, fade)
        if play.fade:
            for _, channels in channels_of([animation]):
                channels.check()
                play.beneath.append(channels.read())
        else:
            animation.seek(animation.duration if speed < 0 else 0)
        play.handle, play.was_shown = Playing(lambda: self._stop(play)), self._is_shown(play)
        play.replaced = list(dict.fromkeys(self._owners[each] for each in play.fields if each in self._owners))
        for other in play.replaced:
            other.is_replaced, play.layer = True, max(play.layer, other.layer + 1)
            play.was_shown |= other.was_shown
        self._owners.update(dict.fromkeys(play.fields, play))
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

    def end_abandoned(self) -> None:
        """End each play whose nodes were shown and have all left, and each endless one whose nodes have been freed."""
        abandoned = [play for play in self.plays if not play.was_shown and play.end == math.inf and play.is_freed()]
        if self._shown_changed:
            self._shown_changed = False
            for play in self.plays:
                if not self._is_shown(play):
                    abandoned += [play] if play.was_shown else []
                elif not play.was_shown:
                    play.was_shown, self._batches = True, None
        if abandoned:
            _announce(self._remove(abandoned))

    def stop_all(self) -> None:
        _announce(self._remove(list(self.plays)))

    def _on_nodes(self, _: list[Node]) -> None:
        self._shown_changed = True

    def _is_shown(self, play: _Play) -> bool:
        return any(map(self.shows, play.nodes()))

    def _pose(self, now: float) -> None:
        if self._batches is None:
            groups: dict[object, list[_Play]] = {}
            for play in sorted(self.plays, key=lambda play: play.layer):
                groups.setdefault((play.layer, play.clip, play.fade > 0, play.was_shown), []).append(play)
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
                for field in play.fields:
                    if self._owners.get(field) is play:
                        del self._owners[field]
        return removed


def _announce(plays: list[_Play], reached_end: bool = False) -> None:
    def send() -> None:
        for play in plays:
            end(play.handle, reached_end)

    if plays:
        within_cascade(send)
