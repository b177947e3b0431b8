"""Refusing a misspelt attribute or keyword, and naming the one that was probably meant."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

F = TypeVar("F", bound=Callable[..., None])


def is_built_in(kind: type) -> bool:
    """Whether a class is one of pickframe's own, and not a user's subclass."""
    return kind.__module__.partition(".")[0] in ("pickframe", "pickframe_renderer")


class Hints(NamedTuple):
    """What a `Strict` class adds to its near matches."""

    misnomers: Mapping[str, str] = {}
    """What other libraries call an attribute, and our name for it."""
    parts: Mapping[str, type] = {}
    """The attributes whose own attributes may be looked for here by mistake, with their classes."""
    advice: str = ""
    """Where a user's own values can go instead."""


class Strict:
    """Refuses to take a public attribute that its class does not declare. A user's subclass takes any.

    A class declares one with a field, a property, a default or an annotation.
    """

    __slots__ = ()

    _name_hints: ClassVar[Hints] = Hints()
    _strict_names: ClassVar[frozenset[str]] = frozenset()  # empty for a user's class
    _strict_setters: ClassVar[Mapping[str, Callable[[Any, Any], None]]] = {}  # calling one directly pays for the check
    _is_building = False  # while this holds, setting an attribute declares it for this object

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if is_built_in(cls):
            for name in vars(cls).get("_name_hints", Hints()).misnomers:
                setattr(cls, name, _Misnomer(name))
        members = _declared_members(cls) if is_built_in(cls) else {}
        cls._strict_names = frozenset(members)
        cls._strict_setters = {name: member.__set__ for name, member in members.items() if hasattr(member, "__set__")}

    if not TYPE_CHECKING:  # a type checker that saw this would accept any name

        def __setattr__(self, name, value):
            if setter := self._strict_setters.get(name):
                setter(self, value)
            else:
                if self._strict_names and not name.startswith("_") and name not in self._strict_names:
                    self._check_undeclared(name, value)
                super().__setattr__(name, value)

    def _check_undeclared(self, name: str, value: object) -> None:
        kind = type(self)
        if inspect.isroutine(getattr(kind, name, None)):
            if not callable(value):  # a test may well replace a method with a mock
                raise AttributeError(f"{kind.__name__}.{name} is a method: call it, as in {name}(...)")
        elif not self._is_building and name not in (own := getattr(self, "__dict__", ())):
            raise AttributeError(_complaint(kind, name, {*self._strict_names, *own}))


class _Misnomer:
    """Gives the hint when another library's name is read. An attribute of a user's subclass hides it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type[Strict]) -> Any:
        raise AttributeError(_complaint(owner, self._name, ()))


def named_parameters(method: Callable[..., Any]) -> list[str]:
    """The names of a method's parameters, other than `self`, `*args` and `**keywords`."""
    parameters = list(inspect.signature(method).parameters.values())[1:]
    return [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def keyword_error(kind: type[Strict], name: str, keywords: Iterable[str]) -> TypeError:
    """The error for a keyword that is neither one of these nor a parameter of the class's constructor."""
    return TypeError(_complaint(kind, name, {*keywords, *named_parameters(kind.__init__)} - {name}))


def field_error(target: object, name: str) -> TypeError:
    """The error for a field that an object of any class lacks, with the hints that setting it on a `Strict` gives."""
    return TypeError(
        _complaint(type(target), name, {*_declared_members(type(target)), *getattr(target, "__dict__", ())})
    )


def hinting_keywords(constructor: F) -> F:
    """Make the constructor of a `Strict` class, which has no `**fields`, name the near match of an unknown keyword."""
    known = frozenset(named_parameters(constructor))

    @functools.wraps(constructor)
    def construct(self: Strict, *args: Any, **keywords: Any) -> None:
        for name in keywords:
            if name not in known:
                raise keyword_error(type(self), name, known)
        constructor(self, *args, **keywords)

    return cast("F", construct)


def declaring_attributes(constructor: F) -> F:
    """Let the constructor of a `Strict` class create public attributes that the class does not declare."""

    @functools.wraps(constructor)
    def construct(self: Any, *args: Any, **keywords: Any) -> None:
        was_building, self._is_building = self._is_building, True
        try:
            constructor(self, *args, **keywords)
        finally:
            self._is_building = was_building

    return cast("F", construct)


def _complaint(kind: type, name: str, known: Iterable[str]) -> str:
    """The message for an unknown name, with the nearest of those `known`, of its misnomers and of its parts' names."""
    misnomers, parts, advice = kind._name_hints if issubclass(kind, Strict) else Hints()  # noqa: SLF001
    own = {each: each for each in known if not each.startswith("_")}
    inner = {each: f"{part}.{each}" for part in parts for each in _declared_members(parts[part]) if each[0] != "_"}
    meanings = {**inner, **misnomers, **own}
    meant = [meanings[each] for each in difflib.get_close_matches(name.lower(), meanings, 1, 0.7)]
    meant += difflib.get_close_matches(name.lower(), own, 1, 0.85)  # `points.color` may also be `points.colors`
    guess = f": did you mean {' or '.join(map(repr, dict.fromkeys(meant)))}?" if meant else "."
    return f"{kind.__name__} has no field {name!r}{guess} {advice}".rstrip()


def _declared_members(kind: type) -> dict[str, Any]:
    """All but its methods and misnomers, by name. One that is only annotated is None."""
    members: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        annotated = {name: None for name in inspect.get_annotations(base) if not hasattr(base, name)}
        members |= annotated | dict(vars(base))
    refused = FunctionType, classmethod, staticmethod, _Misnomer
    return {name: member for name, member in members.items() if not isinstance(member, refused)}
