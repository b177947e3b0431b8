"""The pygfx bridge: a finger's pick, and a frame with no input."""

import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

import pickframe.pygfx
from benchmarks import scenes
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pygfx import Shown, cubes


def bridge():
    for count in (100, 10_000):
        yield from _with_objects(count)


def _with_objects(count):
    shown, canvas = Shown(cubes(*scenes.field(count), instanced=False)), RenderCanvas(size=scenes.SIZE)
    renderer = gfx.WgpuRenderer(canvas, ppaa="none")
    canvas.request_draw(lambda: renderer.render(shown.scene, shown.camera))
    plain = renderer.render, renderer.flush
    with pickframe.pygfx.attach(renderer, shown.scene, shown.camera).app as app:
        bridged = renderer.render, renderer.flush
        canvas.draw()
        hitting = [at for at in scenes.pointer_positions(200) if app.pick(*at)]
        ours, theirs = interleaved([lambda at: app.pick(*at, app.touch_radius), renderer.get_pick_info], hitting)
        detail = f"{ours * 1e3:.2f} ms against {theirs * 1e3:.2f} ms for one get_pick_info"
        yield Result(f"finger's pick, {count:,} pygfx objects", ours / theirs, 2.5, "x pygfx", detail)

        def frame(methods):
            """One renderer draws both, so that they differ in nothing but the bridge's work."""
            renderer.render, renderer.flush = methods
            canvas.draw()

        renderer.pixel_scale, renderer.pixel_filter = 1, "nearest"  # pygfx's quickest frame, in which ours shows most
        frame(bridged)
        without, idle = interleaved([lambda _: frame(plain), lambda _: frame(bridged)], range(3000 // (count + 50) + 2))
        detail = f"{idle * 1e3:.1f} ms against {without * 1e3:.1f} ms, both with pick_write"
        yield Result(f"idle bridge, {count:,} pygfx objects", (idle / without - 1) * 100, 2, "% added", detail)
