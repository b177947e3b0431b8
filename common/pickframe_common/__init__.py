"""What every other package needs: checks of users' values, checked fields, and the names of common types."""
