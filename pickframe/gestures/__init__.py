"""Who gets a pointer or a key: the arena, the recognizers that compete in it, and the keyboard focus."""
