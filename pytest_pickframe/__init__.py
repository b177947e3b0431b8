"""The pytest plugin.

pytest loads it for every project in the environment, so it lives outside `pickframe`, which loads wgpu and
numpy, and imports that only when a fixture is used.
"""

from __future__ import annotations

import hashlib
import itertools
import re
import shutil
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pickframe import App
    from pickframe.testing import Driver

    from .apps import Apps

_APPS: pytest.StashKey[Apps] = pytest.StashKey()
_LONGEST = 80


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pickframe")
    group.addoption(
        "--pickframe-update", action="store_true", help="write the reference pictures that are missing or differ"
    )
    group.addoption(
        "--pickframe-output",
        metavar="DIR",
        type=Path,
        help="where failing tests leave logs and pictures (default: pickframe-failures in the root directory)",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, so that an expected failure has been marked as one
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if (apps := item.stash.get(_APPS, None)) is None:
        return report
    if report.failed and (told := apps.keep(_failure_folder(item))):
        if add_section := getattr(report.longrepr, "addsection", None):  # shown whatever --show-capture says
            add_section("pickframe", told)
        else:
            report.sections.append(("pickframe", told))
    if report.when == "teardown":
        del item.stash[_APPS]
        apps.finish()
    return report


@pytest.fixture
def _pickframe_folder(request: pytest.FixtureRequest) -> Path:
    """Where this test's failure goes, cleared of the one from an earlier run."""
    folder = _failure_folder(request.node)
    if folder.is_dir():
        shutil.rmtree(folder)
    return folder


@pytest.fixture
def pickframe_app(request: pytest.FixtureRequest, _pickframe_folder: Path) -> Iterator[Callable[..., App]]:
    """`pickframe_app(scene or build, **options)` gives a headless App, held to the event rules and closed afterwards.

    `build(app)` fills an app that has an empty scene. If the test fails, the app's log and picture are kept.
    """
    from .apps import Apps

    apps = request.node.stash[_APPS] = Apps()
    yield apps.make
    apps.close()


@pytest.fixture
def pickframe_driver(pickframe_app: Callable[..., App]) -> Callable[..., Driver]:
    """As `pickframe_app`, but gives a Driver, whose `app` is the App."""
    from pickframe.testing import Driver

    return lambda scene, **options: Driver(pickframe_app(scene, **options))


@pytest.fixture
def pickframe_picture(request: pytest.FixtureRequest, _pickframe_folder: Path) -> Callable[..., None]:
    """`pickframe_picture(app, name=, tolerance=, pixels=)` compares with a PNG in pictures/MODULE beside the test."""
    from pickframe.testing import assert_picture

    folder, numbers = request.path.parent / "pictures" / request.path.stem, itertools.count(1)
    update = request.config.getoption("pickframe_update")

    def compare(app: App, name: str | None = None, **limits: Any) -> None:
        __tracebackhide__ = True
        stem = file_name(f"{_name_in_file(request.node)}-{next(numbers) if name is None else name}")
        assert_picture(app, folder / f"{stem}.png", update=update, output=_pickframe_folder, **limits)

    return compare


def _name_in_file(item: pytest.Item) -> str:
    """Not from the node id, to which xdist adds the test's group."""
    return ".".join(node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item))


def _failure_folder(item: pytest.Item) -> Path:
    config = item.config
    chosen: Path | None = config.getoption("pickframe_output")
    root = config.invocation_params.dir / chosen if chosen else config.rootpath / "pickframe-failures"
    return root / file_name(f"{item.path.stem}.{_name_in_file(item)}", identity=item.nodeid)


def file_name(text: str, identity: str | None = None) -> str:
    """Safe on any file system. If anything is lost, its case included, a digest of `identity` or the text follows."""
    safe = re.sub(r"[^a-z0-9_.-]+", "_", text.lower())[:_LONGEST]
    identity = identity or text
    digest = hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:10]
    return safe if safe == identity else f"{safe}-{digest}"
