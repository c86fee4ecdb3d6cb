"""Which values look secret. They are masked wherever they are shown, and never saved."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

MASK = "***"

_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|passphrase|token|credential|authorization|keyfile|service_?account|webhook|conn(ection)?_?str"
    r"|(api|access|private|fernet|signing|encryption|ssh|license|account)_?key|^airflow_conn_"
    r"|(^|_)(pass|pwd|auth|dsn|pat)($|_)|_key$"
)
_WORD_BREAK = re.compile(r"[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s/]+)@")


def looks_secret(name: str) -> bool:
    """Whether a Variable, environment variable or key of this name is likely to hold a secret."""
    return _SECRET_NAME.search(_WORD_BREAK.sub("_", name).lower()) is not None


def holds_secret(name: str, value: object) -> bool:
    return any(secrets_in(name, value))


def secrets_in(name: str, value: object, hidden: bool = False) -> Iterator[str]:
    """The texts to mask: all of a value with a secret name, or else its secret keys and the passwords in its URLs."""
    hidden = hidden or looks_secret(name)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from secrets_in(str(key), inner, hidden)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from secrets_in("", inner, hidden)
    elif isinstance(value, str):
        if value and (hidden or "PRIVATE KEY-----" in value):
            yield value
        yield from _URL_PASSWORD.findall(value)
        if value.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                yield from secrets_in("", json.loads(value), hidden)
    elif hidden and isinstance(value, int) and not isinstance(value, bool):
        yield str(value)
