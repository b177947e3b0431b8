"""The photo table in a Qt window. Each line on stdin is answered with a line of JSON on how things stand."""

import json
import sys

import pickframe as pf
from pickframe.qt import open_window
from pickframe_demos import photos

# isort: split
from qtpy.QtCore import QSocketNotifier
from qtpy.QtWidgets import QApplication

app = open_window(pf.Scene(), size=(480, 300))
photos.build(app)
(widget,) = QApplication.topLevelWidgets()
widget.move(0, 0)
nodes = {node.name: node for node in app.scene.children if isinstance(node, pf.Mesh)}
events = []
fields = "type", "device", "position", "pressure", "key"
app.events.subscribe(lambda event: events.append({name: getattr(event, name, None) for name in fields}))


def answer():
    if picture := sys.stdin.readline().strip():
        widget.screen().grabWindow(widget.winId()).save(picture)
    state = {
        "platform": QApplication.platformName(),
        "exposed": widget.windowHandle().isExposed(),
        "window": int(widget.winId()),
        "ratio": app.pixel_ratio,
        "events": events,
        "at": {name: app.project(node.translation) for name, node in nodes.items()},
        "scale": {name: node.scale[0] for name, node in nodes.items()},
    }
    print(json.dumps(state), flush=True)


questions = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
questions.activated.connect(answer)
app.run()
