"""A fastplotlib plot in a browser. Pinch it, pan it, and drag its selector with a finger."""

import fastplotlib as fpl
import numpy as np

from pickframe.pygfx import attach_figure
from pickframe.web import serve


def main() -> None:
    figure = fpl.Figure()
    times = np.linspace(0, 100, 1000, dtype=np.float32)
    line = figure[0, 0].add_line(np.column_stack((times, np.sin(times))))
    selector = line.add_linear_selector(selection=50)
    selector.add_event_handler(lambda event: print(f"at {selector.selection:.1f}", flush=True), "selection")
    figure.show(maintain_aspect=False)

    serve(attach_figure(figure).app)


if __name__ == "__main__":
    main()
