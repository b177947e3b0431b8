import sys

import pytest

from pickframe.cli import main
from support.stage import A, C, card, flat_scene, play


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `pickframe ...` in an empty folder, and give its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


PROGRAM = """
import pickframe as pf
from support.stage import A, C, card, flat_scene

def scene(): return flat_scene(card("a", A, color="#ef6f5a"), card("c", C, color="#3fb8a5"))
def moved(): return flat_scene(card("a", A, color="#ef6f5a"), card("other", C, color="#3fb8a5"))
def whole(): return pf.App(scene(), headless=True)
def window(): return pf.App(scene())
def nothing(): pass
def two(app, more): pass
def ignores(app): return scene()
def broken(app): open("absent.txt")

def build(app):
    app.scene.camera = flat_scene(size=app.size).camera
    app.scene.add(card("a", A))
    app.scene.add(card("c", C))

def raises(app):
    build(app)
    app.scene.on("click").subscribe(lambda event: open("absent.txt"))

def raises_and_differs(app):
    raises(app)
    app.scene.find("c").visible = False

def closes(app):
    build(app)
    app.scene.on("click").subscribe(lambda event: app.close())
"""


@pytest.fixture
def project(tmp_path, monkeypatch, make_app):
    """A user's folder: program.py, and taps.jsonl, in which "a" is clicked in frames 1 and 2 and "c" in 3 and 4."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "program.py").write_text(PROGRAM)
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(tmp_path / "taps.jsonl"):
        play(app, "down up", A)
        play(app, "down up", C)
    yield tmp_path
    sys.modules.pop("program", None)
