"""Comparing what a replay does with the targets and outcomes of its log."""

import logging
import math
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pickframe.scene import Node
from pickframe.scene.events import Event, EventType, KeyEvent, PointerEvent
from pickframe.scene.view import View
from pickframe_input import Baseline, CancelAll, GuiInput, KeyFocus, Outcome, Record, Signal, Target, Update

from .camera_moves import pixels_apart, read_cameras
from .engine import Engine
from .logged_hits import ReplayMismatch, find_node, node_path, target_of
from .logged_outcomes import Outcomes
from .node_state import PIXELS, UNREAD, State, is_mirror, looks_same, pixel_size, place_of, rounded, state_of

_log = logging.getLogger("pickframe")

_DEPTH = 16  # pixels along the view. On a steep surface, the next pixel is that much farther away.
_GESTURES = {"pointer_down": "press", "drag_start": "drag", "click": "click", "long_press": "long press"}
_COUNTED = 0.02  # the share by which another GPU's selection may be larger or smaller
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_STOPPED = "In the recording it changed after the gesture, and now it does not: inertia or an animation may be off"


class ReplayCheck:
    """Raises `ReplayMismatch` at the first line of a log that the replay does not bear out."""

    def __init__(self, engine: Engine, path: Path, has_outcomes: bool) -> None:
        self.notes: list[str] = []
        self.has_compared = False
        """Whether the log has had an outcome."""
        self.gaps = ""
        """Once it has finished, what it could not compare."""
        self._engine, self._path, self._frame = engine, path, 0
        self._outcomes = Outcomes(engine) if has_outcomes else None
        self._actual: deque[tuple[Target, Event]] = deque()
        self._gesture: str | None = None
        self._has_had_input = False  # since the last outcome; hovering does not count
        self._watches: list[str] = []  # those that the recorded app had
        self._is_partial = self._has_skipped_camera = False
        self._is_focus_led = False  # by the log, for a keypad's keys, to where the recorded app may not have had it
        self._selections = engine.picker.selections  # at the last outcome

    def hear(self, event: Event) -> None:
        if target := self._outcomes.hear(event) if self._outcomes else target_of(event, self._engine.views):
            self._actual.append((replace(target, point=None), event))
        self._has_had_input |= bool(target) or isinstance(event, KeyEvent) or event.type is EventType.WHEEL
        if isinstance(event, KeyEvent):
            self._gesture = f"the key {event.key!r}"
        elif event.type is EventType.WHEEL:
            self._gesture = "a turn of the wheel"
        elif self._outcomes and event.type.value in _GESTURES:
            path = target.path if target else node_path(event.target, self._engine.views)
            self._gesture = f"the {_GESTURES[event.type.value]} on {'the background' if path == '/' else repr(path)}"

    def take(self, record: Record) -> None:
        """A line is about to be played."""
        match record:
            case Target():
                self._expect_target(record)
            case Update() | CancelAll() if not self._engine.closed:
                self._expect_no_more()
                self._frame += isinstance(record, Update)
            case GuiInput():
                self._gesture = "input to the host's GUI"
            case KeyFocus():
                self._is_focus_led = True
            case Signal(name):
                self._gesture, self._has_had_input = f"the signal {name!r}", True
            case Baseline() if self._outcomes:
                self._watches = record.watches
                scenes = self._outcomes.baseline().scenes
                # A host's scene is as its frames have left it, and the replay has yet to run those.
                if record.scenes and not self._engine.host and not is_near(record.scenes, scenes, 1e-10):
                    self.notes.append(
                        "The scene was not as it was at the start of the recording. Either the app now builds it "
                        "differently, or the recording began after input or the program had changed it"
                    )
            case Outcome() if self._outcomes and not self._engine.closed:
                self._expect_no_more()
                record = replace(record, partial=record.partial or self._is_focus_led)
                if mismatch := next(self._differences(self._outcomes, record), None):
                    raise mismatch
                self._is_partial |= record.partial
                self._selections = self._engine.picker.selections
                self._has_had_input, self.has_compared = False, True

    def finish(self, is_mid_update: bool) -> None:
        if not is_mid_update:
            self._expect_no_more()
        self.gaps = " ".join(self._gaps()) if self._outcomes else ""
        if self.gaps:
            _log.warning("%s: not everything was checked. %s", self._path, self.gaps)

    def _gaps(self) -> Iterator[str]:
        if self._engine.keyboard.has_had_secret:
            yield (
                "The log lacks what changed while a secret was being typed or was left in its field. After that it "
                "lacks labels' text and the watches that may tell the secret, and after a keypad's, all but watches."
            )
        if self._is_partial:
            yield "Some outcomes are partial, so a change that the recorded app did not make would have passed."
        if self._has_skipped_camera:
            yield "A host's camera began a gesture elsewhere than in the recording, so that move was not compared."
        if any(is_mirror(view.scene) for view in self._engine.views):
            yield "Of the host's objects, only the transforms and visibility of those that input reached were compared."

    def close(self) -> None:
        if self._outcomes:
            self._outcomes.close()

    def _expect_no_more(self) -> None:
        if self._actual:
            raise ReplayMismatch(self._path, self._frame, None, self._actual[0][0])

    def _expect_target(self, expected: Target) -> None:
        actual, event = self._actual.popleft() if self._actual else (None, None)
        if actual != replace(expected, point=None):
            raise ReplayMismatch(self._path, self._frame, expected, actual)
        if expected.point is None or not isinstance(event, PointerEvent) or (hit := event.hit) is None:
            return
        if math.dist(expected.point, hit.local_point) < 1e-5 * math.hypot(*expected.point):
            return
        gap = event.view.world_matrix(hit.node)[:3, :3] @ np.subtract(expected.point, hit.local_point)
        gap, along = gap / pixel_size(event.view, hit.point), event.view.ray(*event.position)[1]
        is_same = np.linalg.norm(np.cross(gap, along)) <= 2 * PIXELS and abs(gap @ along) <= _DEPTH
        if not is_same and not (self._outcomes and self._outcomes.is_unsteady(hit.node, event.view)):
            points = list(expected.point), rounded(hit.local_point, 6)
            raise self._mismatch(expected.path, "hit point", *points, expected.position)

    def _is_same_count(self, expected: Any, actual: Any) -> bool:
        """Whether a label or a watch has followed a selection, and differs only by a little in its numbers."""
        texts = str(expected), str(actual)
        if self._selections == self._engine.picker.selections or _NUMBER.split(texts[0]) != _NUMBER.split(texts[1]):
            return False
        numbers = ([float(x.replace(",", "")) for x in _NUMBER.findall(text)] for text in texts)
        return all(math.isclose(*pair, rel_tol=_COUNTED) for pair in zip(*numbers, strict=True))

    def _differences(self, outcomes: Outcomes, outcome: Outcome) -> Iterator[ReplayMismatch]:
        changes, listed = dict(outcome.changes or {}), {}
        for number, edits in enumerate(outcomes.scenes.values()):
            expected, actual = changes.pop(f"crowd {number}", {"count": 0}), edits.take_crowd() or {"count": 0}
            # Another GPU's selection may have a few other nodes, and then the means differ too.
            is_about_as_many = expected.get("count") != actual["count"] and is_near(
                expected.get("count"), float(actual["count"]), _COUNTED
            )
            is_unlisted = outcome.partial and not expected.get("count")
            for field, value in () if is_about_as_many or is_unlisted else expected.items():
                if not is_near(value, actual.get(field), 1e-3):
                    yield self._mismatch("the crowd of changed nodes", field, value, actual.get(field))
        values = {subject: changes.pop(subject, {}) for subject in ("app", "watches")}
        moves = changes.pop("cameras", {})
        if self._is_focus_led:
            values["app"] = {field: value for field, value in values["app"].items() if field != "focus"}
        for path, fields in changes.items():
            if (node := find_node(path, self._engine.views)) is None:
                yield self._mismatch(path, "presence", "a node", "none")
            else:
                listed[node] = fields
        changed = (node for edits in outcomes.scenes.values() for node in edits.changed)
        for node in list(dict.fromkeys((*listed, *changed))):
            yield from self._node_differences(outcomes, node, listed.get(node, {}), outcome.partial)
        before, outcomes.values = outcomes.values, outcomes.read_values()
        for subject, actual in outcomes.values.items():
            unchanged = {} if outcome.partial else before.get(subject, {})
            for field, value in (unchanged | values[subject]).items():
                is_logged = subject == "app" or field in self._watches or field in values[subject]
                found = actual.get(field, "no such watch")
                is_same = is_near(value, found, 1e-4) or (subject == "watches" and self._is_same_count(value, found))
                if is_logged and not is_same:
                    yield self._mismatch("the app", field if subject == "app" else f"watch {field!r}", value, found)
        yield from self._camera_differences(outcomes, moves)

    def _camera_differences(self, outcomes: Outcomes, moves: State) -> Iterator[ReplayMismatch]:
        before, now = outcomes.cameras.before, read_cameras(self._engine)
        for number, view in enumerate(self._engine.views):
            if (move := moves.get(str(number))) is None:
                continue
            if number not in before.keys() & now or pixels_apart(view, move["from"], before[number]) > PIXELS / 3:
                self._has_skipped_camera = True
            elif pixels_apart(view, move["to"], now[number]) > PIXELS:
                yield self._mismatch(f"the camera of view {number}", "corners", move["to"], now[number])

    def _node_differences(
        self, outcomes: Outcomes, node: Node, fields: State, partial: bool
    ) -> Iterator[ReplayMismatch]:
        view = next(view for view in self._engine.views if view.tree.contains(node))
        edits = outcomes.scenes.get(view.tree)
        before, state = (edits.changed.pop(node, {}), edits.read(node)) if edits else ({}, state_of(node))
        expected = dict(fields)
        moving = expected.pop("moving", [])
        was_moving = outcomes.moving.get(node, set()) if self._has_had_input else fields.keys()
        if moving and not before and not partial and not any(edits and edits.moves_alone(node, x) for x in moving):
            self.notes.insert(0, _STOPPED)
            yield self._node_mismatch(node, view, moving[0], "it to be moving", state.get(moving[0]))
        excused = outcomes.moving[node] = outcomes.moving.get(node, set()).union(moving) - expected.keys()
        if edits and not partial:
            now = self._engine.clock.time
            others = {x: old for x, old in before.items() if x not in excused and not edits.moves_alone(node, x, now)}
            expected |= {field: old for field, old in others.items() if field not in expected}
        for field, value in expected.items():
            if field == "text" and self._is_same_count(value, state.get(field)):
                continue
            if not looks_same(node, view, field, value, state.get(field), before.get(field, state.get(field))):
                if field in was_moving and field not in before and not (edits and edits.moves_alone(node, field)):
                    self.notes.insert(0, _STOPPED)
                yield self._node_mismatch(
                    node, view, field, "no change" if value == UNREAD else value, state.get(field)
                )

    def _node_mismatch(self, node: Node, view: View, field: str, expected: Any, actual: Any) -> ReplayMismatch:
        place = place_of(node, view)
        with suppress(TypeError, ValueError):  # it may be no vector
            place = place_of(node, view, expected) if field == "translation" else place
        return self._mismatch(node_path(node, self._engine.views), field, expected, actual, place)

    def _mismatch(
        self, node: str, field: str, expected: Any, actual: Any, position: tuple[float, float] | None = None
    ) -> ReplayMismatch:
        return ReplayMismatch(self._path, self._frame, expected, actual, node, field, position, self._gesture)


def is_near(expected: Any, actual: Any, tolerance: float) -> bool:
    """Whether two JSON values are the same, but for their floats, which may differ by this much or by this share."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(is_near(expected[x], actual[x], tolerance) for x in actual)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(is_near, expected, actual, [tolerance] * len(actual)))
    if {type(expected), type(actual)} in ({float}, {float, int}):
        return math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance)
    return bool(expected == actual)
