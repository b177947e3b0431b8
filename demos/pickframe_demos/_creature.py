"""The kiosk's exhibit: a skinned creature with its animations, and what there is to say about it."""

import math
from typing import NamedTuple

import numpy as np

import pickframe as pf


class Note(NamedTuple):
    """What a joint's card says, and the animation that a touch there sets off."""

    text: str
    move: str


JOINTS = {"Foot": 0.0, "Belly": 0.55, "Chest": 1.1, "Neck": 1.6, "Head": 2.15}  # with the height of each
HEIGHT = 2.6
NOTES = {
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


def creature() -> pf.Node:
    """A body on a chain of joints, with eyes that ride on the last, and animations. The first is its rest."""
    model, heights = pf.Node(), list(JOINTS.values())
    joints: list[pf.Node] = []
    for name, rise in zip(JOINTS, np.diff(heights, prepend=0), strict=True):
        joints.append((joints[-1] if joints else model).add(pf.Node(name=name, translation=(0, rise, 0))))
    for x in (-0.16, 0.16):
        eye = joints[-1].add(pf.Mesh(pf.sphere(0.11), pf.Material("white"), name="eye", translation=(x, 0.19, 0.27)))
        eye.add(pf.Mesh(pf.sphere(0.055), pf.Material("#10131c"), name="pupil", translation=(0, 0, 0.08)))

    geometry = body_geometry()
    y = geometry.positions[:, 1]
    # Each vertex is shared by two neighbouring joints, and the whole head follows the last.
    along = np.interp(y, [*heights[:-2], 1.5, 1.95], range(len(joints)))
    below = np.minimum(along.astype(int), len(joints) - 2)
    skin = pf.Skin(joints, np.column_stack((below, below + 1)), np.column_stack((below + 1 - along, along - below)))
    puff = geometry.positions * (0.6, 0, 0.6) * np.exp(-(((y - 0.6) / 0.45) ** 2))[:, None]
    coat = pf.Material(COATS["Coral"], roughness=0.4)
    body = model.add(pf.DeformedMesh(geometry, coat, skin=skin, morph_targets=[puff], name="body"))

    phase, lag = np.linspace(0, math.tau, 33), np.arange(4)[:, None]
    arc = np.sin(phase / 2)

    def move(
        name: str, seconds: float, axis: tuple[int, int, int], angles: np.ndarray, hop: float = 0, swell: float = 0
    ) -> pf.Animation:
        """`angles` has a row for each joint above the foot, and a column for each key.

        Every move drives the same fields, so that any one takes over wholly from another.
        """
        times = np.linspace(0, seconds, len(phase))
        turns = ([pf.axis_angle(axis, angle) for angle in row] for row in angles)
        tracks = [pf.Track(joint, "rotation", times, keys) for joint, keys in zip(joints[1:], turns, strict=True)]
        tracks.append(pf.Track(joints[0], "translation", times, np.outer(arc, (0, hop, 0))))
        tracks.append(pf.Track(body, "morph_weights", times, swell * arc[:, None]))
        return pf.Animation(tracks, name)

    nod, turn, lean = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    model.animations = (
        move("Sway", 2.4, lean, 0.14 * np.sin(phase - 0.9 * lag)),
        move("Duck", 0.8, nod, np.outer((0.45, 0.5, 0.3, -0.9), arc)),
        move("Wriggle", 1.0, lean, 0.45 * np.sin(3 * phase - 1.6 * lag) * arc),
        move("Bow", 1.4, nod, np.outer((0.3, 0.4, 0.4, 0.3), arc)),
        move("Puff up", 1.1, nod, np.outer((0, -0.1, -0.1, 0.2), arc), swell=1),
        move("Hop", 0.6, nod, np.outer((0.1, 0.1, 0, -0.2), np.sin(phase)), hop=0.5),
        move("Look round", 2.0, turn, np.outer((0.1, 0.2, 0.4, 0.6), np.sin(phase))),
        move("Nod", 1.0, nod, np.outer((0, 0, 0.2, 0.5), np.sin(phase) ** 2)),
        move("Shiver", 0.8, lean, 0.06 * np.sin(8 * phase - lag) * arc),
        move("Dance", 2.0, lean, 0.4 * np.sin(2 * phase - 0.9 * lag) * arc, hop=0.15),
    )
    return model


def body_geometry(rings: int = 48, sides: int = 32) -> pf.Geometry:
    """A surface of revolution about Y, with a belly, a neck and a head."""
    y = HEIGHT * (1 - np.cos(np.linspace(0, math.pi, rings))) / 2
    girth = 0.2 + 0.42 * np.exp(-(((y - 0.45) / 0.6) ** 2)) + 0.3 * np.exp(-(((y - 2.3) / 0.36) ** 2))
    radius = girth * np.sqrt(1 - (2 * y / HEIGHT - 1) ** 6)
    angle = np.linspace(0, math.tau, sides, endpoint=False)

    def revolved(out: np.ndarray, up: np.ndarray) -> np.ndarray:
        x, z = np.outer(out, np.sin(angle)), np.outer(out, np.cos(angle))
        return np.column_stack((x.ravel(), up.repeat(sides), z.ravel()))

    grid = np.arange(rings * sides).reshape(rings, sides)
    a, b = grid[:-1], np.roll(grid[:-1], -1, axis=1)
    indices = np.stack((a, b, b + sides, a, b + sides, a + sides), axis=-1)
    return pf.Geometry(revolved(radius, y), indices.ravel(), revolved(np.gradient(y), -np.gradient(radius)))
