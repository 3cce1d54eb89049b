"""Lines as the bridge object writes them, made from docs/protocol.md."""

import hashlib

SECRET = "s" * 20


def signed(header, *pieces, version=3, secret=SECRET):
    header = header if version == 1 else f"0123456789 {header}"
    signature = hashlib.sha1(f"{secret}{header}{secret}".encode()).hexdigest().upper()
    framed = "".join(piece + signature[:12] for piece in (header, *pieces))
    return f"mushbridge {version} {signature} {framed}"
