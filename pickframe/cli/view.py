"""Show a model: name its parts, fly to them, measure it and play its animations."""

import argparse
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from pathlib import Path

from tqdm import tqdm

from pickframe import App, DisplayError, Node, load
from pickframe.app import engine_of
from pickframe_demos.viewer import ProgressBar, view

from .launch import add_options, launch, printable

_BAR_DELAY = 0.5  # seconds; a quicker load shows no bar
_BAR_TICK = 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a .gltf, .glb, .obj, .stl or .ply file")
    parser.add_argument(
        "--root", type=Path, metavar="FOLDER", help="the folder that side files may come from (default: the model's)"
    )
    add_options(parser)


def run(options: argparse.Namespace) -> int:
    loading = _Loading(options.file, options.root)
    if wait([loading.model], _BAR_DELAY).done:
        loading.model.result()  # most bad files are known by now, and need no window

    def build(app: App) -> None:
        if not loading.model.done():
            _show_progress(app, loading)
        if not app.closed:
            show(app, loading.model.result(), is_z_up=options.file.suffix.lower() == ".stl")

    try:
        return launch(options, options.file.name, build)
    except DisplayError:
        loading.model.result()  # a bad file is the first thing to mend
        raise


def show(app: App, model: Node, is_z_up: bool = False) -> None:
    """An STL file does not say which way is up, but the CAD programs and slicers that write it use Z."""
    viewer = view(app, model, up=(0, 0, 1) if is_z_up else (0, 1, 0))
    viewer.announcements.subscribe(lambda text: print(printable(text), flush=True))


class _Loading:
    """Loads a model on a thread, so that the window answers during one long step too."""

    def __init__(self, file: Path, root: Path | None) -> None:
        self.model = Future[Node]()
        self._fractions = [0.0]
        threading.Thread(target=self._load, args=(file, root), daemon=True).start()

    def _load(self, file: Path, root: Path | None) -> None:
        try:
            self.model.set_result(load(file, root=root, progress=self._fractions.append))
        except Exception as error:
            self.model.set_exception(error)

    def progress(self) -> Iterator[float]:
        """The fraction that is done, ten times a second until the load ends. A terminal shows it too."""
        layout = "Loading {percentage:3.0f}% |{bar}| {elapsed}"
        with tqdm(total=1, bar_format=layout, disable=None, leave=False, miniters=0) as bar:
            while not wait([self.model], _BAR_TICK).done:
                bar.update(self._fractions[-1] - bar.n)
                yield self._fractions[-1]


def _show_progress(app: App, loading: _Loading) -> None:
    """These frames take no input and leave the app's clock alone, so a log does not depend on the load's speed."""
    engine, bar = engine_of(app), ProgressBar(app)
    app.input.gate = lambda _: False
    for fraction in loading.progress():
        engine.screen.pause(0)
        engine.screen.poll()
        if app.closed:
            return
        bar.show(fraction)
        engine.draw()
    engine.lay_out()  # a change of size meanwhile is not news for the first frame
    app.input.gate = None
    app.remove_view(bar.view)
