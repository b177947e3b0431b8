"""The changes that tools make to a node's transform, as steps that can be undone."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeAlias
from weakref import WeakValueDictionary

from pickframe.events.cascade import deliver_last
from pickframe.events.streams import Stream
from pickframe.scene import Node
from pickframe.scene.nodes.reparenting import fields_under
from pickframe_common.fields import instance_of

State: TypeAlias = Mapping[str, tuple[float, ...]]

_FIELDS = "translation", "rotation", "scale", "scale_orientation"


@dataclass(frozen=True, slots=True)
class GizmoChange:
    """What a `Gizmo` or a `Manipulator` has done in one drag, so far. Keep the one from `finished` to undo it."""

    target: Node
    handle: str
    """The name of the gizmo's handle that is dragged. A manipulator's is "drag" or "wheel"."""
    before: State
    """The target's `translation`, `rotation`, `scale` and `scale_orientation` at the start, by name.

    A field that your program has set since, other than in answer to the drag, has that value here.
    """
    after: State
    """The same fields now."""
    cancelled: bool = False
    """Whether the drag was given up, or ended where it began. The target is then back as it was."""
    parents: tuple[Node | None, Node | None] = (None, None)
    """The target's parent before and after. They differ if your program has moved it to another meanwhile."""

    def undo(self) -> None:
        """Put back the fields that the drag changed, and the parent unless the target has been removed."""
        self._set(self.before, self.parents[0])

    def redo(self) -> None:
        """Change them again."""
        self._set(self.after, self.parents[1])

    def _set(self, state: State, parent: Node | None) -> None:
        fields = {name: state[name] for name in state if self.before[name] != self.after[name]}
        if edit := _OPEN.get(id(self.target)):  # it could not see a field being set to the value that it has
            edit.catch_up()
            edit.before, edit.after = {**edit.before, **fields}, {**edit.after, **fields}
        if parent and self.target.parent and self.parents[0] is not self.parents[1]:
            parent.add(self.target)
            if edit:
                edit.parents = parent, parent
        _set_state(self.target, fields)


@dataclass(eq=False, slots=True, weakref_slot=True)
class _Edit:
    """A change that is under way. It tells the tool's edits from those that the program makes in between."""

    tracker: "ChangeTracker"
    target: Node
    handle: str
    before: State
    after: State
    parents: tuple[Node | None, Node | None]
    has_started: bool = False
    claims: int = 0
    """While it has any, edits of the target are the tool's."""

    def catch_up(self) -> None:
        """Read the target. The program's own edits go into `before`, unless they come with a new parent."""
        now, (first, last) = _state_of(self.target), self.parents
        self.parents = first, self.target.parent or last
        if not self.claims and self.parents[1] is last and now != self.after:
            own = {**now, **(fields_under(first, self.target, last) if first else {})}  # in the frame of `before`
            self.before = {name: self.before[name] if now[name] == self.after[name] else own[name] for name in now}
        self.after = now

    def claim(self) -> Callable[[], None]:
        """Count edits as the tool's, until the function that this returns is called."""

        def release() -> None:
            self.catch_up()
            self.claims -= 1

        self.catch_up()
        self.claims += 1
        return release

    def change(self, cancelled: bool = False) -> GizmoChange:
        self.catch_up()
        before, after = MappingProxyType(self.before), MappingProxyType(self.after)
        return GizmoChange(self.target, self.handle, before, after, cancelled, self.parents)


_OPEN = WeakValueDictionary[int, _Edit]()  # by the id of the target


class ChangeTracker:
    """Gives a tool the outputs `started`, `changed` and `finished` of a `Gizmo`. `owner` is that of their `Stream`s.

    A node has one change under way at a time, so opening one finishes another tool's. The finished changes of all
    tools can therefore be undone in turn.
    """

    def __init__(self, owner: object) -> None:
        self.started, self.changed, self.finished = (Stream[GizmoChange](owner=owner) for _ in range(3))
        self._edit: _Edit | None = None
        self._untold: deque[tuple[Stream[GizmoChange], GizmoChange]] = deque()

    @property
    def handle(self) -> str | None:
        """That of the change under way, or None if there is none."""
        return self._edit.handle if self._edit else None

    def open(self, target: Node, handle: str) -> GizmoChange:
        """Begin a change, unless this one is under way, and give it as it stands. That emits nothing yet.

        Whatever else the present input sets off, such as a subscriber's correction, is a part of the change.
        """
        edit = self._edit_of(target, handle)
        deliver_last(edit.claim())
        return edit.change()

    @contextmanager
    def editing(self, target: Node, handle: str) -> Iterator[None]:
        """Set the target's fields within this. It opens a change if need be, and emits `started` and `changed`."""
        edit = self._edit_of(target, handle)
        release, last, old = edit.claim(), edit.after, target.parent
        try:
            yield
            if not _is_same(wanted := _state_of(target), last):
                if not edit.has_started:  # those who hear of the start see the target as it was
                    _set_state(target, last)
                    self._start(edit)
                if self._edit is edit:  # a subscriber may have ended it
                    if target.parent and target.parent is not old:  # or have moved it to another parent
                        _set_state(target, wanted)
                        _set_state(target, fields_under(target.parent, target, old))
                    else:
                        _set_state(target, {name: wanted[name] for name in wanted if wanted[name] != last[name]})
                    self._tell((self.changed, edit.change()))
        finally:
            release()

    def finish(self, cancelled: bool = False) -> None:
        """End any change under way. If it is `cancelled`, the target goes back to where it was."""
        if (edit := self._edit) is None:
            return
        self._edit = None
        del _OPEN[id(edit.target)]
        change = edit.change()
        old, parent = change.parents
        if not cancelled and (parent is not old or not _is_same(change.after, change.before)):
            self._start(edit)
            self._tell((self.finished, change))
            return
        _set_state(edit.target, change.before)
        if parent:  # if the program has given it another, it stays with that
            _set_state(edit.target, fields_under(parent, edit.target, old))
        if edit.has_started:
            state = MappingProxyType(_state_of(edit.target))
            change = GizmoChange(edit.target, edit.handle, state, state, True, (parent, parent))
            self._tell(*[(self.changed, change)] * cancelled, (self.finished, change))

    def _edit_of(self, target: Node, handle: str) -> _Edit:
        if self._edit is None or self._edit.target is not target:
            instance_of(Node)("target", target)
            self.finish()
            while other := _OPEN.get(id(target)):
                other.tracker.finish()
            state = _state_of(target)
            self._edit = _OPEN[id(target)] = _Edit(self, target, handle, state, state, (target.parent, target.parent))
        return self._edit

    def _start(self, edit: _Edit) -> None:
        if not edit.has_started:
            edit.has_started = True
            self._tell((self.started, edit.change()))

    def _tell(self, *news: tuple[Stream[GizmoChange], GizmoChange]) -> None:
        """Emit in order. If a subscriber cancels the drag, that waits its turn, so `finished` is last for all."""
        is_telling = bool(self._untold)
        self._untold.extend(news)
        if not is_telling:
            try:
                while self._untold:
                    output, change = self._untold[0]
                    output.emit(change)
                    self._untold.popleft()
            finally:
                self._untold.clear()


def _state_of(node: Node) -> State:
    return {name: getattr(node, name) for name in _FIELDS}


def _set_state(node: Node, state: State) -> None:
    for name, value in state.items():
        if value != getattr(node, name):
            setattr(node, name, value)


def _is_same(state: State, other: State) -> bool:
    """Whether they differ only by rounding."""
    return all(math.dist(state[name], other[name]) <= 1e-14 * math.hypot(*other[name]) for name in state)
