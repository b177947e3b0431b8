"""The plugin, in a pytest of its own. Naming it with -p does no harm where its entry point has loaded it."""

import warnings

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from pickframe.testing import ReplayMismatch, assert_picture
from support.stage import A, card, flat_scene
from support.waiting import PATIENCE

HEADER = """
import pytest
import pickframe as pf

def build(app, color="red"):
    app.scene.add(pf.Mesh(pf.box(1, 1, 1), pf.Material(color=color, unlit=True), name="cube"))
"""


@pytest.fixture
def run(pytester):
    def run(source, *options):
        pytester.makepyfile(test_it=source)
        return pytester.runpytest_subprocess("-p", "pytest_pickframe", *options, timeout=PATIENCE)

    return run


def test_the_plugin_imports_nothing_heavy_until_a_fixture_is_used(run):
    source = """
import sys
def test_before():
    assert "pytest_pickframe" in sys.modules
    assert not {"wgpu", "numpy", "pickframe"} & set(sys.modules)
def test_after(pickframe_app):
    assert "pickframe" in sys.modules
"""
    run(source).assert_outcomes(passed=2)


@pytest.mark.slow
def test_apps_are_closed_and_passing_tests_leave_nothing(run, pytester):
    source = """
apps = []
def test_make(pickframe_app, pickframe_driver):
    driver = pickframe_driver(build, size=(64, 48))
    driver.click("cube")
    apps.extend([driver.app, pickframe_app(pf.Scene())])
def test_closed():
    assert [app.closed for app in apps] == [True, True]
@pytest.mark.xfail
def test_expected(pickframe_app):
    assert not pickframe_app(build)
"""
    run(HEADER + source).assert_outcomes(passed=2, xfailed=1)
    assert not (pytester.path / "pickframe-failures").exists()


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["alone", "xdist"])
@pytest.mark.slow
def test_each_failure_leaves_a_log_that_replays_and_a_picture(run, pytester, make_app, options):
    source = """
@pytest.mark.parametrize("how", ["../a", "../A", "..:a", pytest.param("", id="x" * 300), "closed", "teardown"])
def test_fails(pickframe_driver, how):
    driver = pickframe_driver(build, size=(64, 48))
    driver.click("cube")
    if how == "teardown":
        driver.app.scene.on("pointer_leave").subscribe(lambda _: 1 / 0)
        return
    if how == "closed":
        driver.app.close()
    assert False
"""
    result = run(HEADER + source, "--show-capture=no", *options)
    result.assert_outcomes(failed=5, passed=1, errors=1)
    folders = list((pytester.path / "pickframe-failures").iterdir())
    assert len({folder.name.lower() for folder in folders}) == 6
    for folder in folders:
        assert str(folder) in result.stdout.str()
        assert (folder / "app-1.jsonl").stat().st_mode & 0o777 == 0o600
        with Image.open(folder / "app-1.png") as picture:
            assert picture.getpixel((32, 24)) == (255, 0, 0, 255)
        app = make_app(pf.Scene())
        cube = app.scene.add(pf.Mesh(pf.box(1, 1, 1), name="cube"))
        with warnings.catch_warnings(action="error"):
            app.replay(folder / "app-1.jsonl", check=True)
        cube.name = "other"
        with pytest.raises(ReplayMismatch, match="/cube"):
            app.replay(folder / "app-1.jsonl", check=True)


@pytest.mark.slow
def test_a_reference_picture_is_asked_for_written_and_then_enforced(run, pytester):
    source = """
@pytest.mark.parametrize("side", [40, 60])
def test_looks(pickframe_app, pickframe_picture, side):
    pickframe_picture(pickframe_app(build, size=(side, side)))
"""
    failures = pytester.path / "out"
    missing = run(HEADER + source, "--pickframe-output=out")
    missing.assert_outcomes(failed=2)
    missing.stdout.fnmatch_lines(["*no such file*--pickframe-update*"])
    run(HEADER + source, "--pickframe-output=out", "--pickframe-update").assert_outcomes(passed=2)
    assert (len(list(pytester.path.glob("pictures/test_it/*.png"))), list(failures.iterdir())) == (2, [])
    changed = HEADER.replace("red", "blue") + source.replace("(build,", "(lambda a: build(a, COLORS[side]),")
    run(changed + "COLORS = {40: 'red', 60: 'blue'}", "--pickframe-output=out").assert_outcomes(passed=1, failed=1)
    assert [len(list(failures.glob(f"*/*.{kind}.png"))) for kind in ("actual", "diff")] == [1, 1]


@pytest.mark.gpu
def test_pictures_are_compared_within_a_tolerance_without_pytest(make_app, tmp_path):
    scene, reference = flat_scene(card("a", A, color="#808080")), tmp_path / "a.png"
    app = make_app(scene)
    assert_picture(app, reference, update=True)
    scene.find("a").material.color = "#808085"
    assert_picture(app, reference, tolerance=5)
    assert_picture(app, reference, pixels=3600)
    assert list(tmp_path.iterdir()) == [reference]
    with pytest.raises(AssertionError, match="3,600 pixels differ, by up to 5 levels"):
        assert_picture(app, reference, tolerance=4, pixels=3599)
    with Image.open(tmp_path / "a.diff.png") as diff:
        assert (np.asarray(diff) == (255, 0, 255)).all(axis=2).sum() == 3600
    app.size = 100, 50
    with pytest.raises(AssertionError, match="it is 320x240, but the picture is 100x50"):
        assert_picture(app, reference)
