"""Plays animations and tweens on an app's clock."""
