"""Checking the game's certificate: against authorities and its name, or against a pin."""

from pathlib import Path
from typing import Any

from OpenSSL import SSL, crypto
from twisted.internet import ssl
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from zope.interface import implementer  # type: ignore[import-untyped]

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import naming
from mushbridge.config import Address


def options(address: Address) -> Any:
    if address.tls_fingerprint:
        return _Pinned(address.host, address.tls_fingerprint)
    if not address.tls_ca:
        return ssl.optionsForClientTLS(address.host)
    with naming(address.tls_ca):
        try:
            authority = ssl.Certificate.loadPEM(Path(address.tls_ca).read_bytes())
        except crypto.Error:
            raise Refusal("this is not a PEM certificate.") from None
    return ssl.optionsForClientTLS(address.host, trustRoot=authority)


@implementer(IOpenSSLClientConnectionCreator)
class _Pinned:
    """Trusts one certificate, whatever its name or dates, and fails the handshake on any other."""

    def __init__(self, host: str, fingerprint: str) -> None:
        self._host = host
        self._fingerprint = fingerprint.rpartition("=")[2].strip().replace(":", "").upper()

    def clientConnectionForTLS(self, protocol: Any) -> SSL.Connection:
        def verify(_: object, certificate: crypto.X509, __: int, depth: int, ___: int) -> bool:
            seen = certificate.digest("sha256").decode()
            if depth or seen.replace(":", "") == self._fingerprint:
                return True
            wrong = f"The game's certificate is not the pinned one. Its fingerprint is {seen}."
            protocol.failVerification(Failure(Refusal(wrong)))
            return False

        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_min_proto_version(SSL.TLS1_2_VERSION)
        context.set_verify(SSL.VERIFY_PEER, verify)
        connection = SSL.Connection(context)
        connection.set_tlsext_host_name(self._host.encode("idna"))
        return connection
