"""Checking the game's certificate: against a pin, or against authorities and its name.

Twisted's own check prints a traceback for a certificate that names no host, as a game's often does.
"""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from OpenSSL import SSL, crypto
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from zope.interface import implementer  # type: ignore[import-untyped]

from mushbridge.basics.errors import Refusal
from mushbridge.config import Address

_UNTRUSTED = (
    "TLS failed: the game's certificate is out of date, or no known authority signed it. If the "
    "game made its own, pin it with --tls-fingerprint, as docs/admin.md shows."
)


@implementer(IOpenSSLClientConnectionCreator)
class Trust:
    """Fails the handshake on any certificate that the config gives no reason to trust."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        self._context.set_min_proto_version(SSL.TLS1_2_VERSION)
        if not address.tls_ca:
            self._context.set_default_verify_paths()
            return
        try:
            self._context.load_verify_locations(address.tls_ca)
        except SSL.Error:
            raise Refusal(f"{address.tls_ca} is missing, or is not a PEM certificate.") from None

    def clientConnectionForTLS(self, protocol: Any) -> SSL.Connection:
        def verify(_: object, certificate: crypto.X509, __: int, depth: int, ok: int) -> bool:
            if fault := self._fault(certificate, is_games=depth == 0, is_signed=bool(ok)):
                protocol.failVerification(Failure(Refusal(fault)))
            return not fault

        connection = SSL.Connection(self._context)
        connection.set_verify(SSL.VERIFY_PEER, verify)
        if not _is_number(self._address.host):
            connection.set_tlsext_host_name(self._address.host.encode("idna"))
        return connection

    def _fault(self, certificate: crypto.X509, is_games: bool, is_signed: bool) -> str:
        """What is wrong with one certificate of the chain, if anything."""
        if pin := self._address.tls_fingerprint:
            # A pinned certificate is trusted whatever its name, its dates and its signer.
            seen = certificate.digest("sha256").decode()
            pinned = pin.rpartition("=")[2].strip().replace(":", "").upper()
            if is_games and seen.replace(":", "") != pinned:
                return f"The game's certificate is not the pinned one. Its fingerprint is {seen}."
        elif not is_signed:
            return _UNTRUSTED
        elif is_games and not self._names_the_host(certificate):
            return f"TLS failed: the game's certificate is not for {self._address.host}."
        return ""

    def _names_the_host(self, certificate: crypto.X509) -> bool:
        host = self._address.host
        check = verify_certificate_ip_address if _is_number(host) else verify_certificate_hostname
        try:
            check(certificate.to_cryptography(), host)
        except VerificationError:
            return False
        except CertificateError:
            # It names no host at all, which will do only from the admin's own authority.
            return bool(self._address.tls_ca)
        return True


def _is_number(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False
