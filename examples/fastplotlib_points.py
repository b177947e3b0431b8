"""A fastplotlib figure. Lasso points on the left with the right button, and click a pixel on the right."""

import fastplotlib as fpl
import numpy as np

import pickframe as pf
from pickframe.pygfx import attach_figure


def main() -> None:
    rng = np.random.default_rng(0)
    figure = fpl.Figure(shape=(1, 2), size=(800, 400), canvas_kwargs={"title": "fastplotlib_points"})
    readings = (rng.uniform(-1, 1, (5000, 2)) * (1000, 0.01)).astype(np.float32)
    scatter = figure[0, 0].add_scatter(readings, sizes=8, colors=["tomato"] * len(readings), edge_width=0)
    image = figure[0, 1].add_image(rng.random((5, 5), np.float32))
    figure.show(maintain_aspect=False)

    bridge = attach_figure(figure)
    plot, points = bridge.node(figure[0, 0].scene), bridge.node(scatter)

    def choose(corners: list[tuple[float, float]]) -> None:
        inside = bridge.app.select(corners).get(points, [])
        scatter.colors = "tomato"
        if len(inside):
            scatter.colors[inside.tolist()] = "gold"
        print(f"{len(inside)} points", flush=True)

    plot.attach(pf.Drag(buttons="right"))  # the left button still pans, as fastplotlib has it
    plot.on("drag_start", "drag").map(lambda event: event.center).buffer(plot.on("drag_end")).subscribe(choose)
    bridge.node(image).on("click").subscribe(lambda event: print("pixel", *event.hit.info["index"], flush=True))
    fpl.loop.run()


if __name__ == "__main__":
    main()
