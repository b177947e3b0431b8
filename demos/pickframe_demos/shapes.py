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
TABLE_WIDTH = 3.6


def build(app: pf.App) -> None:
    scene = app.scene
    set_stage(scene)
    camera = scene.camera = pf.PerspectiveCamera(translation=(0, 3, 9.6))
    camera.look_at((0, 0, 0))

    first = add_table(app, "box", "sphere")
    second = add_table(app, "cylinder", "cone")
    app.resized.start_with(app.size).subscribe(lambda size: lay_out(camera, first, second, size))

    hud = Hud(app)
    hud.say(
        "{Tap} a shape to make it hop. Drag to look around.",
        mouse="The wheel zooms.",
        touch="Pinch to zoom.",
    )
    scene.on("click").map(describe).subscribe(hud.report)


def set_stage(scene: pf.Scene) -> None:
    scene.background = INK
    scene.attach(pf.OrbitControls(min_distance=4, max_distance=25))

    scene.add(pf.AmbientLight("#b8c4ff", 0.22))
    sun = scene.add(pf.DirectionalLight("#fff4e0", 0.85, translation=(-2, 4, 3)))
    sun.look_at((0, 0, 0))


def add_table(app: pf.App, left: str, right: str) -> pf.Node:
    """A table with two shapes on it, each on a stand."""
    table = app.scene.add(pf.Node(name=f"{left} and {right}"))
    table.add(pf.Mesh(pf.box(TABLE_WIDTH, 0.16, 2.2), pf.Material(SLATE), name="table", translation=(0, -0.98, 0)))

    for name, x in ((left, -0.9), (right, 0.9)):
        geometry, color = SHAPES[name]
        stand = table.add(make_stand(name, color))
        stand.translation = (x, 0, 0)
        shape = stand.add(pf.Mesh(geometry, pf.Material(color), name=name))
        bring_to_life(app, stand, shape)
    return table


def lay_out(camera: pf.PerspectiveCamera, first: pf.Node, second: pf.Node, size: tuple[float, float]) -> None:
    """The tables stand end to end, or in an upright window one above the other."""
    width, height = size
    if width >= height:
        first.translation = (-TABLE_WIDTH / 2, 0, 0)
        second.translation = (TABLE_WIDTH / 2, 0, 0)
        camera.fov = 30
        camera.min_aspect = 1.6
    else:
        first.translation = (0, 1.5, 0)
        second.translation = (0, -1.5, 0)
        camera.fov = 44
        camera.min_aspect = 0.6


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
