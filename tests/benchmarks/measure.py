"""Timing that survives a drifting machine, and the line each measurement prints."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median

from benchmarks.floor import Floor
from benchmarks.trees import ROOT, python_in


@dataclass(frozen=True)
class Result:
    """A measurement that should be at most `target`, or else `at_least` that."""

    name: str
    value: float
    target: float
    unit: str
    detail: str
    at_least: bool = False

    @property
    def met(self):
        return self.value >= self.target if self.at_least else self.value <= self.target

    @property
    def bound(self):
        return f"at {'least' if self.at_least else 'most'} {self.target:g}"

    def __str__(self):
        verdict = "met" if self.met else "MISSED"
        measured = f"{self.value:6.2f} {self.unit:<11}"
        return f"{self.name:<51} {measured} {self.bound:<13}{verdict:<7}{self.detail}"


def in_floors(name, taken, floor, target, note=""):
    return Result(name, taken / floor, target, "floors", f"{taken * 1e3:.2f} ms against {floor * 1e3:.2f} ms{note}")


@dataclass(frozen=True)
class Pick:
    """The seconds of a pick at a position's first visit and at later ones. The target, in floors, is for the later."""

    scene: str
    first: float
    later: float
    floor: float
    target: float | None

    @property
    def met(self):
        return self.target is None or self.later / self.floor <= self.target

    def __str__(self):
        verdict = "" if self.target is None else f"at most {self.target:<5g}{'met' if self.met else 'MISSED'}"
        detail = f"{milliseconds(self.later)} ms, {milliseconds(self.first)} at first; floor {milliseconds(self.floor)}"
        return f"pick, {self.scene:<46}{self.later / self.floor:6.2f} floors      {verdict:<20}{detail}"


@dataclass(frozen=True)
class Response:
    """The seconds from an input to its pixels, and those of a whole frame, which should be `target` times as many."""

    scene: str
    action: str
    seconds: float
    slowest: float
    whole: float
    target: float

    @property
    def gain(self):
        return self.whole / self.seconds

    @property
    def met(self):
        return self.gain >= self.target

    def __str__(self):
        verdict = f"at least {self.target:<5.3g}{'met' if self.met else 'MISSED':<7}"
        taken, slowest, whole = map(milliseconds, (self.seconds, self.slowest, self.whole))
        name = f"{self.action}, {self.scene}"
        return f"{name:<52}{self.gain:6.2f} x as fast   {verdict}{taken} ms (slowest {slowest}) against {whole} ms"


TARGETED = Result, Pick, Response


@dataclass(frozen=True)
class Pause:
    """A wait that users should know of, and that has no target."""

    name: str
    seconds: float

    def __str__(self):
        return f"  {self.name}: {milliseconds(self.seconds)} ms"


@dataclass(frozen=True)
class Timing:
    """What one way of doing some work took. It is `counted` only if it reported the same hits as pickframe."""

    work: str
    way: str
    seconds: float
    counted: bool
    bytes: int | None = None

    def __str__(self):
        taken = f"{milliseconds(self.seconds)} ms" + ("" if self.bytes is None else f", {self.bytes / 1e6:,.0f} MB")
        return f"  {self.work:<50}{self.way:<32}{taken if self.counted else 'OTHER HITS'}"


def digits(value):
    """Three significant digits or more, without an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def milliseconds(seconds):
    return digits(seconds * 1e3)


def interleaved(works, inputs, rounds=7, self_timed=()):
    """The seconds each of `works` takes for one input: the median, over rounds, of a round's median.

    The works take turns on every input, so that a slow spell of the machine falls on them all alike.
    Those in `self_timed` return their own seconds.
    """
    medians = [[] for _ in works]
    for _ in range(rounds):
        samples = [[] for _ in works]
        for value in inputs:
            for work, taken in zip(works, samples, strict=True):
                start = time.perf_counter()
                own = work(value)
                taken.append(own if work in self_timed or isinstance(work, Floor) else time.perf_counter() - start)
        for kept, taken in zip(medians, samples, strict=True):
            kept.append(median(taken))
    return [median(kept) for kept in medians]


def in_fresh_process(module, *arguments):
    """Run a module, sharing no memory or GPU state with this process, and give the JSON it prints last."""
    ended = subprocess.run(**python_in(ROOT, module, *arguments), capture_output=True, check=False)
    if ended.returncode:
        sys.exit(f"{module} failed:\n{ended.stderr}")
    return json.loads(ended.stdout.splitlines()[-1])
