"""The many ways in which people write a tissue, a cancer or an organ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from pancan.cohort.result import NORMAL, PAN_CANCER, TUMOUR
from pancan.core.wording import some_in_words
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
_WHOLE_NUMBER = re.compile(r"^(\d+)(\.0+|,0)$")  # a column with a gap is saved as decimals
_MOST_LISTED = 5
_TISSUE_LETTERS = (
    re.compile(r"(?P<stem>.*(?:\d|[_. -]))(?P<letter>[TN])(?P<rest>\d*)"),  # P1T, LUNG_N06
    re.compile(r"(?P<letter>[tn])(?P<stem>[A-Z][a-z]+)(?P<rest>)"),  # tLung
)
# What R, pandas and spreadsheets write for an empty field.
MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null"}
# What people write where they do not know a name or a cell's type.
_NOT_KNOWN = re.compile(
    r"[-?.]+|none|missing|un(known|assigned|classified|determined|defined|labell?ed|annotated)"
    r"|not[ ._](available|applicable|reported|defined|known)"
)


def fold(label: str) -> str:
    """The same for labels that differ only in case, spacing, a full stop, `.0` or the spelling of tumour."""
    folded = " ".join(normalize("NFKC", label).split()).casefold().rstrip(".").replace("tumor", "tumour")
    return _TRUTHS.get(folded) or _WHOLE_NUMBER.sub(r"\1", folded)


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Each label's spelling for the cohort: the lower-case one if there is one, or else the first."""
    spellings = list(dict.fromkeys(labels))
    usual: dict[str, str] = {}
    for label in sorted(spellings, key=lambda label: not label.islower()):
        usual.setdefault(fold(label), label)
    return {label: usual[fold(label)] for label in spellings}


def is_not_known(label: str) -> bool:
    return bool(_NOT_KNOWN.fullmatch(label.strip().casefold()))


def some(names: Iterable[str]) -> str:
    """A few of the distinct names, in words."""
    return some_in_words(list(dict.fromkeys(names)), most=_MOST_LISTED)


def recognised_tissue(label: str) -> str | None:
    words = re.sub(r"[\W_\d]+", " ", fold(label)).strip()
    if _BESIDE_TUMOUR.search(words):
        return NORMAL
    is_normal, is_tumour = bool(_NORMAL.search(words)), bool(_TUMOUR.search(words))
    if is_normal == is_tumour or re.search(r"\b(non?|not|peri|para|pre|draining)\b", words):
        return None
    return NORMAL if is_normal else TUMOUR


def tissue_in_name(name: str) -> str | None:
    """Only by a word that leaves no doubt: in a name an N is anything, and a control may be a tumour."""
    words = re.sub(r"[\W_\d]+", " ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    is_normal = re.search(r"\b(normals?|healthy)\b", words)
    is_tumour = re.search(r"\b(tumours?|primary|metasta\w+)\b", words)
    if _BESIDE_TUMOUR.search(words) or (is_normal and not is_tumour):
        return NORMAL
    return TUMOUR if is_tumour and not is_normal else None


def lettered_tissues(names: Iterable[str]) -> dict[str, str]:
    """The tissue of names that differ only in a T or an N, as `P1T` and `P1N` or `tLung` and `nLung` do."""
    pairs: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for name in names:
        for match in filter(None, (pattern.fullmatch(name) for pattern in _TISSUE_LETTERS)):
            pairs[match.group("stem", "rest")][name] = NORMAL if match["letter"] in "Nn" else TUMOUR
    return {name: tissue for pair in pairs.values() if len(pair) == 2 for name, tissue in pair.items()}


def tissues_of(labels: Sequence[str]) -> list[str | None]:
    """For each label of one column."""
    lettered = lettered_tissues(labels)
    return [lettered.get(label) or recognised_tissue(label) for label in labels]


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
