"""What `pickframe view` shows: a model to name, fly round, measure and animate."""

from typing import NamedTuple

import numpy as np

import pickframe as pf

from ._hud import GOLD, INK, SLATE, Hud
from ._model_stage import GEARBOX, Y_UP, Stage, Workbench
from ._parts import name_of, part_of, shortened
from ._player import Menu, Player
from ._ruler import Ruler

HOVERED, CHOSEN = "#ff9e26", "#33ccff"
ELEMENTS: dict[type, str] = {pf.Instances: "instance", pf.Points: "point", pf.Lines: "segment"}
BAR_WIDTH, BAR_HEIGHT = 240, 8  # in logical pixels


def build(app: pf.App) -> None:
    Viewer(app, Workbench(app, pf.load(GEARBOX)))


def view(app: pf.App, model: pf.Node, up: tuple[float, float, float] = Y_UP) -> "Viewer":
    """Show any model, in its own light."""
    return Viewer(app, Stage(app, model, up))


class Part(NamedTuple):
    """A node, or one instance, point or segment of it."""

    node: pf.Node
    element: int | None

    def describe(self, name: str) -> str:
        return name if self.element is None else f"{name}, {ELEMENTS[type(self.node)]} {self.element}"


def part_at(event: pf.PointerEvent) -> Part | None:
    if event.instance is not None:
        return Part(event.target, event.instance)
    return Part(part_of(event.target), None) if isinstance(event.target, pf.Mesh) else None


