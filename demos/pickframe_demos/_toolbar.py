"""Buttons that are large enough for a finger at any size of window, with a hint and a tally."""

import math

import pickframe as pf

INK, SLATE, BLUE = "#10141f", "#39435c", "#2f6fde"
BUTTON_WIDTH, BUTTON_HEIGHT, GAP = 74, 44, 6  # in logical pixels


class Toolbar:
    """A hint at the top of the window, and a tally and buttons at the bottom. Clicks on those bubble to `node`."""

    def __init__(self, app: pf.App, names: list[str]) -> None:
        overlay = app.add_view(pf.Scene(pf.ScreenCamera())).scene
        self.hint = overlay.add(pf.Label("", size=17, anchor=(0.5, 0), background=INK, name="hint", pickable=False))
        self.node = overlay.add(pf.Node())
        self.tally = self.node.add(pf.Label("", size=17, background=INK, name="tally", pickable=False))
        self.buttons = {name: self.add_button(name) for name in names}
        app.resized.start_with(app.size).subscribe(self.lay_out)

    def add_button(self, name: str) -> pf.Mesh:
        material = pf.Material(SLATE, unlit=True, layered=True)
        button = self.node.add(pf.Mesh(pf.plane(BUTTON_WIDTH, BUTTON_HEIGHT), material, name=name))
        button.add(pf.Label(name.title(), size=17, pickable=False))
        return button

    def light(self, is_on: dict[str, bool]) -> None:
        for name, button in self.buttons.items():
            button.material.color = BLUE if is_on.get(name) else SLATE

    def lay_out(self, size: tuple[float, float]) -> None:
        """The buttons take one row if it fits, and otherwise two."""
        width, height = size
        across, down = BUTTON_WIDTH + GAP, BUTTON_HEIGHT + GAP
        rows = 1 if width >= len(self.buttons) * across else 2
        columns = math.ceil(len(self.buttons) / rows)
        for place, button in enumerate(self.buttons.values()):
            row, column = divmod(place, columns)
            button.translation = ((column - (columns - 1) / 2) * across, (row + 1) * down - GAP, 0)
        self.node.translation = (width / 2, height - rows * down - 28, 0)
        self.hint.translation = (width / 2, 8, 0)
        self.hint.width = min(max(width - 8, 100), 400)
