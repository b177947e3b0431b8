"""The demos. Each module's `build(app)` fills an empty app, using only the public API."""
