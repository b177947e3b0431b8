"""An edit redraws only if it changes the looks, and looks under a resting mouse only if it changes what can be hit."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import A, B, card, collect, flat_scene, play, shown, spot, work

pytestmark = pytest.mark.gpu

NEITHER, LOOKS, HITS, BOTH = (0, 0), (0, 1), (1, 0), (1, 1)  # pick passes and draws


@pytest.fixture
def app(make_app):
    points = pf.Points([spot(B)], name="points")
    app = make_app(flat_scene(card("a", A), points, pf.AmbientLight(name="light")))
    app.scene.on("pointer_enter").subscribe()
    play(app, "move", A)
    return app


@pytest.mark.parametrize(
    ("path", "field", "value", "expected"),
    [
        ("a", "name", "renamed", NEITHER),
        ("a", "pickable", False, HITS),
        ("a", "pick_priority", 3, HITS),
        ("a", "pick_when_hidden", True, HITS),
        ("points", "pick_priority", 3, HITS),
        ("a.material", "pick_alpha", 0.5, HITS),
        ("a.material", "color", "red", LOOKS),
        ("points", "colors", "red", LOOKS),
        ("light", "intensity", 0.5, LOOKS),
        ("light", "color", "red", LOOKS),
        ("scene", "background", "red", LOOKS),
        ("a.material", "color", (1, 1, 1, 0.01), BOTH),
        ("points", "colors", (1, 1, 1, 0.01), BOTH),
        ("scene", "background", None, BOTH),
        ("a", "translation", spot(B), BOTH),
        ("a", "visible", False, BOTH),
        ("a", "alpha", 0.5, BOTH),
        ("a", "scope", 0, BOTH),
        ("a.material", "double_sided", True, BOTH),
    ],
)
def test_an_edit_costs_only_the_passes_that_it_affects(app, path, field, value, expected):
    name, _, part = path.partition(".")
    node, before = app.scene.find(name), work(app)
    setattr(getattr(node, part) if part else node, field, value)
    app.step()
    app.step()
    assert tuple((work(app) - before)[::2]) == expected


def test_attaching_a_sensor_under_a_resting_mouse_tells_it_without_a_draw(app):
    sensor, draws = pf.TouchSensor(description="Press"), app.stats.draws
    over = collect(sensor.is_over)
    app.scene.find("a").attach(sensor)
    app.step()
    assert (over, app.tooltip, app.stats.draws) == ([True], "Press", draws)


def test_the_id_picture_follows_what_can_be_hit(app):
    app.show_ids = True
    assert shown(app, A) != (0, 0, 0)
    app.scene.find("a").pickable = False
    assert shown(app, A) == (0, 0, 0)


def test_points_that_become_opaque_again_can_be_hit_again(app):
    points = app.scene.find("points")
    entered = collect(points.on("pointer_enter"))
    points.colors = np.zeros(4)
    play(app, "move", B)
    points.update(0, colors="red")
    app.step()
    assert len(entered) == 1
