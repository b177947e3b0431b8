"""Recordings of real touchscreens, as `evemu-record` writes them. See docs/log-format.md."""
