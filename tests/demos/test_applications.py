"""The two example suites as a user runs them, and the assembly viewer on models that are not ours."""

import subprocess
import sys
from pathlib import Path

import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_demos import assembly

ROOT = Path(__file__).parents[2]
MODELS = ROOT.parent / "shared" / "data" / "gltf"
needs_models = pytest.mark.skipif(not MODELS.is_dir(), reason="the Khronos models are not in ../shared/data/gltf")


@pytest.mark.parametrize("suite", sorted(ROOT.glob("examples/test_*.py")), ids=lambda suite: suite.name)
@pytest.mark.slow
def test_an_example_suite_passes_outside_the_repository(suite, tmp_path):
    for file in (suite, *suite.parent.glob(f"{suite.stem.removeprefix('test_')}.*")):  # with its program and its log
        (tmp_path / file.name).write_bytes(file.read_bytes())
    plugin = ["-p", "no:pickframe", "-p", "pytest_pickframe"]
    ended = subprocess.run([sys.executable, "-m", "pytest", *plugin], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def view(name, make_app):
    app = make_app(pf.Scene(), size=(640, 480))
    assembly.build(app, MODELS / name / f"{name}.glb")
    return Driver(app), app.views[2].scene.find("status")


@pytest.mark.gpu
@needs_models
def test_the_viewer_hovers_selects_drags_and_lassos_the_keys_of_a_calculator(make_app):
    driver, status = view("Calculator", make_app)
    key, other = (driver.app.scene.find(name) for name in ("Button 5", "Button 6"))
    own, others, (x, y, _) = key.material, other.material.color, key.local_to_world((0, 0, 0))
    driver.hover(key)
    assert status.text == "Button 5"
    assert (key.outline, other.outline) == (pf.Material(assembly.SKY).color, None)
    driver.click(key)
    assert key.material.color != own.color
    assert key.material.texture is own.texture
    assert other.material.color == others
    assert status.text == "Button 5 is selected"
    driver.drag(key, by=(200, 0))
    assert key.local_to_world((0, 0, 0))[0] > x + 0.1
    assert key.local_to_world((0, 0, 0))[1] == pytest.approx(y)
    driver.click("lasso")
    driver.drag((5, 5), (5, 475), via=[(635, 5), (635, 475)])
    assert {key.material.color, other.material.color} == {pf.Material(assembly.GOLD).color}
    driver.click((10, 300))
    assert key.material is own


@pytest.mark.gpu
@needs_models
def test_a_part_of_several_materials_is_named_and_moved_as_one(make_app):
    driver, status = view("Sundial", make_app)
    base = driver.app.scene.find("SundialBase")
    pieces, before = [child for child in base.children if not child.name], base.translation
    driver.hover(pieces[0])
    assert status.text == "SundialBase"
    driver.drag(pieces[0], by=(50, 0))
    assert base.translation != before
    assert [piece.translation for piece in pieces] == [(0, 0, 0)] * 2
