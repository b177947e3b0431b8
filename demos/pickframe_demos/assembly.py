"""Click or drag a part, and drag elsewhere to orbit. Press Lasso, then draw round several."""

from collections.abc import Iterable
from pathlib import Path

import pickframe as pf

from ._ripple import ripple

GEARBOX = Path(__file__).with_name("gearbox.glb")
GOLD, INK, SKY = "#ffc23d", "#1b2233", "#8fe3ff"


def build(app: pf.App, path: Path = GEARBOX) -> None:
    scene, hud = app.scene, app.add_view(pf.Scene(pf.ScreenCamera())).scene
    scene.background, scene.camera = INK, pf.PerspectiveCamera(40, min_aspect=1)
    model = scene.add(pf.load(path))
    scene.attach(pf.OrbitControls(target=scene.camera.frame(model, (0.3, 1.2, 1))))
    lasso = scene.attach(pf.Lasso(color=GOLD, enabled=False))
    scene.add(pf.AmbientLight(intensity=0.15))
    scene.camera.add(pf.DirectionalLight(intensity=0.95, rotation=pf.axis_angle((1, 1, 0), -0.8)))
    bar = hud.add(pf.Node())
    pf.route(app.resized.start_with(app.size).map(lambda size: (size[0] / 2, 0, 0)), bar, "translation")
    button = bar.add(pf.Label("Lasso", size=22, color=INK, background="white", name="lasso", translation=(0, 35, 0)))
    status = bar.add(pf.Label("", size=20, color=GOLD, name="status", translation=(0, 75, 0), pickable=False))
    own = {mesh: mesh.material for mesh in model.walk() if isinstance(mesh, pf.Mesh)}
    # A glTF node with several materials holds an unnamed mesh for each.
    part_of: dict[pf.Node, pf.Node] = {mesh: mesh if mesh.name else mesh.parent or mesh for mesh in own}
    sliders = {part: pf.Manipulator(plane=(0, 1, 0), rotate=False, scale=False) for part in part_of.values()}
    chosen: set[pf.Node] = set()

    def hover(hovered: pf.Node | None = None) -> None:
        for part in sliders:
            part.outline = SKY if part is hovered else None
        status.text = (hovered and hovered.name) or f"{len(chosen)} selected"

    def choose(nodes: Iterable[pf.Node], more: bool) -> None:
        if not more:
            chosen.clear()
        chosen.update(part_of[node] for node in nodes if node in part_of)
        for mesh, material in own.items():
            mesh.material = material.copy(color=GOLD) if part_of[mesh] in chosen else material
        status.text = f"{len(chosen)} selected"

    def arm(armed: bool) -> None:
        lasso.enabled, button.background = armed, GOLD if armed else "white"
        for slider in sliders.values():
            slider.enabled = not armed  # so a loop can start on a part too

    def finish(selection: pf.Selection) -> None:
        arm(False)
        choose(selection, "shift" in selection.modifiers)

    for part, slider in sliders.items():
        part.attach(slider)
    model.on("pointer_over").subscribe(lambda event: hover(part_of.get(event.target)))
    model.on("pointer_leave").subscribe(lambda _: hover())
    scene.on("click").subscribe(lambda event: choose([event.target], "shift" in event.modifiers))
    scene.on("pointer_down").subscribe(ripple(app))
    button.on("click").subscribe(lambda _: arm(not lasso.enabled))
    lasso.selected.subscribe(finish)
