"""Runs the cases named, or all of them, and exits 1 if any misses its target.

A run of all of them writes its figures into docs/performance.md and README.md.
"""

import argparse
import os
import platform
import sys
import time

import pickframe as pf
from benchmarks import (
    animation,
    bridge,
    building,
    changing,
    comparison,
    fingers,
    kept_ids,
    lasso,
    loading,
    materials,
    outline,
    page,
    painting,
    picking,
    replaying,
    response,
    scene_graph,
    scrolling,
    snapping,
    web,
)
from benchmarks.measure import TARGETED

CASES = {
    "response": response.response,
    "peers_response": response.peers_response,
    "field": picking.field,
    "instances": picking.instances,
    "touches": fingers.touches,
    "edits": changing.edits,
    "memory": changing.memory,
    "replaced": changing.replaced,
    "lasso": lasso.lasso,
    "dab": lasso.dab,
    "terrain": picking.terrain,
    "tubes": picking.tubes,
    "graph": picking.graph,
    "assembly": picking.assembly,
    "shader": picking.shader,
    "gpu_array": picking.gpu_array,
    "snap": snapping.snap,
    "pick_many": snapping.pick_many,
    "build": building.build,
    "labels": loading.labels,
    "photo_files": loading.photo_files,
    "textures": loading.textures,
    "painting": painting.painting,
    "scroll": scrolling.scroll,
    "photos": fingers.photos,
    "replay": replaying.replay,
    "outcomes": replaying.outcomes,
    "pick_ray": scene_graph.pick_ray,
    "peers_field": comparison.peers_field,
    "peers_terrain": comparison.peers_terrain,
    "peers_tubes": comparison.peers_tubes,
    "peers_graph": comparison.peers_graph,
    "peers_assembly": comparison.peers_assembly,
    "peers_faces": lasso.peers_faces,
    "peers_changing": comparison.peers_changing,
    "swarm": comparison.swarm,
    "frame": comparison.frame,
    "outline": outline.outline,
    "materials": materials.materials,
    "bridge": bridge.bridge,
    "foxes": animation.foxes,
    "kept_ids": kept_ids.kept_ids,
    "web": web.web,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of: {', '.join(CASES)}")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES]:
        parser.error(f"no case named {', '.join(unknown)}; choose from {', '.join(CASES)}")
    if not options.names:
        page.require_marks()  # a page without its marks is refused now, not after the run
    with pf.App(pf.Scene(), headless=True) as app:
        adapter = app.device.adapter.info
    machine = f"{adapter['device']} through {adapter['backend_type']}, {platform.machine()}, {os.cpu_count()} cores"
    print(machine)
    lines = []
    for name in options.names or CASES:
        start = time.perf_counter()
        for line in CASES[name]():
            print(line, flush=True)
            lines.append(line)
        print(f"({name} took {time.perf_counter() - start:.0f} s)", flush=True)
    if not options.names:
        page.write_pages(machine, lines)
    return int(not all(line.met for line in lines if isinstance(line, TARGETED)))


if __name__ == "__main__":
    sys.exit(main())
