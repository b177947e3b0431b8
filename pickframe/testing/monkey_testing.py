"""Using an app at random, and shrinking a failure to the few steps that cause it."""

import os
import random
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

from pickframe import App, GpuError
from pickframe_common import checks
from pickframe_common.types import Vec2, Vector

from .building import built
from .driver import Driver
from .locator import AimError
from .random_steps import ACTIONS, random_step
from .steps import PytestModule, Step

__tracebackhide__ = True  # pytest then points at the test's own line

_Plan = Callable[[App], Iterable[Step]]


class MonkeyFailure(AssertionError):
    """What `monkey` raises. `steps` are those that lead to the error, which is its `__cause__`."""

    steps: list[Step]


@dataclass
class _Run:
    """The steps that one app has taken, and the error that ended them, if any."""

    size: Vec2
    steps: list[Step] = field(default_factory=list)
    error: BaseException | None = None

    @property
    def fault(self) -> object:
        """The error's class and the line that raised it. Its message may hold times and places, which steps change."""
        if self.error is None:
            return None
        last = traceback.extract_tb(self.error.__traceback__)[-1]
        return type(self.error).__name__, last.filename, last.lineno


def monkey(
    build: Callable[..., object] | App,
    *,
    seed: int = 0,
    check: Callable[[App], object] | None = None,
    steps: int = 100,
    actions: Iterable[str] | None = None,
    size: Vector | None = None,
    to_test: str | os.PathLike[str] | None = None,
) -> list[Step]:
    """Take random steps, aimed at what responds, and return them. There are fewer only if the app closes.

    `build` fills the App that it is given, or takes nothing and returns a Scene or an App. `check(app)` is called
    after each step, and must return None or True. `actions` limits the steps to some of "click" (which
    includes taps), "double_click", "long_press", "drag", "pinch", "wheel", "hover", "press", "type" and "wait".

    If a handler raises, an event rule is broken or `check` fails, the steps are shrunk on fresh apps, written as a
    pytest module to the new file `to_test`, and raised in a `MonkeyFailure`. Given an App in place of `build`, it uses
    that one as it is and leaves it open, so it cannot shrink.
    """
    rng, count = random.Random(checks.integer("seed", seed)), checks.integer("steps", steps, 1)
    names = ACTIONS if actions is None else [actions] if isinstance(actions, str) else actions
    if not (kinds := sorted(checks.choice("actions", name, {each: each for each in ACTIONS}) for name in names)):
        raise ValueError(f"actions must name at least one of {', '.join(ACTIONS)}")
    module = None
    if not isinstance(build, App):
        module = to_test and PytestModule(to_test, {"build": build} | ({"check": check} if check else {}))
    elif to_test or size is not None:
        raise TypeError("size and to_test need a function that builds the app, and not the App itself")
    attempt = partial(_attempt, build, size, check)
    run = attempt(lambda app: (random_step(app, rng, kinds) for _ in range(count)))
    if run.error is None:
        return run.steps
    lines = [
        f"With seed {seed}, step {len(run.steps)} raised {type(run.error).__name__}: {run.error}".removesuffix(": ")
    ]
    if isinstance(build, App):
        lines.append("To have the steps shrunk, pass a function that builds the app.")
    elif again := _repeated(attempt, run.steps, run.fault):
        run = _shrunk(attempt, again)
        lines.append("On a fresh app, these steps are enough:")
    else:
        lines.append("These steps did not fail so on a fresh app. Does it keep state, or use the wall clock or chance?")
    lines += [f"    {step}" for step in run.steps]
    if module:
        checking = (
            "assert check(driver.app) in (None, True)" if isinstance(run.error, _Refusal) else "check(driver.app)"
        )
        body = [line for step in run.steps for line in ([str(step), checking] if check else [str(step)])]
        module.write(f"test_seed_{abs(seed)}", f"The monkey found this with seed {seed}.", run.size, body)
        lines.append(f"The test is in {to_test}")
    failure = MonkeyFailure("\n".join(lines))
    failure.steps = run.steps
    raise failure from run.error


class _Refusal(AssertionError):
    """The user's check has returned neither None nor True."""


def _attempt(
    build: Callable[..., object] | App, size: Vector | None, check: Callable[[App], object] | None, plan: _Plan
) -> _Run:
    """Follow a plan on a fresh app, and close it. An error in building it passes through."""
    with ExitStack() as stack:
        app = build if isinstance(build, App) else stack.enter_context(built(build, size))
        driver, run = Driver(app), _Run(app.size)
        try:
            with stack:  # a handler may raise as the app closes
                for step in plan(app):
                    _take(driver, step, run.steps)
                    if app.closed:
                        break
                    if check and (verdict := check(app)) not in (None, True):
                        raise _Refusal(f"check returned {verdict!r}")
            driver.rules.assert_at_rest()
        except (GpuError, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest's own failures lie outside Exception
            run.error = error
    return run


def _take(driver: Driver, step: Step, taken: list[Step]) -> None:
    """A target that is gone or covered is no fault. Such a step is kept as the time that it let pass."""
    start = driver.app.time
    taken.append(step)
    try:
        step.run(driver)
    except AimError:
        taken[-1] = Step("wait", (round(driver.app.time - start, 4),))


def _repeated(attempt: Callable[[_Plan], _Run], steps: list[Step], fault: object) -> _Run | None:
    """A run of these steps that has the same fault, and in which every target was hit."""
    run = attempt(lambda _: steps)
    if run.fault != fault:
        return None
    return run if run.steps == steps[: len(run.steps)] else _repeated(attempt, run.steps, fault)


def _shrunk(attempt: Callable[[_Plan], _Run], run: _Run) -> _Run:
    """Take the first simpler run that has the same fault, until there is none."""
    tried = set()
    while True:
        for steps in _simpler(run.steps):
            if (key := tuple(map(str, steps))) not in tried:
                tried.add(key)
                if simpler := _repeated(attempt, steps, run.fault):
                    run = simpler
                    break
        else:
            return run


def _simpler(steps: list[Step]) -> Iterator[list[Step]]:
    """As in delta debugging: the last step alone, then all but ever shorter stretches, then all but one option."""
    if len(steps) > 1:
        yield steps[-1:]
    length = len(steps)
    while length > 1:
        length = (length + 1) // 2
        for start in range(0, len(steps), length):
            yield steps[:start] + steps[start + length :]
    for place, step in enumerate(steps):
        for name in step.options:
            if step.action != "drag" or name not in ("to", "by"):
                options = {other: value for other, value in step.options.items() if other != name}
                yield [*steps[:place], replace(step, options=options), *steps[place + 1 :]]
