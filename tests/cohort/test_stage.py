import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import read_manifest
from pancan.cohort.result import Cohort
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import integrate
from pancan.core.workers import Workers, start_workers
from pancan.errors import InputError
from pancan.runs.records import load_record, save_record


class PicklingPool(ThreadPoolExecutor):
    """Sends tasks and results through pickle, as a cluster does, and runs each task twice."""

    def submit(self, task, item):
        def twice(sent):
            task, item = pickle.loads(sent)
            task(item)
            return pickle.loads(pickle.dumps(task(item)))

        return super().submit(twice, pickle.dumps((task, item)))


def fingerprint_of(manifest):
    with start_workers(1) as workers:
        return json.dumps(fingerprint(manifest, workers))


def test_every_format_gives_the_same_shards_on_a_cluster(kit, any_format, small_blocks, tmp_path):
    adata = kit.counts()[:, ::-1].copy()
    manifest = kit.manifest({"path": kit.write(adata, any_format)})
    with PicklingPool(3) as pool:
        workers = Workers(pool, 3)
        cohort = integrate(
            manifest, fingerprint(manifest, workers), QCSettings(), workers=workers, folder=tmp_path
        )
    expected = kit.integrate({"data": adata}, threads=1)
    assert len(cohort.shards) > 3
    assert [shard.path.read_bytes() for shard in cohort.shards] == [
        shard.path.read_bytes() for shard in expected.shards
    ]
    assert kit.values(cohort).to_dict() == adata.to_df().to_dict()


@settings(max_examples=12)
@given(st.data(), st.integers(0, 1_000))
def test_the_order_of_genes_and_cells_does_not_matter(kit, data, seed):
    adata, rng = kit.counts(seed=seed), np.random.default_rng(seed)
    shuffled = adata[rng.permutation(adata.n_obs)][:, rng.permutation(adata.n_vars)]
    cohort = kit.integrate({"path": kit.write(shuffled, data.draw(st.sampled_from(kit.formats)))})
    assert kit.values(cohort).to_dict() == adata.to_df().to_dict()
    assert list(cohort.cells["total"]) == list(shuffled.to_df().sum(axis=1))


def test_shards_are_bounded(kit):
    cohort = kit.integrate({"data": kit.counts(10_100)})
    assert [len(shard.stored_rows) <= 5_000 for shard in cohort.shards] == [True] * 3


def test_a_saved_cohort_can_move_and_its_names_steer_no_path(kit, tmp_path):
    adata = kit.counts()
    cohort = kit.integrate({"name": "../../x", "path": kit.write(adata, "csr.h5ad")})
    save_record(cohort, cohort.folder)
    moved = load_record(Cohort, cohort.folder.rename(tmp_path / "moved"))
    np.testing.assert_array_equal(kit.values(moved), adata.to_df())
    assert [shard.path.parents[1] for shard in moved.shards] == [moved.folder / "shards"]
    assert moved.datasets.at["../../x", "path"] == "csr.h5ad"


@pytest.mark.parametrize("changed", ["x/matrix.mtx", "x/features.tsv", "x/barcodes.tsv", "cells.csv"])
def test_the_fingerprint_follows_content_and_not_place(kit, tmp_path, changed):
    home = kit.folder()
    kit.triplet(kit.counts(), home / "x")
    (home / "cells.csv").write_text("cell,type\na,b\n")
    (home / "sheet.csv").write_text("name,path,metadata,cancer\na,x,cells.csv,lung\n")
    before = fingerprint_of(read_manifest(home / "sheet.csv"))
    moved = read_manifest(shutil.move(home, tmp_path / "moved") / "sheet.csv")
    assert fingerprint_of(moved) == before
    path = tmp_path / "moved" / changed
    times = path.stat()
    path.write_bytes(path.read_bytes()[:-2] + b"~\n")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert fingerprint_of(moved) != before


def test_the_fingerprint_follows_objects_in_memory(kit):
    adata = kit.counts()
    manifest = kit.manifest({"data": adata})
    seen = [fingerprint_of(manifest), fingerprint_of(manifest)]
    adata.X.data[0] += 1
    seen.append(fingerprint_of(manifest))
    adata.obs["patient"] = "a"
    seen.append(fingerprint_of(manifest))
    for place in (0, 1):
        adata.obsm["spatial"] = np.full((adata.n_obs, 2), place)
        seen.append(fingerprint_of(manifest))
    for shade in (0, 1):
        picture = {"images": {"lowres": np.full((4, 4), shade)}, "scalefactors": {"tissue_lowres_scalef": 1}}
        adata.uns["spatial"] = {"section": picture}
        seen.append(fingerprint_of(manifest))
    assert len(set(seen)) == len(seen) - 1


def test_a_local_file_is_held_to_its_checksum(kit):
    with pytest.raises(InputError, match="not the manifest's 0000"):
        kit.integrate({"path": kit.write(kit.counts(), "csr.h5ad"), "sha256": "0" * 64})


def test_cheap_problems_come_at_once_before_any_text_matrix_is_read(kit, monkeypatch):
    monkeypatch.setattr(
        "pancan.cohort.loading.read_text_matrix", lambda *_: pytest.fail("read a text matrix")
    )
    adata = kit.counts()
    adata.obs["patient"] = adata.obs["tissue"] = "x"
    with pytest.raises(InputError) as error:
        kit.integrate(
            {"path": "absent.h5ad", "metadata": "absent.csv"},
            {"path": kit.write(adata, "csr.h5ad"), "patient_column": "patinet", "tissue_column": "tisue"},
            {"path": kit.write(adata, "cells_down.csv"), "batch_column": "run"},
        )
    causes = [
        "absent.h5ad: no such",
        "absent.csv: no such",
        "mean 'patient'",
        "mean 'tissue'",
        "called 'run'",
    ]
    lines = str(error.value).splitlines()
    assert [cause in line for cause, line in zip(causes, lines, strict=True)] == [True] * 5


def test_the_real_cohort(kit, shared_data):
    cohort = kit.run(read_manifest(shared_data / "tumours/cohort.yaml"))
    datasets, cells = cohort.datasets, cohort.cells
    not_counts = datasets.query("values != 'counts'").set_index("entry")["values"].to_dict()
    assert not_counts == {"brain_tirosh": "TPM-like", "lung_kim": "log2", "lung_zilionis": "log1p"}
    assert (
        datasets["cells_read"] - datasets.filter(like="removed").sum(axis=1) == datasets["cells_kept"]
    ).all()
    assert not datasets["removed_copies"].any()
    assert cells["patient"].nunique() == 37
    passed = datasets["cells_kept"] / (datasets["cells_read"] - datasets["removed_by_manifest"])
    assert passed.drop("breast_idc").min() > 0.95  # that one is not cleaned of dead cells
    renamed = pd.Series(cohort.measured[:, cohort.genes.index("ATP5F1B")], datasets.index)  # ATP5B in most
    assert list(renamed.index[~renamed]) == ["colorectal_crc04", "colorectal_crc10"]
    for name, file in (
        ("breast_wu", "breast_wu2021"),
        ("aml_vangalen", "aml_vangalen2019"),
        ("lung_kim", "lung_kim2020"),
    ):
        given = anndata.read_h5ad(shared_data / f"tumours/{file}.h5ad", backed="r").obs["cell_type"]
        kept = pd.Series(given.index.isin(cells["cell"][cells["dataset"] == name]), given.index)
        assert kept.groupby(given, observed=True).mean().min() > 0.95
