"""Refines the encoder and the centroids on the published loss, until the clusters stop changing."""

from itertools import islice

import numpy as np

from pancan.cluster.autoencoder import Trained, shuffled_rows
from pancan.cluster.design import STOP_SHARE, Schedule
from pancan.cluster.graph import group_means
from pancan.cluster.layers import forward
from pancan.cluster.objective import soft_assignment, target_distribution

SETTLING = 0.05  # the share of the learning rate that is kept after a warm start


def self_train(
    trained: Trained,
    inputs: np.ndarray,
    start: np.ndarray,
    loss: str,
    schedule: Schedule,
    rng: np.random.Generator,
) -> np.ndarray:
    """Updates `trained`, and returns the centroids. `start` is Louvain's cluster for each row of `inputs`."""
    from pancan.cluster.network import clustering_trainer

    centroids = group_means(forward(trained.encoder, inputs), start)
    trainer = clustering_trainer(trained.encoder, centroids, loss, schedule.optimiser, schedule.rate)

    def assign() -> np.ndarray:
        return soft_assignment(forward(trainer.layers, inputs), trainer.centroids)

    def advance(
        phase: str, target: np.ndarray, before: np.ndarray, rows: np.ndarray, steps: int
    ) -> np.ndarray:
        batches = islice(shuffled_rows(rows, min(schedule.batch, len(inputs)), rng), steps)
        mean_loss = trainer.train((inputs[batch], target[batch]) for batch in batches)
        soft = assign()
        trained.record(phase, steps, mean_loss, float(np.mean(soft.argmax(axis=1) != before)))
        return soft

    soft = assign()
    if schedule.warm_steps:
        # The nearest centroid alone would cut long or unequal clusters in the wrong place.
        certain = np.eye(len(centroids), dtype=np.float32)[start]
        soft = advance("warm start", certain, start, _favour_small(start), schedule.warm_steps)
        trainer.set_rate(schedule.rate * SETTLING)
    steps = int(np.ceil(schedule.epochs_per_target * len(inputs) / schedule.batch))
    for _ in range(schedule.max_targets):
        soft = advance(
            "self-training", target_distribution(soft), soft.argmax(axis=1), np.arange(len(inputs)), steps
        )
        if has_converged(trained):
            break
    trained.encoder = trainer.layers
    return trainer.centroids


def has_converged(trained: Trained) -> bool:
    return not trained.history or not trained.history[-1]["changed"] >= STOP_SHARE


def _favour_small(labels: np.ndarray) -> np.ndarray:
    """Row numbers, repeated until every cluster holds about a hundredth of them or more."""
    repeats = np.ceil(len(labels) / 100 / np.bincount(labels)).astype(int)
    return np.repeat(np.arange(len(labels)), repeats[labels])
