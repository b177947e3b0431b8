"""Sorting input into presses and the ways between them, and finding those that belong to a keypad in the scene."""

import math
from dataclasses import dataclass, field

from pickframe.gestures.text_fields import Verdict
from pickframe_input import Button, KeyInput, KeyPhase, Phase, PointerId, PointerInput

GRACE = 1.0
"""Seconds after the end of a press within which a timer or a thread may still type for it."""


@dataclass(slots=True, eq=False)
class Press(Verdict):
    """A pointer's press, or that of Enter or Space on a button. It is secret if any of the `keys` it pushed is."""

    ended: float = math.inf
    buttons: set[Button] = field(default_factory=set)
    keys: list[Verdict] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Way:
    """The hovering, and the keys that move the focus, between one press and the next. These point to both."""

    start: Verdict
    end: Verdict = field(default_factory=Verdict)
    has_keys: bool = False

    @property
    def is_secret(self) -> bool | None:
        ends = self.start.is_secret, self.end.is_secret
        return True if True in ends else None if None in ends else False


class KeypadPresses:
    """Is told of input in the order of its dispatch. Only a press that `may_type` can prove to be secret."""

    def __init__(self) -> None:
        self.way = Way(Verdict(False))
        self.recent: list[Press] = []
        """The presses that may yet type."""
        self.signals: list[Press] = []
        """The signals that may yet type, as those of a host's keypad do."""
        self._held: dict[PointerId, Press] = {}
        self._keys: dict[str, Press | Way] = {}  # what each key that is down belongs to

    @property
    def is_masking(self) -> bool:
        """Whether the next pointer input may have to be left out, even if no secret field shows any longer."""
        return any(press.is_secret is not False for press in (self.way.start, *self._held.values()))

    def press_of(self, item: PointerInput, may_type: bool, now: float) -> Press | None:
        if item.phase is Phase.DOWN and item.id not in self._held:
            self._held[item.id] = self._begin(may_type)
        if press := self._held.get(item.id):
            if item.phase is Phase.DOWN:
                press.buttons.add(item.button)
            elif item.phase is Phase.UP:
                press.buttons.discard(item.button)
            if item.phase is Phase.CANCEL or not press.buttons:
                press.ended = now
                del self._held[item.id]
        return press

    def owner_of_key(self, item: KeyInput, clicks: bool, now: float) -> Press | Way | None:
        """A key's repeats, character and up belong to whatever its down does."""
        if clicks and not isinstance(self._keys.get(item.key), Press):
            self.way.has_keys = True
            self._keys[item.key] = self._begin(may_type=True)
            self.way.has_keys = True
        if item.phase is not KeyPhase.UP:
            return self._keys.get(item.key)
        if isinstance(owner := self._keys.pop(item.key, None), Press):
            owner.ended = now
        return owner

    def add_signal(self) -> Press:
        self.signals.append(press := Press())
        return press

    def end_signals(self, now: float) -> None:
        """Those that have been added so far were delivered in the update that has just run."""
        for signal in self.signals:
            signal.ended = min(signal.ended, now)

    def add_to_way(self, item: KeyInput) -> Way:
        self._keys[item.key], self.way.has_keys = self.way, True
        return self.way

    def blame(self, key: Verdict, cause: Verdict | Way | None) -> None:
        """The program has pushed a key. Unless the `cause` is a press, any recent one may have asked for it."""
        for press in [press for press in self.recent if press is cause] or (*self.recent, *self.signals):
            press.keys.append(key)
        if not self.recent:  # the key was chosen in another way, such as by resting the mouse on it
            self.way.end, self.way = key, Way(key)

    def settle(self, now: float, shows_secret: bool) -> None:
        """Decide the presses that have typed a secret, and those that no longer can."""
        for press in (*self.recent, *self.signals):
            verdicts = {key.is_secret for key in press.keys}
            press.is_secret = True in verdicts or press.is_secret
            if now > press.ended + GRACE or (press.ended < math.inf and not shows_secret and None not in verdicts):
                press.is_secret = press.is_secret or None in verdicts
                (self.recent if press in self.recent else self.signals).remove(press)
        if not shows_secret and self.way.start.is_secret is False:
            self.decide(self.way, is_secret=False)

    def decide(self, way: Way, is_secret: bool) -> None:
        """Decide a way as far as it has come, without waiting for its presses."""
        if way is self.way:
            self.way = Way(way.start)
        way.start = way.end = Verdict(is_secret)

    def _begin(self, may_type: bool) -> Press:
        press = self.way.end = Press(None if may_type else False)
        self.way = Way(press)
        if may_type:
            self.recent.append(press)
        return press
