"""Two cards in a host's window: `host_window.py BINDING widget|pygfx LOG`.

Each line on stdin is answered with a line of JSON on how things stand, and its end ends the program.
"""

import importlib
import json
import sys

import pickframe as pf

SIZE = 400, 300


def two_cards():
    scene = pf.Scene()
    scene.camera = pf.OrthographicCamera(3, translation=(0, 0, 5))
    for x in -1, 1:
        card = pf.Mesh(pf.plane(1, 1), pf.Material(color="red", unlit=True), name=f"card {x}", translation=(x, 0, 0))
        scene.add(card).attach(pf.Manipulator())
    return scene


def describe(event):
    fields = "type", "device", "pointer", "position", "time"
    return {"target": event.target.name} | {name: getattr(event, name, None) for name in fields}


def in_widget(frames):
    from qtpy.QtGui import QImage, QPainter
    from qtpy.QtWidgets import QWidget

    app, heard = pf.App(two_cards(), headless=True), []

    class Host(QWidget):
        def paintEvent(self, event):
            frames.append(pixels := app.snapshot())
            with QPainter(self) as painter:
                data, (height, width, _) = pixels.tobytes(), pixels.shape
                painter.drawImage(self.rect(), QImage(data, width, height, QImage.Format.Format_RGBX8888))

        def mousePressEvent(self, event):
            heard.append(("press", round(event.position().x())))

        def mouseMoveEvent(self, event):
            heard.append(("move", round(event.position().x())))

        def mouseReleaseEvent(self, event):
            heard.append(("release", round(event.position().x())))

    return app, Host(), [node for node in app.scene.children if isinstance(node, pf.Mesh)], lambda: heard


def in_pygfx(frames):
    import pygfx as gfx
    from rendercanvas.qt import RenderCanvas

    from pickframe.pygfx import attach

    canvas = RenderCanvas(size=SIZE, update_mode="continuous")
    renderer, scene, camera = gfx.WgpuRenderer(canvas, pixel_ratio=1), gfx.Scene(), gfx.OrthographicCamera(4, 3)
    camera.local.z = 5
    gfx.OrbitController(camera, target=(0, 0, 0), register_events=renderer)
    bridge = attach(renderer, scene, camera)
    for x in -1, 1:
        scene.add(card := gfx.Mesh(gfx.plane_geometry(), gfx.MeshBasicMaterial(color="red")))
        card.local.x = x
        bridge.node(card).attach(pf.Manipulator())
    canvas.request_draw(lambda: frames.append(renderer.render(scene, camera)))
    return bridge.app, canvas, [bridge.node(card) for card in scene.children], lambda: camera.local.matrix.tolist()


def main(binding, kind, log):
    application = importlib.import_module(f"{binding}.QtWidgets").QApplication([])
    import pickframe.qt

    # isort: split
    from qtpy import API_NAME
    from qtpy.QtCore import QSocketNotifier

    frames, events = [], []
    app, window, cards, host_state = {"widget": in_widget, "pygfx": in_pygfx}[kind](frames)
    window.setGeometry(0, 0, *SIZE)
    pickframe.qt.attach(app, window)
    window.show()
    app.events.subscribe(lambda event: events.append(describe(event)))

    def answer():
        if not (line := sys.stdin.readline()):
            return application.quit()
        if line.strip():
            window.repaint()
            window.screen().grabWindow(window.winId()).save(line.strip())
        state = {
            "binding": API_NAME,
            "exposed": window.windowHandle().isExposed(),
            "frames": len(frames),
            "events": events,
            "host": host_state(),
            "at": [app.project(card.translation) for card in cards],
            "scale": [card.scale[0] for card in cards],
        }
        print(json.dumps(state), flush=True)

    questions = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
    questions.activated.connect(lambda *_: answer())
    with app.record(log):
        application.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
