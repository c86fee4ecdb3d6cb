"""The server's own key, and the keys and password that let visitors in."""

import os
import secrets
from pathlib import Path

import asyncssh

from dagtui.model.errors import UsageError

_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    """About 59 bits, and easy to read out."""
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(3))


def host_key(file: Path) -> asyncssh.SSHKey:
    """The key in this file, which is made on first use."""
    try:
        if not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as new:
                new.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        if file.stat().st_mode & 0o077:
            raise UsageError(f"Others may read the host key {file}. Run `chmod 600` on it, or remove it.")
        return asyncssh.read_private_key(file)
    except (OSError, asyncssh.KeyImportError) as error:
        raise UsageError(f"Cannot use the host key {file}: {error}") from None


def authorized_keys(file: Path) -> asyncssh.SSHAuthorizedKeys:
    try:
        return asyncssh.import_authorized_keys(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{file} should hold public keys, one on each line: {error}") from None
