"""Mark a model's faces and a scan's points with a lasso, a brush or a pen, and undo."""

import numpy as np

import pickframe as pf

from . import _yard
from ._ripple import ripple
from ._toolbar import INK, Toolbar

GOLD = "#ffc83d"
HANDS = ("mouse", "touch")  # the devices that use the chosen tool; a pen always paints

TOOL_HINTS = {
    "lasso": "Draw a loop round what you want to {verb}.",
    "brush": "Drag over what you want to {verb}.",
    "turn": "Drag to turn the view.",
}
DEVICE_HINTS = {
    "mouse": "The right button pans, and the wheel zooms.",
    "touch": "Two fingers pan and zoom.",
}
PEN_HINT = "Paint with the pen to {verb}. Its eraser unmarks.\nPress harder for a wider stroke."


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = INK
    scene.camera = pf.PerspectiveCamera(35, translation=(0, 9, 10.5))
    scene.camera.look_at((0, 0, 0))
    scene.camera.add(pf.DirectionalLight(intensity=0.6))
    scene.add(pf.AmbientLight(intensity=0.25))
    scene.attach(pf.OrbitControls(devices=HANDS))
    scene.on("pointer_down").subscribe(ripple(app))

    positions, colors = _yard.scan()
    scan = scene.add(pf.Points(positions, colors=colors, name="scan"))
    model = scene.add(pf.Mesh(_yard.knot(), name="model"))

    def arrange(size: tuple[float, float]) -> None:
        width, height = size
        if width > height:
            model.translation, scan.translation = (-2.8, 0.6, 0), (1.6, 0, 0)
            scene.camera.min_aspect = 1.2
        else:
            model.translation, scan.translation = (0, 1.6, -3.2), (0, 0, 1.4)
            scene.camera.min_aspect = 0.75
        scan.size = max(min(size) / 80, 2)  # in pixels, and so large that the roof has no gaps

    app.resized.start_with(app.size).subscribe(arrange)
    Tools(app, Marks(model, scan))


class Marks:
    """Which faces and points are marked, and the strokes that marked them."""

    def __init__(self, model: pf.Mesh, scan: pf.Points) -> None:
        self.model, self.scan = model, scan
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
        self.faces[:] = self.points[:] = False
        self.model.face_colors = None
        self.scan.colors = self.scan_colors
        for stroke, erase in self.history:
            self.paint(stroke, erase)


class Tools:
    """The lasso, the brush and the pen, with the buttons that choose them and the words that explain them."""

    def __init__(self, app: pf.App, marks: Marks) -> None:
        self.marks = marks
        self.tool = "lasso"
        self.erase = self.through = False
        self.device = ""  # the one that was used last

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

        self.toolbar = Toolbar(app, ["lasso", "brush", "turn", "erase", "through", "undo"])
        self.toolbar.node.on("click").subscribe(lambda event: self.command(event.target.name))
        pointers.merge(self.toolbar.node.on("pointer_down")).subscribe(self.notice_device)
        self.refresh()

    def erases(self, stroke: pf.Selection) -> bool:
        return self.erase or stroke.button == "eraser"

    def finish(self, stroke: pf.Selection) -> None:
        self.marks.finish(stroke, self.erases(stroke))
        self.refresh()

    def command(self, name: str | None) -> None:
        if name in TOOL_HINTS:
            self.tool = name
        elif name == "erase":
            self.erase = not self.erase
        elif name == "through":
            self.through = not self.through
        elif name == "undo":
            self.marks.undo()
        self.refresh()

    def notice_device(self, event: pf.PointerEvent) -> None:
        if event.device != self.device:
            self.device = event.device
            if self.device == "pen":
                self.tool = "turn"  # the pen does the marking, which frees the other hand
            self.refresh()

    def hint(self) -> str:
        if self.device == "pen":
            job, camera = PEN_HINT, "A finger turns the view." if self.tool == "turn" else ""
        else:
            job, camera = TOOL_HINTS[self.tool], DEVICE_HINTS.get(self.device, "")
        roof = "Through reaches the ground under the roof." if self.through else "What the roof hides is left alone."
        lines = job.format(verb="unmark" if self.erase else "mark"), camera, roof
        return "\n".join(line for line in lines if line)

    def refresh(self) -> None:
        self.lasso.enabled = self.tool == "lasso"
        self.brush.enabled = self.tool == "brush"
        self.lasso.through = self.brush.through = self.pen.through = self.through

        self.toolbar.light({self.tool: True, "erase": self.erase, "through": self.through})
        self.toolbar.buttons["undo"].alpha = 1 if self.marks.history else 0.4
        self.toolbar.hint.text = self.hint()
        self.toolbar.tally.text = f"{self.marks.faces.sum():,} faces, {self.marks.points.sum():,} points"
