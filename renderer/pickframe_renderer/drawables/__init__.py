"""What can be drawn, each kind in a module of its own, and the table with a row for each node."""
