"""Marks that follow the pointer, drawn in front of all else: a ripple at a press, and a lasso's loop."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from reactivex import Observable

import pickframe as pf

Position = tuple[float, float]
_RIPPLE_TIME = 0.4  # seconds


def ripple(app: pf.App) -> Callable[[pf.PointerEvent], None]:
    """A subscriber that shows where a press landed, even if nothing there answers it."""
    layer = app.scene.add(pf.Node(name="ripples", pickable=False))

    def start(event: pf.PointerEvent) -> None:
        def spread(_: float) -> None:
            progress = min((app.time - began) / _RIPPLE_TIME, 1)
            disc.positions = _on_the_glass(app, [event.position])
            disc.size, disc.alpha = 20 + 60 * progress, 0.25 * (1 - progress) ** 2
            if progress == 1:
                layer.remove(disc)
                animation.dispose()

        began, disc = app.time, layer.add(pf.Points([]))
        animation = app.frames.subscribe(spread)

    return start


def lassos(app: pf.App, drags: Observable[pf.DragEvent], color: str) -> Observable[tuple[list[Position], bool]]:
    """Draws the loop of each drag. At its end, gives it for `app.select`, and whether shift was held."""
    outline = app.scene.add(pf.Lines([], width=2, colors=color, name="outline", pickable=False))
    loop: list[Position] = []

    def trace(event: pf.DragEvent) -> None:
        x, y = event.center
        if event.type == "drag_start":
            loop[:] = [(x - event.translation[0], y - event.translation[1])]
        loop.append((x, y))
        corners = _on_the_glass(app, loop)
        outline.positions = [] if event.type == "drag_end" else np.stack((corners, np.roll(corners, -1, 0)), axis=1)

    drags.subscribe(trace)
    ends = drags.filter(lambda event: event.type == "drag_end" and not event.cancelled)
    return ends.map(lambda event: (list(loop), "shift" in event.modifiers))


def _on_the_glass(app: pf.App, positions: list[Position]) -> NDArray[np.float64]:
    """World points that are drawn at these positions, just past the near plane."""
    rays = np.array([app.ray(*position) for position in positions])
    points: NDArray[np.float64] = rays[:, 0] + rays[:, 1] * (4 * app.scene.camera.near or 1)
    return points
