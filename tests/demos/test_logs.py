"""Each demo, replayed from its own log. A demo with no log, or no entry in `EXPECTED`, fails."""

import importlib
import pkgutil
from importlib import resources

import numpy as np
import pytest

import pickframe as pf
import pickframe_demos
from pickframe.testing import Driver
from support.stage import collect

DEMOS = [module.name for module in pkgutil.iter_modules(pickframe_demos.__path__) if not module.name.startswith("_")]


def place(app, name):
    return app.scene.find(name).local_to_world((0, 0, 0))


def shapes(app, clicks):
    assert clicks == ["box", "sphere", "cylinder"]
    assert place(app, "cylinder")[1] > 0.5, "it is in mid-hop"
    assert place(app, "box")[1] == pytest.approx(0), "it has landed"
    lit = [name for name in (*clicks, "cone") if app.scene.find(name).outline]
    assert lit == ["cylinder"]
    assert app.scene.find("sign").text.startswith("You hit the cylinder at (0.8")


def billboards(app, clicks):
    assert clicks == ["rotate_about_up", "rigid_face_camera"]
    x, _, z = app.scene.camera.local_to_world((0, 0, 0))
    assert np.arctan2(x, z) == pytest.approx(-np.pi * 260 / 600), "the mouse's drag and the finger's add up"
    x, y, z = app.scene.find("telescope").world_to_local(place(app, "rigid_face_camera"))
    assert (x, y) == pytest.approx((0, 0), abs=1e-5)
    assert z > 0
    facing = app.scene.find("rigid_face_camera").transform_to(app.scene.camera)
    assert facing[:3, :3] == pytest.approx(np.eye(3), abs=1e-5)


def scopes(app, clicks):
    assert clicks == ["blue", "green", "green", "green dome", "green dome", "green gem", "red dome"]
    teams = ("red", "green", "blue")
    assert [app.scene.find(f"{team} cover").alpha for team in teams] == [0.45, 0.9, 0.9]
    spots = [app.project(place(app, f"{team} dome")) for team in teams]
    red, green, blue = (app.pick(*spot) for spot in spots)
    assert (red.node.name, green.node.name) == ("red dome", "green dome")
    assert blue is None or blue.node.name == "table"
    picture = app.snapshot()
    assert [picture[round(y), round(x), :3].argmax() for x, y in spots[:2]] == [0, 1], "each has its own light"


def panel(app, clicks):
    find = app.scene.find
    assert find("flame").visible, "the button is still held"
    assert find("tip").text == "Hold to fire the engine"
    assert find("rocket").scale == pytest.approx((1.2,) * 3)
    assert find("moons").rotation == pytest.approx(pf.axis_angle((0, 0, 1), -np.pi / 2), abs=1e-3)
    # The ball's radius is 56 px, so the press and the release are each 30 degrees from its middle.
    rolled = find("rocket").world_matrix[:3, :3] / 1.2 @ (0, -0.5, 0.75**0.5)
    assert rolled == pytest.approx((-0.5, 0, 0.75**0.5), abs=0.02)
    assert place(app, "craft")[0] == pytest.approx(-0.4)
    assert find("name").text == "Swift"


def photos(app, clicks):
    assert clicks == ["photo 3"]
    assert [node.parent.name for node in app.scene.walk() if node.name == "card" and node.visible] == clicks
    pinched, dragged, thrown = pile = [app.scene.find(f"photo {number}") for number in (1, 2, 3)]
    assert list(app.scene.children[-3:]) == pile, "each came to the top when it was touched"
    assert pinched.scale == pytest.approx((1.5,) * 3)
    assert pinched.rotation == pytest.approx(pf.axis_angle((0, 0, 1), 0.12 - np.arctan2(3, 4)))
    assert dragged.translation == pytest.approx((2.55, 1, 0)), "another person moved it meanwhile"
    assert thrown.translation[0] > -2.2 + 0.3, "it slid on from where it was let go"
    moon = app.scene.find("photo 7")
    edge, corner = (app.pick(*app.project(moon.local_to_world(at))) for at in ((1, 0, 0), (0.9, -0.9, 0)))
    assert (edge.node.name, corner.node.name) == ("photo 7", "photo 6"), "the round photo has no corners"


def assembly(app, clicks):
    assert clicks == ["Bolt 1", "lasso"]
    assert app.views[1].scene.find("status").text == "Planet 3"
    assert place(app, "Pinion")[0] > 3.5, "it was dragged off its shaft"


def lasso(app, clicks):
    assert clicks == ["brush", "undo"]
    model, scan = app.scene.find("model"), app.scene.find("scan")
    faces, points = ((colors[:, 0] == 1) & (colors[:, 2] < 0.5) for colors in (model.face_colors, scan.colors))
    assert app.views[1].scene.find("tally").text == f"{faces.sum():,} faces, {points.sum():,} points"
    assert 200 < faces.sum() < len(faces) / 2
    x, y, z = scan.positions[points].T
    assert (y > 1).sum() > 100, "the loop took a part of the roof"
    assert z[y < 1].min() > 1.1, "it left the ground below, and the finger's stroke was undone"
    left, erased, right = np.histogram(x[y < 1], (-3, -0.15, 0.15, 3))[0]
    assert erased == 0 < 1.5 * left < right, "the pen pressed harder as it went, and its eraser cut the stroke"
    assert app.scene.camera.translation[0] < -1, "a finger then turned the view"


