"""A gearbox to take apart: select its parts, slide them about, and lasso several."""

from collections.abc import Iterable
from pathlib import Path

import pickframe as pf

from ._hud import GOLD, SKY, Hud
from ._model_stage import GEARBOX, Workbench
from ._parts import name_of, part_of, shortened

FIXED = {"Base plate"}  # the names of the parts that are neither selected nor moved, so that a drag there orbits


def build(app: pf.App, path: Path = GEARBOX) -> None:
    """`path` may be any model of named meshes."""
    Assembly(app, pf.load(path))


class Assembly:
    """A model whose parts slide on the level. The selected ones are gold."""

    def __init__(self, app: pf.App, model: pf.Node) -> None:
        self.bench = Workbench(app, model)

        meshes = [node for node in model.walk() if isinstance(node, pf.Mesh) and name_of(node) not in FIXED]
        self.materials = {mesh: mesh.material for mesh in meshes}
        self.homes = {part: part.translation for part in map(part_of, meshes)}
        self.sliders = [part.attach(pf.Manipulator(plane=(0, 1, 0), rotate=False, scale=False)) for part in self.homes]
        self.selected: set[pf.Node] = set()
        self.hovered: pf.Node | None = None

        self.lasso = app.scene.attach(pf.Lasso(color=GOLD))
        self.lasso.selected.subscribe(self.finish_lasso)

        self.hud = Hud(app)
        self.hud.add_button("lasso", lambda: self.arm_lasso(not self.lasso.enabled))
        self.hud.add_button("reset", self.reset)
        self.arm_lasso(False)

        model.on("pointer_over").subscribe(lambda event: self.hover(part_of(event.target)))
        model.on("pointer_leave").subscribe(lambda _: self.hover(None))
        app.scene.on("click").subscribe(lambda event: self.select([event.target], "shift" in event.modifiers))

    def hover(self, part: pf.Node | None) -> None:
        if self.hovered:
            self.hovered.outline = None
        self.hovered = part if part in self.homes else None
        if self.hovered:
            self.hovered.outline = SKY
            self.hud.report(shortened(name_of(self.hovered)))
        else:
            self.report_selection()

    def select(self, nodes: Iterable[pf.Node], keep_others: bool = False) -> None:
        if not keep_others:
            self.selected.clear()
        self.selected.update(part_of(node) for node in nodes if node in self.materials)
        for mesh, material in self.materials.items():
            mesh.material = material.copy(color=GOLD) if part_of(mesh) in self.selected else material
        self.report_selection()

    def report_selection(self) -> None:
        match list(self.selected):
            case []:
                self.hud.report("")
            case [part]:
                self.hud.report(f"{shortened(name_of(part))} is selected")
            case parts:
                self.hud.report(f"{len(parts)} parts are selected")

    def arm_lasso(self, is_armed: bool) -> None:
        self.lasso.enabled = is_armed
        for slider in self.sliders:
            slider.enabled = not is_armed  # so that a loop can start on a part too

        self.hud.buttons["lasso"].light(is_armed)
        if is_armed:
            self.hud.say("Draw a loop round the parts to select.")
        else:
            self.hud.say(
                "{Tap} a part to select it, or drag it away. Drag elsewhere to look around.",
                mouse="Shift selects more.",
                touch="Pinch to zoom.",
            )

    def finish_lasso(self, selection: pf.Selection) -> None:
        self.arm_lasso(False)
        self.select(selection, "shift" in selection.modifiers)

    def reset(self) -> None:
        for part, home in self.homes.items():
            part.translation = home
        self.select([])
        self.bench.reset_view()
