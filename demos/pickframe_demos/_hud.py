"""The overlay that every demo has: a hint at the top, and a status line and buttons at the bottom.

It is laid out in logical pixels, so its text and buttons are as large on a phone as on a desktop.
"""

from collections.abc import Callable

import pickframe as pf

INK, SLATE, GOLD, SKY = "#1b2233", "#39435c", "#ffc23d", "#8fe3ff"
SHADE = "#10141f"
IDS_HINT = "This is the ID pass: each thing that can be hit has a colour of its own."
TEXT_SIZE, BUTTON_HEIGHT, LEAST_BUTTON_WIDTH, PADDING, GAP = 16, 44, 64, 8, 6  # in logical pixels

Rect = tuple[float, float, float, float]


def whole_window(width: float, height: float) -> Rect:
    return 0, 0, width, height


def flat(color: str) -> pf.Material:
    """One even colour for a button or a card, on which a child such as a label shows."""
    return pf.Material(color, unlit=True, layered=True)


class Button(pf.Mesh):
    """A rectangle with a word on it, large enough for a finger."""

    def __init__(self, name: str, text: str) -> None:
        label = pf.Label(text, size=TEXT_SIZE, pickable=False)
        width = max(label.extent[0] + 2 * PADDING, LEAST_BUTTON_WIDTH)
        super().__init__(pf.plane(width, BUTTON_HEIGHT), flat(SLATE), name=name)
        self.label = self.add(label)
        self.width = width

    def light(self, is_on: bool) -> None:
        self.material.color = GOLD if is_on else SLATE
        self.label.color = INK if is_on else "white"

    def dim(self, is_dim: bool) -> None:
        """Show that a press would do nothing just now."""
        self.label.alpha = 0.35 if is_dim else 1


class Hud:
    """Tells the user what to do with the device in hand. `area` gives the part of the window to lay it out in."""

    def __init__(self, app: pf.App, area: Callable[[float, float], Rect] = whole_window) -> None:
        self.app = app
        self.area = area
        self.device: str | None = None
        self.words = ""
        self.words_by_device: dict[str, str] = {}
        self.buttons: dict[str, Button] = {}

        self.scene = app.add_view(pf.Scene(pf.ScreenCamera(), name="buttons")).scene
        # Presses go through an overlay that is not pickable, and its text still shows over the ID pass.
        self.captions = app.add_view(pf.Scene(pf.ScreenCamera(), name="captions", pickable=False)).scene
        self.hint = self.add_line("hint", "white", anchor=(0.5, 0))
        self.status = self.add_line("status", GOLD, anchor=(0.5, 1))
        self.ids_button = self.add_ids_button()

        app.events.subscribe(self.notice)
        app.resized.start_with(app.size).subscribe(lambda _: self.lay_out())

    def say(self, words: str, **words_by_device: str) -> None:
        """Set the hint. `{Tap}` and `{tap}` become the device's own verb, and `mouse=`, `touch=` or `pen=` is added."""
        self.words = words
        self.words_by_device = words_by_device
        self.show_hint()

    def report(self, text: str) -> None:
        """Set the status line."""
        self.fit(self.status, text)

    def add_button(self, name: str, action: Callable[[], None], text: str | None = None) -> Button:
        button = self.buttons[name] = self.scene.add(Button(name, text or name.capitalize()))
        button.on("click").subscribe(lambda _: action())
        self.lay_out()
        return button

    def add_line(self, name: str, color: str, anchor: tuple[float, float]) -> pf.Label:
        line = pf.Label("", size=TEXT_SIZE, color=color, background=SHADE, anchor=anchor, name=name)
        return self.captions.add(line)

    def add_ids_button(self) -> Button:
        """The ID pass hides what buttons say, so this one is held and not switched: letting go is the way back."""
        button = self.scene.add(Button("ids", "Hold for IDs"))
        sensor = button.attach(pf.TouchSensor())
        sensor.is_active.subscribe(self.show_ids)
        return button

    def show_ids(self, is_shown: bool) -> None:
        self.app.show_ids = is_shown
        self.show_hint()

    def notice(self, event: pf.Event) -> None:
        if isinstance(event, pf.KeyEvent) and event.type == "key_down" and event.key == "F2":
            self.show_ids(not self.app.show_ids)
        if isinstance(event, pf.PointerEvent) and event.type in ("pointer_down", "pointer_move"):
            if event.device != self.device:
                self.device = event.device
                self.show_hint()
            if event.type == "pointer_down":
                self.ripple(event.position)

    def ripple(self, position: tuple[float, float]) -> None:
        """Show where a press landed, even if nothing there answers it."""
        # A log leaves out an overlay that comes and goes and cannot be picked, so no test depends on a ripple.
        view = self.app.add_view(pf.Scene(pf.ScreenCamera(), name="ripple", pickable=False))
        disc = view.scene.add(pf.Points([position], size=20, alpha=0.25))
        fade = self.app.tween(disc, 0.4, easing="ease_out", size=80, alpha=0)
        fade.finished.subscribe(lambda _: self.app.remove_view(view))

    def show_hint(self) -> None:
        verb = {None: "tap or click", "mouse": "click"}.get(self.device, "tap")
        words = f"{self.words} {self.words_by_device.get(self.device or '', '')}".strip()
        self.fit(self.hint, IDS_HINT if self.app.show_ids else words.format(tap=verb, Tap=verb.capitalize()))

    def fit(self, line: pf.Label, text: str) -> None:
        """A line is as wide as its text, and wraps only when the area is narrower."""
        room = max(self.area(*self.app.size)[2] - 2 * GAP, LEAST_BUTTON_WIDTH)
        line.text = text
        line.visible = bool(text)
        line.width = None
        if line.extent[0] > room:
            line.width = room

    def lay_out(self) -> None:
        left, top, width, height = self.area(*self.app.size)
        middle = left + width / 2

        bottom = top + height - GAP
        for row in reversed(rows_of([*self.buttons.values(), self.ids_button], width - GAP)):
            x = middle - width_of(row) / 2
            for button in row:
                button.translation = (x + (button.width + GAP) / 2, bottom - BUTTON_HEIGHT / 2, 0)
                x += button.width + GAP
            bottom -= BUTTON_HEIGHT + GAP

        self.hint.translation = (middle, top + GAP, 0)
        self.status.translation = (middle, bottom, 0)
        for line in (self.hint, self.status):
            self.fit(line, line.text)


def rows_of(buttons: list[Button], width: float) -> list[list[Button]]:
    """Break a list of buttons into rows, as words are broken into lines."""
    rows: list[list[Button]] = []
    for button in buttons:
        if rows and width_of([*rows[-1], button]) <= width:
            rows[-1].append(button)
        else:
            rows.append([button])
    return rows


def width_of(row: list[Button]) -> float:
    return sum(button.width + GAP for button in row)
