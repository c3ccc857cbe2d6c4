"""The whole job from Python."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pancan import pipeline
from pancan.cohort.manifest import read_manifest
from pancan.results import Results
from pancan.settings import Settings


def run(
    manifest: str | Path, out: str | Path, settings: Settings | None = None, *, scheduler: str | None = None
) -> Results:
    """Turn the datasets of a manifest into the run folder `out`."""
    return pipeline.run(read_manifest(Path(manifest)), Path(out), settings or Settings(), scheduler=scheduler)


def demo(out: str | Path, settings: Settings | None = None, *, scheduler: str | None = None) -> Results:
    """The whole job on a simulated cohort of five cancers."""
    from pancan.demo.simulate import write_cohort

    settings = settings or Settings()
    with TemporaryDirectory() as inputs:
        manifest = read_manifest(write_cohort(Path(inputs), seed=settings.seed))
        return pipeline.run(manifest, Path(out), settings, scheduler=scheduler, simulated=True)
