"""Where to connect, with or without TLS, and what went wrong in plain words."""

from typing import Any

from twisted.internet import error
from twisted.internet.endpoints import HostnameEndpoint, wrapClientTLS

from mushbridge.basics.errors import Refusal
from mushbridge.config import Address


def endpoint_for(reactor: Any, address: Address, seconds: float) -> Any:
    endpoint: Any = HostnameEndpoint(reactor, address.host, address.port, timeout=seconds)
    if not address.secure:
        return endpoint
    try:
        from mushbridge.daemon import tls
    except ImportError:
        raise Refusal(
            "TLS needs the tls extra. In the mushbridge folder: pip install '.[tls]'"
        ) from None
    return wrapClientTLS(tls.options(address), endpoint)


def describe(fault: BaseException | None) -> str:
    if isinstance(fault, error.ConnectionRefusedError):
        return "Nothing is listening there: the game is down, or the port is wrong."
    if isinstance(fault, error.DNSLookupError):
        return "The host name was not found."
    if isinstance(fault, error.TimeoutError | error.ConnectingCancelledError):
        return "The connection timed out."
    if fault is None or isinstance(fault, error.ConnectionClosed):
        return "The connection closed."
    if isinstance(fault, Refusal):
        return str(fault)
    if type(fault).__module__.startswith(("OpenSSL", "service_identity")):
        return (
            f"TLS failed ({fault}). Check that this is the game's TLS port. If its certificate "
            "is self-signed, pin it with tls_fingerprint."
        )
    return f"{str(fault).rstrip('.')}."
