"""The kinds of node that users make."""
