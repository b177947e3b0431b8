"""Two scenes in a Qt layout. Drag or pinch the card, orbit the box, and click either."""

from PySide6.QtWidgets import QApplication, QGridLayout, QLabel, QWidget

import pickframe as pf
from pickframe.qt import SceneWidget

application = QApplication([])
status = QLabel("Nothing clicked yet")

table = pf.Scene()
table.camera = pf.OrthographicCamera(4, translation=(0, 0, 5))
card = table.add(pf.Mesh(pf.plane(2, 1.4), pf.Material(color="orange", unlit=True), name="card"))
card.attach(pf.Manipulator())

room = pf.Scene()
room.camera = pf.PerspectiveCamera(translation=(0, 0, 4))
box = room.add(pf.Mesh(pf.box(), pf.Material(color="teal"), name="box", rotation=pf.axis_angle((1, 1, 0), 0.7)))
room.attach(pf.OrbitControls())

window = QWidget(windowTitle="Two scenes")
layout = QGridLayout(window)
for column, scene in enumerate((table, room)):
    layout.addWidget(SceneWidget(scene, size=(360, 360)), 0, column)
    scene.on("click").subscribe(lambda event: status.setText(f"{event.device}: {event.target.name}"))
layout.addWidget(status, 1, 0, 1, 2)

window.show()
application.exec()
