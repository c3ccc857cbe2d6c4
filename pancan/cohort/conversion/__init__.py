"""From an opened dataset to its folder in the store."""
