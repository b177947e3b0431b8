"""Show a model, play its animations, and outline and name the part under the pointer."""

import argparse
import itertools
import threading
from pathlib import Path
from typing import TypeAlias

from tqdm import tqdm

from pickframe import Animation, App, Instances, Label, Lines, Mesh, Node, OrbitControls, PointerEvent, Points, load
from pickframe.scene.core.ancestry import lineage

from .caption import add_caption
from .launch import add_options, launch, printable

_Part: TypeAlias = tuple[Node, int | None]  # with the index of an instance, point or segment

_HOVERED, _CHOSEN = "#ff9e26", "#33ccff"
_BAR_DELAY = 0.5  # seconds; a quicker load shows no bar
_BAR_TICK = 0.1
_FADE = 0.3
_ELEMENTS: dict[type, str] = {Instances: "instance", Points: "point", Lines: "segment"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a .gltf, .glb, .obj, .stl or .ply file")
    parser.add_argument(
        "--root", type=Path, metavar="FOLDER", help="the folder that side files may come from (default: the model's)"
    )
    add_options(parser)


def run(options: argparse.Namespace) -> int:
    model = _load_with_bar(options.file, options.root)
    return launch(options, options.file.name, lambda app: show(app, model))


def _load_with_bar(file: Path, root: Path | None) -> Node:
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
            return load(file, root=root, progress=fractions.append)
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
    highlights = _Highlights(caption)
    model.on("pointer_over", "pointer_out").subscribe(highlights.hover)
    app.scene.on("click").subscribe(highlights.choose)


class _Highlights:
    """Outlines and names the parts under the pointers, and the one that was last clicked."""

    def __init__(self, caption: Label) -> None:
        self._caption, self._hint = caption, caption.text
        self._hovered: list[_Part] = []  # once for each pointer
        self._chosen: _Part | None = None
        self._outlined: list[Node] = []

    def hover(self, event: PointerEvent) -> None:
        if part := _part_at(event):
            if event.type == "pointer_over":
                self._hovered.append(part)
                print("".join(_name_of(part)), flush=True)
            elif part in self._hovered:
                self._hovered.remove(part)
            self._show()

    def choose(self, event: PointerEvent) -> None:
        """Select the clicked part. A click on nothing, or on the selected part, clears the selection."""
        part = _part_at(event)
        self._chosen = None if part == self._chosen else part
        self._show()

    def _show(self) -> None:
        parts = [self._chosen, *self._hovered] if self._chosen else self._hovered
        for node in self._outlined:
            node.outline = node.outlined = None
        self._outlined = [node for node, _ in parts]
        for node in self._outlined:
            node.outline = _CHOSEN if self._chosen and node is self._chosen[0] else _HOVERED
            node.outlined = [index for other, index in parts if other is node and index is not None] or None
        name, element = _name_of(parts[-1]) if parts else ("", "")
        self._caption.text = name[:100] + element or self._hint


def _part_at(event: PointerEvent) -> _Part | None:
    return (event.target, event.instance) if isinstance(event.target, Mesh | Instances | Points | Lines) else None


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


def _name_of(part: _Part) -> tuple[str, str]:
    """The nearest name at or above the node, and the words for the element."""
    node, index = part
    element = "" if index is None else f", {_ELEMENTS[type(node)]} {index}"
    return printable(next((each.name for each in lineage(node) if each.name), "(no name)")), element
