"""Choosing what the monkey does next."""

import math
import random
from typing import Any

import numpy as np

from pickframe import App

from .locator import name_for
from .steps import Step
from .targets import IdMap, responds

ACTIONS = {"click": 5, "double_click": 2, "long_press": 1, "drag": 6, "pinch": 2, "wheel": 2}
ACTIONS |= {"hover": 1, "press": 3, "type": 1, "wait": 1}
"""The `Driver` methods that the monkey calls, and how often."""

_KEYS = ["Tab", "Shift+Tab", "Enter", " ", "Escape", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown"]
_KEYS += ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Control+Z", "Control+Shift+Z", "Control+A"]
_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789 -.Aé"
_BY_NAME = 0.75  # of the steps on a node; the others try its edges and corners, which a name would never reach
_ASTRAY = 0.15  # of the steps, which go anywhere whether or not something responds there


def random_step(app: App, rng: random.Random, actions: list[str]) -> Step:
    """A step that suits the app as it stands. Each of its options can be left out, except a drag's `to` or `by`."""
    favoured = ("press", "type") if app.focus else ()  # the next press elsewhere may take the focus away
    action = rng.choices(actions, [ACTIONS[each] + 3 * (each in favoured) for each in actions])[0]
    if action == "press":
        return Step(action, (rng.choice(_KEYS),))
    if action == "type":
        return Step(action, ("".join(rng.choices(_CHARACTERS, k=rng.choice((1, 1, 5)))),))
    if action == "wait":
        return Step(action, (rng.choice((0.2, 1, 2)),))
    shown = IdMap(app)
    target, instance = _aim(app, shown, rng)
    device, keys = rng.choice(("touch", "touch", None, None, "pen")), rng.choice((None, None, None, "shift", "control"))
    button = rng.choice((None, None, None, "right" if device is None else "eraser" if device == "pen" else None))
    options: dict[str, Any] = {"instance": instance}
    match action:
        case "click" if device == "touch":
            action = "tap"
        case "click":
            options |= {"device": device, "button": button, "modifiers": keys}
        case "double_click":
            options |= {"device": device}
        case "long_press":
            options |= {"device": None if device == "touch" else device or "mouse"}
        case "hover":
            options |= {"device": device if device == "pen" else None}
        case "wheel":
            options |= {"dy": rng.choice((-1, 1)) * rng.choice((100, 700, 2000, 5000)), "modifiers": keys}
        case "pinch":
            options = {"scale": round(math.exp(rng.uniform(-2, 2)), 2), "by": _offset(rng, 30), "steps": 2}
            options |= {"rotation": rng.choice((None, round(rng.uniform(-2, 2), 1)))}
        case "drag":
            # Only a mouse can leave the window.
            ends = {"to": _aim(app, shown, rng)[0]}, {"to": _anywhere(app, rng)}, {"by": _offset(rng, 30)}
            options |= {"by": _offset(rng, 400)} if device is None and rng.random() < 0.5 else rng.choice(ends)
            options |= {"device": device, "button": button, "modifiers": keys}
            options |= {"steps": 2, "throw": rng.choice((None, True))}
    return Step(action, (target,), {name: value for name, value in options.items() if value is not None})


def _aim(app: App, shown: IdMap, rng: random.Random) -> tuple[str | tuple[float, float], int | None]:
    """A target and its instance. Each node that responds is as likely as the next, however small it is."""
    responders = list(dict.fromkeys([*shown.below, *filter(responds, (view.scene for view in app.views))]))
    if not responders or rng.random() < _ASTRAY:
        return _anywhere(app, rng), None
    responder = rng.choice(responders)
    if not shown.below[responder] or (responder.parent is None and rng.random() < 0.5):
        return _anywhere(app, rng), None
    number = rng.choice(shown.below[responder])
    pixels = np.flatnonzero(shown.numbers == number)
    row, column = divmod(int(pixels[int(rng.random() * len(pixels))]), shown.numbers.shape[1])
    if rng.random() < _BY_NAME and (name := name_for(app, shown.nodes[number])):
        return name, shown.instance_at(row, column)
    return (round((column + 0.5) / app.pixel_ratio, 2), round((row + 0.5) / app.pixel_ratio, 2)), None


def _anywhere(app: App, rng: random.Random) -> tuple[float, float]:
    return int(rng.random() * app.size[0]), int(rng.random() * app.size[1])


def _offset(rng: random.Random, spread: float) -> tuple[int, int]:
    return round(rng.gauss(0, spread)), round(rng.gauss(0, spread))
