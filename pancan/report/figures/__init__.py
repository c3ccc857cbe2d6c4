"""Print figures, drawn with matplotlib and seaborn."""
