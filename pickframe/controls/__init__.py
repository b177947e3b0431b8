"""What gestures drive: manipulators, camera controls and routes."""
