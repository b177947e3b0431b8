"""The manual's code runs, its links lead somewhere, and its reference is current."""

import os
import re
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from support.waiting import PATIENCE

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])

# `run()` really opens its window and runs; it is only told to close again.
PRELUDE = """
import pickframe
_run = pickframe.App.run
pickframe.App.run = lambda app: (app.scheduler.schedule_relative(0.2, lambda *_: app.close()), _run(app))
"""


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path, xvfb):
    code = "\n".join(blocks(page))
    (tmp_path / "test_page.py").write_text(PRELUDE + code, encoding="utf-8")
    command = ["test_page.py"]
    if "def test_" in code:
        plugin = ["-p", "no:pickframe", "-p", "pytest_pickframe"]  # the same whether it is installed or on the path
        command = ["-m", "pytest", "-q", *plugin, "--pickframe-update", "test_page.py"]
    environment = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan"}
    ended = subprocess.run(
        [sys.executable, *command], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "Traceback" not in ended.stderr, "a handler raised, which run() only logs"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives a page's headings. It numbers those that repeat."""
    found = set()
    for heading in re.findall(r"^#+ (.+)", prose(page), re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        found.add(next(name for n in count() if (name := f"{slug}-{n}" if n else slug) not in found))
    return found


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_on_a_page_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\(([^):]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_guides_have_at_most_ten_thousand_words_of_prose():
    for_look_up = {"reference", "performance", "architecture", "log-format", "source-systems"}
    guides = [page for page in ROOT.glob("docs/*.md") if page.stem not in for_look_up]
    assert 0 < sum(len(prose(page).split()) for page in guides) <= 10_000


def test_the_performance_page_is_short_enough_to_read():
    assert len((ROOT / "docs/performance.md").read_text(encoding="utf-8").split()) <= 2000


def test_the_reference_is_what_the_docstrings_say():
    script = "import runpy; print(runpy.run_path('scripts/write_reference.py')['page'](), end='')"
    written = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=ROOT, encoding="utf-8")
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == written, "run scripts/write_reference.py"


def test_every_file_that_the_architecture_names_exists():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    folders = "pickframe", "common", "input", "renderer"
    files = [f"/{path.relative_to(ROOT)}" for folder in folders for path in (ROOT / folder).rglob("*.*")]
    named = re.findall(r"`([\w/]+\.(?:py|wgsl))`", page)
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
