"""Hover to light a shape up, and click to make it hop."""

import math

import pickframe as pf

SHAPES = {
    "box": (pf.box(1.1, 1.1, 1.1), "#ef6f5a"),
    "sphere": (pf.sphere(0.65), "#f4b942"),
    "cylinder": (pf.cylinder(0.55, 1.2), "#3fb8a5"),
    "cone": (pf.cone(0.65, 1.3), "#7c8cf8"),
}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.camera.translation = (0, 2.6, 6.5)
    scene.camera.look_at((0, 0.2, 0))
    scene.add(pf.Mesh(pf.box(8, 0.2, 3), pf.Material("#566079"), name="table", translation=(0, -0.75, 0)))
    for place, (name, (geometry, color)) in enumerate(SHAPES.items()):
        shape = scene.add(pf.Mesh(geometry, pf.Material(color), name=name, translation=(1.8 * place - 2.7, 0, 0)))
        bring_to_life(app, shape, color)


def bring_to_life(app: pf.App, shape: pf.Mesh, color: str) -> None:
    def hop(event: pf.PointerEvent) -> None:
        def pose(_: float) -> None:
            progress = min((app.time - start) / 0.6, 1)
            shape.translation = (shape.translation[0], math.sin(math.pi * progress), 0)
            shape.rotation = pf.axis_angle((0, 1, 0), math.pi / 2 * progress)
            if progress == 1:
                animation.dispose()

        start = app.time
        animation = app.frames.subscribe(pose)

    def light(event: pf.PointerEvent) -> None:
        shape.material.color = "white" if event.type == "pointer_enter" else color

    shape.on("pointer_enter", "pointer_leave").subscribe(light)
    shape.on("click").subscribe(hop)
