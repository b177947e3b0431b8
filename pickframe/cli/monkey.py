"""Use an app at random, and shrink a failure to a few steps.

The exit status is 0 if nothing fails, and 1 on a failure, which is printed.
"""

import argparse
import traceback
from functools import partial
from pathlib import Path

from pickframe.testing import MonkeyFailure, monkey

from .errors import UsageError
from .launch import printable
from .user_app import add_app_options, find_function, users_errors


def configure(parser: argparse.ArgumentParser) -> None:
    add_app_options(parser)
    parser.add_argument("--seed", type=int, default=0, help="the same seed takes the same steps (default: 0)")
    parser.add_argument("--steps", type=int, default=100, help="how many steps to take (default: 100)")
    parser.add_argument("--check", metavar="MODULE:FUNCTION", help="a function that checks the App after each step")
    parser.add_argument("--to-test", type=Path, metavar="FILE", help="write a failure as a new pytest module")


def run(options: argparse.Namespace) -> int:
    if options.steps < 1:
        raise UsageError(f"--steps must be at least 1, not {options.steps}")
    if (path := options.to_test) and (path.exists() or not path.parent.is_dir()):
        raise UsageError(f"--to-test must name a new file in a folder that exists, not {path}")
    with users_errors():
        find = partial(find_function, ran={})
        build, check = find(options.app), options.check and find(options.check, "--check")
        try:
            steps = monkey(build, seed=options.seed, check=check, steps=options.steps, size=options.size, to_test=path)
        except MonkeyFailure as failure:
            traceback.print_exception(failure.__cause__)
            print(*map(printable, str(failure).splitlines()), sep="\n")
            return 1
    closed = ", and then the app closed" if len(steps) < options.steps else ""
    print(f"With seed {options.seed}, nothing failed in {len(steps):,} step{'s' * (len(steps) != 1)}{closed}.")
    return 0
