"""A widget at an odd place in a window is edited. It prints its pixel ratio if each repaint was right."""

import numpy as np
from PIL import Image
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QApplication, QWidget

from pickframe.qt import SceneWidget
from support.edits import Editor
from support.qt_events import settle

GRID = [QPoint(x, y) for x in range(0, 351, 5) for y in range(0, 263, 5)]


class WatchedWidget(SceneWidget):
    painted = 0  # as a share of the widget

    def paintEvent(self, event):
        self.painted += np.mean(list(map(event.region().contains, GRID)))
        super().paintEvent(event)


def on_screen():
    """What Qt has painted, which asks for no repaint."""
    return np.asarray(Image.fromqpixmap(window.screen().grabWindow(window.winId())).convert("RGB"))


application, window, editor = QApplication([]), QWidget(), Editor(0)
window.resize(380, 280)
app = editor.show(lambda scene: WatchedWidget(scene, window, size=(351, 263)).app)
widget = window.findChild(WatchedWidget)
widget.move(7, 3)
window.show()
settle(app)
ratio, shares = app.pixel_ratio, []
for _ in range(25):
    widget.painted = 0
    name = editor.edit()
    settle(app)
    shares.append(widget.painted)
    patched = on_screen()
    window.repaint()
    settle(app)
    assert np.array_equal(patched, on_screen()), name
left, top = int(7 * ratio + 0.5), int(3 * ratio + 0.5)
frame = app.snapshot()[:-1, :-1, :3]  # Qt's rounding may cut off the last row and column
assert np.array_equal(patched[top : top + frame.shape[0], left : left + frame.shape[1]], frame)
assert 0 < np.median(shares) < 0.25, shares
print(ratio)
