"""Comparing a picture with one that was kept."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from pickframe.app import App
from pickframe_common import checks
from pickframe_common.types import Array


def assert_picture(
    app: App,
    reference: str | os.PathLike[str],
    *,
    tolerance: float = 3,
    pixels: int = 0,
    update: bool = False,
    output: str | os.PathLike[str] | None = None,
) -> None:
    """Fail unless the app's picture is the `reference` PNG.

    A pixel differs if a channel is off by more than `tolerance` levels of 255, and up to `pixels` may differ.
    With `update`, a reference that is missing or does not match is written instead. A failure leaves
    NAME.actual.png and NAME.diff.png in the folder `output`, by default the reference's.
    """
    __tracebackhide__ = True
    tolerance, pixels = checks.number("tolerance", tolerance, 0, 255), checks.integer("pixels", pixels, 0)
    path, actual = Path(reference), app.snapshot()
    left = {"actual": actual}
    if not path.exists():
        cause = "there is no such file. To make it, run pytest with --pickframe-update, or pass update=True"
    elif (expected := _read(path)).shape != actual.shape:
        cause = f"it is {expected.shape[1]}x{expected.shape[0]}, but the picture is {actual.shape[1]}x{actual.shape[0]}"
    else:
        distance = np.abs(actual.astype(np.int16) - expected).max(axis=2)
        differs = distance > tolerance
        if differs.sum() <= pixels:
            return
        cause = f"{differs.sum():,} pixels differ, by up to {distance.max()} levels ({pixels=}, {tolerance=:g})"
        left["diff"] = np.where(differs[:, :, None], (255, 0, 255), expected[:, :, :3] // 4).astype(np.uint8)
    if update:
        _write(actual, path)
        return
    files = {kind: Path(output or path.parent) / f"{path.stem}.{kind}.png" for kind in left}
    for kind, file in files.items():
        _write(left[kind], file)
    raise AssertionError(f"the picture does not match {path}: {cause}. See {' and '.join(map(str, files.values()))}")


def _read(path: Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def _write(picture: Array, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, "PNG")
