"""Lays the scopes' results out as the tables of `Markers`."""

import numpy as np
import pandas as pd

from pancan.cohort.result import MALIGNANT, PAN_CANCER
from pancan.markers import wording
from pancan.markers.contrasts import shuffled_null
from pancan.markers.evidence import FIGURES
from pancan.markers.fates import funnel
from pancan.markers.lists import GeneLists
from pancan.markers.profiles import in_tumours
from pancan.markers.result import COMPARISONS, Profile
from pancan.markers.settings import MarkerSettings
from pancan.markers.sides import Cancer
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.paper import CANDIDATES

_EVIDENCE = [
    *("scope", "rank", "gene", "score", "tier", "fate", "expression_rank", "overall_rank", "comparison"),
    *("log2fc", "log2fc_low", "log2fc_high", "p", "fdr", "patients_tested", "patients_agreeing"),
    *("studies_tested", "studies_agreeing", "stability", "malignant_percent", "other_percent"),
    *(
        "main_cell_type",
        "breadth",
        "sharing",
        "raised_in",
        "cancers_raised",
        "flags",
        "design_note",
        "effect",
    ),
    *(f"{key}_{figure}" for key in COMPARISONS for figure in (*FIGURES, "tier")),
]
_COUNTS = [name for name in _EVIDENCE if name.endswith(("_tested", "_agreeing", "_patients"))]
_TEXTS = ["comparison", "main_cell_type", *(f"{key}_tier" for key in COMPARISONS)]


def ledger(scopes: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return _joined(
        {scope: table[["expression_rank", "fate", "reason", "expression"]] for scope, table in scopes.items()}
    )


def evidence(scopes: dict[str, pd.DataFrame]) -> pd.DataFrame:
    table = _joined({scope: table[table["expression"] > 0] for scope, table in scopes.items()})
    table = table.reindex(columns=_EVIDENCE).astype(
        dict.fromkeys(_COUNTS, "Int32") | dict.fromkeys(_TEXTS, "string")
    )
    return table.fillna(dict.fromkeys(_TEXTS, "")).astype(dict.fromkeys(_TEXTS, str))


def reported(details: pd.DataFrame, cancers: list[Cancer], lists: GeneLists) -> pd.DataFrame:
    rows = details[details["rank"].notna()]
    rows = rows.iloc[np.lexsort((rows["rank"].to_numpy(int), rows["fate"], pd.factorize(rows["scope"])[0]))]
    unsorted = {cancer.name for cancer in cancers if not cancer.sorted}
    summaries = [
        wording.summary(row, is_sorted=row["scope"] not in unsorted) for row in rows.to_dict("records")
    ]
    roles = lists.known.rename(columns={"source": "role_source"}).reindex(gene_table().index, fill_value="")
    context = pd.concat([gene_table()["name"], roles, gene_context()], axis=1)
    return rows.assign(summary=summaries).join(context, on="gene").reset_index(drop=True)


def scopes(tables: dict[str, pd.DataFrame], cancers: list[Cancer], by_patient: Profile) -> pd.DataFrame:
    groups = in_tumours(by_patient).groups
    organs = {cancer.name: cancer.organ for cancer in cancers}
    rows = {}
    for scope, table in tables.items():
        inside = groups if scope == PAN_CANCER else groups[groups["cancer"] == scope]
        rows[scope] = {
            "organ": organs.get(scope) or "",
            "patients": inside["patient"].nunique(),
            "studies": inside["study"].nunique(),
            "cells": inside["cells"].sum(),
            "malignant_cells": inside["cells"][inside["malignant"] == MALIGNANT].sum(),
        } | funnel(table)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("scope")


def comparisons(
    cancers: list[Cancer], family: np.ndarray, settings: MarkerSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """The design check and the shuffled-label null of each cancer's four comparisons."""
    rows = []
    for cancer in cancers:
        for key in COMPARISONS:
            design = cancer.designs.get(key)
            tested = design is not None and design.blocks is not None
            row = {
                "scope": cancer.name,
                "comparison": key,
                "patients": len(design.cases) if design else 0,
                "reference_patients": len(design.references) if design else 0,
                "paired": bool(design and design.paired),
                "confounded": bool(design and design.confounded),
                "tested": tested,
                "note": wording.design_note(key, design),
            }
            rows.append(row | shuffled_null(design, family, settings, rng))
    return pd.DataFrame(rows)


def paper_candidates(genes: pd.DataFrame, cancers: list[Cancer]) -> pd.DataFrame:
    """How the paper's candidates fare in these cancers, and across them."""
    organs = {PAN_CANCER: PAN_CANCER} | {cancer.name: cancer.organ for cancer in cancers} if cancers else {}
    wanted = [(scope, gene) for scope, organ in organs.items() for gene in CANDIDATES.get(organ or "", ())]
    table = pd.DataFrame(wanted, columns=["scope", "gene"], dtype=str).merge(genes, how="left")
    table = table.fillna({"fate": "", "reason": "not measured"}).astype({"expression_rank": "Int64"})
    return table.drop(columns="expression")


def _joined(scopes: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(scopes, names=["scope", "gene"]).reset_index()
