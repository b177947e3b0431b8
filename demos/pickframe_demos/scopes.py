"""Click a button to hide its scope from the camera, a dome to fade it, or a gem to cover it again."""

import pickframe as pf

from ._ripple import ripple

STAGE = 1  # the camera always sees this bit
TEAMS = {"red": (2, "#ff6f5a"), "green": (4, "#4fe0b0"), "blue": (8, "#7c9cff")}


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#1b2233"
    scene.camera.min_aspect = 1.6
    scene.on("pointer_down").subscribe(ripple(app))
    scene.camera.translation = (0, 3.6, 7.6)
    scene.camera.look_at((0, 0.3, 0))
    scene.add(pf.AmbientLight(intensity=0.1))
    scene.add(pf.Mesh(pf.box(8, 0.2, 4), pf.Material("#566079"), name="table", translation=(0, -0.1, 0), scope=STAGE))
    scene.add(pf.DirectionalLight(intensity=0.9, scope=STAGE, translation=(1, 3, 2))).look_at((0, 0, 0))
    for place, (name, (scope, color)) in enumerate(TEAMS.items()):
        add_team(scene, name, scope, color, x=2.5 * place - 2.5)


def add_team(scene: pf.Scene, name: str, scope: int, color: str, x: float) -> None:
    """The shapes are white: their colour comes from a light that reaches only their scope."""
    scene.add(pf.DirectionalLight(color, 0.9, scope=scope, translation=(-1, 2, 3))).look_at((0, 0, 0))
    group = scene.add(pf.Node(name=f"{name} group", translation=(x, 0, -0.3)))
    gem = group.add(pf.Mesh(pf.cone(0.4, 0.8), name=f"{name} gem", translation=(0, 0.7, 0), scope=scope))
    group.add(pf.Mesh(pf.cylinder(0.9, 0.2), name=f"{name} base", translation=(0, 0.1, 0), scope=scope))
    cover = group.add(pf.Node(name=f"{name} cover", translation=(0, 1, 0), alpha=0.9))
    cover.add(pf.Mesh(pf.sphere(0.8), name=f"{name} dome", scope=scope))
    cover.add(pf.Mesh(pf.sphere(0.14), name=f"{name} knob", translation=(0, 0.92, 0), scope=scope))
    button = pf.Label(f"scope {scope}", size=0.28, color="#1b2233", background=color, name=name, scope=STAGE)
    scene.add(pf.Billboard(translation=(0.85 * x, 0.3, 1.6))).add(button)

    def toggle(_: pf.PointerEvent) -> None:
        scene.camera.scope ^= scope
        button.alpha = 1 if scene.camera.scope & scope else 0.3

    def fade(_: pf.PointerEvent) -> None:
        # Alpha multiplies down the tree. What has faded right out is not hit, so the gem is then in reach.
        cover.alpha = max(round(cover.alpha - 0.45, 2), 0)

    def restore(_: pf.PointerEvent) -> None:
        cover.alpha = 0.9

    button.on("click").subscribe(toggle)
    cover.on("click").subscribe(fade)
    gem.on("click").subscribe(restore)
