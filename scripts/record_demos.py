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
from pickframe.testing import Driver

LOGS = Path(__file__).resolve().parents[1] / "demos" / "pickframe_demos" / "logs"
Position = tuple[float, float]


@dataclass(frozen=True)
class Hand:
    """Uses an app with one device, a frame after each input."""

    driver: Driver
    device: str

    @property
    def app(self) -> pf.App:
        return self.driver.app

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
        self.wait(0.1)

    def drag(self, start: Position, end: Position, steps: int = 8) -> None:
        self.press(start)
        for step in range(1, steps + 1):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            self.send("move", (x, y))
        self.send("up", end)

    def tap(self, name: str) -> None:
        """Click a node of any view, at a place where it can be hit, and pause."""
        self.press(position := self.driver.locate(name, device=self.device))
        self.wait(0.15)
        self.send("up", position)
        self.wait(0.25)

    def pull(self, name: str, by: Position) -> None:
        """Drag a node of any view, and rest before lifting, so that nothing is thrown."""
        x, y = self.driver.locate(name, device=self.device)
        self.press((x, y))
        for step in range(1, 13):
            self.send("move", (x + by[0] * step / 12, y + by[1] * step / 12))
        self.wait(0.15)
        self.send("up", (x + by[0], y + by[1]))
        self.wait(0.35)

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / 0.05)):
            self.app.step(0.05)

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
    mouse.wait(1.2)
    finger.click("photo 3")
    mouse.wait(0.6)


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
    finger.circle((605, 222), 32)
    mouse.tap("brush")
    x, y = mouse.find("model")
    mouse.drag((x - 80, y - 20), (x + 80, y + 10))
    finger.drag((470, 330), (700, 330))
    finger.tap("undo")
    for start, end, button in (((480, 385), (720, 385), "left"), ((600, 350), (600, 420), "eraser")):
        mouse.driver.down(start, device="pen", button=button, pressure=0.1)
        for step in range(1, 9):
            x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
            mouse.driver.move((x, y), pressure=0.1 + 0.06 * step)
        mouse.driver.up()
    finger.drag((100, 450), (150, 430))
    finger.wait(0.5)


def swarm(mouse: Hand, finger: Hand) -> None:
    finger.together(((480, 300), (480, 480)), ((220, 135), (230, 290)), ((740, 465), (730, 310)))
    finger.wait(0.5)
    finger.press((740, 135))
    for step in range(1, 5):
        finger.send("move", (740 - 65 * step, 135))


def editor(mouse: Hand, finger: Hand) -> None:
    finger.tap("Ring gear")
    finger.pull("y", (0, -80))
    finger.tap("rotate")
    finger.pull("x", (0, -30))
    finger.tap("undo")
    mouse.type("w")
    finger.tap("section")
    finger.pull("z", (-22, 24))
    finger.tap("measure")
    finger.tap("Sun gear")
    finger.tap("Output wheel")
    mouse.tap("translate")
    finger.tap("Output wheel")
    finger.pull("y", (0, -70))


def kiosk(mouse: Hand, finger: Hand) -> None:
    def touch(joint: str, aside: float) -> None:
        """On the skin beside a joint's hotspot, wherever that has swayed to."""
        finger.wait(0.3)
        x, y = finger.find(joint)
        finger.press((x + aside, y))
        finger.wait(0.2)
        finger.send("up", (x + aside, y))
        finger.wait(1)

    touch("Belly", -50)
    touch("Head", -36)
    finger.tap("Hop row")
    finger.pull("Bow row", (-200, 0))
    mouse.tap("Lagoon row")
    touch("Chest", -32)
    finger.pull("Moss row", (0, -120))
    mouse.tap("Notes")
    finger.tap("Neck hotspot")
    finger.wait(1)


def flag(mouse: Hand, finger: Hand) -> None:
    mouse.wait(0.5)
    leaves = mouse.app.scene.find("leaves")
    for hand, (x, y) in zip((finger, mouse, finger), ((120, 400), (800, 450), (850, 150)), strict=True):
        hit = hand.app.pick(x, y, radius=80)
        if hit is None or hit.node is not leaves:
            raise ValueError(f"no leaf is near {(x, y)}")
        column, line = map(round, hand.app.project(hit.point))
        hand.send("down", (column, line))
        hand.send("up", (column, line))
    finger.drag((400, 200), (520, 260))
    mouse.wait(0.5)


USES: dict[str, Callable[[Hand, Hand], None]] = {
    use.__name__: use
    for use in (shapes, billboards, scopes, panel, photos, assembly, lasso, swarm, flag, editor, kiosk)
}


def record(name: str) -> None:
    with pf.App(pf.Scene(), headless=True, draw=False) as app:
        importlib.import_module(f"pickframe_demos.{name}").build(app)
        with app.record(LOGS / f"{name}.jsonl", overwrite=True):
            driver = Driver(app)
            USES[name](Hand(driver, "mouse"), Hand(driver, "touch"))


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
