"""What a device whose textures stop at 4096 pixels must do, as a Raspberry Pi's. test_drivers.py runs it on one."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import A, card, flat_scene, picked, shown


def red(width):
    return np.full((8, width, 3), (255, 0, 0), np.uint8)


def test_the_largest_texture_is_drawn_and_picked(make_app):
    app = make_app(flat_scene(card("photo", A, texture=red(4096))))
    assert (shown(app, A), picked(app, A)) == ((255, 0, 0), "photo")


def test_a_larger_photo_is_drawn_and_picked_too(make_app):
    app = make_app(flat_scene(card("photo", A, texture=red(6000))))
    assert (shown(app, A), picked(app, A)) == ((255, 0, 0), "photo")


def test_a_frame_as_wide_as_an_ultra_hd_screen_is_drawn_and_lassoed(make_app):
    size, far = (3840, 64), (3800, 32)
    app = make_app(flat_scene(thing := card("card", far), size=size), size=size)
    assert (shown(app, far), picked(app, far)) == ((255, 255, 255), "card")
    assert app.select([(0, 0), size]) == {thing: None}


def test_a_frame_that_is_too_wide_is_refused_with_the_limit(make_app):
    with pytest.raises(ValueError, match=r"limit of (3,9|4,0)\d\d"):
        make_app(pf.Scene(), size=(5000, 64)).snapshot()
