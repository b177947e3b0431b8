"""Runs the cases named, or all of them, and exits 1 if any misses its target."""

import argparse
import json
import os
import platform
import sys
from dataclasses import asdict
from pathlib import Path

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
    loading,
    materials,
    moving,
    outline,
    overlay,
    page,
    painting,
    picking,
    replaying,
    scene_graph,
    scrolling,
    snapping,
    web,
)
from benchmarks.measure import Growth, Pause, Result, Timing

CASES = {
    "field": picking.field,
    "instances": picking.instances,
    "touches": fingers.touches,
    "edits": changing.edits,
    "memory": changing.memory,
    "replaced": changing.replaced,
    "moved": moving.moved,
    "reshaped": moving.reshaped,
    "lasso": lasso.lasso,
    "dab": lasso.dab,
    "gpu_array": gpu_arrays.gpu_array,
    "terrain": picking.terrain,
    "tubes": picking.tubes,
    "graph": picking.graph,
    "assembly": picking.assembly,
    "shader": picking.shader,
    "snap": snapping.snap,
    "pick_many": snapping.pick_many,
    "host_layer": host_layer.host_layer,
    "build": building.build,
    "labels": loading.labels,
    "photo_files": loading.photo_files,
    "textures": loading.textures,
    "painting": painting.painting,
    "tooltip": overlay.tooltip,
    "scroll": scrolling.scroll,
    "photos": fingers.photos,
    "replay": replaying.replay,
    "pick_ray": scene_graph.pick_ray,
    "billboards": scene_graph.billboards,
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
    "web": web.web,
}


def read_kept(path, machine):
    """The lines that a file holds, by case."""
    if not (path and path.exists()):
        return {}
    kept = json.loads(path.read_text(encoding="utf-8"))
    if kept["machine"] != machine:
        sys.exit(f"{path} holds figures from another machine: {kept['machine']}")
    kinds = {kind.__name__: kind for kind in (Result, Growth, Timing, Pause)}
    return {name: [kinds[kind](**fields) for kind, fields in lines] for name, lines in kept["cases"].items()}


def keep(path, machine, done):
    cases = {name: [(type(line).__name__, asdict(line)) for line in lines] for name, lines in done.items()}
    path.write_text(json.dumps({"machine": machine, "cases": cases}, indent=1), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--write", action="store_true", help="rewrite docs/performance.md from every case")
    parser.add_argument(
        "--keep", type=Path, metavar="FILE", help="gather the figures in FILE; with no names, run the cases it lacks"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES]:
        parser.error(f"no case named {', '.join(unknown)}; choose from {', '.join(CASES)}")
    if options.write:
        page.rewritten(page.PAGE)  # a page without its marks is refused now, not after the run
    with pf.App(pf.Scene(), headless=True) as app:
        adapter = app.device.adapter.info
    machine = f"{adapter['device']} through {adapter['backend_type']}, {platform.machine()}, {os.cpu_count()} cores"
    print(machine)
    done = read_kept(options.keep, machine)
    names = options.names or [name for name in CASES if name not in done]
    if options.write and (missing := [name for name in CASES if name not in (*done, *names)]):
        parser.error(f"--write needs every case, and would lack {', '.join(missing)}")
    for name in names:
        done[name] = []
        for line in CASES[name]():
            print(line, flush=True)
            done[name].append(line)
        if options.keep:
            keep(options.keep, machine, done)
    if options.write:
        page.write_page(machine, [line for name in CASES for line in done[name]])
    return int(not all(line.met for name in options.names or CASES for line in done[name] if isinstance(line, Result)))


if __name__ == "__main__":
    sys.exit(main())
