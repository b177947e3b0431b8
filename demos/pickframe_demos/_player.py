"""The viewer's animations: a player that can pause, and a list to choose from."""

from collections.abc import Callable

import pickframe as pf

from ._hud import BUTTON_HEIGHT, GAP, PADDING, SLATE, TEXT_SIZE, Hud, flat
from ._parts import shortened

FADE = 0.3  # in seconds
MENU_WIDTH, ROW_HEIGHT = 340, BUTTON_HEIGHT  # in logical pixels
LETTERS_IN_A_ROW = 32
CURRENT = "#2f6fde"  # the colour of the chosen row


class Player:
    """Loops one animation at a time, fades from one to the next, and can pause."""

    def __init__(self, app: pf.App, animations: list[pf.Animation]) -> None:
        self.app = app
        self.animations = animations
        self.index = 0
        self.animation = pf.Animation([])  # the chosen one, with the rest pose of what it does not move
        self.playing: pf.Playing | None = None
        self.started_at = 0.0  # on the app's clock
        self.paused_at = 0.0  # in the animation
        self.at_rest: dict[tuple[pf.Node, str], pf.Track] = {}

    @property
    def is_playing(self) -> bool:
        return self.playing is not None

    def title(self, index: int) -> str:
        return self.animations[index].name or f"Animation {index + 1}"

    def choose(self, index: int, fade: float = FADE) -> None:
        self.index = index
        self.animation = self.with_rest_pose(self.animations[index])
        self.loop(fade)

    def with_rest_pose(self, animation: pf.Animation) -> pf.Animation:
        """Add a still track for each field that only earlier animations moved, so that it fades back to rest."""
        own = {(track.node, track.field): track for track in animation.tracks}
        for node, field in own:
            if (node, field) not in self.at_rest:
                self.at_rest[node, field] = pf.Track(node, field, [0], [getattr(node, field)])
        return pf.Animation((self.at_rest | own).values(), animation.name)

    def loop(self, fade: float = 0) -> None:
        self.started_at = self.app.time
        self.playing = self.app.play(self.animation, loop=True, fade=fade)

    def pause(self) -> None:
        if self.playing:
            self.paused_at = (self.app.time - self.started_at) % self.animation.duration
            self.playing.stop()
            self.playing = None

    def resume(self) -> None:
        """Play what is left of the animation, and then loop it again."""
        self.started_at = self.app.time - self.paused_at
        self.playing = self.app.play(remainder(self.animation, self.paused_at))
        self.playing.finished.subscribe(lambda _: self.loop())


def remainder(animation: pf.Animation, start: float) -> pf.Animation:
    """The same animation, with its keys moved earlier so that it begins at `start`."""
    tracks = [
        pf.Track(track.node, track.field, track.times - start, track.values, track.interpolation)
        for track in animation.tracks
    ]
    return pf.Animation(tracks, animation.name)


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
        material = flat(SLATE)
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
