"""Setting the transforms of many nodes from arrays."""

from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import matrices

from .transforms import WIDTHS
from .tree import Tree, editing
from .tree_node import TreeNode

_TREE, _ROW = attrgetter("_tree"), attrgetter("_row")
_FEW = 16  # nodes of one tree; up to this many, setting each is quicker than arrays are
_SURELY_FINE = 1e-100, checks.MAGNITUDE / 4  # a value of a size outside these goes through its field's own check


def set_transforms(
    nodes: Iterable[TreeNode],
    translations: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    scales: ArrayLike | None = None,
) -> None:
    """Set the `translation`, `rotation` and `scale` of n nodes, as a loop over them would, but much more quickly.

    `translations` is (n, 3), `rotations` (n, 4), and `scales` (n, 3) or (n,). One value goes to all the nodes, and
    None leaves that field alone. If anything is refused, no node changes.
    """
    members, kinds = _checked_nodes(nodes)
    given = zip(WIDTHS, (translations, rotations, scales), strict=True)
    arrays = {field: _checked_values(field, values, len(members)) for field, values in given if values is not None}
    is_usual = all(map(_has_usual_transform, kinds))
    if not arrays or (is_usual and _set_in_one_tree(members, arrays)):
        return
    places: dict[Tree | None, list[int]] = {}
    for place, tree in enumerate(map(_TREE, members)):
        places.setdefault(tree, []).append(place)
    for tree, own in places.items():
        if tree:
            tree.guard.refuse_stranger(members[own[0]])
    if not is_usual:
        _set_or_undo(members, arrays)
        return
    for own in places.values():
        some, theirs = [members[place] for place in own], {field: array[own] for field, array in arrays.items()}
        if not _set_in_one_tree(some, theirs):
            for field, array in theirs.items():
                for node, value in zip(some, array.tolist(), strict=True):
                    setattr(node, field, value)


def _checked_nodes(nodes: Any) -> tuple[list[TreeNode], set[type[TreeNode]]]:
    """The nodes as a list, and their classes."""
    if not isinstance(nodes, Iterable):
        raise TypeError(f"nodes must be a sequence of nodes, not {type(nodes).__name__}")
    members = list(nodes)
    kinds = set(map(type, members))
    if not all(issubclass(kind, TreeNode) for kind in kinds):
        place = next(place for place, node in enumerate(members) if not issubclass(type(node), TreeNode))
        raise TypeError(f"nodes[{place}] must be a Node, not {type(members[place]).__name__}")
    return members, kinds


def _has_usual_transform(kind: type[TreeNode]) -> bool:
    """Whether setting the translation, rotation or scale of such a node runs no code of a subclass or a mixin."""
    others = (base for base in kind.__mro__ if base not in TreeNode.__mro__)
    return all(vars(base).keys().isdisjoint((*WIDTHS, "_set_field", "__setattr__")) for base in others)


def _checked_values(field: str, values: Any, count: int) -> Array:
    """A new (count, width) array of what the field would store."""
    name, width, check = f"{field}s", WIDTHS[field], getattr(TreeNode, field).check
    array = _numbers(values)
    if array is None and (isinstance(values, str) or not isinstance(values, Iterable)):
        return np.tile(check(name, values), (count, 1))
    if array is None:  # an iterator, or entries of mixed kinds, or one that is not numbers
        values = list(values)
        array = _numbers(values)
    if array is not None and (array.ndim == 0 or array.shape == (width,)):
        if field == "scale" and count == array.size == 3 and np.ptp(array):
            raise ValueError("scales of shape (3,) is ambiguous for three nodes: give (3, 1) or (3, 3)")
        return np.tile(check(name, array.tolist()), (count, 1))
    if len(values) != count:
        raise ValueError(f"{name} must be one {field}, or one for each of the {count} nodes, but has {len(values)}")
    if array is not None and field == "scale" and array.shape[1:] in ((), (1,)):
        array = array.reshape(-1, 1).repeat(3, axis=1)
    if array is None or array.shape[1:] != (width,):
        return np.array([check(f"{name}[{place}]", each) for place, each in enumerate(values)]).reshape(count, width)

    with np.errstate(all="ignore"):
        lengths = np.sqrt(matrices.dot(array, array))
    is_fine = lengths < _SURELY_FINE[1]
    if field == "rotation":
        is_fine &= lengths > _SURELY_FINE[0]
        array /= np.where(is_fine & (abs(lengths - 1) >= checks.UNIT_TOLERANCE), lengths, 1)[:, None]
    for place in np.flatnonzero(~is_fine).tolist():
        array[place] = check(f"{name}[{place}]", array[place].tolist())
    return array


def _numbers(values: Any) -> Array | None:
    """As a new float64 array, if they are numbers in rows of one length. A masked number is NaN."""
    with suppress(ValueError, TypeError):
        array = np.asanyarray(values)
        if array.dtype.kind in "biuf":
            return np.asarray(np.ma.filled(array.astype(np.float64, order="C"), np.nan))
    return None


def _set_in_one_tree(nodes: list[TreeNode], arrays: dict[str, Array]) -> bool:
    """Write to a tree's columns, if these are more than a few nodes and all in it. Says whether they are."""
    if len(nodes) <= _FEW or (tree := _TREE(nodes[0])) is None:
        return False
    with editing(nodes[0]):
        if list(map(_TREE, nodes)).count(tree) < len(nodes):
            return False
        rows = np.fromiter(map(_ROW, nodes), np.intp, len(nodes))
        for field, array in arrays.items():
            tree.transforms.write(rows, field, array)
    return True


def _set_or_undo(nodes: list[TreeNode], arrays: dict[str, Array]) -> None:
    """The loop itself, for nodes with setters of their own, which may read the other nodes and may refuse."""
    done: list[tuple[TreeNode, str, Any]] = []
    tuples = [map(tuple, array.tolist()) for array in arrays.values()]
    for place, (node, *values) in enumerate(zip(nodes, *tuples, strict=True)):
        for field, value in zip(arrays, values, strict=True):
            try:
                old = getattr(node, field)
                setattr(node, field, value)
            except Exception as error:
                error.add_note(f"nodes[{place}] refused {field}s[{place}]")
                for edit in reversed(done):
                    setattr(*edit)
                raise
            done.append((node, field, old))
