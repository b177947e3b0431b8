"""Click or drag a part, and drag elsewhere to orbit. Press Lasso, then draw round several."""

from collections.abc import Iterable
from pathlib import Path

import pickframe as pf

from ._marks import lassos, ripple

GEARBOX = Path(__file__).with_name("gearbox.glb")
GOLD, INK = "#ffc23d", "#1b2233"


def build(app: pf.App, path: Path = GEARBOX) -> None:
    scene, hud = app.scene, pf.Scene(pf.OrthographicCamera(100, translation=(0, 0, 1)))  # a unit is a pixel
    scene.background, scene.camera = INK, pf.PerspectiveCamera(40, min_aspect=1)
    model = scene.add(pf.load(path))
    orbit = scene.attach(pf.OrbitControls(target=scene.camera.frame(model, (0.3, 1.2, 1))))
    scene.add(pf.AmbientLight(intensity=0.15))
    scene.camera.add(pf.DirectionalLight(intensity=0.95, rotation=pf.axis_angle((1, 1, 0), -0.8)))
    app.add_view(hud, rect=lambda width, height: (0, 0, width, 100))
    button = hud.add(pf.Label("Lasso", size=22, color=INK, background="white", name="lasso", translation=(0, 15, 0)))
    status = hud.add(pf.Label("", size=20, color=GOLD, name="status", translation=(0, -25, 0), pickable=False))
    own = {mesh: mesh.material for mesh in model.walk() if isinstance(mesh, pf.Mesh)}
    # A glTF node with several materials holds an unnamed mesh for each.
    part_of: dict[pf.Node, pf.Node] = {mesh: mesh if mesh.name else mesh.parent or mesh for mesh in own}
    chosen: set[pf.Node] = set()

    def paint(hovered: pf.Node | None = None) -> None:
        for mesh, material in own.items():
            tint = GOLD if part_of[mesh] in chosen else "#8fe3ff" if part_of[mesh] is hovered else None
            mesh.material = material.copy(color=tint) if tint else material
        status.text = (hovered and hovered.name) or f"{len(chosen)} selected"

    def choose(nodes: Iterable[pf.Node], more: bool) -> None:
        if not more:
            chosen.clear()
        chosen.update(part_of[node] for node in nodes if node in part_of)
        paint()

    def arm(lasso: bool) -> None:
        orbit.enabled = model.pickable = not lasso  # so a loop can start on a part too
        button.background = GOLD if lasso else "white"

    def finish(loop: list[tuple[float, float]], more: bool) -> None:
        arm(False)
        choose(app.select(loop), more)

    for part in dict.fromkeys(part_of.values()):
        part.attach(pf.Manipulator(plane=(0, 1, 0), rotate=False, scale=False))
    model.on("pointer_over").subscribe(lambda event: paint(part_of.get(event.target)))
    model.on("pointer_leave").subscribe(lambda _: paint())
    scene.on("click").subscribe(lambda event: choose([event.target], "shift" in event.modifiers))
    scene.on("pointer_down").subscribe(ripple(app))
    button.on("click").subscribe(lambda _: arm(orbit.enabled))
    drags = scene.on("drag_start", "drag", "drag_end").filter(lambda _: not orbit.enabled)
    lassos(app, drags, GOLD).subscribe(lambda stroke: finish(*stroke))
