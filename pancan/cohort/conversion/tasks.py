"""The tasks that turn a surveyed dataset into shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
from scipy import sparse

from pancan.cohort.genes import GeneMap
from pancan.cohort.kinds import check_values, sample_kind, tally_scales, to_linear
from pancan.cohort.platforms import smallest_steps
from pancan.cohort.shards import PackedCells, write_shard
from pancan.cohort.survey import Survey
from pancan.core.files import blaming
from pancan.readers.blocks import Block, Part, Slab, plan_blocks, row_pieces, row_sizes

NOT_STORED = -1
# Sorting this many entries by gene stays in the processor's cache, at twice the speed of a whole block.
PIECE_ENTRIES = 400_000


@dataclass(frozen=True)
class Plan:
    blocks: list[Block]
    kind: str
    doubts: list[str]


@dataclass(frozen=True)
class Conversion:
    source: object  # to name in a message
    block: Block
    wanted: np.ndarray
    kind: str
    genes: GeneMap
    fewest_genes: int
    target: Path


@dataclass(frozen=True)
class Converted:
    shard: str  # its path within the store
    cells: dict[str, np.ndarray]  # for each wanted cell, its measures and its `row` in the shard
    scales: np.ndarray  # from `tally_scales`


def prepare_part(scratch: Path, job: tuple[object, Part]) -> list[Slab]:
    source, part = job
    with blaming(source):
        return part(scratch / uuid4().hex)


def plan_dataset(job: tuple[Survey, list[Slab]]) -> Plan:
    survey, slabs = job
    with blaming(survey.entry.origin):
        sizes, width = row_sizes(slabs, len(survey.wanted)), len(survey.genes.rows)
        kind = sample_kind(slabs, sizes * survey.wanted, survey.genes.is_gene, survey.entry.values)
    blocks = [
        block for block in plan_blocks(slabs, sizes, width) if survey.wanted[block.start : block.stop].any()
    ]
    return Plan(blocks, *kind)


def convert_block(job: Conversion) -> Converted:
    with blaming(job.source):
        stored = job.block.read()
        stored = stored if job.wanted.all() else stored[job.wanted]
        pieces = (_convert_piece(piece, job) for piece in row_pieces(stored, PIECE_ENTRIES))
        packed, measures, scales = zip(*pieces, strict=True)
    write_shard(packed, job.target)
    cells = joined(measures)
    is_stored = cells["genes_detected"] >= job.fewest_genes
    cells["row"] = np.where(is_stored, np.cumsum(is_stored) - 1, NOT_STORED).astype(np.int32)
    return Converted(f"{job.target.parent.name}/{job.target.name}", cells, np.sum(scales, axis=0))


def joined(tables: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _convert_piece(
    stored: sparse.csr_array, job: Conversion
) -> tuple[PackedCells, dict[str, np.ndarray], np.ndarray]:
    check_values(stored.data)
    mapped = job.genes.to_genes(to_linear(stored, job.kind))
    values = mapped.values
    total, detected = values.sum(axis=1), np.diff(values.indptr)
    human = total + mapped.unknown
    measures = {
        "total": total,
        "step": smallest_steps(values, job.kind),
        "genes_detected": detected.astype(np.int32),
        "mito_share": mapped.mito / np.where(human > 0, human, 1),
        "is_foreign": mapped.foreign > human,
    }
    is_stored = detected >= job.fewest_genes
    return PackedCells.of(values if is_stored.all() else values[is_stored]), measures, tally_scales(stored)
