"""Input with its own timestamps, which can be played at any frame rate. Places are complex numbers, x + yi."""

import cmath
import itertools

import pickframe as pf

FRAME_TIMES = [1 / 60, 1 / 7, 5]


def stroke(pointer, start, places, lift=True, wait=0.0, device="touch"):
    """A press at time `start` that waits, goes through `places` at 50 a second, and then lifts."""
    phases = ["down", *["move"] * (len(places) - 1), *["up"] * lift]
    times = [start, *(start + wait + step / 50 for step in range(1, len(phases)))]
    steps = zip(phases, times, [*places, places[-1]], strict=False)
    return [pf.PointerInput(phase, at.real, at.imag, pointer, device, time=time) for phase, time, at in steps]


def way(*corners, steps=6):
    """Evenly spaced places along some (x, y) corners."""
    legs = itertools.pairwise(complex(*corner) for corner in corners)
    return [complex(*corners[0]), *(a + (b - a) * n / steps for a, b in legs for n in range(1, steps + 1))]


def twist(centre, arm, angle, scale=1.0, start=0.01, wait=0.0, steps=12, still=False, first=0):
    """Two fingers that turn clockwise and spread, about their middle or about the first of them."""
    factors = [cmath.rect(1 + (scale - 1) * n / steps, angle * n / steps) for n in range(steps + 1)]
    fixed = complex(*centre) - arm * still
    ways = ([fixed + (complex(*centre) + side - fixed) * factor for factor in factors] for side in (-arm, arm))
    return [item for n, places in enumerate(ways, first) for item in stroke(n, start, places, wait=wait)]


def perform(app, dt, *strokes):
    """Play strokes together, in frames of `dt` seconds. Time in which nothing comes passes in one frame."""
    waiting = sorted(itertools.chain(*strokes), key=lambda item: item.time)
    while waiting:
        frame = max(dt, waiting[0].time - app.time + 1e-6)
        while waiting and waiting[0].time <= app.time + frame:
            app.input.push(waiting.pop(0))
        app.step(frame)
