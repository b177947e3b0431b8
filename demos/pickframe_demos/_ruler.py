"""The ruler that the editor and the viewer share."""

import math

import numpy as np

import pickframe as pf

from ._hud import GOLD, INK, Hud

PROMPTS = (
    "{Tap} the point to measure from. It snaps to corners and edges.",
    "{Tap} the point to measure to.",
    "{Tap} again to start a new measurement.",
)
FEATURES = {"vertex": "a corner", "edge": "an edge", None: "a surface"}


class Ruler:
    """Measures between two points of a model, in the model's units, and prompts for each."""

    def __init__(self, app: pf.App, model: pf.Node, hud: Hud) -> None:
        self.app = app
        self.model = model
        self.hud = hud
        self.ends: list[pf.Hit] = []

        on_top = pf.Material(on_top=True)
        self.node = app.scene.add(pf.Node(name="ruler", pickable=False))
        self.line = self.node.add(pf.Lines([], 3, GOLD, on_top))
        self.dots = self.node.add(pf.Points([], 12, GOLD, on_top, name="ends"))
        self.pin = self.node.add(pf.Pin())
        self.label = self.pin.add(pf.Label("", size=20, color=INK, background="white", name="distance"))
        self.label.translation = (0, 26, 0)
        self.label.material.on_top = True
        self.clear()

    def clear(self) -> None:
        self.ends = []
        self.draw()

    def add_end(self, click: pf.PointerEvent) -> None:
        """Take the corner or edge that is near a click, or else the surface. A third point starts afresh."""
        for hit in (self.app.snap(*click.position), click.hit):
            if hit and self.model in pf.lineage(hit.node):  # a button's corner may be nearer than the model's
                self.ends = [*self.ends, hit] if len(self.ends) == 1 else [hit]
                self.draw()
                return

    def draw(self) -> None:
        points = [end.point for end in self.ends]
        self.dots.positions = points
        self.line.visible = self.pin.visible = len(points) == 2
        if len(points) == 2:
            self.line.positions = points
            self.pin.translation = np.mean(points, axis=0)
            self.label.text = np.format_float_positional(math.dist(*points), 4, fractional=False, trim="-")

    def prompt(self) -> None:
        """Say what to do next, and what has been measured so far."""
        self.hud.say(PROMPTS[len(self.ends)])
        match [FEATURES[end.feature] for end in self.ends]:
            case [first, second]:
                self.hud.report(f"{self.label.text} from {first} to {second}")
            case [first]:
                self.hud.report(f"From {first}")
            case _:
                self.hud.report("")
