"""Drag, throw, pinch and turn photos, or tap one for its story. The wheel resizes and shift turns."""

import pickframe as pf

from ._pictures import PAPER, mounted
from ._ripple import ripple

PHOTOS = {  # x, y, tilt and story, from the bottom of the pile to the top
    "Ember ridge": (-3.15, 1.5, 0.12, "Five ridges, minutes before dusk"),
    "Glacier morning": (3.15, 1.5, -0.14, "First light on old ice"),
    "Dunes at noon": (-3.0, -1.2, -0.1, "Sand that moves with every wind"),
    "Tea hills": (3.05, -1.2, 0.13, "Mist lifts before the picking"),
    "Rose dawn": (-0.1, 1.55, -0.05, "The hour before the birds"),
    "Red canyon": (0.75, -1.25, -0.16, "Iron gives the rock its colour"),
    "Moonrise": (-0.85, -0.4, 0.1, "A full moon, a still night"),
}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#2b3245"
    scene.camera = pf.OrthographicCamera(6, translation=(0, 0, 5), min_aspect=1.6)
    scene.on("pointer_down").filter(lambda event: event.hit is None).subscribe(ripple(app))
    for number, (title, (x, y, tilt, story)) in enumerate(PHOTOS.items(), 1):
        circular = title == "Moonrise"
        # A finger goes through the shadow and the clear corners, to the photo beneath.
        material = pf.Material(texture=mounted(title, circular=circular), unlit=True, layered=True, pick_alpha=0.9)
        photo = scene.add(pf.Mesh(pf.plane(2.8, 2.8), material, name=f"photo {number}"))
        photo.translation, photo.rotation = (x, y, 0), pf.axis_angle((0, 0, 1), tilt)
        caption = pf.Label(title, size=0.17, color=PAPER if circular else "#3a3630", pickable=False)
        photo.add(caption).translation = (0, -0.7 if circular else -0.8, 0)
        add_card(photo, f"No. {number}\n{story}")
        table = (-4.4, -2.5, 0), (4.4, 2.7, 0)
        photo.attach(pf.Manipulator(min_scale=0.5, max_scale=3, bounds=table, inertia=True, raise_to_front=True))


def add_card(photo: pf.Node, text: str) -> None:
    """A tap on the photo shows its card, and another hides it."""
    card = photo.add(pf.Label(text, size=0.14, color=PAPER, background="#14171fe0", name="card", visible=False))
    card.translation = (0, -0.3, 0)
    pf.route(photo.on("click").map(lambda _: not card.visible), card, "visible")
