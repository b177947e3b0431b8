"""File names for tests, whose own names may hold anything."""

import hashlib
import re

_LONGEST = 80


def file_name(text: str, identity: str | None = None) -> str:
    """Safe on any file system. If anything is lost, its case included, a digest of `identity` or the text follows."""
    safe = re.sub(r"[^a-z0-9_.-]+", "_", text.lower())[:_LONGEST]
    identity = identity or text
    digest = hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:10]
    return safe if safe == identity else f"{safe}-{digest}"
