"""Surface proteins as targets for antibody-drug conjugates and CAR-T cells.

Every surface gene that the malignant cells express is ranked, whatever its fate as a marker.
"""

import numpy as np
import pandas as pd

from pancan.cohort.result import MALIGNANT, PAN_CANCER, TUMOUR, UNKNOWN
from pancan.contrast.profile import Profile
from pancan.contrast.sampling import PSEUDOCOUNT
from pancan.core.grouping import weighted_mean
from pancan.core.normalising import CELL_TOTAL
from pancan.markers.profiles import balanced_weights
from pancan.markers.result import Markers, Profiles
from pancan.reference.context import HIGHEST_NORMAL, gene_context
from pancan.reference.genes import gene_table
from pancan.reference.renamed import rows_for

# Droplets catch a small part of a cell's RNA, so a gene that every cell expresses is seen in far fewer.
COVERING_PERCENT = 20
PER_MILLION = 1e6 / CELL_TOTAL
_FROM_MARKERS = ["fate", "expression_rank", "log2fc", "other_percent", "flags"]
COLUMNS = [
    *("scope", "rank", "gene", "name", "score", "percent_positive", "patients", "patients_covered"),
    *("share_covered", "level", "tissue_margin", "cell_type_margin", *HIGHEST_NORMAL, "therapies"),
    *(*_FROM_MARKERS, "percent_by_patient"),
]


def surface_targets(markers: Markers, profiles: Profiles, min_cells: int) -> pd.DataFrame:
    """The `COLUMNS`, which docs/tables.md explains, by scope and rank.

    min_cells: the malignant cells that a patient needs in order to count.
    """
    context = gene_context()
    surface = context.loc[context["surface"], [*HIGHEST_NORMAL, "therapies"]].join(gene_table()["name"])
    known = rows_for(surface.assign(surface=True), profiles.genes)
    known = known[known.pop("surface")]
    patients = malignant_patients(markers, profiles, known.index, min_cells)
    evidence = markers.evidence.loc[markers.evidence["gene"].isin(known.index)]
    tables = []
    for scope in markers.scopes.index:
        own = patients.select((patients.groups["cancer"] == scope) | (scope == PAN_CANCER))
        if len(own):
            figures = evidence.loc[evidence["scope"] == scope, ["gene", *_FROM_MARKERS]]
            figures = figures.astype(dict.fromkeys(["gene", "fate", "flags"], object)).set_index("gene")
            tables.append(_ranked(own, known).join(figures).assign(scope=scope))
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    return pd.concat(tables).rename_axis("gene").reset_index()[COLUMNS]


def malignant_patients(markers: Markers, profiles: Profiles, genes: pd.Index, min_cells: int) -> Profile:
    """Each patient's malignant cells, on these genes. Where a cancer lacks calls, uncalled cells stand in."""
    groups, columns = profiles.by_patient.groups, pd.Index(profiles.genes).get_indexer(genes)
    uncalled = markers.scopes.index[~markers.scopes["malignant_called"].astype(bool)]
    stands_in = (groups["malignant"] == UNKNOWN) & groups["cancer"].isin(uncalled)
    narrow = Profile(groups, profiles.by_patient.mean[:, columns], profiles.by_patient.detected[:, columns])
    cases = narrow.select((groups["tissue"] == TUMOUR) & ((groups["malignant"] == MALIGNANT) | stands_in))
    patients = cases.pool(["cancer", "study", "patient"])
    return patients.select(patients.groups["cells"] >= min_cells)


def _ranked(patients: Profile, known: pd.DataFrame) -> pd.DataFrame:
    """The score is log2 of the share of cells reached times the fold margin over normal: both are needed."""
    weights = balanced_weights(patients.groups).astype(np.float32)
    percents = 100 * patients.detected
    measured, covered = (~np.isnan(percents)).sum(axis=0), (percents.round(3) >= COVERING_PERCENT).sum(axis=0)
    # On the log scale, so that one patient with an amplification does not speak for all.
    log_level = weighted_mean(weights, np.log2(patients.mean + PSEUDOCOUNT))
    table = known.assign(
        percent_positive=weighted_mean(weights, percents),
        patients=measured,
        patients_covered=covered,
        share_covered=covered / np.maximum(measured, 1),
        level=(np.exp2(log_level) - PSEUDOCOUNT).clip(min=0) * PER_MILLION,
        percent_by_patient=_by_patient(patients.groups["patient"].astype(str), percents),
    )
    for normal in ("tissue", "cell_type"):
        highest = known[f"highest_{normal}_ntpm"].to_numpy(np.float32) / np.float32(PER_MILLION)
        table[f"{normal}_margin"] = log_level - np.log2(highest + PSEUDOCOUNT)
    table = table[table["percent_positive"] > 0]
    margin = table[["tissue_margin", "cell_type_margin"]].mean(axis=1)
    table = table.assign(score=np.log2(table["percent_positive"] / 100) + margin)
    # A gene that the atlas lacks has no margin, and so comes last.
    table = table.sort_values(["score", "percent_positive"], ascending=False, kind="stable")
    return table.assign(rank=np.arange(1, len(table) + 1))


def _by_patient(names: pd.Series, percents: np.ndarray) -> list[str]:
    """For each gene, as in `P1=40|P2=3`, without the patients who did not measure it."""
    texts = np.array([[*(f"{name}={percent}" for percent in range(101)), ""] for name in names], object)
    places = np.nan_to_num(np.rint(percents), nan=-1).astype(int)
    return ["|".join(filter(None, row)) for row in np.take_along_axis(texts, places, axis=1).T.tolist()]
