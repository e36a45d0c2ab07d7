"""InputError is the one error that every command reports without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Something the user can put right. Each problem names its place, cause and remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known word nearest to a mistaken one, or lists them all."""
    choices = sorted(known)
    nearest = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"Use one of: {', '.join(choices)}."


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that its absence names the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        named = " and ".join(map(repr, extra.split(","))) + " extra" + "s" * ("," in extra)
        raise InputError(
            f"This needs the {named} ({error.name} is not installed). "
            f'In a clone of plumbrank, run: pip install ".[{extra}]"'
        ) from error
