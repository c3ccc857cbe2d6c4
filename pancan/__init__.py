"""Pan-cancer marker discovery from single-cell data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pancan.core.caches import provide_numba_cache

if TYPE_CHECKING:
    from pancan import plot
    from pancan.api.demo import demo_cells, run_demo
    from pancan.api.job import run
    from pancan.api.steps import annotate_cells, ask, compare_cells, find_markers
    from pancan.confirm.public.store import fetch_public_evidence
    from pancan.enrich.gene_list import enrich_genes
    from pancan.errors import InputError
    from pancan.report.confirming import confirm_genes
    from pancan.report.rebuild import rebuild_report
    from pancan.runs.annotated import AnnotatedCells
    from pancan.runs.explain import explain_gene
    from pancan.runs.loading import load_results
    from pancan.runs.results import Results
    from pancan.settings import Settings, load_settings

__version__ = "0.2.0"
__all__ = [
    "AnnotatedCells",
    "InputError",
    "Results",
    "Settings",
    "annotate_cells",
    "ask",
    "compare_cells",
    "confirm_genes",
    "demo_cells",
    "enrich_genes",
    "explain_gene",
    "fetch_public_evidence",
    "find_markers",
    "load_results",
    "load_settings",
    "plot",
    "rebuild_report",
    "run",
    "run_demo",
]
_MODULES = {
    "api.demo": ("demo_cells", "run_demo"),
    "api.job": ("run",),
    "api.steps": ("annotate_cells", "ask", "compare_cells", "find_markers"),
    "confirm.public.store": ("fetch_public_evidence",),
    "enrich.gene_list": ("enrich_genes",),
    "errors": ("InputError",),
    "runs.annotated": ("AnnotatedCells",),
    "runs.explain": ("explain_gene",),
    "runs.results": ("Results",),
    "runs.loading": ("load_results",),
    "report.confirming": ("confirm_genes",),
    "report.rebuild": ("rebuild_report",),
    "settings": ("Settings", "load_settings"),
}

provide_numba_cache()


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'pancan' has no attribute '{name}'")
    from pancan.core.calls import leaving_no_trace

    with leaving_no_trace():
        if name == "plot":
            return import_module("pancan.plot")
        module = next(module for module, names in _MODULES.items() if name in names)
        return getattr(import_module(f"pancan.{module}"), name)


def __dir__() -> list[str]:
    """So that a notebook completes the names that are not imported yet."""
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
