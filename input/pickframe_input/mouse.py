"""The rules that every window's mouse follows, whichever toolkit reports it."""

from collections.abc import Callable

from .source import QueueFeed
from .values import Button, Device, Input, Modifier, Phase, PointerInput, WheelInput, clamped


class Mouse:
    """Turns a toolkit's reports of a mouse or pen into input, and keeps two promises.

    Each down gets exactly one up or cancel, and no leave is sent during a drag. The queue keeps track of which
    buttons this source holds. Input goes to `feed`, or to `push` if the source has to handle it on the way.
    """

    def __init__(
        self,
        feed: QueueFeed,
        device: Device = Device.MOUSE,
        pointer: int = 0,
        push: Callable[[Input], None] | None = None,
    ) -> None:
        self._feed, self._push, self._device, self._pointer = feed, push or feed.send, device, pointer
        self.position = 0.0, 0.0
        self.modifiers: frozenset[Modifier] = frozenset()
        self.pressure: float | None = None
        self.tilt: tuple[float, float] | None = None
        self._entered = False  # Whether input has been sent since the last leave.
        self.is_outside = False

    @property
    def held(self) -> set[Button]:
        """The buttons that are down."""
        return self._feed.held_buttons((self._device, self._pointer))

    def move(self) -> None:
        """The mouse came to `position`."""
        self._send(Phase.MOVE)

    def press(self, button: Button) -> None:
        """A button went down. If it seems held already, its release was lost and that press is cancelled."""
        if button in self.held:
            self.cancel()
        self._send(Phase.DOWN, button)

    def release(self, button: Button) -> None:
        """A button came up. Ignored if its press was cancelled or began elsewhere."""
        if button in self.held:
            self._send(Phase.UP, button)
        self._leave_if_due()  # Also if other input ended the press, and so no up is sent.

    def cancel(self) -> None:
        """End all held buttons with one cancel."""
        if self.held:
            self._send(Phase.CANCEL)
            self._leave_if_due()

    def cross(self, inside: bool) -> None:
        """The mouse crossed the window's edge. During a drag the leave waits for the last release."""
        self.is_outside = not inside
        self._leave_if_due()

    def scroll(self, dx: float, dy: float, notch: float = 100) -> None:
        """The wheel turned, at 100 a notch. The host's canvas counts `notch` for one."""
        self._entered = True
        x, y, dx, dy = map(clamped, (*self.position, dx, dy))
        self._push(WheelInput(x, y, dx, dy, self._pointer, modifiers=self.modifiers, notch=notch))

    def _leave_if_due(self) -> None:
        if self.is_outside and self._entered and not self.held:
            self._send(Phase.LEAVE)

    def _send(self, phase: Phase, button: Button = Button.LEFT) -> None:
        self._entered = phase is not Phase.LEAVE
        x, y = map(clamped, self.position)
        pointer = self._pointer, self._device
        self._push(PointerInput(phase, x, y, *pointer, button, self.modifiers, self.pressure, tilt=self.tilt))
