"""What `demo` and `view` share: the choice of window and input, logs, and what to do without a display."""

import argparse
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from PIL import Image

from pickframe import App, DisplayError, Event, PointerEvent, Scene, TuioSource
from pickframe.app import engine_of
from pickframe.app.playback import Playback
from pickframe.app.recording import recording

from .errors import UsageError

_TOO_FREQUENT = {"pointer_move", "pointer_over", "pointer_out", "drag"}


def add_options(parser: argparse.ArgumentParser) -> None:
    windows = parser.add_mutually_exclusive_group()
    toolkits = {"sdl": "an SDL window, which has real touch (the default, if installed)", "glfw": "a glfw window"}
    for name, window in toolkits.items():
        windows.add_argument(f"--{name}", action="store_const", const=name, dest="window", help=f"use {window}")
    windows.add_argument("--qt", action="store_true", help="use a Qt window, which has real touch and pen input")
    windows.add_argument(
        "--web",
        nargs="?",
        type=_address,
        const="0",
        metavar="[HOST:]PORT",
        help="show it in browsers, and print the address (default: a free port of 127.0.0.1)",
    )
    parser.add_argument(
        "--token-file",
        type=Path,
        metavar="FILE",
        help="keep the token of --web in this file, made if absent, so that with a PORT the address outlives a restart",
    )
    parser.allow_abbrev = False  # or `--token SECRET` would make a file of that name
    parser.add_argument(
        "--tuio",
        nargs="?",
        type=_address,
        const="3333",
        metavar="[HOST:]PORT",
        help="listen for TUIO touches (default: 127.0.0.1:3333)",
    )
    parser.add_argument("--record", type=Path, metavar="LOG", help="write the input to a new log")
    parser.add_argument("--replay", type=Path, metavar="LOG", help="first play a log or an evemu recording")


def launch(options: argparse.Namespace, name: str, build: Callable[[App], object], own_log: Path | None = None) -> int:
    """Run in a window. With no display, replay `--replay` or else `own_log` without one, if there is either."""
    if options.record and options.record.exists():
        raise UsageError(f"{options.record} already exists: record to another file")
    if options.token_file and not options.web:
        raise UsageError("--token-file is for the address of --web: pass that too")
    try:
        app = _open(options, f"pickframe: {name}")
    except DisplayError:
        log = options.replay or own_log
        if log is None or options.record or options.tuio:
            raise
        print("There is no display, so here is a recording, replayed without a window.")
        return _replay_headless(name, build, log)
    with ExitStack() as stack:
        stack.enter_context(app)
        if options.web:
            with _opening_port():
                _serve(app, options, f"pickframe: {name}")
        build(app)
        if app.closed:  # by the user, while a model was loading
            return 0
        if options.tuio:
            host, port = options.tuio
            with _opening_port():
                source = app.input.attach(TuioSource(port, host))
            print(f"Listening for TUIO on {host}:{source.port}", flush=True)
        # Read before the recording starts, so that a bad log leaves no empty one in the way of the next try.
        frames = Playback(engine_of(app), options.replay).frames(check=False) if options.replay else ()
        recorder = stack.enter_context(recording(engine_of(app), options.record, False)) if options.record else None
        for _ in frames:
            pass
        if not app.closed:
            app.run()
    return 1 if recorder and recorder.failed else 0  # it said why as it failed


def _serve(app: App, options: argparse.Namespace, title: str) -> None:
    from pickframe.web.access import new_token
    from pickframe.web.server import Server, print_addresses

    token = _kept_token(options.token_file, new_token()) if options.token_file else None
    try:
        print_addresses(Server(app, *options.web, title=title, token=token))
    except ValueError as error:
        raise UsageError(f"{options.token_file or '--web'}: {error}") from error


def _kept_token(path: Path, new: str) -> str:
    """The token in a file. If there is no file, `new` is written to one that only this user can read."""
    try:
        with suppress(FileExistsError), open(path, "x", opener=partial(os.open, mode=0o600)) as file:
            print(new, file=file)
        return path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise UsageError(f"cannot keep the token in {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UsageError(f"{path} holds no token: it is not UTF-8 text") from error


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, or a host and a port, such as 0.0.0.0:3333")
    return host.strip("[]") or "127.0.0.1", int(port)


def _open(options: argparse.Namespace, title: str) -> App:
    if options.web:
        return App(Scene(), headless=True)
    try:
        if options.qt:
            from pickframe.qt import open_window

            return open_window(Scene(), title)
        return App(Scene(), title=title, window=options.window)
    except ImportError as error:  # it names the extra to install
        raise UsageError(str(error)) from error


@contextmanager
def _opening_port() -> Iterator[None]:
    """Turn a missing extra or a busy port into a one-line error. Their messages already say what to do."""
    try:
        yield
    except ImportError as error:
        raise UsageError(str(error)) from error
    except OSError as error:
        raise UsageError(error.strerror) from error


def _replay_headless(name: str, build: Callable[[App], object], log: Path) -> int:
    with App(Scene(), headless=True) as app:
        build(app)
        app.events.filter(lambda event: event.type not in _TOO_FREQUENT).subscribe(_print)
        app.replay(log)
        paths = (Path(f"pickframe-{Path(name).stem}{f'-{n}' if n > 1 else ''}.png") for n in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        Image.fromarray(app.snapshot()).save(path)
    print(f"The last frame is in {path}")
    return 0


def _print(event: Event) -> None:
    where = f" at ({event.position[0]:.0f}, {event.position[1]:.0f})" if isinstance(event, PointerEvent) else ""
    print(f"{event.time:6.2f} s  {event.type:14} {printable(event.target.name or type(event.target).__name__)}{where}")


def printable(name: str) -> str:
    """Replace control characters, so that a name from a file cannot send commands to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in name)
