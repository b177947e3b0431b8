"""Short ways to work several fingers, or a mouse, a frame at a time."""

import numpy as np

import pickframe as pf

from .stage import play, send

DRAGS = ("drag_start", "drag", "drag_end")


def touch(app, phase, *positions, first=0):
    """One frame in which fingers `first`, `first + 1` and so on each do `phase` at their position."""
    for number, position in enumerate(positions, first):
        send(app, phase, position, device="touch", pointer=number)
    app.step()


def drag(app, start, end, steps=4, release=True, **fields):
    """Press, move evenly over `steps` frames, and let go."""
    play(app, "down", start, **fields)
    for position in np.linspace(start, end, steps + 1)[1:]:
        play(app, "move", position, **fields)
    if release:
        play(app, "up", end, **fields)


def wheel(app, position, **fields):
    app.input.push(pf.WheelInput(*position, **fields))
    app.step()


def pose(node):
    return (*node.translation, *node.rotation, *node.scale)


def seen(app, node, point=(0, 0, 0)):
    """Where a point of a node is on the screen."""
    return app.project(node.local_to_world(point))
