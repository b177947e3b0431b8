"""Mark a model's faces and a scan's points with a lasso, a brush or a pen, and undo."""

from functools import partial

import numpy as np

import pickframe as pf

from . import _yard
from ._hud import GOLD, INK, Hud

HANDS = ("mouse", "touch")  # the devices that use the chosen tool; a pen always paints

TOOL_HINTS = {
    "lasso": "Draw a loop round what you want to {verb}. {roof}",
    "brush": "Drag over what you want to {verb}. {roof}",
    "turn": "Drag to turn the view. Choose Lasso or Brush to {verb}.",
}
PEN_HINT = "Paint with the pen to {verb}. Its eraser unmarks. Press harder for a wider stroke. {roof}"


def build(app: pf.App) -> None:
    scene = app.scene
    set_stage(scene)

    positions, colors = _yard.scan()
    scan = scene.add(pf.Points(positions, colors=colors, name="scan"))
    model = scene.add(pf.Mesh(_yard.knot(), name="model"))

    def arrange(size: tuple[float, float]) -> None:
        """The model is beside the scan in a wide window, and behind it in an upright one."""
        width, height = size
        if width > height:
            model.translation = (-2.8, 0.6, 0)
            scan.translation = (1.6, 0, 0)
            scene.camera.min_aspect = 1.2
        else:
            model.translation = (0, 1.6, -3.2)
            scan.translation = (0, 0, 1.4)
            scene.camera.min_aspect = max(0.75, 1.2 * width / max(height, 1))  # the model stays below the hint
        scan.size = max(min(size) / 80, 2)  # in pixels, and so large that the roof has no gaps

    app.resized.start_with(app.size).subscribe(arrange)
    Tools(app, Marks(model, scan))


def set_stage(scene: pf.Scene) -> None:
    scene.background = INK
    scene.camera = pf.PerspectiveCamera(35, translation=(0, 9, 10.5))
    scene.camera.look_at((0, 0, 0))
    scene.attach(pf.OrbitControls(devices=HANDS))

    scene.camera.add(pf.DirectionalLight(intensity=0.6))
    scene.add(pf.AmbientLight(intensity=0.25))


class Marks:
    """Which faces and points are marked, and the strokes that marked them."""

    def __init__(self, model: pf.Mesh, scan: pf.Points) -> None:
        self.model = model
        self.scan = scan
        self.scan_colors = scan.colors
        self.faces = np.zeros(len(model.geometry.indices), bool)
        self.points = np.zeros(scan.count, bool)
        self.history: list[tuple[pf.Selection, bool]] = []

    def paint(self, selection: pf.Selection, erase: bool) -> None:
        """Recolour only what was selected."""
        if (faces := selection.get(self.model)) is not None:
            self.faces[faces] = not erase
            self.model.update(faces, face_colors="white" if erase else GOLD)
        if (points := selection.get(self.scan)) is not None:
            self.points[points] = not erase
            self.scan.update(points, colors=self.scan_colors[points] if erase else GOLD)

    def finish(self, stroke: pf.Selection, erase: bool) -> None:
        if stroke.cancelled:  # by Escape, or because the finger proved to be a palm
            self.repaint()
        elif stroke:
            self.paint(stroke, erase)
            self.history.append((stroke, erase))

    def undo(self) -> None:
        if self.history:
            self.history.pop()
            self.repaint()

    def repaint(self) -> None:
        """Start from nothing marked, and paint each stroke of the history."""
        self.faces[:] = False
        self.points[:] = False
        self.model.face_colors = None
        self.scan.colors = self.scan_colors
        for stroke, erase in self.history:
            self.paint(stroke, erase)


class Tools:
    """The lasso, the brush and the pen, with the buttons that choose them and the words that explain them."""

    def __init__(self, app: pf.App, marks: Marks) -> None:
        self.marks = marks
        self.tool = "lasso"
        self.erase = False
        self.through = False
        self.is_pen_in_use = False

        self.lasso = app.scene.attach(pf.Lasso(faces=True, devices=HANDS))
        self.brush = app.scene.attach(pf.Brush(20, faces=True, devices=HANDS))
        self.pen = app.scene.attach(pf.Brush(faces=True, devices="pen"))
        self.lasso.selected.subscribe(self.finish)
        for brush in (self.brush, self.pen):
            brush.selected.subscribe(lambda swept: marks.paint(swept, self.erases(swept)))
            brush.finished.subscribe(self.finish)

        pointers = app.scene.on("pointer_down", "pointer_move")
        pen_events = pointers.filter(lambda event: event.device == "pen")
        pf.route(pen_events.map(lambda event: 4 + 30 * event.pressure), self.pen, "radius")

        self.hud = Hud(app)
        for tool in TOOL_HINTS:
            self.hud.add_button(tool, partial(self.choose, tool))
        self.hud.add_button("erase", self.toggle_erase)
        self.hud.add_button("through", self.toggle_through)
        self.hud.add_button("undo", self.undo)

        pointers.merge(self.hud.scene.on("pointer_down")).subscribe(self.notice_pen)
        self.refresh()

    def erases(self, stroke: pf.Selection) -> bool:
        return self.erase or stroke.button == "eraser"

    def finish(self, stroke: pf.Selection) -> None:
        self.marks.finish(stroke, self.erases(stroke))
        self.refresh()

    def choose(self, tool: str) -> None:
        self.tool = tool
        self.refresh()

    def toggle_erase(self) -> None:
        self.erase = not self.erase
        self.refresh()

    def toggle_through(self) -> None:
        self.through = not self.through
        self.refresh()

    def undo(self) -> None:
        self.marks.undo()
        self.refresh()

    def notice_pen(self, event: pf.PointerEvent) -> None:
        is_pen = event.device == "pen"
        if is_pen != self.is_pen_in_use:
            self.is_pen_in_use = is_pen
            if is_pen:
                self.tool = "turn"  # the pen does the marking, which frees the other hand
            self.refresh()

    def refresh(self) -> None:
        self.lasso.enabled = self.tool == "lasso"
        self.brush.enabled = self.tool == "brush"
        for selector in (self.lasso, self.brush, self.pen):
            selector.through = self.through

        self.show_buttons()
        self.show_hint()
        self.hud.report(f"{self.marks.faces.sum():,} faces, {self.marks.points.sum():,} points")

    def show_buttons(self) -> None:
        buttons = self.hud.buttons
        for tool in TOOL_HINTS:
            buttons[tool].light(tool == self.tool)
        buttons["erase"].light(self.erase)
        buttons["through"].light(self.through)
        buttons["undo"].dim(not self.marks.history)

    def show_hint(self) -> None:
        job = PEN_HINT if self.is_pen_in_use else TOOL_HINTS[self.tool]
        verb = "unmark" if self.erase else "mark"
        roof = "Through reaches the ground under the roof." if self.through else "What the roof hides is left alone."
        self.hud.say(
            job.format(verb=verb, roof=roof),
            mouse="The right button pans, and the wheel zooms.",
            touch="Two fingers pan and zoom.",
            pen="A finger turns the view." if self.tool == "turn" else "",
        )
