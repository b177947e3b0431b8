"""`python -m support.window_program TITLE LOG [TEXTURE_LIMIT]`: three cards in a window, printing each event as JSON.

Typing q closes the app, e raises in a handler, t starts a timer, and p has another thread tap card "c".
"""

import json
import sys
import threading

import pickframe as pf
from pickframe_renderer.resources.device import default_gpu
from support.stage import C, describe, send, three_cards, trace


def report(**record):
    print(json.dumps(record), flush=True)


def main(title, log, texture_limit=None):
    scene, device = three_cards(), None
    if texture_limit:
        limits = {"max-texture-dimension-2d": int(texture_limit)}
        device = default_gpu().device.adapter.request_device_sync(required_limits=limits)
    app = pf.App(scene, size=(320, 240), title=title, window="glfw", device=device)

    def show(event):
        report(type=str(event.type), event=describe(event), size=app.size, draws=app.stats.draws)

    commands = {
        "q": app.close,
        "e": lambda: 1 / 0,
        "t": lambda: app.scheduler.schedule_relative(0.2, lambda *_: report(type="timer")),
        "p": lambda: threading.Timer(0.2, send, (app, "down up", C), {"device": "touch"}).start(),
    }
    trace(scene, into=show)
    scene.on("char").subscribe(lambda event: commands.get(event.key, lambda: None)())
    app.scheduler.schedule_relative(0.01, lambda *_: report(type="running"))
    with app.record(log):
        app.run()
    report(type="ended")


if __name__ == "__main__":
    main(*sys.argv[1:])
