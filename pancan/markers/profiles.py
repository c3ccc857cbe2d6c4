"""The sums that the marker work needs, from one pass over the cells."""

import numpy as np
import pandas as pd

from pancan.annotate.result import Annotation
from pancan.cluster.labels import subcluster_labels
from pancan.cluster.result import Clustering
from pancan.cohort.result import MALIGNANT, NORMAL, TUMOUR, Cohort
from pancan.cohort.units import SPOTS
from pancan.contrast.comparison import PATIENT_LABELS
from pancan.contrast.profile import Profile, patient_weights
from pancan.contrast.sums import Grouping, measured_genes, profile_cells
from pancan.core.grouping import group_codes
from pancan.core.workers import Workers
from pancan.markers.clusters.genes import witness_of
from pancan.markers.clusters.guide import describe_clusters
from pancan.markers.result import Profiles
from pancan.reference.lineages import compartment_of

SAMPLE_LABELS = ("cancer", *PATIENT_LABELS, "tissue")


def summarise(
    cohort: Cohort, clustering: Clustering, annotation: Annotation, *, workers: Workers
) -> Profiles:
    cells = describe_cells(cohort, clustering, annotation)
    singlet = cells["singlet"]
    groupings = [
        Grouping.of(cells, singlet, [*SAMPLE_LABELS, "malignant", "compartment"]),
        Grouping.of(cells, singlet & (cells["tissue"] == TUMOUR), ["cluster"]),
        Grouping.of(cells, singlet, ["cancer", "tissue", "cell_type"]),
        Grouping.of(
            cells.assign(witness=witness_of(cells)),
            cells["cluster"].notna(),
            ["cluster", "subcluster", "witness"],
        ),
    ]
    by_population, by_cluster, by_cell_type, by_witness = profile_cells(cohort, groupings, workers)
    by_patient = by_population.pool([*SAMPLE_LABELS, "malignant"])
    patients = tumour_patients(by_patient)
    by_cancer = patients.pool(["cancer"], balanced_weights(patients.groups))
    genes = [cohort.genes[column] for column in measured_genes(cohort)]
    guide = describe_clusters(cells, by_witness, genes, workers)
    return Profiles(genes, by_population, by_patient, by_cancer, by_cluster, by_cell_type, guide)


def describe_cells(cohort: Cohort, clustering: Clustering, annotation: Annotation) -> pd.DataFrame:
    """Likely doublets lend one lineage another's genes, so they count only if their call was supplied."""
    cells = pd.concat([cohort.cells, clustering.cells[["cluster", "subcluster"]], annotation.cells], axis=1)
    is_malignant = cells["malignant"] == MALIGNANT
    # Compartments match a cancer with its normal counterpart. A spot is a mixture, and has none.
    is_other_cell = (cells["tissue"] == TUMOUR) & (cells["malignant"] == NORMAL)
    needs_compartment = ~is_other_cell & (cells["unit"] != SPOTS)
    return cells.assign(
        subcluster=subcluster_labels(cells),
        authors_type=cells["cell_type"],
        cell_type=cells["lineage"].cat.add_categories(MALIGNANT).mask(is_malignant, MALIGNANT),
        compartment=compartment_of(cells["lineage"]).cat.add_categories("").where(needs_compartment, ""),
        singlet=~cells["doublet"] | (cells["call_source"] == "supplied"),
    )


def in_tumours(profile: Profile) -> Profile:
    return profile.select(profile.groups["tissue"] == TUMOUR)


def tumour_patients(by_patient: Profile) -> Profile:
    return in_tumours(by_patient).pool(["cancer", "study", "patient"])


def balanced_weights(patients: pd.DataFrame, counting: np.ndarray | bool = True) -> np.ndarray:
    """Weights under which each cancer counts the same, each study within it, and each patient within that.

    counting: True for the patients who count. With several rows, each gets a row of weights.
    """
    cancer, study = (group_codes(patients, keys)[0] for keys in (["cancer"], ["cancer", "study"]))
    weights = counting * patient_weights(patients).to_numpy()
    for row in np.atleast_2d(weights):
        row /= np.bincount(study, row)[study].clip(min=1)
        np.divide(row, np.bincount(cancer, row)[cancer], out=row, where=row > 0)
    return weights
