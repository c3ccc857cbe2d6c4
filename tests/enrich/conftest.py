import numpy as np
import pandas as pd
import pytest

from pancan.enrich.ontology import load_ontology
from pancan.enrich.settings import EnrichSettings
from pancan.reference.genes import gene_table


@pytest.fixture(scope="session")
def go_sets():
    return load_ontology(EnrichSettings()).sets


@pytest.fixture(scope="session")
def genes_of():
    def members(sets, set_id):
        return gene_table().index[sets.members[[sets.terms.index.get_loc(set_id)]].indices].tolist()

    return members


@pytest.fixture(scope="session")
def coding():
    return gene_table().query("locus_group == 'protein-coding gene'").index.tolist()


@pytest.fixture
def noise(coding):
    rng = np.random.default_rng(0)
    return pd.Series(rng.normal(size=8000), index=rng.choice(coding, 8000, replace=False))
