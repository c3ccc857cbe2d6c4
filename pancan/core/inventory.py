"""A folder's list of its own files, which is written last and so shows that the folder is whole."""

import json
from pathlib import Path

_INVENTORY = "inventory.json"


def write_inventory(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file())
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    (folder / _INVENTORY).write_text(json.dumps(sizes), encoding="utf-8")


def is_whole(folder: Path) -> bool:
    """False also where a file was deleted or cut short since, as by an interrupted copy."""
    try:
        sizes = json.loads((folder / _INVENTORY).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (FileNotFoundError, ValueError):
        return False
