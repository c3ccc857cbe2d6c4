"""The many ways in which people write a tissue, a cancer or an organ."""

import re
from unicodedata import normalize

from pancan.cohort.result import NORMAL, PAN_CANCER, TUMOUR
from pancan.errors import InputError, suggest
from pancan.reference.organs import organ_names, organ_of

_BESIDE_TUMOUR = re.compile(
    r"\b(adjacent|uninvolved|non ?(tumour|malignant|cancer)\w*|(tumour|cancer) free)\b"
)
_NORMAL = re.compile(r"\b(normal|healthy|control)\b|^(n|nat|ctrl)$")
_TUMOUR = re.compile(
    r"\b(tumour(s|al)?|cancer|malignant|primary|metasta\w+|recurren\w+|relapsed?|leuka?emia|mets?)\b|^t$"
    r"|(carcin|sarc|blast|gli|cyt|melan|lymph|myel|mesotheli)oma\b"
)
_TRUTHS = {"yes": "true", "no": "false"}


def fold(label: str) -> str:
    """The same for labels that differ only in letter case, spacing, a full stop or the spelling of tumour."""
    folded = " ".join(normalize("NFKC", label).split()).casefold().rstrip(".").replace("tumor", "tumour")
    return _TRUTHS.get(folded, folded)


def recognised_tissue(label: str) -> str | None:
    words = re.sub(r"[\W_\d]+", " ", fold(label)).strip()
    if _BESIDE_TUMOUR.search(words):
        return NORMAL
    is_normal, is_tumour = bool(_NORMAL.search(words)), bool(_TUMOUR.search(words))
    if is_normal == is_tumour or re.search(r"\b(non?|not|peri|para|pre|draining)\b", words):
        return None
    return NORMAL if is_normal else TUMOUR


def tissue_kind(label: str) -> str:
    if (kind := recognised_tissue(label)) is None:
        raise InputError(f"'{label}' is neither tumour nor normal tissue. {suggest(label, (TUMOUR, NORMAL))}")
    return kind


def cancer_name(label: str) -> str:
    if re.sub(r"[\W_]", "", fold(label)) == PAN_CANCER.replace("-", ""):
        raise InputError(f"a cancer may not be called '{label}', which names the results across all cancers.")
    if recognised_tissue(label) == NORMAL:
        raise InputError(
            f"'{label}' is not a cancer. Give normal tissue the name of the cancer that it is compared with, "
            "and mark it with `tissue` or `tissue_column`."
        )
    return label


def known_organ(label: str) -> str:
    if (organ := organ_of(label)) is None:
        raise InputError(f"no normal reference is called '{label}'. {suggest(label, organ_names())}")
    return organ
