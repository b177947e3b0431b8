"""The `pickframe` command."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from pickframe import DisplayError, GpuError, LogError, ModelError

from . import audit, demo, doctor, monkey, replay, view
from .errors import UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe has a code page, which lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="pickframe", description="Touch, mouse and pen interaction for wgpu scenes.")
    release = f"pickframe {version('pickframe')}"
    parser.add_argument("--version", action="version", version=release, help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (demo, view, replay, monkey, audit, doctor):
        name = command.__name__.rpartition(".")[2]
        summary = (command.__doc__ or "").splitlines()[0]
        subparser = commands.add_parser(name, help=summary, description=command.__doc__)
        command.configure(subparser)
        subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    log, printer = logging.getLogger("pickframe"), logging.StreamHandler()
    printer.setFormatter(logging.Formatter("pickframe: %(message)s"))
    log.addHandler(printer)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"pickframe: {message}", file=sys.stderr)
            status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `pickframe demo | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DisplayError, GpuError, LogError, ModelError, OSError, UsageError) as error:
        print(f"pickframe: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(printer)
    return status
