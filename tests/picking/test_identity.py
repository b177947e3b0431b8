import numpy as np
import pytest

import pickframe as pf
from support.stage import A, B, collect, flat_scene, play, shown, spot, told, trace

pytestmark = pytest.mark.gpu
PLACES = [(20 + 30 * number, 120) for number in range(10)]


@pytest.fixture(params=["instances", "points", "lines"])
def row(request):
    """Ten things in a row, and the name of the array that places them."""
    places = np.array([spot(place) for place in PLACES])
    if request.param == "instances":
        return pf.Instances(pf.plane(20, 20), translations=places), "translations"
    if request.param == "points":
        return pf.Points(places, 20), "positions"
    return pf.Lines(places[:, None] + [(0, -9, 0), (0, 9, 0)], 10), "positions"


def boundaries(node):
    return collect(node.on("pointer_enter", "pointer_leave").map(lambda e: f"{e.type[8:]} {e.instance}"))


def test_one_geometry_placed_twice_only_the_second_answers_a_tap_on_the_second(make_app):
    square = pf.plane(40, 40)
    app = make_app(flat_scene(*(pf.Mesh(square, name=n, translation=spot(at)) for n, at in (("1", A), ("2", B)))))
    clicks = trace(app.scene, "click")
    play(app, "down up", B, device="touch")
    assert told(clicks) == "click 2"


def test_moving_across_instances_0_1_2_gives_an_enter_and_a_leave_for_each(make_app, row):
    app, events = make_app(flat_scene(row[0])), boundaries(row[0])
    for place in (*PLACES[:3], (5, 5)):
        play(app, "move", place)
    assert events == ["enter 0", "leave 0", "enter 1", "leave 1", "enter 2", "leave 2"]


def test_shrinking_10_instances_to_5_while_hovering_7_gives_leave_7_and_3_still_picks(make_app, row):
    node, field = row
    app, events = make_app(flat_scene(node)), boundaries(node)
    play(app, "move", PLACES[7])
    setattr(node, field, getattr(node, field)[:5])
    app.step()
    assert events == ["enter 7", "leave 7"]
    assert (app.pick(*PLACES[3]).instance, app.pick(*PLACES[7])) == (3, None)


def test_a_click_names_its_element(make_app, row):
    app, clicks = make_app(flat_scene(row[0])), collect(row[0].on("click"))
    play(app, "down up", PLACES[4], device="touch")
    assert [(event.instance, event.hit.instance) for event in clicks] == [(4, 4)]


def test_the_id_picture_gives_each_element_a_colour_that_it_keeps(make_app, row):
    node, field = row
    app = make_app(flat_scene(node))
    app.show_ids = True
    colors = [shown(app, place) for place in PLACES]
    assert len({(0, 0, 0), *colors}) == 11
    node.update([0, 9], **{field: getattr(node, field)[[9, 0]]})
    assert [shown(app, place) for place in PLACES] == [colors[9], *colors[1:9], colors[0]]
