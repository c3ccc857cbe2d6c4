"""Which genes differ between two groups of patients, in one population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.contrast.comparison import BLOCKS, COHORT, Comparison, Side
from pancan.contrast.engine import Contrast, carry_out, describe_design
from pancan.contrast.profile import Profile
from pancan.contrast.sums import Grouping, profile_cells
from pancan.core.wording import some_in_words
from pancan.markers.weighing import for_each_scope
from pancan.questions import wording
from pancan.questions.asking import Asking, unanswered
from pancan.questions.checking import named_cancers
from pancan.questions.confounding import confounders, inseparable
from pancan.questions.group_genes import gene_table
from pancan.questions.populations import Population
from pancan.questions.result import CASE, REFERENCE, Answers, leading
from pancan.questions.settings import Question
from pancan.questions.shares import compare_shares, count_populations
from pancan.questions.sides import covariate_label, group_by_patient, group_values, side_of_cells

_BLOCKS = tuple(("cancer", *labels) if "patient" not in labels else labels for labels in BLOCKS)


def answer_groups(question: Question, population: Population, asking: Asking) -> Iterator[Answers]:
    """Within each cancer that holds both groups, and across those if there are several."""
    labels, values = group_values(question, asking.traits)
    cells = asking.cells.assign(side=side_of_cells(asking.cells, labels, values))
    covariates = {covariate_label(name): asking.traits.covariate(name) for name in question.covariates}
    on_a_side = (
        cells["side"].notna()
        & cells["singlet"]
        & cells["cancer"].isin(named_cancers(question, asking.cohort))
    )
    complete = on_a_side & pd.DataFrame(covariates, cells.index).notna().all(axis=1)
    cancers = _holding_both(cells[["cancer", "side"]][complete])
    if not cancers:
        yield unanswered(wording.no_cancer_holds_both(question)).about(
            question.name, question.cancer or PAN_CANCER
        )
        return

    traits = covariates | {"batch": cells["batch"]}
    if stated := [name for name in ("sex", "gender") if asking.traits.has(name)]:
        traits["sex"] = pd.Series(asking.traits.labels(stated[0]))
    (profile,) = profile_cells(
        asking.cohort, [group_by_patient(cells, complete & population.holds(cells), traits)], asking.workers
    )
    shares = _shares_by_kind(cells, group_by_patient(cells, complete, covariates), asking)
    labelled = cells.assign(group=labels).loc[cells["singlet"], ["cancer", "patient", "side", "group"]]
    asked = _Asked(question, population, profile, shares, labelled.drop_duplicates(), asking)
    comparable = _holding_both(profile.groups[profile.groups["cells"] >= asking.rules.min_cells])

    def answer(scope: str) -> Answers:
        return asked.within(scope, comparable if scope == PAN_CANCER else [scope]).about(question.name, scope)

    yield from for_each_scope(answer, [PAN_CANCER] * (len(comparable) > 1) + cancers, asking.workers)


def _holding_both(table: pd.DataFrame) -> list[str]:
    sides = table.groupby("cancer", observed=True)["side"].nunique()
    return list(sides.index[sides == 2])


def _matched_cancers(contrast: Contrast) -> list[str]:
    return list(contrast.design.patients["cancer"][contrast.design.matching.matched].unique())


def _shares_by_kind(
    cells: pd.DataFrame, grouping: Grouping, asking: Asking
) -> dict[str, tuple[Profile, pd.Index]]:
    names = asking.profiles.clusters.names["name"]
    clusters = cells["cluster"].astype("category").map(lambda number: f"{number} {names[str(number)]}")
    kinds = {"lineage": cells["cell_type"], "cluster": clusters}
    return {
        kind: count_populations(grouping.groups, grouping.codes, labels) for kind, labels in kinds.items()
    }


@dataclass(frozen=True)
class _Asked:
    question: Question
    population: Population
    profile: Profile
    shares: dict[str, tuple[Profile, pd.Index]]
    patients: pd.DataFrame  # `cancer patient side group`, of the whole cohort
    asking: Asking

    def within(self, scope: str, cancers: list[str]) -> Answers:
        case, reference = (Side({"cancer": cancers, "side": [side]}) for side in (CASE, REFERENCE))
        covariates = tuple(map(covariate_label, self.question.covariates))
        comparison = Comparison(
            scope, self.question.name, case, reference, _BLOCKS, covariates, between_tumours=True
        )
        min_cells, in_scope = (
            self.asking.rules.min_cells,
            self.patients[self.patients["cancer"].isin(cancers)],
        )
        groups = in_scope.groupby("side", observed=True)["group"].unique()
        titles = {side: some_in_words(list(names), "or") for side, names in groups.items()}
        carried = tuple(self.profile.groups.columns.intersection(["batch", "sex"]))
        contrast = carry_out(replace(comparison, carried=carried), {COHORT: self.profile}, min_cells)
        if contrast is None:
            answers = unanswered(
                f"one of the groups has no patient with {min_cells} of these: {self.population.title}."
            )
        elif scope == PAN_CANCER and len(_matched_cancers(contrast)) < 2:
            return Answers()  # it would be one cancer's answer under another name
        elif covariates_at_fault := inseparable(contrast):
            return unanswered(wording.inseparable(covariates_at_fault))
        else:
            answers = self._answer(contrast, titles, in_scope["patient"])
        shares = compare_shares(comparison, self.shares, min_cells)
        return replace(answers, designs=answers.designs.assign(**titles), shares=shares)

    def _answer(self, contrast: Contrast, titles: dict[str, str], in_scope: pd.Series) -> Answers:
        asking, design = self.asking, contrast.design
        tied = confounders(contrast, asking.profiles.genes, self.question.group_column or "")
        sides = {
            side: contrast.patients.select(design.matching.matched & (design.is_case == (side == CASE)))
            for side in (CASE, REFERENCE)
        }
        genes = gene_table(contrast, sides, asking, confounded=bool(tied))
        summary = describe_design(
            contrast, shuffles=asking.rules.shuffles, fdr=asking.rules.fdr, seed=asking.seed
        )
        left_out = sorted(set(in_scope) - set(design.patients["patient"][design.matching.matched]))
        summary |= {
            "design": wording.group_design(
                self.question, self.population, titles, design, _matched_cancers(contrast)
            ),
            "caution": wording.group_cautions(design, tied, left_out, asking.rules.min_cells),
            "confounded": bool(tied),
        }
        significant = genes["fdr"] <= asking.rules.fdr
        go = asking.enriched(
            genes, {CASE: significant & (genes["log2fc"] > 0), REFERENCE: significant & (genes["log2fc"] < 0)}
        )
        return Answers(
            pd.DataFrame([summary]), genes, asking.levels(pd.concat(leading(genes))["gene"], sides), go=go
        )
