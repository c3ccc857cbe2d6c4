"""The scanpy baseline's steps in brisc (`pip install brisc`), without a figure. Usage: FOLDER_OF_H5AD"""

import sys
from pathlib import Path

from brisc import SingleCell, concat_obs

files = sorted(Path(sys.argv[1]).glob("*.h5ad"))
data = concat_obs(
    [SingleCell(path) for path in files],
    flexible=True,
    dataset_column="sample",
    dataset_labels=[path.stem for path in files],
)
data = data.qc(max_mito_fraction=None, min_genes=200, nonzero_MALAT1=False, allow_float=True)
data = data.hvg().normalize().pca(num_PCs=30).harmonize(batch_column="sample")
data = data.neighbors(PC_key="harmony").shared_neighbors().cluster().pacmap(PC_key="harmony")
data.find_markers("cluster")
