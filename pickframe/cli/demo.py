"""Run a demo.

With no display, the demo's own recording is replayed instead: its events are printed and a picture is saved.
"""

import argparse
import importlib
import itertools
import pkgutil
from importlib import resources
from pathlib import Path
from types import ModuleType

from PIL import Image

from pickframe import App, DisplayError, Event, PointerEvent, Scene

from .caption import add_caption
from .errors import UsageError

_PACKAGE = "pickframe_demos"
_TOO_FREQUENT = {"pointer_move", "pointer_over", "pointer_out", "drag"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="shapes", help="which demo (default: %(default)s)")
    parser.add_argument("--list", action="store_true", help="name the demos and exit")


def run(options: argparse.Namespace) -> int:
    names = [module.name for module in pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)]
    names = [name for name in names if not name.startswith("_")]
    if options.list:
        for name in names:
            print(f"{name:12}{_summary(importlib.import_module(f'{_PACKAGE}.{name}'))}")
        return 0
    if options.name not in names:
        raise UsageError(f"there is no demo called {options.name!r}; the demos are {', '.join(names)}")
    demo = importlib.import_module(f"{_PACKAGE}.{options.name}")
    try:
        app = App(Scene(), title=f"pickframe: {options.name}")
    except DisplayError:
        print("There is no display, so here is a recording of the demo, replayed without a window.")
        with App(Scene(), headless=True) as app:
            _build(app, demo)
            _replay(app, options.name)
        return 0
    with app:
        _build(app, demo)
        app.run()
    return 0


def _build(app: App, demo: ModuleType) -> None:
    demo.build(app)
    add_caption(app, _summary(demo).rstrip("."))


def _summary(demo: ModuleType) -> str:
    return (demo.__doc__ or "").splitlines()[0]


def _replay(app: App, name: str) -> None:
    app.events.filter(lambda event: event.type not in _TOO_FREQUENT).subscribe(_print)
    with resources.as_file(resources.files(_PACKAGE) / "logs" / f"{name}.jsonl") as log:
        app.replay(log)
    paths = (Path(f"pickframe-{name}{f'-{n}' if n > 1 else ''}.png") for n in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    Image.fromarray(app.snapshot()).save(path)
    print(f"The last frame is in {path}")


def _print(event: Event) -> None:
    where = f" at ({event.position[0]:.0f}, {event.position[1]:.0f})" if isinstance(event, PointerEvent) else ""
    print(f"{event.time:6.2f} s  {event.type:14} {event.target.name or type(event.target).__name__}{where}")
