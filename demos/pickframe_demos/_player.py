"""The viewer's animations: a player that can pause, and a list to choose from."""

from collections.abc import Callable
from typing import Any

import pickframe as pf

from ._hud import BUTTON_HEIGHT, GAP, PADDING, SLATE, TEXT_SIZE, Hud
from ._parts import shortened

MENU_WIDTH, ROW_HEIGHT = 340, BUTTON_HEIGHT  # in logical pixels
LETTERS_IN_A_ROW = 32
CURRENT = "#2f6fde"  # the colour of the chosen row


class Player:
    """Loops one animation at a time. It keeps the time itself, so that it can pause and go on."""

    def __init__(self, app: pf.App, animations: list[pf.Animation]) -> None:
        self.app = app
        self.animations = animations
        self.index = 0
        self.time = 0.0
        self.rest_pose: list[tuple[pf.Node, str, Any]] = []
        self.stop_ticking: Callable[[], None] | None = None

    @property
    def is_playing(self) -> bool:
        return self.stop_ticking is not None

    def title(self, index: int) -> str:
        return self.animations[index].name or f"Animation {index + 1}"

    def choose(self, index: int) -> None:
        """Play this one from its start. What only the last one moved goes back to rest."""
        for node, field, value in self.rest_pose:
            setattr(node, field, value)
        tracks = self.animations[index].tracks
        self.rest_pose = [(track.node, track.field, getattr(track.node, track.field)) for track in tracks]

        self.index = index
        self.time = 0
        self.advance(0)
        self.play()

    def play(self) -> None:
        self.pause()
        self.stop_ticking = self.app.frames.subscribe(self.advance).dispose

    def pause(self) -> None:
        """With no subscriber to `frames`, the window can sleep."""
        if self.stop_ticking:
            self.stop_ticking()
        self.stop_ticking = None

    def advance(self, dt: float) -> None:
        animation = self.animations[self.index]
        self.time = (self.time + dt) % animation.duration
        animation.seek(self.time)


class Menu:
    """The player's animations, in a list above the buttons that scrolls if it is long."""

    def __init__(self, hud: Hud, player: Player, choose: Callable[[int], None]) -> None:
        self.hud = hud
        self.player = player
        self.choose = choose
        self.rows: list[pf.Mesh] = []
        self.list = hud.scene.add(pf.ScrollView((MENU_WIDTH, ROW_HEIGHT), name="menu", visible=False))
        hud.app.resized.subscribe(lambda _: self.lay_out())

    def show(self, is_open: bool) -> None:
        self.list.visible = is_open
        if not is_open:
            return
        if not self.rows:  # a file may have thousands, so they wait until they are wanted
            self.rows = [self.add_row(index) for index in range(len(self.player.animations))]
        for index, row in enumerate(self.rows):
            row.material.color = CURRENT if index == self.player.index else SLATE
        self.lay_out()

    def add_row(self, index: int) -> pf.Mesh:
        material = pf.Material(SLATE, unlit=True, layered=True)
        row = self.list.content.add(pf.Mesh(pf.plane(MENU_WIDTH, ROW_HEIGHT), material, name=f"row {index + 1}"))
        row.translation = (MENU_WIDTH / 2, (index + 0.5) * ROW_HEIGHT, 0)
        row.on("click").subscribe(lambda _: self.choose(index))

        text = f"{index + 1}.  {shortened(self.player.title(index), LETTERS_IN_A_ROW)}"
        label = row.add(pf.Label(text, size=TEXT_SIZE, anchor=(0, 0.5), pickable=False))
        label.translation = (PADDING - MENU_WIDTH / 2, 0, 0)
        return row

    def lay_out(self) -> None:
        """A list that is too long ends in half a row, which shows that there is more."""
        middle, bottom, _ = self.hud.status.translation
        rows_that_fit = (bottom - self.hud.hint.extent[1] - 2 * GAP) // ROW_HEIGHT
        height = ROW_HEIGHT * min(len(self.rows), rows_that_fit - 0.5)
        self.list.size = (MENU_WIDTH, max(height, ROW_HEIGHT))
        self.list.translation = (max(middle - MENU_WIDTH / 2, 0), bottom - self.list.size[1], 0)
