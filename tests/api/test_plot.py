import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import pancan
from pancan import InputError, plot


def assert_is_saved_figure(figure, file):
    assert isinstance(figure, Figure)
    figure.canvas.draw()
    np.testing.assert_array_equal(np.asarray(figure.canvas.buffer_rgba()), Image.open(file))


@pytest.mark.parametrize(
    ("draw", "name"),
    [
        (plot.clusters, "cluster-maps"),
        (plot.lineages, "lineage-markers"),
        (plot.copy_number, "copy-number"),
        (plot.quality, "quality"),
    ],
)
def test_annotated_cells_give_a_whole_runs_figures_in_any_style(annotated, whole_run, draw, name):
    with matplotlib.rc_context({"font.size": 20, "figure.facecolor": "black"}):
        assert_is_saved_figure(draw(annotated), whole_run / "figures" / f"{name}.png")


def test_a_runs_figures_are_those_it_saved(whole_run):
    results = pancan.load_results(whole_run)
    for figure, name in (
        (plot.heatmap(results, by="Cancer"), "heatmap-cancers"),
        (plot.go_terms(results, scope="pan-cancer"), "go-0-pan-cancer"),
        (plot.report_figure(results, "funnel"), "funnel"),
    ):
        assert_is_saved_figure(figure, whole_run / "figures" / f"{name}.png")


def test_genes_and_answers_are_drawn_by_name(annotated, whole_run):
    answers = pancan.load_results(whole_run).questions
    best = answers.only("myeloid", "breast").levels["gene"].iloc[0]
    for figure, words in (
        (plot.genes(annotated, "HER2"), {"ERBB2", "Simulated data"}),
        (plot.volcano(answers, question="myeloid", scope="breast"), {best}),
    ):
        assert words <= {text.get_text() for text in figure.findobj(Text)}
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda cells, _: plot.tissue(cells), "no positions"),
        (lambda cells, _: plot.genes(cells, cells.profiles.genes[:200]), "has room for"),
        (lambda cells, _: plot.heatmap(cells), "expected Results, but got AnnotatedCells"),
        (lambda _, run: plot.heatmap(run, by="patient"), "Choose from: cluster, cancer"),
        (lambda _, run: plot.report_figure(run, "funel"), "Did you mean 'funnel'"),
        (lambda _, run: plot.volcano(run.questions), "question: give one. Choose from: response, myeloid"),
    ],
)
def test_what_cannot_be_drawn_is_named(annotated, whole_run, draw, message):
    with pytest.raises(InputError, match=message):
        draw(annotated, pancan.load_results(whole_run))
