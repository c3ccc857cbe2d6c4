"""Answers the questions."""

from collections.abc import Sequence

from pancan.errors import InputError
from pancan.questions.asking import Asking
from pancan.questions.groups import answer_groups
from pancan.questions.populations import find_population
from pancan.questions.result import Answers
from pancan.questions.settings import Question
from pancan.questions.stroma import answer_population


def answer_questions(questions: Sequence[Question], asking: Asking) -> Answers:
    names = asking.profiles.clusters.names["name"].to_dict()
    answers: list[Answers] = []
    for question in questions:
        try:
            population = find_population(
                question.population, asking.cohort.cells["cell_type"].dropna().unique(), names
            )
        except InputError as error:
            raise InputError(f"questions: {question.name}: {error}") from None
        answers += (answer_groups if question.group_column else answer_population)(
            question, population, asking
        )
    return Answers.join(answers)
