"""The run folder: stage cache, atomic writes and provenance."""
