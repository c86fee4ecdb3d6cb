"""Help with mistyped names."""

from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    """The tail of an error message, " Did you mean 'x'?" with its leading space, or "" if nothing is near."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), spellings, n=1) or [
        choice for choice in spellings if len(word) > 2 and word.lower() in choice
    ]
    return f" Did you mean {spellings[matches[0]]!r}?" if matches else ""
