"""Checks the questions against the cohort, before the long work."""

from collections.abc import Sequence
from pathlib import Path

from pancan.cohort.manifest import raise_all
from pancan.cohort.result import Cohort
from pancan.cohort.vocabulary import fold
from pancan.errors import InputError, suggest
from pancan.questions.clinical import join_clinical, read_clinical
from pancan.questions.populations import find_population
from pancan.questions.settings import Question
from pancan.questions.sides import group_values
from pancan.questions.traits import Traits


def check_questions(questions: Sequence[Question], cohort: Cohort, clinical: Path | None) -> Traits:
    """Every misspelt column, value, population or cancer at once. Returns what the questions can draw on."""
    columns = [
        name for question in questions for name in (question.group_column, *question.covariates) if name
    ]
    joined = (
        join_clinical(read_clinical(clinical, columns), cohort, clinical, columns)
        if clinical and columns
        else None
    )
    traits, problems = Traits(cohort, joined), []
    for question in questions:
        try:
            named_cancers(question, cohort)
            find_population(question.population, cohort.cells["cell_type"].dropna().unique(), None)
            if question.group_column:
                group_values(question, traits)
            for name in question.covariates:
                traits.covariate(name)
        except InputError as error:
            problems.append(f"questions: {question.name}: {error}")
    raise_all(problems)
    return traits


def named_cancers(question: Question, cohort: Cohort) -> list[str]:
    cancers = list(cohort.cells["cancer"].unique())
    wanted = [name for name in cancers if question.cancer is None or fold(name) == fold(question.cancer)]
    if not wanted:
        raise InputError(
            f"cancer: the cohort has no '{question.cancer}'. {suggest(question.cancer or '', cancers)}"
        )
    return wanted
