"""Rulesets and d1000 tables: load, build, check, compare and put live."""
