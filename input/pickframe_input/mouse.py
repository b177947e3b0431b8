"""The rules that every window's mouse follows, whichever toolkit reports it."""

from collections.abc import Callable

from .values import Button, Input, Modifier, Phase, PointerInput, WheelInput


class Mouse:
    """Turns a toolkit's reports into input in which each down has one end and a drag never leaves."""

    def __init__(self, push: Callable[[Input], None]) -> None:
        self._push = push
        self.position = 0.0, 0.0
        self.modifiers: frozenset[Modifier] = frozenset()
        self._held: set[Button] = set()
        self._announced = False  # Input has gone out since the last leave, so a leave is due.
        self._outside = False

    @property
    def dragging(self) -> bool:
        """Whether a button is held."""
        return bool(self._held)

    def move(self) -> None:
        """The mouse came to `position`."""
        self._send(Phase.MOVE)

    def press(self, button: Button) -> None:
        """A button went down. If it seems held already, its release was lost and that press is cancelled."""
        if button in self._held:
            self.cancel()
        self._held.add(button)
        self._send(Phase.DOWN, button)

    def release(self, button: Button) -> None:
        """A button came up. Ignored if its press was cancelled or began elsewhere."""
        if button in self._held:
            self._held.remove(button)
            self._send(Phase.UP, button)
            self._leave_if_due()

    def cancel(self) -> None:
        """End all held buttons with one cancel."""
        if self._held:
            self._held.clear()
            self._send(Phase.CANCEL)
            self._leave_if_due()

    def cross(self, inside: bool) -> None:
        """The mouse crossed the window's edge. During a drag the leave waits for the last release."""
        self._outside = not inside
        self._leave_if_due()

    def scroll(self, dx: float, dy: float) -> None:
        """The wheel turned, at 100 a notch."""
        self._announced = True
        self._push(WheelInput(*self.position, dx, dy, modifiers=self.modifiers))

    def _leave_if_due(self) -> None:
        if self._outside and self._announced and not self._held:
            self._send(Phase.LEAVE)

    def _send(self, phase: Phase, button: Button = Button.LEFT) -> None:
        self._announced = phase is not Phase.LEAVE
        self._push(PointerInput(phase, *self.position, button=button, modifiers=self.modifiers))
