"""The manifest: which files make up a cohort, and what their cells are."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, StringConstraints, model_validator

from pancan.cohort.settings import value_kind
from pancan.cohort.vocabulary import cancer_name, fold, known_organ, tissue_kind
from pancan.errors import InputError
from pancan.files import blaming, read_text, require_file
from pancan.options import Options
from pancan.spreadsheets import read_table

if TYPE_CHECKING:
    from anndata import AnnData

_ALTERNATIVES = [(role, f"{role}_column") for role in ("cancer", "patient", "tissue", "batch")]
_ALTERNATIVES += [("path", "url"), ("metadata", "metadata_url")]
_NEEDS = {
    "malignant_column": "malignant_values",
    "malignant_values": "malignant_column",
    "unknown_values": "malignant_column",
    "keep_column": "keep_values",
    "keep_values": "keep_column",
    "tumour_values": "tissue_column",
    "normal_values": "tissue_column",
    "metadata_sha256": "metadata_url",
}


def _text(value: Any) -> Any:
    return " ".join(str(value).split()) if isinstance(value, str | int | float) else value


def _list(value: Any) -> Any:
    """A sample sheet holds a list in one field."""
    if isinstance(value, str | int | float):
        return [item.strip(" '\"") for item in re.split("[|;]", str(value).strip("[]")) if item.strip()]
    return value


def _path(value: Any) -> Any:
    return Path(value.strip().replace("\\", "/")).expanduser() if isinstance(value, str) else value


Text = Annotated[str, StringConstraints(min_length=1, max_length=200), BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_list)]
File = Annotated[Path, BeforeValidator(_path)]
Url = Annotated[str, StringConstraints(strip_whitespace=True, pattern="^https?://")]
Checksum = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, pattern="^[0-9a-fA-F]{64}$")
]


class Dataset(Options):
    """One entry of a manifest. docs/input.md explains each field."""

    name: Text
    path: File | None = None
    url: Url | None = None
    sha256: Checksum | None = None
    member: Text | None = None
    genome: Text | None = None
    layer: Text | None = None
    values: Annotated[Text, AfterValidator(value_kind)] | None = None
    metadata: File | None = None
    metadata_url: Url | None = None
    metadata_sha256: Checksum | None = None
    metadata_member: Text | None = None
    study: Text | None = None
    cancer: Annotated[Text, AfterValidator(cancer_name)] | None = None
    cancer_column: Text | None = None
    organ: Annotated[Text, AfterValidator(known_organ)] | None = None
    patient: Text | None = None
    patient_column: Text | None = None
    tissue: Annotated[Text, AfterValidator(tissue_kind)] | None = None
    tissue_column: Text | None = None
    tumour_values: Texts = ()
    normal_values: Texts = ()
    batch: Text | None = None
    batch_column: Text | None = None
    cell_type_column: Text | None = None
    malignant_column: Text | None = None
    malignant_values: Texts = ()
    unknown_values: Texts = ()
    keep_column: Text | None = None
    keep_values: Texts = ()
    notes: str | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        given = {name for name, value in self if value}
        problems = [
            f"give {one} or {other}, not both" for one, other in _ALTERNATIVES if {one, other} <= given
        ]
        problems += [
            f"{name} needs {other}" for name, other in _NEEDS.items() if name in given and other not in given
        ]
        if not {"cancer", "cancer_column"} & given:
            problems.append("cancer or cancer_column is required")
        if problems:
            raise ValueError("; ".join(problems))
        return self

    @property
    def origin(self) -> object:
        """What a message about its data should name."""
        return self.path or self.name

    @property
    def columns(self) -> dict[str, str]:
        """The columns that it names, by role."""
        return {
            name.removesuffix("_column"): value for name, value in self if name.endswith("_column") and value
        }


@dataclass(frozen=True)
class Manifest:
    title: str
    datasets: list[Dataset]
    objects: Mapping[str, "AnnData"] = field(default_factory=dict)  # by name, for datasets that have no file


class _Document(Options):
    title: Text | None = None
    datasets: list[Any]


class _TextLoader(yaml.SafeLoader):
    """Reads `007`, `1.10` and `no` as the names they are, and refuses a field that is given twice."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":merge", ":null"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        for name, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise InputError(f"'{name}' is given twice in the entry at line {node.start_mark.line + 1}.")
        return node


