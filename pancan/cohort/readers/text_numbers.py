"""Turns delimited numbers into a sparse matrix without parsing the zeros, which are nine fields in ten."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pancan.errors import InputError


def parse_rows(rows: list[str], separator: str, width: int, line_numbers: list[int]) -> sparse.csr_array:
    """Each of `rows` must hold `width` numbers."""
    text = np.frombuffer(f"{separator}{separator.join(rows)}{separator}".encode("ascii", "replace"), np.uint8)
    is_mark = text == ord(separator)
    _check_widths(is_mark, rows, width, line_numbers)
    # A field that is just "0" goes, with the separator that follows it.
    is_zero = np.zeros(len(text), bool)
    is_zero[1:-1] = (text[1:-1] == ord("0")) & is_mark[:-2] & is_mark[2:]
    kept = np.flatnonzero(~(is_zero[1:] | is_zero[:-1]))
    rest = text[1:][kept]
    ends = np.flatnonzero(rest == ord(separator))
    # Two bytes went for each zero, so the distance that a field moved tells how many came before it.
    positions = np.arange(len(ends)) + (kept[ends] - ends) // 2
    offsets = np.concatenate([[0], ends + 1])
    fields = pa.LargeStringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(rest))
    fields = pc.ascii_trim(fields, f'{separator}" ')
    try:
        values = pc.cast(
            _with_decimal_points(fields) if ord(",") in rest and separator != "," else fields, pa.float32()
        )
    except pa.ArrowInvalid:
        wrong = pc.index(
            pc.match_substring_regex(fields, r"^-?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"), False
        ).as_py()
        found = f"'{fields[wrong].as_py()[:40]}'" if fields[wrong].as_py() else "an empty field"
        raise InputError(
            f"line {line_numbers[positions[wrong] // width]} has {found} where a number belongs."
        ) from None
    data = values.to_numpy()
    positions = positions[data != 0]
    indptr = np.searchsorted(positions, np.arange(len(rows) + 1) * width)
    return sparse.csr_array((data[data != 0], positions % width, indptr), (len(rows), width))


def _check_widths(is_mark: np.ndarray, rows: list[str], width: int, line_numbers: list[int]) -> None:
    start = 1
    for number, row in zip(line_numbers, rows, strict=True):
        found = np.count_nonzero(is_mark[start : start + len(row) + 1])
        if found != width:
            raise InputError(
                f"line {number} has {found:,} values where {width:,} are expected; "
                "some may be missing, or the file cut short."
            )
        start += len(row) + 1


def _with_decimal_points(fields: pa.Array) -> pa.Array:
    marked = fields.filter(pc.match_substring_regex(fields, "[.,]"))
    if pc.all(pc.match_substring_regex(marked, r"^[1-9]\d{0,2}(,\d{3})+$|\.")).as_py():
        example = marked.filter(pc.match_substring(marked, ","))[0].as_py()
        raise InputError(f"the comma in '{example}' may group thousands. Save the numbers without grouping.")
    return pc.replace_substring(fields, ",", ".")
