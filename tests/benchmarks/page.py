"""Writes a run's figures into the marked section of docs/performance.md."""

import platform
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.comparison import STILL
from benchmarks.measure import milliseconds
from benchmarks.peers.ways import Way

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
PLOT = "images/picks.png"
BEGIN, END = "<!-- Begin: written by `python -m benchmarks --write`. -->", "<!-- End of the written section. -->"
PACKAGES = "numpy", "wgpu", "pygfx", "vtk", "vispy", "panda3d"


def prose(page):
    """The text before and after the marked section."""
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"{page} needs the line {BEGIN} and, below it, {END}")
    return before, after


def table(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def shown(timing):
    return "not run" if timing is None else milliseconds(timing.seconds) if timing.counted else "other hits"


def targets(results):
    rows = [(r.name, f"{r.value:.2f} {r.unit}", r.bound, "met" if r.met else "**missed**", r.detail) for r in results]
    count = f"{sum(result.met for result in results)} of {len(results)} are met."
    return f"{count}\n\n{table(('Work', 'Measured', 'Target', 'Verdict', 'Detail'), rows)}"


def peers(timings):
    found = {(timing.work, timing.way): timing for timing in timings}
    ways = [way for way in Way if any((work, way) in found for work in STILL)]
    still = table(
        ("Milliseconds a pick", *(work.removeprefix("pick, ") for work in STILL)),
        [(way, *(shown(found.get((work, way))) for work in STILL)) for way in ways],
    )
    changing = [(timing.work, timing.way, shown(timing)) for timing in timings if timing.work not in STILL]
    return f"{still}\n\n{table(('Changing scene', 'Library', 'Milliseconds'), changing)}"


def wins(timings):
    ours = {timing.work: timing.seconds for timing in timings if timing.way == Way.PICKFRAME}
    rows = [
        (timing.work, timing.way, f"{ours[timing.work] / timing.seconds:.2f}")
        for timing in timings
        if timing.counted and timing.seconds < ours[timing.work]
    ]
    return table(("Work", "Peer", "Times as fast as pickframe"), rows) if rows else "No peer was faster in this run."


def write_page(machine, results, timings, page=PAGE):
    from benchmarks.plot import save_plot  # matplotlib is needed only here

    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    section = [
        f"Measured on {machine}, with Python {platform.python_version()}, {versions}.",
        f"![Milliseconds a pick for pickframe and its peers in four scenes, as in the table of peers]({PLOT})",
        *("### Targets", targets(results)),
        *("### Peers", peers(timings)),
        *("### Where a peer wins", wins(timings)),
    ]
    before, after = prose(page)
    page.write_text(before + "\n\n".join([BEGIN, *section, END]) + after, encoding="utf-8")
    save_plot(timings, machine, page.parent / PLOT)
