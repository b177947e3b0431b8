"""The audit lists what a finger cannot work, and nothing else."""

import sys

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from pickframe.cli import main
from pickframe.testing import audit
from support.stage import A, B, C, card, flat_scene, group, spot

SHRINKING_BUTTON = """
import pickframe as pf

def build(app):
    app.scene.camera = pf.OrthographicCamera(20, translation=(0, 0, 10), min_aspect=1.6)
    app.scene.add(pf.Mesh(pf.plane(1, 1), name="button")).on("click").subscribe()
"""


def target(node):
    node.on("click").subscribe()
    return node


def problems(app):
    return {finding.node.name: finding.problem for finding in audit(app)}


def faulty_scene():
    small, under, away = card("small", A, size=12), card("under", B), card("away", (500, 120))
    return flat_scene(*map(target, (small, under, away, card("fine", C))), card("lid", B, z=1, size=70))


@pytest.mark.gpu
@pytest.mark.parametrize("ratio", [1, 2])
def test_a_target_needs_24_pixels_unless_it_is_a_point_or_a_line(make_app, ratio):
    rod = pf.Mesh(pf.plane(100, 8), name="rod", translation=spot(B), rotation=pf.axis_angle((0, 0, 1), 0.8))
    ball = pf.Mesh(pf.sphere(13), name="ball", translation=spot(C))
    thin = pf.Points([spot((20, 200))], 4), pf.Lines([spot((60, 200)), spot((200, 200))])
    nodes = card("23", (30, 30), size=23), card("24", (90, 30), size=24), rod, ball, *thin
    scene = flat_scene(*map(target, nodes), target(group("whole", card("part", A))), card("inert", (200, 30), size=5))
    assert problems(make_app(scene, pixel_ratio=ratio)) == {"23": "too small", "rod": "too small"}


def test_each_problem_is_told_and_marked(make_app, tmp_path):
    app = make_app(faulty_scene())
    findings = audit(app, picture=tmp_path / "audit.png")
    assert [(finding.node.name, finding.problem, finding.detail) for finding in findings] == [
        ("small", "too small", "'small' is too small: 12 px across"),
        ("under", "covered", "'under' is covered by 'lid'"),
        ("away", "off screen", "'away' is off screen"),
    ]
    assert findings[0].box == (74, 114, 86, 126)
    marked = (np.asarray(Image.open(tmp_path / "audit.png")) != app.snapshot()[..., :3]).any(axis=2)
    assert marked[120, [70, 126, 317, 216]].tolist() == [True, True, True, False]


def test_what_is_hidden_or_what_a_finger_prefers_is_no_finding(make_app):
    nodes = [target(card(str(x), (x, 30), size=10)) for x in (30, 60, 90)]
    nodes[0].visible, nodes[1].pickable, nodes[2].alpha = False, False, 0
    scene = flat_scene(*nodes, target(card("button", B, size=30)), card("icon", B, z=1, size=10))
    assert problems(make_app(scene)) == {}


def test_an_overlay_covers_and_an_edge_cuts_off(make_app):
    app = make_app(flat_scene(target(card("under", A)), target(card("edge", (340, 120)))))
    app.add_view(pf.Scene(flat_scene().camera)).scene.add(card("bar", (70, 120)))
    assert list(map(repr, audit(app))) == ["'under' is covered by 'bar'", "'edge' is off screen, but for 10 px"]


@pytest.mark.parametrize(
    ("controls", "left"),
    [
        (pf.OrbitControls, ["small"]),
        (pf.PanZoomControls, ["small", "under"]),
        (lambda: pf.OrbitControls(devices="mouse"), ["small", "under", "away"]),
    ],
)
def test_what_the_camera_can_bring_into_view_is_no_finding(make_app, controls, left):
    scene = faulty_scene()
    scene.attach(controls())
    assert list(problems(make_app(scene))) == left


@pytest.mark.parametrize(("height", "lost"), [(200, {}), (290, {"row 7": "off screen"})])
def test_what_scrolling_can_bring_into_view_is_no_finding(make_app, height, lost):
    pager = pf.ScrollView((100, height), "x")
    page = pager.content.add(pf.ScrollView((100, height), translation=(100, 0, 0)))
    for number in range(8):
        page.content.add(target(card(f"row {number}", (50, 25 + 50 * number), size=44)))
    page.content.add(target(card("beside", (-80, 25), size=44)))
    assert problems(make_app(flat_scene(pager))) == {"beside": "off screen", **lost}


def test_the_command_audits_at_the_size_given(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "shrinking.py").write_text(SHRINKING_BUTTON)
    command = ["audit", "--app", "shrinking:build"]
    assert main([*command, "--size", "390x844", "--picture", "phone.png"]) == 1
    assert "'button' is too small" in capsys.readouterr().out
    with Image.open("phone.png") as picture:
        assert picture.size == (390, 844)
    assert main([*command, "--size", "1280x720"]) == 0
    assert capsys.readouterr().out == "No findings at 1280 x 720.\n"
    assert main([*command, "--picture", "program.py"]) == 1
    assert "must name a .png file" in capsys.readouterr().err
