"""Writing a recording as a pytest module, in the shortest words that are seen to do what it did."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pickframe.app.playback import Playback
from pickframe_common.types import Vec2
from pickframe_input import Handover, KeyFocus
from pickframe_input.log.secrets import STAND_IN

from .building import built
from .driver import Driver
from .gestures import Changes, Gesture
from .steps import PytestModule, Step
from .transcript import Transcript

_REFUSED = {
    Handover: "other threads handed work to the app, which a Driver does not wait for",
    KeyFocus: "the presses on a secret keypad were left out of it",
}


class UnwritableError(ValueError):
    """A recording holds something that `Driver` calls cannot repeat."""


@dataclass
class _Paragraph:
    """A gesture's part of the test. `ways` are its wordings that have yet to fail, and the first is in use."""

    gesture: Gesture
    ways: list[list[Step]]
    failed: list[tuple[Changes, list[Step]]] = field(default_factory=list)
    left_out: Changes = field(default_factory=dict)

    def parts(self) -> Iterator[tuple[list[Step], Changes]]:
        """Its calls with what they change at once, and then a wait with what comes to rest later."""
        gesture = self.gesture
        changes = {key: value for key, value in gesture.changes.items() if key not in self.left_out}
        yield self.ways[0], {key: value for key, value in changes.items() if key not in gesture.late}
        if late := {key: value for key, value in changes.items() if key in gesture.late}:
            yield [Step("wait", (math.ceil(gesture.settling * 10 + 0.5) / 10,))], late


def require_writable_log(playback: Playback) -> None:
    for record in playback.log:
        if reason := _REFUSED.get(type(record)):
            raise UnwritableError(reason)


def write_test(module: PytestModule, build: Callable[..., object], playback: Playback, transcript: Transcript) -> int:
    """Gives the number of recorded values that no wording brought about again, which the test names in comments."""
    log, paragraphs = playback.log, [_Paragraph(gesture, gesture.wordings()) for gesture in transcript.gestures()]
    if not paragraphs:
        raise UnwritableError("it has no gesture")
    if first := next((each for each in paragraphs if each.gesture.is_over_host), None):
        first.ways = [[Step("draw_over"), *steps] for steps in first.ways]
    while not _rehearse(build, log.size, log.pixel_ratio, paragraphs):
        pass
    body: list[Step | str] = []
    if transcript.has_had_secret:
        body.append(f"# The recording has {STAND_IN} in place of each character of a secret.")
        body.append("# What changes while it is typed is not checked, nor is any label's text after that.")
    for paragraph in paragraphs:
        body += ["", *(step for steps, changes in paragraph.parts() for step in (*steps, *_assertions(changes)))]
        body += [f"# Not as recorded, so not checked: {step}" for step in _assertions(paragraph.left_out)]
    name = re.sub(r"[^a-z0-9]+", "_", log.path.stem.lower()).strip("_").removeprefix("test_") or "recording"
    summary = f"Written by pickframe from the recording {log.path.name!r}."
    module.write(f"test_{name}", summary, log.size, body, log.pixel_ratio)
    return sum(len(paragraph.left_out) for paragraph in paragraphs)


def _rehearse(build: Callable[..., object], size: Vec2, pixel_ratio: float, paragraphs: list[_Paragraph]) -> bool:
    """Run the test on a new app. At the first gesture that fails, choose other words for it, and say False."""
    with built(build, size) as app:
        app.pixel_ratio = pixel_ratio
        driver = Driver(app)
        for number, paragraph in enumerate(paragraphs, 1):
            missed: Changes = {}
            cause = "it did not do the same twice"
            try:
                for steps, changes in paragraph.parts():
                    for step in steps:
                        step.run(driver)
                    missed |= {key: value for key, value in changes.items() if not _holds(driver, key, value)}
            except (AssertionError, TypeError, ValueError) as error:
                cause = str(error)
            else:
                if not missed:
                    continue
                if not paragraph.left_out:
                    paragraph.failed.append((missed, paragraph.ways[0]))
            del paragraph.ways[0]
            if not paragraph.ways:
                if not paragraph.failed:
                    seconds = paragraph.gesture.moments[0].time
                    raise UnwritableError(f"gesture {number}, at {seconds:.1f} s, cannot be repeated: {cause}")
                paragraph.left_out, steps = min(paragraph.failed, key=lambda each: len(each[0]))
                paragraph.ways, paragraph.failed = [steps], []
            return False
    return True


def _holds(driver: Driver, key: tuple[str | None, str], value: object) -> bool:
    try:
        _assertions({key: value})[0].run(driver)
    except AssertionError:
        return False
    return True


def _assertions(changes: Changes) -> list[Step]:
    ordered = sorted(changes.items(), key=lambda item: (item[0][0] is None, item[0][0]))
    return [
        Step("expect_app" if name is None else "expect", () if name is None else (name,), {k[1]: v for k, v in group})
        for name, group in itertools.groupby(ordered, lambda item: item[0][0])
    ]
