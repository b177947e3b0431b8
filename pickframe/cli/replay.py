"""Replay a log, and check that it hits and changes what it did when it was recorded.

The exit status is 0 if nothing differs, and 1 on a difference or an error.
"""

import argparse
import traceback
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from tqdm import tqdm

from pickframe import App, Event, GpuError, LogError, PointerEvent, Scene
from pickframe.app import engine_of
from pickframe.app.log_update import replacing
from pickframe.app.logged_hits import ReplayMismatch
from pickframe.app.playback import THREAD_TIMEOUT, Playback
from pickframe.testing.recorded_test import UnwritableError, require_writable_log, write_test
from pickframe.testing.steps import PytestModule
from pickframe.testing.transcript import Transcript
from pickframe_common import checks
from pickframe_input import Log

from .errors import UsageError
from .launch import printable
from .report.page import require_writable, write_report
from .report.timeline import Story
from .report.verdict import Verdict, describe_error, explain
from .user_app import add_app_options, find_function, make_app, users_errors


class _ClosedEarlyError(Exception):
    """The app closed before the end of the log."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, metavar="LOG", help="a log or an evemu recording")
    add_app_options(parser, has_size=False)
    parser.add_argument("--to-test", type=Path, metavar="FILE", help="write the log as a new pytest module")
    parser.add_argument("--report", type=Path, metavar="PAGE", help="write an HTML page of what happened")
    parser.add_argument(
        "--update", action="store_true", help="accept what the app does now: rewrite the log's targets and outcomes"
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=THREAD_TIMEOUT,
        metavar="SECONDS",
        help="how long to wait for work that the app's other threads hand over (default: %(default)g)",
    )


def run(options: argparse.Namespace) -> int:
    if options.report:
        require_writable(options.report)
    if (path := options.to_test) and (path.exists() or not path.parent.is_dir() or path == options.report):
        raise UsageError(f"--to-test must name a new file in a folder that exists, not {path}")
    with ExitStack() as stack:
        blank = stack.enter_context(App(Scene(), headless=True))
        playback = Playback(engine_of(blank), options.log)
        if options.update and not isinstance(playback.log, Log):
            raise UsageError(f"--update needs a pickframe log, and {options.log} is an evemu recording")
        blank.size, blank.pixel_ratio = playback.log.size, playback.log.pixel_ratio
        with users_errors(), _refusals(options.log):
            if path:
                require_writable_log(playback)
            build = find_function(options.app)
            module = path and PytestModule(path, {"build": build})
            app = stack.enter_context(make_app(build, blank))
        if app is not blank or app.size != playback.log.size:
            playback = Playback(engine_of(app), options.log)  # an evemu recording is scaled to the app as it is now
        story = Story(app, playback.log.frames, playback.log.duration, playback.start) if options.report else None
        transcript = Transcript(app) if module else None
        verdict = _play(app, playback, story, options.timeout, options.update)
        print(printable(verdict.text))
        if transcript:
            transcript.end_frame(is_last=True)
        if story:
            story.finish()
            write_report(options.report, options.log.name, options.app, story, verdict)
            print(f"The report is in {options.report}")
    if verdict.outcome in ("different", "error"):
        if module:
            can_accept = verdict.outcome == "different" and not (options.update or playback.first_error)
            print("No test was written." + " If the app is right as it is now, add --update." * can_accept)
        return 1
    if transcript:
        with users_errors(), _refusals(options.log):
            left_out = write_test(module, build, playback, transcript)
        print(f"The test is in {path}")
        if left_out:
            print(f"It does not bring about {left_out} of the recorded values, which its comments name.")
    return 0


@contextmanager
def _refusals(log: Path) -> Iterator[None]:
    try:
        yield
    except UnwritableError as error:
        advice = "In a test, call app.replay(log, check=True) instead"
        raise UsageError(printable(f"{log} cannot be written as a test: {error}. {advice}")) from None


def _seconds(text: str) -> float:
    try:
        return checks.not_negative("timeout", float(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, such as 30") from None


def _play(app: App, playback: Playback, story: Story | None, timeout: float, update: bool) -> Verdict:
    log, frame = playback.log, 0
    pointers: deque[Event] = deque(maxlen=1)
    in_frame: deque[Event] = deque(maxlen=1)
    raised = ""

    def note_first_error(error: BaseException | None = None) -> None:
        nonlocal raised
        when, error = playback.first_error or (frame + 1, error)
        if error and not raised:
            raised = describe_error(app, when, error, in_frame[0] if in_frame and when else None)
            if story:
                story.fail(when, error)

    try:
        with (
            replacing(log) if update and isinstance(log, Log) else nullcontext() as writer,
            app.events.filter(lambda event: isinstance(event, PointerEvent)).subscribe(pointers.append),
            app.events.subscribe(in_frame.append),
            warnings.catch_warnings(),
            tqdm(total=log.frames, unit="frame", disable=None, leave=False) as bar,
        ):
            warnings.filterwarnings("ignore", ".* was cut short; ")  # the verdict says so
            for frame in playback.frames(playback.can_be_checked and not update, timeout, writer):
                bar.update()
                if story:
                    story.end_frame(frame)
                note_first_error()
                in_frame.clear()
            if frame < log.frames and app.closed:
                raise _ClosedEarlyError  # so that the log is not replaced
    except _ClosedEarlyError:
        return Verdict("different", f"{log.path}: the app closed in frame {frame} of {log.frames}")
    except ReplayMismatch as mismatch:
        note_first_error()
        if playback.first_error:  # it may be the reason
            traceback.print_exception(first := playback.first_error[1])
            others = [note for note in mismatch.__notes__ if not note.endswith(f"{type(first).__name__}: {first}")]
            mismatch.__notes__ = [f"The app first raised {raised}", *others]
        return explain(app, mismatch, pointers[0] if pointers else None)
    except (GpuError, LogError):
        raise
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        note_first_error(error)
        return Verdict("error", f"{log.path}: the app raised {raised}")
    played = f"{log.path}: replayed {frame:,} frame{'s' * (frame != 1)} ({log.duration:.1f} s)"
    if log.truncated:
        played += ", up to where the file was cut short"
    if update:
        return Verdict("unchecked", f"{played}. The log now holds what the app does.")
    check = playback.check
    if not (frame and check and (playback.has_targets or check.has_compared)):
        cause = "the file does not say what was hit" if frame else "the file has no frames"
        return Verdict("unchecked", f"{played}. Nothing was checked: {cause}.")
    played += ". Every down, up and click hit what was recorded"
    if check.gaps:
        return Verdict("partial", f"{played}, but only some outcomes could be compared.", gaps=check.gaps)
    if not check.has_compared:
        return Verdict("partial", f"{played}. The log has no outcomes to compare.")
    return Verdict("same", f"{played}, with the same outcome.")
