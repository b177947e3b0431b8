"""List the targets that a finger cannot work: too small, covered or off screen.

The exit status is 0 if there are none, and otherwise 1.
"""

import argparse
from pathlib import Path

from pickframe.testing import audit
from pickframe.testing.building import built

from .errors import UsageError
from .user_app import add_app_options, find_function, users_errors


def configure(parser: argparse.ArgumentParser) -> None:
    add_app_options(parser)
    parser.add_argument("--picture", type=Path, metavar="PNG", help="write a picture that marks each finding")


def run(options: argparse.Namespace) -> int:
    if (path := options.picture) and (path.suffix.lower() != ".png" or not path.parent.is_dir()):
        raise UsageError(f"--picture must name a .png file in a folder that exists, not {path}")
    with users_errors(), built(find_function(options.app), options.size) as app:
        findings, (width, height) = audit(app, picture=path), app.size
    for number, finding in enumerate(findings, 1):
        print(f"{number}. {finding.detail}")
    print(f"{len(findings) or 'No'} finding{'s' * (len(findings) != 1)} at {width:g} x {height:g}.")
    if path:
        print(f"The picture is in {path}")
    return 1 if findings else 0
