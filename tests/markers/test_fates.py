import numpy as np
import pandas as pd

from pancan.markers.fates import assign_fates, funnel
from pancan.markers.lists import GeneLists
from pancan.markers.score import pan_cancer_scores, stability
from pancan.markers.settings import MarkerSettings


def test_every_gene_gets_one_fate_and_a_reason():
    table = pd.DataFrame(
        {"score": [9, 8, 7, 1, 2, 2, -1, 9], "shortfall": [""] * 6 + ["too low", ""]},
        index=["both", "known", "excluded", "third", "first", "tied", "down", "low"],
    )
    lists = GeneLists(
        pd.DataFrame({"reason": "stress"}, index=["both", "excluded"]),
        pd.DataFrame({"role": "oncogene", "source": "a list"}, index=["both", "known"]),
    )
    fates = assign_fates(
        table,
        lists,
        MarkerSettings.model_construct(top_genes=7, candidates=2),
    )

    assert fates["fate"].tolist() == [
        *("known", "known", "excluded", "not_selected", "candidate", "candidate", "not_selected"),
        "below_top",
    ]
    assert fates.loc[["first", "tied"], "rank"].tolist() == [1, 2]
    assert fates.loc[["both", "known", "first"], "overall_rank"].tolist() == [1, 2, 3]
    assert fates.at["both", "reason"] == "known cancer gene: oncogene (a list); also excluded: stress"
    assert fates.at["down", "reason"] == "too low"
    assert funnel(fates.assign(scope="lung", expression=1)).loc["lung"].tolist() == [8, 8, 7, 6, 4, 2]


def test_one_cancer_cannot_carry_a_pan_cancer_score():
    by_cancer = [np.array([[9.0, 1.0]]), np.array([[0.0, 2.0]]), np.array([[-5.0, 1.0]])]
    assert pan_cancer_scores(by_cancer, 2).tolist() == [[0, 1]]


def test_stability_counts_the_resamples_that_keep_a_gene_among_the_best():
    scores = np.array([[3, 2, 1], [3, 1, 2], [3, -1, -2], [1, 3, 2]])
    assert stability(scores, np.ones(3, bool), 2).tolist() == [0.75, 0.5, 0.5]
