"""pancan from Python: the whole job, or one step on an AnnData."""
