"""The kiosk's exhibit: a skinned creature with its animations, and what there is to say about it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import pickframe as pf

Array = NDArray[np.float64]


class Note(NamedTuple):
    """What a part's card says, and the animation that a touch there sets off."""

    text: str
    move: str


JOINTS = {"Foot": 0.0, "Belly": 0.55, "Chest": 1.1, "Neck": 1.6, "Head": 2.05}  # with the height of each
HEIGHT = 2.6
NOTES = {
    "Eyes": Note("They have no lids, so it is always on the lookout.", "Look round"),
    "Head": Note("It is shy of hands, and ducks at the lightest touch.", "Duck"),
    "Neck": Note("With no bones to speak of, it can wriggle out of any collar.", "Wriggle"),
    "Chest": Note("Two hearts beat here, and they take turns to sleep.", "Bow"),
    "Belly": Note("When startled, it gulps air until it looks too big to eat.", "Puff up"),
    "Foot": Note("There is only the one, so it gets about by hopping.", "Hop"),
}
COATS = {
    "Coral": "#ff7a66",
    "Honey": "#ffc44d",
    "Lagoon": "#45cdb6",
    "Violet": "#8f9dfa",
    "Moss": "#7fb85a",
    "Blossom": "#f29ac8",
    "Glacier": "#8fd8ff",
    "Plum": "#9c5bb8",
    "Sand": "#dcc39a",
    "Ember": "#d8433b",
    "Slate": "#7683a3",
    "Snow": "#f2f4fa",
}

NOD, TURN, LEAN = (1, 0, 0), (0, 1, 0), (0, 0, 1)  # the axes that a joint bends about
PHASE = np.linspace(0, math.tau, 33)  # how far through a move each of its keys is
ARC = np.sin(PHASE / 2)  # rises from 0 to 1, and falls again
LAG = np.arange(4)[:, None]  # how far up the body each bending joint is, so that a wave can travel along it


class Move(NamedTuple):
    """`angles` has a row for each joint above the foot, and a column for each key."""

    seconds: float
    axis: tuple[int, int, int]
    angles: Array
    hop: float = 0
    swell: float = 0


MOVES = {
    "Sway": Move(2.4, LEAN, 0.14 * np.sin(PHASE - 0.9 * LAG)),
    "Duck": Move(0.8, NOD, np.outer((0.45, 0.5, 0.3, -0.9), ARC)),
    "Wriggle": Move(1.0, LEAN, 0.45 * np.sin(3 * PHASE - 1.6 * LAG) * ARC),
    "Bow": Move(1.4, NOD, np.outer((0.3, 0.4, 0.4, 0.3), ARC)),
    "Puff up": Move(1.1, NOD, np.outer((0, -0.1, -0.1, 0.2), ARC), swell=1),
    "Hop": Move(0.6, NOD, np.outer((0.1, 0.1, 0, -0.2), np.sin(PHASE)), hop=0.5),
    "Look round": Move(2.0, TURN, np.outer((0.1, 0.2, 0.4, 0.6), np.sin(PHASE))),
    "Nod": Move(1.0, NOD, np.outer((0, 0, 0.2, 0.5), np.sin(PHASE) ** 2)),
    "Shiver": Move(0.8, LEAN, 0.06 * np.sin(8 * PHASE - LAG) * ARC),
    "Dance": Move(2.0, LEAN, 0.4 * np.sin(2 * PHASE - 0.9 * LAG) * ARC, hop=0.15),
}


class Creature(pf.Node):
    """A body on a chain of joints, with eyes that ride on the last."""

    def __init__(self, color: str) -> None:
        super().__init__(name="creature")
        self.joints = add_joints(self)
        self.eyes = self.joints["Head"].add(make_eyes())
        self.body = self.add(make_body(list(self.joints.values()), color))
        self.moves = {name: self.animate(name, move) for name, move in MOVES.items()}

    def animate(self, name: str, move: Move) -> pf.Animation:
        """Every move drives the same fields, so that any one takes over wholly from another."""
        times = np.linspace(0, move.seconds, len(PHASE))
        foot, *bending = self.joints.values()
        tracks = [
            pf.Track(foot, "translation", times, np.outer(ARC, (0, move.hop, 0))),
            pf.Track(self.body, "morph_weights", times, move.swell * ARC[:, None]),
        ]
        for joint, angles in zip(bending, move.angles, strict=True):
            rotations = [pf.axis_angle(move.axis, angle) for angle in angles]
            tracks.append(pf.Track(joint, "rotation", times, rotations))
        return pf.Animation(tracks, name)


