"""A field for one line of text, made of the focus and a `StringSensor`. Units are logical pixels."""

import pickframe as pf

from ._hud import BUTTON_HEIGHT, GOLD, INK, PADDING, SLATE, flat

WIDTH, BORDER, TEXT_SIZE = 280, 2, 20
MOST_CHARACTERS = 40
CARET_INSET = 4  # a label has a margin round its text


class TextField(pf.Mesh):
    """A press begins an edit. Enter or a press elsewhere ends it, and Escape takes it back."""

    def __init__(self, app: pf.App, caption: str, text: str) -> None:
        super().__init__(pf.plane(WIDTH, BUTTON_HEIGHT), flat(SLATE), name="field", focusable=True)
        self.app = app
        self.text_before_edit = text

        self.add(pf.Mesh(pf.plane(WIDTH - 2 * BORDER, BUTTON_HEIGHT - 2 * BORDER), flat("white"), pickable=False))
        prompt = self.add_label(caption, 15, "#5d6888", left=PADDING - WIDTH / 2)
        self.label = self.add_label(text, TEXT_SIZE, INK, left=prompt.translation[0] + prompt.extent[0])
        self.label.name = "name"
        self.caret = self.add(pf.Mesh(pf.plane(2, TEXT_SIZE + 4), flat(INK), name="caret", pickable=False))
        self.caret.visible = False

        # A working sensor hears the keys while nothing has the focus too, so it is enabled only during an edit.
        self.sensor = self.attach(pf.StringSensor(enabled=False))
        self.sensor.entered_text.subscribe(self.show)
        self.on("focus").subscribe(lambda _: self.begin_edit())
        self.on("blur").subscribe(lambda _: self.end_edit())
        self.on("key_down").subscribe(self.press_key)

    def add_label(self, text: str, size: float, color: str, left: float) -> pf.Label:
        label = pf.Label(text, size=size, color=color, anchor=(0, 0.5), translation=(left, 0, 0), pickable=False)
        return self.add(label)

    def begin_edit(self) -> None:
        self.text_before_edit = self.label.text
        self.material.color = GOLD
        self.caret.visible = True
        self.sensor.enabled = True
        self.show(self.label.text)

    def end_edit(self) -> None:
        self.material.color = SLATE
        self.caret.visible = False
        self.show(self.label.text.strip() or self.text_before_edit)
        self.sensor.enabled = False

    def press_key(self, event: pf.KeyEvent) -> None:
        if event.key == "Escape":
            self.show(self.text_before_edit)
        if event.key in ("Enter", "Escape"):
            self.app.focus = None

    def show(self, text: str) -> None:
        """Show as much of the text as fits, with the caret after it."""
        self.label.text = text[:MOST_CHARACTERS]
        while self.end_of_text() > WIDTH / 2 - PADDING:
            self.label.text = self.label.text[:-1]
        self.sensor.text = self.label.text
        self.caret.translation = (self.end_of_text() - CARET_INSET, 0, 0)

    def end_of_text(self) -> float:
        return float(self.label.translation[0] + self.label.extent[0])
