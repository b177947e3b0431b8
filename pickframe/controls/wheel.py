"""A wheel's turn, as the controls count it."""

from pickframe.scene.events import PointerEvent
from pickframe_common.types import Vec2

_MOST_NOTCHES = 50  # of one wheel event; more would overflow a zoom


def notches_of(event: PointerEvent) -> Vec2:
    """How far a wheel has turned, to the right and down."""
    across, down = (min(max(part / 100, -_MOST_NOTCHES), _MOST_NOTCHES) for part in event.delta)
    return across, down
