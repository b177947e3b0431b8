"""What an app needs of the thing it is shown on."""

from pickframe.constants import STEP_TIME


class DisplayError(RuntimeError):
    """No window can be opened."""


class Screen:
    """This base is the screen of a headless app, which shows nothing and never needs waking."""

    is_watched = False
    is_running = False

    def poll(self) -> None:
        """Let input and changes of size arrive."""

    def present(self, changed: bool) -> None:
        """Show the app's frame, if it has `changed` or the screen has lost it."""

    def time_step(self, dt: float | None) -> float:
        """The `dt` of an update that the user asks for."""
        return STEP_TIME if dt is None else dt

    def wake(self) -> None:
        """End the sleep between frames. Any thread may call this."""

    def pause(self, seconds: float) -> None:
        """Let real time pass in a replay, if anyone is watching."""

    def resize(self, size: tuple[float, float]) -> None:
        """Ask for a size in logical pixels."""

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        """Show whether the mouse is over something that can be handled."""

    def run(self) -> None:
        """Run frames until the app is closed."""
        raise RuntimeError("run() needs a window, and this App is headless: call step() or replay() instead")

    def close(self) -> None:
        """Let go of everything."""
