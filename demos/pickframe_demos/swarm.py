"""Catch fish with as many fingers as you like. Each swims back tagged in gold when you let go."""

import math

import numpy as np
from numpy.typing import NDArray

import pickframe as pf

from ._ripple import ripple

FISH = 1000
GOLD = "#ffc23d"


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#0a1c30"
    scene.on("pointer_down").subscribe(ripple(app))
    scene.camera = pf.OrthographicCamera(6, translation=(0, 0, 10), min_aspect=1.6)
    rng = np.random.default_rng(3)
    phase, lane = rng.uniform(0, math.tau, FISH), rng.normal(0, 0.27, (FISH, 3))
    pace, sizes = rng.uniform(0.14, 0.2, FISH), rng.uniform(0.07, 0.13, (FISH, 1))

    def course(time: float) -> NDArray[np.float64]:
        """Each fish's place on a figure of eight, where one stream passes over the other."""
        turn = phase + pace * time
        wiggle = 0.04 * np.sin(turn * 14 + lane[:, 2] * 20)
        return np.column_stack((3.7 * np.sin(turn), 1.65 * np.sin(2 * turn) + wiggle, 1.5 * np.cos(turn))) + lane

    stops = np.array([(0.12, 0.3, 0.7), (0.15, 0.7, 0.8), (0.8, 1, 0.95)])
    colors = np.column_stack([np.interp(lane[:, 2], (-0.4, 0.1, 0.6), channel) for channel in stops.T])
    school = scene.add(pf.Instances(fish(), pf.Material(unlit=True), course(0), colors=colors, name="school"))
    tally = scene.add(pf.Label("", size=0.26, color=GOLD, name="tally", translation=(0, 2.6, 6), pickable=False))
    tally.text = f"0 of {FISH:,} tagged"
    held: dict[tuple[str, int], tuple[int, tuple[float, float]]] = {}  # by pointer: a fish, and where it is held
    tagged: set[int] = set()
    astray, swell = np.zeros((FISH, 3)), np.ones((FISH, 1))

    def swim(dt: float) -> None:
        places, easing = course(app.time), math.exp(-1.5 * dt)
        astray[:], swell[:] = astray * easing, 1 + (swell - 1) * easing
        for index, position in held.values():
            x, y, _ = app.ray(*position)[0]
            astray[index], swell[index] = (x, y, 5) - places[index], 3.5
        ahead = course(app.time + 0.1) - places
        half = np.arctan2(ahead[:, 1], ahead[:, 0]) / 2
        rotations = np.column_stack((np.zeros((FISH, 2)), np.sin(half), np.cos(half)))
        school.update(slice(None), translations=places + astray, rotations=rotations, scales=sizes * swell)

    def hold(event: pf.PointerEvent) -> None:
        pointer = event.device, event.pointer
        if event.type == "pointer_down" and event.instance is not None:
            held[pointer] = event.instance, event.position
            tagged.add(event.instance)
            sizes[event.instance] = 0.16
            school.update(event.instance, colors=GOLD)
            tally.text = f"{len(tagged):,} of {FISH:,} tagged"
        elif event.type == "pointer_move" and pointer in held:
            held[pointer] = held[pointer][0], event.position
        else:
            held.pop(pointer, None)

    school.on("pointer_down", "pointer_move", "pointer_up", "pointer_cancel").subscribe(hold)
    app.frames.subscribe(swim)
    swim(0)


def fish() -> pf.Geometry:
    """A flat fish heading along +X, shaded from its nose to its forked tail."""
    body = [(1, 0), (0.6, 0.3), (0.05, 0.34), (-0.7, 0), (0.05, -0.34), (0.6, -0.3)]
    outline = np.array([*body, (-0.5, 0), (-1.15, 0.38), (-0.95, 0), (-1.15, -0.38)])
    triangles = [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5), (6, 7, 8), (6, 8, 9)]
    shade = np.interp(outline[:, :1], (-1.15, 0.6), (0.55, 1))
    return pf.Geometry(np.pad(outline, ((0, 0), (0, 1))), triangles, colors=shade.repeat(3, axis=1))
