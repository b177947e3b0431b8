"""Scripted use of an app with one device, for the demos' logs."""

import math
from dataclasses import dataclass

import pickframe as pf
from pickframe.testing import Driver

Position = tuple[float, float]


def place(app, name):
    return app.scene.find(name).local_to_world((0, 0, 0))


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
