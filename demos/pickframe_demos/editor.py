"""Click a part and drag its gizmo. Cut a section, measure between two corners, and undo."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

import pickframe as pf

from ._ripple import ripple
from .assembly import GEARBOX, GOLD, INK, SKY

KEYS = {"translate": "w", "rotate": "e", "scale": "r", "section": "s", "measure": "m", "undo": "z"}


def build(app: pf.App, path: Path = GEARBOX) -> None:
    scene = app.scene
    scene.background, scene.camera = INK, pf.PerspectiveCamera(40, min_aspect=1.4)
    model = scene.add(pf.load(path))
    scene.attach(pf.OrbitControls(target=scene.camera.frame(model, (0.45, 0.85, 1))))
    scene.camera.fov = 32  # framing leaves more room than most models need
    scene.add(pf.AmbientLight(intensity=0.2))
    scene.camera.add(pf.DirectionalLight(intensity=1.1, rotation=pf.axis_angle((1, 1, 0), -0.8)))
    section, show_ruler, gizmo = add_section(scene, model), add_ruler(scene), scene.add(pf.Gizmo())
    history: list[pf.GizmoChange] = []
    ends: list[pf.Hit] = []
    tool = "translate"

    def select(node: pf.Node | None) -> None:
        if gizmo.target:
            gizmo.target.outline = None
        gizmo.target = node
        if node and node is not section:
            node.outline = GOLD

    def click(event: pf.PointerEvent) -> None:
        if tool != "measure":  # a part of several materials has unnamed meshes, and a skin moves only with its joints
            part = event.target if event.target.name else event.target.parent
            select(None if event.hit is None else model if event.hit.joint else part)
        elif end := point_on_model(event):
            ends[:] = [*ends, end] if len(ends) == 1 else [end]
        refresh()

    def point_on_model(event: pf.PointerEvent) -> pf.Hit | None:
        """A corner or an edge near a click, or else the surface. The section's rim and the buttons do not count."""
        hits = app.snap(*event.position), event.hit
        return next((hit for hit in hits if hit and hit.node in model.walk()), None)

    def command(name: str | None) -> None:
        nonlocal tool
        if name == "undo" and history:
            history.pop().undo()
        elif name == "section":
            section.visible, tool = not section.visible, gizmo.mode
            select(section if section.visible else None)
        elif name == "measure":
            tool = gizmo.mode if tool == name else name
            ends.clear()
            select(None)
        elif name in ("translate", "rotate", "scale"):
            gizmo.mode = tool = name
        refresh()

    def refresh(_: object = None) -> None:
        # The plane z = 0 of the section's frame, in the world. What lies on its +Z side is cut away.
        model.clip_planes = [-np.linalg.inv(section.world_matrix)[2]] if section.visible else []
        show_ruler([hit.node.local_to_world(hit.local_point) for hit in ends])
        for name, button in buttons.items():
            is_on = name == tool or (name == "section" and section.visible)
            button.color, button.background = (INK, GOLD) if is_on else ("white", "#39435c")
        buttons["undo"].alpha = 1 if history else 0.4

    buttons, by_key = add_toolbar(app, command), {key: name for name, key in KEYS.items()}
    gizmo.finished.filter(lambda change: not change.cancelled).subscribe(history.append)
    gizmo.changed.merge(gizmo.finished).subscribe(refresh)
    scene.on("click").subscribe(click)
    scene.on("key_down").subscribe(lambda event: command(by_key.get(event.key.lower())))
    scene.on("pointer_down").subscribe(ripple(app))
    refresh()


def add_toolbar(app: pf.App, command: Callable[[str | None], None]) -> dict[str, pf.Label]:
    """A row of buttons that stays in the middle of the top edge, and shrinks in a narrow window."""
    bar = app.add_view(pf.Scene(pf.ScreenCamera())).scene.add(pf.Node())
    buttons = {name: pf.Label(f"{name.title()}\n{key.upper()}", size=17, width=96) for name, key in KEYS.items()}
    for place, (name, button) in enumerate(buttons.items()):
        button.name, button.translation = name, (102 * (place - 2.5), 40, 0)
        bar.add(button).on("click").subscribe(lambda event: command(event.target.name))
    width = app.resized.start_with(app.size).map(lambda size: size[0])
    pf.route(width.map(lambda width: (width / 2, 0, 0)), bar, "translation")
    pf.route(width.map(lambda width: min(width / 630, 1)), bar, "scale")
    return buttons


def add_section(scene: pf.Scene, model: pf.Node) -> pf.Node:
    """A pane through the model's middle. Clicks go through it, apart from those on its rim."""
    low, high = np.array(model.bounds)
    width, height, _ = high - low + 0.12 * np.linalg.norm(high - low)
    rim = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)
    section = scene.add(pf.Lines(np.stack((rim, np.roll(rim, 1, 0)), 1), 3, SKY, name="plane", visible=False))
    section.translation = (low + high) / 2
    section.add(pf.Mesh(pf.plane(width, height), pf.Material(f"{SKY}06", unlit=True, double_sided=True, pick_alpha=1)))
    for mesh in model.walk():
        if isinstance(mesh, pf.Mesh):
            mesh.material.double_sided = True  # a cut shows the insides
    return section


def add_ruler(scene: pf.Scene) -> Callable[[list[tuple[float, float, float]]], None]:
    """Gives a function that shows up to two world points, and the distance between them."""
    ruler, on_top = scene.add(pf.Node(pickable=False)), pf.Material(on_top=True)
    line, dots = ruler.add(pf.Lines([], 3, "white", on_top)), ruler.add(pf.Points([], 12, GOLD, on_top, name="ends"))
    pin = ruler.add(pf.Pin())
    label = pin.add(pf.Label("", size=20, color=INK, background="white", name="distance", translation=(0, 26, 0)))
    label.material.on_top = True

    def show(points: list[tuple[float, float, float]]) -> None:
        dots.positions, line.visible, pin.visible = points, len(points) == 2, len(points) == 2
        if len(points) == 2:
            line.positions, pin.translation = points, np.mean(points, axis=0)
            label.text = f"{math.dist(*points):.4g}"

    return show
