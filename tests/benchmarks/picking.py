"""What one `app.pick` that hits costs, in floors."""

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import field_app, instances_app, points_app, terrain_app


def against_floor(name, app, target, is_warm=False):
    with app:
        hitting = [position for position in scenes.pointer_positions(200) if app.pick(*position)]
        floor = Floor(app.device)
        # One round trip follows each pick, and is the floor. Then `floor` times another, with the caches warm.
        pick, least, warm = interleaved([lambda at: app.pick(*at), lambda _: floor.round_trip(), floor], hitting)
    if is_warm:
        return Result(name, pick / warm, target, "x floor", f"{pick * 1e3:.2f} ms against a warm {warm * 1e3:.2f} ms")
    detail = f"{pick * 1e3:.2f} ms against {least * 1e3:.2f} ms; {pick / warm:.1f} x a warm floor"
    return Result(name, pick / least, target, "x floor", detail)


def field():
    for count in (1_000, 10_000, 100_000):
        yield against_floor(f"pick, field of {count:,} nodes", field_app(*scenes.field(count)), 3.5)


def instances():
    for count in (1_000, 10_000, 100_000, 1_000_000):
        yield against_floor(f"pick, {count:,} instances", instances_app(*scenes.field(count)), 3.5)
    yield against_floor("pick, 1,000,000 points", points_app(*scenes.field(1_000_000)), 3.5)


def terrain():
    for millions in (1, 10):
        yield against_floor(
            f"pick, terrain of {millions}M triangles", terrain_app(*scenes.terrain(millions * 10**6)), 5
        )


RIPPLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += 0.2 * sin(5.0 * length(v.position.xy) - u.time);
    return out;
}
"""


def shader():
    app = terrain_app(*scenes.terrain(10**6))
    app.scene.children[-1].material.shader = pf.Shader(RIPPLE, {"time": 1}, reach=0.2)
    yield against_floor("pick, terrain of 1M with a shader", app, 25, is_warm=True)
