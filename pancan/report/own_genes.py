"""The genes that a user asks to see in the report."""

from pancan.core.progress import console
from pancan.core.wording import in_words
from pancan.reference.renamed import find_saved_gene
from pancan.reference.spelling import namesakes
from pancan.report.settings import ReportSettings
from pancan.runs.results import Results


def own_genes(settings: ReportSettings, results: Results) -> list[str]:
    """Their symbols. Says which names fit other genes too, and which genes were not measured."""
    found = {query: find_saved_gene(query, results.profiles.genes) for query in settings.genes}
    for query, gene in found.items():
        if others := namesakes(query, gene):
            console.print(f"Note: '{query}' is taken as {gene}. It is also a name of {in_words(others)}.")
    genes, measured = list(dict.fromkeys(found.values())), set(results.profiles.genes)
    if unmeasured := [gene for gene in genes if gene not in measured]:
        console.print(f"Warning: no dataset measured {', '.join(unmeasured)}; the report says so.")
    return genes
