"""What one `app.pick` that hits costs, in floors."""

from itertools import islice

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Growth, in_floors, interleaved
from benchmarks.peers.with_pickframe import assembly_app, field_app, graph_app, instances_app, mesh_app, points_app


def timed_picks(app, share=0.6, most=None):
    """The seconds of a pick and of the floor, at those of 200 positions that hit, or the first `most` of them."""
    with app:
        hitting = list(islice((at for at in scenes.pointer_positions(200, share) if app.pick(*at)), most))
        return interleaved([lambda at: app.pick(*at), Floor(app.device)], hitting)


def series(name, build, targets, **positions):
    """A Result for each size in `targets` that has one, and the Growth between the last two."""
    floors = {}
    for size, target in targets.items():
        pick, floor = timed_picks(build(size), **positions)
        floors[size] = pick / floor
        if target:
            yield in_floors(f"pick, {name.format(f'{size:,}')}", pick, floor, target)
    yield Growth.of(f"pick, {name}", floors)


def field():
    targets = dict.fromkeys((1_000, 10_000, 100_000), 2.7)
    yield from series("field of {} nodes", lambda count: field_app(*scenes.field(count)), targets)


def instances():
    targets = dict.fromkeys((1_000, 10_000, 100_000, 1_000_000), 3.4)
    yield from series("{} instances", lambda count: instances_app(*scenes.field(count)), targets)
    yield from series("{} points", lambda count: points_app(*scenes.field(count)), {100_000: None, 1_000_000: 3.4})


def terrain():
    targets = dict.fromkeys((10**6, 10**7), 3.4)
    yield from series("terrain of {} triangles", lambda count: mesh_app(*scenes.terrain(count)), targets)


def tubes():
    for name, direction in scenes.DIRECTIONS.items():

        def build(count, direction=direction):
            return mesh_app(*scenes.tubes(count, direction))

        yield from series(f"{{}} tubes {name}", build, {100: None, 1_000: 25}, share=scenes.OVER_THE_TUBES, most=40)


def graph():
    targets = {10_000: None, 100_000: 25}
    yield from series("graph of {} edges", lambda count: graph_app(scenes.graph(count)), targets, most=40)


def assembly():
    targets = {2_000: 6, 20_000: None}
    yield from series("assembly of {} parts", lambda count: assembly_app(scenes.assembly(count)), targets, most=100)


RIPPLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += 0.2 * sin(5.0 * length(v.position.xy) - u.time);
    return out;
}
"""


def shader():
    app = mesh_app(*scenes.terrain(10**6))
    app.scene.children[-1].material.shader = pf.Shader(RIPPLE, {"time": 1}, reach=0.2)
    yield in_floors("pick, terrain of 1M with a shader", *timed_picks(app), 25)
