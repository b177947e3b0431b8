"""From a string to placed glyphs: fonts, shaping and line layout. It knows no GPU."""
