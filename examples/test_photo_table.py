"""Tests of the photo table, from a recorded log and by the driver: `pytest test_photo_table.py`.

To record a log of your own, run `pickframe demo photos --record mine.jsonl`.
"""

from importlib import resources

import pytest

from pickframe.testing import ReplayMismatch
from pickframe_demos.photos import build

LOG = resources.files("pickframe_demos") / "logs" / "photos.jsonl"


def test_the_recorded_visitors_pinch_one_photo_and_read_about_another(pickframe_app):
    app = pickframe_app(build)
    app.replay(LOG, check=True)
    assert app.scene.find("photo 1").scale == pytest.approx((1.5, 1.5, 1.5))
    assert app.scene.find("photo 3").find("card").visible


def test_the_log_notices_a_photo_that_has_moved(pickframe_app):
    app = pickframe_app(build)
    app.scene.find("photo 2").translation = (0, -2, 0)
    with pytest.raises(ReplayMismatch, match="photo 2"):
        app.replay(LOG, check=True)


def test_a_second_tap_puts_the_card_away(pickframe_driver):
    driver = pickframe_driver(build)
    card = driver.app.scene.find("photo 4").find("card")
    for shown in (True, False):
        driver.tap("photo 4")
        assert card.visible is shown


def test_a_thrown_photo_stays_on_the_table(pickframe_driver):
    driver = pickframe_driver(build)
    driver.drag("photo 5", by=(350, 0), device="touch", throw=True)
    driver.wait(2)
    assert driver.app.scene.find("photo 5").translation[0] == pytest.approx(4.4)
