"""Culling, sorting and drawing a table of drawables: the colour pass, the ID pass and the ray cast."""
