"""Writes a run's figures into the marked sections of docs/performance.md."""

import platform
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.measure import Growth, Pause, Result, Timing, digits, milliseconds
from benchmarks.peers.ways import Way

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
PLOT = "images/picks.png"
RESULTS = "<!-- Begin: written by `python -m benchmarks --write`. -->", "<!-- End of the written section. -->"
PAUSES = "<!-- Begin: pauses, written by `python -m benchmarks --write`. -->", "<!-- End of the pauses. -->"
PACKAGES = "numpy", "wgpu", "pygfx", "vtk", "vispy", "panda3d"


def rewritten(page, results=(), pauses=()):
    """The page's text with these paragraphs in its two marked sections."""
    text = page.read_text(encoding="utf-8")
    for (begin, end), paragraphs in ((RESULTS, results), (PAUSES, pauses)):
        before, _, rest = text.partition(begin)
        _, found, after = rest.partition(end)
        if not found:
            sys.exit(f"{page} needs the line {begin} and, below it, {end}")
        text = before + "\n\n".join([begin, *paragraphs, end]) + after
    return text


def table(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def shown(timing):
    return "not run" if timing is None else milliseconds(timing.seconds) if timing.counted else "other hits"


def targets(results):
    rows = [(r.name, f"{r.value:.2f} {r.unit}", r.bound, "met" if r.met else "**missed**", r.detail) for r in results]
    count = f"{sum(result.met for result in results)} of {len(results)} are met."
    return f"{count}\n\n{table(('Work', 'Measured', 'Target', 'Verdict', 'Detail'), rows)}"


def growth(growths):
    def row(each):
        costs = (f"{digits(cost)} {each.unit}" for cost in (each.cost, each.tenfold))
        return each.name, *costs, f"{each.tenfold / each.cost:.1f} x" if each.cost > 0 else ""

    return table(("Work", "Cost", "At ten times the size", "Growth"), map(row, growths))


def still_picks(timings):
    """The Timings of picks in still scenes, by scene and then by way."""
    scenes = {}
    for timing in timings:
        if timing.work.startswith("pick, "):
            scenes.setdefault(timing.work.removeprefix("pick, "), {})[timing.way] = timing
    return scenes


def peers(timings):
    scenes = still_picks(timings)
    ways = [way for way in Way if any(way in found for found in scenes.values())]
    rows = [(scene, *(shown(found.get(way)) for way in ways)) for scene, found in scenes.items()]
    others = [
        (timing.work, timing.way, shown(timing), "" if timing.bytes is None else f"{timing.bytes / 1e6:,.0f}")
        for timing in timings
        if not still_picks([timing])
    ]
    head = "Other work", "Library", "Milliseconds", "MB added"
    return f"{table(('Milliseconds a pick', *ways), rows)}\n\n{table(head, others)}"


def wins(timings):
    ours, rows = {timing.work: timing for timing in timings if timing.way == Way.PICKFRAME}, []
    for peer in (timing for timing in timings if timing.counted):
        own = ours[peer.work]
        if peer.seconds < own.seconds:
            rows.append((peer.work, peer.way, f"{own.seconds / peer.seconds:.2f} times as fast"))
        if peer.bytes is not None and peer.bytes < own.bytes:
            rows.append((peer.work, peer.way, f"{peer.bytes / own.bytes:.2f} of the memory"))
    return table(("Work", "Peer", "Against pickframe"), rows) if rows else "No peer was better in this run."


def write_page(machine, lines, page=PAGE):
    from benchmarks.plot import save_plot  # matplotlib is needed only here

    results, growths, timings, pauses = (
        [line for line in lines if isinstance(line, kind)] for kind in (Result, Growth, Timing, Pause)
    )
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    section = [
        f"Measured on {machine}, with Python {platform.python_version()}, {versions}.",
        *("### How costs grow", growth(growths)),
        *("### Targets", targets(results)),
        "### Peers",
        f"![Milliseconds a pick for pickframe and its peers in each still scene, as in the table below]({PLOT})",
        peers(timings),
        *("### Where a peer wins", wins(timings)),
    ]
    waits = [f"{pause.name} was {milliseconds(pause.seconds)} ms." for pause in pauses]
    page.write_text(rewritten(page, section, waits), encoding="utf-8")
    save_plot(still_picks(timings), machine, page.parent / PLOT)
