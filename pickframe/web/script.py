"""The browser's script, which is put together from the files in `js`."""

from importlib.resources import files
from typing import Literal

_SHARED = "reports", "frames", "notices", "pointers", "keys", "viewer"


def script_for(host: Literal["page", "widget"]) -> str:
    """One JavaScript module, since neither the page nor a widget can fetch a second file."""
    return "\n".join(files(__package__).joinpath("js", f"{name}.js").read_text("utf-8") for name in (*_SHARED, host))
