"""Record the demos' logs afresh: `python scripts/record_demos.py [NAME ...]`, all of them by default.

To add a demo, write its use here, list it in `USES`, and give it an expectation in tests/demos.
"""

import argparse
import importlib
import math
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

    def together(self, *strokes: tuple[Position, Position], steps: int = 8) -> None:
        """One finger for each start and end, all at once. They rest before lifting, so that nothing is thrown."""
        for step, phase in enumerate(["down", *["move"] * steps, "up"]):
            for pointer, stroke in enumerate(strokes):
                x, y = (a + (b - a) * min(step / steps, 1) for a, b in zip(*stroke, strict=True))
                self.app.input.push(pf.PointerInput(phase, x, y, pointer=pointer, device=self.device))
            self.app.step(0.3 if phase == "up" else 0.05)

    def circle(self, centre: Position, radius: float, steps: int = 24, lift: bool = True) -> None:
        angles = (math.tau * step / steps for step in range(steps))
        path = [(round(centre[0] + radius * math.cos(a)), round(centre[1] + radius * math.sin(a))) for a in angles]
        self.press(path[0])
        for position in path[1:]:
            self.send("move", position, 0.03)
        if lift:
            self.send("up", path[-1])

    def type(self, *keys: str) -> None:
        for key in keys:
            for phase in ("down", "char", "up") if len(key) == 1 else ("down", "up"):
                self.app.input.push(pf.KeyInput(phase, key))
            self.app.step(0.05)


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


def panel(mouse: Hand, finger: Hand) -> None:
    x, y = mouse.find("trackball")
    mouse.drag((x, y + 28), (x - 28, y))
    (x, y), (a, b) = finger.find("slider"), finger.find("dial")
    finger.together(((x, y), (x + 40, y)), ((a, b - 35), (a + 35, b)))
    mouse.type("ArrowLeft", "ArrowLeft", *"Swift", "Enter")
    mouse.press(mouse.find("button"))


def photos(mouse: Hand, finger: Hand) -> None:
    (x, y), (a, b) = finger.find("photo 1"), finger.find("photo 2")
    finger.together(((x - 40, y), (x, y - 16)), ((x + 40, y), (x + 96, y + 56)), ((a, b), (a - 60, b + 50)))
    x, y = mouse.find("photo 3")
    mouse.drag((x, y), (x + 80, y), steps=4)
    for _ in range(24):
        mouse.app.step(0.05)
    finger.click("photo 3")
    for _ in range(12):
        mouse.app.step(0.05)


def assembly(mouse: Hand, finger: Hand) -> None:
    mouse.click("Bolt 1")
    x, y = mouse.find("Pinion")
    mouse.drag((x + 20, y - 20), (x + 160, y + 10))
    finger.drag((100, 400), (160, 400))
    finger.press(button := (480, 35))
    finger.send("up", button)
    x, y = finger.find("Output wheel")
    finger.circle((x + 5, y - 15), 40)
    x, y = mouse.find("Planet 3")
    mouse.send("move", (x - 18, y - 18), 0.5)


def lasso(mouse: Hand, finger: Hand) -> None:
    mouse.circle((480, 300), 50, steps=8)
    finger.circle((640, 250), 90)
    mouse.circle((300, 360), 75, lift=False)


def swarm(mouse: Hand, finger: Hand) -> None:
    finger.together(((480, 300), (480, 480)), ((220, 135), (230, 290)), ((740, 465), (730, 310)))
    for _ in range(10):
        finger.app.step(0.05)
    finger.press((740, 135))
    for step in range(1, 5):
        finger.send("move", (740 - 65 * step, 135))


def creatures(mouse: Hand, finger: Hand) -> None:
    finger.click("coral head")
    mouse.click("gold belly")
    for _ in range(16):
        mouse.app.step(0.05)
    finger.click("teal neck")
    mouse.click("violet belly")
    finger.click("gold head")
    for _ in range(2):
        mouse.app.step(0.05)


def flag(mouse: Hand, finger: Hand) -> None:
    for _ in range(10):
        mouse.app.step(0.05)
    leaves = mouse.app.scene.find("leaves")
    for hand, (x, y) in zip((finger, mouse, finger), ((120, 400), (800, 450), (850, 150)), strict=True):
        hit = hand.app.pick(x, y, radius=80)
        if hit is None or hit.node is not leaves:
            raise ValueError(f"no leaf is near {(x, y)}")
        column, line = map(round, hand.app.project(hit.point))
        hand.send("down", (column, line))
        hand.send("up", (column, line))
    finger.drag((400, 200), (520, 260))
    for _ in range(10):
        mouse.app.step(0.05)


USES: dict[str, Callable[[Hand, Hand], None]] = {
    use.__name__: use for use in (shapes, billboards, scopes, panel, photos, assembly, lasso, swarm, creatures, flag)
}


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
