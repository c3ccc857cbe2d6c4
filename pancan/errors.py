"""The one error that blames the input rather than the program."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting is at fault. The command line prints the message and exits with status 2."""


def suggest(name: str, valid: Iterable[object]) -> str:
    """A sentence that offers the valid name nearest to a wrong one, or else lists the choices."""
    by_folded = {str(choice).casefold(): str(choice) for choice in valid}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    choices = list(by_folded.values())
    return f"Choose from: {', '.join(choices[:20]) or 'nothing'}{', ...' if len(choices) > 20 else ''}."
