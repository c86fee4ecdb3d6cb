"""Fuzzy search. Textual's tries every way to match, which takes minutes on ids that repeat a letter."""

from typing import NamedTuple


class Match(NamedTuple):
    cost: tuple[int, int, int]  # lower is better: the words that were only found scattered, how widely, and the length
    offsets: list[int]


def match(query: str, text: str) -> Match | None:
    """Each word of the query must be in the text: in one piece, or else as letters in order."""
    text = text.lower()
    scattered = spread = 0
    offsets: list[int] = []
    for word in query.lower().split():
        if (start := text.find(word)) >= 0:
            offsets += range(start, start + len(word))
            spread += start > 0 and text[start - 1].isalnum()
            continue
        position = -1
        for letter in word:
            if (position := text.find(letter, position + 1)) < 0:
                return None
            offsets.append(position)
        scattered += 1
        spread += position - offsets[-len(word)]
    return Match((scattered, spread, len(text) if offsets else 0), offsets)
