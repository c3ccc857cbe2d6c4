"""Wall time and peak memory of whole runs, beside the baselines. Usage: SCRATCH_FOLDER [CASE...]

A million cells need about 25 GB in the scratch folder. BASELINE_PYTHON may name a Python that has brisc.
"""

import os
import shutil
import sys
from pathlib import Path

import yaml
from common import COHORT
from processes import PANCAN, timed
from resampled_cohort import write_cohort

from pancan.runs.loading import load_results

HERE = Path(__file__).parent


def fresh_run(label: str, manifest: Path, out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    return timed(label, *PANCAN, "run", manifest, "-o", out)


def resampled(scratch: Path, cells: int, **layout) -> Path:
    name = "-".join(map(str, [cells, *(f"{key}={value}" for key, value in layout.items())]))
    return write_cohort(scratch / name, cells, **layout)


def scaled(scratch: Path, cells: int, **layout) -> None:
    manifest = resampled(scratch, cells, **layout)
    fresh_run(f"pancan, {manifest.parent.name}", manifest, scratch / "run")
    table = load_results(scratch / "run").cells
    for kind in ("distinct", "faint", "thyroid"):
        rare = table["cell_type"] == kind
        levels = [rare.groupby(table[level], observed=True) for level in ("cluster", "subcluster")]
        f1 = max((2 * groups.sum() / (groups.size() + rare.sum())).max() for groups in levels)
        print(f"  best F1 of a cluster or subcluster for the {kind} 0.1% population: {f1:.2f}", flush=True)


def against_brisc(scratch: Path, cells: int, **layout) -> None:
    scaled(scratch, cells, **layout)
    python = os.environ.get("BASELINE_PYTHON", sys.executable)
    timed("brisc", python, HERE / "baseline_brisc.py", resampled(scratch, cells, **layout).parent)


def scanpy_script(scratch: Path, cells: int) -> None:
    script = HERE / "baseline_scanpy.py"
    timed(f"scanpy, {cells}", sys.executable, script, resampled(scratch, cells).parent, scratch / "umap.png")


def reruns(scratch: Path) -> None:
    out, config = scratch / "run", scratch / "settings.yaml"
    first, settings = fresh_run("first run", COHORT, out), {}
    for label, change in {
        "nothing changed": {},
        "another filter list": {"filters": {"custom": ["MDK", "CLDN4"]}},
        "one question": {"questions": [{"name": "fibroblasts", "population": "fibroblast"}]},
    }.items():
        settings |= change
        config.write_text(yaml.safe_dump(settings), encoding="utf-8")
        seconds = timed(label, *PANCAN, "run", COHORT, "-o", out, "--config", config)
        print(f"  {seconds / first:.0%} of the first run")


def one_more_dataset(scratch: Path) -> None:
    whole = resampled(scratch, 100_500, sample_cells=500)
    entries = yaml.safe_load(whole.read_bytes())["datasets"]
    fewer = whole.with_name("fewer.yaml")
    fewer.write_text(yaml.safe_dump({"datasets": entries[:100] + entries[101:]}), encoding="utf-8")
    grown, fresh = scratch / "run", scratch / "fresh"
    fresh_run("200 datasets", fewer, grown)
    timed("one added", *PANCAN, "run", whole, "-o", grown)
    fresh_run("all 201 anew", whole, fresh)
    for folder in (grown, fresh):
        print(f"  reading in {folder.name}: {load_results(folder).provenance['stage_seconds']['cohort']} s")
    same = [
        table.read_bytes() == (grown / "tables" / table.name).read_bytes() for table in fresh.glob("tables/*")
    ]
    print(f"  {sum(same)} of {len(same)} tables are the same")


CASES = {
    "20k": lambda scratch: against_brisc(scratch, 20_000),
    "100k": lambda scratch: against_brisc(scratch, 100_000),
    "1m": lambda scratch: against_brisc(scratch, 1_000_000),
    "other": lambda scratch: against_brisc(
        scratch, 240_000, cancers=5, sample_cells=8000, compression="gzip"
    ),
    "scanpy": lambda scratch: [scanpy_script(scratch, cells) for cells in (20_000, 100_000)],
    "patients": lambda scratch: scaled(scratch, 100_000, sample_cells=500),
    "cancers": lambda scratch: scaled(scratch, 100_000, sample_cells=500, cancers=30),
    "1m-one-file": lambda scratch: scaled(scratch, 1_000_000, one_file=True),
    "reruns": reruns,
    "added": one_more_dataset,
}

if __name__ == "__main__":
    for case in sys.argv[2:] or CASES:
        CASES[case](Path(sys.argv[1]))
