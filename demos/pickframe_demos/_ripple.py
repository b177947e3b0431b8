"""A ripple that shows where a press landed, even if nothing there answers it."""

from collections.abc import Callable

import pickframe as pf


def ripple(app: pf.App) -> Callable[[pf.PointerEvent], None]:
    """A subscriber for presses. Each ripple has an overlay to itself, which goes when it has faded."""

    def start(event: pf.PointerEvent) -> None:
        overlay = pf.Scene(pf.ScreenCamera(), name="ripple", pickable=False)
        disc = overlay.add(pf.Points([event.position], size=20, alpha=0.25))
        view = app.add_view(overlay)
        app.tween(disc, 0.4, easing="ease_out", size=80, alpha=0).finished.subscribe(lambda _: app.remove_view(view))

    return start
