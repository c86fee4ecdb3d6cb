"""Messages for people. They go to stderr, so that stdout holds only data."""

import click


def warn(message: str) -> None:
    """Users' text may be in it, so control characters are spelled out."""
    safe = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in message)
    click.echo(safe, err=True)
