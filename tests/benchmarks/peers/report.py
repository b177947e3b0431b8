"""The one way every library's build is measured."""

import gc
import json
import mmap
import sys
import time
from pathlib import Path

from benchmarks import scenes


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def report_build(build_field):
    """Print as JSON the cost of building and first picking a field of the size on the command line.

    `build_field(centres, side)` gives a function from a position to the centre of the cube there, or None.
    A field of ten goes first, so that imports, the device and the driver's start are not counted.
    """
    positions = scenes.pointer_positions(20)
    warm = build_field(*scenes.field(10))
    assert any(warm(at) for at in positions), "a miss draws nothing, and so compiles no shader"
    field = scenes.field(int(sys.argv[1]))
    before, start = resident_bytes(), time.perf_counter()
    pick = build_field(*field)
    pick(positions[0])
    seconds = time.perf_counter() - start
    grown = resident_bytes() - before
    print(json.dumps({"seconds": seconds, "bytes": grown, "hits": [pick(at) for at in positions]}))
