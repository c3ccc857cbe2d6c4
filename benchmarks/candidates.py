"""Are the candidates real? Agreement with bulk tumours, false positives, and planted markers."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scanpy as sc
from common import COHORT, DATA, annotated, as_anndata, integrated, markers_of
from made_up_patients import null_figures
from scipy import sparse

from pancan.cohort.manifest import read_manifest
from pancan.demo.simulate import write_cohort
from pancan.demo.truth import recovery

BASELINE_DATASETS = {"breast": "breast_wu", "lung": "lung_kim", "brain": "brain_tirosh"}
NULL_DESIGNS = [  # the tumour, the cells and relative depth of each side, and whether the sides are paired
    ("AML707B", (100, 10), (1, 1), True),
    ("AML707B", (10, 10), (1, 0.3), True),
    ("AML707B", (100, 10), (1, 0.3), True),
    ("AML707B", (500, 500), (1, 0.3), True),
    ("AML707B", (100, 10), (1, 0.3), False),
    ("CRC04", (100, 10), (1, 1), True),
]


def wilcoxon(data, first: np.ndarray) -> pd.DataFrame:
    data.obs["side"] = pd.Categorical(np.where(first, "first", "rest"))
    sc.tl.rank_genes_groups(data, "side", groups=["first"], reference="rest", method="wilcoxon")
    return sc.get.rank_genes_groups_df(data, "first")


def bulk_agreement() -> pd.DataFrame:
    """The share of the top 50 that rise over twofold in bulk tumours. A gene absent there counts against."""
    bulk = pd.read_table(DATA / "gene_lists" / "bulk_tumour_vs_normal_log2fc.tsv.gz", index_col=0)
    with integrated(read_manifest(COHORT)) as cohort:
        clustering, annotation = annotated(cohort)
        markers = markers_of(cohort, clustering, annotation)
        shares = {}
        for cancer, dataset in BASELINE_DATASETS.items():
            own = cohort.cells["dataset"].map(cohort.datasets["entry"]) == dataset
            malignant = annotation.cells["malignant"][own] == "malignant"
            candidates = markers.reported.query("scope == @cancer and fate == 'candidate'")
            lists = {
                "pancan": candidates["gene"],
                "scanpy Wilcoxon": wilcoxon(as_anndata(cohort, dataset), malignant)["names"],
                "most expressed": markers.genes.query("scope == @cancer")["gene"],
            }
            shares[cancer] = {
                name: (bulk[cancer].reindex(genes[:50]) > 1).mean() for name, genes in lists.items()
            }
            rises = bulk[cancer].reindex(candidates["gene"]) > 1
            by_tier = rises.groupby(candidates["tier"].to_numpy())
            shares[cancer] |= {f"all {tier} candidates": own.mean() for tier, own in by_tier}
            shares[cancer] |= {f"number of {tier}": len(own) for tier, own in by_tier}
    return pd.DataFrame(shares).eval("breast_and_lung = (breast + lung) / 2")


def aml_alone():
    manifest = read_manifest(COHORT)
    return replace(manifest, datasets=[entry for entry in manifest.datasets if entry.cancer == "aml"])


def made_up_cancers(splits: int = 20) -> pd.DataFrame:
    """Genes at FDR 0.05 between two random halves of the AML patients, where there should be none."""
    rng, rows = np.random.default_rng(0), []
    with integrated(aml_alone()) as cohort:
        stages = annotated(cohort)
        cells = cohort.cells
        malignant = (cells["supplied_call"] == "malignant").to_numpy()
        patients = np.array(cells["patient"][malignant].unique())
        data = as_anndata(cohort, "aml_vangalen")[malignant]
        data = data[:, np.argsort(-np.ravel(data.X.mean(axis=0)))[:3000]].copy()
        for _ in range(splits):
            first = cells["patient"].isin(rng.permutation(patients)[:4])
            labels = {
                "cancer": np.where(first, "first", "second"),
                "tissue": np.where(cells["patient"].isin(patients), "tumour", "normal"),
            }
            relabelled = cells.assign(**{name: pd.Categorical(values) for name, values in labels.items()})
            fdr = markers_of(replace(cohort, cells=relabelled), *stages).evidence.query("scope == 'first'")[
                "other_cancers_fdr"
            ]
            by_cells = (wilcoxon(data, first[malignant])["pvals_adj"] <= 0.05).sum()
            rows.append(
                {"tested": fdr.count(), "pancan": (fdr <= 0.05).sum(), "Wilcoxon over cells": by_cells}
            )
    table = pd.DataFrame(rows)
    return pd.DataFrame({"min": table.min(), "max": table.max(), "splits with any": (table > 0).sum()})


def lopsided_null() -> pd.DataFrame:
    """Genes at FDR 0.05 when a few of each AML patient's malignant cells are passed off as normal."""
    rng, rows = np.random.default_rng(0), {}
    with integrated(aml_alone()) as cohort:
        clustering, annotation = annotated(cohort)
        malignant = annotation.cells["malignant"] == "malignant"
        for size in (10, 20, 50):
            rows[f"{size} cells"] = []
            for _ in range(5):
                order = (
                    pd.Series(rng.random(len(malignant)))[malignant]
                    .groupby(cohort.cells["patient"], observed=True)
                    .rank()
                )
                calls = (
                    annotation.cells["malignant"]
                    .where(malignant, "unknown")
                    .mask(order.reindex(malignant.index) <= size, "normal")
                )
                relabelled = replace(annotation, cells=annotation.cells.assign(malignant=calls))
                fdr = markers_of(cohort, clustering, relabelled).evidence.query("scope == 'aml'")[
                    "other_cells_fdr"
                ]
                rows[f"{size} cells"].append((fdr <= 0.05).sum())
    return pd.DataFrame(rows)


