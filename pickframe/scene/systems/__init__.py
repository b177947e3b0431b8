"""The kinds of node state that a tree keeps up to date, and the order in which their hooks run."""
