"""Print figures, drawn with matplotlib."""
