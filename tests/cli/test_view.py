import pytest

import pickframe as pf
from pickframe.cli.view import show
from pickframe.testing import Driver
from support.stage import play

ORANGE, BLUE = (255, 158, 38), (51, 204, 255)


def sides(app, color):
    """The halves of the window in which there is an outline of this colour."""
    found = (app.snapshot()[..., :3] == color).all(axis=2)
    return [name for name, half in (("left", found[:, :160]), ("right", found[:, 160:])) if half.any()]


@pytest.mark.parametrize("content", [None, "", "{", '{"asset": {"version": "1.0"}}'])
def test_a_bad_file_is_reported_before_the_missing_display(command, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.gltf").write_text(content)
    status, _, err = command("view", "bad.gltf")
    assert status == 1
    assert "bad.gltf" in err
    assert "display" not in err


def test_a_good_file_with_no_display_gets_the_cure(command, tmp_path):
    (tmp_path / "empty.gltf").write_text('{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{}]}')
    status, _, err = command("view", "empty.gltf")
    assert status == 1
    assert "no display" in err
    assert "xvfb-run" in err


def test_root_lets_the_viewer_read_side_files_from_a_wider_folder(command, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\n")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/a.obj").write_text("mtllib ../a.mtl\nv 0 0 0\n")
    assert "--root" in command("view", "models/a.obj")[2]
    assert command("view", "models/a.obj", "--root", ".")[2].startswith("pickframe: there is no display")


@pytest.mark.parametrize("size", [1e-3, 1, 1e4])
def test_the_viewer_frames_a_model_and_highlights_and_names_only_the_part_under_the_pointer(make_app, capsys, size):
    model, shared = pf.Node(translation=(50 * size, 0, 0), scale=size), pf.Material("blue")
    left, _ = (
        model.add(pf.Node(name=name, translation=(x, 0, 0))).add(pf.Mesh(pf.box(), shared))
        for name, x in (("left", -1), ("right", 1))
    )
    app = make_app(pf.Scene())
    show(app, model)
    x, y = app.project(left.local_to_world((0, 0, 0)))
    play(app, "move", (2, 120))  # so that the hint is for a mouse
    before = app.snapshot()
    play(app, "move", (x, y))
    assert capsys.readouterr().out == "left\n"
    assert sides(app, ORANGE) == ["left"]
    play(app, "leave", (x, y))
    assert (app.snapshot() == before).all()


@pytest.mark.parametrize(
    "fields", [{"metalness": 1}, {"transmission": 1}, {"emissive": "cyan", "emissive_strength": 8}]
)
def test_the_highlight_is_orange_on_metal_on_glass_and_on_what_glows(make_app, fields):
    app = make_app(pf.Scene(background="black"))
    show(app, pf.Mesh(pf.box(), pf.Material(**fields)))
    play(app, "move", (160, 120))
    assert sides(app, ORANGE) == ["left", "right"]


def test_a_clicked_part_keeps_an_outline_until_a_click_on_nothing(make_app):
    model = pf.Node()
    left, right = (model.add(pf.Mesh(pf.box(), translation=(x, 0, 0))) for x in (-1, 1))
    app = make_app(pf.Scene())
    show(app, model)
    play(app, "move down up", app.project(left.translation))
    play(app, "move", app.project(right.translation))
    assert (sides(app, BLUE), sides(app, ORANGE)) == (["left"], ["right"])
    play(app, "move down up", (5, 5))
    assert sides(app, BLUE) == sides(app, ORANGE) == []


@pytest.mark.parametrize("word", ["instance", "point", "segment"])
def test_the_viewer_highlights_and_names_one_element_of_many(make_app, capsys, word):
    places, blue = [(-1, 0, 0), (1, 0, 0)], pf.Material("blue")
    part = {
        "instance": pf.Instances(pf.box(), blue, places),
        "point": pf.Points(places, 8, material=blue),
        "segment": pf.Lines([[(x, -1, 0), (x, 1, 0)] for x in (-1, 1)], 6, material=blue),
    }[word]
    model = pf.Node(name="many")
    model.add(part)
    app = make_app(pf.Scene())
    show(app, model)
    play(app, "move", (2, 120))  # so that the hint is for a mouse
    before = app.snapshot()
    spots = [tuple(map(round, app.project(place))) for place in places]
    for index, (x, y) in enumerate(spots):
        play(app, "move move", (x, y))
        assert capsys.readouterr().out == f"many, {word} {index}\n"
        assert sides(app, ORANGE) == [("left", "right")[index]]
    play(app, "leave", spots[1])
    assert (app.snapshot() == before).all()


@pytest.mark.parametrize(("name", "up"), [("a.STL", (0, 0, 1)), ("a.obj", (0, 1, 0))])
def test_an_stl_file_stands_with_z_up(command, make_app, monkeypatch, tmp_path, name, up):
    facet = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet"
    (tmp_path / "a.STL").write_text(f"solid\n{facet}\nendsolid\n")
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    app = make_app(pf.Scene(), draw=False)
    monkeypatch.setattr("pickframe.cli.view.launch", lambda options, name, build: build(app))
    command("view", name)
    driver = Driver(app)
    driver.drag((20, 120), by=(40, 0), steps=2)
    assert app.scene.camera.matrix[:3, 0] @ up == pytest.approx(0, abs=1e-6), "the horizon is level after an orbit"
    driver.click("reset")
    assert app.scene.camera.matrix[:3, 1] @ up > 0.8
