"""Machine parts as positions and indices, tessellated as a CAD program does: finely round, and not at all along.

Each lies along Z, is about one unit in size unless it is a long kind, and differs from every other.
"""

import numpy as np


def circle(sides, turn=1.0):
    angles = np.linspace(0, turn * 2 * np.pi, sides, endpoint=turn < 1)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)])


def loft(rings, closed=True):
    """The surface through (rings, sides, 3) points. It faces out where anticlockwise rings advance along Z."""
    rings = np.asarray(rings)
    here = np.arange(rings.size // 3).reshape(rings.shape[:2])
    beside = np.roll(here, -1, 1)
    quads = np.stack([here[:-1], beside[:-1], beside[1:], here[:-1], beside[1:], here[1:]], -1)
    return rings.reshape(-1, 3), quads[:, : None if closed else -1].reshape(-1, 3)


def lathe(profile, sides, turn=1.0):
    """(radius, z) points turned round Z."""
    radii, heights = np.transpose(profile)[..., None, None]
    return loft(radii * circle(sides, turn) + heights * (0, 0, 1), closed=turn == 1)


def pierced(outline, bore, thickness):
    """A flat outline with a round hole, to which long thin triangles run from its rim."""
    hole, up = bore * circle(len(outline)), np.array((0, 0, thickness / 2))
    return loft([hole - up, outline - up, outline + up, hole + up, hole - up])


def bolt(rng):
    radius, length = rng.uniform(0.04, 0.08), rng.uniform(0.5, 1.2)
    thread = [(radius * (1 - n % 2 / 5), z) for n, z in enumerate(np.linspace(-length, 0, rng.choice([2, 2, 12, 40])))]
    return lathe([(0, -length), *thread, (2 * radius, 0), (2 * radius, radius), (0, radius)], rng.choice([6, 12, 16]))


def shaft(rng):
    steps = rng.integers(2, 7)
    ends = np.sort([-1, 1, *rng.uniform(-1, 1, steps - 1)]) * rng.uniform(1.5, 3)
    shoulders = zip(rng.uniform(0.05, 0.14, steps).repeat(2), ends.repeat(2)[1:-1], strict=True)
    return lathe([(0, ends[0]), *shoulders, (0, ends[-1])], rng.choice([24, 32, 64]))


def gear(rng):
    tooth = rng.choice([0, 1, 1]) * [0.89, 0.96, 1] + [0.85, 0.85, 1, 1]
    radii = np.tile(tooth, rng.integers(12, 48))[:, None] * rng.uniform(0.3, 0.8)
    return pierced(radii * circle(len(radii)), 0.1, rng.uniform(0.05, 0.25))


def plate(rng):
    round_ = circle(8 * rng.integers(2, 9))
    outline = round_ / np.abs(round_).max(1, keepdims=True) * (rng.uniform(0.8, 2), rng.uniform(0.15, 0.5), 0)
    return pierced(outline, 0.08, rng.uniform(0.02, 0.06))


def pipe(rng):
    """Straight runs of a few units each, joined by elbows that all lie in one plane."""
    headings = np.cumsum([0, *rng.uniform(-1.5, 1.5, rng.integers(1, 5))])
    angles = np.linspace(headings[:-1], headings[1:], 7, axis=1).ravel()
    angles = np.array([angles[0], *angles, angles[-1]])
    is_straight = np.isclose(np.diff(angles), 0)
    along = np.column_stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)])
    lengths = np.where(is_straight, rng.uniform(1, 3, len(is_straight)), 0.05)
    path = np.cumsum([(0, 0, 0), *(along[1:] * lengths[:, None])], 0)
    ring = rng.uniform(0.03, 0.08) * circle(rng.choice([12, 24, 32]))
    across = np.cross((0, 1, 0), along)[:, None] * ring[:, :1] + ring * (0, 1, 0)
    return loft((path - path.mean(0))[:, None] + across)


def housing(radius, length, turn):
    """A ribbed drum with a wall and ends, of which only `turn` of the way round is left, so that one can see in."""
    ribs = [(radius * (1 + n // 2 % 2 / 30), z) for n, z in enumerate(np.linspace(-1, 1, 12).repeat(2)[1:-1] * length)]
    inside = [(0, 0.98 * length), (0.97 * radius, 0.98 * length), (0.97 * radius, -0.98 * length), (0, -0.98 * length)]
    return lathe([(0, -length), *ribs, (0, length), *inside], 92, turn)
