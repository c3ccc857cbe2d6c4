"""Packaged knowledge: genes, GO, cancer genes, exclusions and normal tissue."""
