"""From what was hit to the part of a model that a person would name."""

import pickframe as pf

LONGEST_NAME = 80  # in letters


def part_of(node: pf.Node) -> pf.Node:
    """A part of several materials is a named node that holds an unnamed mesh for each."""
    if not node.name and node.parent and node.parent.name:
        return node.parent
    return node


def name_of(node: pf.Node) -> str:
    """The nearest name at or above a node."""
    return next((each.name for each in pf.lineage(node) if each.name), "(no name)")


def shortened(name: str, letters: int = LONGEST_NAME) -> str:
    """A name from a file as one short line. It keeps both ends, since long names often differ only at one."""
    line = " ".join(name.split())
    half = letters // 2
    return line if len(line) <= letters else f"{line[:half]}…{line[-half:]}"
