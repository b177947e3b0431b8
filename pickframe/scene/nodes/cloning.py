"""Deep copies of nodes, which share geometry and materials, and fresh copies of what is attached to them."""

from __future__ import annotations

import copy
from collections import OrderedDict, defaultdict, deque
from types import MemberDescriptorType, MethodType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pickframe.scene.animation import Animation
from pickframe.scene.behavior import Behavior, fresh_copy
from pickframe.scene.core.tree import reading
from pickframe_common.attributes import is_built_in
from pickframe_common.fields import field_names

from .event_target import EventTarget, behaviors_of

if TYPE_CHECKING:
    from .node import Node

N = TypeVar("N", bound="Node")

# A clone is heard by nobody, and gets timers and behaviors of its own.
_LEFT_BEHIND = "_listeners", "_stream_scheduler", "_behaviors"
_MAPPINGS = dict, defaultdict, OrderedDict


def clone(top: N, memo: dict[int, Any] | None = None) -> N:
    """Copy a subtree. The `memo` of a `copy.deepcopy` is told of each node's and behavior's copy."""
    with reading(top):
        cloner = _Cloner(list(top.walk()))
        cloner.fill()
    if memo is not None:
        memo.update({key: twin for key, twin in cloner.twins.items() if key not in memo})
    result: N = cloner.twins[id(top)]
    return result


class _Cloner:
    """The copies of one subtree's nodes and behaviors, and of the containers that their attributes hold."""

    def __init__(self, nodes: list[Node]) -> None:
        """Make the tree of copies, whose attributes are still the originals'. Parents come first in `nodes`."""
        self._nodes = nodes
        self.twins: dict[int, Any] = {}  # by the id of the original
        self._containers: dict[int, Any] = {}
        for node in nodes:
            twin = self.twins[id(node)] = object.__new__(type(node))
            for name, value in _attributes(node).items():
                _put(twin, name, value)
            if node is not nodes[0]:
                self.twins[id(node.parent)]._adopt(twin)  # noqa: SLF001

    def fill(self) -> None:
        """Point the copies' attributes at one another, and give each what it must not share."""
        for node in self._nodes:
            twin, fields = self.twins[id(node)], field_names(type(node))
            for name, value in _attributes(node).items():
                if (name[0] != "_" or name[1:] not in fields) and (own := self._copy(value)) is not value:
                    _put(twin, name, own)
        for node in self._nodes:
            twin = self.twins[id(node)]
            twin._unshare()  # noqa: SLF001
            for behavior in behaviors_of(node):
                EventTarget.attach(twin, self._copy(behavior))

    def _copy(self, value: Any) -> Any:
        """What stands in the clone for an attribute's value. Anything but a plain container or an array is shared."""
        kind, key = type(value), id(value)
        if key in self.twins:
            return self.twins[key]
        if key in self._containers:
            return self._containers[key]
        if isinstance(value, Behavior) and id(value.node) in self.twins:
            return fresh_copy(value, self.twins, self._argument)
        if isinstance(value, Animation):
            return self._containers.setdefault(key, value._for_clone(self._copy))  # noqa: SLF001
        if kind is MethodType and (owner := self._copy(value.__self__)) is not value.__self__:
            return MethodType(value.__func__, owner)
        if kind in (tuple, frozenset):
            return kind(map(self._copy, value))
        if isinstance(value, tuple) and hasattr(kind, "_make"):
            return kind(*map(self._copy, value))
        if kind not in (list, deque, set, bytearray, np.ndarray, *_MAPPINGS):
            return value
        own = self._containers[key] = copy.copy(value)  # before its contents, which may hold it
        if kind in _MAPPINGS:
            own.clear()
            own.update((self._copy(name), self._copy(each)) for name, each in value.items())
        elif kind in (list, deque, set):
            own.clear()
            (own.update if kind is set else own.extend)(map(self._copy, value))
        return own

    def _argument(self, value: Any) -> Any:
        """A behavior's copy gets the very container that the original got, unless that holds a part of the subtree."""
        if isinstance(value, list | deque | set | dict) and id(value) not in self._containers:
            held = [*value, *value.values()] if isinstance(value, dict) else value
            if not any(id(each) in self.twins for each in held):
                return value
        return self._copy(value)


def _attributes(node: Node) -> dict[str, Any]:
    """What a clone takes from a node, the slots of a user's subclass included."""
    state = node._state_in_no_tree()  # noqa: SLF001
    if not is_built_in(type(node)) and isinstance(both := object.__getstate__(node), tuple):
        state = state | both[1]
    return {name: value for name, value in state.items() if name not in _LEFT_BEHIND}


def _put(node: Node, name: str, value: Any) -> None:
    """Set a slot or an entry of the instance's dict, and run no setter."""
    if type(getattr(type(node), name, None)) is MemberDescriptorType:
        object.__setattr__(node, name, value)
    else:
        vars(node)[name] = value