def add_joints(root: pf.Node) -> dict[str, pf.Node]:
    """Each joint is a child of the one below it."""
    joints = {}
    parent = root
    rises = np.diff(list(JOINTS.values()), prepend=0)
    for name, rise in zip(JOINTS, rises, strict=True):
        joints[name] = parent.add(pf.Node(name=name, translation=(0, rise, 0)))
        parent = joints[name]
    return joints


def make_eyes() -> pf.Node:
    eyes = pf.Node(name="eyes", translation=(0, 0.31, 0.34))
    for side, x in (("left", 0.18), ("right", -0.18)):
        eye = eyes.add(pf.Mesh(pf.sphere(0.17), pf.Material("white"), name=f"{side} eye", translation=(x, 0, 0)))
        eye.add(pf.Mesh(pf.sphere(0.07), pf.Material("#10131c"), name=f"{side} pupil", translation=(0, 0, 0.13)))
    return eyes


def make_body(joints: list[pf.Node], color: str) -> pf.DeformedMesh:
    geometry = body_geometry()
    heights = geometry.positions[:, 1]

    # The morph target pushes the skin outwards round the belly.
    puff = geometry.positions * (0.6, 0, 0.6) * bump(heights, 0.6, 0.45)[:, None]

    coat = pf.Material(color, roughness=0.4)
    return pf.DeformedMesh(geometry, coat, skin=make_skin(joints, heights), morph_targets=[puff], name="body")


def make_skin(joints: list[pf.Node], heights: Array) -> pf.Skin:
    """Each vertex is shared by two neighbouring joints, by its height. The whole head follows the last."""
    heights_of_full_weight = [0, 0.55, 1.1, 1.5, 1.95]
    along = np.interp(heights, heights_of_full_weight, range(len(joints)))
    below = np.minimum(along.astype(int), len(joints) - 2)
    share_of_above = along - below

    indices = np.column_stack((below, below + 1))
    weights = np.column_stack((1 - share_of_above, share_of_above))
    return pf.Skin(joints, indices, weights)


def body_geometry(rings: int = 48, sides: int = 32) -> pf.Geometry:
    """A surface of revolution about Y, with a belly, a neck and a head."""
    y = HEIGHT * (1 - np.cos(np.linspace(0, math.pi, rings))) / 2
    girth = 0.2 + 0.42 * bump(y, 0.45, 0.6) + 0.3 * bump(y, 2.3, 0.36)
    rounded_ends = np.sqrt(1 - (2 * y / HEIGHT - 1) ** 6)
    radius = girth * rounded_ends

    positions = revolve(radius, y, sides)
    normals = revolve(np.gradient(y), -np.gradient(radius), sides)

    corner = np.arange((rings - 1) * sides).reshape(-1, sides)
    beside = np.roll(corner, -1, axis=1)
    triangles = np.stack((corner, beside, beside + sides, corner, beside + sides, corner + sides), axis=-1)
    return pf.Geometry(positions, triangles.ravel(), normals)


def revolve(outwards: Array, upwards: Array, sides: int) -> Array:
    """Turn each point of a profile into a ring of points about Y."""
    angles = np.linspace(0, math.tau, sides, endpoint=False)
    x = np.outer(outwards, np.sin(angles))
    z = np.outer(outwards, np.cos(angles))
    return np.column_stack((x.ravel(), upwards.repeat(sides), z.ravel()))


def bump(values: Array, middle: float, width: float) -> Array:
    """A bell curve that is 1 at its middle."""
    return np.exp(-(((values - middle) / width) ** 2))
