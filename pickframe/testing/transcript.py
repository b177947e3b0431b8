"""Following a replay, to note its gestures, what each was aimed at, and what each changed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pickframe import Gizmo, HostLayer
from pickframe.app import App, engine_of, picker_of
from pickframe.app.logged_hits import find_node
from pickframe.app.logged_outcomes import Outcomes
from pickframe.app.node_state import State, rounded, state_of
from pickframe.app.scene_edits import SceneEdits
from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import DragEvent, Event, PointerEvent
from pickframe_input import Input, KeyInput, PointerInput, Resize, WheelInput

from .gestures import Changes, Gesture, Moment
from .locator import name_for

_DWELL = 0.3  # seconds. A shorter hover was on its way to something else, and a longer pause ends a turn of the wheel.
_NOT_TYPED = "Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead"
_FEW = 12
_PLAIN = state_of(Node())


class Transcript:
    """Listens to an app for the rest of its life."""

    def __init__(self, app: App) -> None:
        self._app, self._engine, self._size = app, engine_of(app), app.size
        self._gestures: list[Gesture] = []
        self._held: set[tuple[object, object]] = set()  # pointers and their buttons
        self._item: Input | None = None  # the one being dispatched
        self._moment: Moment | None = None  # the one that has yet to hear what it hit
        self._first: Changes = {}  # each value before its first change
        self._last_key = ""
        self._signals = 0  # how many of this frame's have been noted
        self._outcomes = Outcomes(self._engine, self.end_frame)
        self._outcomes.baseline()
        self._states = {node: state_of(node) for tree in self._outcomes.scenes for node in tree.nodes[:256] if node}
        self._engine.watch_input(self._take)
        app.events.subscribe(self._hear)
        self._engine.watch_gui_input(self._take_from_gui)

    def end_frame(self, is_last: bool = False) -> None:
        """Call this after the replay too, since a host may draw a frame after the last update."""
        if self._app.closed:
            return
        self._take(None)
        self._signals = 0
        if not (outcome := self._outcomes.take(is_last)) or not self._gestures:
            return
        changes, gesture = dict(outcome.changes or {}), self._gestures[-1]
        self._note_cameras(changes.pop("cameras", {}))
        before = dict(gesture.changes)
        for subject, fields in changes.items():
            if node := find_node(subject, self._app.views):
                self._note(node, fields, gesture.changes)
            elif subject == "watches":
                gesture.changes[None, subject] = gesture.changes.get((None, subject), {}) | fields
            elif subject == "app":
                focus = (node := self._app.focus) and name_for(self._app, node)
                gesture.changes |= {(None, key): focus if key == "focus" else value for key, value in fields.items()}
            elif subject.startswith("crowd"):
                self._note_crowd(list(self._outcomes.scenes.values())[int(subject.split()[1])], gesture.changes)
        news = {key for key, value in gesture.changes.items() if key not in before or before[key] != value}
        if news and self._app.time > gesture.moments[-1].time:
            gesture.late, gesture.settling = gesture.late | news, self._app.time - gesture.moments[-1].time

    def gestures(self) -> list[Gesture]:
        """Without the hovers that were only on their way, whose changes go to the next gesture."""
        kept: list[Gesture] = []
        passing: list[Gesture] = []
        free, values = 0.0, dict(self._first)
        for gesture, following in zip(self._gestures, [*self._gestures[1:], None], strict=False):
            dwell = following.moments[0].time - gesture.moments[0].time if following else math.inf
            if gesture.kind == "hover" and (dwell < _DWELL or not gesture.changes):
                passing.append(gesture)
                continue
            gesture.hovers = [each.moments[-1] for each in passing if each.changes or each is passing[-1]]
            earlier = {key: value for each in passing for key, value in each.changes.items()}
            gesture.changes = {
                key: value for key, value in earlier.items() if value != values.get(key)
            } | gesture.changes
            gesture.pause, values = gesture.moments[0].time - free, values | gesture.changes
            free, passing = gesture.moments[-1].time + gesture.settling, []
            kept.append(gesture)
        return kept

    @property
    def has_had_secret(self) -> bool:
        return self._engine.has_had_secret()

    def _note_cameras(self, moves: State) -> None:
        """They are known only once input has paused, and the mouse may have hovered since."""
        ends = {int(view): tuple(map(tuple, move["to"])) for view, move in moves.items() if move["to"] != move["from"]}
        if ends and (gesture := next((x for x in reversed(self._gestures) if x.kind != "hover"), None)):
            gesture.changes[None, "cameras"] = gesture.changes.get((None, "cameras"), {}) | ends

    def _note_crowd(self, edits: SceneEdits, changes: Changes) -> None:
        """Too many nodes have changed for a log to list them. A few of them stand for the rest."""
        for node, known in self._states.items():
            if edits.tree.contains(node) and (state := state_of(node)) != known:
                fields = {field: value for field, value in state.items() if not edits.moves_alone(node, field)}
                names = {name for name, _ in changes}
                self._note(node, fields, changes if len(names) < _FEW or name_for(self._app, node) in names else {})

    def _note(self, node: Node, fields: State, changes: Changes) -> None:
        """Put the fields that have come to rest among the changes. A gizmo's own parts are not the app's concern."""
        if any(isinstance(each, Gizmo) for each in lineage(node)) or not (name := name_for(self._app, node)):
            return
        for field in fields.get("moving", ()):
            changes.pop((name, field.replace(".", "_")), None)
        known = self._states.setdefault(node, dict(_PLAIN))
        news = {field: value for field, value in fields.items() if field != "moving" and value != known.get(field)}
        for field, value in news.items():
            key = name, field.replace(".", "_")
            changes[key] = _brief(value, known.get(field))
            self._first.setdefault(key, _brief(known.get(field), None))
        known |= news

    def _take(self, item: Input | None) -> None:
        """An input is about to be dispatched. The frame's resize and signals came before it."""
        self._item, self._moment = item, None
        if self._size != self._app.size:
            self._size = self._app.size
            self._add("call", Resize(self._size), isinstance(self._last_item(), Resize))
        for signal in self._engine.due_signals()[self._signals :]:
            self._add("call", signal, getattr(self._last_item(), "name", None) == signal.name)
        self._signals = len(self._engine.due_signals())
        if isinstance(item, KeyInput):
            self._take_key(item)
        elif isinstance(item, WheelInput):
            is_same = isinstance(last := self._last_item(), WheelInput) and last.modifiers == item.modifiers
            self._add("wheel", item, is_same and self._app.time - self._gestures[-1].moments[-1].time < _DWELL)
        elif isinstance(item, PointerInput):
            key, is_held = (item.id, item.button), any(pointer == item.id for pointer, _ in self._held)
            if item.phase == "down" or (item.phase == "up" and key in self._held) or (item.phase == "move" and is_held):
                self._add("press", item)
                self._held = self._held - {key} if item.phase == "up" else self._held
                self._held |= {key} if item.phase == "down" else set()
            elif item.phase in ("move", "leave") and item.device != "touch" and not self._held:
                self._add("hover", item if item.phase == "move" else replace(item, x=-1, y=-1))

    def _take_from_gui(self, item: Input) -> None:
        """It hits no node, so a test aims it by its position."""
        self._take(item)
        self._take(None)

    def _take_key(self, item: KeyInput) -> None:
        is_echo = item.phase == "char" and item.key == self._last_key
        self._last_key = item.key if item.phase == "down" else ""
        if item.phase != "up" and item.key not in _NOT_TYPED and not is_echo:
            is_text = item.phase == "char" or (len(item.key) == 1 and item.modifiers <= {"shift"})
            self._add(
                "text" if is_text else "key", item, is_text and any(x.kind == "text" for x in self._gestures[-1:])
            )

    def _is_over_host(self) -> bool:
        nodes = (node for view in self._app.views for node in view.scene.walk())
        return picker_of(self._app).views.are_drawn_over and any(isinstance(node, HostLayer) for node in nodes)

    def _last_item(self) -> object:
        return self._gestures[-1].moments[-1].item if self._gestures else None

    def _add(self, kind: str, item: Any, goes_on: bool = False) -> None:
        if not (self._held or goes_on):
            self._gestures.append(Gesture(kind, self._is_over_host()))
        self._moment = Moment(item, self._app.time, place=complex(getattr(item, "x", 0), getattr(item, "y", 0)))
        self._gestures[-1].moments.append(self._moment)
        self._gestures[-1].settling, self._gestures[-1].late = 0, set()

    def _hear(self, event: Event) -> None:
        self._outcomes.hear(event)  # which then reads the host's objects that it reaches
        gestures = self._gestures
        if isinstance(event, DragEvent) and event.type == "drag_end" and gestures:
            gestures[-1].velocity = event.velocity
        if not isinstance(event, PointerEvent):
            return
        if event.type == "pointer_cancel" and getattr(self._item, "phase", "") in ("cancel", "palm") and self._held:
            is_palm = isinstance(item := self._item, PointerInput) and (item.palm or item.phase == "palm")
            cancel = PointerInput("cancel", *event.position, event.pointer, event.device, palm=is_palm)
            self._add("press", cancel)
            self._held = {key for key in self._held if key[0] != cancel.id}
        elif event.type == "double_click" and [each.kind for each in gestures[-1:]] == ["press"] and not self._held:
            while len(gestures) > 1 and gestures[-1].kind != "double":
                self._join("double" if gestures[-2].kind == "press" else "press")
        elif self._moment and event.type in ("pointer_down", "wheel", "pointer_move" * (not self._held)):
            self._aim(self._moment, event)
            if [(x.kind, x.moments[-1].name) for x in gestures[-2:]] == [("hover", self._moment.name)] * 2:
                self._join("hover")
            self._moment = None

    def _join(self, kind: str) -> None:
        last, first = self._gestures.pop(), self._gestures[-1]
        first.moments = first.moments * (first.kind == kind or kind == "double") + last.moments
        first.kind, first.changes = kind, first.changes | last.changes

    def _aim(self, moment: Moment, event: PointerEvent) -> None:
        if (hit := event.hit) is None:
            return
        node, view = hit.joint or hit.node, event.view
        moment.name, moment.instance = name_for(self._app, node), hit.instance
        origin, along = view.ray(*event.position)
        matrix, under = view.world_matrix(node), np.add(origin, np.multiply(along, hit.distance))
        local = (np.linalg.pinv(matrix) @ (*under, 1))[:3]
        for digits in range(10):  # the fewest that give the same position
            moment.point = tuple(local.round(digits).tolist())
            if math.dist(view.project((matrix @ (*moment.point, 1))[:3]) or (-9, -9), event.position) < 0.04:
                break


def _brief(value: Any, before: Any) -> Any:
    """A value as a test gives it. An array's sums may be off by a twentieth of their change, as in a log."""
    if isinstance(value, dict):
        change = math.dist(value["sums"], before["sums"]) if isinstance(before, dict) else 0
        within = float(f"{max(change / 20, 1e-5 * math.hypot(*value['sums']) * (not change), 1e-3):.1g}")
        return value | {
            "sums": tuple(round(x, 1 - math.floor(math.log10(within))) for x in value["sums"]),
            "within": within,
        }
    if isinstance(value, list) and all(isinstance(each, int | float) for each in value):
        return tuple(round(each, 9) for each in rounded(value, 4))
    return value
