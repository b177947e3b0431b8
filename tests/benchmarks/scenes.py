"""The benchmark scenes as plain arrays, so that pickframe and its peers all build the same thing."""

import numpy as np

SIZE = (1280, 720)
FOV = 45  # vertical, degrees
EYE = (0, 0, 16)  # looking at the origin


def field(count):
    """The centres and the side of `count` cubes spread evenly through a 16 x 9 x 9 box."""
    centres = np.random.default_rng(0).uniform(-0.5, 0.5, (count, 3)) * (16, 9, 9)
    return centres.tolist(), (100 / count) ** 0.5


def terrain(triangles):
    """The positions and indices of a wavy grid over 16 x 9 with about this many triangles."""
    cells = round((triangles / 2) ** 0.5)
    x, y = np.meshgrid(np.linspace(-8, 8, cells + 1), np.linspace(-4.5, 4.5, cells + 1))
    positions = np.stack([x, y, 0.4 * np.sin(2 * x) * np.cos(3 * y)], -1).reshape(-1, 3)
    first = np.arange(len(positions)).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    return positions, np.add(first, (0, 1, cells + 2, 0, cells + 2, cells + 1)).reshape(-1, 3)


def pointer_positions(count):
    """Random pixel centres in the middle 60% of the window."""
    return (np.floor(np.random.default_rng(1).uniform(0.2, 0.8, (count, 2)) * SIZE) + 0.5).tolist()
