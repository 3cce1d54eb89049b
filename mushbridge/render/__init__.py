"""Putting rolls into words. Everything here reads data, and decides nothing."""
