"""An editor: move, turn and scale parts with a gizmo, cut a section, measure, undo and redo."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import pickframe as pf

from ._hud import GOLD, Hud
from ._model_stage import GEARBOX, Workbench
from ._parts import name_of, part_of, shortened
from ._ruler import Ruler
from ._section import Section

MODES = {"translate": "Move", "rotate": "Turn", "scale": "Scale"}  # the gizmo's, each with the word on its button
KEYS = {"w": "translate", "e": "rotate", "r": "scale", "s": "section", "m": "measure"}
KEYS_HINT = "Keys: W moves, E turns, R scales, S cuts, M measures and Control+Z undoes."


def build(app: pf.App, path: Path = GEARBOX) -> None:
    """`path` may be any model."""
    Editor(app, pf.load(path))


class Editor:
    """Each action changes the state, and then `refresh` shows that state."""

    def __init__(self, app: pf.App, model: pf.Node) -> None:
        self.bench = Workbench(app, model)
        for mesh in model.walk():
            if isinstance(mesh, pf.Mesh):
                mesh.material.double_sided = True  # a cut shows the insides

        self.hud = Hud(app)
        self.section = app.scene.add(Section(self.bench.bounds))
        self.ruler = Ruler(app, model, self.hud)
        self.gizmo = app.scene.add(pf.Gizmo())

        self.mode = "translate"
        self.is_measuring = False
        self.selected: pf.Node | None = None
        self.done: list[pf.GizmoChange] = []
        self.undone: list[pf.GizmoChange] = []

        self.actions: dict[str, Callable[[], None]] = {
            **{mode: partial(self.set_mode, mode) for mode in MODES},
            "section": self.toggle_section,
            "measure": self.toggle_measuring,
            "undo": self.undo,
            "redo": self.redo,
            "reset view": self.bench.reset_view,
        }
        for name in self.actions:
            self.hud.add_button(name, partial(self.perform, name), MODES.get(name))

        for tool in (self.gizmo, self.section.slides):
            tool.changed.subscribe(lambda _: self.cut())
            tool.finished.subscribe(self.remember)
        app.scene.on("click").subscribe(self.click)
        app.scene.on("key_down").map(action_for).filter(bool).subscribe(self.perform)
        self.refresh()

    def perform(self, action: str) -> None:
        self.actions[action]()
        self.refresh()

    def click(self, event: pf.PointerEvent) -> None:
        is_on_knob = self.section in pf.lineage(event.target)
        if self.is_measuring:
            if not is_on_knob:
                self.ruler.add_end(event)
        elif is_on_knob:
            self.select(self.section)
        elif event.hit is None:
            self.select(None)
        elif event.hit.joint:
            self.select(self.bench.model)  # a skin moves only with its joints
        else:
            self.select(part_of(event.target))
        self.refresh()

    def select(self, node: pf.Node | None) -> None:
        if self.selected:
            self.selected.outline = None
        self.selected = node
        if node and node is not self.section:
            node.outline = GOLD

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.is_measuring = False
        self.ruler.clear()

    def toggle_measuring(self) -> None:
        self.is_measuring = not self.is_measuring
        self.ruler.clear()
        self.select(None)

    def toggle_section(self) -> None:
        if not self.section.rim.count:  # later it comes back where it was left
            self.section.face(self.bench.camera.translation)
        self.section.visible = not self.section.visible
        self.select(None)

    def cut(self) -> None:
        """Clip away what lies on the section's +Z side."""
        plane = -np.linalg.inv(self.section.world_matrix)[2]
        self.bench.model.clip_planes = [plane] if self.section.visible else []

    def remember(self, change: pf.GizmoChange) -> None:
        if not change.cancelled:
            self.done.append(change)
            self.undone.clear()
        self.refresh()

    def undo(self) -> None:
        if self.done:
            change = self.done.pop()
            change.undo()
            self.undone.append(change)
            self.reveal(change)

    def redo(self) -> None:
        if self.undone:
            change = self.undone.pop()
            change.redo()
            self.done.append(change)
            self.reveal(change)

    def reveal(self, change: pf.GizmoChange) -> None:
        """Let the user see what an undo or a redo has moved."""
        self.ruler.clear()  # its ends may no longer be on the model
        if change.target is self.section:
            self.section.visible = True

    def refresh(self) -> None:
        self.cut()
        has_no_size = self.selected is self.section
        self.gizmo.target = self.selected
        self.gizmo.mode = "translate" if has_no_size and self.mode == "scale" else self.mode

        buttons = self.hud.buttons
        for mode in MODES:
            buttons[mode].light(mode == self.gizmo.mode and not self.is_measuring)
        buttons["section"].light(self.section.visible)
        buttons["measure"].light(self.is_measuring)
        buttons["undo"].dim(not self.done)
        buttons["redo"].dim(not self.undone)

        if self.is_measuring:
            self.ruler.prompt()
        else:
            self.hud.say(self.hint(), mouse=KEYS_HINT)
            self.hud.report(self.selected_name())

    def hint(self) -> str:
        if self.selected:
            return f"Drag a handle to {MODES[self.gizmo.mode].lower()} it."
        if self.section.visible:
            return "Drag Slide to move the cut, or {tap} it for handles."
        return "{Tap} a part to edit it. Drag to look around."

    def selected_name(self) -> str:
        if self.selected is self.section:
            return "The cut"
        if self.selected is self.bench.model:
            return "The whole model"
        return shortened(name_of(self.selected)) if self.selected else ""


def action_for(event: pf.KeyEvent) -> str:
    """The action that a key asks for, or "". Other programs' shortcuts, such as Control+S, ask for none."""
    key = event.key.lower()
    if "alt" in event.modifiers:
        return ""
    if "control" in event.modifiers or "meta" in event.modifiers:
        return {"z": "redo" if "shift" in event.modifiers else "undo", "y": "redo"}.get(key, "")
    return KEYS.get(key, "")
