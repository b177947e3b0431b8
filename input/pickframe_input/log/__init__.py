"""Input logs: JSON Lines that replay to the same events. See docs/log-format.md."""
