"""Show a model, and name the part under the pointer."""

import argparse
from pathlib import Path

import numpy as np

from pickframe import App, Material, Node, OrbitControls, PerspectiveCamera, PointerEvent, Scene, load
from pickframe.scene.mesh import Drawn

from .caption import add_caption

_HIGHLIGHT = (1.0, 0.62, 0.15)
_FROM = np.array((0.35, 0.35, 1.0)) / np.linalg.norm((0.35, 0.35, 1.0))  # front, a little above and to the right


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a .gltf or .glb file")


def run(options: argparse.Namespace) -> int:
    model = load(options.file)
    with App(Scene(), title=f"pickframe: {options.file.name}") as app:
        show(app, model)
        app.run()
    return 0


def show(app: App, model: Node) -> None:
    app.scene.add(model)
    low, high = np.array(model.bounds or ((-1, -1, -1), (1, 1, 1)))
    centre, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1.0
    camera = PerspectiveCamera(near=radius / 1000, far=radius * 1000, translation=centre + _FROM * radius * 2.7)
    app.scene.camera = camera
    camera.look_at(centre)
    app.scene.attach(OrbitControls(target=centre))

    caption = add_caption(app, "Point at a part")
    hint = caption.text
    hovered: dict[Drawn, tuple[Material, int]] = {}  # the part's own material, and how many pointers are on it

    def highlight(event: PointerEvent) -> None:
        part = event.target
        if not isinstance(part, Drawn):
            return
        own, pointers = hovered.pop(part, (part.material, 0))
        pointers += 1 if event.type == "pointer_over" else -1
        part.material = _highlighted(own) if pointers else own
        if pointers:
            hovered[part] = own, pointers
        if event.type == "pointer_over":
            print(name := _name_of(part), flush=True)
            caption.text = name[:100]
        elif not hovered:
            caption.text = hint

    model.on("pointer_over", "pointer_out").subscribe(highlight)


def _highlighted(material: Material) -> Material:
    """A tinted copy, since parts share materials. It keeps all that decides which pixels are hit."""
    return Material(
        (*_HIGHLIGHT, material.color[3]),
        material.texture,
        unlit=material.unlit,
        double_sided=material.double_sided,
        pick_alpha=material.pick_alpha,
        alpha_cutoff=material.alpha_cutoff,
    )


def _name_of(part: Node) -> str:
    name = next((node.name for node in part._lineage() if node.name), "(no name)")
    return "".join(letter if letter.isprintable() else " " for letter in name)  # a file must not drive the terminal
