"""Dispatch: from picked input to events on nodes. Nothing here sees a GPU or the wall clock."""
