import io
import sys

import pytest

import pickframe as pf

DIFFERENCE = "taps.jsonl, frame 3, at (250, 120): expected pointer_down on '/c', but got pointer_down on '/other'"


@pytest.mark.parametrize("app", ["program:build", "program:scene", "program:whole", "./program.py:build"])
def test_an_unchanged_app_replays_the_same(command, project, app):
    out = "taps.jsonl: replayed 4 frames (0.1 s). "
    out += "Every down, up and click hit what was recorded, with the same outcome.\n"
    assert command("replay", "taps.jsonl", "--app", app) == (0, out, "")


def test_a_difference_gives_the_frame_the_position_and_both_nodes(command, project):
    status, out, err = command("replay", "taps.jsonl", "--app", "program:moved")
    assert (status, err) == (1, "")
    assert out.startswith(f"{DIFFERENCE}. There is no node at '/c' now. The scene was not as it was at the start ")


def test_an_app_that_closes_early_does_not_pass(command, project):
    status, out, _ = command("replay", "taps.jsonl", "--app", "program:closes")
    assert status == 1
    assert "frame 2" in out


def test_a_log_cut_short_or_without_targets_says_so(command, project):
    lines = (project / "taps.jsonl").read_text().splitlines(keepends=True)[:-1]  # without the end line
    (project / "bare.jsonl").write_text("".join(line for line in lines if '"target"' not in line) + '{"type": "po')
    status, out, err = command("replay", "bare.jsonl", "--app", "program:moved")
    assert (status, err) == (0, "")
    assert "cut short. Nothing was checked" in out


def test_the_verdict_claims_no_more_than_was_compared(command, project, make_app):
    with make_app(pf.Scene()).record(project / "empty.jsonl"):
        pass
    assert command("replay", "empty.jsonl", "--app", "program:build")[1].endswith("the file has no frames.\n")
    lines = (project / "taps.jsonl").read_text().splitlines(keepends=True)
    (project / "hits.jsonl").write_text("".join(line for line in lines if '"outcome"' not in line))
    assert command("replay", "hits.jsonl", "--app", "program:build")[1].endswith("has no outcomes to compare.\n")


def test_a_difference_after_an_error_names_the_error_once(command, project):
    status, out, _ = command("replay", "taps.jsonl", "--app", "program:raises_and_differs")
    assert (status, "expected pointer_down on '/c'" in out, out.count("FileNotFoundError")) == (1, True, 1)


def test_a_terminal_gets_a_progress_bar(command, project, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        command("replay", "taps.jsonl", "--app", "program:build")
    assert "0/4" in terminal.getvalue()


@pytest.mark.parametrize(
    ("log", "app", "cause"),
    [
        ("absent.jsonl", "program:build", "absent.jsonl: cannot read"),
        ("program.py", "program:build", "program.py, line"),
        ("taps.jsonl", "program", "must be module:function"),
        ("taps.jsonl", ".program:build", "must be module:function"),
        ("taps.jsonl", "absent.inner:build", "no module 'absent.inner'"),
        ("taps.jsonl", "absent.py:build", "no file absent.py"),
        ("taps.jsonl", "program:biuld", "no function called 'biuld'"),
        ("taps.jsonl", "program:A", "no function called 'A'"),
        ("taps.jsonl", "program:two", "must take one parameter"),
        ("taps.jsonl", "program:ignores", "must fill the app"),
        ("taps.jsonl", "program:nothing", "must return a Scene or an App"),
        ("taps.jsonl", "program:window", "no display"),
    ],
)
def test_a_bad_log_or_app_is_one_line(command, project, log, app, cause):
    status, out, err = command("replay", log, "--app", app)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.mark.parametrize("app", ["program:broken", "program:raises", "needy:build", "quits:build"])
def test_an_error_in_the_users_code_shows_its_traceback(command, project, app):
    (project / "needy.py").write_text("import something_not_installed")
    (project / "quits.py").write_text("raise SystemExit(0)")
    status, _, err = command("replay", "taps.jsonl", "--app", app)
    assert status == 1
    assert "Traceback" in err
    assert f'{app.partition(":")[0]}.py", line' in err


@pytest.mark.parametrize("name", ["taps.jsonl", "mine.html", ".", "absent/out.html"])
def test_a_report_overwrites_nothing_else(command, project, name):
    (project / "mine.html").write_text("<!doctype html><p>mine")
    before = {path: path.read_bytes() for path in project.iterdir()}
    status, out, err = command("replay", "taps.jsonl", "--app", "program:build", "--report", name)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert {path: path.read_bytes() for path in project.iterdir()} == before


def test_a_report_replaces_an_earlier_one_whatever_the_outcome(command, project):
    for app, status, heading in [("build", 0, "Same as"), ("raises", 1, "The app raised"), ("closes", 1, "Different")]:
        assert command("replay", "taps.jsonl", "--app", f"program:{app}", "--report", "out.html")[0] == status
        assert f"<h1>{heading}" in (project / "out.html").read_text("utf-8")


def test_only_the_owner_can_read_a_report_even_one_that_replaces_another(command, project):
    for _ in range(2):
        command("replay", "taps.jsonl", "--app", "program:build", "--report", "out.html", "--timeout", "1")
        assert (project / "out.html").stat().st_mode & 0o777 == 0o600
        (project / "out.html").chmod(0o644)


def test_a_name_that_a_pipes_code_page_lacks_is_escaped_and_the_report_is_written(command, project, monkeypatch):
    (project / "taps.jsonl").rename(project / "жест.jsonl")
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert command("replay", "жест.jsonl", "--app", "program:scene", "--report", "page.html")[0] == 0
    assert pipe.buffer.getvalue().startswith("жест".encode("unicode_escape"))
    assert "жест" in (project / "page.html").read_text("utf-8")
