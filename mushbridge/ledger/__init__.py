"""The record of every roll: SQLite schema, queries, seeds, proofs and reports."""
