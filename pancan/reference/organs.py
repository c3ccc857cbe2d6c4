"""From a cancer's name to the normal tissues and cell types that it is compared with."""

import re
from functools import cache

import pandas as pd

from pancan.reference.tables import read_tsv, split_field

# Words that never change the organ. "Metastatic" is absent: a metastatic brain tumour arose elsewhere.
_NEUTRAL_WORDS = re.compile(
    r"cancers?|tumou?rs?|(cyst)?(adeno)?carcinomas?|neoplasms?|malignant|primary|human|tcga|cells?|of|the|and"
    r"|invasive|ductal|squamous|serous|mucinous|papillary|clear|anaplastic|epithelial|diffuse"
    r"|high|low|lower|grade|adult|pa?ediatric"
)


def organ_of(name: str) -> str | None:
    """The organ meant by an organ's or cancer's name, abbreviation or TCGA code.

    The whole name must be known, so that "lung metastasis" or "gastric lymphoma" gives None, not a guess.
    """
    return _organs_by_name().get(_telling_words(name))


def organ_names() -> list[str]:
    return list(_organs().index)


def matching_tissues(organ: str) -> list[str]:
    """Columns of `tissue_expression()`; none where the atlas lacks the organ."""
    return split_field(_organs().at[organ, "tissues"])


def matching_cell_types(organ: str) -> list[str]:
    """Columns of `cell_type_expression()`; none where the atlas lacks the cells of origin."""
    return split_field(_organs().at[organ, "cell_types"])


def _telling_words(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.casefold())
    return "".join(word for word in words if not _NEUTRAL_WORDS.fullmatch(word))


@cache
def _organs() -> pd.DataFrame:
    return read_tsv("organs")


@cache
def _organs_by_name() -> dict[str, str]:
    return {
        _telling_words(name): organ
        for organ, names in _organs()["names"].items()
        for name in (organ, *split_field(names))
    }
