"""Running the many frames that a pygfx program drew before a recording began."""

import logging
from collections.abc import Callable

from .last_frame import Picture

_log = logging.getLogger("pickframe")

_STRIDE = 997  # frames between two looks at the picture: a prime, so that no cycle of an animation fits it
_STILL_STRIDES = 10  # about five minutes at 30 frames a second
_MOST_FRAMES = 200_000  # almost two hours, which a fastplotlib figure takes half an hour to run again
_TOO_MANY = "the recorded program had drawn %s frames, and a replay runs at most %s, so what it animates is elsewhere"


def run_lead_in(picture: Picture, until: int, look: Callable[[], object]) -> None:
    """Run all but the last few frames. A program that has long shown the same is taken to stay so."""
    behind, still, seen = until - picture.host_frames, 0, None
    while until - picture.host_frames > _STRIDE:
        picture.skip_host_frames(picture.host_frames + _STRIDE, draws_last=True)
        before, seen = seen, look()
        still = still + 1 if seen == before else 0
        if is_hopeless := behind > _MOST_FRAMES and before not in (None, seen):
            _log.warning(_TOO_MANY, f"{until:,}", f"{_MOST_FRAMES:,}")
        if is_hopeless or still == _STILL_STRIDES:
            picture.host_frames = until - 1
