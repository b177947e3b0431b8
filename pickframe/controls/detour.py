"""What zooming in has done to an orbit's target, so that zooming out can undo it."""

from typing import NamedTuple


class Detour(NamedTuple):
    """The target is `depth` farther off than it was left, and a zoom out by `way` brings it back.

    A way is a camera's advance, or the loss of an orthographic `height`. It is negative once the camera is farther out.
    """

    depth: float = 0.0
    way: float = 0.0

    def retraces(self, way: float) -> bool:
        """Whether a zoom in only takes back earlier zooms out, and so has no cause to move the target."""
        return not self.depth and way <= -self.way * (1 + 1e-6)

    def zoomed_in(self, way: float, depth: float, slack: float = 0.0) -> "Detour":
        """After a zoom that moved the target by `depth`. The first to do so counts as `slack` shorter than it was."""
        if self.depth:
            return Detour(self.depth + depth, self.way + way)
        return Detour(depth, way - slack) if abs(depth) > 1e-9 * way else Detour(0.0, min(self.way + way, 0))

    def zoomed_out(self, way: float) -> "Detour":
        left = self.way - way
        return Detour(self.depth * left / self.way if left > 1e-9 * way else 0.0, left)
