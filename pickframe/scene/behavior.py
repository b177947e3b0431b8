"""The base of everything that `Node.attach` takes."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from reactivex import Observable

from pickframe_common import checks
from pickframe_common.attributes import Strict, declaring_attributes, is_built_in, named_parameters
from pickframe_common.fields import Affects, Field, field_names, set_fields

from .core.tree import editing

if TYPE_CHECKING:
    from .nodes.node import Node

B = TypeVar("B", bound="Behavior")


class Behavior(Strict):
    """It is attached to one node at a time, and works while it is `enabled`."""

    enabled = Field(True, checks.flag)
    _node: Node | None = None
    _needs_hover = False
    _ranges: ClassVar[tuple[tuple[str, str], ...]] = ()  # pairs of fields, of which the first may not be the larger

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if is_built_in(cls) and "__init__" in vars(cls):  # it may create outputs
            cls.__init__ = declaring_attributes(cls.__init__)  # type: ignore[method-assign]

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        behavior = super().__new__(cls)
        vars(behavior)["_made_with"] = args, keywords
        return behavior

    def __init__(self, **fields: Any) -> None:
        set_fields(self, fields)

    def __copy__(self) -> Self:
        return fresh_copy(self, {})

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return fresh_copy(self, memo)

    @property
    def node(self) -> Node | None:
        return self._node

    def _set_node(self, node: Node | None) -> None:
        old, self._node = self._node, node
        if old is not None:
            _tell_app(old, is_active=False)
        self._changed()

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        with editing(self._node, self):
            if value != getattr(self, name):
                setattr(self, name, value)
                self._changed(affects)

    def _changed(self, affects: int = Affects.HITS) -> None:
        if self._node is not None and affects:
            _tell_app(self._node, self.enabled)
        if not is_working(self):
            self._stop()

    def _check_node(self, node: Node) -> None:
        """Raise if it cannot be attached there."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(vars(self).get(name), Observable) and is_built_in(type(self)):
            raise AttributeError(f"{type(self).__name__}.{name} is an output: subscribe to it, or route it")
        for low, high in self._ranges:
            if name in (low, high):
                limits = {low: getattr(self, low), high: getattr(self, high), name: value}
                if all(isinstance(limit, Real) for limit in limits.values()) and limits[low] > limits[high]:
                    raise ValueError(f"{low} ({limits[low]}) must not be above {high} ({limits[high]})")
        super().__setattr__(name, value)

    def _stop(self) -> None:
        """Give up whatever is under way."""


def fresh_copy(behavior: B, memo: dict[int, Any], translate: Callable[[Any], Any] = lambda value: value) -> B:
    """An idle, unattached behavior with the same settings, each of which goes through `translate`.

    Only its constructor knows what idle means, so that is called again. The copy then takes the present value of
    each field, of each attribute that is named like a parameter of the constructor, and of each public one that the
    constructor did not make. It is put in `memo` before that, since two behaviors may name each other.
    """
    kind, state = type(behavior), vars(behavior)
    fields, parameters = field_names(kind), named_parameters(kind.__init__)
    args, keywords = state["_made_with"]
    keywords = {name: getattr(behavior, name) if name in fields else value for name, value in keywords.items()}
    twin = kind(*map(translate, args), **{name: translate(value) for name, value in keywords.items()})
    memo[id(behavior)] = twin
    later = {name for name in state.keys() - vars(twin).keys() if name[0] != "_"}
    settings = {*later, *parameters, *(f"_{name}" for name in (*fields, *parameters))} - {"_node"}
    vars(twin).update({name: translate(value) for name, value in state.items() if name in settings})
    return twin


def is_working(behavior: Behavior) -> bool:
    """Whether it is enabled and attached."""
    return behavior.enabled and behavior.node is not None


def _tell_app(node: Node, is_active: bool) -> None:
    """A sleeping app wakes and looks again under a resting mouse. It ends what an inactive behavior was doing."""
    node._changed(Affects.HITS if is_active else Affects.HITS | Affects.PRESENCE)  # noqa: SLF001
