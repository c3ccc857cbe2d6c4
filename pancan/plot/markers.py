"""Figures of a run's candidates, and of the answers to questions."""

from matplotlib.figure import Figure

from pancan.core.calls import public
from pancan.errors import InputError
from pancan.markers.settings import MarkerSettings
from pancan.plot.drawing import chosen, content_of, drawn, showable
from pancan.questions.result import Answers
from pancan.report.figures.catalogue import draw_figure
from pancan.report.subjects.catalogue import subjects_of
from pancan.report.subjects.subject import Subject
from pancan.runs.results import Results

_FDR = MarkerSettings().fdr


@public
def volcano(
    answers: Answers, *, question: str | None = None, scope: str | None = None, fdr: float = _FDR
) -> Figure:
    """A volcano plot of one contrast, and its leading genes by patient.

    answers: from `compare_cells` or `ask`, or a run's `questions`.
    question: its name, where there are several.
    scope: a cancer or `pan-cancer`, where there are several.
    fdr: genes at or below it are coloured.
    """
    if not 0 < fdr <= 1:
        raise InputError(f"fdr: expected a number above 0 and up to 1, but got {fdr}.")
    designs = answers.designs
    question = chosen("question", question, designs["question"].unique())
    scope = chosen("scope", scope, designs["scope"][designs["question"] == question])
    if (answer := answers.only(question, scope)).levels.empty:
        raise InputError(f"{question}, {scope} has no genes to draw. {answer.designs['design'].iloc[0]}")
    return showable(draw_figure(Subject("answer", answers=answer, title=f"{question}, {scope}", fdr=fdr)))


@public
def heatmap(results: Results, *, by: str = "cluster") -> Figure:
    """The mean expression of each scope's best candidates.

    results: from `run` or `load_results`.
    by: `cluster`, or `cancer`, which also shows the effects.
    """
    name = f"heatmap-{chosen('by', by, ['cluster', 'cancer'])}s"
    return drawn(content_of(results), name, "the run has no candidates")


@public
def go_terms(results: Results, *, scope: str | None = None) -> Figure:
    """The GO terms that are enriched in a scope's genes.

    results: from `run` or `load_results`.
    scope: a cancer or `pan-cancer`, where there are several.
    """
    content = content_of(results)
    scope = chosen("scope", scope, content.shown_scopes)
    return drawn(content, f"go-{content.slugs[scope]}", f"{scope} has no GO terms")


@public
def report_figure(results: Results, name: str) -> Figure:
    """Any other figure of a run's report.

    results: from `run` or `load_results`.
    name: that of its file in `figures/`, without the ending, such as `funnel` or `upset`.
    """
    content = content_of(results)
    return drawn(content, chosen("name", name, subjects_of(content)))
