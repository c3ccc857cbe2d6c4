import json
import os
import subprocess
import sys

import pytest

from pancan.cluster.network.backend import load_keras
from pancan.cluster.network.process import in_training_process, start_training_process, stop_training_process
from pancan.errors import InputError


def test_a_users_keras_settings_change_nothing_and_tensorflow_is_silent(tissue, clustered, tmp_path):
    tissue.copy().write_h5ad(tmp_path / "in.h5ad")
    (tmp_path / "keras.json").write_text(json.dumps({"backend": "torch", "floatx": "float16"}))
    script = (
        "import os, sys, anndata; from pancan.cluster.api import cluster;"
        "cells = cluster(anndata.read_h5ad(sys.argv[1]), batch_key='batch').cells;"
        "print(os.environ['KERAS_HOME'] == sys.argv[2], *cells['cluster'])"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "in.h5ad", tmp_path],
        env=environment | {"KERAS_HOME": str(tmp_path), "KERAS_BACKEND": "torch"},
        capture_output=True,
        text=True,
    )
    assert done.stderr == ""
    assert done.stdout.split() == ["True", *map(str, clustered.cells["cluster"])]


def test_a_process_that_set_keras_up_otherwise_is_told(monkeypatch):
    monkeypatch.setattr(load_keras().config, "floatx", lambda: "float16")
    with pytest.raises(InputError, match="already loaded for tensorflow and float16"):
        load_keras()


def test_the_training_process_loads_no_library_that_training_does_not_need():
    stop_training_process()
    start_training_process()
    loaded = in_training_process(lambda: {name for name, module in sys.modules.items() if module})
    assert "keras" in loaded and not loaded & {"matplotlib", "pandas", "sklearn", "scipy"}