def made_up_patients() -> pd.DataFrame:
    """Twenty patients drawn from one tumour's cells, each with its own capture rate for every gene."""
    rows = {}
    with integrated(read_manifest(COHORT)) as cohort:
        counts = sparse.vstack([shard.values() for shard in cohort.shards], format="csr")
        tumour_cells = cohort.cells["supplied_call"] != "normal"
        pools = {
            name: counts[((cohort.cells["patient"] == name) & tumour_cells).to_numpy()]
            for name in ("AML707B", "CRC04")
        }
    for source, cells, depths, paired in NULL_DESIGNS:
        draws = pd.DataFrame(_null_findings(pools[source], cells, depths, paired, seed) for seed in range(3))
        rows[source, str(cells), str(depths), paired] = draws.agg(
            {"tested": "min", "findings": "max", "mean log2": "mean"}
        )
    return pd.DataFrame(rows).T


def _null_findings(pool, cells, depths, paired: bool, seed: int) -> dict:
    tested = null_figures(pool, cells, depths, paired=paired, seed=seed, replace=True)
    return {
        "tested": len(tested),
        "findings": (tested["fdr"] <= 0.05).sum(),
        "mean log2": tested["log2fc"].mean(),
    }


def planted_markers() -> pd.DataFrame:
    rows = {}
    for seed, (patients, rise) in enumerate([(4, 2.5), (3, 2.5), (10, 2.5), (4, 1), (10, 1)], start=1):
        with TemporaryDirectory() as folder:
            manifest = read_manifest(write_cohort(Path(folder), patients=patients, rise=rise, seed=seed))
            with integrated(manifest) as cohort:
                reported = markers_of(cohort, *annotated(cohort)).reported
            rows[f"{patients} patients, log2 rise {rise}"] = recovery(
                reported, pd.read_table(Path(folder) / "truth.tsv")
            )
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    benchmarks = (bulk_agreement, made_up_cancers, lopsided_null, made_up_patients, planted_markers)
    for benchmark in (each for each in benchmarks if each.__name__ in sys.argv[1:] or not sys.argv[1:]):
        print(benchmark.__name__, benchmark().round(3), "", sep="\n", flush=True)
