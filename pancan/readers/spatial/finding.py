"""Which files beside a matrix hold its positions and pictures, also as GEO renames them."""

import re
from pathlib import Path

from pancan.readers.names import MARKET_NAME, listing
from pancan.readers.outputs import sample_of

# The end of each file's name. What comes before it names the sample.
_FILES = {
    "spots": r"tissue_positions(_list)?\.(csv|txt|parquet)",
    "centroids": r"cells\.(csv|parquet)",
    "scales": r"scalefactors(_json)?\.json",
    "hires": r"tissue_hires_image\.png",
    "lowres": r"tissue_lowres_image\.png",
}
_ANY_FILE = re.compile("|".join(_FILES.values()), re.IGNORECASE)
_MATRIX_NAME = re.compile(rf"\.h5(\.gz)?$|_matrix$|{MARKET_NAME.pattern}", re.IGNORECASE)


def section_files(matrix: Path) -> dict[str, Path]:
    """By their keys in `_FILES`. All slides share their barcodes, so only names tell whose a file is."""
    is_in_own_folder = MARKET_NAME.search(matrix.name) and _MATRIX_NAME.search(matrix.parent.name)
    matrix = matrix.parent if is_in_own_folder else matrix
    beside, own = listing(matrix.parent), sample_of(matrix.name)
    is_alone = all(sample_of(path.name) == own for path in beside if _MATRIX_NAME.search(path.name))
    inner = [path for folder in beside if folder.name.lower().endswith("spatial") for path in listing(folder)]
    files = {}
    for path in (path for path in [*beside, *inner] if _ANY_FILE.search(path.name)):
        name = path.relative_to(matrix.parent).as_posix().lower()
        for key, ending in _FILES.items():
            if match := re.fullmatch(rf"(.*?)(spatial[/_.])?{ending}(\.gz)?", name):
                sample = sample_of(match[1].replace("spatial/", "/"))
                if sample == own or (is_alone and not sample):
                    files[key] = path
    if "cell_feature_matrix" not in matrix.name:  # only Xenium's table of cells holds positions
        files.pop("centroids", None)
    return files if files.keys() & {"spots", "centroids"} else {}
