"""The viewer in a second browser, judged only by its canvas and by the app's events."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from pickframe.web import Server
from second_opinions.firefox import firefox
from support import waiting
from support.distribution import require
from support.stage import PRESS, A, B, C, told, trace

pytestmark = pytest.mark.platform


@pytest.fixture
def until(app):
    """`until(condition)` steps the app until that is true. Its clock barely moves, so no press becomes a long one."""
    return lambda condition: waiting.until(condition, meanwhile=lambda: app.step(1e-4))


@pytest.fixture
def page(app, tmp_path, monkeypatch):
    require(program := shutil.which("firefox-esr"), "firefox-esr on PATH")
    monkeypatch.setattr("pickframe.web.viewer._TICK", waiting.PATIENCE)  # a busy browser is not taken for a lost one
    with Server(app) as server, firefox(program, tmp_path) as browser:
        assert browser.name == "firefox"
        browser.open(server.url, 320, 240)
        yield browser


def shows(page, app):
    address = page.evaluate("document.querySelector('canvas')?.toDataURL()")
    picture = address and Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    return np.array_equal(picture, app.snapshot()[..., :3])


def test_firefox_shows_the_picture_and_sends_a_click_the_wheel_a_key_and_a_pinch(page, app, until):
    """It is one test because Firefox is slow to start."""
    presses, wheels, keys = (trace(app.scene, *types) for types in (PRESS, ["wheel"], ["key_down"]))
    until(lambda: shows(page, app))

    page.point("mouse", 0, A, "Down")
    page.point("mouse", 0, then="Up")
    until(lambda: len(presses) == 3)
    assert (presses[0].device, presses[0].position) == ("mouse", A)
    assert told(presses) == "down a, up a, click a"

    page.perform({"type": "wheel", "id": "wheel"}, {"type": "scroll", "x": C[0], "y": C[1], "deltaX": 0, "deltaY": 90})
    page.perform({"type": "key", "id": "keys"}, {"type": "keyDown", "value": "k"}, {"type": "keyUp", "value": "k"})
    until(lambda: wheels and keys)
    assert (wheels[0].target.name, tuple(np.sign(wheels[0].delta)), keys[0].key) == ("c", (0, 1), "k")

    pinched, (x, y) = app.scene.find("b"), B
    pinched.attach(pf.Manipulator())
    # Firefox loses one of two fingers that act in the same tick, so they take turns.
    for spread, then in (20, "Down"), (30, None), (40, None):
        page.point("touch", 0, (x, y - spread), then)
        page.point("touch", 1, (x, y + spread), then)
    until(lambda: pinched.scale[0] == pytest.approx(2, rel=0.02))
    page.point("touch", 0, then="Up")
    page.point("touch", 1, then="Up")
    until(lambda: len(presses) >= 4)
    assert len({press.pointer for press in presses if press.device == "touch"}) == 2
    assert told(presses) == "down b, down b, up b, up b"
    until(lambda: shows(page, app))
