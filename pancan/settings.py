"""Everything that a user can set about a run. Each stage's defaults are in its own `settings` module."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from pancan.cluster.settings import ClusterSettings
from pancan.cohort.settings import QCSettings
from pancan.core.arguments import SEEDS, THREADS
from pancan.core.calls import public
from pancan.core.options import Options
from pancan.core.yaml_files import read_yaml
from pancan.enrich.settings import EnrichSettings
from pancan.markers.settings import MarkerSettings
from pancan.questions.settings import Questions
from pancan.reference.settings import FilterSettings
from pancan.report.settings import ReportSettings

_PAPER = {"cluster": "recipe", "markers": "rule", "filters": "lists"}


class Settings(Options):
    preset: Literal["default", "paper"] = "default"
    seed: int = Field(default=0, ge=SEEDS.start, lt=SEEDS.stop)
    threads: int | None = Field(default=None, ge=THREADS.start, le=THREADS[-1])
    qc: QCSettings = QCSettings()
    cluster: ClusterSettings = ClusterSettings()
    markers: MarkerSettings = MarkerSettings()
    filters: FilterSettings = FilterSettings()
    enrich: EnrichSettings = EnrichSettings()
    report: ReportSettings = ReportSettings()
    questions: Questions = ()

    @model_validator(mode="after")
    def _apply_preset(self) -> Self:
        """The preset fills in what the user left open."""
        for name, field in _PAPER.items() if self.preset == "paper" else ():
            section = getattr(self, name)
            if field not in section.model_fields_set:
                filled = section.model_copy(update={field: "paper"})
                filled.model_fields_set.discard(field)  # so that another preset can still replace it
                object.__setattr__(self, name, filled)
        return self


@public
def load_settings(config: str | Path | None = None, **overrides: Any) -> Settings:
    """Settings for `run` and the steps.

    config: a YAML file of settings, whose paths are relative to it.
    overrides: such as `seed=1`; each replaces the file's setting or section of that name, unless it is None.
    """
    values = {}
    if config:
        config = Path(config)
        given = Settings.parse(read_yaml(config) or {}, source=config)
        values = _anchored(given.model_dump(exclude_unset=True), config.resolve().parent)
    return Settings.parse(values | {k: v for k, v in overrides.items() if v is not None}, source="options")


def _anchored(value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return {name: _anchored(item, folder) for name, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_anchored(item, folder) for item in value)
    return folder / value.expanduser() if isinstance(value, Path) else value
