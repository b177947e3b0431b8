"""What input has changed in an app, in a form that a log can keep: see docs/log-format.md."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from pickframe.events.causes import Cause
from pickframe.scene import Label, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import Tree, tree_of
from pickframe.scene.events import Event, EventType, PointerEvent
from pickframe.scene.view import View
from pickframe_input import Baseline, Outcome, Target
from pickframe_input.log.records import json_value

from .camera_moves import CameraMoves
from .engine import Engine
from .keypad_presses import GRACE
from .logged_hits import node_path, target_of
from .node_state import PIXELS, POSE, State, rounded
from .scene_edits import SceneEdits

_log = logging.getLogger("pickframe")

_LINES_A_GESTURE = 3  # for what comes to rest after it; the rest waits for the next, or for the end
_LONGEST_PATH = 2000  # characters, so that the most nodes fit a line
_DELIBERATE = EventType.POINTER_DOWN, EventType.POINTER_UP, EventType.WHEEL, EventType.KEY_DOWN, EventType.KEY_UP
_SHAPE = *POSE, "positions", "translations", "rotations", "scales", "morph_weights", "fov", "height"


class Outcomes:
    """Follows an app's scenes, focus and watches until it is closed. `on_update` is called at each update's end."""

    def __init__(self, engine: Engine, on_update: Callable[[], None] = lambda: None) -> None:
        self._engine, self._on_update = engine, on_update
        self.scenes: dict[Tree, SceneEdits] = {
            view.tree: SceneEdits(view.scene) for view in engine.views if not _is_overlay(view, engine)
        }
        self.moving = WeakKeyDictionary[Node, set[str]]()
        """The fields that the log has said are moving, and for which it has given no value since."""
        self.values: dict[str, State] = {}
        """The app's own fields and its watches, as they were last logged."""
        self._secret_watches: set[str] = set()
        self._failed_watches: set[str] = set()
        self._secret_time = -math.inf
        self._is_partial = bool(engine.in_progress().pointers)  # a replay begins without their hovers and presses
        self._is_released = self._is_used = self._is_owed = False
        self._lines_left = 0
        self.cameras = CameraMoves(engine)
        engine.causes.watchers.append(self._switch)
        engine.gui_watchers.append(self.cameras.note_input)

    def close(self) -> None:
        self._engine.causes.watchers.remove(self._switch)
        self._engine.gui_watchers.remove(self.cameras.note_input)
        for edits in self.scenes.values():
            edits.close()

    def baseline(self) -> Baseline:
        """Say how things stand, and count changes from here."""
        self.values = self.read_values()
        is_secret = self._engine.keyboard.state().shows_secret or self._engine.keyboard.has_had_secret
        scenes = [] if is_secret else [edits.fingerprint() for edits in self.scenes.values()]
        return Baseline(scenes, sorted(self._engine.watches))

    def is_hushed(self) -> bool:
        """Whether a secret is in a field or has just been typed, so that any change may tell it."""
        keyboard, now = self._engine.keyboard, self._engine.clock.time
        if keyboard.holds_secret:
            self._secret_time = now
        return now <= max(self._secret_time, keyboard.secret_time) + GRACE

    def is_unsteady(self, node: Node, view: View) -> bool:
        """Whether it or the camera moves by itself, so that a press may hit another point of it each time."""
        nodes = *lineage(node), *lineage(view.camera)
        edits = self.scenes.get(tree_of(view.scene))
        return edits is not None and any(
            edits.moves_alone(each, field) for each in nodes if edits.tree.contains(each) for field in _SHAPE
        )

    def hear(self, event: Event) -> Target | None:
        """Note an event, and give its line if it has one."""
        self._is_released |= event.type in (EventType.POINTER_UP, EventType.POINTER_CANCEL)
        self._is_used |= event.type in (EventType.WHEEL, EventType.KEY_DOWN, EventType.CHAR)
        if event.type in _DELIBERATE:
            self.cameras.note_input()
        for edits in self.scenes.values():
            if edits.tree.contains(event.target):
                edits.touch(event.target, self._engine.clock.time)
        target = target_of(event, self._engine.views)
        if target and isinstance(event, PointerEvent) and event.type is EventType.POINTER_DOWN and event.hit:
            # Beside a node, which of its nearest pixels a finger gets is up to the GPU.
            place = event.view.project(event.hit.point)
            is_on_node = place and math.dist(place, event.position) <= PIXELS
            if is_on_node and not (self.is_hushed() or self.is_unsteady(event.hit.node, event.view)):
                return replace(target, point=tuple(rounded(event.hit.local_point, 6)))
        return target

    def take_due(self) -> Outcome | None:
        """At the end of an update: the line for a release, or for what has come to rest."""
        is_used = self._is_used or bool(self._engine.signals.due)
        is_released, self._is_released, self._is_used = self._is_released, False, False
        if is_released or is_used:
            self._lines_left, self._is_owed = _LINES_A_GESTURE, is_used
        if not (is_released or self.cameras.is_due):
            is_held = any(pointer.presses for pointer in self._engine.dispatcher.pointers.values())
            if is_used or is_held or not self._lines_left or not (self._is_owed or self._has_come_to_rest()):
                return None
            self._lines_left, self._is_owed = self._lines_left - 1, False
        return self.take()

    def take(self, is_last: bool = False) -> Outcome | None:
        """All that has changed since the last call. There is no line while a secret is being typed."""
        if self.is_hushed():
            return None
        changes: dict[str, State] = {}
        for number, edits in enumerate(self.scenes.values()):
            if crowd := edits.take_crowd():
                changes[f"crowd {number}"] = crowd
            for node in list(edits.changed):
                fields = self._take_node(edits, node)
                if fields and len(path := node_path(node, self._engine.views)) <= _LONGEST_PATH:
                    changes[path] = fields
        before, self.values = self.values, self.read_values()
        for subject, values in self.values.items():
            old = before.get(subject, {})
            if fields := {name: value for name, value in values.items() if name not in old or old[name] != value}:
                changes[subject] = fields
        if moves := self.cameras.take(is_last):
            changes["cameras"] = moves
        if self._engine.keyboard.has_had_secret_keypad:  # its last key keeps the hover and the focus for any time
            changes = {subject: fields for subject, fields in changes.items() if subject == "watches"}
        is_partial = self._is_partial or self._engine.keyboard.has_had_secret
        self._is_partial = False
        return Outcome(changes or None, is_partial)

    def read_values(self) -> dict[str, State]:
        engine = self._engine
        focus = engine.focus.node and node_path(engine.focus.node, engine.views)[-_LONGEST_PATH:]
        watches = {name: self._watch(name) for name in list(engine.watches) if name not in self._secret_watches}
        self._secret_watches |= {
            x for x, value in watches.items() if engine.keyboard.known_secrets.masked(value) != value
        }
        watches = {name: value for name, value in watches.items() if name not in self._secret_watches}
        return {"app": {"focus": focus, "animation": engine.causes.last_animation}, "watches": watches}

    def _watch(self, name: str) -> Any:
        try:
            return json_value(f"the watch {name!r}", self._engine.watches[name]())
        except Exception as error:
            if name not in self._failed_watches:
                self._failed_watches.add(name)
                _log.exception("the watch %r has failed, so a log holds the error's name. The app goes on.", name)
            return {"error": type(error).__name__}

    def _take_node(self, edits: SceneEdits, node: Node) -> State:
        before, state, said = edits.changed.pop(node), edits.read(node), self.moving.pop(node, set())
        if self._engine.keyboard.has_had_secret:  # the program may keep it, and show it at any later time
            before.pop("text", None)
        gliding = {field: old for field, old in before.items() if (node, field) in edits.gliding}
        moving = gliding.keys() | {field for field in before if edits.moves_alone(node, field, self._engine.clock.time)}
        fields = {x: state[x] for x in before if x not in moving and (state[x] != before[x] or x in said)}
        if still_said := moving | said - fields.keys():
            self.moving[node] = still_said
        if gliding:
            edits.changed[node] = gliding
        return fields | ({"moving": sorted(moving - said)} if moving - said else {})

    def _has_come_to_rest(self) -> bool:
        return any(
            (edits.has_crowd and None not in edits.busy) or not edits.changed.keys() <= edits.busy.keys()
            for edits in self.scenes.values()
        )

    def _switch(self, following: Cause) -> None:
        engine, cause = self._engine, self._engine.causes.current
        if cause is Cause.LAYOUT:
            causes = {each for edits in self.scenes.values() for each in edits.busy.values()}
            cause = next((each for each in (Cause.SET_OFF, Cause.INPUT) if each in causes), Cause.ALONE)
        is_hushed = self.is_hushed()
        for edits in self.scenes.values():
            edits.collect(Cause.ALONE if is_hushed else cause, math.inf if is_hushed else engine.clock.time)
            if cause is Cause.OUTSIDE:
                edits.busy.clear()
                edits.gliding.clear()
        if following is Cause.OUTSIDE:
            self._follow_views()
            self.cameras.end_update()
            if is_hushed and self.values:
                old, new = self.values["watches"], self.read_values()["watches"]
                self._secret_watches |= {name for name in new if name not in old or new[name] != old[name]}
            self._on_update()

    def _follow_views(self) -> None:
        """A scene that arrives and cannot be picked is a passing overlay, such as a lasso's line."""
        shown = {view.tree: view.scene for view in self._engine.views}
        for tree in self.scenes.keys() - shown.keys():
            self.scenes.pop(tree).close()
        self.scenes |= {tree: SceneEdits(x) for tree, x in shown.items() if x.pickable and tree not in self.scenes}


def _is_overlay(view: View, engine: Engine) -> bool:
    """Whether it is like a brush's ring, which is there only if input before the recording has left it."""
    if view is engine.views.main or view.scene.pickable:
        return False
    return not any(isinstance(node, Label) for node in view.scene.walk())
