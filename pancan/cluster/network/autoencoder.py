"""Trains the stacked autoencoder, pancan's way and the paper's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from pancan.cluster.network.layers import Layer, forward, new_layer

BOTTLENECK = 32
ROUNDS, ROUND_STEPS, BATCH, RATE = 8, 15, 1024, 2e-3

PAPER_WIDTHS = {500: [16], 2000: [64], 5000: [128], 10_000: [32, 16], 20_000: [64, 32], np.inf: [128, 32]}
PAPER_ROUNDS, PAPER_ROUND_STEPS, PAPER_BATCH, PAPER_RATE = 20, 50, 256, 1e-3
DROPOUT = 0.2
LEAST_GAIN = 0.002


@dataclass
class Trained:
    encoder: list[Layer] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)

    def record(self, phase: str, steps: int, loss: float, changed: float = np.nan) -> None:
        done = self.history[-1]["step"] if self.history else 0
        self.history.append({"phase": phase, "step": done + steps, "loss": loss, "changed": changed})


def shuffled_rows(rows: np.ndarray, batch: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless passes over the rows, in batches of one size so that Keras traces its step once."""
    batch = min(batch, len(rows))
    while True:
        yield from rng.permutation(rows)[: len(rows) // batch * batch].reshape(-1, batch)


def train_denoiser(inputs: np.ndarray, targets: np.ndarray, seed: int, width: int = BOTTLENECK) -> Trained:
    """Learn to rebuild from each cell its target, the mean of its neighbours: the signal that they share.

    The network starts as a principal component analysis, so that seeds agree and few steps suffice.
    """
    from pancan.cluster.network.trainer import reconstruction_trainer

    axes = np.linalg.eigh(targets.T @ targets)[1][:, ::-1][:, :width]
    trainer = reconstruction_trainer([*_linear_pair(axes, "tanh"), *_linear_pair(axes.T, "linear")], RATE)
    batches = shuffled_rows(np.arange(len(inputs)), BATCH, np.random.default_rng(seed))
    trained = Trained()
    for done in range(ROUNDS):
        trainer.set_rate(RATE * (1 - done / ROUNDS))
        loss = trainer.train((inputs[rows], targets[rows]) for rows in islice(batches, ROUND_STEPS))
        trained.record("autoencoder", ROUND_STEPS, loss)
    trained.encoder = trainer.layers[:2]
    return trained


def _linear_pair(matrix: np.ndarray, activation: str) -> list[Layer]:
    """Two layers that multiply by `matrix`, since relu(x) − relu(−x) = x."""
    identity = np.eye(len(matrix))
    return [
        new_layer(np.hstack([identity, -identity]), "relu"),
        new_layer(np.vstack([matrix, -matrix]), activation),
    ]


def train_stack(inputs: np.ndarray, cell_count: int, seed: int) -> Trained:
    """As published: layer by layer under dropout, then end to end, with DESC's widths for this many cells."""
    widths = next(widths for most, widths in PAPER_WIDTHS.items() if cell_count <= most)
    rng, trained, decoder = np.random.default_rng(seed), Trained(), list[Layer]()
    for depth, width in enumerate(widths):
        below = forward(trained.encoder, inputs)
        up = _random_layer(below.shape[1], width, "tanh" if depth == len(widths) - 1 else "relu", rng)
        down = _random_layer(width, below.shape[1], "relu" if depth else "tanh", rng)
        up, down = _reconstruct([up, down], below, DROPOUT, f"layer {depth + 1}", trained, rng)
        trained.encoder.append(up)
        decoder.insert(0, down)
    trained.encoder = _reconstruct(trained.encoder + decoder, inputs, 0, "autoencoder", trained, rng)[
        : len(widths)
    ]
    return trained


def _random_layer(inputs: int, outputs: int, activation: str, rng: np.random.Generator) -> Layer:
    limit = np.sqrt(6 / (inputs + outputs))  # Glorot's
    return new_layer(rng.uniform(-limit, limit, (inputs, outputs)), activation)


def _reconstruct(
    layers: list[Layer],
    inputs: np.ndarray,
    dropout: float,
    phase: str,
    trained: Trained,
    rng: np.random.Generator,
) -> list[Layer]:
    from pancan.cluster.network.trainer import reconstruction_trainer

    def dropped(values: np.ndarray) -> np.ndarray:
        return (
            values * (rng.random(values.shape, np.float32) >= dropout) / (1 - dropout) if dropout else values
        )

    trainer = reconstruction_trainer(layers, PAPER_RATE)
    batches = (inputs[rows] for rows in shuffled_rows(np.arange(len(inputs)), PAPER_BATCH, rng))
    previous = np.inf
    for _ in range(PAPER_ROUNDS):
        loss = trainer.train((dropped(values), values) for values in islice(batches, PAPER_ROUND_STEPS))
        trained.record(phase, PAPER_ROUND_STEPS, loss)
        if loss > previous * (1 - LEAST_GAIN):
            break
        previous = loss
    return trainer.layers
