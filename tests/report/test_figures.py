"""What the print figures show, and that all their words can be read."""

from dataclasses import replace
from io import BytesIO
from itertools import combinations
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from PIL import Image
from renaming import renamed

from pancan.cohort.result import PAN_CANCER
from pancan.cohort.sections import image_table
from pancan.contrast.profile import Profile
from pancan.core.workers import start_workers
from pancan.readers.spatial.images import image_from_array
from pancan.report.colours import UNMEASURED, colours_for
from pancan.report.content import gather_content
from pancan.report.figures import catalogue
from pancan.report.figures.canvas import as_files
from pancan.report.figures.cloud import Panel
from pancan.report.figures.sheet import house_style
from pancan.report.figures.terms import go_terms
from pancan.report.subjects.catalogue import subjects_of
from pancan.report.subjects.genes import leading_genes
from pancan.report.subjects.subject import Subject
from pancan.runs.loading import load_results


def draw_figure(content, name):
    return catalogue.draw_figure(subjects_of(content)[name], simulated=True)


def content_of(results):
    with start_workers(1) as workers:
        return gather_content(results, list(results.markers.reported["gene"].unique()[:3]), workers)


@pytest.fixture(scope="module")
def demo(results):
    return content_of(results)


@pytest.fixture(scope="module")
def small(small_run):
    return content_of(load_results(small_run))


@pytest.fixture(scope="module")
def awkward(small_run, awkward_names):
    """Long names of wide letters and of Chinese ones everywhere, and each patient's cells on a section."""
    results = load_results(small_run)
    cells = results.cohort.cells
    plain = [*cells["cancer"].unique(), *cells["patient"].unique(), *cells["dataset"].unique()]
    plain += list(results.markers.reported["gene"].unique()[:4])
    patterns = ["W" * 70, "乳腺浸润性导管癌" * 4, *awkward_names.values()]
    results = renamed(
        results, {name: f"{patterns[n % 6]} {n}" for n, name in enumerate(dict.fromkeys(plain))}
    )
    cells = results.cohort.cells
    row, column = np.divmod(cells.groupby("patient", observed=True).cumcount(), 10)
    cells = cells.assign(
        unit="spots", section=cells["patient"], spatial_x=20.0 * column, spatial_y=20.0 * row
    )
    images = image_table([image_from_array(np.ones((100, 200, 3)), 0.5, cells["patient"].iloc[0])])
    annotation = replace(results.annotation, cells=results.annotation.cells.assign(tumour_share=column / 9))
    return content_of(
        replace(results, cohort=replace(results.cohort, cells=cells, images=images), annotation=annotation)
    )


def with_cancers(content, count):
    """The cells and the candidates, dealt out to so many cancers."""
    names = [f"{letter} squamous cell carcinoma, HPV-negative" for letter in ascii_uppercase[:count]]
    results, first = content.results, content.cancers[0]
    markers, profile = results.markers, results.profiles.by_cancer

    def dealt(table, column):
        return table.assign(**{column: np.resize(names, len(table))})

    def copied(table):
        return pd.concat([table[table["scope"] == first].assign(scope=name) for name in names])

    scopes = markers.scopes.loc[[PAN_CANCER, *[first] * count]].set_axis([PAN_CANCER, *names])
    reported = pd.concat([markers.reported[markers.reported["scope"] != PAN_CANCER]] * 3)
    reported = dealt(reported, "scope").drop_duplicates(["scope", "gene"])
    markers = replace(markers, scopes=scopes, reported=reported, evidence=copied(markers.evidence))
    rows = [0] * count
    profile = Profile(dealt(profile.groups.iloc[rows], "cancer"), profile.mean[rows], profile.detected[rows])
    results = replace(results, markers=markers, profiles=replace(results.profiles, by_cancer=profile))
    colours = content.colours | {"cancer": colours_for(names)}
    return replace(content, results=results, cells=dealt(content.cells, "cancer"), colours=colours)


@pytest.fixture(scope="module")
def one_cancer(small):
    return with_cancers(small, 1)


