"""What the questions stage hands on."""

from dataclasses import dataclass, field, fields
from typing import Self

import pandas as pd

from pancan.markers.result import EXCLUDED

CASE, REFERENCE = "case", "reference"
UNANSWERED = "This cannot be estimated:"
RISES_SHOWN, FALLS_SHOWN = 20, 10
GENE_COLUMNS = [
    *("question", "scope", "rank", "gene", "fate", "log2fc", "log2fc_low", "log2fc_high", "p", "fdr"),
    *("case_patients", "reference_patients", "paired", "tier", "tier_reason"),
    *("patients_agreeing", "case_percent", "reference_percent", "score", "comparison", "flags"),
]
_COLUMNS = {
    "designs": "question scope case reference design caution tested paired confounded "
    "passing null_mean null_max shuffles",
    "genes": " ".join(GENE_COLUMNS),
    "levels": "question scope gene patient side level",
    "shares": "question scope kind population case_percent reference_percent p fdr",
    "go": "question scope higher_in namespace go_id term overlap term_size fold p fdr genes group",
}


@dataclass(frozen=True)
class Answers:
    """Every table has `question` and `scope`: a cancer, or `pan-cancer` for all that could be asked.

    designs: what the sides are called, the `design` in a sentence, any `caution`, and the null.
    genes: every tested gene. Rank 1 is the best rise on the case side.
    levels: ln(1 + level per 10,000) of the genes shown in the report, by patient and side.
    shares: each population's share of the cells, in the two groups.
    go: GO terms enriched among the genes that are higher on either side.
    """

    designs: pd.DataFrame = field(default_factory=pd.DataFrame)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    shares: pd.DataFrame = field(default_factory=pd.DataFrame)
    go: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        designs = (
            f"{row.question}, {row.scope}: {row.design} {row.caution}" for row in self.designs.itertuples()
        )
        return "\n  ".join(["Answers (tables: genes, designs, shares, go, levels)", *map(str.strip, designs)])

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        def stacked(name: str) -> pd.DataFrame:
            tables = [table.dropna(axis=1, how="all") for part in parts if len(table := getattr(part, name))]
            joined = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
            return joined.reindex(columns=_COLUMNS[name].split())

        return cls(**{each.name: stacked(each.name) for each in fields(cls)})

    def about(self, question: str, scope: str) -> Self:
        """The same tables, marked as belonging to this question and scope."""
        return type(self)(
            **{name: table.assign(question=question, scope=scope) for name, table in vars(self).items()}
        )

    def only(self, question: str, scope: str) -> Self:
        return type(self)(
            **{
                name: table[(table["question"] == question) & (table["scope"] == scope)]
                for name, table in vars(self).items()
            }
        )


def leading(genes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The best rises and, between groups of patients, the best falls. Excluded genes are passed over."""
    eligible = genes[genes["fate"] != EXCLUDED]
    falls = eligible[(eligible["log2fc"] < 0) & eligible["score"].isna()]
    return eligible[eligible["log2fc"] > 0].head(RISES_SHOWN), falls[::-1].head(FALLS_SHOWN)


def question_notes(answers: Answers) -> list[str]:
    """What could not be answered, or only with a confounder."""
    notes = []
    for row in answers.designs.itertuples():
        if row.design.startswith(UNANSWERED) or row.confounded:
            notes.append(f"Question '{row.question}', {row.scope}: {row.caution or row.design}")
    return notes
