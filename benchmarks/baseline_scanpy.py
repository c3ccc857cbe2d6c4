"""The script that an analyst would write for part of pancan's job. Usage: FOLDER_OF_H5AD OUT_PNG"""

import sys
from pathlib import Path

import anndata
import harmonypy
import numpy as np
import scanpy as sc

folder, figure = map(Path, sys.argv[1:])
data = anndata.concat(
    {path.stem: sc.read_h5ad(path) for path in sorted(folder.glob("*.h5ad"))},
    label="sample",
    index_unique="-",
)
sc.pp.filter_cells(data, min_genes=200)
sc.pp.filter_genes(data, min_cells=3)
sc.pp.normalize_total(data, target_sum=1e4)
sc.pp.log1p(data)
sc.pp.highly_variable_genes(data, n_top_genes=2000)
scaled = data[:, data.var["highly_variable"]].copy()
sc.pp.scale(scaled, max_value=10)
sc.pp.pca(scaled, n_comps=30)
data.obsm["X_harmony"] = harmonypy.run_harmony(scaled.obsm["X_pca"], data.obs, "sample", verbose=False).Z_corr
del scaled
sc.pp.neighbors(data, use_rep="X_harmony")
sc.tl.leiden(data, flavor="igraph", n_iterations=2)
sc.tl.umap(data, init_pos="random")  # the spectral start can take ten minutes on resampled cells
top = data[:, np.argsort(-np.ravel(data.X.mean(axis=0)))[:3000]].copy()
sc.tl.rank_genes_groups(top, "leiden", method="wilcoxon")
sc.pl.umap(data, color="leiden", return_fig=True).savefig(figure)
