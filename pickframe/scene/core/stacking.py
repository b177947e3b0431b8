"""The order in which layered rows are drawn, which is that of the tree."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.table import RowTable


def restack(table: RowTable, parent: Array, arrival: Array) -> None:
    """Number the layered rows in tree order, visiting only them and their ancestors. Siblings arrived in order."""
    table.needs_restack = False
    families: dict[int, list[int]] = {0: []}
    for row in table.layered:
        child = None
        while row not in families:
            families[row] = [] if child is None else [child]
            child, row = row, parent.item(row)
        if child is not None:
            families[row].append(child)
    order, stack = [], [0]
    while stack:
        if (row := stack.pop()) in table.layered:
            order.append(row)
        if families[row]:
            stack += sorted(families[row], key=arrival.item, reverse=True)
    # They trade the numbers they have, so that one which stops being layered ties with no other row.
    table.sequence[order] = np.sort(table.sequence[order])
