"""Drag, throw, pinch and turn photos, many at once. With a mouse, the wheel resizes and shift turns."""

import pickframe as pf

from ._pictures import PAPER, mounted

PHOTOS = {  # x, y and tilt, from the bottom of the pile to the top
    "Ember ridge": (-3.15, 1.5, 0.12),
    "Glacier morning": (3.15, 1.5, -0.14),
    "Dunes at noon": (-3.0, -1.2, -0.1),
    "Tea hills": (3.05, -1.2, 0.13),
    "Rose dawn": (-0.1, 1.55, -0.05),
    "Red canyon": (0.75, -1.25, -0.16),
    "Moonrise": (-0.85, -0.4, 0.1),
}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#2b3245"
    scene.camera = pf.OrthographicCamera(6, translation=(0, 0, 5))
    for number, (title, (x, y, tilt)) in enumerate(PHOTOS.items(), 1):
        circular = title == "Moonrise"
        # A finger goes through the shadow and the clear corners, to the photo beneath.
        material = pf.Material(texture=mounted(title, circular=circular), unlit=True, layered=True, pick_alpha=0.9)
        photo = scene.add(pf.Mesh(pf.plane(2.8, 2.8), material, name=f"photo {number}"))
        photo.translation, photo.rotation = (x, y, 0), pf.axis_angle((0, 0, 1), tilt)
        caption = pf.Label(title, size=0.17, color=PAPER if circular else "#3a3630", pickable=False)
        photo.add(caption).translation = (0, -0.7 if circular else -0.8, 0)
        table = (-4.4, -2.5, 0), (4.4, 2.7, 0)
        photo.attach(pf.Manipulator(min_scale=0.5, max_scale=3, bounds=table, inertia=True, raise_to_front=True))
