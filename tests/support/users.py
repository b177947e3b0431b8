"""Someone who works an app with one device alone, through the driver or through a real browser.

A target is a node, a node's name or a position, as for the `Driver`.
"""

import math

from pickframe.testing import Driver

FRAME = 1 / 60


class User:
    """Whole actions, each followed by a pause, made from what a touchscreen or a mouse and keyboard can send."""

    def __init__(self, app, device):
        self.app, self.device, self.driver = app, device, Driver(app)

    def find(self, name):
        """The node of that name, in any view."""
        (node,) = {node for view in self.app.views if (node := view.scene.find(name))}
        return node

    def locate(self, target):
        return target if isinstance(target, tuple) else self.driver.locate(target, device=self.device)

    def tap(self, target, times=1):
        position = self.locate(target)
        for _ in range(times):
            self.down(position)
            self.up()
        self.wait(0.6)

    def drag(self, target, by):
        """The pointer rests before it lifts, so that nothing is thrown."""
        x, y = self.locate(target)
        self.stroke([(x + by[0] * step / 6, y + by[1] * step / 6) for step in range(7)])

    def loop(self, target, radius):
        x, y = self.locate(target)
        angles = [math.tau * step / 12 for step in range(12)]
        self.stroke([(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles])

    def stroke(self, path):
        self.down(path[0])
        for position in path[1:]:
            self.move(position)
        self.wait(0.2)
        self.up()
        self.wait(0.6)

    def zoom_in(self, target):
        """Spread two fingers to twice their distance, or turn the wheel three notches."""
        x, y = self.locate(target)
        if self.device == "mouse":
            self.wheel((x, y), -3)
        else:
            self.down((x - 16, y), (x + 16, y))
            for half in (20, 24, 28, 32):
                self.move((x - half, y), (x + half, y))
            self.wait(0.2)
            self.up()
        self.wait(0.6)

    def wait(self, seconds):
        for _ in range(math.ceil(seconds / 0.1)):
            self.step(0.1)

    def step(self, dt):
        self.app.step(dt)

    def down(self, *positions):
        self.pointers = range(len(positions))
        with self.driver.together(FRAME):
            for pointer, position in enumerate(positions):
                self.driver.down(self.locate(position), pointer=pointer, device=self.device)

    def move(self, *positions):
        with self.driver.together(FRAME):
            for pointer, position in enumerate(positions):
                self.driver.move(position, pointer=pointer, device=self.device)

    def up(self):
        with self.driver.together(FRAME):
            for pointer in self.pointers:
                self.driver.up(pointer=pointer, device=self.device)

    def wheel(self, position, notches):
        self.driver.wheel(position, 100 * notches)

    def type(self, text):
        self.driver.type(text)

    def press(self, key):
        """One named key, such as "Enter" or "Backspace"."""
        self.driver.press(key)
