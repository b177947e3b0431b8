"""Hover to outline a shape, and click to make it hop. Drag to look around."""

import math

import pickframe as pf

from ._ripple import ripple

SHAPES = {
    "box": (pf.box(1, 1, 1), "#ff7a66"),
    "sphere": (pf.sphere(0.6), "#ffc44d"),
    "cylinder": (pf.cylinder(0.5, 1.1), "#45cdb6"),
    "cone": (pf.cone(0.6, 1.2), "#8f9dfa"),
}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#1b2233"
    scene.camera = pf.PerspectiveCamera(30, translation=(0, 3, 9.6), min_aspect=1.6)
    scene.camera.look_at((0, 0.2, 0))
    scene.attach(pf.OrbitControls(min_distance=4, max_distance=25))
    scene.add(pf.AmbientLight("#b8c4ff", 0.22))
    scene.add(pf.DirectionalLight("#fff4e0", 0.85, translation=(-2, 4, 3))).look_at((0, 0, 0))
    scene.add(pf.Mesh(pf.box(7.4, 0.16, 2.2), pf.Material("#39435c"), name="table", translation=(0, -0.98, 0)))
    sign = scene.add(pf.Label("What you see is what you hit", size=0.3, name="sign", translation=(0, 2, 0)))
    pf.route(scene.on("click").map(describe), sign, "text")
    scene.on("pointer_down").subscribe(ripple(app))
    for place, (name, (geometry, color)) in enumerate(SHAPES.items()):
        stand = scene.add(pf.Node(name=f"{name} stand", translation=(1.8 * place - 2.7, 0, 0)))
        stand.add(pf.Mesh(pf.cylinder(0.76, 0.22), pf.Material("#5d6888"), name="plinth", translation=(0, -0.73, 0)))
        stand.add(pf.Mesh(pf.cylinder(0.8, 0.06), pf.Material(color), name="rim", translation=(0, -0.87, 0)))
        bring_to_life(app, stand, stand.add(pf.Mesh(geometry, pf.Material(color), name=name)))


def describe(event: pf.PointerEvent) -> str:
    if event.hit is None:
        return "Nothing there"
    x, y, z = event.hit.point
    return f"You hit the {event.target.name} at ({x:.2f}, {y:.2f}, {z:.2f})"


def bring_to_life(app: pf.App, stand: pf.Node, shape: pf.Mesh) -> None:
    def hop(_: pf.PointerEvent) -> None:
        def pose(_: float) -> None:
            progress = min((app.time - start) / 0.6, 1)
            shape.translation = (0, math.sin(math.pi * progress), 0)
            shape.rotation = pf.axis_angle((1, 0, 0), math.tau * progress**2 * (3 - 2 * progress))
            if progress == 1:
                animation.dispose()

        start = app.time
        animation = app.frames.subscribe(pose)

    hover = stand.on("pointer_enter", "pointer_leave")
    pf.route(hover.map(lambda event: "white" if event.type == "pointer_enter" else None), shape, "outline")
    stand.on("click").subscribe(hop)
