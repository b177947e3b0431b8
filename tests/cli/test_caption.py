import numpy as np

import pickframe as pf
from pickframe.cli.caption import add_caption
from support.stage import A, B, card, flat_scene, picked, shown, three_cards


def press(app, key):
    app.input.push(pf.KeyInput("down", key), pf.KeyInput("up", key))
    app.step()


def test_f2_and_no_other_key_switches_to_the_id_pass_and_back(make_app):
    app = make_app(three_cards())
    add_caption(app, "Cards")
    picture = app.snapshot()
    press(app, "i")
    assert not app.show_ids
    press(app, "F2")
    assert app.show_ids
    assert shown(app, A) != shown(app, B)
    press(app, "F2")
    assert np.array_equal(app.snapshot(), picture)


def test_the_caption_names_the_key_and_lets_the_pointer_through(make_app):
    app = make_app(flat_scene(card("under", (160, 222), color="blue")))
    assert "F2" in add_caption(app, "Cards").text
    assert app.snapshot()[204:, :, 0].max() > 200
    assert picked(app, (160, 222)) == "under"


def test_the_caption_stays_over_the_id_pass_to_say_how_to_get_back(make_app):
    app = make_app(flat_scene())
    add_caption(app, "Cards")
    app.show_ids = True
    assert app.snapshot()[204:, :, 0].max() > 200
    assert app.snapshot()[:204, :, :3].max() == 0
