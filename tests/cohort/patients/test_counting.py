import shutil

import anndata
import numpy as np
import pytest

from pancan.errors import InputError


def patients(cohort):
    return cohort.cells.groupby("patient", observed=True, sort=False).size().to_dict()


def test_copies_of_a_file_count_once(kit, tumour):
    first = kit.write(tumour(1, 12, depth=np.arange(12)), "csr.h5ad")
    paths = [shutil.copy(first, first.with_name(f"{name}.h5ad")) for name in "bc"]
    other = kit.write(tumour(2, 12, depth=-1), "csr.h5ad")
    cohort = kit.integrate(*({"path": path} for path in [first, *paths, other]))
    assert patients(cohort) == {"d0": 12, "d3": 12}
    assert list(cohort.datasets.index) == ["d0", "d3"]
    assert list(cohort.annotations()["depth"]) == [*range(12), *[-1] * 12]
    assert len(cohort.shards) == len(cohort.measured) == 2
    assert "Cells of d0 are there again in d1 and d2" in cohort.assumptions[0]


@pytest.mark.parametrize("keep_ids", [True, False])
@pytest.mark.parametrize("cells", [20, 200])
def test_an_atlas_adds_only_its_new_patients(kit, tumour, reprocessed, keep_ids, cells):
    ours = [tumour(number, cells) for number in (1, 2)]
    parts = [reprocessed(sample, keep_ids=keep_ids) for sample in [*ours, tumour(3, cells)]]
    atlas = anndata.concat(parts, label="donor", keys=["x", "y", "z"], index_unique="_")
    cohort = kit.integrate(
        *({"data": sample, "study": "A", "patient": f"P{number}"} for number, sample in enumerate(ours)),
        {"data": atlas, "study": "Atlas", "patient_column": "donor"},
    )
    assert patients(cohort) == {"P0": cells, "P1": cells, "z": 0.9 * cells}
    assert list(cohort.datasets["removed_copies"]) == [0, 0, 1.8 * cells]
    assert set(cohort.annotations()["donor"].dropna()) == {"z"}


def test_a_small_renamed_copy_within_a_study(kit, tumour):
    samples = {"a": tumour(1, 80), "b": tumour(1, 80)}
    samples["b"].obs_names = [f"cell{number}" for number in range(80)]
    cohort = kit.integrate(*({"data": samples[name], "patient": name, "study": "S"} for name in samples))
    assert patients(cohort) == {"a": 80}


def test_a_partial_copy_adds_its_other_cells_to_the_patient(kit, tumour):
    sample = tumour(1, 300)
    cohort = kit.integrate({"data": sample[:180].copy()}, {"data": sample[150:].copy(), "study": "B"})
    assert sorted(cohort.cells["cell"]) == sorted(sample.obs_names)
    assert (patients(cohort), set(cohort.cells["study"])) == ({"d0": 300}, {"d0"})


def test_a_pool_of_patients_does_not_join_them(kit, tumour):
    samples = [tumour(1, 40), tumour(2, 40)]
    cohort = kit.integrate(*({"data": sample} for sample in [anndata.concat(samples), *samples]))
    assert patients(cohort) == {"d1": 40, "d2": 40}


@pytest.mark.parametrize("labels", [{"tissue": "normal"}, {"cancer": "breast"}])
def test_a_copy_under_contrary_labels_stops_the_run(kit, tumour, labels):
    with pytest.raises(InputError, match=f"d0 and d1 hold the same cells, but their {next(iter(labels))}"):
        kit.integrate({"data": tumour(1, 30)}, {"data": tumour(1, 30)} | labels)


@pytest.mark.parametrize("numbered", [True, False])
def test_shared_ids_alone_make_no_copy(kit, tumour, numbered):
    """Sorted by depth, so that cells of one id are even alike in size."""
    samples = [tumour(number) for number in range(1, 4)]
    ids = [str(number) for number in range(200)] if numbered else samples[0].obs_names
    samples = [sample[np.argsort(sample.to_df().sum(axis=1))].copy() for sample in samples]
    for sample in samples:
        sample.obs_names = ids
    assert patients(kit.integrate(*({"data": sample} for sample in samples))) == dict.fromkeys(
        ["d0", "d1", "d2"], 200
    )


@pytest.mark.parametrize("labels", [{}, {"tissue": "normal"}])
def test_lanes_are_one_patient_whatever_their_mix_of_cells(kit, tumour, labels):
    lanes = [tumour(1, lane=lane, purity=purity) for lane, purity in enumerate((0.4, 0.7, 1))]
    entries = [{"data": sample} | labels for sample in [*lanes, tumour(2)]]
    cohort = kit.integrate(*entries)
    assert patients(cohort) == {"d0": 600, "d3": 200}
    assert list(cohort.datasets["study"]) == ["d0", "d0", "d0", "d3"]
    assert "count as one patient: d0, d1 and d2. If they are different people, turn" in cohort.assumptions[0]
    apart = kit.integrate(*entries, merge_same_tumour=False)
    assert (len(patients(apart)), "merge_same_tumour is off" in apart.assumptions[0]) == (4, True)


