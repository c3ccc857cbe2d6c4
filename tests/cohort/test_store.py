import shutil
from types import SimpleNamespace

import anndata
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


def test_where_a_table_lies_decides_no_study(kit, runs):
    adata = kit.counts()
    table = pd.DataFrame({"donor": "P1", "part": ["tumour", "normal"] * 15}, adata.obs_names.rename("cell"))
    table.to_csv(first := kit.folder() / "cells.csv")
    shared = {"path": kit.write(adata, "csr.h5ad"), "patient_column": "donor", "keep_column": "part"}
    tumour, normal = (shared | {"tissue": part, "keep_values": part} for part in ("tumour", "normal"))
    together, _ = runs.again(tumour | {"metadata": first}, normal | {"metadata": first})
    apart = tumour | {"metadata": first}, normal | {"metadata": shutil.copy(first, kit.folder())}
    assert together.cells["study"].nunique() == 1
    assert_like_a_fresh_one(kit, together, *apart)


def test_a_renamed_layer_of_a_zarr_store_is_noticed(kit, runs):
    adata = kit.counts()
    adata.layers["counts"] = 2 * adata.X
    with anndata.settings.override(zarr_write_format=2):
        entry = {"path": kit.write(adata, "store.zarr")}
    (entry["path"] / ".zmetadata").unlink()  # most writers leave this list of names out
    assert runs.again(entry)[0].datasets["layer"].item() == "counts"
    (entry["path"] / "layers/counts").rename(entry["path"] / "layers/doubled")
    assert runs.again(entry)[0].datasets["layer"].item() == "X"


def test_a_note_follows_a_renamed_matrix_within_a_folder(kit, runs):
    entry = {"path": kit.folder()}
    matrix = kit.write(kit.counts(), "tenx.h5").rename(entry["path"] / "filtered_feature_bc_matrix.h5")
    runs.again(entry)
    matrix.rename(matrix.with_name("GeneFull_matrix.h5"))
    assert "`member` chooses another" in runs.again(entry)[0].datasets["notes"].item()


def test_a_note_follows_a_renamed_folder_above_the_dataset(kit, runs):
    def notes(folder):
        return runs.again({"path": folder / "filtered"})[0].datasets["notes"].item()

    folder = kit.triplet(kit.counts(), kit.folder() / "GeneFull/filtered").parent
    assert "introns" in notes(folder)
    assert "introns" not in notes(folder.rename(folder.with_name("Gene")))


def test_a_change_behind_a_link_in_a_zarr_store_is_noticed(kit, runs):
    entry, elsewhere = {"path": kit.write(adata := kit.counts(), "store.zarr")}, kit.folder() / "X"
    (entry["path"] / "X").symlink_to((entry["path"] / "X").rename(elsewhere))
    runs.again(entry)
    adata.X *= 2
    shutil.copytree(kit.write(adata, "store.zarr") / "X", elsewhere, dirs_exist_ok=True)
    assert_like_a_fresh_one(kit, runs.again(entry)[0], entry)


@pytest.mark.parametrize(("matrix", "has_other_table"), [("store.zarr", False), ("csr.h5ad", True)])
def test_a_changed_table_beside_the_matrix_is_noticed(kit, runs, matrix, has_other_table):
    path = kit.write(adata := kit.counts(), matrix)
    entry = {"path": path, "metadata_member": "cells.csv", "patient_column": "donor"}
    if has_other_table:
        entry["metadata"] = kit.folder() / "other.csv"
        entry["metadata"].write_text("cell,donor\n")
    for donor in ("P1", "P2"):
        pd.DataFrame({"donor": donor}, adata.obs_names.rename("cell")).to_csv(path.with_name("cells.csv"))
        assert set(runs.again(entry)[0].cells["patient"]) == {donor}


def test_a_column_in_memory_that_changes_its_type_is_noticed(kit, runs):
    adata = kit.counts()
    for kind, labels in ((int, {"0", "1"}), (bool, {"False", "True"})):
        adata.obs["type"] = (np.arange(adata.n_obs) % 2).astype(kind)
        assert set(runs.again({"data": adata, "cell_type_column": "type"})[0].cells["cell_type"]) == labels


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
