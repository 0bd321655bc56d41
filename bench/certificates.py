"""A certificate for the relay, signed by an authority of its own. It needs openssl."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

from service import LOOPBACK


@dataclass(frozen=True)
class Identity:
    """What a TLS server shows, and the file by which its clients trust it."""

    server: ssl.SSLContext
    authority: Path


def make(folder: Path) -> Identity:
    """Write the keys and certificates into `folder`."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    for options in (
        "-subj /CN=authority -keyout authority.key -out authority.pem",
        "-subj /CN=relay -keyout relay.key -out relay.pem -CA authority.pem -CAkey authority.key"
        f" -addext subjectAltName=IP:{LOOPBACK} -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{request} {options}".split(), cwd=folder, check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(folder / "relay.pem", folder / "relay.key")
    return Identity(server, folder / "authority.pem")
