"""The base of everything that users type: settings and manifest entries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pancan.core.files import file_digest
from pancan.errors import InputError, suggest

if TYPE_CHECKING:
    _Base = BaseModel
else:

    class _Checking(type(BaseModel)):
        """Covers `Settings(...)`. An `__init__` would also run for each section, and garble its errors."""

        def __call__(cls, *given: Any, **named: Any) -> Any:
            with _as_input_error(cls.__name__):
                return super().__call__(*given, **named)

    class _Base(BaseModel, metaclass=_Checking): ...


class Options(_Base):
    """Frozen, and strict about names, so that a misspelt option never falls back to a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        folded = {str(name).strip().lower().replace(" ", "_"): value for name, value in given.items()}
        if len(folded) < len(given):
            raise ValueError("a name is given twice, in different letter case")
        if unknown := [name for name in folded if name not in cls.model_fields]:
            raise ValueError(" ".join(f"Unknown name '{n}'. {suggest(n, cls.model_fields)}" for n in unknown))
        for name, value in folded.items():
            if get_origin(annotation := cls.model_fields[name].annotation) is Literal:
                spellings = {str(choice).casefold(): choice for choice in get_args(annotation)}
                folded[name] = spellings.get(str(value).casefold(), value)
        # A section whose lines are all commented out is empty, and YAML gives None for it.
        sections = {name for name, field in cls.model_fields.items() if isinstance(field.default, Options)}
        return {name: value for name, value in folded.items() if value is not None or name not in sections}

    @classmethod
    def parse(cls, given: object, *, source: object) -> Self:
        """Validate what a user gave; the error lists every problem and names `source`."""
        with _as_input_error(source):
            return super().model_validate(given)

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        with _as_input_error(cls.__name__):
            return super().model_validate(obj, **options)


@contextmanager
def _as_input_error(source: object) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = (
            (str(source), ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
            for problem in error.errors()
        )
        raise InputError("\n".join(": ".join(filter(None, parts)) for parts in problems)) from None


def file_checksums(settings: Options) -> dict[str, str]:
    """Of every file that the settings point to."""
    if missing := [str(path) for path in _named_files(settings) if not path.is_file()]:
        raise InputError(f"The settings name files that do not exist: {', '.join(missing)}.")
    return {str(path): file_digest(path) for path in _named_files(settings)}


def _named_files(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Options | tuple):
        for item in dict(value).values() if isinstance(value, Options) else value:
            yield from _named_files(item)
