import numpy as np

from pancan.core.workers import start_workers
from pancan.report import content


def test_a_large_cohort_is_thinned_to_the_budget_and_each_cell_keeps_its_own_values(results, monkeypatch):
    with start_workers() as workers:
        whole = content.gather_content(results, [], workers)
        monkeypatch.setattr(content, "MAX_VALUES", 500 * len(whole.genes))
        thinned = content.gather_content(results, [], workers)
    assert thinned.levels.shape == (len(thinned.cells), len(whole.genes))
    assert 400 < len(thinned.cells) <= 500
    assert set(thinned.cells["cluster"]) == set(whole.cells["cluster"])

    def cells(drawn):
        names = drawn.cells["patient"] + drawn.cells["cluster"]
        return set(zip(names, map(np.ndarray.tobytes, drawn.levels), strict=True))

    assert cells(thinned) < cells(whole)
