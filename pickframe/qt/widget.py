"""The SceneWidget."""

from typing import Any

from qtpy.QtCore import QEvent, QSize, Qt
from qtpy.QtGui import QCloseEvent, QHideEvent, QPaintEvent, QResizeEvent, QShowEvent
from qtpy.QtWidgets import QApplication, QSizePolicy, QWidget

from pickframe.app import App, engine_of
from pickframe.constants import TOUCH_RADIUS, WHEEL_ZOOM
from pickframe.scene import Scene
from pickframe_common.types import Vector
from pickframe_input.qt_binding import contained
from pickframe_input.qt_source import QtSource

from .screen import QtScreen
from .text_input import follow_text_focus


class SceneWidget(QWidget):
    """An ordinary widget that shows a scene and gives it fingers, pen, mouse, wheel, trackpad pinch and keys.

    Its `app` runs by itself in Qt's event loop, and sleeps while nothing happens. `size` is what the widget asks
    of its layout, in logical pixels; the app follows the size that it gets. `device`, `touch_radius` and
    `palm_rejection` are the App's. Closing or destroying the widget closes the app. If the GPU is lost, the app
    closes, and the error is shown in the widget and logged, or raised by `app.run()`.
    """

    _source: QtSource | None = None  # Qt sends events while the widget is still being made

    def __init__(
        self,
        scene: Scene,
        parent: QWidget | None = None,
        *,
        size: Vector = (960, 600),
        device: Any = None,
        touch_radius: float = TOUCH_RADIUS,
        palm_rejection: bool = True,
    ) -> None:
        if not isinstance(QApplication.instance(), QApplication):  # Qt would abort the process
            raise RuntimeError("make a QApplication before a SceneWidget, or call pickframe.qt.open_window(scene)")
        app = App(scene, size, headless=True, device=device, touch_radius=touch_radius, palm_rejection=palm_rejection)
        super().__init__(parent)
        self._app = app
        self._hint = QSize(round(app.size[0]), round(app.size[1]))
        self._screen = engine_of(app).screen = QtScreen(engine_of(app), self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(self._hint)
        self._source = app.input.attach(QtSource(self, WHEEL_ZOOM))
        follow_text_focus(app, self)
        self._screen.wake()

    @property
    def app(self) -> App:
        return self._app

    def event(self, event: QEvent) -> bool:
        with contained():
            return (self._source is not None and self._source.handle(event)) or super().event(event)
        return False

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab stays in the scene until it has passed the last node that takes the focus."""
        with contained():
            if engine_of(self._app).keeps_tab(backwards=not next):
                return True
        return super().focusNextPrevChild(next)

    def sizeHint(self) -> QSize:
        return self._hint

    def paintEvent(self, event: QPaintEvent) -> None:
        with contained():
            self._screen.paint(event.region())

    def resizeEvent(self, event: QResizeEvent) -> None:
        with contained():
            self._screen.follow_widget()

    def showEvent(self, event: QShowEvent) -> None:
        with contained():
            self._screen.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        with contained():
            self._screen.set_visible(False)

    def closeEvent(self, event: QCloseEvent) -> None:
        with contained():
            self._app.close()
