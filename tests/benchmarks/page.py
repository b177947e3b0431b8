"""Writes one run's figures into the marked sections of docs/performance.md and README.md."""

import platform
import sys
from importlib.metadata import version

from benchmarks.measure import TARGETED, Pause, Pick, Response, Result, Timing, digits, milliseconds
from benchmarks.peers.ways import Way
from benchmarks.trees import ROOT

PAGE, README = ROOT / "docs" / "performance.md", ROOT / "README.md"
PLOT = "images/picks.png"
SECTIONS = {PAGE: ("run", "response", "picks", "peers", "targets"), README: ("headline",)}
PACKAGES = "wgpu", "pygfx", "vtk", "vispy", "panda3d"


def rewritten(page, sections):
    """The page's text, with each section's paragraphs between its marks."""
    text = page.read_text(encoding="utf-8")
    for name in SECTIONS[page]:
        begin, end = f"<!--bench:{name}-->", f"<!--/bench:{name}-->"
        before, _, rest = text.partition(begin)
        _, found, after = rest.partition(end)
        if not found:
            sys.exit(f"{page} needs the line {begin} and, below it, {end}")
        text = before + "\n\n".join([begin, *sections.get(name, ()), end]) + after
    return text


def require_marks():
    for page in SECTIONS:
        rewritten(page, {})


def table(head, rows):
    head, *rows = (" | ".join(row) for row in (head, *rows))
    return "\n".join([head, "|".join(["---"] * (head.count("|") + 1)), *rows])


def grouped(lines, key):
    groups = {}
    for line in lines:
        groups.setdefault(key(line), []).append(line)
    return groups


def judged(line, text):
    return text if line.met else f"{text}, **missed**"


def beside(timing, ours):
    """A peer's milliseconds, in bold if they are fewer than `ours`, which are seconds."""
    if timing is None or not timing.counted:
        return "-" if timing is None else "other hits"
    text = milliseconds(timing.seconds)
    text = f"**{text}**" if timing.seconds < ours else text
    return text if timing.bytes is None else f"{text} ({timing.bytes / 1e6:,.0f} MB)"


def headline(responses, timings):
    """A tap that recolours, in each scene, and how it grows from the first scene to the last."""
    ways, rows, columns = (Way.PYGFX_FRAME, Way.VTK_FRAME), [], []
    for tap in (each for each in responses if each.action == "recolour"):
        found = {timing.way: timing for timing in timings if timing.work == f"tap, {tap.scene}"}
        rows.append((tap.scene, milliseconds(tap.seconds), *(beside(found[way], tap.seconds) for way in ways)))
        columns.append([tap.seconds, *(found[way].seconds if found[way].counted else None for way in ways)])
    pairs = zip(columns[0], columns[-1], strict=True)
    growth = "Last over first", *(f"{last / first:.1f}" if first and last else "-" for first, last in pairs)
    return table(("Milliseconds among", Way.PICKFRAME, *ways), [*rows, growth])


def gains(responses):
    scenes = grouped(responses, lambda each: each.scene)
    rows = [("whole frame", *(milliseconds(found[0].whole) for found in scenes.values()))]
    for action, found in grouped(responses, lambda each: each.action).items():
        rows.append((action, *(judged(each, f"{milliseconds(each.seconds)} ({each.gain:.1f}x)") for each in found)))
    rows.append(("slowest", *(milliseconds(max(each.slowest for each in found)) for found in scenes.values())))
    return table(("Milliseconds (gain)", *scenes), rows)


def floors(picks):
    def row(pick):
        target = judged(pick, f"{pick.target:g}") if pick.target else "-"
        return pick.scene, digits(pick.first / pick.floor), digits(pick.later / pick.floor), target

    least, most = (milliseconds(end(pick.floor for pick in picks)) for end in (min, max))
    return f"The floor was {least} to {most} ms.", table(("Floors among", "First", "Later", "Target"), map(row, picks))


def still_picks(timings):
    """The Timings of picks in still scenes, by scene and then by way."""
    works = grouped((each for each in timings if each.work.startswith("pick, ")), lambda each: each.work)
    return {work.removeprefix("pick, "): {each.way: each for each in found} for work, found in works.items()}


def peers_picks(scenes):
    ways = [way for way in Way if any(way in found for found in scenes.values())]
    rows = [
        (scene, *(beside(found.get(way), found[Way.PICKFRAME].seconds) for way in ways))
        for scene, found in scenes.items()
    ]
    return table(("Milliseconds", *ways), rows)


def peers_other_work(timings):
    others, rows = (each for each in timings if not each.work.startswith(("pick, ", "tap, "))), []
    for work, (ours, *peers) in grouped(others, lambda each: each.work).items():
        best = min(peers, key=lambda peer: (not peer.counted, peer.seconds))
        rows.append((work, beside(ours, 0), f"{best.way}: {beside(best, ours.seconds)}"))
    return table(("Milliseconds", Way.PICKFRAME, "Fastest peer"), rows)


def targets(results):
    def row(result):
        bound = f"{'≥' if result.at_least else '≤'}{result.target:g}"
        return result.name, f"{digits(result.value)} {result.unit}".replace(" x as fast", "x"), judged(result, bound)

    return table(("Work", "Measured", "Target"), map(row, results))


def write_pages(machine, lines):
    from benchmarks.plot import save_plot  # matplotlib is needed only here

    responses, picks, results, timings, pauses, targeted = (
        [line for line in lines if isinstance(line, kind)] for kind in (Response, Pick, Result, Timing, Pause, TARGETED)
    )
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    met = f"{sum(line.met for line in targeted)} of {len(targeted)} targets were met."
    sections = {
        "headline": [headline(responses, timings)],
        "run": [f"Measured on {machine}, with Python {platform.python_version()}, {versions}. {met}"],
        "response": [headline(responses, timings), gains(responses)],
        "picks": floors(picks),
        "peers": [f"![The next table as bars]({PLOT})", peers_picks(still_picks(timings)), peers_other_work(timings)],
        "targets": [targets(results), *(f"{pause.name} was {milliseconds(pause.seconds)} ms." for pause in pauses)],
    }
    for page in SECTIONS:
        page.write_text(rewritten(page, sections), encoding="utf-8")
    save_plot(still_picks(timings), machine, PAGE.parent / PLOT)
