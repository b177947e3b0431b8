"""Runs the cases named, or all of them, and exits 1 if any misses its target."""

import argparse
import os
import platform
import sys

import pickframe as pf
from benchmarks import (
    animation,
    bridge,
    building,
    changing,
    comparison,
    fingers,
    gpu_arrays,
    host_layer,
    lasso,
    materials,
    page,
    picking,
    replaying,
    scene_graph,
    web,
)
from benchmarks.measure import Result

CASES = {
    "field": picking.field,
    "instances": picking.instances,
    "touches": fingers.touches,
    "edits": changing.edits,
    "memory": changing.memory,
    "lasso": lasso.lasso,
    "gpu_array": gpu_arrays.gpu_array,
    "terrain": picking.terrain,
    "shader": picking.shader,
    "host_layer": host_layer.host_layer,
    "build": building.build,
    "photos": fingers.photos,
    "replay": replaying.replay,
    "pick_ray": scene_graph.pick_ray,
    "billboards": scene_graph.billboards,
    "peers_field": comparison.peers_field,
    "peers_terrain": comparison.peers_terrain,
    "swarm": comparison.swarm,
    "frame": comparison.frame,
    "materials": materials.materials,
    "bridge": bridge.bridge,
    "foxes": animation.foxes,
    "web": web.web,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--write", action="store_true", help="run every case, and rewrite docs/performance.md")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES]:
        parser.error(f"no case named {', '.join(unknown)}; choose from {', '.join(CASES)}")
    if options.write:
        if options.names:
            parser.error("--write takes no names: the page's figures all come from one run of every case")
        page.prose(page.PAGE)  # a page without its marks is refused now, not after the run
    with pf.App(pf.Scene(), headless=True) as app:
        adapter = app.device.adapter.info
    machine = f"{adapter['device']} through {adapter['backend_type']}, {platform.machine()}, {os.cpu_count()} cores"
    print(machine)
    results, timings = [], []
    for name in options.names or CASES:
        for line in CASES[name]():
            print(line, flush=True)
            (results if isinstance(line, Result) else timings).append(line)
    if options.write:
        page.write_page(machine, results, timings)
    return int(not all(result.met for result in results))


if __name__ == "__main__":
    sys.exit(main())