def test_lanes_are_one_patient_whatever_their_cancer_is_called(kit, tumour):
    lanes = ({"data": tumour(1, lane=lane), "cancer": name} for lane, name in enumerate(("breast", "TNBC")))
    cohort = kit.integrate(*lanes)
    assert (patients(cohort), set(cohort.cells["cancer"])) == ({"d0": 400}, {"breast"})


@pytest.mark.parametrize(
    ("column", "expected"), [("fraction", {"P1": 40}), ("study", {"P1 (d0)": 20, "P1 (d1)": 20})]
)
def test_a_name_is_one_person_in_all_parts_of_a_file_but_its_studies(kit, tumour, column, expected):
    path = kit.write(tumour(1, 40, donor="P1", **{column: ["a", "b"] * 20}), "csr.h5ad")
    parts = (
        {
            "path": path,
            "patient_column": "donor",
            "keep_column": column,
            "keep_values": part,
            "tissue": tissue,
        }
        for part, tissue in (("a", "tumour"), ("b", "normal"))
    )
    assert patients(kit.integrate(*parts)) == expected


def test_too_few_cells_to_tell_are_never_merged(kit, tumour):
    assert len(patients(kit.integrate(*({"data": tumour(1, 20, lane=lane)} for lane in range(3))))) == 3


def test_overruling_the_users_names_takes_more_cells(kit, tumour):
    def integrate(cells, names):
        return kit.integrate(
            *({"data": tumour(1, cells, lane=lane), "patient": names[lane]} for lane in (0, 1))
        )

    assert len(patients(integrate(80, [None, None]))) == len(patients(integrate(200, "ab"))) == 1
    in_doubt = integrate(80, "ab")
    assert (len(patients(in_doubt)), "too few to be sure" in in_doubt.assumptions[0]) == (2, True)


def test_a_tumour_is_not_merged_with_normal_tissue(kit, tumour):
    cohort = kit.integrate({"data": tumour(1)}, {"data": tumour(1, lane=1), "tissue": "normal"})
    assert patients(cohort) == {"d0": 200, "d1": 200}


def test_names_in_two_files_pair_only_within_a_given_study(kit, tumour):
    entries = [
        {"data": tumour(number, 20, donor="P1"), "patient_column": "donor", "tissue": tissue}
        for number, tissue in enumerate(("tumour", "normal"))
    ]
    cohort = kit.integrate(*entries)
    assert (list(patients(cohort)), list(cohort.datasets["study"])) == (["P1 (d0)", "P1 (d1)"], ["d0", "d1"])
    assert "P1 occur more than once" in " ".join(cohort.assumptions)
    paired = kit.integrate(*(entry | {"study": "S"} for entry in entries))
    assert (patients(paired), paired.assumptions) == ({"P1": 40}, [])


@pytest.mark.parametrize(
    ("labels", "line"), [({"patient_column": "donor"}, "`study:`"), ({"study": "S"}, "`patient:`")]
)
def test_one_name_on_two_tumours_stops_unless_the_cells_settle_it(kit, tumour, labels, line):
    with pytest.raises(InputError, match=f"d0 and d1 each have a patient called P1.* Add {line}"):
        kit.integrate(*({"data": tumour(number, donor="P1")} | labels for number in (1, 2)))
    lanes = kit.integrate(*({"data": tumour(1, lane=lane, donor="P1")} | labels for lane in (1, 2)))
    assert len(patients(lanes)) == 1


def test_real_lanes_are_one_patient(kit, shared_data):
    whole = anndata.read_h5ad(shared_data / "tumours/breast_wu2021.h5ad")
    del whole.obs["patient"]
    cohort = kit.integrate(*({"data": whole[lane::3].copy(), "study": "S"} for lane in range(3)))
    assert patients(cohort) == {"d0": 1_563}


@pytest.mark.parametrize("in_one_file", [False, True])
def test_patients_made_from_one_pool_with_effects_of_their_own_stay_apart(kit, shared_data, in_one_file):
    aml = anndata.read_h5ad(shared_data / "tumours/aml_vangalen2019.h5ad")
    pool = aml[(aml.obs["patient"] == "AML707B") & (aml.obs["malignant"] == "malignant")].copy()
    rng, made = np.random.default_rng(0), []
    for _ in range(20):
        sample = pool[rng.choice(pool.n_obs, 110, replace=False)].copy()
        capture = np.minimum(0.6 * rng.lognormal(0, 0.2, pool.n_vars), 1)
        sample.X.data = rng.binomial(sample.X.data.astype(int), capture[sample.X.indices]).astype(np.float32)
        sample.obs = sample.obs[["malignant"]].assign(tissue=["tumour"] * 100 + ["normal"] * 10)
        made.append(sample)
    labels = {"study": "S", "tissue_column": "tissue", "malignant_column": "malignant"}
    if in_one_file:
        made = [anndata.concat(made, label="patient", index_unique="_")]
        labels["patient_column"] = "patient"
    cohort = kit.integrate(*({"data": sample, "malignant_values": "malignant"} | labels for sample in made))
    assert len(patients(cohort)) == 20
    assert not cohort.datasets["removed_copies"].any()
