"""Refines the encoder and the centroids on the published loss, until the clusters stop changing."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from pancan.cluster.network.autoencoder import Trained, shuffled_rows
from pancan.cluster.network.layers import forward
from pancan.cluster.network.objective import soft_assignment, target_distribution

STOP_SHARE = 0.005  # as published: training ends once fewer of the cells change cluster
SETTLING = 0.05  # the share of the learning rate that is kept after a warm start


@dataclass(frozen=True)
class Schedule:
    """Self-training. The first `warm_steps` aim at Louvain's clusters, the rest at the published target."""

    optimiser: Literal["adam", "sgd"]
    rate: float
    batch: int
    warm_steps: int
    epochs_per_target: int
    max_targets: int


def self_train(
    pretrained: Trained,
    inputs: np.ndarray,
    start: np.ndarray,
    centroids: np.ndarray,
    loss: str,
    schedule: Schedule,
    seed: int,
) -> tuple[Trained, np.ndarray]:
    """The refined encoder and its centroids. `start` is Louvain's cluster for each row of `inputs`."""
    from pancan.cluster.network.trainer import clustering_trainer

    rng, trained = np.random.default_rng(seed), Trained(history=list(pretrained.history))
    trainer = clustering_trainer(pretrained.encoder, centroids, loss, schedule.optimiser, schedule.rate)

    def follow(target: np.ndarray, held: np.ndarray, rows: np.ndarray, steps: int, phase: str) -> np.ndarray:
        batches = islice(shuffled_rows(rows, min(schedule.batch, len(inputs)), rng), steps)
        mean_loss = trainer.train((inputs[batch], target[batch]) for batch in batches)
        soft = soft_assignment(forward(trainer.layers, inputs), trainer.centroids)
        trained.record(phase, steps, mean_loss, float(np.mean(soft.argmax(axis=1) != held)))
        return soft

    if schedule.warm_steps:
        # The nearest centroid alone would cut long or unequal clusters in the wrong place.
        certain = np.eye(len(centroids), dtype=np.float32)[start]
        soft = follow(certain, start, _favour_small(start), schedule.warm_steps, "warm start")
        trainer.set_rate(schedule.rate * SETTLING)
    else:
        soft = soft_assignment(forward(pretrained.encoder, inputs), centroids)
    everyone, steps = np.arange(len(inputs)), -(-schedule.epochs_per_target * len(inputs) // schedule.batch)
    for _ in range(schedule.max_targets):
        soft = follow(target_distribution(soft), soft.argmax(axis=1), everyone, steps, "self-training")
        if has_converged(trained):
            break
    trained.encoder = trainer.layers
    return trained, trainer.centroids


def has_converged(trained: Trained) -> bool:
    """True too where nothing was self-trained."""
    return not any(row["changed"] >= STOP_SHARE for row in trained.history[-1:])


def _favour_small(labels: np.ndarray) -> np.ndarray:
    """Row numbers, repeated until every cluster holds about a hundredth of them or more."""
    repeats = np.ceil(len(labels) / 100 / np.bincount(labels)).astype(int)
    return np.repeat(np.arange(len(labels)), repeats[labels])
