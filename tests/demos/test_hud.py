"""The overlay that the demos share."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver, audit
from pickframe_demos._hud import IDS_HINT, Hud
from support.stage import card, flat_scene, picked


@pytest.fixture
def hud(make_app):
    hud = Hud(make_app(flat_scene(card("under", (160, 20), color="blue"))))
    hud.say("{Tap} it.", mouse="The wheel zooms.", touch="Pinch it.")
    return hud


def test_the_hint_is_true_for_the_device_that_was_used_last(hud):
    assert hud.hint.text == "Tap or click it."
    for device, text in {"mouse": "Click it. The wheel zooms.", "touch": "Tap it. Pinch it.", "pen": "Tap it."}.items():
        Driver(hud.app).click((20, 100), device=device)
        assert hud.hint.text == text


def test_the_hint_lets_the_pointer_through(hud):
    assert hud.app.snapshot()[10:30, 150:170, 0].max() > 200
    assert picked(hud.app, (160, 20)) == "under"


def test_the_id_pass_shows_while_its_button_is_held_and_the_hint_explains_it(hud):
    driver = Driver(hud.app)
    driver.down("ids", device="touch")
    assert (hud.app.show_ids, hud.hint.text) == (True, IDS_HINT)
    assert hud.app.snapshot()[:50, :100, :3].min(axis=2).max() > 200, "its white letters show over the ids"
    driver.cancel()
    assert (hud.app.show_ids, hud.hint.text) == (False, "Tap it. Pinch it.")


def test_f2_and_no_other_key_switches_to_the_id_pass_and_back(hud):
    for key, is_shown in (("i", False), ("F2", True), ("F2", False)):
        Driver(hud.app).press(key)
        assert hud.app.show_ids is is_shown


@pytest.mark.gpu
def test_a_touch_on_nothing_ripples_and_leaves_nothing_behind(hud):
    app = hud.app
    before, views = app.snapshot()[100:140].astype(int), app.views
    Driver(app).tap((20, 120))
    assert (app.snapshot()[100:140] - before).max() > 20
    app.step(0.5)
    assert np.array_equal(app.snapshot()[100:140], before)
    assert app.views == views


def test_buttons_that_do_not_fit_one_row_take_more(make_app):
    app, pressed = make_app(pf.Scene(), size=(240, 400)), []
    hud = Hud(app)
    for name in "abcdefg":
        hud.add_button(name, lambda name=name: pressed.append(name))
    assert audit(app) == []
    for name in "abcdefg":
        Driver(app).tap(name)
    assert pressed == list("abcdefg")
