"""Hides the values of Variables and environment variables whose names look secret."""

import json
import re
from contextlib import suppress

MASK = "***"
_SHORTEST_SECRET = 4  # shorter ones would match ordinary words and numbers in a log
_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|token|credential|authorization|api_?key|keyfile|service_account|webhook|proxy|proxies"
    r"|connection_string|airflow_conn_|(?<![a-z])(key|pass|pwd|auth|dsn)(?![a-z])|(access|private)key",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s]+)@")


def looks_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


class Masker:
    def __init__(self) -> None:
        self._secrets: list[str] = []  # longest first, as one may hold another

    def learn(self, name: str, value: str) -> None:
        """Remember what is secret in a value: all of it, a URL's password, or fields of its JSON."""
        self._walk(value, looks_secret(name))
        if value.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                self._walk(json.loads(value), looks_secret(name))

    def add(self, secret: str) -> None:
        if len(secret) >= _SHORTEST_SECRET and secret not in self._secrets:
            spellings = {secret, repr(secret)[1:-1], json.dumps(secret)[1:-1]}
            self._secrets = sorted({*self._secrets, *spellings}, key=lambda text: (-len(text), text))

    def shown(self, name: str, value: str) -> str:
        self.learn(name, value)
        return MASK if looks_secret(name) else self.mask(value)

    def mask(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def _walk(self, value: object, secret: bool) -> None:
        if isinstance(value, dict):
            for key, item in value.items():
                self._walk(item, secret or looks_secret(key))
        elif isinstance(value, list):
            for item in value:
                self._walk(item, secret)
        elif isinstance(value, str | int) and not isinstance(value, bool):
            for found in _URL_PASSWORD.findall(str(value)) + [str(value)] * secret:
                self.add(found)
