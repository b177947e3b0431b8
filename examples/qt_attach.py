"""A widget of your own, painted with QPainter. Drag, pinch and turn the cards; drag the paper to slide its lines."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication, QWidget

import pickframe as pf
import pickframe.qt

CORNERS = (-1, -0.7), (1, -0.7), (1, 0.7), (-1, 0.7)


class Paper(QWidget):
    """It knows nothing of fingers. Its mouse handlers hear only the presses that no card holds."""

    def __init__(self, app):
        super().__init__(windowTitle="A widget of your own")
        self.app, self.offset, self.grip = app, 0, 0

    def mousePressEvent(self, event):
        self.grip = event.position().y() - self.offset

    def mouseMoveEvent(self, event):
        self.offset = round(event.position().y() - self.grip)
        self.update()

    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y in range(self.offset % 40, self.height(), 40):
                painter.drawLine(0, y, self.width(), y)
            for card in cards:
                corners = [(card.world_matrix @ (x, y, 0, 1))[:3] for x, y in CORNERS]
                painter.setBrush(QColor(card.name))
                painter.drawPolygon([QPointF(*self.app.project(corner)) for corner in corners])


scene = pf.Scene()
scene.camera = pf.OrthographicCamera(5, translation=(0, 0, 5))
cards = [
    scene.add(pf.Mesh(pf.plane(2, 1.4), name="orange", translation=(-1.5, 0, 0))),
    scene.add(pf.Mesh(pf.plane(2, 1.4), name="teal", translation=(1.5, 0, 0.1))),
]
for card in cards:
    card.attach(pf.Manipulator())

application = QApplication([])
with pf.App(scene, headless=True, draw=False) as app:
    paper = Paper(app)
    pickframe.qt.attach(app, paper)
    paper.resize(640, 400)
    paper.show()
    application.exec()
