"""The picture in docs/performance.md: a pick's time in each scene, for each way of picking."""

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from benchmarks.measure import milliseconds
from benchmarks.peers.ways import DRAW_IDS_AFRESH, Way

KINDS = {
    "pickframe": ("#d55e00", [Way.PICKFRAME]),
    "draws ids afresh": ("#0072b2", DRAW_IDS_AFRESH),
    "reads ids that every frame pays for": ("#8fc7e8", [Way.PYGFX_READ]),
    "casts a ray on the CPU": ("#8c8c8c", [Way.VTK_CELL, Way.PANDA3D]),
}


def save_plot(scenes, machine, path):
    """`scenes` has the Timings by scene and then by way."""
    ways = [(way, colour) for colour, members in KINDS.values() for way in members]
    times = [timing.seconds * 1e3 for found in scenes.values() for timing in found.values() if timing.counted]
    least, most = min(times) / 3, max(times) * 30  # room for the shortest bar and the longest one's label
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    grid = figure.subplots(-(-len(scenes) // 3), 3, sharex=True, sharey=True)
    for axes, (scene, found) in zip(grid.flat, scenes.items(), strict=False):
        for row, (way, colour) in enumerate(ways):
            timing = found.get(way)
            if timing and timing.counted:
                bar = axes.barh(row, timing.seconds * 1e3, color=colour, height=0.7)
                axes.bar_label(bar, [milliseconds(timing.seconds)], padding=3)
            else:
                axes.text(least * 1.2, row, "other hits" if timing else "not run", va="center", color="#777777")
        axes.set(xscale="log", xlim=(least, most), ylim=(len(ways) - 0.4, -0.6), axisbelow=True)
        axes.set_title(scene, loc="left", weight="bold")
        axes.set_yticks(range(len(ways)), [way for way, _ in ways])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(which="minor", bottom=False)
        axes.grid(axis="x", color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"Milliseconds a pick, on a log scale; shorter is faster\n{machine}")
    patches = [Patch(color=colour, label=kind) for kind, (colour, _) in KINDS.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches), frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110)
