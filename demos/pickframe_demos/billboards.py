"""Drag to circle the island, and click a sign to aim the telescope at it."""

import math

import pickframe as pf

from ._ripple import ripple

MODES = {
    "rigid_face_camera": "#ef6f5a",
    "always_face_camera": "#f4b942",
    "rotate_about_up": "#3fb8a5",
    "always_face_center": "#8f9dfa",
    "rigid_face_center": "#e48ad0",
}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#1b2233"
    scene.camera.min_aspect = 1.6
    scene.on("pointer_down").subscribe(ripple(app))
    scene.add(pf.Mesh(pf.cylinder(3.7, 0.3), pf.Material("#566079"), name="island", translation=(0, -0.15, 0)))
    telescope = add_telescope(scene)
    for place, (mode, color) in enumerate(MODES.items()):
        angle = math.tau * (place + 0.5) / len(MODES)
        post = scene.add(pf.Node(translation=(3.1 * math.sin(angle), 0, 3.1 * math.cos(angle))))
        post.add(pf.Mesh(pf.cylinder(0.04, 1.4), pf.Material(color), name="post", translation=(0, 0.7, 0)))
        sign = post.add(pf.Billboard(mode, translation=(0, 1.6, 0)))
        sign.add(pf.Label(mode, size=0.24, color="#1b2233", background=color, name=mode))
        sign.on("click").subscribe(lambda event: telescope.align(event.target))
    telescope.align(scene.find("always_face_camera"))
    scene.camera.translation = (0, 5.2, 7.6)
    scene.camera.look_at((0, 0, 0.3))
    scene.attach(pf.OrbitControls(min_distance=5, max_distance=25))


def add_telescope(scene: pf.Scene) -> pf.Node:
    """`align(node)` points it at that node, and keeps it upright."""
    scene.add(pf.Mesh(pf.cone(0.35, 0.9), pf.Material("#c9d1e6"), name="stand", translation=(0, 0.45, 0)))
    telescope = scene.add(pf.Node(name="telescope", translation=(0, 0.9, 0)))
    telescope.set_alignment(z=(None, "origin"), y=(scene, "y_axis"))
    along_z = pf.axis_angle((1, 0, 0), math.pi / 2)
    for radius, z, color in ((0.09, -0.5, "#8a6a32"), (0.15, 0, "#e0b25c"), (0.21, 0.6, "#f6dfa8")):
        telescope.add(pf.Mesh(pf.cylinder(radius, 0.7), pf.Material(color), rotation=along_z, translation=(0, 0, z)))
    return telescope
