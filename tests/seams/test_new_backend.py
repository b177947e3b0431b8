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
    """Gives each of some plain nodes a disc of 20 pixels' radius round its origin."""

    def __init__(self, *nodes):
        self.nodes = [None, *nodes]

    def tiles(self, queries):
        return [[self.tile(query, box) for box in query.boxes] for query in queries]

    def tile(self, query, box):
        query.view.prepare()
        viewpoint = query.view.viewpoint
        y, x = np.mgrid[box[1] : box[3], box[0] : box[2]] + 0.5
        objects, depths = np.zeros(x.shape, int), np.zeros(x.shape)
        for number, node in enumerate(self.nodes[1:], 1):
            origin = node.world_matrix[:3, 3]
            (centre_x,), (centre_y,), _ = viewpoint.project(origin[None])
            *_, z, w = viewpoint.clip_matrix() @ (*(origin - viewpoint.eye), 1)
            covered = (np.hypot(x - centre_x, y - centre_y) <= 20) & (z / w >= depths) & query.admits(node)
            objects[covered], depths[covered] = number, z / w
        return Tile.of(self.nodes, objects, depths)


@pytest.fixture
def app(make_app):
    """One disc in front of a card, one partly behind it, and one on its own."""
    places = {"front": spot((100, 120), 10), "behind": spot((160, 120), -10), "alone": spot((260, 60))}
    discs = [pf.Node(name=name, translation=place) for name, place in places.items()]
    app = make_app(flat_scene(card("card", (130, 120)), *discs))
    engine_of(app).picker.backends.append(Discs(*discs))
    return app


def test_the_nearer_of_its_things_and_ours_wins(app):
    assert [picked(app, (x, 120)) for x in (70, 90, 110, 130, 150, 170, 190)] == [
        *(None, "front", "front", "card", "card", "behind", None)
    ]
    hit = app.pick(110.5, 125.5)
    assert (hit.point, hit.instance) == (pytest.approx((110.5, -125.5, 10), abs=1e-3), None)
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
    clicks, leaves = trace(app.scene, "click"), collect(alone.on("pointer_leave"))
    alone.attach(pf.Manipulator())
    driver.click("alone")
    driver.drag("alone", by=(-30, 10))
    assert (told(clicks), alone.translation) == ("click alone", pytest.approx(spot((230, 70)), abs=1e-3))
    alone.visible = False
    app.step()
    assert len(leaves) == 1, "a resting mouse keeps up"


def test_what_it_cannot_answer_is_refused_by_name(app):
    with pytest.raises(NotImplementedError, match=r"Discs .* pick_all"):
        app.pick_all(110, 120)
    with pytest.raises(NotImplementedError, match=r"Discs .* through"):
        app.select([(0, 0), (200, 200)], through=True)
