"""A fastplotlib figure with touch: `plots_program.py qt|web|replay LOG`. It answers questions on stdin."""

import sys
from contextlib import ExitStack

import numpy as np

from support.remote import answer_questions


def main(kind, log):
    import fastplotlib as fpl
    import pygfx as gfx

    from pickframe.pygfx import attach_figure
    from pickframe.web import Server
    from support.pygfx_scenes import projected

    rng, times = np.random.default_rng(0), np.linspace(0, 100, 200, dtype=np.float32)
    figure = fpl.Figure(
        shape=(2, 2),
        size=(640, 480),
        cameras=[["2d", "2d"], ["2d", "3d"]],
        controller_types=[["panzoom", "panzoom"], ["panzoom", "orbit"]],
        controller_ids=[[0, 1], [0, 2]],
    )
    figure.renderer.pixel_scale = 1
    selector = figure[0, 0].add_line(np.column_stack((times, np.sin(times)))).add_linear_selector(selection=50)
    figure[0, 1].add_image(rng.random((20, 20)))
    figure[1, 0].add_line(np.column_stack((times, np.cos(times))))
    figure[1, 1].add_scatter(rng.normal(size=(50, 3)).astype(np.float32))
    figure.show()
    for row in range(2):
        figure[row, 0].auto_scale(maintain_aspect=False)
    figure[1].scene.add(moved := gfx.Group(), gizmo := gfx.TransformGizmo(moved, screen_size=50))
    moved.local.position = 2, 2, 1
    gizmo.add_default_event_handlers(figure[1].viewport, figure[1].camera)
    app, ups = attach_figure(figure).app, []
    app.events.filter(lambda event: event.type == "pointer_up").subscribe(ups.append)

    def at(number, point):
        return projected(point, figure[number].camera, figure[number].viewport.rect)

    def state():
        cameras = np.ravel([each.camera.camera_matrix for each in figure]).tolist()
        return [float(selector.selection), float(moved.local.x), *cameras]

    if kind == "replay":
        app.replay(log, check=True, timeout=0)  # the questions are not asked again
        print(state())
        return
    with ExitStack() as stack:
        server = kind == "web" and stack.enter_context(Server(app))
        stack.enter_context(app.record(log))
        answer_questions(app, locals())
        if kind == "qt":
            figure.canvas.move(0, 0)
        app.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
