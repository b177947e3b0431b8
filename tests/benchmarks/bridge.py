"""What the pygfx bridge adds to a frame with no input."""

import time
from statistics import median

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
    timer, owns = _Timer(), []
    renderer.render, renderer.flush = timer.wrap(renderer.render), timer.wrap(renderer.flush)
    with pickframe.pygfx.attach(renderer, shown.scene, shown.camera).app:
        canvas.draw()

        def draw():
            start, timer.seconds = time.perf_counter(), 0
            renderer.render(shown.scene, shown.camera)
            owns.append(time.perf_counter() - start - timer.seconds)

        renderer.pixel_scale, renderer.pixel_filter = 1, "nearest"  # pygfx's quickest frame, in which ours shows most
        canvas.request_draw(draw)
        [whole] = interleaved([lambda _: canvas.draw()], range(5))
        own = median(owns)
        detail = f"{own * 1e3:.2f} ms outside pygfx's own calls, in a frame of {whole * 1e3:.0f} ms with pick_write"
        yield Result(f"idle bridge, {count:,} pygfx objects", own / (whole - own) * 100, 2, "% added", detail)


class _Timer:
    """Adds up the time spent in the functions that it wraps."""

    seconds = 0

    def wrap(self, function):
        def timed(*arguments, **options):
            start = time.perf_counter()
            function(*arguments, **options)
            self.seconds += time.perf_counter() - start

        return timed
