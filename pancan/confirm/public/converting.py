"""Turns the four public sources into findings under current gene symbols."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from rdata.parser import parse_data
from scipy import special

from pancan.confirm import verdicts
from pancan.confirm.matching import public_cohorts
from pancan.confirm.public.atlas_file import LEVELS, read_staining
from pancan.confirm.result import ATLAS, STAINING, SURVIVAL, TCGA, TUMOUR_VS_NORMAL, findings_table
from pancan.core.fdr import benjamini_hochberg
from pancan.core.files import open_bytes
from pancan.readers.r.values import RValue
from pancan.reference.genes import gene_table
from pancan.reference.identity import UNMAPPED, resolve_genes

Z_95 = special.ndtri(0.975)
# Past this, a p-value of two digits no longer tells the standard error.
ROUGH_P = 0.5


def public_findings(files: Mapping[str, Path]) -> pd.DataFrame:
    """files: by their names in public_files.tsv."""
    survival = [
        _survival(path).assign(source=TCGA + Path(name).stem)
        for name, path in files.items()
        if name.startswith("oncolnc/")
    ]
    return findings_table(
        [
            *_tumour_vs_normal(files["TCGA.input.RData"]),
            *survival,
            *_staining(files["hpa_histology_data.rda"]),
        ]
    )


def malignant_programs(path: Path) -> pd.DataFrame:
    """`program gene`."""
    programs = []
    for name, members in _read_r(path, ".rds")["Cancer"].items().items():
        title = re.sub(r"\s+", " ", name).replace("Cylce", "Cycle").strip()
        programs.append(_by_symbol(pd.DataFrame({"program": title}, members.texts())))
    return pd.concat(programs).reset_index(names="gene")[["program", "gene"]]


def _tumour_vs_normal(path: Path) -> list[pd.DataFrame]:
    saved = _read_r(path, ".rda")["TCGA.input"]
    names = saved.row_names()
    statistics = _by_symbol(saved.table(len(names)).set_axis(names))
    return [
        pd.DataFrame({"statistic": t, "verdict": verdicts.by_t_statistic(t)})
        .dropna()
        .assign(source=f"{TCGA}{code}", measure=TUMOUR_VS_NORMAL)
        for code, t in statistics.items()
    ]


def _survival(path: Path) -> pd.DataFrame:
    """OncoLnc gives no standard errors, so they are worked back from each coefficient and its p-value.

    Its levels are normal scores, which gives all genes of a cohort much the same error.
    """
    table = pd.read_table(path, names=["entrez", "estimate", "p"], dtype={"entrez": str}, index_col=0)
    table = _by_symbol(table.apply(pd.to_numeric, errors="coerce").dropna())
    is_telling = table["p"].between(0, ROUGH_P, inclusive="right")
    error = (table["estimate"].abs() / -special.ndtri(table["p"] / 2)).where(is_telling)
    error = error.fillna(error.median())
    z = table["estimate"] / error
    p = table["p"].where(table["p"] > 0, 2 * special.ndtr(-z.abs()))  # some are rounded to zero
    table = table.assign(
        low=table["estimate"] - Z_95 * error,
        high=table["estimate"] + Z_95 * error,
        p=p,
        fdr=benjamini_hochberg(p.to_numpy()),
        statistic=z,
    )
    return table.assign(verdict=verdicts.by_hazard(table), measure=SURVIVAL)


def _staining(path: Path) -> list[pd.DataFrame]:
    cohorts = public_cohorts()
    sources = {title: source for source, title in cohorts["title"].items() if source.startswith(ATLAS)}
    parts = []
    for cancer, rows in read_staining(path).groupby("cancer"):
        if cancer in sources:
            rows = _by_symbol(rows.set_index("gene"), rows["ensembl"])
            parts.append(_stained_shares(rows[rows[LEVELS].any(axis=1)]).assign(source=sources[cancer]))
    return parts


def _stained_shares(rows: pd.DataFrame) -> pd.DataFrame:
    """The share of patients who stain moderately or strongly, with Wilson's interval."""
    patients, is_reliable = rows[LEVELS].sum(axis=1), rows["reliability"] != "Uncertain"
    stained = rows["high"] + rows["medium"]
    centre = (stained + Z_95**2 / 2) / (patients + Z_95**2)
    margin = Z_95 * np.sqrt(stained * (patients - stained) / patients + Z_95**2 / 4) / (patients + Z_95**2)
    notes = [
        "{} high, {} medium, {} low, {} not detected".format(*counts)
        + ("" if reliable else "; the atlas rates its antibodies as uncertain")
        for counts, reliable in zip(rows[LEVELS].to_numpy().tolist(), is_reliable, strict=True)
    ]
    return pd.DataFrame(
        {
            "measure": STAINING,
            "estimate": stained / patients,
            "low": (centre - margin).round(6).abs(),
            "high": centre + margin,
            "samples": patients,
            "verdict": verdicts.by_staining(rows[LEVELS], is_reliable),
            "note": notes,
        }
    )


def _by_symbol(table: pd.DataFrame, ids: pd.Series | None = None) -> pd.DataFrame:
    """Where two old names lead to one gene, the one that is its symbol today stands."""
    rows = resolve_genes(table.index.tolist(), ids)
    symbols = gene_table().index[rows]
    order = np.argsort(symbols != table.index, kind="stable")
    table = table.set_axis(symbols).iloc[order[rows[order] != UNMAPPED]]
    return table[~table.index.duplicated()].sort_index()


def _read_r(path: Path, extension: str) -> RValue:
    with open_bytes(path) as file:
        return RValue(parse_data(file.read(), extension=extension).object)
