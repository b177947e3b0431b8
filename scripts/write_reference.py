"""Write docs/reference.md from the public names' signatures and docstrings."""

import ast
import dataclasses
import inspect
import re
import textwrap
from enum import Enum
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np

import pickframe as pf
import pickframe.pygfx
import pickframe.qt
import pickframe.testing
import pickframe.web
from pickframe.scene.app_observable import AppObservable
from pickframe_common.fields import Field

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
PUBLIC = [
    (module, name)
    for module in (pf, pickframe.testing, pickframe.qt, pickframe.web, pickframe.pygfx)
    for name in module.__all__
]
CLASSES = {getattr(module, name) for module, name in PUBLIC}
# The bases whose docstrings are for those who work on pickframe.
INNER_BASES = {"Watched", "DrawableNode", "EventTarget", "Strict"}
INNER_BASES |= {"Aligned", "Bounded", "Turning", "Pinned", "ViewPlaced"}
NOT_MADE_BY_USERS = (
    pf.Source,
    pf.HostTile,
    pf.Camera,
    pf.Stats,
    pf.InputQueue,
    pf.Uniforms,
    pf.Fling,
    pf.Gesture,
    pickframe.pygfx.Bridge,
    pickframe.qt.Attachment,
)
QUEUE_MEMBERS = "push", "attach", "detach", "gate"  # the rest are the engine's


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    text = str(inspect.Signature(plain)).replace("=Ellipsis", "=...")
    return text.replace(repr(np.eye(4)), "np.eye(4)")


def one_line(text):
    return " ".join((text or "").split())


def plain_value(value):
    """Enum members as users write them."""
    return tuple(map(plain_value, value)) if isinstance(value, tuple) else getattr(value, "value", value)


def described_attributes(cls):
    """Attributes that a class declares or sets on `self`, with the string that follows each, if any."""
    source = textwrap.dedent(inspect.getsource(cls))
    body = ast.parse(source).body[0].body
    found = dict.fromkeys(re.findall(r"self\.([a-z]\w*)(?=(?:, self\.\w+)*(?::[^=\n]+)? = )", source), "")
    for statement, following in pairwise([*body, None]):
        if isinstance(statement, ast.AnnAssign) and dataclasses.is_dataclass(cls):
            is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            found[statement.target.id] = following.value.value if is_text else ""
    return found


def own_bases(cls):
    """The class, and those of its bases that have no entry of their own. A node's transform comes before its extras."""
    listed = {*CLASSES, AppObservable}  # the methods of that one are reactivex's
    bases = takewhile(lambda base: base not in listed and base.__module__.startswith("pickframe"), cls.__mro__[1:])
    return [cls, *sorted(bases, key=lambda base: base.__name__ != "TreeNode")]


def members(cls):
    described, fields, plain = {}, {}, {}
    for base in own_bases(cls):
        is_queue = base is pf.InputQueue
        for name, text in {} if is_queue else described_attributes(base).items():
            (described if text else plain).setdefault(name, text)
        for name, member in vars(base).items():
            if is_queue and name not in QUEUE_MEMBERS:
                continue
            if any(name in vars(seam) for seam in cls.__mro__[1:] if seam in (pf.Recognizer, pf.DragRecognizer)):
                continue
            if isinstance(member, classmethod) and name[0] != "_":
                described.setdefault(f"{cls.__name__}.{name}{signature(getattr(cls, name))}", member.__doc__)
            elif isinstance(member, Field):
                fields.setdefault(name, plain_value(member.default))
            elif inspect.isfunction(member) and not re.search("[A-Z]|^event$", name):  # not Qt's own handlers
                described.setdefault(name + signature(member), member.__doc__)
            elif isinstance(member, property) and member.__doc__:
                described.setdefault(name, member.__doc__)
            elif hasattr(member, "__set__"):
                plain.setdefault(name, "")
    if shown := [
        f"`{name}={format(default, 'g') if isinstance(default, float) else repr(default)}`"
        if not callable(default)
        else f"`{name}`"
        for name, default in fields.items()
    ]:
        yield f"- Fields: {', '.join(shown)}"
    if shown := [f"`{name}`" for name in plain if name[0] != "_" and name not in described and name not in fields]:
        yield f"- Attributes: {', '.join(shown)}"
    for name, text in described.items():
        if name[0] != "_":
            yield f"- `{name}`{': ' if text else ''}{one_line(text)}"


def entry(name, thing):
    yield f"### {name}"
    is_class = inspect.isclass(thing)
    if is_class and issubclass(thing, Enum):
        values = ", ".join(f'`"{member.value}"`' for member in thing)
        yield f"{one_line(thing.__doc__)} Its members are strings: {values}."
        return
    made_by_users = not is_class or (
        "__init__" in {member for base in thing.__mro__[:-1] for member in vars(base)}
        and not issubclass(thing, (BaseException, pf.Event, pf.Hit, pf.View, pf.Feed, pf.Contact, pf.Playing))
        and thing not in NOT_MADE_BY_USERS
    )
    bases = [base for base in thing.__mro__[1:] if base in CLASSES or base.__module__ == "builtins"] if is_class else []
    heading = [f"`{name}{signature(thing.__init__ if is_class else thing)}`"] if made_by_users else []
    heading += [f"Extends `{bases[0].__name__}`."] if bases and bases[0] is not object else []
    if heading:
        yield " ".join(heading)
    for base in own_bases(thing) if is_class else [thing]:
        if base.__doc__ and base.__name__ not in INNER_BASES:
            yield inspect.cleandoc(base.__doc__)
    if is_class and (lines := list(members(thing))):
        yield "\n".join(lines)


def rule_pages():
    for path in sorted(PAGE.with_suffix("").glob("*.md")):
        title = path.read_text("utf-8").splitlines()[0].removeprefix("# ")
        yield f"- [{title}](reference/{path.name})"


def page():
    parts = ["# Reference", "Every public name. `scripts/write_reference.py` writes this page from the docstrings."]
    parts += ["The rules and limits that span several names have pages of their own:", "\n".join(rule_pages())]
    for module in dict.fromkeys(module for module, _ in PUBLIC):
        parts.append(f"## {module.__name__}")
        for name in module.__all__:
            parts += entry(name, getattr(module, name))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
