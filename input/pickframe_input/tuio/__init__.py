"""Fingers from touch tables and walls, by TUIO 1.1. Only `packets` needs python-osc."""
