"""What visitors must type to reach the address that is listened on."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address


def is_loopback(host: str) -> bool:
    address = _parsed(host)
    return address.is_loopback if address else host == "localhost"


def ssh_line(host: str, port: int) -> str:
    return f"ssh -p {port} {_reachable(host)}"


def web_link(host: str, port: int, token: str | None) -> str:
    name = _reachable(host)
    return f"http://{f'[{name}]' if ':' in name else name}:{port}/{f'{token}/' if token else ''}"


def _reachable(host: str) -> str:
    address = _parsed(host)
    return socket.gethostname() if not host or (address and address.is_unspecified) else host


def _parsed(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
