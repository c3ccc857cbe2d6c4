"""The default question, asked of another population: which genes mark it in tumours?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pancan.cohort.result import NORMAL, PAN_CANCER, TUMOUR
from pancan.contrast.comparison import COHORT, Comparison, Side, pseudobulks
from pancan.contrast.profile import Profile
from pancan.contrast.sums import Grouping, profile_cells
from pancan.contrast.testing import TESTED_LEVEL
from pancan.core.grouping import mean_rows
from pancan.markers.atlas import CELL_TYPES, atlas_sources
from pancan.markers.cancers import CASE, OTHER, Cancer, gather_cancers
from pancan.markers.profiles import SAMPLE_LABELS
from pancan.markers.recurrence import cancers_needed, pan_cancer_claims
from pancan.markers.result import ATLAS, CANDIDATE, NORMAL_TISSUE, OTHER_CELLS
from pancan.markers.sources import main_sources
from pancan.markers.tiers import TIERS
from pancan.markers.weighing import Weighed, Weigher, for_each_scope
from pancan.questions import wording
from pancan.questions.asking import SUBJECT, Asking, unanswered
from pancan.questions.checking import named_cancers
from pancan.questions.populations import Population
from pancan.questions.result import Answers, leading
from pancan.questions.settings import Question
from pancan.reference.counterparts import ATLAS_CELL_TYPES


def answer_population(question: Question, population: Population, asking: Asking) -> Iterator[Answers]:
    """Within each cancer that holds the population, and across those if there are several."""
    cells, inside = asking.cells, population.holds(asking.cells)
    cells = cells.assign(
        role=pd.Categorical.from_codes(np.where(inside, 0, 1), [CASE, OTHER]),
        cell_type=cells["cell_type"].cat.add_categories(SUBJECT).mask(inside, SUBJECT),
    )
    in_tumour = cells["singlet"] & (cells["tissue"] == TUMOUR)
    groupings = [
        Grouping.of(cells, in_tumour | (cells["singlet"] & inside), [*SAMPLE_LABELS, "role"]),
        Grouping.of(cells, in_tumour, ["cancer", "cell_type"]),
    ]
    by_patient, by_type = profile_cells(asking.cohort, groupings, asking.workers)
    groups = by_patient.groups
    by_patient = replace(
        by_patient,
        groups=groups.assign(role=groups["role"].astype(object).where(groups["tissue"] == TUMOUR, NORMAL)),
    )
    min_cells = asking.rules.min_cells

    def sources_of(cancer: Cancer, cases: Profile) -> pd.DataFrame:
        types = by_type.select(
            (by_type.groups["cancer"] == cancer.name) & (by_type.groups["cells"] >= min_cells)
        )
        return main_sources(types, cases, SUBJECT, suspects=types.groups["cell_type"] != SUBJECT)

    weigher = Weigher(
        {COHORT: by_patient, **atlas_sources(asking.profiles.genes)}, sources_of, asking.rules, asking.seed
    )
    subjects = asking.cells.loc[inside & in_tumour, ["cancer", "cell_type"]]

    def weigh(cancer: Cancer) -> Weighed:
        main_type = subjects["cell_type"][subjects["cancer"] == cancer.name].mode()[0]
        as_subject = replace(cancer, sorted=True, counterpart=SUBJECT)
        return replace(weigher.weigh(as_subject, _comparisons(cancer, main_type)), contrasts={})

    wanted = named_cancers(question, asking.cohort)
    cancers = [
        cancer
        for cancer in gather_cancers(asking.cohort, asking.profiles.by_population.groups, min_cells)
        if cancer.name in wanted and len(pseudobulks(by_patient, cancer.side(CASE), min_cells))
    ]
    weighed = {
        each.cancer.name: each for each in for_each_scope(weigh, cancers, asking.workers) if each.tables
    }
    if not weighed:
        reason = f"no tumour has {min_cells} {population.title} and anything to compare them with."
        yield unanswered(reason).about(question.name, question.cancer or PAN_CANCER)
    lacking = [name for name in wanted if name not in weighed]

    def answer(scope: str) -> Answers:
        return _answer(scope, weighed, lacking, by_patient, population, asking).about(question.name, scope)

    yield from for_each_scope(answer, [PAN_CANCER] * (len(weighed) > 1) + list(weighed), asking.workers)


def _comparisons(cancer: Cancer, main_type: str) -> list[Comparison]:
    """The organ's own cells, malignant or not, take the atlas's cell types of that organ."""
    references = {
        OTHER_CELLS: cancer.side(OTHER),
        NORMAL_TISSUE: Side({"cancer": cancer.namesakes, "role": [NORMAL]}),
        ATLAS: Side({"name": ATLAS_CELL_TYPES.get(main_type, cancer.origin.cell_types)}, CELL_TYPES),
    }
    return [Comparison(cancer.name, name, cancer.side(CASE), side) for name, side in references.items()]


def _answer(
    scope: str,
    weighed: dict[str, Weighed],
    lacking: list[str],
    by_patient: Profile,
    population: Population,
    asking: Asking,
) -> Answers:
    members = list(weighed) if scope == PAN_CANCER else [scope]
    sides = {
        title: pseudobulks(by_patient, Side({"cancer": members, "role": [role]}), asking.rules.min_cells)
        for title, role in (
            (population.title, CASE),
            ("other cells", OTHER),
            ("the same in normal tissue", NORMAL),
        )
    }
    designs = pd.DataFrame([design for name in members for design in weighed[name].designs]).query(
        "patients > 0"
    )
    claims = _claims(scope, weighed, designs, asking.rules.fdr).assign(gene=asking.profiles.genes)
    genes = _ranked(
        claims[(mean_rows(sides[population.title].mean) >= TESTED_LEVEL) & claims["log2fc"].notna()], asking
    )
    needed = cancers_needed({name: each.claims for name, each in weighed.items()})
    summary = {
        "case": population.title,
        "reference": "other and normal cells",
        "design": wording.population_design(population, designs, needed if scope == PAN_CANCER else None),
        "caution": wording.population_cautions(
            designs, lacking if scope == PAN_CANCER or len(weighed) == 1 else []
        ),
        **designs[designs["comparison"] != ATLAS][["tested", "paired", "confounded"]].any(),
    }
    levels = asking.levels(leading(genes)[0]["gene"], sides)
    return Answers(
        pd.DataFrame([summary]), genes, levels, go=asking.enriched(genes, {CASE: genes["fate"] == CANDIDATE})
    )


def _claims(scope: str, weighed: dict[str, Weighed], designs: pd.DataFrame, fdr: float) -> pd.DataFrame:
    if scope != PAN_CANCER:
        claims, by_name = weighed[scope].claims, designs.set_index("comparison")
        return claims.assign(
            reference_patients=claims["comparison"].map(by_name["reference_patients"]),
            paired=claims["comparison"].isin(by_name.index[by_name["paired"]]),
        )
    pooled = pan_cancer_claims({name: each.claims for name, each in weighed.items()}, fdr)
    closest = designs.drop_duplicates("scope")
    return pooled.assign(
        reference_patients=closest["reference_patients"].sum(), paired=closest["paired"].all(), comparison=""
    )


def _ranked(claims: pd.DataFrame, asking: Asking) -> pd.DataFrame:
    """Genes that qualify come first, by score. One that mostly comes from other cells marks those."""
    qualifies = (claims["shortfall"] == "") & ~claims["flags"].str.contains(" from ")
    table = claims.assign(qualifies=qualifies).sort_values(
        ["qualifies", "score", "log2fc"], ascending=False, kind="stable"
    )
    among_best = table["qualifies"] & (
        (asking.fates(table["gene"], table["qualifies"]) == CANDIDATE).cumsum() <= asking.rules.candidates
    )
    names = {
        "patients_tested": "case_patients",
        "malignant_percent": "case_percent",
        "other_percent": "reference_percent",
    }
    return table.rename(columns=names).assign(
        rank=np.arange(1, len(table) + 1),
        fate=asking.fates(table["gene"], among_best),
        tier=np.array(TIERS)[table["grade"]],
    )
