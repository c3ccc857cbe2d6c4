"""The recurrent programs of malignant cells that a run's candidates belong to."""

import pandas as pd

from pancan.core.fdr import benjamini_hochberg
from pancan.enrich.lists import candidate_lists
from pancan.enrich.overrepresentation import hypergeometric_tails
from pancan.markers.result import Markers

COLUMNS = ["scope", "program", "overlap", "size", "fold", "p", "fdr", "genes"]


def program_table(markers: Markers, members: pd.DataFrame) -> pd.DataFrame:
    """The programs that hold a candidate, best first, tested against the genes that could have been one.

    members: `program gene`.
    """
    tables = []
    for each in candidate_lists(markers) if len(members) else ():
        eligible = members[members["gene"].isin(each.background)]
        hits = eligible[eligible["gene"].isin(each.genes)].groupby("program")["gene"]
        if not hits.ngroups:
            continue
        table = eligible.groupby("program").size().to_frame("size")
        table["overlap"] = hits.size().reindex(table.index, fill_value=0)
        drawn, total = len(each.genes), len(each.background)
        p = hypergeometric_tails(table["overlap"].to_numpy(), table["size"].to_numpy(), drawn, total)[0]
        table = table.assign(
            scope=each.scope,
            fold=table["overlap"] / table["size"] * total / drawn,
            p=p,
            fdr=benjamini_hochberg(p),
            genes=hits.agg(lambda genes: "|".join(sorted(genes))),
        )
        tables.append(table[table["overlap"] > 0].sort_values("p", kind="stable").reset_index())
    return pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
