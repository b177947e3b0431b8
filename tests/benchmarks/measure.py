"""Timing that survives a drifting machine, and the line each measurement prints."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median

from benchmarks.floor import Floor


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
        measured = f"{self.value:6.2f} {self.unit:<10}"
        return f"{self.name:<40}{measured} {self.bound:<13}{verdict:<7}{self.detail}"


@dataclass(frozen=True)
class Timing:
    """What one way of doing some work took. It is `counted` only if it reported the same hits as pickframe."""

    work: str
    way: str
    seconds: float
    counted: bool

    def __str__(self):
        return f"  {self.work:<46}{self.way:<32}{milliseconds(self.seconds) + ' ms' if self.counted else 'OTHER HITS'}"


def milliseconds(seconds):
    """Three significant digits or more, without an exponent."""
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:#.3g}".rstrip(".")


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
    command = [sys.executable, "-m", module, *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode:
        sys.exit(f"{module} failed:\n{ended.stderr}")
    return json.loads(ended.stdout.splitlines()[-1])
