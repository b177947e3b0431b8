"""Gems under glass: scopes choose what is lit, seen and hit, and a press goes through what has faded."""

import itertools
import math

import numpy as np

import pickframe as pf

from ._hud import INK, Hud

STAGE = 0b0001  # the camera always sees this scope
TEAMS = {
    "red": (0b0010, "#ff6f5a"),
    "green": (0b0100, "#4fe0b0"),
    "blue": (0b1000, "#7c9cff"),
}
FROSTED, CLEAR, FADE = 0.9, 0.3, 0.3  # a dome's alpha, and what each click takes off it
PICK_ALPHA = 0.5  # glass that is fainter than this is still drawn, but is not hit
SPACING = 2.8


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = INK
    scene.add(pf.AmbientLight(intensity=0.08))
    add_light(scene, "white", STAGE)

    hud = Hud(app)
    hud.say("{Tap} a gem to frost its dome, and a frosted dome to fade it. A button hides or shows a scope.")

    shelves = []
    for team, (scope, color) in TEAMS.items():
        add_light(scene, color, scope)
        add_switch(scene, hud, team, scope)
        shelf = scene.add(make_shelf(team, scope, color))
        gem = shelf.add(make_gem(team, scope))
        cover = shelf.add(make_cover(team, scope))
        bring_to_life(hud, team, gem, cover)
        shelves.append(shelf)

    camera = scene.camera = pf.OrthographicCamera(translation=(0, 3.6, 10), scope=0b1111)
    camera.look_at((0, 0.6, 0))
    app.resized.start_with(app.size).subscribe(lambda size: lay_out(camera, shelves, size))


def lay_out(camera: pf.OrthographicCamera, shelves: list[pf.Node], size: tuple[float, float]) -> None:
    """The shelves stand in a row, or in an upright window one above another."""
    width, height = size
    is_upright = height > width
    camera.height = 10.8 if is_upright else 4.6
    camera.min_aspect = 0.3 if is_upright else 1.85
    for shelf, offset in zip(shelves, (-SPACING, 0, SPACING), strict=True):
        shelf.translation = (0, -offset, 0) if is_upright else (offset, 0, 0)


def add_light(scene: pf.Scene, color: str, scope: int) -> None:
    """The gems and domes are white: their colour comes from a light that reaches only their scope."""
    light = scene.add(pf.DirectionalLight(color, 1, scope=scope, translation=(-1.5, 2, 3)))
    light.look_at((0, 0, 0))


def add_switch(scene: pf.Scene, hud: Hud, team: str, scope: int) -> None:
    def switch() -> None:
        scene.camera.scope ^= scope
        is_seen = bool(scene.camera.scope & scope)
        button.light(is_seen)
        outcome = "drawn and hit" if is_seen else "neither drawn nor hit"
        hud.report(f"camera.scope = {scene.camera.scope:04b}: {team} is {outcome}")

    button = hud.add_button(team, switch)
    button.light(True)


def make_shelf(team: str, scope: int, color: str) -> pf.Node:
    shelf = pf.Node(name=f"{team} shelf")
    shelf.add(pf.Mesh(pf.cylinder(1.15, 0.3), pf.Material("#566079"), translation=(0, -0.15, 0), scope=STAGE))
    pin = shelf.add(pf.Pin(translation=(0, -0.1, 1.3)))
    pin.add(pf.Label(f"scope {scope:04b}", size=16, color=INK, background=color, scope=STAGE))
    return shelf


def make_gem(team: str, scope: int) -> pf.Mesh:
    """Two pyramids, base to base. Its triangles share no corners, so each is a flat facet."""
    angles = np.linspace(0, math.tau, 7) + 0.3
    rim = [(0.5 * math.sin(angle), 0, 0.5 * math.cos(angle)) for angle in angles]
    corners = []
    for left, right in itertools.pairwise(rim):
        corners += [left, right, (0, 0.45, 0)]
        corners += [right, left, (0, -0.7, 0)]
    return pf.Mesh(pf.Geometry(corners), name=f"{team} gem", translation=(0, 0.95, 0), scope=scope)


def make_cover(team: str, scope: int) -> pf.Node:
    """Alpha multiplies down the tree, so the dome and its knob fade together."""
    glass = pf.Material(pick_alpha=PICK_ALPHA)
    cover = pf.Node(name=f"{team} cover", translation=(0, 0.75, 0), alpha=CLEAR)
    cover.add(pf.Mesh(pf.sphere(0.95), glass, name=f"{team} dome", scope=scope))
    cover.add(pf.Mesh(pf.sphere(0.14), glass, name=f"{team} knob", translation=(0, 1.06, 0), scope=scope))
    return cover


def bring_to_life(hud: Hud, team: str, gem: pf.Mesh, cover: pf.Node) -> None:
    def set_alpha(alpha: float) -> None:
        cover.alpha = alpha
        outcome = "presses go through" if alpha < PICK_ALPHA else "it stops presses"
        hud.report(f"The {team} dome has alpha {alpha:.1f}, so {outcome}")

    gem.on("click").subscribe(lambda _: set_alpha(FROSTED))
    cover.on("click").subscribe(lambda _: set_alpha(max(cover.alpha - FADE, CLEAR)))
