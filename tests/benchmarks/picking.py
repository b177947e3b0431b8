"""What one `app.pick` that hits costs, in floors."""

from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import field_app, terrain_app


def against_floor(name, app, target):
    with app:
        hitting = [position for position in scenes.pointer_positions(200) if app.pick(*position)]
        pick, floor = interleaved([lambda position: app.pick(*position), Floor(app.device)], hitting)
    detail = f"{pick * 1e3:.2f} ms against {floor * 1e3:.2f} ms, {len(hitting)} positions"
    return Result(name, pick / floor, target, "x floor", detail)


def field():
    for count in (1_000, 10_000, 100_000):
        yield against_floor(f"pick, field of {count:,}", field_app(*scenes.field(count)), 4)


def terrain():
    yield against_floor("pick, terrain of 1M triangles", terrain_app(*scenes.terrain(1_000_000)), 6)
