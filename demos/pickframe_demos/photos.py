"""Photos on a table, for many hands: drag, throw, pinch and turn them, or tap one for its story."""

from dataclasses import dataclass

import pickframe as pf

from ._hud import Hud
from ._pictures import PAPER, mounted


@dataclass(frozen=True)
class Photo:
    """A photo, and where it lies at first on a wide table of the least size."""

    title: str
    story: str
    place: tuple[float, float]
    tilt: float
    is_round: bool = False


PHOTOS = [  # from the bottom of the pile to the top
    Photo("Ember ridge", "Five ridges, minutes before dusk", (-3.15, 1.5), 0.12),
    Photo("Glacier morning", "First light on old ice", (3.15, 1.5), -0.14),
    Photo("Dunes at noon", "Sand that moves with every wind", (-3.0, -1.2), -0.1),
    Photo("Tea hills", "Mist lifts before the picking", (3.05, -1.2), 0.13),
    Photo("Rose dawn", "The hour before the birds", (-0.1, 1.55), -0.05),
    Photo("Red canyon", "Iron gives the rock its colour", (0.75, -1.25), -0.16),
    Photo("Moonrise", "A full moon, a still night", (-0.85, -0.4), 0.1, is_round=True),
]
LONG_SIDE, SHORT_SIDE = 9.6, 6.0  # the least size of the table, in world units
MARGIN = 0.4  # a photo's centre stays this far inside the window
TEXT_SIZE = 0.22  # just over 14 pixels on a phone


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#2b3245"

    table = Table(scene)
    for number, photo in enumerate(PHOTOS, 1):
        table.add(make_print(number, photo))
    app.resized.start_with(app.size).subscribe(table.fit)

    Hud(app).say(
        "Drag or throw a photo, or {tap} it for its story.",
        mouse="The wheel resizes it, and with Shift turns it.",
        touch="Two fingers resize and turn it.",
    )


class Table:
    """Holds the photos, and is always as large as the window."""

    def __init__(self, scene: pf.Scene) -> None:
        self.scene = scene
        self.camera = scene.camera = pf.OrthographicCamera(SHORT_SIDE, translation=(0, 0, 5))
        self.manipulators: dict[pf.Node, pf.Manipulator] = {}
        self.is_upright = False
        self.reach = (LONG_SIDE / 2 - MARGIN, SHORT_SIDE / 2 - MARGIN)  # how far from the middle a photo can go

    def add(self, photo: pf.Node) -> None:
        manipulator = pf.Manipulator(min_scale=0.75, max_scale=3, inertia=True, raise_to_front=True)
        self.manipulators[photo] = self.scene.add(photo).attach(manipulator)

    def fit(self, size: tuple[float, float]) -> None:
        width, height = size
        if (height > width) != self.is_upright:
            self.turn()

        pixels_per_unit = min(max(size) / LONG_SIDE, min(size) / SHORT_SIDE)
        self.camera.height = height / pixels_per_unit
        self.stretch(width / pixels_per_unit / 2 - MARGIN, height / pixels_per_unit / 2 - MARGIN)

    def turn(self) -> None:
        """Make rows into columns, so that the photos keep their neighbours when a tablet is turned."""
        self.is_upright = not self.is_upright
        self.reach = self.reach[::-1]
        for photo in self.manipulators:
            x, y, _ = photo.translation
            photo.translation = (-y, -x, 0)

    def stretch(self, right: float, top: float) -> None:
        """Move the table's edges, and the photos in proportion."""
        old_right, old_top = self.reach
        self.reach = (right, top)
        for photo, manipulator in self.manipulators.items():
            x, y, _ = photo.translation
            photo.translation = (x * right / old_right, y * top / old_top, 0)
            manipulator.bounds = ((-right, -top, 0), (right, top, 0))


def make_print(number: int, photo: Photo) -> pf.Mesh:
    # With this `pick_alpha`, a finger goes through the shadow and the clear corners, to the photo beneath.
    picture = mounted(photo.title, is_round=photo.is_round)
    material = pf.Material(texture=picture, unlit=True, layered=True, pick_alpha=0.9)
    mesh = pf.Mesh(pf.plane(2.8, 2.8), material, name=f"photo {number}")
    mesh.translation = (*photo.place, 0)
    mesh.rotation = pf.axis_angle((0, 0, 1), photo.tilt)

    mesh.add(make_caption(photo))
    card = mesh.add(make_card(f"No. {number}\n{photo.story}"))
    pf.route(mesh.on("click").map(lambda _: not card.visible), card, "visible")
    return mesh


def make_caption(photo: Photo) -> pf.Label:
    """A round photo has no paper to write on, so its caption is on the picture."""
    color = PAPER if photo.is_round else "#3a3630"
    y = -0.66 if photo.is_round else -0.8
    return pf.Label(photo.title, size=TEXT_SIZE, color=color, translation=(0, y, 0), pickable=False)


def make_card(text: str) -> pf.Label:
    return pf.Label(text, size=TEXT_SIZE, width=1.9, color=PAPER, background="#14171f", name="card", visible=False)
