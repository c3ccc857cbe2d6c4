"""Lineages, copy number and malignant calls."""
