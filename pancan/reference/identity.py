"""From any published name of a human gene to its current HGNC symbol."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from pancan.errors import InputError, suggest
from pancan.reference.genes import gene_table

UNMAPPED = -1
_ENSEMBL = re.compile(r"ENSG\d{11}")
_GENOME_PREFIX = re.compile(r"(GRCH3[78]|HG(19|38)|HUMAN)[\w.\-]*?_+|(GRCH3[78]|HG(19|38))-+")
_COPY_SUFFIX = re.compile(r"[-._]\d+$")
_MONTHS = {"FEB": ["FEB"], "MAR": ["MARCH", "MARC"], "APR": ["APR"], "SEP": ["SEPT", "SEP"]} | {
    month: [month] for month in ("OCT", "NOV", "DEC")
}
_MONTH_NAMES = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_DATES = [
    re.compile(r"X?(?P<day>\d\d?)[-. /]+(?P<month>[A-Z]{3})T?\.?([-./]\d{2,4})?"),
    re.compile(r"(?P<month>[A-Z]{3})[-./](?P<day>\d\d)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)([ T]00:00:00)?"),
]


@dataclass(frozen=True)
class _Lookup:
    """Upper-case names to rows of the gene table."""

    current: dict[str, int]  # symbols and HGNC ids
    ensembl: dict[str, int]
    entrez: dict[str, int]
    previous: dict[str, list[int]]
    aliases: dict[str, list[int]]


def resolve_genes(names: Iterable[str], ids: Iterable[str] | None = None) -> np.ndarray:
    """Rows of `gene_table()`, or -1 where a name is unknown or fits several genes.

    An Ensembl id beats a current symbol, which beats a previous symbol, which beats an alias.
    The names are read together: weaker evidence never adds to a gene that stronger evidence has taken.
    """
    lookup = _lookup()
    keys = [_key(name) for name in names]
    id_keys = (
        keys if ids is None else [f"{given} {key}".upper() for given, key in zip(ids, keys, strict=True)]
    )
    stable = [match[0] if (match := _ENSEMBL.search(key)) else "" for key in id_keys]
    rows = [lookup.ensembl.get(identifier, UNMAPPED) for identifier in stable]
    by_id = set(rows)
    symbols = _plain_symbols(keys)
    current = lookup.current | lookup.entrez if _are_entrez_ids(symbols) else lookup.current
    for position, symbol in enumerate(symbols):
        if rows[position] == UNMAPPED and (row := current.get(symbol, UNMAPPED)) not in (
            by_id if stable[position] else ()
        ):
            rows[position] = row
    _resolve_former_names(symbols, rows, distinct=[bool(identifier) for identifier in stable])
    return np.array(rows, dtype=np.int32)


def find_gene(query: str) -> str:
    """The current symbol for one typed symbol, alias or id."""
    symbols, lookup, key = gene_table().index, _lookup(), _key(query)
    if (row := resolve_genes([query])[0]) != UNMAPPED:
        return symbols[row]
    if rows := _candidates(key, lookup.previous) or _candidates(key, lookup.aliases):
        raise InputError(f"'{query}' names several genes: {', '.join(symbols[rows])}. Give one of them.")
    hint = suggest(key, (symbol for symbol in symbols if symbol[0] == key[:1]))
    raise InputError(f"No human gene is called '{query}'. {hint if hint.endswith('?') else ''}".strip())


def is_date(name: str) -> bool:
    """Whether a spreadsheet has turned this symbol into a date."""
    return bool(_before_date(_key(name)))


def _key(name: object) -> str:
    key = str(name).strip().upper()
    return key[prefix.end() :] if (prefix := _GENOME_PREFIX.match(key)) else key


def _plain_symbols(keys: list[str]) -> list[str]:
    """Undoes what tools do to symbols: joining ids on, making names unique, and R's dots for dashes."""
    lookup, present = _lookup(), set(keys)

    def plain(key: str) -> str:
        if key in lookup.current:
            return key
        if (original := _COPY_SUFFIX.sub("", key)) != key and original in present:
            return plain(original)
        if "ENSG" in key or "|" in key:
            parts = (part for part in re.split(r"[_|\s()]+|-(?=ENSG)", key) if re.search("[A-Z]", part))
            return next((part for part in parts if ":" not in part and not part.startswith("ENSG")), key)
        dashed = key.replace(".", "-").replace("_", "-")
        return dashed if dashed in lookup.current or dashed in lookup.previous or dashed[:3] == "MT-" else key

    return [plain(key) for key in keys]


def _are_entrez_ids(keys: list[str]) -> bool:
    """Row numbers also hit Entrez ids, but far from all of them do, and they run without gaps."""
    numbers = [key for key in keys if key.isdecimal()]
    known = sum(number in _lookup().entrez for number in numbers)
    counting = len(numbers) > 2 and max(map(int, numbers)) <= len(numbers)
    return 2 * len(numbers) > len(keys) and known >= 0.75 * len(numbers) and not counting


def _resolve_former_names(symbols: list[str], rows: list[int], distinct: list[bool]) -> None:
    """Fills `rows` from previous symbols, then aliases. `distinct` features have an id of their own."""
    lookup = _lookup()
    # The second round of previous symbols settles those whose rival the first round took.
    for table in (lookup.previous, lookup.previous, lookup.aliases):
        taken = set(rows)
        for position in [position for position, row in enumerate(rows) if row == UNMAPPED]:
            symbol = symbols[position]
            if table is lookup.aliases and _candidates(symbol, lookup.previous):
                continue
            genes = _candidates(symbol, table)
            # Merged datasets list one gene under both its old and its new symbol.
            renamed = table is lookup.previous and len(genes) == 1 and not distinct[position]
            if len(free := genes if renamed else [gene for gene in genes if gene not in taken]) == 1:
                rows[position] = free[0]


def _candidates(key: str, table: dict[str, list[int]]) -> list[int]:
    return table.get(key) or sorted({row for symbol in _before_date(key) for row in table.get(symbol, ())})


def _before_date(key: str) -> list[str]:
    """The symbols that a spreadsheet would turn into this date."""
    date = next(filter(None, (pattern.fullmatch(key) for pattern in _DATES)), None)
    if date is None:
        return []
    month = _MONTH_NAMES[(int(date["month"]) - 1) % 12] if date["month"].isdecimal() else date["month"]
    return [f"{stem}{int(date['day'])}" for stem in _MONTHS.get(month, ())]


@cache
def _lookup() -> _Lookup:
    table = gene_table()
    symbols = [symbol.upper() for symbol in table.index.tolist()]
    aliases = _rows_by_name(table["aliases"].tolist())
    for row in np.flatnonzero(table.index.str.startswith("MT-")):  # as in MT-COX1 and MT-CYTB
        aliases.update({f"MT-{alias}": [int(row)] for alias in table["aliases"].iloc[row].upper().split("|")})
    return _Lookup(
        current=_row_by_id(symbols) | _row_by_id(table["hgnc_id"].tolist()),
        ensembl=_row_by_id(table["ensembl"].mask(table["ensembl"].duplicated(keep=False), "").tolist()),
        entrez=_row_by_id(table["entrez"].tolist()),
        previous=_rows_by_name(table["previous"].tolist()),
        aliases=aliases,
    )


def _row_by_id(ids: list[str]) -> dict[str, int]:
    rows = dict(zip(ids, range(len(ids)), strict=True))
    rows.pop("", None)
    return rows


def _rows_by_name(fields: list[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, field in enumerate(fields):
        if field:
            for name in set(field.upper().split("|")):
                rows[name].append(row)
    return dict(rows)
