"""X3D's routes."""

from typing import Any

from reactivex import Observable, abc
from reactivex.disposable import CompositeDisposable

from pickframe.events.cascade import deliver_once


def route(source: Observable[Any], target: object, field: str) -> abc.DisposableBase:
    """Set a field of `target` to each value of `source`, until the result is disposed.

    Fields are set once everything else that an input causes has run. A route carries one value, the latest,
    for each input, so routes that form a loop come to an end.
    """
    if not isinstance(source, abc.ObservableBase):
        raise TypeError(f"source must be an observable, such as sensor.translation_changed, not {source!r}")
    declared = getattr(type(target), field, None)
    if isinstance(declared, property):
        settable = declared.fset is not None
    else:
        settable = hasattr(declared, "__set__") or (hasattr(target, field) and not callable(getattr(target, field)))
    if not settable or field.startswith("_"):
        raise ValueError(f"{target!r} has no field {field!r} that can be set")
    link = CompositeDisposable()

    def assign(value: object) -> None:
        if not link.is_disposed:
            setattr(target, field, value)

    link.add(source.subscribe(lambda value: deliver_once(assign, assign, value)))
    return link