@pytest.fixture(scope="module")
def twenty_cancers(demo):
    return with_cancers(demo, 20)


def drawn_texts(figure):
    """Each text that reaches the canvas, with its box in pixels."""
    drawn, draw = {}, Text.draw

    def note(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[id(text)] = (text.get_text().strip(), text.get_window_extent(renderer))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", note)
        figure.draw_without_rendering()
    return list(drawn.values())


def words(figure):
    return [text for text, _ in drawn_texts(figure)]


def faults(figure):
    texts = [(text, box.padded(-0.5)) for text, box in drawn_texts(figure)]
    outside = [text for text, box in texts if not all(figure.bbox.contains(*at) for at in (box.min, box.max))]
    return outside + [(a, b) for (a, box), (b, other) in combinations(texts, 2) if box.overlaps(other)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cohort", ["demo", "awkward", "one_cancer", "twenty_cancers"])
def test_no_text_overlaps_another_or_leaves_its_figure(cohort, request):
    content = request.getfixturevalue(cohort)
    alike = tuple(content.slugs[cancer] for cancer in content.cancers[4:])
    subjects = {name: subject for name, subject in subjects_of(content).items() if not name.endswith(alike)}
    assert len(subjects) >= 10
    found = {name: faults(catalogue.draw_figure(each, simulated=True)) for name, each in subjects.items()}
    assert found == {name: [] for name in subjects}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", [1e-9, 0.9, np.nan], ids=["at the top", "at the foot", "no test"])
def test_a_volcano_names_leading_genes_that_lie_on_one_spot(small, p):
    names = [f"ENSG0000025{number:04}" for number in range(14)]
    genes = pd.DataFrame({"gene": names, "log2fc": np.repeat([3.0, -3.0], 7), "p": p, "fdr": p})
    sides = pd.DataFrame({"side": ["case", "control"], "patient": "P1", "level": [2.0, 1.0]})
    answers = replace(
        small.results.questions,
        designs=pd.DataFrame({"paired": [True], "case": "W" * 90, "control": "对照" * 40}),
        genes=genes.assign(fate="candidate", case_percent=50),
        levels=genes[["gene"]].merge(sides, how="cross"),
    )
    subject = Subject("answer", answers=answers, title="W" * 200, fdr=0.05)
    figure = catalogue.draw_figure(subject, simulated=True)
    assert len(figure.axes[0].texts) == 12
    assert faults(figure) == []


def test_the_measure_sees_both_faults(small):
    figure = draw_figure(small, "funnel")
    figure.text(0.99, 0.99, "a stray label", va="top", ha="center")
    assert faults(figure) == ["a stray label", ("Simulated data", "a stray label")]


@pytest.mark.filterwarnings("error")
def test_a_clustering_without_training_or_grid_still_gets_its_bars(small):
    fit = small.results.clustering
    fit = replace(fit, history=fit.history[:0], grid={}, cells=fit.cells.assign(entropy=0.0))
    figure = draw_figure(
        replace(small, results=replace(small.results, clustering=fit)), "clustering-diagnostics"
    )
    assert "Cells" in words(figure)
    assert "Step" not in words(figure)
    assert faults(figure) == []


def test_a_figure_is_laid_out_once_for_both_files(small, monkeypatch):
    layouts, execute = [], ConstrainedLayoutEngine.execute
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda *given: layouts.append(execute(*given)))
    with house_style():
        files = as_files(draw_figure(small, "cluster-maps"))
    assert len(layouts) == 1
    assert files["svg"].count(b"<image") == 4


def test_the_last_digits_of_the_layout_change_no_file(small, monkeypatch):
    def files():
        return catalogue.figure_files({"map": subjects_of(small)["heatmap-cancers"]}, simulated=False)

    def nudged(engine, figure):
        execute(engine, figure)
        for axes in figure.axes:
            axes.set_position(axes.get_position(original=True).translated(1e-15, 0))

    usual, execute = files(), ConstrainedLayoutEngine.execute
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", nudged)
    assert files() == usual


def test_a_map_is_the_same_at_any_resolution_and_in_a_tight_box(small):
    def picture(**settings):
        figure.savefig(file := BytesIO(), **settings)
        return np.asarray(Image.open(file).convert("L").resize((30, 30), Image.Resampling.BOX), float)

    figure = draw_figure(small, "gene-maps-requested")
    usual = picture()
    assert np.abs(picture(dpi=400) - usual).mean() < 2
    assert np.abs(picture(dpi=300, bbox_inches=figure.bbox_inches.padded(0.001)) - usual).mean() < 2
    figure.savefig(file := BytesIO(), format="pdf", bbox_inches="tight")
    assert file.getvalue().count(b"/Subtype /Image") >= 9


def test_a_cluster_of_a_few_cells_gets_no_column(demo):
    profile = demo.results.profiles.by_cluster
    # The last cluster has no cell in tumour tissue, and so no row.
    groups = profile.groups.assign(cells=[1, 9, 10, *[1234] * (len(profile.groups) - 3)])[:-1]
    profiles = replace(demo.results.profiles, by_cluster=replace(profile, groups=groups))
    shown = words(
        draw_figure(replace(demo, results=replace(demo.results, profiles=profiles)), "heatmap-clusters")
    )
    counts = [word.rsplit("[")[-1] for word in shown if word.endswith("]")]
    assert sorted(counts) == ["1,234]"] * (len(groups) - 3) + ["10]"]
    left_out = len(demo.results.clustering.clusters) - len(counts)
    assert any(word.endswith(f"Left out: {left_out} clusters with fewer cells there") for word in shown)


def test_a_cancers_map_counts_the_clusters_that_its_key_does_not_name(demo):
    cells = demo.cells.assign(cancer=demo.cancers[0])
    shown = words(draw_figure(replace(demo, cells=cells), f"gene-maps-{demo.slugs[demo.cancers[0]]}"))
    assert f"and {cells['cluster'].nunique() - 6} more" in shown


def test_a_sections_panels_stand_in_one_line(awkward):
    figure = draw_figure(awkward, "tissue")
    figure.draw_without_rendering()
    *last_row, _colour_bar = figure.axes[-5:]
    assert np.ptp([axes.bbox.y0 for axes in last_row]) < 1


def test_each_kind_of_missing_effect_has_its_own_mark_and_no_colour(small):
    results, genes = small.results, list(leading_genes(small).index[:3])
    profile, evidence = results.profiles.by_cancer, results.markers.evidence
    row = list(profile.groups["cancer"]).index(small.cancers[0])
    mean = profile.mean.copy()
    mean[row, small.profile_columns(genes)] = np.nan, 0, 2
    evidence = evidence[~(evidence["gene"].isin(genes) & (evidence["scope"] == small.cancers[0]))]
    results = replace(
        results,
        profiles=replace(results.profiles, by_cancer=replace(profile, mean=mean)),
        markers=replace(results.markers, evidence=evidence),
    )
    figure = draw_figure(replace(small, results=results), "heatmap-cancers")
    effects = figure.axes[2]
    marks = {line.get_label(): line for line in effects.lines}
    for row, reason in enumerate(["not measured", "not detected", "no comparison"]):
        assert [0, row] in marks[reason].get_xydata().tolist()
        assert reason in words(figure)
    assert len({line.get_marker() for line in effects.lines}) == 3
    assert effects.images[0].get_array().mask[:3, 0].all()
    assert faults(figure) == []


def test_cells_that_did_not_measure_a_gene_have_their_own_colour_and_key(small):
    def shows_unmeasured(content):
        figure = draw_figure(content, "gene-maps-requested")
        figure.canvas.draw()
        maps = np.asarray(figure.canvas.buffer_rgba())[
            : int(figure.bbox.height - figure.axes[0].bbox.y0), :, :3
        ]
        return (maps == np.round(255 * np.array(to_rgb(UNMEASURED)))).all(
            axis=2
        ).any(), "not measured" in words(figure)

    levels = small.levels.clip(0)
    assert shows_unmeasured(replace(small, levels=levels)) == (False, False)
    levels[(small.cells["cancer"] == small.cancers[0]).to_numpy()] = -1
    assert shows_unmeasured(replace(small, levels=levels)) == (True, True)


def test_a_dataset_without_mitochondrial_genes_is_not_drawn_at_zero(small):
    cohort = small.results.cohort
    lacking = cohort.cells["dataset"] == cohort.cells["dataset"].iloc[0]
    cohort = replace(cohort, cells=cohort.cells.assign(mito_share=np.where(lacking, 0, 0.05)))
    figure = draw_figure(replace(small, results=replace(small.results, cohort=cohort)), "quality")
    medians = figure.axes[1].lines[0].get_xdata()
    assert np.isnan(medians).sum() == words(figure).count("not measured") == 1
    assert np.nanmin(medians) == pytest.approx(5)


def test_the_funnel_tells_genes_left_from_genes_set_aside(small):
    scopes = small.results.markers.scopes.assign(
        measured=42092, detected=29716, top=3000, after_exclusions=2183, after_known=2032, candidates=50
    )
    results = replace(small.results, markers=replace(small.results.markers, scopes=scopes))
    boxes = dict(drawn_texts(draw_figure(replace(small, results=results), "funnel")))
    assert {"Genes left", "Set aside at this step", "Seen in no cell: 12,376", "Not selected: 1,982"} < set(
        boxes
    )
    assert boxes["Known cancer genes: 151"].fully_containsy(boxes["2,032"].intervaly.mean())


def test_go_bars_share_one_scale_and_terms_are_whole():
    long = (
        "oxidoreductase activity, acting on paired donors, with incorporation or reduction of molecular "
        "oxygen, reduced flavin or flavoprotein as one donor, and incorporation of one atom of oxygen"
    )
    terms = pd.DataFrame(
        {"gene_list": ["top_expressed", "candidates", "candidates"], "fdr": [1e-125, 1e-125, 0.028]}
    )
    terms = terms.assign(
        scope="lung", namespace="MF", term=long, direction="enriched", overlap=5, fold=2.0, significant=True
    )
    with house_style():
        figure, alone = (go_terms("lung", rows.to_dict("records")) for rows in (terms, terms.tail(1)))
        assert " ".join(words(figure)).count(long) == 3
        assert faults(figure) == []
    strong, same, weak, weak_alone = (
        bar.get_extents(axes.transData).width
        for axes in (*figure.axes, *alone.axes)
        for bar in axes.collections[0].get_paths()
        if bar.get_extents().width
    )
    assert (same, weak_alone) == pytest.approx((strong, weak), rel=0.01)
    assert strong / 10 < weak < strong / 4


def test_numbers_leave_small_clusters_in_sight(small):
    """Forty clusters of twelve cells, each smaller than its number, lie around a large one."""
    random = np.random.default_rng(0)
    centres = np.repeat([(0.5, 0.5), *random.uniform(0.05, 0.95, (40, 2))], [3000, *[12] * 40], axis=0)
    names = np.repeat([f"{number} cells" for number in range(41)], [3000, *[12] * 40])
    places = centres + random.normal(size=centres.shape) * np.where(names == "0 cells", 0.08, 0.003)[:, None]
    cells = small.cells.sample(len(names), replace=True, random_state=0).reset_index(drop=True)
    cells = cells.assign(cluster=names, x=places[:, 0].clip(0, 1), y=places[:, 1].clip(0, 1))
    colours = small.colours | {"cluster": colours_for(dict.fromkeys(names))}
    figure = draw_figure(replace(small, cells=cells, colours=colours), "cluster-maps")
    boxes = {text: box for text, box in drawn_texts(figure) if text.isdigit()}
    square = Panel(figure.axes[0]).square()
    pixels = square.p0 + square.size * (0.03 + 0.94 * places[names != "0 cells"])
    assert len(boxes) == 41
    assert sum(box.count_contains(pixels) for box in boxes.values()) == 0
    assert faults(figure) == []
