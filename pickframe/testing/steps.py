"""`Driver` calls as values, and writing them as a pytest module."""

import inspect
import keyword
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pickframe_common.types import Vec2

from .building import BuildError
from .driver import Driver

_WIDTH = 116  # characters of a line within a test


@dataclass(frozen=True)
class Step:
    """One call of a `Driver` method, with plain values only. As a string, it is that call's code.

    An argument may be another step, for its result. With a `body`, the call opens a `with` block of those steps.
    """

    action: str
    arguments: tuple[Any, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    body: tuple["Step", ...] = ()

    def __str__(self) -> str:
        call = f"driver.{self.action}({', '.join(self._parts())})"
        return "\n    ".join([f"with {call}:", *map(str, self.body)]) if self.body else call

    def lines(self) -> list[str]:
        """Its code, with an argument a line if it is long."""
        if self.body or len(str(self)) <= _WIDTH:
            return str(self).split("\n")
        lines = [line for part in self._parts() for line in _wrapped(f"{part},")]
        return [f"driver.{self.action}(", *(f"    {line}" for line in lines), ")"]

    def run(self, driver: Driver) -> Any:
        arguments = (each.run(driver) if isinstance(each, Step) else each for each in self.arguments)
        result = getattr(driver, self.action)(*arguments, **self.options)
        if self.body:
            with result:
                for step in self.body:
                    step.run(driver)
        return result

    def _parts(self) -> list[str]:
        return [*map(literal, self.arguments), *(f"{name}={literal(value)}" for name, value in self.options.items())]


def _wrapped(argument: str) -> list[str]:
    """Only one without text is broken, since a break could fall within a string."""
    if "'" in argument or '"' in argument:
        return [argument]
    pairs = argument.replace(", ", ",_").replace("),_", "), ")  # so that no break falls within a pair
    lines = textwrap.wrap(pairs, _WIDTH - 4, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False)
    return [line.replace(",_", ", ") for line in lines]


def literal(value: object) -> str:
    """The code for a plain value. Text stays one string on one line, whatever it holds."""
    if isinstance(value, str):
        code = str.__repr__(value)
        return code if '"' in value else f'"{code[1:-1]}"'
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


class PytestModule:
    """A test file that is yet to be written. It imports each of `functions` under its key, one of which is "build".

    What would keep it from being written is refused at once, before any long run.
    """

    def __init__(self, path: str | os.PathLike[str], functions: Mapping[str, Callable[..., object]]) -> None:
        self.path = Path(path).resolve()
        if self.path.exists():
            raise FileExistsError(f"{path} already exists: write the test to another file")
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"cannot write {path}: there is no folder {self.path.parent}")
        origins = {alias: _origin(function) for alias, function in functions.items()}
        folders = dict.fromkeys(folder for folder, _, _ in origins.values() if not self._finds(folder))
        self._imports = ["import sys", "from pathlib import Path", ""] if folders else []
        for folder in folders:
            way = Path(os.path.relpath(folder, self.path.parent)).as_posix()
            self._imports += [f"sys.path.insert(0, str(Path(__file__).parent / {literal(way)}))", ""]
        self._imports += [_import_line(module, name, alias) for alias, (_, module, name) in origins.items()]

    def write(self, name: str, summary: str, size: Vec2, body: Iterable[Step | str], pixel_ratio: float = 1) -> None:
        """Write one test, called `name`. A string in `body` is a line of code, which may use `driver`."""
        ratio = f", pixel_ratio={literal(pixel_ratio)}" if pixel_ratio != 1 else ""
        lines = [f"driver = pickframe_driver(build, size={literal(size)}{ratio})"]
        lines += [line for each in body for line in (each.lines() if isinstance(each, Step) else [each])]
        test = [f"def {name}(pickframe_driver):", *(f"    {line}".rstrip() for line in lines)]
        with self.path.open("x", encoding="utf-8") as file:
            print(f"# {' '.join(summary.split())}", "", *self._imports, "", "", *test, sep="\n", file=file)

    def _finds(self, folder: Path) -> bool:
        """Whether pytest imports from a folder without being told."""
        is_beside = folder == self.path.parent and not (folder / "__init__.py").exists()
        return is_beside or folder.name in ("site-packages", "dist-packages")


def _origin(function: Callable[..., object]) -> tuple[Path, str, str]:
    """The folder to import from, the module, and the function's name in it."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    name = next((name for name, value in names.items() if value is function), None)
    if name is None or "__file__" not in names:
        raise BuildError(f"a test cannot import {function!r}: define it as a function at the top level of a file")
    file = Path(names["__file__"]).resolve()
    module = names["__spec__"].name if names.get("__spec__") else file.stem  # a script has no spec
    return file.parents[module.count(".") + (file.stem == "__init__")], module, name


def _import_line(module: str, name: str, alias: str) -> str:
    if all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")):
        return f"from {module} import {name}" + (f" as {alias}" if name != alias else "")
    return f"from importlib import import_module\n\n{alias} = import_module({literal(module)}).{name}"
