"""Pan-cancer marker discovery from single-cell data."""

__version__ = "0.1.0"
