"""Show a model, play its animations, and name the part under the pointer."""

import argparse
import itertools
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from pickframe import (
    Animation,
    App,
    Instances,
    Lines,
    Mesh,
    Node,
    OrbitControls,
    PointerEvent,
    Points,
    load,
)
from pickframe_renderer.resources.colors import to_linear, to_srgb

from .caption import add_caption
from .launch import add_options, launch, printable

_HIGHLIGHT = (1.0, 0.62, 0.15)
_BAR_DELAY = 0.5  # seconds; a quicker load shows no bar
_BAR_TICK = 0.1
_FADE = 0.3
_ELEMENTS = {Instances: "instance", Points: "point", Lines: "segment"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a .gltf, .glb, .obj, .stl or .ply file")
    add_options(parser)


def run(options: argparse.Namespace) -> int:
    model = _load_with_bar(options.file)
    return launch(options, options.file.name, lambda app: show(app, model))


def _load_with_bar(file: Path) -> Node:
    """The bar is drawn only on a terminal, and from a thread, so that it appears during one long step too."""
    layout = "Loading {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(total=1, bar_format=layout, delay=_BAR_DELAY, disable=None, leave=False, miniters=0) as bar:
        fractions, done = [0.0], threading.Event()

        def draw() -> None:
            while not done.wait(_BAR_TICK):
                bar.update(fractions[-1] - bar.n)

        drawing = threading.Thread(target=draw)
        drawing.start()
        try:
            return load(file, progress=fractions.append)
        finally:
            done.set()
            drawing.join()


def show(app: App, model: Node) -> None:
    app.scene.add(model)
    app.scene.camera.min_aspect = 1
    app.scene.attach(OrbitControls(target=app.scene.camera.frame(model)))

    animations = [each for each in model.animations if each.duration]
    if animations:
        _play_in_turn(app, animations)
    caption = add_caption(app, "Point at a part" + ". Space plays the next animation" * (len(animations) > 1))
    hint = caption.text
    pointers: Counter[tuple[Node, int | None]] = Counter()
    undo: dict[tuple[Node, int | None], Callable[[], None]] = {}
    for node in model.walk():
        if isinstance(node, Instances | Points | Lines):
            _move_color_to_elements(node)

    def highlight(event: PointerEvent) -> None:
        part, key = event.target, (event.target, event.instance)
        if not isinstance(part, Mesh | Instances | Points | Lines):
            return
        if event.type == "pointer_over":
            pointers[key] += 1
            if key not in undo:
                undo[key] = _tint(part, event.instance or 0)
            element = "" if isinstance(part, Mesh) else f", {_ELEMENTS[type(part)]} {event.instance}"
            print((name := _name_of(part)) + element, flush=True)
            caption.text = name[:100] + element
            return
        pointers[key] -= 1
        if not pointers[key]:
            del pointers[key]
            undo.pop(key)()
        if not undo:
            caption.text = hint

    model.on("pointer_over", "pointer_out").subscribe(highlight)


def _play_in_turn(app: App, animations: list[Animation]) -> None:
    """Loop the first, and cross-fade to the next at each press of the space bar."""
    turns = itertools.cycle(animations)
    playing = app.play(next(turns), loop=True)

    def play_next(_: object) -> None:
        nonlocal playing
        animation, last = next(turns), playing
        playing = app.play(animation, loop=True, fade=_FADE)
        app.scheduler.schedule_relative(_FADE, lambda *_: last.stop())  # it may move other nodes than the new one
        print(f"playing {printable(animation.name or '(no name)')}", flush=True)

    if len(animations) > 1:
        app.scene.on("key_down").filter(lambda event: event.key == " ").subscribe(play_next)


def _move_color_to_elements(part: Instances | Points | Lines) -> None:
    """Bake the material's colour into the elements' colours, and make the material white.

    The two are multiplied, so a coloured material would otherwise tint an element's highlight.
    """
    *color, alpha = part.material.color
    if min(color) < 1:
        colors = part.colors.copy()
        colors[:, :3] = to_srgb(to_linear(colors[:, :3]) * to_linear(np.array(color)))
        part.colors, part.material = colors.clip(0, 1), part.material.copy(color=(1, 1, 1, alpha))


def _tint(part: Mesh | Instances | Points | Lines, index: int) -> Callable[[], None]:
    """Highlight a mesh, or one instance, point or segment, and return a function that undoes it."""
    if isinstance(part, Mesh):
        own = part.material
        # It is a copy, since parts share materials. A colour would hardly show on clear glass or under a glow.
        part.material = own.copy(color=(*_HIGHLIGHT, own.color[3]), emissive="black", transmission=own.transmission / 3)
        return partial(setattr, part, "material", own)
    color = part.colors[index].copy()
    part.update(index, colors=(*_HIGHLIGHT, color[3]))
    restore = partial(part.update, index, colors=color)
    if isinstance(part, Instances):
        return restore
    # A few pixels of another colour are easy to miss, so a larger mark goes over them.
    kind, size = (Points, part.size + 8) if isinstance(part, Points) else (Lines, part.width + 4)
    mark = part.add(kind(part.positions[index : index + 1], size, _HIGHLIGHT, pickable=False))

    def unmark() -> None:
        part.remove(mark)
        restore()

    return unmark


def _name_of(part: Node) -> str:
    while not part.name and part.parent is not None:
        part = part.parent
    name = part.name or "(no name)"
    return printable(name)
