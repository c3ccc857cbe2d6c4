"""Over-representation and ranked enrichment."""
