"""A scene in a browser tab or a notebook cell, with real fingers. Needs the extra `web`."""
