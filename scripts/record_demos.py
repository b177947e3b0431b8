"""Record the demos' logs afresh: `python scripts/record_demos.py [NAME ...]`, all of them by default.

Each demo's use is in tests/demo_uses.
"""

import argparse
import sys
from pathlib import Path

import pickframe as pf
from pickframe.testing import Driver

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from demo_uses import DEMOS, build_of, use_of  # noqa: E402
from support.hand import Hand  # noqa: E402


def record(name: str) -> None:
    with pf.App(pf.Scene(), headless=True, draw=False) as app:
        build_of(name)(app)
        with app.record(ROOT / "demos" / "pickframe_demos" / "logs" / f"{name}.jsonl", overwrite=True):
            driver = Driver(app)
            use_of(name).record(Hand(driver, "mouse"), Hand(driver, "touch"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Record the demos' logs afresh.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(DEMOS)} (default: all)")
    names = parser.parse_args().names or DEMOS
    if unknown := [name for name in names if name not in DEMOS]:
        parser.error(f"there is no scripted use of {', '.join(unknown)}")
    for name in names:
        record(name)
        print(f"recorded {name}")


if __name__ == "__main__":
    main()
