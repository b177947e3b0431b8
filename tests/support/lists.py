"""Scroll views filled with rows, for their tests."""

import pickframe as pf
from pickframe.app import engine_of

QUAD, RED = pf.plane(100, 30), pf.Material(color="red", unlit=True)
ROW, GAP = (100, 155), (190, 155)  # on the fourth row, and beside it


def filled(view, count=20, down=1):
    """Rows of 100 x 30, every 40 from the top left."""
    for n in range(count):
        view.content.add(pf.Mesh(QUAD, RED, name=f"row {n}", translation=(50, down * (40 * n + 15), 0)))
    return view


def screen(*nodes):
    scene = pf.Scene(pf.ScreenCamera(), background="black")
    for node in nodes:
        scene.add(node)
    return scene


def is_asleep(app):
    app.step()
    return engine_of(app).time_to_next_frame(0) is None


def pager_of_lists():
    pager = pf.ScrollView((150, 200), "x", paging=True, translation=(50, 20, 0))
    lists = [pager.content.add(filled(pf.ScrollView((150, 200), translation=(150 * n, 0, 0)))) for n in range(3)]
    return pager, lists
