"""X3D's sensors. They watch the pointer or the keyboard and emit what they see; a route makes it move things."""
