"""Replay a log, and check that it hits and changes what it did when it was recorded.

The exit status is 0 if nothing differs, and 1 on a difference or an error.
"""

import argparse
import traceback
import warnings
from collections import deque
from contextlib import ExitStack, nullcontext
from pathlib import Path

from tqdm import tqdm

from pickframe import App, Event, GpuError, LogError, PointerEvent, Scene
from pickframe.app import engine_of
from pickframe.app.log_update import replacing
from pickframe.app.logged_hits import ReplayMismatch
from pickframe.app.playback import THREAD_TIMEOUT, Playback
from pickframe_common import checks
from pickframe_input import Log

from .errors import UsageError
from .launch import printable
from .report.page import require_writable, write_report
from .report.timeline import Story
from .report.verdict import Verdict, describe_error, explain
from .user_app import find_function, make_app


class _ClosedEarlyError(Exception):
    """The app closed before the end of the log."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, metavar="LOG", help="a log or an evemu recording")
    parser.add_argument(
        "--app",
        required=True,
        metavar="MODULE:FUNCTION",
        help="a function that fills the App it is given, or takes nothing and returns a Scene or an App; "
        "MODULE may be a .py file",
    )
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
    with ExitStack() as stack:
        blank = stack.enter_context(App(Scene(), headless=True))
        playback = Playback(engine_of(blank), options.log)
        if options.update and not isinstance(playback.log, Log):
            raise UsageError(f"--update needs a pickframe log, and {options.log} is an evemu recording")
        blank.size, blank.pixel_ratio = playback.log.size, playback.log.pixel_ratio
        try:
            app = stack.enter_context(make_app(find_function(options.app), blank))
        except (GpuError, UsageError):
            raise
        except (Exception, SystemExit):  # the user's own, which `main` might take for ours and cut to one line
            traceback.print_exc()
            return 1
        if app is not blank or app.size != playback.log.size:
            playback = Playback(engine_of(app), options.log)  # an evemu recording is scaled to the app as it is now
        story = Story(app, playback.log.frames, playback.log.duration, playback.start) if options.report else None
        verdict = _play(app, playback, story, options.timeout, options.update)
        print(printable(verdict.text))
        if story:
            story.finish()
            write_report(options.report, options.log.name, options.app, story, verdict)
            print(f"The report is in {options.report}")
    return 0 if verdict.outcome in ("same", "unchecked") else 1


def _seconds(text: str) -> float:
    try:
        return checks.not_negative("timeout", float(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, such as 30") from None


def _play(app: App, playback: Playback, story: Story | None, timeout: float, update: bool) -> Verdict:
    log, frame, is_checked = playback.log, 0, playback.can_be_checked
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
            for frame in playback.frames(is_checked and not update, timeout, writer):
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
            traceback.print_exception(playback.first_error[1])
            mismatch.add_note(f"The app first raised {raised}")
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
    if is_checked:
        outcome = ", with the same outcome" if playback.has_outcomes else ""
        return Verdict("same", f"{played}. Every down, up and click hit what was recorded{outcome}.")
    return Verdict("unchecked", f"{played}. Nothing was checked: the file does not say what was hit.")
