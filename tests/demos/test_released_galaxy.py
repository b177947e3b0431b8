"""The log of the first release's `lasso` demo, replayed on the galaxy that it was recorded with."""

import math
from pathlib import Path

import numpy as np
import pytest

import pickframe as pf

STARS = 7000
MINT = "#5ff5c0"


def build(app):
    scene = app.scene
    scene.background = "#0b0e1a"
    scene.on("pointer_down").subscribe(lambda _: None)  # where that demo drew a ripple
    scene.camera = pf.OrthographicCamera(6, translation=(0, 0, 10), min_aspect=1.6)
    positions, colors = galaxy(np.random.default_rng(7))
    disc = scene.add(pf.Node(rotation=pf.axis_angle((1, 0.3, 0.2), -0.95)))
    stars = disc.add(pf.Points(positions, size=2.8, colors=colors, name="stars"))
    tally = scene.add(pf.Label("", size=0.26, color=MINT, name="tally", translation=(0, 2.6, 6), pickable=False))
    chosen = np.zeros(STARS, bool)

    def show():
        stars.colors = colors
        stars.update(chosen, colors=MINT)
        tally.text = f"{chosen.sum():,} of {STARS:,} stars"

    def choose(selection):
        if "shift" not in selection.modifiers:
            chosen[:] = False
        if (inside := selection.get(stars)) is not None:
            chosen[inside] = True
        show()

    def clear(event):
        chosen[:] = False
        show()

    scene.attach(pf.Lasso(through=True, color=MINT)).selected.subscribe(choose)
    scene.on("click").subscribe(clear)
    show()


def galaxy(rng):
    """The positions and colours of stars on three spiral arms round a warm core."""
    radius = 4.1 * rng.beta(1.1, 1.7, STARS)
    angle = math.tau / 3 * rng.integers(3, size=STARS) + 3.1 * np.log1p(radius * 1.3)
    stray = rng.laplace(0, 0.13, STARS)
    positions = np.column_stack((radius * np.cos(angle + stray), radius * np.sin(angle + stray), np.zeros(STARS)))
    positions += rng.normal(0, 0.07, (STARS, 3)) * (1 + 2 * np.exp(-radius * 2))[:, None]
    stops = np.array([(1, 0.97, 0.85), (1, 0.75, 0.45), (0.95, 0.45, 0.6), (0.55, 0.5, 1), (0.4, 0.7, 1)])
    colors = np.column_stack([np.interp(radius, (0.1, 0.6, 1.4, 2.3, 3.4), channel) for channel in stops.T])
    return positions, colors * (rng.uniform(0.6, 1, STARS) * np.maximum(1 - np.abs(stray), 0.4))[:, None]


@pytest.mark.gpu
@pytest.mark.filterwarnings("error:.*cut short")
def test_the_released_log_still_selects_the_same_stars(make_app):
    build(app := make_app(pf.Scene()))
    app.replay(Path(__file__).with_name("galaxy.jsonl"), check=True)
    stars = app.scene.find("stars")
    chosen = np.isclose(stars.colors, pf.Material("#5ff5c0").color).all(axis=1)
    assert app.scene.find("tally").text == f"{chosen.sum():,} of 7,000 stars"
    spots = np.array([app.project(stars.local_to_world(star)) for star in stars.positions[::2]])
    reach = np.hypot(*(spots - (640, 250)).T)
    assert chosen[::2][reach < 85].all()
    assert (reach < 85).sum() > 100
    assert not chosen[::2][reach > 93].any(), "the finger's loop replaced the first, and the last is still open"
    assert app.views[-1].scene.name == "lasso"
