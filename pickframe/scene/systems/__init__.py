"""The kinds of node state that a tree keeps up to date."""
