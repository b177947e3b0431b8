"""A program that opens one kind of window, presents frames to it, and prints how that went."""

import os
import sys

from pickframe import App, DisplayError, GpuError, Mesh, Scene, box
from pickframe.app import engine_of

_FRAMES = 10
_SECONDS = 30  # a new window may refuse its first frames
_TITLE, _SIZE = "pickframe doctor", (320, 200)


def _open(kind: str, scene: Scene) -> App:
    if kind in ("glfw", "sdl"):
        return App(scene, _SIZE, title=_TITLE, window="sdl" if kind == "sdl" else "glfw")
    os.environ["QT_API"] = "pyqt6" if kind == "pyqt" else "pyside6"
    from pickframe.qt import open_window

    return open_window(scene, _TITLE, _SIZE)


def present_frames(kind: str) -> str:
    scene = Scene()
    cube = scene.add(Mesh(box()))
    with _open(kind, scene) as app:
        screen = engine_of(app).screen

        def move_or_close(dt: float) -> None:
            cube.translation = app.time % 1, 0, 0
            if screen.presented_frames >= _FRAMES or app.time > _SECONDS:
                app.close()

        app.frames.subscribe(move_or_close)
        app.run()
    if screen.presented_frames < _FRAMES:
        raise DisplayError(f"the window opened, but took only {screen.presented_frames} of {_FRAMES} frames.")
    return f"opened and took {_FRAMES} frames, at a pixel ratio of {app.pixel_ratio:g}."


if __name__ == "__main__":
    try:
        print(present_frames(sys.argv[1]))
    except (DisplayError, GpuError) as error:
        sys.exit(str(error))
