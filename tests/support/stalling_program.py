"""`python -m support.stalling_program WINDOW STALL SECONDS`: three cards in a window that stalls once.

It stalls in the first handler of the event type STALL, or for "host", in code of Qt's that runs just after the first
down. It prints "ready", "stalling", and each click, double click, long press and key as a line of JSON.
"""

import json
import sys

import pickframe as pf
from support.stage import three_cards
from support.waiting import let_pass


def say(kind, **more):
    print(json.dumps({"type": kind, **more}), flush=True)


def open_app(kind):
    if kind == "glfw":
        return pf.App(three_cards(), size=(320, 240), title="stalling", window="glfw")
    if kind == "qt":
        from pickframe.qt import open_window

        return open_window(three_cards(), "stalling", (320, 240))
    if kind == "qt canvas":
        import PySide6.QtWidgets  # noqa: F401
        from rendercanvas.qt import RenderCanvas
    else:
        from rendercanvas.glfw import RenderCanvas
    return pf.App(three_cards(), canvas=RenderCanvas(size=(320, 240), title="stalling"))


def main(kind, when, seconds):
    app = open_app(kind)

    def stall(*_):
        say("stalling")
        sys.stdin.readline()  # so all the input is sent during the stall, however busy the machine
        let_pass(float(seconds))

    if when == "host":
        from PySide6.QtCore import QTimer

        app.scene.on("pointer_down").take(1).subscribe(lambda _: QTimer.singleShot(20, stall))
    else:
        app.scene.on(when).take(1).subscribe(stall)
    app.scene.on("click", "double_click", "long_press", "key_up").subscribe(
        lambda event: say(event.type, ahead=event.time - app.time)
    )
    app.scheduler.schedule_relative(0.2, lambda *_: say("ready"))
    app.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
