"""A pick backend that the core has never heard of: discs on the screen, worked out in numpy."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.picking.backend import PickBackend, Tile
from pickframe.testing import Driver
from support.stage import card, collect, flat_scene, picked, spot, told, trace

pytestmark = pytest.mark.gpu


class Discs(PickBackend):
    """Gives each of some plain nodes a disc round its origin, whose left and right halves are elements 0 and 1."""

    radius = 20

    def resize(self, radius):
        self.radius = radius
        self._changed()

    def __init__(self, *nodes):
        self.nodes = [None, *nodes]

    def tiles(self, queries):
        return [[self.tile(query, box) for box in query.boxes] for query in queries]

    def tile(self, query, box):
        query.view.prepare()
        viewpoint = query.view.viewpoint
        y, x = np.mgrid[box[1] : box[3], box[0] : box[2]] + 0.5
        objects, elements, depths = np.zeros((3, *x.shape))
        for number, node in enumerate(self.nodes[1:], 1):
            origin = node.world_matrix[:3, 3]
            (centre_x,), (centre_y,), _ = viewpoint.project(origin[None])
            *_, z, w = viewpoint.clip_matrix() @ (*(origin - viewpoint.eye), 1)
            covered = (np.hypot(x - centre_x, y - centre_y) <= self.radius) & (z / w >= depths)
            covered &= np.where(x > centre_x, query.admits(node, 1), query.admits(node, 0))
            objects[covered], elements[covered], depths[covered] = number, x[covered] > centre_x, z / w
        return Tile.of(self.nodes, objects, depths, elements)


@pytest.fixture
def discs():
    """One disc in front of a card, one partly behind it, and one on its own."""
    places = {"front": spot((100, 120), 10), "behind": spot((160, 120), -10), "alone": spot((260, 60))}
    return Discs(*(pf.Node(name=name, translation=place) for name, place in places.items()))


@pytest.fixture
def app(make_app, discs):
    app = make_app(flat_scene(card("card", (130, 120)), *discs.nodes[1:]))
    engine_of(app).add_backend(discs, app.scene)
    return app


def test_the_nearer_of_its_things_and_ours_wins(app):
    assert [picked(app, (x, 120)) for x in (70, 90, 110, 130, 150, 170, 190)] == [
        *(None, "front", "front", "card", "card", "behind", None)
    ]
    hit = app.pick(110.5, 125.5)
    assert (hit.point, hit.instance) == (pytest.approx((110.5, -125.5, 10), abs=1e-3), 1)
    assert hit.local_point == pytest.approx((10.5, -5.5, 0), abs=1e-3)
    assert app.pick(130, 120).uv == pytest.approx((0.5, 0.5)), "our own hits stay exact"


def test_tolerance_and_priority_apply_to_it(app):
    assert (app.pick(286, 60), app.pick(286, 60, radius=10).node.name) == (None, "alone")
    assert app.pick(155, 120, radius=10).node.name == "card"
    app.scene.find("behind").pick_priority = 1
    assert app.pick(155, 120, radius=10).node.name == "behind"


def test_flags_and_exclusion_let_the_pointer_through_it(app):
    front = app.scene.find("front")
    assert app.pick(110, 120, exclude=[front]).node.name == "card"
    front.pickable = False
    assert picked(app, (110, 120)) == "card"


def test_a_lasso_and_the_id_picture_see_it(app):
    assert {node.name for node in app.select([(0, 100), (165, 140)])} == {"front", "card", "behind"}
    app.show_ids = True
    assert len({tuple(app.snapshot()[120, x]) for x in (70, 90, 130, 170)}) == 4


def test_its_nodes_get_events_and_can_be_dragged_by_name(app):
    alone, driver = app.scene.find("alone"), Driver(app)
    clicks = trace(app.scene, "click")
    alone.attach(pf.Manipulator())
    driver.click("alone")
    driver.drag("alone", by=(-30, 10))
    assert (told(clicks), alone.translation) == ("click alone", pytest.approx(spot((230, 70)), abs=1e-3))


def test_its_elements_are_clicked_by_index_and_a_covered_node_is_said_to_be(app):
    clicks = collect(app.scene.on("click"))
    for instance in (1, 0):
        Driver(app).click("alone", instance=instance)
    assert [(click.target.name, click.instance) for click in clicks] == [("alone", 1), ("alone", 0)]
    with pytest.raises(AssertionError, match="covered by <Mesh 'card'>"):
        Driver(app).click("behind", instance=0)


def test_a_resting_mouse_keeps_up_with_its_changes(app, discs):
    events = trace(app.scene.find("alone"), "pointer_enter", "pointer_leave")
    Driver(app).hover((275, 60))
    discs.resize(10)
    app.step()
    assert told(events) == "enter alone, leave alone"


def test_what_it_cannot_answer_is_refused_by_name(app):
    with pytest.raises(NotImplementedError, match=r"Discs .* pick_all"):
        app.pick_all(110, 120)
    with pytest.raises(NotImplementedError, match=f"snap cannot find .*{app.pick(110, 120).node.name}"):
        app.snap(110, 120, radius=2)
    with pytest.raises(NotImplementedError, match=r"Discs .* through"):
        app.select([(0, 0), (200, 200)], through=True)
    app.add_view(flat_scene(card("other", (160, 120))), rect=(0, 0, 100, 100))
    assert [hit.node.name for hit in app.pick_all(50, 50)] == ["other"], "but only in views of its own scene"