def swarm(app, clicks):
    school = app.scene.find("school")
    tagged = np.flatnonzero(school.colors[:, 0] == 1)
    assert (len(tagged), app.scene.find("tally").text) == (4, "4 of 1,000 tagged")
    held = app.pick(480, 135).instance
    assert held in tagged
    assert app.project(school.translations[held]) == pytest.approx((480, 135)), "it follows the finger"
    assert all(school.scales[index, 0] < 0.7 * school.scales[held, 0] for index in tagged if index != held)


def editor(app, clicks):
    assert clicks[:4] == ["Ring gear", "rotate", "undo", "section"]
    assert clicks[4:] == ["measure", "Sun gear", "Output wheel", "translate", "Output wheel"]
    find = app.scene.find
    ring, ends = find("Ring gear"), find("ends").positions
    assert ring.translation[1] > 0.8, "it was lifted"
    assert ring.rotation == pytest.approx((0, 0, 0, 1)), "its turn was undone"
    assert 0 < find("plane").translation[2] < 1
    cut, kept = (app.pick(*app.project(find(bolt).local_to_world((0.15, 0.2, 0)))) for bolt in ("Bolt 2", "Bolt 3"))
    assert (cut, kept.node.name) == (None, "Bolt 3")
    assert ends[1, 1] > 1, "the ruler's end rose with the wheel"
    assert float(find("distance").text) == pytest.approx(np.linalg.norm(ends[0] - ends[1]), abs=1e-3)


def kiosk(app, clicks):
    assert clicks == ["body", "body", "Hop row", "Lagoon row", "body", "Notes", "Neck hotspot"]
    find, panel = app.scene.find, app.views[1].scene
    assert [node.name for node in app.scene.walk() if " card" in str(node.name) and node.visible] == ["Neck card"]
    assert find("body").material.color == pytest.approx(pf.Material("#45cdb6").color)
    assert panel.find("pager").offset == panel.find("pager").max_offset
    assert (panel.find("Moves list").offset, panel.find("Coats list").offset) == pytest.approx((0, 125))


def flag(app, clicks):
    find = app.scene.find
    assert (clicks, find("tally").text) == (["leaves"] * 3, "3 of 200 caught")
    caught = np.flatnonzero(find("leaves").colors[:, 0] == 1)
    assert set(caught) <= set(app.select([(0, 0), (250, 120)])[find("leaves")]), "they have flown to the corner"
    assert find("flag").material.shader.uniforms["mark"] == pytest.approx(app.pick(520, 260).uv, abs=0.15)


EXPECTED = {
    check.__name__: check
    for check in (shapes, billboards, scopes, panel, photos, assembly, lasso, swarm, flag, editor, kiosk)
}


@pytest.mark.gpu
@pytest.mark.filterwarnings("error:.*cut short")
@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_does_what_its_log_asks(name, make_app):
    app = make_app(pf.Scene())
    importlib.import_module(f"pickframe_demos.{name}").build(app)
    clicks = collect(app.events.filter(lambda event: event.type == "click").map(lambda event: event.target.name))
    app.replay(resources.files(pickframe_demos) / "logs" / f"{name}.jsonl", check=True)
    EXPECTED[name](app, clicks)


@pytest.mark.gpu
@pytest.mark.parametrize(("device", "arrive", "leave"), [("mouse", "move", "leave"), ("touch", "down", "up")])
def test_the_panel_describes_a_control_until_the_pointer_has_gone(device, arrive, leave, make_app):
    app = make_app(pf.Scene())
    importlib.import_module("pickframe_demos.panel").build(app)
    for phase, text in ((arrive, "Turn the moons"), (leave, "")):
        app.input.push(pf.PointerInput(phase, *app.project(place(app, "dial")), device=device))
        app.step()
        assert app.scene.find("tip").text == text


def built(name, make_app, **options):
    app = make_app(pf.Scene(), **options)
    importlib.import_module(f"pickframe_demos.{name}").build(app)
    app.step()
    return app


@pytest.mark.gpu
@pytest.mark.parametrize("name", DEMOS)
def test_a_touch_on_nothing_ripples_and_leaves_nothing_behind(name, make_app):
    app = built(name, make_app, size=(320, 200))
    before, views = app.snapshot()[180:, :20].astype(int), app.views
    Driver(app).tap((10, 190))
    assert (app.snapshot()[180:, :20] - before).max() > 20
    app.step(0.5)
    assert (app.snapshot()[180:, :20] == before).all()
    assert app.views == views


@pytest.mark.gpu
@pytest.mark.parametrize("size", [(400, 300), (240, 400)])
@pytest.mark.parametrize("name", DEMOS)
def test_a_narrow_window_cuts_no_label_off(name, size, make_app):
    app = built(name, make_app, size=size)
    for view in app.views:
        lists = [node for node in view.scene.walk() if isinstance(node, pf.ScrollView)]
        scrolled = {row for each in lists for row in each.walk()}  # a list cuts its rows off on purpose
        for label in view.scene.walk():
            if isinstance(label, pf.Label) and label.text and label not in scrolled:
                upright = (1, -1, 1) if isinstance(view.camera, pf.ScreenCamera) else 1  # as it is drawn there
                corners = view.project(label.local_to_world(label.geometry.positions * upright))
                assert ((corners >= 0) & (corners <= size)).all(), label.text