def read_manifest(path: Path) -> Manifest:
    manifest, problems = read_sound_entries(path)
    raise_all(problems)
    return manifest


def read_sound_entries(path: Path) -> tuple[Manifest, list[str]]:
    """The entries that are well formed, and what is wrong with the others."""
    require_file(path)
    with blaming(path):
        document = _Document.parse(_read_document(path), source=path)
    datasets, problems = _parse_entries(document.datasets, path)
    problems += [
        f"{path}: {entry.name}: path or url is required"
        for entry in datasets
        if not (entry.path or entry.url)
    ]
    placed = [_beside(entry, path.absolute().parent) for entry in datasets if entry.path or entry.url]
    return Manifest(document.title or "Cohort", placed), problems + _listed_twice(placed, path)


def manifest_of(datasets: list[Mapping[str, Any]], title: str = "Cohort") -> Manifest:
    """A manifest made in Python. An entry may give an AnnData as `data`, in place of `path`."""
    fields = [{name: value for name, value in entry.items() if name != "data"} for entry in datasets]
    entries, problems = _parse_entries(fields, "datasets")
    raise_all(problems)
    objects = {
        entry.name: given["data"] for entry, given in zip(entries, datasets, strict=True) if "data" in given
    }
    raise_all(
        [
            f"{entry.name}: give one of data, path and url"
            for entry in entries
            if (entry.name in objects) == bool(entry.path or entry.url)
        ]
    )
    return Manifest(title, [_beside(entry, Path.cwd()) for entry in entries], objects)


def raise_all(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def _read_document(path: Path) -> object:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        try:
            return yaml.load(read_text(path).expandtabs(2), _TextLoader)
        except yaml.YAMLError as error:
            raise InputError(f"is not valid YAML: {' '.join(str(error).split())}") from None
    if path.suffix.lower() in (".h5ad", ".h5", ".loom", ".mtx"):
        raise InputError("is a data file, not a manifest. `pancan init FOLDER` drafts one.")
    sheet = read_table(path, expect=list(Dataset.model_fields))
    rows = sheet[~sheet.iloc[:, 0].str.startswith("#")].to_dict("records")
    return {"datasets": rows}


def _parse_entries(entries: list[Any], source: object) -> tuple[list[Dataset], list[str]]:
    datasets, problems = [], [] if entries else [f"{source}: lists no datasets"]
    for number, entry in enumerate(entries, start=1):
        given = (
            {key: value for key, value in entry.items() if value not in ("", None)}
            if isinstance(entry, Mapping)
            else {}
        )
        label = given.get("name") if isinstance(given.get("name"), str) else f"dataset {number}"
        try:
            datasets.append(Dataset.parse(given, source=f"{source}: {label}"))
        except InputError as error:
            problems.append(str(error))
    names = Counter(fold(entry.name) for entry in datasets)
    return datasets, problems + [
        f"{source}: two datasets are called '{name}'" for name in names if names[name] > 1
    ]


def _beside(entry: Dataset, folder: Path) -> Dataset:
    return entry.model_copy(update={name: folder / value for name, value in entry if isinstance(value, Path)})


def _listed_twice(datasets: list[Dataset], source: Path) -> list[str]:
    """A copied line whose path was not changed would pass for an independent patient."""
    first: dict[tuple[object, ...], str] = {}
    problems = []
    for entry in datasets:
        cells = (
            entry.url or os.path.normpath(str(entry.path)),
            entry.member,
            entry.genome,
            entry.keep_column,
            entry.keep_values,
        )
        if (earlier := first.setdefault(cells, entry.name)) != entry.name:
            problems.append(
                f"{source}: {earlier} and {entry.name} name the same cells, which would count twice"
            )
    return problems
