"""What one figure shows."""

from typing import Any


class Subject:
    """`kind` names a function in `figures.catalogue`, and `data` are its arguments."""

    def __init__(self, kind: str, **data: Any) -> None:
        self.kind, self.data = kind, data
