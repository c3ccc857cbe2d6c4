"""The tables of outside evidence and of targets, which are written anew with every report."""

from pathlib import Path

import pandas as pd

from pancan.confirm.result import MEASURES
from pancan.core.tables import write_table
from pancan.report.content import Content
from pancan.report.files import OUTSIDE_TABLES

SHOWN_TARGETS = 150  # of each scope, besides those with a therapy; the run's tables/ holds all


def write_outside_tables(content: Content, folder: Path) -> None:
    confirmation = content.results.confirmation
    tables = (content.findings, confirmation.shares, confirmation.programs, content.results.targets)
    (folder / "tables").mkdir(exist_ok=True)
    for name, table in zip(OUTSIDE_TABLES, tables, strict=True):
        write_table(table, folder / "tables" / f"{name}.tsv")


def shown_targets(content: Content, most: int = SHOWN_TARGETS) -> pd.DataFrame:
    targets = content.results.targets
    is_shown = (
        (targets["rank"] <= most) | (targets["therapies"] != "") | targets["gene"].isin(content.requested)
    )
    return targets[is_shown & targets["scope"].isin(content.shown_scopes)]


def outside_sheets(content: Content) -> dict[str, pd.DataFrame]:
    """For the workbook: each listed gene's verdicts on one row, and the best targets."""
    confirmation = content.results.confirmation
    verdicts = confirmation.listed[confirmation.listed["scope"].isin(confirmation.verdicts)].drop(
        columns="flags"
    )
    for measure, title in MEASURES.items():
        said = [
            "; ".join(
                f"{source}: {column[gene]}"
                for (source, own), column in confirmation.verdicts[scope].items()
                if own == measure
            )
            for scope, gene in verdicts[["scope", "gene"]].to_numpy()
        ]
        verdicts = verdicts.assign(**{title: said})
    return {
        "Outside data": verdicts,
        "Confirmed shares": confirmation.shares,
        "Malignant programs": confirmation.programs,
        "Surface targets": shown_targets(content, SHOWN_TARGETS // 3),
    }
