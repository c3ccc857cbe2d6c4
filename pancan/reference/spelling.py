"""Finds genes by a name as people type it: Ki67, Trop-2, c-Met, Her2/neu.

templates/js/gene-names.js follows the same rules in the report, and a test holds the two together.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pancan.reference.genes import gene_table

GREEK = dict(
    zip("ΑΒΓΔΕΖΚΛ", ("ALPHA", "BETA", "GAMMA", "DELTA", "EPSILON", "ZETA", "KAPPA", "LAMBDA"), strict=True)
)
_SPELT_OUT = str.maketrans(GREEK)
_MARKS = re.compile(r"[\s._\u2010-\u2015-]+")
_NEEDLESS_DASH = re.compile(r"(?<![0-9])-|-(?![0-9])")  # between digits it counts: KRTAP1-11, KRTAP11-1
# As in c-Met, the cell's own form of an oncogene.
_CELLULAR = re.compile(r"^([cC][\s\u2010-\u2015-]|c(?=[A-Z]))")
_BETWEEN_NAMES = re.compile(r"[/()]")
_VERSION = re.compile(r"(?<=^ENSG[0-9]{11})\.[0-9]+$")
_SYMBOLS, _FORMER, _ALIASES, _IDS = ("gene",), ("previous",), ("aliases",), ("ensembl", "entrez", "hgnc_id")


@dataclass(frozen=True)
class NameMatch:
    """`gene` is the one that a name means. Where there is none, `choices` are those that it may mean."""

    gene: str | None
    choices: list[str]


def match_name(typed: str) -> NameMatch:
    """The gene that `typed` means, or the genes to choose from. A guess is never given as the answer."""
    named = next(filter(None, _bearers(typed.strip())), set())
    parts = [] if named else _bearers_of_parts(typed)
    genes = set.intersection(*parts) if parts else named
    if len(genes) == 1:
        return NameMatch(min(genes), [])
    return NameMatch(None, sorted(genes or set().union(*parts) or _family(typed)))


def namesakes(typed: str, gene: str) -> list[str]:
    """The genes besides `gene` that bear the name `typed`, unless that is `gene`'s own symbol."""
    if typed.strip().upper() == gene.upper():
        return []
    return sorted(set().union(*_bearers(typed.strip())) - {gene})


def _bearers(name: str) -> Iterator[set[str]]:
    """The genes of each kind of name, the surest first: as typed, and then however it is punctuated."""
    for form in dict.fromkeys([name, _CELLULAR.sub("", name)]):
        for columns in (_SYMBOLS, _FORMER, _ALIASES, _IDS):
            yield _index(columns, folding=False).get(_VERSION.sub("", form.upper()), set())
        yield _index(_SYMBOLS, folding=True).get(_folded(form), set())
        yield _index(_FORMER + _ALIASES, folding=True).get(_folded(form), set())


def _bearers_of_parts(typed: str) -> list[set[str]]:
    """Her2/neu is the gene that has both names. The 2 of BRCA1/2 is no name, and no id."""
    parts = filter(None, map(str.strip, _BETWEEN_NAMES.split(typed)))
    return [set() if part.isdecimal() else set().union(*_bearers(part)) for part in parts]


def _family(typed: str) -> set[str]:
    """CD3 is the stem of CD3D and CD3E, but not of CD34. BRCA is the stem of BRCA1 and BRCA2."""
    if not (stem := _folded(typed)):
        return set()
    member = re.compile(re.escape(stem) + ("[A-Z]" if stem[-1] in "0123456789" else "[0-9]+"))
    index = _index(_SYMBOLS + _FORMER, folding=True)
    return {gene for name in filter(member.fullmatch, index) for gene in index[name]}


def _folded(name: str) -> str:
    return _NEEDLESS_DASH.sub("", _MARKS.sub("-", name.upper().translate(_SPELT_OUT)))


@cache
def _index(columns: tuple[str, ...], *, folding: bool) -> dict[str, set[str]]:
    table, genes = gene_table().reset_index(), defaultdict(set)
    for column in columns:
        for gene, field in zip(table["gene"].tolist(), table[column].tolist(), strict=True):
            for name in filter(None, field.split("|")):
                if column in _IDS or not name.isdecimal():  # a bare number is an Entrez id
                    genes[_folded(name) if folding else name.upper()].add(gene)
    return dict(genes)
