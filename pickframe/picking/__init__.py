"""From positions on the screen to nodes, by way of the ID pass."""
