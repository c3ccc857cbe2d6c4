"""From a manifest and its files to quality-controlled shards in one gene namespace."""
