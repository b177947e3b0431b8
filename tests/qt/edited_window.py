"""A widget at an odd place in a window is edited. It prints its pixel ratio if each repaint was right."""

import numpy as np
from qtpy.QtGui import QImage
from qtpy.QtWidgets import QApplication, QWidget

from pickframe.qt import SceneWidget
from support.edits import Editor
from support.qt_events import settle


class WatchedWidget(SceneWidget):
    painted = 0  # logical pixels, in the rectangle round each repaint

    def paintEvent(self, event):
        self.painted += event.rect().width() * event.rect().height()
        super().paintEvent(event)


def on_screen():
    """What Qt has painted, which asks for no repaint."""
    image = window.screen().grabWindow(window.winId()).toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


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
    shares.append(widget.painted / (351 * 263))
    patched = on_screen()
    window.repaint()
    settle(app)
    assert np.array_equal(patched, on_screen()), name
left, top = int(7 * ratio + 0.5), int(3 * ratio + 0.5)
frame = app.snapshot()[:-1, :-1, :3]  # Qt's rounding may cut off the last row and column
assert np.array_equal(patched[top : top + frame.shape[0], left : left + frame.shape[1]], frame)
assert 0 < np.median(shares) < 0.25, shares
print(ratio)
