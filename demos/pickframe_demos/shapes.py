"""Four shapes that hop when they are clicked: the place to start."""

import math

import pickframe as pf

from ._hud import INK, SLATE, Hud

SHAPES = {
    "box": (pf.box(1, 1, 1), "#ff7a66"),
    "sphere": (pf.sphere(0.6), "#ffc44d"),
    "cylinder": (pf.cylinder(0.5, 1.1), "#45cdb6"),
    "cone": (pf.cone(0.6, 1.2), "#8f9dfa"),
}
HOP_SECONDS = 0.6


def build(app: pf.App) -> None:
    scene = app.scene
    set_stage(scene)

    for (name, (geometry, color)), place in zip(SHAPES.items(), (-2.7, -0.9, 0.9, 2.7), strict=True):
        stand = scene.add(make_stand(name, color))
        stand.translation = (place, 0, 0)
        shape = stand.add(pf.Mesh(geometry, pf.Material(color), name=name))
        bring_to_life(app, stand, shape)

    hud = Hud(app)
    hud.say(
        "{Tap} a shape to make it hop. Drag to look around.",
        mouse="The wheel zooms.",
        touch="Pinch to zoom.",
    )
    scene.on("click").map(describe).subscribe(hud.report)


def set_stage(scene: pf.Scene) -> None:
    scene.background = INK
    scene.camera = pf.PerspectiveCamera(30, translation=(0, 3, 9.6), min_aspect=1.6)
    scene.camera.look_at((0, 0, 0))
    scene.attach(pf.OrbitControls(min_distance=4, max_distance=25))

    scene.add(pf.AmbientLight("#b8c4ff", 0.22))
    sun = scene.add(pf.DirectionalLight("#fff4e0", 0.85, translation=(-2, 4, 3)))
    sun.look_at((0, 0, 0))

    scene.add(pf.Mesh(pf.box(7.4, 0.16, 2.2), pf.Material(SLATE), name="table", translation=(0, -0.98, 0)))


def make_stand(name: str, color: str) -> pf.Node:
    stand = pf.Node(name=f"{name} stand")
    stand.add(pf.Mesh(pf.cylinder(0.76, 0.22), pf.Material("#5d6888"), name="plinth", translation=(0, -0.73, 0)))
    stand.add(pf.Mesh(pf.cylinder(0.8, 0.06), pf.Material(color), name="rim", translation=(0, -0.87, 0)))
    return stand


def bring_to_life(app: pf.App, stand: pf.Node, shape: pf.Mesh) -> None:
    """Events bubble, so listening on the stand hears its shape too."""
    pf.route(stand.on("pointer_enter").map(lambda _: "white"), shape, "outline")
    pf.route(stand.on("pointer_leave").map(lambda _: None), shape, "outline")
    stand.on("click").subscribe(lambda _: hop(app, shape))


def hop(app: pf.App, shape: pf.Mesh) -> None:
    """Jump, and turn a somersault on the way."""
    start = app.time

    def pose(_dt: float) -> None:
        progress = min((app.time - start) / HOP_SECONDS, 1)
        eased = progress**2 * (3 - 2 * progress)
        shape.translation = (0, math.sin(math.pi * progress), 0)
        shape.rotation = pf.axis_angle((1, 0, 0), math.tau * eased)
        if progress == 1:
            hopping.dispose()

    hopping = app.frames.subscribe(pose)


def describe(event: pf.PointerEvent) -> str:
    if event.hit is None:
        return "Nothing there"
    x, y, z = event.hit.point
    return f"You hit the {event.target.name} at ({x:.2f}, {y:.2f}, {z:.2f})"
