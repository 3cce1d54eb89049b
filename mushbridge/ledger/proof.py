"""The arithmetic of provable fairness. docs/proofs.md is its specification."""

import hmac
import struct
from collections.abc import Iterator
from hashlib import sha256
from itertools import count

from mushbridge.dice.system import Die

FIRST_LINK = "0" * 64
_WORDS = 2**32


def commitment(seed: bytes) -> str:
    return sha256(seed).hexdigest()


def dice_for(seed: bytes, number: int, nonce: str) -> Die:
    """The dice of one roll."""

    def words() -> Iterator[int]:
        for block in count():
            mac = hmac.digest(seed, f"{number}:{nonce}:{block}".encode(), "sha256")
            yield from struct.unpack(">8I", mac)

    return unbiased(words())


def unbiased(words: Iterator[int]) -> Die:
    """Faces from 32-bit words, skipping the few at the top that would favour low faces."""

    def die(sides: int) -> int:
        fair = _WORDS - _WORDS % sides
        return next(word for word in words if word < fair) % sides + 1

    return die


def seal(salt: str, record: str) -> str:
    """The salt stops anyone from guessing a private roll from its stub."""
    return sha256(f"{salt}:{record}".encode()).hexdigest()


def link(previous: str, kind: str, number: int | None, sealed: str) -> str:
    """The kind is in the link, so that a public roll cannot later be passed off as private."""
    return sha256(f"{previous}:{kind}:{number or 0}:{sealed}".encode()).hexdigest()
