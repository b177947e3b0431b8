"""A museum's exhibit: an animated creature with hotspots, and lists to swipe through."""

import math

import pickframe as pf

from ._creature import COATS, HEIGHT, NOTES, Creature
from ._hud import BUTTON_HEIGHT, GAP, GOLD, INK, Hud, flat
from ._menu import Menu, Row
from ._split import SIDEBAR_COLOR, sidebar_rect, stage_rect

PAPER = "#f7f3ea"
DOT_COLORS, LIT_DOT_COLORS = [f"{INK}70", PAPER], [INK, GOLD]  # of a hotspot's ring and its middle
IDLE_SECONDS = 20
FIRST_COAT, RESTING_MOVE = "Coral", "Sway"
CAMERA_HOME, FIELD_OF_VIEW = (0, 1.2, 7.4), 30
ROOM_ABOVE, ROOM_BELOW = 40, 140  # logical pixels of the stage that are kept for the hint, and for the card
HEADROOM = 0.3  # for a hop, in the creature's units


def build(app: pf.App) -> None:
    set_stage(app.scene)
    app.views[0].rect = stage_rect

    exhibit = Exhibit(app)
    menu = add_menu(app, exhibit)
    hud = Hud(app, stage_rect)
    hud.say("{Tap} the creature, its eyes or a dot. Drag to walk round it, and to move through the lists.")

    def lay_out(size: tuple[float, float]) -> None:
        exhibit.lay_out(*stage_rect(*size)[2:])
        menu.lay_out(*sidebar_rect(*size)[2:])

    def reset_for_next_visitor(_: object) -> None:
        exhibit.reset()
        menu.rewind()

    app.resized.start_with(app.size).subscribe(lay_out)

    # Hover events are no sign of a visitor: the creature sways in and out under a mouse that was left there.
    uses = app.events.filter(lambda event: event.type in ("pointer_down", "pointer_move", "pointer_up", "wheel"))
    uses.debounce(IDLE_SECONDS).subscribe(reset_for_next_visitor)


def set_stage(scene: pf.Scene) -> None:
    scene.background = INK
    scene.camera = pf.PerspectiveCamera(FIELD_OF_VIEW)
    go_home(scene.camera)
    scene.attach(pf.OrbitControls(pan=False, zoom=False, max_polar=1.6))


def go_home(camera: pf.Camera) -> None:
    """This is a cut, since a straight flight from behind the creature would pass through it."""
    camera.translation = CAMERA_HOME
    camera.look_at((0, 0, 0))


class Card(pf.Mesh):
    """A title and a sentence. It lies in an overlay, so it holds still whatever the creature does."""

    TITLE_WIDTH, LEAST_WIDTH, MOST_WIDTH = 76, 200, 400  # in logical pixels

    def __init__(self) -> None:
        super().__init__(pf.plane(), flat(PAPER), name="card", visible=False)
        self.title = self.add(pf.Label("", size=20, color="#c2412d", name="card title"))
        self.words = self.add(pf.Label("", size=16, color=INK, anchor=(0, 0.5), name="card words"))
        self.stage_size = (0.0, 0.0)

    def show(self, title: str, words: str) -> None:
        self.title.text = title
        self.words.text = words
        self.visible = True
        self.lay_out(*self.stage_size)

    def lay_out(self, stage_width: float, stage_height: float) -> None:
        """It stands in front of the plinth, just above the Hud's button."""
        self.stage_size = (stage_width, stage_height)
        width = min(max(stage_width - 2 * GAP, self.LEAST_WIDTH), self.MOST_WIDTH)
        self.title.translation = (self.TITLE_WIDTH / 2 - width / 2, 0, 0)
        self.words.translation = (self.TITLE_WIDTH - width / 2, 0, 0)
        self.words.width = width - self.TITLE_WIDTH - GAP

        height = self.words.extent[1] + 2 * GAP
        bottom = stage_height - BUTTON_HEIGHT - 2 * GAP
        self.geometry = pf.plane(width, height)
        self.translation = (stage_width / 2, bottom - height / 2, 0)


