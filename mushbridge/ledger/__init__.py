"""The record of every roll: a chain in SQLite, the seeds that its dice come from, and the checks.

A seed's SHA-256 goes into the chain before any roll uses it, and the seed is revealed a day later.
Anyone can then work out a roll's dice again, from its number and its nonce:

>>> from mushbridge.ledger import proof
>>> proof.commitment(b"a seed")[:16]
'8f44d509e0492ace'
>>> die = proof.dice_for(b"a seed", number=7, nonce="a nonce")
>>> die(1000), die(10)
(430, 5)

`chain.py` keeps the rolls, `check.py` says what "verified" means, and docs/proofs.md has the rules.
"""
