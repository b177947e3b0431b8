"""Sorting input into presses and the ways between them, and finding those that belong to a keypad in the scene."""

from dataclasses import dataclass, field

from pickframe_input import Button, KeyInput, KeyPhase, Phase, PointerId, PointerInput

GRACE = 1.0
"""Seconds after the end of a press within which a timer may still type for it."""


@dataclass(slots=True, eq=False)
class Press:
    """A pointer's press, or that of Enter or Space on a button."""

    is_secret: bool | None
    """Whether it typed part of a secret. It is None while that is not known."""
    ended: float | None = None
    buttons: set[Button] = field(default_factory=set)
    unjudged: int = 0
    """How many keys that it may have pushed are yet to be dispatched."""


@dataclass(slots=True, eq=False)
class Way:
    """The hovering, and the keys that move the focus, between one press and the next. These point to both."""

    start: Press
    end: Press | None = None
    has_keys: bool = False

    @property
    def is_secret(self) -> bool | None:
        ends = self.start.is_secret, self.end.is_secret if self.end else None
        return True if True in ends else None if None in ends else False


class KeypadPresses:
    """Is told of input in the order of its dispatch. Only a press that `may_type` can prove to be secret."""

    def __init__(self) -> None:
        self.way = Way(Press(False))
        self.latest: Press | None = None
        """The last press of a pointer or key, until it can no longer type."""
        self._held: dict[PointerId, Press] = {}
        self._keys: dict[str, Press | Way] = {}  # what each key that is down belongs to
        self._open: list[Press] = []  # those that are not known to be secret or not
        self._pushed: dict[int, tuple[KeyInput, list[Press]]] = {}  # by the key's id

    @property
    def is_masking(self) -> bool:
        """Whether the next pointer input may have to be left out, even if no secret field shows any longer."""
        return any(press.is_secret is not False for press in (self.way.start, *self._held.values()))

    def press_of(self, item: PointerInput, may_type: bool, now: float) -> Press | None:
        if item.phase is Phase.DOWN and item.id not in self._held:
            self._held[item.id] = self.latest = self._begin(may_type)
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
        if item.phase is KeyPhase.DOWN and clicks and not isinstance(self._keys.get(item.key), Press):
            self.way.has_keys = True
            self._keys[item.key] = self.latest = self._begin(may_type=True)
            self.way.has_keys = True
        if item.phase is not KeyPhase.UP:
            return self._keys.get(item.key)
        if isinstance(owner := self._keys.pop(item.key, None), Press):
            owner.ended = now
        return owner

    def add_to_way(self, item: KeyInput) -> Way:
        self._keys[item.key], self.way.has_keys = self.way, True
        return self.way

    def expect(self, key: KeyInput, cause: Press | None, now: float) -> None:
        """A handler has pushed a key. If no press was being dispatched, any recent one may have asked for it."""
        if not self._open:  # the key was chosen in another way, such as by resting the mouse on it
            self._begin(may_type=True).ended = now
        presses = [cause] if cause and cause in self._open else self._open
        self._pushed.setdefault(id(key), (key, []))[1].extend(presses)
        for press in presses:
            press.unjudged += 1

    def judge(self, key: KeyInput, is_secret: bool) -> bool:
        """Say whether a key that is being dispatched is secret, and learn whether a handler had pushed it."""
        pushed = self._pushed.pop(id(key), None)
        for press in pushed[1] if pushed else ():
            press.unjudged -= 1
            press.is_secret = is_secret or press.is_secret
        return pushed is not None

    def settle(self, now: float, shows_secret: bool) -> None:
        """Clear the presses that can no longer type a secret."""
        for press in list(self._open):
            if press.ended is None:
                continue
            if now > press.ended + GRACE or not (shows_secret or press.unjudged):
                press.is_secret = press.is_secret or press.unjudged > 0
                self._open.remove(press)
                self.latest = None if press is self.latest else self.latest
        if not shows_secret and self.way.is_secret is None and self.way.start.is_secret is False:
            self.end_way(is_secret=False)

    def finish(self, cut_short: list[Press | Way | None]) -> None:
        """Decide everything now. A press that is still under way counts as secret."""
        for press in self._open:
            is_under_way = press.ended is None or press.unjudged > 0 or press in cut_short
            press.is_secret = press.is_secret or is_under_way
        self.end_way(is_secret=False)

    def end_way(self, is_secret: bool) -> None:
        """Decide the way so far without waiting for the press that it leads to."""
        self.way.end, self.way = Press(is_secret), Way(self.way.start)

    def _begin(self, may_type: bool) -> Press:
        press = self.way.end = Press(None if may_type else False)
        self.way = Way(press)
        if may_type:
            self._open.append(press)
        return press
