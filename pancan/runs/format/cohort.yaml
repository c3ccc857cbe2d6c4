# Beside these lies annotations/ (each dataset's own, from format 2). Each cell's values are in shard_folder.
title: {file: title.json}
genes: {file: genes.json}
measured: {file: measured.npy}
datasets:
  file: datasets.parquet
  columns: >-
    path sha256 format values layer study cells_read cells_kept features genes_mapped mapping_rate
    median_genes median_total notes min_genes min_total max_mito_share removed_empty removed_other_species
    removed_few_genes removed_high_mito removed_by_manifest
  added: {platform: "", removed_copies: 0}
  copied: {entry: name}
cells:
  file: cells.parquet
  columns: >-
    cell dataset study cancer organ patient tissue batch cell_type supplied_call total genes_detected
    mito_share
  added: {platform: "", unit: cells, section: null, spatial_x: .nan, spatial_y: .nan}
placement:
  file: placement.parquet
  columns: shard row
shard_folder: {file: shard_folder.json, older: shards}
assumptions: {file: assumptions.json, older: []}
images: {file: images.parquet, columns: section jpeg width height scale, older: empty}
