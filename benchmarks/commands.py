"""Every command and Python call, on small and large input. Usage: SCRATCH_FOLDER [small | large] [WORD...]

Small is the real cohort. Large is 100,000 resampled cells as 200 patients of 30 cancers. With words, only the
lines that hold one of them are timed. A command is a whole process; the calls share one.
"""

import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import anndata
from common import COHORT, DATA
from processes import PANCAN, timed
from resampled_cohort import write_cohort

import pancan
from pancan.cluster import api as clustering

WORDS = sys.argv[3:]
BULK = "--expression", DATA / "bulk/lung_tcga/counts.tsv.gz", "--clinical", DATA / "bulk/TCGA-CDR.xlsx"


@dataclass(frozen=True)
class Input:
    manifest: Path
    file: Path  # with the columns `patient` and `types`
    types: str
    cancer: str
    genes: Path


def small(_: Path) -> Input:
    genes = DATA / "gene_lists/vogelstein2013_oncogenes.txt"
    return Input(COHORT, DATA / "tumours/aml_vangalen2019.h5ad", "cell_type", "lung", genes)


def large(scratch: Path) -> Input:
    manifest = write_cohort(scratch / "large", 100_000, cancers=30, sample_cells=500)
    file, genes = scratch / "large.h5ad", scratch / "genes.txt"
    if not file.exists():
        joined = anndata.concat([anndata.read_h5ad(path) for path in sorted(manifest.parent.glob("*.h5ad"))])
        joined.write_h5ad(file)
        genes.write_text("\n".join(joined.var_names[::10]), encoding="utf-8")
    return Input(manifest, file, "kind", "breast 1", genes)


def command(label: str, *arguments: object) -> None:
    if not WORDS or any(word in label for word in WORDS):
        timed(label, *PANCAN, *arguments)


def call(label: str, function: Callable[[], object]) -> None:
    if not WORDS or any(word in label for word in WORDS):
        start = time.perf_counter()
        function()
        print(f"{label:<52}{time.perf_counter() - start:7.1f} s", flush=True)


def commands(given: Input, run: Path, out: Path) -> None:
    command("--help", "--help")
    command("example-data", "example-data", out / "example")
    command("demo", "demo", "-o", out / "demo")
    command("init", "init", given.manifest.parent, "--cancer", "lung")
    command("inspect", "inspect", given.file)
    command("validate", "validate", given.manifest)
    command("run, unless it was made before", "run", given.manifest, "-o", run)
    command("run again", "run", given.manifest, "-o", run)
    command("explain", "explain", run, "MDK")
    command("compare", "compare", run, run)
    command("enrich", "enrich", given.genes)
    command("report --genes", "report", run, "--genes", "ALB")
    command("confirm", "confirm", run, *BULK, "--cancer", given.cancer, "--name", "bulk")
    command("confirm --remove", "confirm", run, "--remove", "bulk")
    cells = given.file, "--batch-key", "patient"
    command("cluster --save-model", "cluster", *cells, "-o", out / "a.h5ad", "--save-model", out / "model")
    command("cluster --model", "cluster", *cells, "-o", out / "b.h5ad", "--model", out / "model")
    command("benchmark", "benchmark", *cells, "--label-key", given.types, "--repeats", 1, "-o", out / "page")


def calls_on_a_run(run: Path) -> None:
    saved = cache(lambda: pancan.load_results(run))
    myeloid = [{"name": "myeloid", "population": "myeloid"}]

    def between_groups() -> None:
        patients = saved().cells[["patient"]].drop_duplicates()
        arms = patients.assign(arm=["ab"[number // 7 % 2] for number in range(len(patients))])
        pancan.compare_cells(saved(), population="all", group_column="arm", case="a", clinical=arms)

    call("load_results()", saved)
    call("results.cells", lambda: saved().cells)
    call("results.targets", lambda: saved().targets)
    call("results.expression(), 100 genes", lambda: saved().expression(saved().markers.genes["gene"][:100]))
    call("explain_gene()", lambda: pancan.explain_gene(run, "MDK"))
    call("enrich_genes()", lambda: pancan.enrich_genes(saved().markers.genes["gene"][:1000]))
    call("find_markers()", lambda: pancan.find_markers(saved()))
    call("ask(), a population", lambda: pancan.ask(saved(), myeloid))
    call("compare_cells(), two groups", between_groups)
    for name in ("clusters", "quality", "lineages", "copy_number", "heatmap"):
        call(f"plot.{name}()", lambda name=name: getattr(pancan.plot, name)(saved()).draw_without_rendering())
    call(
        "plot.go_terms()", lambda: pancan.plot.go_terms(saved(), scope="pan-cancer").draw_without_rendering()
    )
    call("plot.genes()", lambda: pancan.plot.genes(saved(), ["MDK", "CD3D"]).draw_without_rendering())


def calls_on_cells(given: Input) -> None:
    adata = anndata.read_h5ad(given.file)
    annotated = cache(
        lambda: pancan.annotate_cells(adata, cancer="aml", patient_column="patient", tissue="tumour")
    )
    call("demo_cells()", pancan.demo_cells)
    call("annotate_cells()", annotated)
    call("annotate_cells(), then add_to()", lambda: annotated().add_to(adata))
    call("cluster()", lambda: clustering.cluster(adata, batch_key="patient"))


if __name__ == "__main__":
    scratch = Path(sys.argv[1])
    for size in [each for each in (small, large) if sys.argv[2:3] in ([], [each.__name__])]:
        shutil.rmtree(outputs := scratch / "outputs", ignore_errors=True)
        outputs.mkdir(parents=True)
        print(size.__name__)
        chosen, folder = size(scratch), scratch / f"{size.__name__}-run"
        commands(chosen, folder, outputs)
        calls_on_a_run(folder)
        calls_on_cells(chosen)
