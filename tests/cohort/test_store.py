import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pancan.cohort import survey
from pancan.cohort.conversion import datasets as conversion
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import integrate
from pancan.cohort.store import DatasetStore
from pancan.core.workers import start_workers
from pancan.errors import InputError


@pytest.fixture
def entries(kit):
    """Four formats. One has annotations, and a cell that fails QC."""
    made = {}
    for seed, (name, file) in enumerate(
        zip("abcd", ["csr.h5ad", "tenx.h5", "cells_down.csv", "csr.h5ad"], strict=True)
    ):
        adata = kit.counts(seed=seed)
        adata.obs_names = [f"{name}-{cell}" for cell in adata.obs_names]
        adata.obs["score"] = np.arange(adata.n_obs) + seed
        adata.X.data[: adata.X.indptr[1]] = 0
        made[name] = {"name": name, "path": kit.write(adata, file)}
    return made


@pytest.fixture
def runs(kit, tmp_path, monkeypatch):
    """`again` makes a cohort with one lasting store, as a run does, and says which datasets it opened."""
    root, opened, real = tmp_path / "store", [], survey._open
    monkeypatch.setattr(survey, "_open", lambda entry, *rest: opened.append(entry.name) or real(entry, *rest))

    def again(*entries, code="", **qc):
        opened.clear()
        manifest, store, settings = kit.manifest(*entries), DatasetStore(root, code), QCSettings(**qc)
        with start_workers(2) as workers:
            inputs = fingerprint(manifest, workers, store.checksums)
            cohort = integrate(manifest, inputs, settings, workers=workers, folder=kit.folder(), store=store)
        store.keep_only(inputs, settings)
        assert store.holds(inputs, settings)
        return cohort, "".join(sorted(opened))

    return SimpleNamespace(again=again, root=root)


def assert_like_a_fresh_one(kit, cohort, *entries):
    fresh = kit.integrate(*entries)
    for table in (lambda c: c.cells, lambda c: c.datasets, lambda c: c.annotations(), kit.values):
        pd.testing.assert_frame_equal(table(cohort), table(fresh), check_exact=True)
    np.testing.assert_array_equal(cohort.measured, fresh.measured)
    assert cohort.assumptions == fresh.assumptions


@pytest.mark.parametrize(("later", "converted"), [("dabc", "d"), ("abdc", "d"), ("ac", ""), ("cba", "")])
def test_only_a_new_dataset_is_converted_wherever_it_stands(kit, entries, runs, later, converted):
    runs.again(*map(entries.get, "abc"))
    cohort, opened = runs.again(*map(entries.get, later))
    assert opened == converted
    assert_like_a_fresh_one(kit, cohort, *map(entries.get, later))
    assert len(list(runs.root.rglob("*.shard"))) == len(later)
    assert not list(cohort.folder.rglob("*.shard"))


def test_whatever_decides_a_conversion_repeats_it(kit, entries, runs):
    a, b = entries["a"], entries["b"]
    runs.again(a, b)
    assert runs.again(a | {"notes": "Checked."}, b, merge_same_tumour=False)[1] == ""
    assert runs.again(a | {"cancer": "breast"}, b)[1] == "a"
    runs.again(a, b)
    shutil.copy2(entries["d"]["path"], a["path"])
    cohort, opened = runs.again(a, b)
    assert opened == "a"
    assert_like_a_fresh_one(kit, cohort, a, b)
    assert runs.again(a, b, min_genes=5)[1] == runs.again(a, b, min_genes=5, code="newer")[1] == "ab"


def test_a_note_follows_a_renamed_table(kit, entries, runs, tmp_path):
    table = tmp_path / "old.csv"
    table.write_text(
        "cell,type\n" + "".join(f"{cell},T\n" for cell in runs.again(entries["a"])[0].cells["cell"])
    )
    runs.again(entries["a"] | {"metadata": table})
    cohort, _ = runs.again(entries["a"] | {"metadata": table.rename(tmp_path / "new.csv")})
    assert "no row in new.csv" in cohort.datasets.at["a", "notes"]


def test_a_copy_counts_once_its_original_is_gone(kit, entries, runs):
    copy = {"name": "copy", "path": shutil.copy(entries["a"]["path"], kit.folder())}
    assert list(runs.again(entries["a"], copy)[0].datasets.index) == ["a"]
    cohort, opened = runs.again(copy)
    assert opened == ""
    assert_like_a_fresh_one(kit, cohort, copy)


def test_stored_datasets_are_still_checked_against_each_other(kit, entries, runs):
    calls = {"malignant_column": "score", "malignant_values": ["0"]}
    runs.again(entries["a"] | calls, entries["d"] | calls)
    with pytest.raises(InputError, match="no cell has the value '0'"):
        runs.again(entries["d"] | calls)


@pytest.mark.parametrize("file", ["0000.shard", "cells.arrow", "inventory.json"])
def test_a_dataset_cut_short_is_converted_again(kit, entries, runs, file):
    cohort, _ = runs.again(entries["a"], entries["b"])
    damaged = cohort.shards[0].path.with_name(file)
    damaged.write_bytes(damaged.read_bytes()[:-9])
    cohort, opened = runs.again(entries["a"], entries["b"])
    assert opened == "a"
    assert_like_a_fresh_one(kit, cohort, entries["a"], entries["b"])


def test_an_interrupted_run_spares_the_last_one_and_keeps_what_it_finished(kit, entries, runs, monkeypatch):
    finished, _ = runs.again(entries["a"])
    before, keep = kit.values(finished), conversion.keep_cells

    def stop_at_c(opened, *rest):
        if opened.entry.name == "c":
            raise KeyboardInterrupt
        return keep(opened, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(conversion, "keep_cells", stop_at_c)
        runs.again(entries["b"], entries["c"])
    pd.testing.assert_frame_equal(kit.values(finished), before)
    cohort, opened = runs.again(entries["b"], entries["c"])
    assert opened == "c"
    assert_like_a_fresh_one(kit, cohort, entries["b"], entries["c"])


def test_a_file_that_changes_during_a_run_is_not_filed_under_its_old_content(kit, entries, runs):
    manifest, store = kit.manifest(entries["a"]), DatasetStore(runs.root)
    with start_workers(1) as workers:
        inputs = fingerprint(manifest, workers, store.checksums)
        shutil.copy(entries["d"]["path"], entries["a"]["path"])
        with pytest.raises(InputError, match="changed while it was read"):
            integrate(manifest, inputs, QCSettings(), workers=workers, folder=kit.folder(), store=store)
    assert not store.holds(inputs, QCSettings())
