"""Five signs that each face the camera in their own way, and a telescope that aims at them."""

import math
from dataclasses import dataclass

import pickframe as pf

from ._hud import INK, Hud, flat

MODES = {  # a sign's colour, and how it turns
    "rigid_face_camera": ("#ef6f5a", "stays square with the screen"),
    "always_face_camera": ("#f4b942", "turns the least to face the screen"),
    "rotate_about_up": ("#3fb8a5", "turns only about its post"),
    "always_face_center": ("#8f9dfa", "turns the least to face your eye"),
    "rigid_face_center": ("#e48ad0", "faces your eye, and stays level"),
}
TEXT_SIZE, SIGN_HEIGHT = 0.4, 0.8


@dataclass(frozen=True)
class Layout:
    """Where the posts and the camera stand."""

    radius: float
    post_heights: tuple[float, ...]
    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    min_aspect: float


WIDE = Layout(3.8, (0.7, 1.6, 2.1, 1.6, 0.7), eye=(0, 6.2, 11), target=(0, 0.1, 0), min_aspect=1.5)
UPRIGHT = Layout(1.6, (2.9, 4.9, 7.0, 6.1, 4.1), eye=(0, 8.5, 16), target=(0, 3.6, 0), min_aspect=0.6)


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = INK
    scene.camera = pf.PerspectiveCamera(40)
    controls = scene.attach(pf.OrbitControls(min_distance=6, max_distance=30, max_polar=math.pi / 2))

    hud = Hud(app)
    hud.say(
        "{Tap} a sign to aim the telescope. Drag to see the signs turn.",
        mouse="The wheel zooms.",
        touch="Pinch to zoom.",
    )

    island = Island(scene, hud)

    def lay_out(layout: Layout) -> None:
        island.arrange(layout)
        scene.camera.min_aspect = layout.min_aspect
        scene.camera.translation = layout.eye
        scene.camera.look_at(layout.target)
        controls.target = layout.target

    # A resize that keeps the layout also keeps the user's point of view.
    layouts = app.resized.start_with(app.size).map(choose_layout)
    layouts.distinct_until_changed().subscribe(lay_out)


def choose_layout(size: tuple[float, float]) -> Layout:
    width, height = size
    return UPRIGHT if height > width else WIDE


class Signpost(pf.Node):
    """A post with a billboard on top, and on that a sign with the name of its mode."""

    def __init__(self, mode: str, color: str) -> None:
        super().__init__(name=f"{mode} post")
        self.pole = self.add(pf.Mesh(pf.cylinder(0.05, 1), pf.Material(color)))
        self.billboard = self.add(pf.Billboard(mode))

        label = pf.Label(mode, size=TEXT_SIZE, color=INK, background=color, pickable=False)
        paint = flat(color)
        self.sign = self.billboard.add(pf.Mesh(pf.plane(label.extent[0], SIGN_HEIGHT), paint, name=mode))
        self.sign.translation = (0, SIGN_HEIGHT / 2, 0)
        self.sign.add(label)

    def set_height(self, height: float) -> None:
        self.pole.scale = (1, height, 1)
        self.pole.translation = (0, height / 2, 0)
        self.billboard.translation = (0, height, 0)


class Island:
    """A ring of signposts round a telescope."""

    def __init__(self, scene: pf.Scene, hud: Hud) -> None:
        self.hud = hud
        self.ground = scene.add(pf.Mesh(pf.cylinder(1, 0.3), pf.Material("#566079"), name="island"))
        self.ground.translation = (0, -0.15, 0)
        self.telescope = add_telescope(scene)

        self.signposts = [scene.add(self.make_signpost(mode, color)) for mode, (color, _) in MODES.items()]
        self.chosen = self.signposts[1]

    def make_signpost(self, mode: str, color: str) -> Signpost:
        signpost = Signpost(mode, color)
        signpost.sign.on("click").subscribe(lambda _: self.aim_at(signpost))
        return signpost

    def arrange(self, layout: Layout) -> None:
        shore = layout.radius + 0.6
        self.ground.scale = (shore, 1, shore)
        for number, (signpost, height) in enumerate(zip(self.signposts, layout.post_heights, strict=True)):
            angle = math.tau * (number + 0.5) / len(self.signposts)
            signpost.translation = (layout.radius * math.sin(angle), 0, layout.radius * math.cos(angle))
            signpost.set_height(height)
        self.aim_at(self.chosen)

    def aim_at(self, signpost: Signpost) -> None:
        self.chosen.sign.outline = None
        self.chosen = signpost
        signpost.sign.outline = "white"
        self.telescope.align(signpost.billboard)

        mode = signpost.billboard.mode
        _, turning = MODES[mode]
        self.hud.report(f"{mode} {turning}")


def add_telescope(scene: pf.Scene) -> pf.Node:
    """Its `align(node)` points it at that node, and keeps it upright."""
    scene.add(pf.Mesh(pf.cone(0.35, 0.9), pf.Material("#c9d1e6"), name="stand", translation=(0, 0.45, 0)))
    telescope = scene.add(pf.Node(name="telescope", translation=(0, 0.9, 0)))
    telescope.set_alignment(z=(None, "origin"), y=(scene, "y_axis"))

    along_z = pf.axis_angle((1, 0, 0), math.pi / 2)
    for radius, z, color in ((0.09, -0.5, "#8a6a32"), (0.15, 0, "#e0b25c"), (0.21, 0.6, "#f6dfa8")):
        telescope.add(pf.Mesh(pf.cylinder(radius, 0.7), pf.Material(color), rotation=along_z, translation=(0, 0, z)))
    return telescope
