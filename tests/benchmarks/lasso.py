"""Selections: a lasso over a million points against a frame, a brush's dab against a pick, and faces beside VTK."""

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.comparison import against_fastest, compare
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import app_showing, mesh_app, points_app, whole_frame

BRUSH = 20  # pixels of radius


def circle_round(centre, radius, corners):
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.column_stack((np.cos(angles), np.sin(angles))) * radius + centre


def lasso():
    width, height = scenes.SIZE
    circle = circle_round((width / 2, height / 2), np.sqrt(width * height / 4 / np.pi), 100)
    with points_app(*scenes.field(1_000_000)) as app:
        works = [lambda _: whole_frame(app), lambda _: app.select(circle, through=True), lambda _: app.select(circle)]
        drawn, *lassos = interleaved(works, range(1), rounds=3)
        for name, taken, target in zip(("through", "visible"), lassos, (0.2, 1), strict=True):
            (found,) = app.select(circle, through=name == "through").values()
            detail = f"{taken * 1e3:.0f} ms against {drawn * 1e3:.0f} ms, {len(found):,} points"
            yield Result(f"lasso {name}, 1M points", taken / drawn, target, "frames", detail)


def timed_dabs(app):
    """The seconds of a dab and of a pick, and how much a dab takes. No position comes twice."""
    with app:
        positions, brush, counts = iter(scenes.pointer_positions(400)), circle_round((0, 0), BRUSH, 32), []

        def select(_):
            counts.append(sum(map(len, app.select(brush + next(positions), faces=True).values())))

        select(None)
        return *interleaved([select, lambda _: app.pick(*next(positions))], range(25)), int(np.median(counts))


def cloud_app(count):
    """One node holds no more than about 8 million points, so a larger cloud is in several."""
    parts = np.array_split(scenes.cloud(count), -(-count // 8_000_000))
    return app_showing(pf.Points(part, size=3) for part in parts)


def dab():
    for noun, build in ("triangles", lambda count: mesh_app(*scenes.terrain(count))), ("points", cloud_app):
        for count in 10**6, 10**7:
            taken, pick, chosen = timed_dabs(build(count))
            detail = f"{taken * 1e3:.2f} ms against {pick * 1e3:.2f} ms, {chosen:,} {noun}"
            yield Result(f"dab, {count // 10**6}M {noun}", taken / pick, 10, "picks", detail)


def peers_faces():
    """VTK lists only the faces that cover a pixel's centre, so it counts if ours hold nearly all of those."""

    def holds(ours, theirs, _number):
        return np.isin(theirs, ours).mean() > 0.99

    for count in (10**6, 10**7):
        timings = compare(f"lasso, {count // 10**6}M faces", "face_lasso", count, ("vtk",), holds)
        yield from timings
        yield against_fastest(timings, 1)
