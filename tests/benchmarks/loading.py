"""The memory and the first frame of many labels, photos and textures, each in a fresh process."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.comparison import compare, trial
from benchmarks.measure import Result
from benchmarks.peers.ways import Way

PHOTO = 4032, 3024


def beside_pygfx(task, count, *arguments):
    return compare(f"load {count:,} {task}", task, count, ["pygfx"], arguments=arguments)


def memory_each(task, count, grown, target):
    return Result(f"memory, {count:,} {task}", grown / count / 1e3, target, "KB each", f"{grown / 1e6:.0f} MB resident")


def labels(count=3_000):
    yield from (timings := beside_pygfx("labels", count))
    yield memory_each("labels", count, timings[0].bytes, 20)


def textures(count=10_000):
    yield from beside_pygfx("textures", count // 10)
    yield memory_each("textures", count, trial("pickframe", "textures", count)[Way.PICKFRAME]["bytes"], 46)


def save_photos(folder, count):
    """With grain, so that the files, whose bytes are kept, are as large as a camera's."""
    rng = np.random.default_rng(0)
    for number in range(count):
        blots = Image.fromarray(rng.integers(0, 240, (189, 252, 3), np.uint8)).resize(PHOTO, Image.Resampling.BILINEAR)
        grain = rng.integers(0, 16, (*PHOTO[::-1], 1), np.uint8)
        Image.fromarray(np.asarray(blots) + grain).save(Path(folder) / f"{number}.jpg", quality=92)


def photo_files(count=2):
    with tempfile.TemporaryDirectory() as folder:
        save_photos(folder, count)
        yield from (timings := beside_pygfx("photos", count, folder))
    grown, rgba = timings[0].bytes, count * PHOTO[0] * PHOTO[1] * 4
    detail = f"{grown / 1e6:,.0f} MB resident against {rgba / 1e6:,.0f} MB"
    yield Result(f"memory, {count} photos", grown / rgba, 1.6, "x RGBA", detail)
