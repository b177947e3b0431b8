"""Touch a creature: its head ducks, its neck wriggles and its belly puffs up."""

import math

import numpy as np

import pickframe as pf

from ._marks import ripple

COLORS = {"coral": "#ff7a66", "gold": "#ffc44d", "teal": "#45cdb6", "violet": "#8f9dfa"}
JOINTS = {"foot": 0.0, "belly": 0.55, "chest": 1.1, "neck": 1.6, "head": 2.15}  # with the height of each
HEIGHT = 2.6


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#1b2233"
    scene.camera = pf.PerspectiveCamera(30, translation=(0, 3, 10.5), min_aspect=1.6)
    scene.camera.look_at((0, 1.4, 0))
    scene.attach(pf.OrbitControls(target=(0, 1.4, 0), min_distance=4, max_distance=25))
    scene.add(pf.AmbientLight("#b8c4ff", 0.3))
    scene.add(pf.DirectionalLight("#fff4e0", 0.8, translation=(-2, 4, 4))).look_at((0, 0, 0))
    scene.add(pf.Mesh(pf.box(8, 0.16, 2.4), pf.Material("#39435c"), name="ground", translation=(0, -0.08, 0)))
    sign = scene.add(pf.Label("Touch a creature", size=0.3, name="sign", translation=(0, 3.45, 0)))
    scene.on("pointer_down").subscribe(ripple(app))
    original = creature()
    for place, (name, color) in enumerate(COLORS.items()):
        model = scene.add(original.clone())  # with joints and animations of its own
        model.translation = (1.9 * place - 2.85, 0, 0)
        bring_to_life(app, model, name, color, 0.8 + 0.15 * place, sign)


def bring_to_life(app: pf.App, model: pf.Node, name: str, color: str, speed: float, sign: pf.Label) -> None:
    sway, duck, wriggle = model.animations
    (body,) = (node for node in model.children if isinstance(node, pf.DeformedMesh))
    body.name, body.material = name, pf.Material(color)
    parts = {node: node.name for node in model.walk() if node.name in JOINTS}
    for joint, part in parts.items():
        joint.name = f"{name} {part}"

    def rest(_: object = None) -> None:
        app.play(sway, loop=True, speed=speed, fade=0.4)

    def deflate(_: object) -> None:
        app.tween(body, 0.9, morph_weights=(0,))

    def react(event: pf.PointerEvent) -> None:
        if event.hit is None:
            return
        joint = event.hit.joint or next(each for each in parts if parts[each] == "head")  # an eye has no skin
        sign.text = f"You touched the {joint.name}"
        if parts[joint] in ("foot", "belly"):
            puff = app.tween(body, 0.2, easing="ease_out", morph_weights=(1,))
            puff.finished.subscribe(deflate)
        else:
            app.play(duck if parts[joint] == "head" else wriggle, fade=0.1).finished.subscribe(rest)

    rest()
    model.on("click").subscribe(react)


def creature() -> pf.Node:
    """A body on a chain of joints, with eyes that ride on the last, and three animations."""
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
    model.add(pf.DeformedMesh(geometry, skin=skin, morph_targets=[puff]))

    def bending(name: str, seconds: float, axis: tuple[int, int, int], angles: np.ndarray) -> pf.Animation:
        """`angles` has a row for each joint above the foot, and a column for each key."""
        times = np.linspace(0, seconds, angles.shape[1])
        turns = ([pf.axis_angle(axis, angle) for angle in row] for row in angles)
        tracks = (pf.Track(joint, "rotation", times, keys) for joint, keys in zip(joints[1:], turns, strict=True))
        return pf.Animation(tracks, name)

    phase, lag = np.linspace(0, math.tau, 33), np.arange(4)[:, None]
    model.animations = (
        bending("sway", 2.4, (0, 0, 1), 0.14 * np.sin(phase - 0.9 * lag)),
        bending("duck", 0.8, (1, 0, 0), np.outer((0.45, 0.5, 0.3, -0.9), np.sin(phase / 2))),
        bending("wriggle", 1.0, (0, 0, 1), 0.45 * np.sin(3 * phase - 1.6 * lag) * np.sin(phase / 2)),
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
