"""Who gets a pointer: the arena, gestures of any number of fingers, and the sensors."""
