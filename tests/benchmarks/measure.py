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
        return f"{self.name:<52}{measured} {self.bound:<13}{verdict:<7}{self.detail}"


def in_floors(name, taken, floor, target, note=""):
    return Result(name, taken / floor, target, "x floor", f"{taken * 1e3:.2f} ms against {floor * 1e3:.2f} ms{note}")


@dataclass(frozen=True)
class Growth:
    """What some work costs at `size`, and at ten times that. The size goes where `work` has {}."""

    work: str
    size: int
    cost: float
    tenfold: float
    unit: str

    @classmethod
    def of(cls, work, costs, unit="floors"):
        """From the two largest of the sizes that `costs` has as keys."""
        small, large = sorted(costs)[-2:]
        assert large == 10 * small
        return cls(work, small, costs[small], costs[large], unit)

    @property
    def name(self):
        return self.work.format(f"{self.size:,}")

    def __str__(self):
        return f"  {self.name:<50}{digits(self.cost)} {self.unit}, and {digits(self.tenfold)} at ten times the size"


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


def in_fresh_process(module, *arguments, tree=ROOT):
    """Run a module, sharing no memory or GPU state with this process, and give the JSON it prints last."""
    ended = subprocess.run(**python_in(tree, module, *arguments), capture_output=True, check=False)
    if ended.returncode:
        sys.exit(f"{module} failed:\n{ended.stderr}")
    return json.loads(ended.stdout.splitlines()[-1])
