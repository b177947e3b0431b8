"""Recordings of real touchscreens and pens, as `evemu-record` writes them. See docs/log-format.md."""
