# Only spares work on a rerun: no later release reads it.
terms: {file: terms.parquet}
