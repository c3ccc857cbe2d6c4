"""A simulated cohort with planted markers."""
