"""Runs the cases named, or all of them, and exits 1 if any misses its target."""

import argparse
import os
import sys

import pickframe as pf
from benchmarks import building, changing, fingers, lasso, picking, scene_graph

CASES = {
    "field": picking.field,
    "instances": picking.instances,
    "touches": fingers.touches,
    "edits": changing.edits,
    "memory": changing.memory,
    "lasso": lasso.lasso,
    "terrain": picking.terrain,
    "build": building.build,
    "photos": fingers.photos,
    "pick_ray": scene_graph.pick_ray,
    "billboards": scene_graph.billboards,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of: {', '.join(CASES)}")
    names = parser.parse_args().names or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no case named {', '.join(unknown)}; choose from {', '.join(CASES)}")
    with pf.App(pf.Scene(), headless=True) as app:
        adapter = app.device.adapter.info
    print(f"{adapter['device']}, {adapter['backend_type']}, {os.cpu_count()} cores")
    missed = False
    for name in names:
        for result in CASES[name]():
            print(result, flush=True)
            missed |= not result.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
