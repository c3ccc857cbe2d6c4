"""Run by test_process.py: makes a user's calls, and prints what each changed in the process."""

import gc
import json
import logging
import os
import random
import signal
import sys
import warnings
from pathlib import Path

import anndata
import matplotlib
import numpy as np
import pandas as pd
import pyarrow
from threadpoolctl import threadpool_info

PANDAS_OPTIONS = ["mode.string_storage", "display.max_rows"]
if pd.__version__ < "3":  # later versions warn of it
    PANDAS_OPTIONS.append("mode.chained_assignment")


def state():
    loggers = {"root": logging.root, **logging.root.manager.loggerDict}
    pools = threadpool_info()
    return {
        "warnings": list(warnings.filters),
        "environment": dict(os.environ),
        "random": random.getstate(),
        "numpy": (repr(np.random.get_state()), np.geterr(), np.get_printoptions()),  # noqa: NPY002
        "pandas": [pd.get_option(name) for name in PANDAS_OPTIONS],
        # A library that a call loads, such as faiss's OpenMP, must be left with the user's count too.
        "OpenMP": {pool["num_threads"] for pool in pools if pool["user_api"] == "openmp"} - {3},
        "BLAS": {pool["filepath"]: pool["num_threads"] for pool in pools if pool["filepath"] in FIRST_POOLS},
        "pyarrow": (pyarrow.cpu_count(), pyarrow.io_thread_count()),
        "TensorFlow": {"tensorflow", "keras"} & set(sys.modules),
        "matplotlib": repr(dict.items(matplotlib.rcParams)),
        "logging": {name: each.level for name, each in loggers.items() if getattr(each, "level", 0)},
        "handlers": list(logging.root.handlers),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "signals": signal.getsignal(signal.SIGINT),
        "streams": (sys.stdout, sys.stderr, Path.cwd()),
    }


def watched(name, call):
    before = state()
    result = call()
    changes[name] = [part for part, now in state().items() if now != before[part]]
    return result


def refused(call):
    try:
        call()
    except ValueError:
        return
    raise AssertionError("it was accepted")


FIRST_POOLS = {pool["filepath"] for pool in threadpool_info()}
changes, folder = {}, Path(sys.argv[1])
matplotlib.rcParams["font.size"] = 17
pancan = watched("import", lambda: __import__("pancan"))
adata = watched("demo_cells", lambda: pancan.demo_cells())
adata[adata.obs["study"] == "breast_A"].write_h5ad(folder / "cells.h5ad")
adata = anndata.read_h5ad(folder / "cells.h5ad")
design = {"cancer": "breast", "patient_column": "patient", "tissue_column": "tissue"}
cells = watched("annotate_cells", lambda: pancan.annotate_cells(adata, **design))
watched("add_to", lambda: cells.add_to(adata))
watched("expression", lambda: cells.expression("ERBB2"))
watched("find_markers", lambda: pancan.find_markers(cells))
watched("compare_cells", lambda: pancan.compare_cells(cells, population="myeloid"))
watched("plot", lambda: pancan.plot.clusters(cells))
watched("refused", lambda: refused(lambda: pancan.annotate_cells(adata, cancer="breast", layer="absent")))
entry = {"name": "one", "path": folder / "cells.h5ad", **design}
watched("run", lambda: pancan.run([entry], folder / "run", {"threads": 1}))  # so that it draws here
watched("explain_gene", lambda: pancan.explain_gene(folder / "run", "ERBB2"))
watched("enrich_genes", lambda: pancan.enrich_genes(["MCM2", "MCM3", "PCNA"]))
print(json.dumps(changes))
