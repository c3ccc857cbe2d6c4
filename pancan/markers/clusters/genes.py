"""The genes that set each cluster apart, judged patient by patient."""

import numpy as np
import pandas as pd

from pancan.contrast.engine import AGREEING
from pancan.contrast.profile import Profile, patient_weights
from pancan.contrast.sampling import PSEUDOCOUNT
from pancan.core.grouping import group_codes, membership, weighted_mean
from pancan.markers.tiers import AGREEING_SHARE

# The patients with most cells in a subcluster speak for it, and the rest are pooled as one more. Where
# there are very many subclusters each gets fewer, so that the sums stay small.
FEWEST_WITNESSES, MOST_WITNESSES, ALL_WITNESSES = 2, 8, 900
WITNESS_CELLS = 5
REFERENCE_CELLS = 10  # a patient with fewer other cells is set against those of all patients
LEAST_DETECTED = 0.1  # of the cluster's cells
LEAST_LEAD = 0.05  # in the share of cells: a gene that all cells express can still mark by its level
MARKERS, SEARCHED_GENES = 25, 3000


def witness_of(cells: pd.DataFrame) -> pd.Series:
    """Each cell's patient as a number, or -1 for the pooled rest."""
    patients = pd.Series(pd.factorize(cells["patient"])[0], cells.index, name="witness")
    pairs = patients.groupby([cells["subcluster"], patients], observed=True)
    sizes = pairs.size()
    places = sizes.groupby(level=0, observed=True).rank(method="first", ascending=False)
    allowed = np.clip(ALL_WITNESSES // cells["subcluster"].nunique(), FEWEST_WITNESSES, MOST_WITNESSES)
    speaks = ((places <= allowed) & (sizes >= WITNESS_CELLS)).to_numpy()
    return patients.where(speaks[pairs.ngroup()], -1)


def markers_among(profile: Profile, level: str, genes: list[str]) -> pd.DataFrame:
    """For each label of `level`, called `cluster` here, its best genes against the profile's other cells.

    A marker rises in most patients over their own other cells, so no batch or patient passes for one.
    """
    if profile.groups[level].nunique() < 2:
        return pd.DataFrame(columns=["cluster", "gene"])
    usable = _most_varied(profile)
    witnesses = profile.columns(usable).pool([level, "witness"])
    whole, labels = witnesses.pool([level]), group_codes(witnesses.groups, [level])[0]
    changes = _log2_ratio(witnesses.mean, _own_other_cells(witnesses, labels))
    weights = membership(labels, patient_weights(witnesses.groups).to_numpy())
    agreeing_share = weights @ (changes >= AGREEING) / weights.sum(axis=1)[:, None]

    # A carcinoma differs from its immune cells in every epithelial gene. Other clusters show its own.
    others = 1 - np.eye(len(whole), dtype=np.float32)
    over_peers = _log2_ratio(whole.mean, weighted_mean(others, whole.mean))
    log2fc = np.minimum(weighted_mean(weights, changes), over_peers)
    other_share = weighted_mean(others * whole.groups["cells"].to_numpy(np.float32), whole.detected)
    clear = (agreeing_share >= AGREEING_SHARE) & (log2fc >= AGREEING) & (whole.detected >= LEAST_DETECTED)
    merit = np.where(clear, log2fc * np.maximum(whole.detected - other_share, LEAST_LEAD), 0)

    figures = {
        "log2fc": log2fc,
        "percent": 100 * whole.detected,
        "other_percent": 100 * other_share,
    }
    places = np.argsort(-merit, axis=1, kind="stable")[:, :MARKERS]
    rows, ranks = np.nonzero(np.take_along_axis(clear, places, axis=1))
    best = places[rows, ranks]
    columns = {"cluster": whole.groups[level].astype(str).to_numpy()[rows], "rank": ranks + 1}
    columns["gene"] = np.asarray(genes, object)[usable[best]]
    return pd.DataFrame(columns | {name: values[rows, best] for name, values in figures.items()})


def _most_varied(profile: Profile) -> np.ndarray:
    """The genes whose detection varies most between the groups. Leaving out the rest saves most work."""
    sizes = profile.groups["cells"].to_numpy()
    counting = (sizes >= min(WITNESS_CELLS, sizes.max()))[:, None]
    highest = np.fmax.reduce(profile.detected, where=counting, initial=np.nan)
    spread = np.nan_to_num(highest - np.fmin.reduce(profile.detected, where=counting, initial=np.nan))
    common = np.flatnonzero(highest > 1 - LEAST_DETECTED)  # these can differ in level alone
    return np.union1d(np.argsort(-spread, kind="stable")[:SEARCHED_GENES], common)


def _own_other_cells(witnesses: Profile, labels: np.ndarray) -> np.ndarray:
    """For each witness of a cluster, the mean of that patient's cells outside it, or else of everyone's."""
    patients, cells = witnesses.groups["witness"].to_numpy(), witnesses.groups["cells"].to_numpy(np.float32)
    outside = labels[:, None] != labels
    own = outside & (patients[:, None] == patients)
    return weighted_mean(
        np.where((own @ cells >= REFERENCE_CELLS)[:, None], own, outside) * cells, witnesses.mean
    )


def _log2_ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.log2((above + PSEUDOCOUNT) / (below + PSEUDOCOUNT))
