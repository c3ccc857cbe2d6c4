"""Gives a saved run other names."""

from dataclasses import fields, is_dataclass, replace

import pandas as pd


def renamed(value, names):
    """A copy of a saved record in which every occurrence of these names is replaced."""
    if is_dataclass(value):
        return replace(
            value, **{field.name: renamed(getattr(value, field.name), names) for field in fields(value)}
        )
    if isinstance(value, list):
        return [names.get(item, item) for item in value]
    if not isinstance(value, pd.DataFrame):
        return value
    table = value.rename(index=names)
    for name, column in value.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            table[name] = column.array.rename_categories(names)
        elif column.dtype.kind == "O" and column.isin(names).any():
            table[name] = column.replace(names).array
    return table
