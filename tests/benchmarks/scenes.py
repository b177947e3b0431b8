"""The benchmark scenes as plain arrays, so that pickframe and its peers all build the same thing."""

from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks import parts as shapes

SIZE = (1280, 720)
FOV = 45  # vertical, degrees
EYE = (0, 0, 16)  # looking at the origin
FOCAL = SIZE[1] / 2 / np.tan(np.radians(FOV / 2))  # pixels
POINT_SIZE = 3  # pixels


def cloud(count):
    """`count` places spread evenly through a 16 x 9 x 9 box."""
    return np.random.default_rng(0).uniform(-0.5, 0.5, (count, 3)) * (16, 9, 9)


def field(count):
    """The centres and the side of `count` cubes at the places of the cloud."""
    return cloud(count).tolist(), (100 / count) ** 0.5


def terrain(triangles):
    """The positions and indices of a wavy grid over 16 x 9 with about this many triangles."""
    cells = round((triangles / 2) ** 0.5)
    x, y = np.meshgrid(np.linspace(-8, 8, cells + 1), np.linspace(-4.5, 4.5, cells + 1))
    positions = np.stack([x, y, 0.4 * np.sin(2 * x) * np.cos(3 * y)], -1).reshape(-1, 3)
    first = np.arange(len(positions)).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    return positions, np.add(first, (0, 1, cells + 2, 0, cells + 2, cells + 1)).reshape(-1, 3)


def drifts(count):
    """Four sets of centres for the field, each a small random step from the last."""
    return field(count)[0] + np.random.default_rng(2).normal(0, 0.02, (4, count, 3)).cumsum(0)


def waves(triangles):
    """Four sets of positions for the terrain, as its waves travel."""
    x, y, _ = terrain(triangles)[0].T
    return [np.column_stack([x, y, 0.4 * np.sin(2 * x + n / 5) * np.cos(3 * y)]) for n in range(1, 5)]


def sheet(count):
    """The centres of `count` cells in rows over 16 x 9, and their side."""
    columns = int(np.ceil((count * 16 / 9) ** 0.5))
    row, column = np.divmod(np.arange(count), columns)
    centres = np.column_stack([column - (columns - 1) / 2, row.max() / 2 - row, np.zeros(count)])
    return (centres * 16 / columns).tolist(), 16 / columns


def thumbnails(count):
    """Different opaque pictures of 64 x 64, made one at a time so that only a library's own copies stay in memory."""
    rng = np.random.default_rng(0)
    return (rng.integers((0, 0, 0, 255), 256, (8, 8, 4), np.uint8).repeat(8, 0).repeat(8, 1) for _ in range(count))


OVER_THE_TUBES = 0.1  # the share of the window in whose middle the bundle is, however it is turned
DIRECTIONS = {"at 45°": (0.5**0.5, 0.5**0.5, 0), "crossing": None}


def tubes(count, direction=None):
    """The positions and indices of one mesh of tubes, each 5 long, 0.01 in radius, and of 128 full-length triangles.

    They lie side by side in a bundle 2 across, along the unit vector `direction`. Without one, each is then turned
    about the origin by its own random angle.
    """
    rng = np.random.default_rng(0)
    offsets = rng.uniform(-1, 1, (count, 1, 3)) * (1, 1, 0)
    along = unit(rng.normal(size=(count, 3))) if direction is None else np.tile(direction, (count, 1))
    across = unit(np.cross(along, (0, 0, 1)))
    positions, indices = shapes.lathe([(0.01, -2.5), (0.01, 2.5)], 64)
    turned = (offsets + positions) @ np.stack([across, np.cross(along, across), along], 1)
    return turned.reshape(-1, 3), (indices + len(positions) * np.arange(count)[:, None, None]).reshape(-1, 3)


def graph(edges):
    """The (edges, 2, 3) ends of segments, with both ends uniform in a cube that fills the view."""
    return np.random.default_rng(0).uniform(-0.5, 0.5, (edges, 2, 3)) * 16


