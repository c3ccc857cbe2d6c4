"""The training cells, from which every cell takes its place on the map and its outlier flag."""

from dataclasses import dataclass
from functools import cached_property

import faiss
import numpy as np

from pancan.cluster.graph.neighbours import one_faiss_thread

NEIGHBOURS = 10
LISTS, PROBES = 256, 2


@dataclass(frozen=True)
class Landmarks:
    embedding: np.ndarray
    position: np.ndarray
    outlier: np.ndarray
    community: np.ndarray  # before self-training

    @cached_property
    @one_faiss_thread()
    def _index(self) -> faiss.Index:
        width = self.embedding.shape[1]
        coarse = faiss.IndexFlatL2(width)
        coarse.add(self.embedding[:: max(len(self.embedding) // LISTS, 4 * NEIGHBOURS)])
        index = faiss.IndexIVFFlat(coarse, width, coarse.ntotal)
        index.add(self.embedding)
        index.nprobe = PROBES
        return index

    @one_faiss_thread()
    def search(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest landmarks (approximately, nearest first) and their squared distances."""
        squared, found = self._index.search(points, NEIGHBOURS)
        missing = found < 0
        return np.where(missing, found[:, :1], found), np.where(missing, squared[:, :1], squared)

    def place(self, found: np.ndarray, squared: np.ndarray) -> np.ndarray:
        """Between the nearest landmark and those that lie beside it on the map, never across a gap."""
        positions = self.position[found]
        apart = ((positions - positions[:, :1]) ** 2).sum(axis=2)
        weights = np.exp(-2 * apart) * ((squared[:, :1] + 1e-12) / (squared + 1e-12)) ** 2
        return np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), positions)
