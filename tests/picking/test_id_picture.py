from itertools import combinations

import numpy as np
import pytest

from support.stage import NOWHERE, A, B, C, card, flat_scene, picked, shown, three_cards

BLACK = (0, 0, 0)


def test_a_dozen_white_cards_get_colours_that_are_far_apart(make_app):
    places = [(20 + 25 * number, 120) for number in range(12)]
    app = make_app(flat_scene(*(card("card", place, size=20) for place in places)))
    app.show_ids = True
    colors = [BLACK, *(shown(app, place) for place in places)]
    assert min(np.linalg.norm(np.subtract(a, b)) for a, b in combinations(colors, 2)) > 40


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_it_shows_what_can_be_hit_not_what_is_drawn_and_can_be_turned_off(make_app, pixel_ratio):
    scene = three_cards()
    scene.background = "gray"
    scene.find("a").pickable = False
    scene.find("b").visible, scene.find("b").pick_when_hidden = False, True
    app = make_app(scene, pixel_ratio=pixel_ratio)
    picture = app.snapshot()
    app.show_ids = True
    app.step()
    coloured = [shown(app, np.multiply(place, pixel_ratio)) != BLACK for place in (A, B, C, NOWHERE)]
    assert coloured == [False, True, True, False]
    assert picked(app, B) == "b"
    app.show_ids = False
    assert np.array_equal(app.snapshot(), picture)


def test_a_node_keeps_its_colour_as_things_move_and_leave_the_view(make_app):
    app = make_app(three_cards())
    app.show_ids = True
    color = shown(app, C)
    app.scene.find("group").translation, app.scene.find("c").translation = (999, 0, 0), (80, -120, 0)
    assert (shown(app, A), shown(app, C)) == (color, BLACK)


@pytest.mark.parametrize("background", [None, "navy"])
def test_a_view_on_top_hides_the_ids_beneath_only_if_it_takes_their_input(make_app, background):
    app = make_app(three_cards())
    top = flat_scene(card("top", (20, 20), size=20), size=(100, 100))
    top.background = background
    app.add_view(top, rect=(30, 70, 100, 100))
    app.show_ids = True
    assert shown(app, (50, 90)) not in (BLACK, shown(app, A))
    assert (shown(app, A) != BLACK) == (picked(app, A) == "a") == (background is None)
