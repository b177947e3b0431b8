"""The memory and the first frame of many labels, photos and textures, each in a fresh process."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import trees
from benchmarks.comparison import compare, trial
from benchmarks.measure import Growth, Result
from benchmarks.peers.ways import Way

PHOTO = 4032, 3024
MOST_BYTES = 6e9


def ours(task, count, *arguments, tree=trees.ROOT):
    """The seconds to build and first draw a scene, and the resident bytes that it added."""
    run = trial("pickframe", task, count, *arguments, tree=tree)[Way.PICKFRAME]
    return run["seconds"], run["bytes"]


def in_the_release(task, count):
    with trees.unpacked(trees.FIRST_RELEASE) as release:
        return ours(task, count, tree=release)


def at_both_sizes(task, count, *arguments):
    """Yields the Timings beside pygfx at `count` and the Growth to ten times it. Returns the runs by their size."""
    timings = compare(f"build and first frame, {count:,} {task}", task, count, ["pygfx"], arguments=arguments)
    yield from timings
    runs = {count: (timings[0].seconds, timings[0].bytes)}
    other = 10 * count if 10 * timings[0].bytes < MOST_BYTES else count // 10
    runs[other] = ours(task, other, *arguments)
    yield Growth.of(f"build and first frame, {{}} {task}", {size: run[0] for size, run in runs.items()}, "s")
    yield Growth.of(f"memory, {{}} {task}", {size: run[1] / 1e6 for size, run in runs.items()}, "MB")
    return runs


def faster(name, seconds, before, target):
    detail = f"{seconds:.2f} s against {before:.1f} s in the first release"
    return Result(f"build and first frame, {name}", before / seconds, target, "x faster", detail, at_least=True)


def labels(count=3_000):
    seconds, grown = (yield from at_both_sizes("labels", count))[count]
    yield Result(f"memory, {count:,} labels", grown / count / 1e3, 20, "KB each", f"{grown / 1e6:.0f} MB resident")
    yield faster(f"{count:,} labels", seconds, in_the_release("labels", count)[0], 10)


def save_photos(folder, count, suffix):
    """With grain, so that the files, whose bytes are kept, are as large as a camera's."""
    rng = np.random.default_rng(0)
    for number in range(count):
        blots = Image.fromarray(rng.integers(0, 240, (189, 252, 3), np.uint8)).resize(PHOTO, Image.Resampling.BILINEAR)
        grain = rng.integers(0, 16, (*PHOTO[::-1], 1), np.uint8)
        Image.fromarray(np.asarray(blots) + grain).save(Path(folder) / f"{number}.{suffix}", quality=92)


def photo_memory(kind, count, grown):
    rgba = count * PHOTO[0] * PHOTO[1] * 4
    detail = f"{grown / 1e6:,.0f} MB resident against {rgba / 1e6:,.0f} MB"
    return Result(f"memory, {count} photos from {kind} files", grown / rgba, 1.6, "x RGBA", detail)


def photo_files(count=20, pngs=4):
    with tempfile.TemporaryDirectory() as folder:
        save_photos(folder, count, "jpg")
        _, grown = (yield from at_both_sizes("photos", count // 10, folder))[count]
    yield photo_memory("JPEG", count, grown)
    with tempfile.TemporaryDirectory() as folder:
        save_photos(folder, pngs, "png")
        yield photo_memory("PNG", pngs, ours("photos", pngs, folder)[1])


def textures(count=10_000):
    seconds, grown = (yield from at_both_sizes("textures", count // 10))[count]
    before, held = in_the_release("textures", count)
    detail = f"{grown / 1e6:.0f} MB resident against {held / 1e6:.0f} MB in the first release"
    yield Result(f"memory, {count:,} textures", grown / held, 0.5, "x release", detail)
    yield faster(f"{count:,} textures", seconds, before, 3)