class Viewer:
    """Each action changes the state, and then `refresh` shows that state."""

    def __init__(self, app: pf.App, stage: Stage) -> None:
        self.announcements = pf.Stream[str]()
        """The name of each part that is pointed at, and of each animation that is chosen."""

        self.scene = app.scene
        self.stage = stage
        model = stage.model

        self.hovered: list[Part] = []  # once for each pointer
        self.chosen: Part | None = None
        self.outlined: list[pf.Node] = []
        self.is_measuring = False
        self.is_choosing = False

        self.hud = Hud(app)
        self.ruler = Ruler(app, model, self.hud)
        self.player = Player(app, [animation for animation in model.animations if animation.duration])
        self.menu = Menu(self.hud, self.player, self.play)
        self.add_buttons()

        model.on("pointer_over", "pointer_out").subscribe(self.hover)
        app.scene.on("click").subscribe(self.click)
        app.scene.on("double_click").subscribe(self.fly)
        if self.player.animations:
            self.player.choose(0, fade=0)
        self.refresh()

    def add_buttons(self) -> None:
        self.hud.add_button("reset", self.reset)
        self.hud.add_button("measure", self.toggle_measuring)
        if self.player.animations:
            self.hud.add_button("pause", self.toggle_playing)
        if len(self.player.animations) > 1:
            self.hud.add_button("animations", self.toggle_menu)
            self.scene.on("key_down").filter(lambda event: event.key == " ").subscribe(lambda _: self.play_next())

    def reset(self) -> None:
        self.stage.reset_view()
        self.chosen = None
        self.refresh()

    def hover(self, event: pf.PointerEvent) -> None:
        part = part_at(event)
        if part and event.type == "pointer_over":
            self.hovered.append(part)
            self.announcements.emit(part.describe(name_of(part.node)))
        elif part in self.hovered:
            self.hovered.remove(part)
        self.refresh()

    def click(self, event: pf.PointerEvent) -> None:
        """A click on nothing, or on the chosen part, clears the choice."""
        if self.is_choosing:
            self.is_choosing = False
        elif self.is_measuring:
            self.ruler.add_end(event)
        else:
            part = part_at(event)
            self.chosen = None if part == self.chosen else part
        self.refresh()

    def fly(self, event: pf.PointerEvent) -> None:
        """Fill the view with a part, or from the background with the whole model."""
        if self.is_measuring:
            return
        self.chosen = part_at(event)
        if self.chosen and self.chosen.element is not None and event.hit:
            self.fly_towards(event.hit)
        else:
            self.stage.controls.fly_to(self.chosen.node if self.chosen else self.stage.model)
        self.refresh()

    def fly_towards(self, hit: pf.Hit) -> None:
        """One element of many has no bounds of its own, so a small box stands in for it."""
        stand_in = self.scene.add(pf.Mesh(pf.box(), translation=hit.point, scale=hit.distance / 6))
        self.stage.controls.fly_to(stand_in)
        self.scene.remove(stand_in)

    def toggle_measuring(self) -> None:
        """A model holds still while it is measured."""
        self.is_measuring = not self.is_measuring
        self.is_choosing = False
        self.chosen = None
        self.player.pause()
        self.refresh()

    def toggle_playing(self) -> None:
        if self.player.is_playing:
            self.player.pause()
        else:
            self.player.resume()
            self.is_measuring = False
        self.refresh()

    def toggle_menu(self) -> None:
        self.is_choosing = not self.is_choosing
        self.is_measuring = False
        self.refresh()

    def play_next(self) -> None:
        self.play((self.player.index + 1) % len(self.player.animations))

    def play(self, index: int) -> None:
        self.player.choose(index)
        self.announcements.emit(f"playing {self.player.title(index)}")
        self.is_choosing = False
        self.is_measuring = False
        self.chosen = None
        self.refresh()

    def refresh(self) -> None:
        parts = [self.chosen, *self.hovered] if self.chosen else self.hovered
        self.outline(parts)

        if self.is_measuring:
            self.ruler.prompt()
        elif self.is_choosing:
            self.hud.say("{Tap} an animation to play it.")
            self.hud.report("")
        else:
            self.say_how()
            self.hud.report(self.status(parts))
        if self.ruler.ends and not self.is_measuring:
            self.ruler.clear()
        self.menu.show(self.is_choosing)

        is_lit = {"measure": self.is_measuring, "pause": not self.player.is_playing, "animations": self.is_choosing}
        for name, button in self.hud.buttons.items():
            button.light(is_lit.get(name, False))
        if self.player.animations:
            self.hud.buttons["pause"].label.text = "Pause" if self.player.is_playing else "Play"

    def outline(self, parts: list[Part]) -> None:
        for node in self.outlined:
            node.outline = node.outlined = None
        self.outlined = [part.node for part in parts]
        for node in self.outlined:
            node.outline = CHOSEN if self.chosen and node is self.chosen.node else HOVERED
            node.outlined = [part.element for part in parts if part.node is node and part.element is not None] or None

    def say_how(self) -> None:
        space = "Space plays the next animation." if len(self.player.animations) > 1 else ""
        self.hud.say(
            "{Tap} a part for its name, or twice to fly to it. Drag to look around.",
            mouse=f"The wheel zooms. {space}",
            touch="Pinch to zoom.",
        )

    def status(self, parts: list[Part]) -> str:
        """The name of the latest part, or else of the animation."""
        if parts:
            return parts[-1].describe(shortened(name_of(parts[-1].node)))
        return shortened(self.player.title(self.player.index)) if self.player.animations else ""


class ProgressBar:
    """Shows how far a load has come, in a view of its own."""

    def __init__(self, app: pf.App) -> None:
        self.app = app
        self.view = app.add_view(pf.Scene(pf.ScreenCamera(), background=INK))
        self.node = self.view.scene.add(pf.Node())
        self.label = self.node.add(pf.Label("", size=20, translation=(0, -28, 0)))
        self.bar = self.node.add(pf.Lines([], BAR_HEIGHT, material=pf.Material(layered=True)))

    def show(self, fraction: float) -> None:
        left, reached, right = (np.array((0, fraction, 1)) - 0.5) * BAR_WIDTH
        self.bar.positions = [((reached, 0), (right, 0)), ((left, 0), (reached, 0))]
        self.bar.colors = [SLATE, GOLD]
        self.label.text = f"Loading {fraction:.0%}"
        self.node.translation = (self.app.size[0] / 2, self.app.size[1] / 2, 0)
