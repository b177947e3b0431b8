"""Checks by other drivers, compilers, browsers and platforms than those that the rest of the tests use."""
