"""Which parts a fit uses, and how long each trains. Benchmarks switch the parts one at a time."""

from dataclasses import dataclass, replace

from pancan.cluster.network.self_training import Schedule
from pancan.cluster.settings import ClusterSettings


@dataclass(frozen=True)
class Procedure:
    published: bool  # the paper's features, autoencoder and graph, in place of pancan's
    resolution: float
    checked: bool  # whether the communities are released and joined by their separation and likeness
    schedule: Schedule
    autoencoder: bool = True
    grid: bool = True
    loss: str | None = "gdesce"  # without one, the graph's communities are the clusters
    for_new_cells: bool = False  # whether the model also learns what marks a new cell as novel


DEFAULT = Procedure(
    published=False,
    resolution=0.2,  # two groups are joined if they share a fifth of the edges that chance would give them
    checked=True,
    schedule=Schedule("adam", rate=5e-3, batch=512, warm_steps=120, epochs_per_target=1, max_targets=30),
)
PAPER = Procedure(
    published=True,
    resolution=0.8,
    checked=False,
    schedule=Schedule("sgd", rate=0.01, batch=256, warm_steps=0, epochs_per_target=5, max_targets=20),
)


def procedure_for(settings: ClusterSettings) -> Procedure:
    procedure = PAPER if settings.recipe == "paper" else DEFAULT
    if settings.resolution is not None:
        procedure = replace(procedure, resolution=settings.resolution, checked=False)
    if settings.method == "desc":
        return replace(procedure, grid=False, loss="desc")
    if settings.method == "leiden":
        return replace(procedure, autoencoder=False, grid=False, loss=None)
    return procedure
