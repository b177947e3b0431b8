"""The monkey finds planted faults, shrinks them, and writes tests that tell whether they are mended."""

import ast
import runpy
import sys

import pytest

import pickframe as pf
from pickframe.cli import main
from pickframe.testing import Driver, MonkeyFailure, Step, monkey
from support.stage import A, B, C, card, collect, flat_scene, group, three_cards

NAME = 'it\'s "odd"\n\\ \u202e"); raise SystemExit  # é'
PROGRAM = f"""
import os
import pickframe as pf
from support.stage import A, B, C, card, flat_scene

def is_faulty(): return "MENDED" not in os.environ

def basket():
    scene, items = flat_scene(card("add", A), card({NAME!r}, B), card("drag", C)), []
    scene.find("drag").attach(pf.Manipulator())
    scene.find("add").on("click").subscribe(lambda _: items.append(1))
    scene.find({NAME!r}).on("double_click").subscribe(lambda _: is_faulty() and items and items[99])
    return scene

def puck(app):
    app.scene.camera = flat_scene().camera
    app.scene.add(card(None, A)).on("click").subscribe()
    global disc
    disc = app.scene.add(card(None, B))
    disc.attach(pf.Manipulator(scale=is_faulty()))

def keeps_its_size(app):
    return disc.scale == (1, 1, 1)

def field():
    app, typed = pf.App(flat_scene(card("field", B)), (320, 240), headless=True), []
    node = app.scene.find("field")
    node.focusable = True
    node.on("char").subscribe(typed.append)
    node.on("blur").subscribe(lambda _: setattr(node, "data", "lost" if typed and is_faulty() else None))
    return app

def keeps_its_text(app):
    assert app.scene.find("field").data != "lost"
"""


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (pytester.mkdir("source") / "my-program.py").write_text(PROGRAM, "utf-8")
    return pytester


@pytest.mark.parametrize(
    ("build", "check", "error", "count"),
    [
        ("basket", None, "IndexError", 2),
        ("puck", "keeps_its_size", "check returned False", 1),
        ("field", "keeps_its_text", "AssertionError", 3),
    ],
)
@pytest.mark.slow
def test_a_fault_is_shrunk_to_a_test_that_fails_until_it_is_mended(
    project, capsys, monkeypatch, build, check, error, count
):
    options = ["--check", f"source/my-program.py:{check}"] if check else []
    options += ["--app", f"source/my-program.py:{build}", "--size", "320x240", "--to-test", "test_found.py"]
    assert main(["monkey", "--seed", "1", *options]) == 1
    printed = capsys.readouterr().out
    assert error in printed
    assert printed.count("    driver.") == count
    plugin = "-p", "no:pickframe", "-p", "pytest_pickframe", "-p", "no:hypothesispytest", "--assert=plain", "--tb=line"
    project.runpytest_inprocess(*plugin).assert_outcomes(failed=1)
    monkeypatch.setenv("MENDED", "1")
    project.runpytest_inprocess(*plugin).assert_outcomes(passed=1)
    assert main(["monkey", *options]) == 1
    assert "must name a new file" in capsys.readouterr().err


def test_a_written_test_imports_a_module_beside_it_by_name(project):
    program = project.makepyfile(program=PROGRAM)
    names = runpy.run_path(str(program))
    with pytest.raises(MonkeyFailure):
        monkey(names["puck"], check=names["keeps_its_size"], actions="pinch", size=(320, 240), to_test="test_it.py")
    assert (project.path / "test_it.py").read_text().splitlines()[2:] == [
        "from program import puck as build",
        "from program import keeps_its_size as check",
        "",
        "",
        "def test_seed_0(pickframe_driver):",
        "    driver = pickframe_driver(build, size=(320, 240))",
        '    driver.pinch("/Mesh[1]")',
        "    assert check(driver.app) in (None, True)",
    ]


@pytest.mark.parametrize("name", [NAME, "it's", "a\\", "\ud800\0", '"', "\r"], ids=range(6))
def test_a_name_in_a_step_stays_text(name):
    code = str(Step("tap", (name,)))
    assert code.isprintable()
    assert [ast.literal_eval(each) for each in ast.parse(code, mode="eval").body.args] == [name]


def test_the_same_seed_takes_the_same_steps_and_reaches_a_tiny_target():
    heard = []

    def build():
        scene = flat_scene(card("wall", B, z=-1, size=400), card("speck", A, size=2))
        scene.find("speck").on("pointer_down").subscribe(heard.append)
        return scene

    first, again, other = (monkey(build, seed=seed, steps=8, size=(320, 240)) for seed in (3, 3, 4))
    assert first == again != other
    assert len(first) == 8
    assert len(heard) >= 6


def test_a_failure_that_does_not_come_again_is_reported_whole():
    verdicts = iter([True, True, False])
    with pytest.raises(MonkeyFailure, match="did not fail so on a fresh app") as caught:
        monkey(three_cards, check=lambda _: next(verdicts, True), actions="press")
    assert len(caught.value.steps) == 3


def test_a_target_that_goes_before_it_is_pressed_is_no_fault_and_a_closing_app_ends_the_run():
    def build(app):
        app.scene.camera = flat_scene().camera
        shy = app.scene.add(card("shy", A))
        shy.on("pointer_enter").subscribe(lambda _: setattr(shy, "visible", False))
        app.scene.on("key_down").subscribe(lambda _: app.close())

    def show(app):
        app.scene.find("shy").visible = True

    steps = monkey(build, seed=5, check=show, actions=("click", "press"), size=(320, 240))
    assert "wait" in [step.action for step in steps]
    assert [step.action for step in steps].index("press") == len(steps) - 1


def test_what_cannot_be_done_is_refused_before_any_step(tmp_path):
    with pytest.raises(TypeError, match="cannot import"):
        monkey(lambda: 1 / 0, to_test=tmp_path / "test_it.py")
    with pytest.raises(FileExistsError):
        monkey(three_cards, to_test=__file__)
    with pytest.raises(ValueError, match="actions"):
        monkey(three_cards, actions=["dance"])
    with pytest.raises(ZeroDivisionError):
        monkey(lambda: 1 / 0)


def test_the_driver_aims_by_a_logs_path_and_a_name_comes_first(make_app):
    twins, odd, inset = [card("twin", A), card("twin", B)], card("a/b[1]%2F", C), card(None, (160, 30), size=20)
    app = make_app(flat_scene(group(None, *twins), odd))
    app.add_view(pf.Scene(flat_scene().camera)).scene.add(inset)
    driver, clicks = Driver(app), collect(app.events.filter(lambda event: event.type == "click"))
    for path in ("/Node/twin", "/Node/twin[1]", "/a%2Fb%5B1]%252F", "view 1/Mesh"):
        driver.tap(path)
    odd.name = "/Node/twin"
    driver.tap("/Node/twin")
    assert [event.target for event in clicks] == [*twins, odd, inset, odd]
    with pytest.raises(AssertionError, match="no node is named"):
        driver.tap("/Node/twin[2]")
