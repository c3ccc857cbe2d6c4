"""From summed expression to ranked, filtered candidates."""
