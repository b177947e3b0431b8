"""The apps of one test, and what is kept of them if it fails."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from pickframe import App, Scene
from pickframe.testing import RuleChecker
from pickframe.testing.building import accepts
from pickframe_common.fields import instance_of
from pickframe_common.files import open_private


class Apps:
    """The apps that one test has made, each recorded and held to the event rules."""

    def __init__(self) -> None:
        self._apps: list[App] = []
        self._open = ExitStack()
        self._logs = TemporaryDirectory(prefix="pickframe-")
        self._kept: list[Path] = []
        self._told: str | None = None

    def make(self, scene: Scene | App | Callable[[App], object], **options: Any) -> App:
        if callable(scene) and accepts(scene):
            scene = scene()  # type: ignore[call-arg,assignment]
            if not isinstance(scene, App):
                instance_of(Scene)("what a function without parameters returns", scene)
        if isinstance(scene, App):
            app = scene
            for name, value in options.items():
                setattr(app, name, value)
        else:
            app = App(Scene() if callable(scene) else scene, **{"headless": "canvas" not in options, **options})
        self._open.callback(RuleChecker(app).assert_at_rest)
        recording = self._open.enter_context(ExitStack())  # ends after the app, so that the log has its closing
        self._open.enter_context(app)
        if callable(scene) and isinstance(made := scene(app), App | Scene) and made not in (app, app.scene):
            raise TypeError("the function must fill the app it is given; to use a Scene of your own, pass that")
        recording.enter_context(app.record(self._log(len(self._apps) + 1)))
        self._apps.append(app)
        return app

    def close(self) -> None:
        self._open.close()

    def finish(self) -> None:
        """Copy each kept log again, since a copy made while it was open reads as cut short."""
        with self._logs:
            for kept in self._kept:
                _copy_log(Path(self._logs.name) / kept.name, kept)

    def keep(self, folder: Path) -> str:
        """Save each app's log and picture as of the test's first failure, and say where they are."""
        if self._told is None:
            lines = [f"Logs and pictures are in {folder}"] if self._apps else []
            for number, app in enumerate(self._apps, 1):
                log = self._log(number)
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                    self._kept.append(_copy_log(log, folder / log.name))
                    _picture(app).save(folder / f"{log.stem}.png")
                except Exception as error:  # out of a report hook, it would end the whole run and hide the failure
                    lines.append(f"Not all of {log.stem} could be kept: {type(error).__name__}: {error}")
            self._told = "\n".join(lines)
        return self._told

    def _log(self, number: int) -> Path:
        return Path(self._logs.name) / f"app-{number}.jsonl"


def _copy_log(log: Path, copy: Path) -> Path:
    with log.open("rb") as source, open_private(copy, overwrite=True) as target:
        shutil.copyfileobj(source, target)
    return copy


def _picture(app: App) -> Image.Image:
    if not app.closed:
        return Image.fromarray(app.snapshot())
    # Scenes outlive their app, so a new one shows what it would.
    with App(app.scene, app.size, app.pixel_ratio, headless=True) as again:
        main, *others = app.views
        again.views[0].camera, again.views[0].rect = main.camera, main.rect
        for view in others:
            again.add_view(view.scene, view.camera, view.rect)
        return _picture(again)
