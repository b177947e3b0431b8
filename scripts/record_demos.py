"""Record the demos' logs afresh: `python scripts/record_demos.py [NAME ...]`, all of them by default.

To add a demo, write its use here, list it in `USES`, and give it an expectation in tests/demos.
"""

import argparse
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pickframe as pf

LOGS = Path(__file__).resolve().parents[1] / "demos" / "pickframe_demos" / "logs"
Position = tuple[float, float]


@dataclass(frozen=True)
class Hand:
    """Uses an app with one device, a frame after each input."""

    app: pf.App
    device: str

    def find(self, name: str) -> Position:
        """Where the origin of the named node is drawn."""
        node = self.app.scene.find(name)
        if node is None or (position := self.app.project(node.local_to_world((0, 0, 0)))) is None:
            raise ValueError(f"nothing called {name!r} is in front of the camera")
        return round(position[0]), round(position[1])

    def send(self, phase: str, position: Position, dt: float = 0.05) -> None:
        self.app.input.push(pf.PointerInput(phase, *position, device=self.device))
        self.app.step(dt)

    def press(self, position: Position) -> None:
        if self.device != "touch":
            self.send("move", position, 0.1)
        self.send("down", position)

    def click(self, name: str) -> None:
        self.press(position := self.find(name))
        self.send("up", position)
        for _ in range(2):
            self.app.step(0.05)

    def drag(self, start: Position, end: Position, steps: int = 8) -> None:
        self.press(start)
        for step in range(1, steps + 1):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            self.send("move", (x, y))
        self.send("up", end)


def shapes(mouse: Hand, finger: Hand) -> None:
    for name in ("box", "sphere", "cylinder"):
        mouse.click(name)


def billboards(mouse: Hand, finger: Hand) -> None:
    mouse.click("rotate_about_up")
    mouse.drag((400, 420), (560, 420))
    finger.drag((100, 100), (200, 100))
    finger.click("rigid_face_camera")


def scopes(mouse: Hand, finger: Hand) -> None:
    mouse.click("blue")
    finger.click("green")
    mouse.click("green")
    for hand, name in ((mouse, "green dome"), (finger, "green dome"), (finger, "green gem"), (mouse, "red dome")):
        hand.click(name)


USES: dict[str, Callable[[Hand, Hand], None]] = {use.__name__: use for use in (shapes, billboards, scopes)}


def record(name: str) -> None:
    with pf.App(pf.Scene(), headless=True) as app:
        importlib.import_module(f"pickframe_demos.{name}").build(app)
        with app.record(LOGS / f"{name}.jsonl", overwrite=True):
            USES[name](Hand(app, "mouse"), Hand(app, "touch"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Record the demos' logs afresh.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(USES)} (default: all)")
    names = parser.parse_args().names or USES
    if unknown := [name for name in names if name not in USES]:
        parser.error(f"there is no scripted use of {', '.join(unknown)}")
    for name in names:
        record(name)
        print(f"recorded {name}")


if __name__ == "__main__":
    main()