class Part(NamedTuple):
    """A node of an assembly. `parent` is an earlier one's index or None, and a group has no positions or indices."""

    parent: int | None
    matrix: np.ndarray
    positions: np.ndarray | None = None
    indices: np.ndarray | None = None


@cache
def assembly(parts):
    """A stand-in for a CAD model: `parts` distinct meshes, in units of 20, in modules of 10 units, in three housings.

    A unit is gears on a shaft, with plates, bolts and pipes. Each lies at its own angle and reaches into its
    neighbours. The machine keeps its size and its parts shrink as they grow in number, so it is always as full.
    """
    rng, size = np.random.default_rng(0), (200 / parts) ** (1 / 3)
    nodes = [Part(None, placed((0, 0, 0), (0.9, 0.15, 0.4)))]
    for radius, length, turn, roll in ((4.4, 6.6, 0.62, 4.7), (4.1, 6.3, 0.7, 4.6), (3.8, 6, 0.55, 5.1)):
        nodes.append(Part(0, placed((0, 0, 0), (0, 0, 1), roll), *shapes.housing(radius, length, turn)))
    kinds = [shapes.shaft, *[shapes.gear] * 4, *[shapes.plate] * 3, *[shapes.pipe] * 2, *[shapes.bolt] * 10]
    modules = -(-(parts - 3) // (10 * len(kinds)))
    for number in range(parts - 3):
        if number % (10 * len(kinds)) == 0:  # a module is one slice of the drum
            module, middle = len(nodes), (number // (10 * len(kinds)) + 0.5) / modules * 10 - 5
            nodes.append(Part(0, placed((0, 0, middle), (0, 0, 1), rng.uniform(0, 7))))
        if number % len(kinds) == 0:
            group, x = len(nodes), 3.2 * rng.random() ** 0.5
            at = x * shapes.circle(360)[rng.integers(360)] + (0, 0, rng.uniform(-5, 5) / modules)
            nodes.append(Part(module, placed(at, rng.normal(size=3), rng.uniform(0, 7))))
        kind = kinds[number % len(kinds)]
        is_on_the_shaft = kind in (shapes.shaft, shapes.gear)
        at = rng.uniform(-1, 1, 3) * ((0, 0, 1.5) if is_on_the_shaft else (1, 1, 1.5)) * size
        axis = (0, 0, 1) if is_on_the_shaft or rng.random() < 0.5 else rng.normal(size=3)
        positions, indices = kind(rng)
        nodes.append(Part(group, placed(at, axis, rng.uniform(0, 7)), positions * size, indices))
    return nodes


def world_matrices(parts):
    matrices = []
    for part in parts:
        matrices.append(part.matrix if part.parent is None else matrices[part.parent] @ part.matrix)
    return matrices


def placed(translation, axis, roll=0.0):
    """A 4x4 matrix that rolls a thing about Z, turns its Z to `axis`, and moves it."""
    z = unit(np.array(axis, float))
    x = unit(np.cross((0, 1, 0), z))
    x = x * np.cos(roll) + np.cross(z, x) * np.sin(roll)
    return np.vstack([np.column_stack([x, np.cross(z, x), z, translation]), (0, 0, 0, 1)])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def on_screen(points):
    """The pixel positions at which the camera shows world points."""
    x, y, z = np.moveaxis(np.subtract(points, EYE), -1, 0)
    return np.stack([-x / z, y / z], -1) * FOCAL + np.divide(SIZE, 2)


def pointer_positions(count, share=0.6):
    """Random pixel centres in the middle `share` of the window's width and height."""
    places = np.random.default_rng(1).uniform(0.5 - share / 2, 0.5 + share / 2, (count, 2))
    return (np.floor(places * SIZE) + 0.5).tolist()


def over_things(centres, count):
    """Distinct pixel centres, each over one of the first `centres`, all over the window but for a narrow border."""
    places = np.floor(on_screen(centres[: 4 * count])) + 0.5
    inside = places[((places > 20) & (places < np.subtract(SIZE, 20))).all(axis=1)]
    return list(dict.fromkeys(map(tuple, inside.tolist())))[:count]
