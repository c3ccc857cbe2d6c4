"""Positions and pictures in Seurat objects and SpatialExperiments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pancan.readers.r.values import RValue
from pancan.readers.source import Source
from pancan.readers.spatial.images import POSITION_COLUMNS, SECTION_COLUMN, TissueImage, image_from_array

# Seurat does not record which of Space Ranger's pictures it holds. The small one has at most 1,200 pixels.
_SMALLEST_HIRES_SIDE = 1_500


def with_seurat_sections(source: Source, slices: RValue) -> Source:
    placed: dict[str, pd.DataFrame] = {}
    seen = pd.Index([])
    for name, section in slices.items().items():
        positions = _seurat_positions(section)
        positions = positions[positions.index.isin(source.cells.index) & ~positions.index.isin(seen)]
        if len(positions):  # a zoomed view repeats the cells of its section
            placed[name], seen = positions.assign(**{SECTION_COLUMN: name}), seen.append(positions.index)
    if not placed:
        return source
    is_single = len(placed) == 1
    table = pd.concat(placed.values()).reindex(source.cells.index)
    cells = source.cells.assign(**(table[POSITION_COLUMNS] if is_single else table))
    images = (_seurat_image(slices[name], None if is_single else name) for name in placed)
    return replace(source, cells=cells, images=list(filter(None, images)))


def with_experiment_sections(source: Source, experiment: RValue) -> Source:
    stored = experiment.slot("int_colData")["spatialCoords"]
    if not stored.is_numeric or stored.array().shape[1] < 2:
        return source
    positions = stored.array()[:, :2].astype(float)
    if "row" in "".join(stored.axis_names()[1][:1]):
        positions = positions[:, ::-1]
    cells = source.cells.assign(**dict(zip(POSITION_COLUMNS, positions.T, strict=True)))
    samples = set(cells["sample_id"].astype(str)) if "sample_id" in cells else set()
    if len(samples) > 1:
        cells[SECTION_COLUMN] = cells["sample_id"].astype(str)
    table = experiment.slot("int_metadata")["imgData"]
    images: dict[str, TissueImage] = {}
    rows = zip(
        table["sample_id"].texts(), table["data"].elements(), table["scaleFactor"].numbers(), strict=False
    )
    for sample, picture, scale in rows:
        if sample in samples - images.keys() and (pixels := _raster(picture.slot("image"))) is not None:
            images[sample] = image_from_array(pixels, scale, sample if len(samples) > 1 else None)
    return replace(source, cells=cells, images=list(images.values()))


def _seurat_positions(section: RValue) -> pd.DataFrame:
    if table := section.slot("coordinates"):
        ids, columns = table.row_names(), ("imagecol", "imagerow") if table["imagecol"] else ("x", "y")
        return pd.DataFrame(
            np.transpose([table[name].numbers() for name in columns]), ids, POSITION_COLUMNS, float
        )
    if not (centroids := section.slot("boundaries")["centroids"]):
        return pd.DataFrame(columns=POSITION_COLUMNS)
    positions = centroids.slot("coords").array()[:, :2]
    # Until Seurat 5.4, Visium's rows were stored as x.
    if section.is_a("VisiumV2") and section.slot("coords_x_orientation").texts() != ["horizontal"]:
        positions = positions[:, ::-1]
    return pd.DataFrame(positions, centroids.slot("cells").texts(), POSITION_COLUMNS, float)


def _seurat_image(section: RValue, name: str | None) -> TissueImage | None:
    if not section.slot("image").numbers().size:
        return None
    pixels = section.slot("image").array()
    scale = section.slot("scale.factors")["hires" if max(pixels.shape) >= _SMALLEST_HIRES_SIDE else "lowres"]
    return image_from_array(pixels, scale.numbers()[0], name) if scale else None


def _raster(image: RValue) -> np.ndarray | None:
    """R's rasters are colours such as `#ff0000`, row by row. A mere path to a picture is not followed."""
    from PIL.ImageColor import getrgb

    if not image.is_text:
        return None
    codes, colours = pd.factorize(np.array(image.texts(), object))
    known = [colour if colour.startswith("#") else "white" for colour in colours]
    return (np.array([getrgb(colour)[:3] for colour in known]) / 255)[codes].reshape(
        *image.slot("dim").numbers(), 3
    )
