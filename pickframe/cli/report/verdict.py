"""The result of a replay, and why it differs from its log."""

import math
import traceback
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pickframe import App, Event, Node, PointerEvent
from pickframe.app import picker_of
from pickframe.app.logged_hits import ReplayMismatch, find_node, node_path
from pickframe.app.node_state import PIXELS, place_of
from pickframe.testing.locator import why_missed
from pickframe_common.types import Vec2
from pickframe_input import Target

_TEXT_LENGTH = 300  # characters


@dataclass(frozen=True)
class Verdict:
    """The result of a replay, with a message.

    `was` is where the expected node was in the recording and `now` is where it is, in logical pixels.
    """

    outcome: Literal["same", "partial", "unchecked", "different", "error"]
    text: str
    was: Vec2 | None = None
    now: Vec2 | None = None
    gaps: str = ""  # what could not be compared

    @property
    def has_moved(self) -> bool:
        return bool(self.was and self.now and math.dist(self.was, self.now) > 2 * PIXELS)


def explain(app: App, mismatch: ReplayMismatch, last: Event | None) -> Verdict:
    """Say why, from the scene as the replay left it. `last` is the last pointer event."""
    why, now, expected = "", None, mismatch.expected
    path = mismatch.node or ""
    if "/" in path and not path.endswith("/") and expected is not None and not app.closed:
        node = find_node(path, app.views)
        if node is None:
            why = f"There is no node at {path!r} now"
        else:
            now = _place_now(app, node, mismatch)
            # A drop looks through what is dragged, and a click follows from its down and up.
            if isinstance(expected, Target) and expected.event in ("pointer_down", "pointer_up"):
                device = last.device if isinstance(last, PointerEvent) else None
                why = why_missed(app, node, expected.instance, expected.position, device)
    text = ". ".join(filter(None, [str(mismatch), why, *getattr(mismatch, "__notes__", [])]))
    return Verdict("different", text, mismatch.position, now)


def _place_now(app: App, node: Node, mismatch: ReplayMismatch) -> Vec2 | None:
    """Where the point that was pressed is drawn now, or else the node's origin, which says nothing of an instance."""
    view = next(view for view in picker_of(app).views if view.tree.contains(node))
    target = mismatch.expected if isinstance(mismatch.expected, Target) else None
    point = target.point if target else mismatch.expected if mismatch.field == "hit point" else None
    if target and target.instance is not None:
        return None
    if point is not None:
        with suppress(ValueError):  # a log that was edited may put it at infinity
            return view.project((view.world_matrix(node) @ (*point, 1))[:3])  # type: ignore[no-any-return]
    return place_of(node, view)


def describe_error(app: App, frame: int, error: BaseException, last: Event | None) -> str:
    """Call this before the error is raised again, while its traceback still begins where it was caught.

    `last` is the frame's last event. It is named if no event was being handled, as for a sensor's output or a timer.
    """
    callers = traceback.walk_stack(error.__traceback__.tb_frame) if error.__traceback__ else ()
    event = next((x for caller, _ in callers for x in caller.f_locals.values() if isinstance(x, Event)), None)
    when = f"in frame {frame}" if frame else "before the first frame"
    if named := event or last:
        when += f", {'while handling' if event else 'whose last event was'} {named.type}"
        when += f" on {describe_target(node_path(named.target, app.views))}"
    return f"{type(error).__name__} {when}: {error}"


def describe_target(path: str, instance: int | None = None) -> str:
    shown = path if len(path) <= _TEXT_LENGTH else f"…{path[-_TEXT_LENGTH:]}"
    return ("the background" if path == "/" else shown) + ("" if instance is None else f", instance {instance}")