class Exhibit:
    """The creature on its plinth, with a hotspot on each joint and a card that explains what was touched."""

    def __init__(self, app: pf.App) -> None:
        self.app = app

        stone = pf.Material("#5d6888", roughness=0.7)
        self.stand = app.scene.add(pf.Node(name="stand"))
        plinth = self.stand.add(pf.Mesh(pf.cylinder(1.1, 0.14), stone, name="plinth", translation=(0, -0.07, 0)))
        self.creature = self.stand.add(Creature(COATS[FIRST_COAT]))
        self.hotspots = {name: self.add_hotspot(name, joint) for name, joint in self.creature.joints.items()}

        overlay = app.add_view(pf.Scene(pf.ScreenCamera(), name="cards", pickable=False)).scene
        self.card = overlay.add(Card())

        self.creature.body.on("click").subscribe(self.touch_skin)
        self.creature.eyes.on("click").subscribe(lambda _: self.explain("Eyes"))
        clicks_elsewhere = app.scene.on("click").filter(lambda event: event.target in (app.scene, plinth))
        clicks_elsewhere.subscribe(lambda _: self.close_card())

        self.perform(RESTING_MOVE)

    def add_hotspot(self, name: str, joint: pf.Node) -> pf.Points:
        """A pin keeps the dot on its joint, and `on_top` shows it through the skin."""
        pin = self.app.scene.add(pf.Pin(joint))
        on_top = pf.Material(unlit=True, on_top=True)
        hotspot = pin.add(pf.Points([(0, 0), (0, 0)], [26, 12], DOT_COLORS, on_top, name=f"{name} hotspot"))
        hotspot.on("click").subscribe(lambda _: self.explain(name))
        return hotspot

    def touch_skin(self, event: pf.PointerEvent) -> None:
        """A hit on a skinned mesh gives the joint that moves that part of the skin most."""
        if event.hit and event.hit.joint and event.hit.joint.name:
            self.explain(event.hit.joint.name)

    def explain(self, part: str) -> None:
        note = NOTES[part]
        self.card.show(part, note.text)
        self.light_hotspot(part)
        self.perform(note.move)

    def close_card(self) -> None:
        self.card.visible = False
        self.light_hotspot(None)

    def light_hotspot(self, part: str | None) -> None:
        for name, hotspot in self.hotspots.items():
            hotspot.colors = LIT_DOT_COLORS if name == part else DOT_COLORS

    def perform(self, move: str) -> None:
        playing = self.app.play(self.creature.moves[move], loop=move == RESTING_MOVE, fade=0.2)
        playing.finished.subscribe(lambda _: self.perform(RESTING_MOVE))

    def dress(self, coat: str) -> None:
        self.app.tween(self.creature.body.material, 0.3, color=COATS[coat])

    def reset(self) -> None:
        self.close_card()
        self.dress(FIRST_COAT)
        go_home(self.app.scene.camera)

    def lay_out(self, width: float, height: float) -> None:
        """Fit the creature between the hint and the card. The camera stays where the visitor has put it."""
        self.card.lay_out(width, height)

        units_in_view = 2 * math.hypot(*CAMERA_HOME) * math.tan(math.radians(FIELD_OF_VIEW / 2))
        units_per_pixel = units_in_view / max(height, 1)
        room = max(min(height - ROOM_ABOVE - ROOM_BELOW, width), 1)
        self.stand.scale = room * units_per_pixel / (HEIGHT + HEADROOM)
        self.stand.translation = (0, (ROOM_BELOW - height / 2) * units_per_pixel, 0)


def add_menu(app: pf.App, exhibit: Exhibit) -> Menu:
    sidebar = app.add_view(pf.Scene(pf.ScreenCamera(), name="menu", background=SIDEBAR_COLOR), rect=sidebar_rect)
    menu = Menu(app, sidebar.scene)
    menu.add_page("Moves", [Row(name) for name in exhibit.creature.moves], exhibit.perform)
    menu.add_page("Coats", [Row(name, color=color) for name, color in COATS.items()], exhibit.dress)
    menu.add_page("Notes", [Row(name, f"{name}\n{note.text}") for name, note in NOTES.items()], exhibit.explain)
    return menu
